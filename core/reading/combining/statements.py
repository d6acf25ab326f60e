"""What a file says of an experiment or a metric holds for all its rows, until a later file says otherwise."""

import numpy as np
import pandas as pd

from ...batch import NONE
from ...domain.metric import Role
from ...models import MODELS
from ..cells import any_in, group
from .pile import Pile

ADDED_UP = sorted(
    {name for model in MODELS.values() for name in model.columns} | {"nonzero", "crossovers", "order_count"}
)


def latest_statements(pile: Pile, rows: np.ndarray, variant: np.ndarray) -> pd.DataFrame:
    """A table of these `rows`, for these variants, with the newest spelling of each name and the newest statements."""
    table, experiment, metric = pile.table, pile.experiment, pile.metric
    merged = table.take(rows).reset_index(drop=True)
    if (stand_ins := variant != pile.variant[rows]).any():
        merged.loc[stand_ins, ADDED_UP] *= 0

    def restate(column: str, key: np.ndarray, wanted: np.ndarray, stated: np.ndarray | None = None) -> None:
        """Give each row the value on the last `stated` row whose `key` is the one `wanted`."""
        if stated is None or stated.any():
            source = pile.last_row(key, stated)[wanted]
            values = table[column].array.take(source, allow_fill=table[column].dtype != bool)
            merged[column] = values.to_numpy() & (source != NONE) if table[column].dtype == bool else values

    def given(column: str) -> np.ndarray:
        return table[column].to_numpy() if table[column].dtype == bool else table[column].notna().to_numpy()

    appearance = group(experiment, pile.part)
    restate("variant", pile.variant, variant)
    for column in ("experiment", "status", "owner", "description"):
        restate(column, experiment, experiment[rows], given(column))
    for column in ("metric", "cumulative"):
        restate(column, metric, metric[rows])
    restate("goal", metric, metric[rows], given("goal"))

    # A file that gives some roles, or some shares, speaks for those that it leaves blank too.
    restate("role", metric, metric[rows], any_in(appearance, given("role")))
    plans = any_in(appearance, given("allocation") | given("any_split"))
    restate("any_split", experiment, experiment[rows], plans)
    restate("allocation", pile.variant, variant, plans)
    arm = group(metric, pile.variant, pd.factorize(table["model"])[0])
    for column in ("prior_alpha", "prior_beta"):
        restate(column, arm, arm[rows], given(column))

    control = pile.last_row(experiment, given("control"))[experiment[rows]]
    merged["control"] = (control != NONE) & (variant == pile.variant[control])
    if given("role").any():
        primary = pile.last_row(experiment, table["role"].eq(Role.PRIMARY.value).to_numpy())[experiment[rows]]
        overruled = pile.part[pile.last_row(metric, given("role"))[metric[rows]]] < pile.part[primary]
        merged["role"] = merged["role"].mask(merged["role"].eq(Role.PRIMARY.value) & overruled)
    merged["allocation"] = _whole_plans(pile, merged["allocation"].to_numpy(), experiment[rows], variant)
    return merged


def _whole_plans(pile: Pile, shares: np.ndarray, experiment: np.ndarray, variant: np.ndarray) -> np.ndarray:
    """A variant that has stopped needs no share. One that has joined without a share ends the plan."""
    if np.isnan(shares).all():
        return shares
    stopped = ~pile.is_latest(pile.experiment)[pile.last_row(pile.variant)][variant]
    shares = np.where(stopped & any_in(experiment, ~np.isnan(shares)), np.nan_to_num(shares), shares)
    return np.where(any_in(experiment, np.isnan(shares)), np.nan, shares)
