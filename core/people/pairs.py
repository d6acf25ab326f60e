"""The people whom two experiments share, by their variant in each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .moments import Moments
from .rules import Scope
from .sql import ZERO, Columns, is_real, select

KEYS = ["experiment", "variant", "other", "other_variant"]
OWN = ["experiment", "variant"]


def pair_query(people: sa.FromClause, paired: Scope, quantities: Sequence[int]) -> sa.Select:
    """Each pair once, with the moments of these quantities as each of its two sides counts them."""

    def side() -> sa.Subquery:
        rows = people.alias()
        columns = rows.c["person", *OWN, *(f"value_{at}" for at in quantities)]
        counts = rows.c.crossed == ZERO, is_real(rows.c.person), paired.holds({"experiment": rows.c.experiment})
        return sa.select(*columns).where(*counts).subquery()

    one, other = side(), side()
    keys: Columns = dict(zip(KEYS, [*one.c[*OWN], *other.c[*OWN]], strict=True))
    moments: Columns = {}
    for number, rows in enumerate((one, other)):
        for at in quantities:
            value = rows.c[f"value_{at}"]
            sums = {"people": func.count(value), "mean": func.avg(value), "variance": func.var_pop(value)}
            moments |= {f"{name}_{number}_{at}": total for name, total in sums.items()}
    shared = one.join(other, sa.and_(one.c.person == other.c.person, one.c.experiment < other.c.experiment))
    return select(keys | moments).select_from(shared).group_by(*keys.values())


def pooled_cells(parts: pd.DataFrame, quantities: Sequence[int]) -> pd.DataFrame:
    """From all slices of `pair_query`: the `KEYS`, `quantity`, `people`, `mean` and `sd`, both ways round."""
    cell = parts.groupby(KEYS).ngroup().to_numpy()
    keys, found = parts[KEYS].iloc[np.unique(cell, return_index=True)[1]], []
    for number, names in enumerate((KEYS, [*KEYS[2:], *OWN])):
        for at in quantities:
            columns = [f"{name}_{number}_{at}" for name in ("people", "mean", "variance")]
            people, mean, variance = parts[columns].to_numpy(float, na_value=0).T
            pooled = Moments(people, mean[:, None], (people * variance)[:, None, None]).pooled(cell)
            numbers = {"people": pooled.people, "mean": pooled.mean[:, 0], "sd": pooled.sd[:, 0]}
            found.append(keys.set_axis(names, axis="columns").assign(quantity=at, **numbers))
    return pd.concat(found, ignore_index=True)
