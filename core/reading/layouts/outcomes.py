"""A source row may carry several outcomes. Here each becomes a row of its own, with one model and a metric's name."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...models import MODELS
from ..cells import Column, any_in, group
from ..problems import MAX_COUNTS, limit

CONVERSION, RATE, WAIT, MEAN = range(4)

DEFAULT_NAMES = {"conversion": "conversions", "rate": "events", "wait": "waiting time", "mean": "mean"}


@dataclass
class Outcome:
    name: str
    model: str
    values: dict[str, np.ndarray]
    columns: dict[str, str] = field(default_factory=dict)  # the source's column for each role

    def __post_init__(self) -> None:
        """Turn the other ways of giving a mean and its spread into `mean` and `sd`."""
        given, size = self.values, self.values[MODELS[self.model].size_column]
        with np.errstate(all="ignore"):
            if "total" in given:
                exact = np.where(size > 0, given["total"] / size, np.nan)
                # A total is more exact than a rounded mean, but a mean that is far from it was adjusted on purpose.
                shown = given.get("mean", exact)
                given["mean"] = np.where(np.isnan(exact) | (np.abs(exact - shown) > 0.01 * np.abs(shown)), shown, exact)
            spreads = {
                "variance": lambda variance: variance,
                "stderr": lambda error: error * np.abs(error) * size,
                "sum_squares": lambda squares: _variance(size, given["mean"], squares),
            }
            for role, variance_from in spreads.items():
                if role in given and (role != "sum_squares" or "mean" in given):
                    variance, sd = variance_from(given[role]), given.get("sd", np.nan)
                    given["sd"] = np.where(np.isnan(sd), np.sign(variance) * np.sqrt(np.abs(variance)), sd)
        for role, other in (("mean", "total"), *(("sd", spread) for spread in spreads)):
            given.pop(other, None)
            if other in self.columns:
                self.columns.setdefault(role, self.columns[other])

    @property
    def filled(self) -> np.ndarray:
        size, value = (~np.isnan(self.values[role]) for role in MODELS[self.model].columns)
        return value & size if self.model in ("rate", "wait") else value


def _variance(people: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> np.ndarray:
    excess = squares - people * mean**2
    return np.where(people > 1, np.where(np.abs(excess) < 1e-12 * squares, 0, excess) / (people - 1), np.nan)


def unstack(shared: dict[str, Any], outcomes: list[Outcome], experiment: str) -> dict[str, Any]:
    """One row for each outcome that a source row carries. `shared` holds names and attributes by role."""
    size = len(shared["variant"])
    limit(size, MAX_COUNTS, "rows of counts")
    if "experiment" not in shared or shared["experiment"].blank.all():
        shared = shared | {"experiment": Column.repeat(experiment.strip() or "Experiment", size)}
    if "model" in shared:
        shared = shared | {"stated": ~shared["model"].blank}
    models = np.array([list(MODELS).index(outcome.model) for outcome in outcomes])
    names = Column.of([outcome.name for outcome in outcomes])
    if len(outcomes) == 1:
        row, outcome, several = np.arange(size), np.zeros(size, int), np.zeros(size, bool)
        fields: dict[str, Any] = shared | outcomes[0].values
    else:
        carried = _carried(shared, outcomes)
        limit(carried.sum(), MAX_COUNTS, "rows of counts")
        row, outcome = np.nonzero(carried.T)
        several = (carried.sum(axis=0) > 1)[row]
        fields = {role: values[row] for role, values in shared.items()}
        for role in {role for each in outcomes for role in each.values}:
            fields[role] = np.stack([each.values.get(role, np.full(size, np.nan)) for each in outcomes])[outcome, row]

    metric = names[outcome]
    if given := fields.get("metric"):
        both = Column.join([given, metric], ": ").where(several, given) if several.any() else given
        metric = metric.where(given.blank, both) if given.blank.any() else both
    return fields | {"row": row, "outcome": outcome, "model": models[outcome], "metric": metric}


def _carried(shared: dict[str, Any], outcomes: list[Outcome]) -> np.ndarray:
    """By outcome and row. In a table that mixes models, the columns of the other models are blank and not missed."""
    key = group(*(shared[role].folded.codes for role in ("experiment", "metric") if role in shared))
    carried = np.array([any_in(key, outcome.filled) for outcome in outcomes])
    models = np.array([outcome.model for outcome in outcomes])
    if "metric" not in shared:
        carried = np.array([carried[models == model].any(axis=0) for model in models])
    if "model" in shared:
        stated = np.array([shared["model"].matches(model) for model in models])
        carried = np.where(stated.any(axis=0), stated, carried)
    carried[0] |= ~carried.any(axis=0)
    return carried
