"""What a file says of an experiment or a metric holds for all its rows, until a later file says otherwise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...batch import NONE
from ...domain.metric import Role
from ..cells import any_in, group
from .pile import ADDED_UP, Pile


def latest_statements(pile: Pile, rows: np.ndarray, variant: np.ndarray) -> pd.DataFrame:
    """A table of these `rows`, for these variants, with the newest spelling of each name and the newest statements."""
    merged = pile.table.take(rows).reset_index(drop=True)
    if (stand_ins := variant != pile.variant[rows]).any():
        merged.loc[stand_ins, ADDED_UP] *= 0
        merged.loc[stand_ins, "overlaps"] = None

    latest = _Latest(pile, rows, variant)
    arm = group(pile.metric, pile.variant, pd.factorize(pile.table["model"])[0])
    keys = {
        **dict.fromkeys(["experiment", "status", "owner", "description"], pile.experiment),
        **dict.fromkeys(["metric", "goal"], pile.metric),
        **dict.fromkeys(["prior_alpha", "prior_beta"], arm),
    }
    return merged.assign(
        **{name: latest.stated(name, key) for name, key in keys.items() if pile.table[name].notna().any()},
        variant=latest.value("variant", pile.last_row(pile.variant)[variant]),
        cumulative=latest.value("cumulative", pile.last_row(pile.metric)[pile.metric[rows]]),
        control=latest.control(),
        role=latest.role(),
        any_split=latest.any_split(),
        allocation=latest.allocation(),
    )


@dataclass(frozen=True, eq=False)
class _Latest:
    """Each public method gives one value for each of `rows`."""

    pile: Pile
    rows: np.ndarray
    variant: np.ndarray

    def value(self, column: str, source: np.ndarray) -> Any:
        """The column on the `source` rows. Where that is NONE, it is empty or false."""
        values = self.pile.table[column]
        if values.dtype == bool:
            return values.to_numpy()[source] & (source != NONE)
        return values.array.take(source, allow_fill=True)

    def stated(self, column: str, key: np.ndarray) -> Any:
        """The last value that was given for the row's `key`."""
        return self.value(column, self._source(key, self._given(column)))

    def control(self) -> np.ndarray:
        flagged = self._source(self.pile.experiment, self._given("control"))
        return (flagged != NONE) & (self.variant == self.pile.variant[flagged])

    def role(self) -> Any:
        """A metric stops being primary once a later file names another."""
        pile, given = self.pile, self._given("role")
        roles = pd.Series(self.value("role", self._source(pile.metric, self._speaks_of(given))))
        primary = self._source(pile.experiment, pile.table["role"].eq(Role.PRIMARY.value).to_numpy())
        overruled = pile.part[self._source(pile.metric, given)] < pile.part[primary]
        return roles.mask(roles.eq(Role.PRIMARY.value) & overruled)

    def any_split(self) -> np.ndarray:
        return self.value("any_split", self._source(self.pile.experiment, self._plans))

    def allocation(self) -> np.ndarray:
        """A variant that has stopped needs no share. One that has joined without a share ends the plan."""
        pile, experiment = self.pile, self.pile.experiment[self.rows]
        shares = self.value("allocation", pile.last_row(pile.variant, self._plans)[self.variant]).to_numpy()
        if np.isnan(shares).all():
            return shares
        stopped = ~pile.is_latest(pile.experiment)[pile.last_row(pile.variant)][self.variant]
        shares = np.where(stopped & any_in(experiment, ~np.isnan(shares)), np.nan_to_num(shares), shares)
        return np.where(any_in(experiment, np.isnan(shares)), np.nan, shares)

    @cached_property
    def _plans(self) -> np.ndarray:
        return self._speaks_of(self._given("allocation") | self._given("any_split"))

    def _speaks_of(self, given: np.ndarray) -> np.ndarray:
        """A file that gives some of an experiment's roles, or shares, speaks for those that it leaves blank too."""
        return any_in(group(self.pile.experiment, self.pile.part), given) if given.any() else given

    def _given(self, column: str) -> np.ndarray:
        values = self.pile.table[column]
        return (values if values.dtype == bool else values.notna()).to_numpy()

    def _source(self, key: np.ndarray, among: np.ndarray) -> np.ndarray:
        return self.pile.last_row(key, among)[key[self.rows]]
