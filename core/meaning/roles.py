"""Which metric decides each experiment, and which are its guardrails."""

import numpy as np

from ..batch import choose
from ..domain.metric import Role, Source
from ..domain.settings import Settings
from ..inference.groups import Array, Groups
from .outcomes import Fitness
from .statements import Names, Statements


def settle_roles(
    experiments: Groups, names: Array, models: Array, fitness: Fitness, statements: Statements, settings: Settings
) -> tuple[Array, Array]:
    """Each metric's role, and its source."""
    stated, source = statements.settled("role")
    claims = _claims_to_decide(names, stated, source, statements, settings)
    preferences = [
        *(claimed for claimed, _ in claims),
        stated != Role.GUARDRAIL,
        stated != Role.SECONDARY,
        ~(fitness.is_trait | fitness.by_design),
        ~fitness.outdated,
        fitness.has_variance,
        np.array([model.measures_cost for model in models]),
        fitness.covers_everyone,
        -fitness.stage,
        ~np.isnan(fitness.share),
        -fitness.share,  # of two steps in a funnel, the rarer is the later
    ]
    primary = np.zeros(len(names), bool)
    primary[most_preferred(experiments, preferences)] = True
    roles = choose([(primary, Role.PRIMARY), (stated == Role.GUARDRAIL, Role.GUARDRAIL)], Role.SECONDARY)
    return roles, np.where(primary, choose(claims, Source.GUESS), source)


def _claims_to_decide(
    names: Array, stated: Array, source: Array, statements: Statements, settings: Settings
) -> list[tuple[Array, Source]]:
    """The ways in which a metric can be named as primary, strongest first."""
    everywhere = np.zeros(len(names), bool)
    for rows, _ in Names(names).matches({settings.primary: True} if settings.primary else {}):
        everywhere[rows] = True
    own = {name: definition.primary for name, definition in settings.experiments.items() if definition.primary}
    marked = stated == Role.PRIMARY
    return [
        (statements.named(settings.primary_of), Source.WHAT_IF),
        (everywhere & (not settings.primary_is_default), Source.WHAT_IF),
        (statements.named(own), Source.EXPERIMENT),
        (marked & (source == Source.EXPERIMENT), Source.EXPERIMENT),
        (everywhere, Source.WHAT_IF),
        *((marked & (source == each), each) for each in (Source.FILE, Source.METRIC)),
    ]


def most_preferred(groups: Groups, preferences: list[Array]) -> Array:
    """In each group, keep the rows that are highest on each preference in turn. The first row left wins."""
    left = np.ones(len(groups.of), bool)
    for preference in preferences:
        score = np.where(left, preference, np.nan)
        left &= ~(score < groups.max(score)[groups.of])
    return groups.argmax(left.astype(float))
