"""From a counts table and the settings to a `Design`. Control, direction and role are settled here and nowhere else."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..domain.design import Arm, Design
from ..domain.experiment import Experiment
from ..domain.forms import Form
from ..domain.metric import Metric, Source
from ..domain.settings import Settings
from ..inference.groups import Array, Groups
from ..models import MODELS
from .goals import settle_goals
from .numbering import Numbering
from .outcomes import assess_fitness
from .plans import otherwise, settle_protocols, stated_for
from .priors import with_priors
from .repeats import settle_repeats
from .roles import settle_roles
from .statements import Statements
from .variants import settle_variants


def define(rows: Numbering, settings: Settings, unshaped: Mapping[tuple[str, str], Form]) -> Design:
    names, of_arm = rows.texts("experiment", rows.a_row_of_each(rows.experiment)), rows.a_row_of_each(rows.arm)
    lineup, metrics = settle_variants(rows, names, settings), _metrics(rows, names, settings, unshaped)
    several_metrics = np.bincount(metrics.experiment_id) > 1
    stated = stated_for(names, settings)
    experiments = Experiment(
        name=names,
        status=rows.latest_text("status", rows.experiment),
        owner=otherwise(stated["owner"], rows.latest_text("owner", rows.experiment)),
        description=rows.latest_text("description", rows.experiment),
        hypothesis=stated["hypothesis"],
        tags=stated["tags"],
        link=stated["link"],
        protocol=settle_protocols(stated, lineup.control_guessed, settings),
        any_split=lineup.any_split,
        control_guessed=lineup.control_guessed,
        primary_guessed=several_metrics & (metrics.role_source[metrics.is_primary] == Source.GUESS),
    )
    arms = Arm(
        metric=metrics[rows.metric[of_arm]],
        variant=lineup.variants[rows.variant[of_arm]],
        prior_first=rows.latest_value("prior_alpha", rows.arm),
        prior_second=rows.latest_value("prior_beta", rows.arm),
    )
    return Design(experiments, with_priors(arms, settings))


def _metrics(
    rows: Numbering, experiment_names: Array, settings: Settings, unshaped: Mapping[tuple[str, str], Form]
) -> Metric:
    table, of_metric = rows.table, rows.a_row_of_each(rows.metric)
    experiments, names = Groups(rows.experiment[of_metric]), rows.texts("metric", of_metric)
    codes, model_names = pd.factorize(table["model"].array.take(of_metric))
    models = np.array([MODELS[name] for name in model_names])[codes]

    statements = Statements(experiment_names, experiments, names, settings)
    for field in ("role", "goal"):
        statements.from_file(field, rows.latest_text(field, rows.metric))
    fitness = assess_fitness(rows, experiments, names, models)
    role, role_source = settle_roles(experiments, names, models, fitness, statements, settings)
    goals = settle_goals(names, models, statements)
    lacks = np.full(len(names), None)
    if unshaped:
        keys = zip(experiment_names[experiments.of], names, strict=True)
        lacks[:] = [unshaped[key].shape if key in unshaped else None for key in keys]
    return Metric(
        id=np.arange(len(names)),
        experiment_id=experiments.of,
        name=names,
        model=models,
        role=role,
        role_source=role_source,
        goal=goals.goal,
        goal_source=goals.source,
        goal_unknown=goals.unknown,
        goal_contested=goals.contested,
        margin=statements.settled("margin")[0].astype(float),
        worth=statements.settled("worth")[0].astype(float),
        counted_from=otherwise(statements.settled("of")[0], names),
        cap=statements.settled("cap")[0].astype(float),
        lacks=lacks,
        uses_history=np.not_equal(statements.settled("adjust")[0], False),
        unbalanced=rows.latest_text("unbalanced", rows.metric),
        of_people=table["correlations"].notna().to_numpy()[of_metric],
        stage=fitness.stage,
        is_trait=fitness.is_trait,
        by_design=fitness.by_design,
        repeats=settle_repeats(rows, models, statements),
        dated=table["date"].notna().to_numpy()[of_metric],
        cumulative=table["cumulative"].to_numpy()[of_metric],
        outdated=fitness.outdated,
    )
