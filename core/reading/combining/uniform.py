"""Days of one metric that came in different forms are given one form, so that none of them is lost."""

import numpy as np
import pandas as pd

from ...models import MODELS
from ..cells import any_in, group, total_in
from ..roles import ColumnRole, model_with
from .pile import ADDED_UP, Pile

YES_NO = model_with(ColumnRole.VISITORS, ColumnRole.CONVERSIONS).name
AVERAGE = model_with(ColumnRole.VISITORS, ColumnRole.MEAN).name
RATE = model_with(ColumnRole.EXPOSURE, ColumnRole.EVENTS).name


def can_share_a_history(one: pd.Series, other: pd.Series) -> pd.Series:
    """For pairs of models. On a quiet day an amount or a count of events is never above 1, and passes for yes or no."""
    wider = [AVERAGE, RATE]
    return (one == other) | ((one == YES_NO) & other.isin(wider)) | ((other == YES_NO) & one.isin(wider))


def with_one_model(table: pd.DataFrame, metric: np.ndarray) -> pd.DataFrame:
    """Yes-or-no rows become amounts, or events, where the metric's other rows are."""
    yes_no = table["model"].eq(YES_NO).to_numpy()
    if not (yes_no & any_in(metric, ~yes_no)).any():
        return table
    table, people, count = table.copy(), table["visitors"], table["conversions"]
    share = count / people
    sd = np.sqrt(share * (1 - share) * people / (people - 1).clip(lower=1))
    as_model = {AVERAGE: {"mean": share, "sd": sd, "nonzero": count}, RATE: {"exposure": people, "events": count}}
    for model, columns in as_model.items():
        rows = yes_no & any_in(metric, table["model"].eq(model).to_numpy())
        for name, values in (columns | {"conversions": np.nan, "model": model, "may_repeat": False}).items():
            table[name] = table[name].mask(rows, values)
    return table


def with_overall_rows(table: pd.DataFrame, pile: Pile, rows: np.ndarray, variant: np.ndarray) -> pd.DataFrame:
    """Days that have only segments get their sums too, where the sum of all segments would not be the metric's total.

    That is so if other days have overall rows, or if a running total's segments have changed.

    Args:
        table: What the pile comes to.
        pile: The readings.
        rows: The pile's row for each of the table's.
        variant: The number of each one's variant.
    """
    overall = table["segment"].isna().to_numpy()
    if overall.all():
        return table
    metric, day, latest = pile.metric[rows], pile.day[rows], pile.is_latest(pile.metric)[rows]
    segment = group(metric, pd.factorize(table["segment"])[0] + 1)
    has_ended = (
        table["cumulative"].to_numpy() & ~any_in(segment, latest) & ~any_in(metric, latest & pile.is_one_slice[rows])
    )
    lacking = any_in(metric, overall | has_ended) & ~any_in(day, overall)
    if not lacking.any():
        return table
    return pd.concat([table, _pooled(table[lacking], group(day, variant)[lacking])], ignore_index=True)


def _pooled(rows: pd.DataFrame, key: np.ndarray) -> pd.DataFrame:
    """One overall row for each `key`. The variance is that within segments plus, for a mean, that between them."""
    by_key = rows.groupby(key)
    size = rows["visitors"].fillna(rows["exposure"]).fillna(rows["events"]).to_numpy()
    everyone = pd.Series(total_in(key, size), rows.index)
    pooled = by_key[ADDED_UP].transform("sum", min_count=1)
    pooled["largest"] = by_key["largest"].transform("max")
    squares = np.where(size > 1, (size - 1) * rows["sd"] ** 2, 0)
    for model in (model for model in MODELS.values() if model.is_average):
        own, (weight, value) = rows["model"] == model.name, (rows[name].fillna(0) for name in model.columns)
        mean = total_in(key, (weight * value).to_numpy()) / pooled[model.size_column]
        pooled[model.value_column] = pooled[model.value_column].mask(own, mean)
        squares += (weight * (value - mean) ** 2).where(own, 0).fillna(0).to_numpy()
    pooled["sd"] = np.sqrt(total_in(key, squares) / (everyone - 1).clip(lower=1)).where(by_key["sd"].transform("any"))
    nameless = rows["segment"].where(np.zeros(len(rows), bool))
    unknown = dict.fromkeys(["segment", "slice", "sliced_by", "correlations", "overlaps"], nameless)
    return rows.assign(**pooled, **unknown, history_shift=np.nan, sd_after_history=np.nan)[by_key.cumcount() == 0]
