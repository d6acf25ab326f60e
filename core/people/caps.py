"""The limit at which a quantity is capped: a quantile of the people above zero, the same for all variants."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .adding import everyone_in
from .inputs import Capped, Database, Hold, People
from .rules import Rules
from .sql import ZERO, Columns, select, whole

BINS_PER_FACTOR_E = 1000  # so a limit is within 0.1% of the quantile


def find_caps(database: Database, people: People, rules: Rules, wanted: Sequence[tuple[int, float]]) -> list[Capped]:
    """Quantiles do not add up over slices, and databases differ on them. Counts in narrow bins do neither.

    Args:
        database: Where the tables are.
        people: The tables.
        rules: As `settle` gives them.
        wanted: Pairs of a place in `People.quantities` and a quantile, such as 0.99.
    """
    quantities = sorted({at for at, _ in wanted})

    def histograms(some: People, hold: Hold) -> list[sa.Select]:
        rows = hold(sa.select(everyone_in(some, rules, hold).people))
        return [_histogram(rows, at) for at in quantities]

    slices = database.by_slice(people, histograms)
    bins = pd.concat(each.assign(quantity=at) for own in slices for at, each in zip(quantities, own, strict=True))
    keys = ["quantity", "experiment", "bin"] if "experiment" in bins else ["quantity", "bin"]
    bins = bins.groupby(keys, as_index=False).agg({"people": "sum", "largest": "max"})
    return [Capped(at, _limits(bins[bins["quantity"] == at], quantile)) for at, quantile in wanted]


def _histogram(people: sa.FromClause, at: int) -> sa.Select:
    value = people.c[f"value_{at}"]
    columns: Columns = {name: people.c[name] for name in ["experiment"] if name in people.c}
    columns["bin"] = func.floor(func.ln(value) * whole(BINS_PER_FACTOR_E))
    rows = select(columns | {"value": value}).where(people.c.crossed == ZERO, value > ZERO).subquery().c
    keys = {name: rows[name] for name in columns}
    return select(keys | {"people": func.count(), "largest": func.max(rows.value)}).group_by(*keys.values())


def _limits(bins: pd.DataFrame, quantile: float) -> dict:
    """The value of the person at the quantile, rounding down: one vast value among few is then capped at the next."""
    experiment = bins["experiment"] if "experiment" in bins else np.zeros(len(bins))
    people = bins["people"].groupby(experiment)
    reached = people.cumsum() > np.floor(quantile * (people.transform("sum") - 1))
    limits = bins["largest"].where(reached).groupby(experiment).min().astype(float)
    return dict(zip(limits.index.tolist() if "experiment" in bins else [None], limits.tolist(), strict=False))
