"""Everything that the data shows, before any judgement."""

from dataclasses import dataclass, replace

from ..domain.design import Arm, Design
from ..domain.experiment import Experiment
from ..domain.settings import Settings
from ..models import Sums
from .adjustment import adjust_for_history
from .comparison import Comparison, compare
from .dispersion import Dispersion, settle_dispersion
from .interactions import Interactions, find_interactions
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
    counted: Sums
    totals: Sums  # the same, once people's history is allowed for
    strata: Strata
    dispersion: Dispersion
    comparison: Comparison
    progress: Progress
    significance: Significance
    traffic: Traffic
    interactions: Interactions | None  # None where no experiments are known to share people


def measure(design: Design, observations: Observation, settings: Settings) -> Measurement:
    counted = totals(observations, design.arms)
    adjusted = adjust_for_history(design.arms, counted)
    arms, sums = with_fair_reference(design, counted, adjusted, settings), adjusted.sums
    strata = study_strata(arms, observations, counted, settings)
    dispersion = settle_dispersion(arms, counted, strata.noise, strata.calendar.busiest_day, adjusted.variance_left)
    comparison = compare(arms, counted, sums, dispersion, settings)
    progress = track_progress(design, observations, sums, strata.calendar, settings)
    witnessed = with_purchases_as_witness(replace(design, arms=arms), sums, comparison, progress, settings)
    if witnessed is not arms and design.experiments.control_guessed.any():  # its stand-in goes by the deciding metric
        return measure(replace(design, arms=witnessed), observations, settings)
    design = replace(design, arms=witnessed)
    return Measurement(
        experiments=design.experiments,
        observations=observations,
        arms=design.arms,
        counted=counted,
        totals=sums,
        strata=strata,
        dispersion=dispersion,
        comparison=comparison,
        progress=progress,
        significance=assess(design, sums, dispersion, strata.noise, comparison, progress, settings),
        traffic=check_traffic(design.arms, sums, strata.split, settings),
        interactions=find_interactions(design, settings),
    )
