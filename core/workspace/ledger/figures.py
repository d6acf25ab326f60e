"""The counts that a run of imports comes to. Here an experiment goes by its id, which no renaming changes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd

from ...domain.counts import Counts
from ...reading import combine
from .outline import Outline


@dataclass(frozen=True, eq=False)
class Figures:
    """Nothing is combined until it is asked for, so that saving a day never waits for the whole history."""

    earlier: tuple[Counts, ...] = ()
    last: tuple[Counts, ...] = ()  # what the last import brought, with any that came together with it
    unplaced: pd.DataFrame = field(default_factory=lambda: Counts().problems)  # its problems of no saved experiment

    @cached_property
    def counts(self) -> Counts:
        return _combined([*self.earlier, *self.last])

    @cached_property
    def before_last(self) -> Counts:
        return _combined(self.earlier)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.counts.table)

    @property
    def uncombined_rows(self) -> int:
        return sum(len(part.table) for part in (*self.earlier[1:], *self.last))

    def extended(self, counts: Counts, ids: Mapping[str, int], *, with_last: bool = False) -> Self:
        """With one more import, whose experiments have these `ids`, and which may have come `with_last`."""
        unplaced, parts = counts.problems[~counts.problems["experiment"].isin(ids)], tuple(_by_id(counts, ids))
        if with_last:
            return type(self)(self.earlier, (*self.last, *parts), pd.concat([self.unplaced, unplaced]))
        earlier = (self.counts,) if "counts" in vars(self) else (*self.earlier, *self.last)
        return type(self)(earlier, parts, unplaced)


def renamed(counts: Counts, names: Mapping[str, str]) -> Counts:
    """The experiments that `names` has, under their new names."""

    def theirs(table: pd.DataFrame) -> pd.DataFrame:
        codes, old = pd.factorize(table["experiment"])
        new = pd.array([names.get(name) for name in old], "str").take(codes, allow_fill=True)
        table = table.assign(experiment=new)
        return table[~new.isna()].reset_index(drop=True) if new.isna().any() else table

    return Counts(theirs(counts.table), theirs(counts.problems))


def _by_id(counts: Counts, ids: Mapping[str, int]) -> Iterator[Counts]:
    """Two of a file's experiments may have been merged. Then the later in the file is laid over the earlier."""
    left = {name: str(number) for name, number in ids.items()}
    while left:
        firsts = {name: number for number, name in {number: name for name, number in reversed(left.items())}.items()}
        yield renamed(counts, firsts)
        left = {name: number for name, number in left.items() if name not in firsts}


def _combined(parts: Sequence[Counts]) -> Counts:
    counts = combine(parts, kinds_are_sure=True)
    return Counts(counts.table, counts.problems)
