"""Everything that the data shows, before any judgement."""

from dataclasses import dataclass

from ..domain.design import Arm, Design
from ..domain.experiment import Experiment
from ..domain.settings import Settings
from ..models import Sums
from .comparison import Comparison, compare
from .dispersion import Dispersion, settle_dispersion
from .observations import Observation, totals
from .progress import Progress, track_progress
from .reference import with_fair_reference
from .significance import Significance, assess
from .strata import Strata, study_strata
from .traffic import Traffic, check_traffic
from .witness import with_purchases_as_witness


@dataclass(frozen=True, eq=False)
class Measurement:
    """The result of each step. From `arms` to `significance`, all have one row an arm."""

    experiments: Experiment
    observations: Observation
    arms: Arm
    totals: Sums
    strata: Strata
    dispersion: Dispersion
    comparison: Comparison
    progress: Progress
    significance: Significance
    traffic: Traffic


def measure(design: Design, observations: Observation, settings: Settings) -> Measurement:
    sums = totals(observations, design.arms)
    arms = with_fair_reference(design, sums, settings)
    strata = study_strata(arms, observations, sums, settings)
    dispersion = settle_dispersion(arms, sums, strata.noise, strata.calendar.busiest_day)
    comparison = compare(arms, sums, dispersion, settings)
    progress = track_progress(design, observations, sums, strata.calendar, settings)
    witnessed = with_purchases_as_witness(Design(design.experiments, arms), sums, comparison, progress, settings)
    if witnessed is not arms and design.experiments.control_guessed.any():  # its stand-in goes by the deciding metric
        return measure(Design(design.experiments, witnessed), observations, settings)
    arms = witnessed
    significance = assess(
        Design(design.experiments, arms), sums, dispersion, strata.noise, comparison, progress, settings
    )
    traffic = check_traffic(arms, sums, strata.split, settings)
    return Measurement(
        design.experiments, observations, arms, sums, strata, dispersion, comparison, progress, significance, traffic
    )
