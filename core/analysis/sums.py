"""The counts table as sums that add up over days and segments, whatever the model.

An arm is one variant of one metric of one experiment. The arms table is sorted, and numbers its experiments `e`,
each experiment's metrics `m` and each experiment's variants `v`, all counted across the whole portfolio.
`kind` numbers its model.
"""

import numpy as np
import pandas as pd

from ..inference.groups import Array, Groups
from ..models import MODELS
from ..reading import choose_controls, lower_is_better

# size: visitors, exposure or time. total: conversions, events or the sum of values. squares: of the values'
# distances from their arm's `origin`, which keeps digits. scatter: the variance of `total` that an sd implies.
SUMS = ["size", "total", "squares", "scatter", "visitors", "nonzero", "crossovers"]


def tabulate(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The arms with their overall sums, and the rows that those came from, with running totals undone."""
    e = pd.factorize(table["experiment"])[0]
    m, v = (_within(e, table[name]) for name in ("metric", "variant"))
    arm = np.unique(m * (v.max() + 1) + v, return_inverse=True)[1]
    time = table["day"].fillna((table["date"] - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
    order = np.argsort(time, kind="stable")

    def latest(name: str, by: Array) -> pd.Series:
        """The last value given for each arm's experiment, metric or variant."""
        given, source = order[table[name].notna().to_numpy()[order]], np.full(by.max() + 1, -1)
        source[by[given]] = given
        return table[name].array.take(source[by[row]], allow_fill=True)

    row = np.empty(arm.max() + 1, int)
    row[arm] = np.arange(len(arm))
    codes, models = pd.factorize(table["model"])
    kind = pd.Index(MODELS).get_indexer(models)[codes]
    is_control, assumed = choose_controls(table)
    arms = pd.DataFrame(
        {name: table[name].array.take(row) for name in ("experiment", "metric", "variant", "model", "cumulative")}
        | {"e": e[row], "m": m[row], "v": v[row], "is_control": is_control[row], "control_assumed": assumed[row]}
        | {name: latest(name, e) for name in ("status", "owner", "description")}
        | {name: latest(name, m) for name in ("goal", "role")}
        | {name: latest(name, arm) for name in ("prior_alpha", "prior_beta")}
        | {"allocation": latest("allocation", v), "origin": np.nan_to_num(latest("mean", arm))}
        | {
            "any_split": (np.bincount(e, table["any_split"]) > 0)[e[row]],
            "dated": table["date"].notna().to_numpy()[row],
        },
        copy=False,
    )
    arms["kind"] = kind[row]
    arms["sign"] = np.where(lower_is_better(arms), -1.0, 1.0)

    whole = table["segment"].isna().to_numpy()
    rows = pd.DataFrame(
        {"arm": arm, "time": time, "segment": table["segment"], "overall": whole | (np.bincount(m, whole) == 0)[m]}
        | _sums(table, kind, arms["origin"].to_numpy()[arm]),
        copy=False,
    )
    if (running := table["cumulative"]).any():
        series = rows[running].sort_values("time", kind="stable").groupby(["arm", "segment"], dropna=False)[SUMS]
        rows[SUMS] = rows[SUMS] - series.shift(fill_value=0.0).reindex(rows.index, fill_value=0.0)
    overall = rows if whole.all() else rows[rows["overall"]]
    largest = np.full(len(arms), np.nan)
    np.fmax.at(largest, arm, table["largest"].to_numpy())
    return extended(arms, largest=largest, **add_up(overall, overall["arm"].to_numpy(), len(arms))), rows


def extended(table: pd.DataFrame, **columns: object) -> pd.DataFrame:
    """`table.assign` for new columns, without its cost for each."""
    return pd.concat([table, pd.DataFrame(columns, table.index, copy=False)], axis=1)


def add_up(rows: pd.DataFrame, into: Array, length: int) -> dict[str, Array]:
    return {name: np.bincount(into, rows[name], length) for name in SUMS}


def spread_over(arms: pd.DataFrame, rows: pd.DataFrame, key: Array) -> pd.DataFrame:
    """Sums for every arm at every value of `key` (a day, a segment) that its metric has, by arm and then key.

    `cell` numbers each metric's keys. `arms` needs only the arms that `rows` name.
    """
    keys, code = np.unique(key, return_inverse=True)
    arm, metric = rows["arm"].to_numpy(), arms["m"].to_numpy()
    arm = arms.index.get_indexer(arm)
    cells, cell = np.unique(metric[arm] * len(keys) + code, return_inverse=True)
    first = np.searchsorted(cells // len(keys), metric)
    lengths = np.searchsorted(cells // len(keys), metric, "right") - first
    offset = np.cumsum(lengths) - lengths - first
    grid_cell = np.arange(lengths.sum()) - np.repeat(offset, lengths)
    labels = {"arm": np.repeat(arms.index, lengths), "cell": grid_cell, "key": keys[cells % len(keys)][grid_cell]}
    return pd.DataFrame(labels | add_up(rows, offset[arm] + cell, lengths.sum()), copy=False)


def squares_about_mean(sums: pd.DataFrame, origin: Array) -> Array:
    size, total = sums["size"].to_numpy(), sums["total"].to_numpy()
    return np.maximum(sums["squares"].to_numpy() - (total - size * origin) ** 2 / np.where(size > 0, size, np.nan), 0)


def control_rows(arms: pd.DataFrame, metrics: Groups) -> Array:
    """For each arm, the row of its control."""
    return metrics.argmax(arms["is_control"].to_numpy(float))[metrics.of]


def _within(experiment: Array, names: pd.Series) -> Array:
    """Number each experiment's names in order of appearance, experiment by experiment."""
    codes, distinct = pd.factorize(names)
    seen, pairs = pd.factorize(experiment * len(distinct) + codes)
    rank = np.empty(len(pairs), int)
    rank[np.argsort(pairs // len(distinct), kind="stable")] = np.arange(len(pairs))
    return rank[seen]


def _sums(table: pd.DataFrame, kind: Array, origin: Array) -> dict[str, Array]:
    model = {name: kind == number for number, name in enumerate(MODELS)}
    size, outcome = (
        np.select(list(model.values()), [table[each.columns[i]] for each in MODELS.values()]) for i in (0, 1)
    )
    visitors, variance = table["visitors"].to_numpy(), table["sd"].to_numpy() ** 2
    outcome = np.where(size > 0, outcome, np.nan_to_num(outcome))
    with np.errstate(all="ignore"):
        squares = np.where(size > 1, (size - 1) * variance, 0) + size * (outcome - origin) ** 2
        of_rate = variance * np.where(np.isnan(visitors), size, visitors)
        of_wait = variance * outcome**3 / size**2
    return {
        "size": size,
        "total": np.where(model["mean"], size * outcome, outcome),
        "squares": np.where(model["mean"], squares, 0),
        "scatter": np.where(outcome > 0, np.select([model["rate"], model["wait"]], [of_rate, of_wait], np.nan), 0),
        "visitors": visitors,
        "nonzero": table["nonzero"].to_numpy(),
        "crossovers": np.nan_to_num(table["crossovers"].to_numpy()),
    }
