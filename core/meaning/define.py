"""From a counts table and the settings to a `Design`. Control, direction and role are settled here and nowhere else."""

import numpy as np
import pandas as pd

from ..domain.design import Arm, Design
from ..domain.experiment import Experiment, Variant
from ..domain.metric import Metric
from ..domain.settings import Settings
from ..inference.groups import Array
from ..models import MODELS
from .controls import choose_controls
from .goals import settle_goals
from .numbering import Numbering
from .priors import with_priors
from .roles import settle_roles


def define(rows: Numbering, settings: Settings) -> Design:
    table = rows.table
    of_experiment, of_arm = rows.a_row_of_each(rows.experiment), rows.a_row_of_each(rows.arm)
    names = rows.texts("experiment", of_experiment)
    is_control, control_guessed = choose_controls(table)
    metrics, primary_guessed = _metrics(rows, names, settings)

    experiments = Experiment(
        name=names,
        status=rows.latest_text("status", rows.experiment),
        owner=rows.latest_text("owner", rows.experiment),
        description=rows.latest_text("description", rows.experiment),
        any_split=np.bincount(rows.experiment, table["any_split"]) > 0,
        control_guessed=control_guessed[of_experiment],
        primary_guessed=primary_guessed,
    )
    arms = Arm(
        metric=metrics[rows.metric[of_arm]],
        variant=_variants(rows, is_control)[rows.variant[of_arm]],
        prior_first=rows.latest_value("prior_alpha", rows.arm),
        prior_second=rows.latest_value("prior_beta", rows.arm),
    )
    return Design(experiments, with_priors(arms, settings))


def _variants(rows: Numbering, is_control: Array) -> Variant:
    of_variant = rows.a_row_of_each(rows.variant)
    return Variant(
        id=np.arange(len(of_variant)),
        name=rows.texts("variant", of_variant),
        is_control=is_control[of_variant],
        allocation=rows.latest_value("allocation", rows.variant),
    )


def _metrics(rows: Numbering, experiment_names: Array, settings: Settings) -> tuple[Metric, Array]:
    """The metrics, and for each experiment whether its primary one was guessed."""
    table, of_metric = rows.table, rows.a_row_of_each(rows.metric)
    experiment_id, names = rows.experiment[of_metric], rows.texts("metric", of_metric)
    codes, model_names = pd.factorize(table["model"].array.take(of_metric))
    models = np.array([MODELS[name] for name in model_names])[codes]
    experiments = experiment_names[experiment_id]

    goal, goal_guessed = settle_goals(experiments, names, models, rows.latest_text("goal", rows.metric), settings)
    role, primary_guessed = settle_roles(rows, experiment_id, experiments, names, models, settings)
    metrics = Metric(
        id=np.arange(len(of_metric)),
        experiment_id=experiment_id,
        name=names,
        model=models,
        role=role,
        goal=goal,
        goal_guessed=goal_guessed,
        dated=table["date"].notna().to_numpy()[of_metric],
        cumulative=table["cumulative"].to_numpy()[of_metric],
    )
    return metrics, primary_guessed
