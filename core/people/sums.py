"""All that leaves the database: moments for each variant, day and segment. Those of disjoint slices add up."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .blocks import Block
from .matching import Matching
from .moments import Moments, added_up
from .survey import Tally


@dataclass(frozen=True)
class BlockSums:
    """By group, over the people whose values are known. The tables have a column for each of its outcomes."""

    block: Block
    moments: Moments
    nonzero: np.ndarray
    amounts: np.ndarray  # the people whose value is neither 0 nor 1
    largest: np.ndarray

    @property
    def with_amounts(self) -> list[int]:
        """Its quantities that are neither a yes or a no, nor a rate."""
        quantities = () if self.block.is_rate else self.block.quantities
        return [at for column, at in enumerate(quantities) if self.amounts[:, column].any()]

    @property
    def informative(self) -> np.ndarray:
        """The people who are not zeros, or for a yes or a no, those with the rarer answer."""
        mostly_yes = ~self.amounts.any(axis=0) & (2 * self.nonzero.sum(axis=0) > self.moments.people.sum())
        return np.where(mostly_yes, self.moments.people[:, None] - self.nonzero, self.nonzero)

    def followed_by(self, other: Self) -> Self:
        tables = (np.r_[getattr(self, name), getattr(other, name)] for name in ("nonzero", "amounts", "largest"))
        return type(self)(self.block, self.moments.followed_by(other.moments), *tables)

    def pooled(self, into: np.ndarray, groups: int) -> Self:
        largest = np.full((groups, self.largest.shape[1]), np.nan)
        np.fmax.at(largest, into, self.largest)
        nonzero, amounts = (added_up(people, into, groups) for people in (self.nonzero, self.amounts))
        return type(self)(self.block, self.moments.pooled(into, groups), nonzero, amounts, largest)


@dataclass(frozen=True)
class Sums:
    """One row for each group of people."""

    groups: pd.DataFrame  # the labels and attributes
    people: Tally  # those who count
    crossovers: Tally  # those who are left out, because another variant has them too
    blocks: tuple[BlockSums, ...]
    crossers: float  # different people among the crossovers
    returners: float  # people whose several rows were merged
    early: float  # people with something from before their assignment
    assigned: int = 0  # different people, counted only where there are events to match
    matchings: tuple[Matching, ...] = ()  # by table of events
    cells: pd.DataFrame | None = None  # as `pooled_cells` gives them

    def numbered(self, *roles: str) -> np.ndarray:
        """For each group, a number from 0 for its names in these roles."""
        if not (present := [role for role in roles if role in self.groups]):
            return np.zeros(len(self.groups), int)
        return self.groups.groupby(present, sort=False, dropna=False).ngroup().to_numpy()

    def followed_by(self, other: Self) -> Self:
        """With the groups of other people after its own."""
        totals = ("crossers", "returners", "early", "assigned")
        return type(self)(
            groups=pd.concat([self.groups, other.groups], ignore_index=True),
            people=self.people.followed_by(other.people),
            crossovers=self.crossovers.followed_by(other.crossovers),
            blocks=tuple(map(BlockSums.followed_by, self.blocks, other.blocks)),
            matchings=tuple(map(Matching.plus, self.matchings, other.matchings)),
            **{name: getattr(self, name) + getattr(other, name) for name in totals},
        )

    def pooled(self, groups: pd.DataFrame, into: np.ndarray) -> Self:
        """With its groups merged `into` these, some of which may stay empty."""
        people, crossovers = (tally.pooled(into, len(groups)) for tally in (self.people, self.crossovers))
        blocks = tuple(block.pooled(into, len(groups)) for block in self.blocks)
        return replace(self, groups=groups, people=people, crossovers=crossovers, blocks=blocks)

    def with_zeros(self, people: np.ndarray) -> Self:
        """With so many more people in each group, who have nothing."""
        blocks = tuple(replace(block, moments=block.moments.with_zeros(people)) for block in self.blocks)
        return replace(self, people=replace(self.people, rows=self.people.rows + people), blocks=blocks)
