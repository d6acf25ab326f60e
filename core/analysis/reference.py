"""Where no control is named, the first variant stands in for one. It must not lose a win by that."""

from dataclasses import replace

import numpy as np
from scipy import special

from ..domain.design import Arm, Design
from ..domain.settings import Settings
from ..models import Sums
from .adjustment import Adjusted

SLACK = 0.6  # standard errors, by which this rough test is laxer than the exact one that follows


def with_fair_reference(design: Design, totals: Sums, adjusted: Adjusted, settings: Settings) -> Arm:
    """The arms, with the runner-up as control wherever the stand-in may be the clear best."""
    arms, experiments = design.arms, design.arms.by_experiment
    if not design.experiments.control_guessed.any():
        return arms
    merit = np.where(arms.metric.is_primary, arms.merit(adjusted.sums), np.nan)
    runner_up = experiments.argmax(np.where(arms.variant.is_control, np.nan, merit))
    stand_in = arms.control[runner_up]

    unit_variance = arms.ask_model(
        lambda model, sums: model.dispersion(sums) * model.variance_function(sums.rate), totals
    )
    with np.errstate(all="ignore"):
        variance = np.nan_to_num(unit_variance * adjusted.variance_left / totals.size)
    error = np.sqrt(variance[stand_in] + variance[runner_up])
    protocol = design.experiments.protocol
    usual_bar = np.isnan(protocol.bar) & np.isnan(protocol.days) & np.isnan(protocol.first_days)  # else any lead may do
    clear_lead = merit[stand_in] - merit[runner_up] > usual_bar * max(special.ndtri(settings.bar) - SLACK, 0) * error

    swapped = (design.experiments.control_guessed & clear_lead)[experiments.of]
    is_runner_up = arms.variant.id == arms.variant.id[runner_up][experiments.of]
    return replace(
        arms, variant=replace(arms.variant, is_control=np.where(swapped, is_runner_up, arms.variant.is_control))
    )
