"""The counts that a run of imports comes to. Here an experiment goes by its id, which no renaming changes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import pandas as pd

from ...domain.counts import Counts
from ...reading import combine
from .outline import Outline

MOST_UNCOMBINED_ROWS = 2_000_000  # held at once


class Part(NamedTuple):
    """Counts that may still be packed, and the id of each of their experiments, unless they go by those already."""

    load: Callable[[], Counts]
    ids: Mapping[str, int] | None = None


@dataclass(frozen=True, eq=False)
class Figures:
    """Nothing is unpacked or combined until it is asked for, so that saving a day never waits for the whole history."""

    earlier: tuple[Part, ...] = ()
    last: tuple[Part, ...] = ()  # what the last import brought, with any that came together with it
    find_arms: Callable[[], pd.DataFrame | None] | None = None  # a way to `Outline.arms` without the history

    @cached_property
    def counts(self) -> Counts:
        earlier = [Part(lambda: self.before_last)] if "before_last" in vars(self) else self.earlier
        return _combined([*earlier, *self.last])

    @cached_property
    def before_last(self) -> Counts:
        return _combined(self.earlier)

    @cached_property
    def unplaced(self) -> pd.DataFrame:
        """The last import's problems of no saved experiment."""
        found = ((part.load().problems, part.ids) for part in self.last if part.ids is not None)
        return pd.concat([Counts().problems, *(rows[~rows["experiment"].isin(ids)] for rows, ids in found)])

    @cached_property
    def known_arms(self) -> pd.DataFrame | None:
        return self.find_arms and self.find_arms()

    @cached_property
    def outline(self) -> Outline:
        return Outline(lambda: self.counts.table, self.known_arms)

    @property
    def ids(self) -> frozenset[int]:
        rows = self.counts.table if self.known_arms is None else self.known_arms
        return frozenset(map(int, rows["experiment"].unique().tolist()))

    def extended(self, part: Part, *, with_last: bool = False) -> Self:
        """With one more import, which may have come `with_last`."""
        if with_last:
            return type(self)(self.earlier, (*self.last, part))
        if (counts := vars(self).get("counts")) is None:
            return type(self)((*self.earlier, *self.last), (part,))
        return type(self)((Part(lambda: counts),) if self.last else (), (part,))

    def with_file(self, counts: Counts, outline: Outline, ids: Mapping[str, int]) -> Self:
        """The same for a file whose `outline` is at hand."""

        def arms() -> pd.DataFrame | None:
            if counts.table.empty:
                return self.known_arms
            saved = self.outline if self.ids else Outline(lambda: self.counts.table, outline.arms[:0])
            return saved.followed_by(outline, ids)

        return replace(self.extended(Part(lambda: counts, ids)), find_arms=arms)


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


def _combined(parts: Iterable[Part]) -> Counts:
    held: list[Counts] = []
    for part in parts:
        if len(held) > 1 and sum(len(each.table) for each in held[1:]) > MOST_UNCOMBINED_ROWS:
            held = [combine(held, kinds_are_sure=True)]
        held += [part.load()] if part.ids is None else _by_id(part.load(), part.ids)
    counts = combine(held, kinds_are_sure=True)
    return Counts(counts.table, counts.problems)
