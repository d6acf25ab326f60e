"""The forms in which a metric can be counted from people's rows, and those that the definitions ask for."""

from collections.abc import Iterator
from typing import NamedTuple

from ..wording import percent, plural
from .definitions import Definitions, MetricDefinition

USUAL_CAP = 0.99  # the one that is offered where a few people dominate
DOMINANCE = 0.6  # the share of a variant's variance that it must then take away


class Form(NamedTuple):
    """A column or an event, and how it is counted. Any but the plain form is kept as rows marked `is_part`."""

    of: str
    times: bool = False  # how often an event happened, and not whether it did
    cap: float | None = None
    window_days: float | None = None

    @property
    def name(self) -> str:
        """Saved counts are found by it, so its spelling must not change."""
        ways = ["times"] if self.times else []
        ways += [f"first {self.window_days:g} days"] if self.window_days else []
        ways += [f"capped at {self.cap:g}"] if self.cap else []
        return f"{self.of} ({', '.join(ways)})" if ways else self.of

    @property
    def shape(self) -> str:
        """Its window and cap, in words."""
        window = [f"a window of {plural(self.window_days, 'day')}"] if self.window_days else []
        return " and ".join(window + ([f"a cap at {percent(self.cap)}"] if self.cap else []))


class Recipe(NamedTuple):
    """How one metric is made. Without an `experiment`, it holds for all that have no recipe of their own for it."""

    experiment: str | None
    metric: str
    top: Form
    base: Form | None  # of a ratio


def recipes(definitions: Definitions) -> Iterator[Recipe]:
    """Those of single experiments come last."""
    shared = {name.casefold(): definition for name, definition in definitions.metrics.items()}
    for name, definition in definitions.metrics.items():
        if _makes_a_metric(definition):
            yield _recipe(None, name, definition)
    for experiment, own in definitions.experiments.items():
        for name, definition in own.metrics.items():
            if _makes_a_metric(definition):
                both = shared.get(name.casefold(), MetricDefinition()).updated(definition.as_patch())
                yield _recipe(experiment, name, both)


def forms_to_count(definitions: Definitions) -> frozenset[Form]:
    """Those that only people's rows can give, since no sums show a cap or a window."""
    parts = (part for recipe in recipes(definitions) for part in (recipe.top, recipe.base))
    return frozenset(part for part in parts if part and part.shape)


def _makes_a_metric(definition: MetricDefinition) -> bool:
    return any(field is not None for field in (definition.of, definition.per, definition.cap, definition.window_days))


def _recipe(experiment: str | None, name: str, definition: MetricDefinition) -> Recipe:
    cap = definition.cap if definition.cap != 1 else None
    top = Form(definition.of or name, bool(definition.of or definition.per), cap, definition.window_days or None)
    return Recipe(experiment, name, top, top._replace(of=definition.per) if definition.per else None)
