"""A source row may carry several outcomes. Here each becomes a row of its own, with one model and a metric's name."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...models import MODELS, Model
from ..cells import Column, any_in, group
from ..problems import MAX_COUNTS, limit
from ..roles import ColumnRole, models_of

MODEL_NAMES = pd.Index(list(MODELS), dtype="str")
Values = dict[str, np.ndarray]  # by role, then by source row


@dataclass
class Outcome:
    name: str
    model: Model
    values: Values
    columns: dict[str, str] = field(default_factory=dict)  # the source's column for each role
    per_visitor: bool = False  # a count of visitors stands in for its exposure
    is_tally: bool = False  # its size is those who did it and those who did not
    is_derived: bool = False  # it is worked out from columns that are not its own, and keeps its name beside a metric's

    def __post_init__(self) -> None:
        """Turn the other ways of giving a mean and its spread into `mean` and `sd`."""
        values, size = self.values, self.values[self.model.size_column]
        with np.errstate(all="ignore"):
            if ColumnRole.TOTAL in values:
                mean = _mean(size, values[ColumnRole.TOTAL], values.get(self.model.value_column))
                self._derive(self.model.value_column, ColumnRole.TOTAL, mean)
            for role, variance in _variances(size, values).items():
                # A negative variance stays negative, so that validation reports it.
                stated = values.get(ColumnRole.SD, np.nan)
                sd = np.where(np.isnan(stated), np.sign(variance) * np.sqrt(np.abs(variance)), stated)
                self._derive(ColumnRole.SD, role, sd)

    def _derive(self, role: str, source: str, numbers: np.ndarray) -> None:
        self.values[role] = numbers
        del self.values[source]
        self.columns.setdefault(role, self.columns[source])

    @property
    def filled(self) -> np.ndarray:
        """The source rows that have this outcome. Where models share a value column, the size tells which it is."""
        size, value = (~np.isnan(self.values[role]) for role in self.model.columns)
        return value & size if len(models_of(self.model.value_column)) > 1 else value


def _mean(size: np.ndarray, total: np.ndarray, shown: np.ndarray | None) -> np.ndarray:
    """A total is more exact than a rounded mean, but a mean that is far from it was adjusted on purpose."""
    exact = np.where(size > 0, total / size, np.nan)
    if shown is None:
        return exact
    return np.where(np.isnan(exact) | (np.abs(exact - shown) > 0.01 * np.abs(shown)), shown, exact)


def _variances(size: np.ndarray, values: Values) -> Values:
    """The variance between people, by each role that implies it."""
    variances: Values = {}
    if (variance := values.get(ColumnRole.VARIANCE)) is not None:
        variances[ColumnRole.VARIANCE] = variance
    if (error := values.get(ColumnRole.STDERR)) is not None:
        variances[ColumnRole.STDERR] = error * np.abs(error) * size
    if (squares := values.get(ColumnRole.SUM_SQUARES)) is not None and ColumnRole.MEAN in values:
        excess = squares - size * values[ColumnRole.MEAN] ** 2
        excess = np.where(np.abs(excess) < 1e-12 * squares, 0, excess)
        variances[ColumnRole.SUM_SQUARES] = np.where(size > 1, excess / (size - 1), np.nan)
    return variances


def unstack(shared: dict[str, Any], outcomes: list[Outcome], experiment: str) -> dict[str, Any]:
    """The fields of a `Draft`, with one row for each outcome that a source row carries.

    Args:
        shared: Names and attributes by role, which hold for all of a source row's outcomes.
        outcomes: In the order that their metrics should have.
        experiment: Its name, if no row gives one.
    """
    size, shared = len(shared["variant"]), dict(shared)
    limit(size, MAX_COUNTS, "rows of counts")
    if "experiment" not in shared or shared["experiment"].blank.all():
        shared["experiment"] = Column.repeat(experiment.strip() or "Experiment", size)
    if "model" in shared:
        shared["stated"] = ~shared["model"].blank

    carried = _carried(shared, outcomes)
    limit(carried.sum(), MAX_COUNTS, "rows of counts")
    row, outcome = np.nonzero(carried.T)
    fields = {role: values[row] for role, values in shared.items()}
    for role in {role for each in outcomes for role in each.values}:
        fields[role] = np.stack([each.values.get(role, np.full(size, np.nan)) for each in outcomes])[outcome, row]

    models = Column(MODEL_NAMES, MODEL_NAMES.get_indexer([each.model.name for each in outcomes]))
    names = Column.of([each.name for each in outcomes])
    derived = np.array([each.is_derived for each in outcomes])
    metric = _metric(fields.get("metric"), names[outcome], several=(carried[~derived].sum(axis=0) > 1)[row])
    if "metric" in fields and (beside := derived[outcome] & (carried.sum(axis=0) > 1)[row]).any():
        metric = Column.join([names[outcome], fields["metric"]], ": ").where(beside, metric)
    return fields | {"row": row, "outcome": outcome, "model": models[outcome], "metric": metric}


def _carried(shared: dict[str, Any], outcomes: list[Outcome]) -> np.ndarray:
    """By outcome and row. In a table that mixes models, the columns of the other models are blank and not missed."""
    if len(outcomes) == 1:
        return np.ones((1, len(shared["variant"])), bool)
    key = group(*(shared[role].folded.codes for role in ("experiment", "metric") if role in shared))
    carried = np.array([any_in(key, outcome.filled) for outcome in outcomes])
    models = np.array([outcome.model.name for outcome in outcomes])
    if "metric" not in shared:
        carried = np.array([carried[models == model].any(axis=0) for model in models])
    if "model" in shared:
        stated = np.array([shared["model"].matches(model) for model in models])
        carried = np.where(stated.any(axis=0), stated, carried)
    carried[0] |= ~carried.any(axis=0)  # a row with no outcome at all is kept, to be reported
    return carried


def _metric(given: Column | None, outcome: Column, several: np.ndarray) -> Column:
    """The name that the row gives, with the outcome's after it where the row carries several."""
    if given is None:
        return outcome
    both = Column.join([given, outcome], ": ").where(several, given) if several.any() else given
    return outcome.where(given.blank, both) if given.blank.any() else both
