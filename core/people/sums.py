"""The last step: from one row a person to moments for each variant, day and segment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .blocks import Block, blocks_of
from .events import distinct_events
from .inputs import Database, People, Sql
from .joining import with_events
from .matching import Matching, first_assignments, match
from .moments import Moments, added_up
from .pairs import pair_query, pooled_cells
from .plan import Plan
from .rules import Rules
from .sql import ONE, ZERO, Columns, count_where, select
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
        rarer = np.minimum(self.nonzero.sum(axis=0), self.moments.people.sum() - self.nonzero.sum(axis=0))
        is_usual = ~self.amounts.any(axis=0) & (rarer < self.nonzero.sum(axis=0))
        return np.where(is_usual, self.moments.people[:, None] - self.nonzero, self.nonzero)

    def regrouped(self, into: np.ndarray, zeros: np.ndarray) -> Self:
        """With its groups merged `into` others, and so many more people in each of those who have nothing."""
        largest = np.full((len(zeros), self.largest.shape[1]), np.nan)
        np.fmax.at(largest, into, self.largest)
        moments = self.moments.pooled(into, len(zeros)).with_zeros(zeros)
        nonzero, amounts = (added_up(people, into, len(zeros)) for people in (self.nonzero, self.amounts))
        return type(self)(self.block, moments, nonzero, amounts, largest)


@dataclass(frozen=True)
class Sums:
    """One row for each group of people, in order of appearance where rows have one."""

    groups: pd.DataFrame  # the labels and attributes
    people: Tally  # those who count
    crossovers: Tally  # those who are left out, because another variant has them too
    blocks: tuple[BlockSums, ...]
    crossers: int  # different people among the crossovers
    returners: int  # people whose several rows were merged
    early: int  # people with something from before their assignment
    assigned: int  # different people, counted only where there are events to match
    matchings: tuple[Matching, ...]  # by table of events
    cells: pd.DataFrame | None  # as `pooled_cells` gives them

    def numbered(self, *roles: str) -> np.ndarray:
        """For each group, a number from 0 for its names in these roles."""
        if not (present := [role for role in roles if role in self.groups]):
            return np.zeros(len(self.groups), int)
        return self.groups.groupby(present, sort=False).ngroup().to_numpy()

    def regrouped(self, groups: pd.DataFrame, into: np.ndarray, zeros: np.ndarray) -> Self:
        """With its groups merged `into` these, and so many more people in each who have nothing."""

        def tally(of: Tally, more: np.ndarray | int) -> Tally:
            first = np.full(len(groups), np.nan)
            np.fmin.at(first, into, of.first)
            return Tally(np.bincount(into, of.rows, len(groups)) + more, first)

        blocks = tuple(block.regrouped(into, zeros) for block in self.blocks)
        return replace(
            self, groups=groups, people=tally(self.people, zeros), crossovers=tally(self.crossovers, 0), blocks=blocks
        )


class Everyone(NamedTuple):
    """The rows of one slice."""

    assigned: sa.FromClause  # one for each person and variant
    events: list[sa.FromClause]
    people: sa.FromClause  # the assigned, with every quantity


class _Part(NamedTuple):
    groups: pd.DataFrame
    assigned: int
    matchings: list[Matching]
    cells: pd.DataFrame | None


def everyone_in(database: Database, people: People, rules: Rules) -> Everyone:
    plan = Plan(people, rules)
    assigned = database.hold(sa.select(plan.people())) if people.events else plan.people()
    events = [distinct_events(database, table) for table in people.events]
    return Everyone(assigned, events, with_events(plan, assigned, events))


def add_up(database: Database, people: People, rules: Rules, most: int, paired: Sequence[int] = ()) -> Sums:
    """Run the plan on each slice of people, and pool the results.

    Args:
        database: Where the tables are.
        people: The tables.
        rules: As `settle` gives them.
        most: No slice gives more groups than this, so a result of this size may be cut short.
        paired: The quantities that are also added up for each pair of experiments.
    """
    blocks, plan = blocks_of(people, rules), Plan(people, rules)
    paired = paired if rules.paired.experiments else ()

    def count(part: Database, some: People) -> _Part:
        everyone = everyone_in(part, some, rules)
        rows = part.hold(sa.select(everyone.people)) if paired else everyone.people
        groups = part.fetch(_query(plan, rows, blocks).limit(most))
        cells = part.fetch(pair_query(rows, rules.paired, paired)) if paired else None
        if not some.events:
            return _Part(groups, 0, [], cells)
        assigned = first_assignments(part, everyone.assigned)
        matchings = [match(part, assigned, *table) for table in zip(everyone.events, rules.clocks, strict=True)]
        return _Part(groups, int(part.fetch(sa.select(func.count()).select_from(assigned)).iat[0, 0]), matchings, cells)

    parts = database.by_slice(people, count)
    found = pd.concat([part.groups for part in parts]).sort_values(["first_row", *plan.labels], kind="stable")
    group = found.groupby(plan.labels, sort=False, dropna=False).ngroup().to_numpy()
    crossed = (found["crossed"] == 1).to_numpy()
    by_label = dict.fromkeys(plan.labels, "first") | dict.fromkeys(people.attributes, "max")

    def tally(rows: np.ndarray, firsts: np.ndarray) -> Tally:
        first = found["first_row"].astype(float).where(firsts).groupby(group).min()
        return Tally(np.bincount(group, found["people"].to_numpy(float) * rows), first.to_numpy())

    def total(name: str, rows: np.ndarray) -> int:
        return round(found[name].to_numpy(float, na_value=0) @ rows)

    matchings = np.sum([part.matchings for part in parts], axis=0).tolist()
    return Sums(
        groups=found.groupby(group).agg(by_label),
        people=tally(~crossed, np.ones(len(found), bool)),
        crossovers=tally(crossed, crossed),
        blocks=tuple(_pooled(block, found.filter(regex=f"^b{at}_"), group, crossed) for at, block in enumerate(blocks)),
        crossers=total("share", crossed),
        returners=total("returners", ~crossed),
        early=total("early", ~crossed),
        assigned=sum(part.assigned for part in parts),
        matchings=tuple(Matching(*counts) for counts in matchings),
        cells=pooled_cells(pd.concat([part.cells for part in parts]), paired) if paired else None,
    )


def _query(plan: Plan, rows: sa.FromClause, blocks: Sequence[Block]) -> sa.Select:
    person = rows.c
    keys: Columns = {name: person[name] for name in (*plan.labels, "crossed")}
    columns: Columns = {
        **{name: func.max(person[name]) for name in plan.table.attributes},
        "people": func.count(),
        "first_row": func.min(person.row_no),
        "share": func.sum(person.share),
        "returners": func.sum(person.share * person.returned),
        "early": func.sum(person.early),
    }
    for at, block in enumerate(blocks):
        columns |= {f"b{at}_{name}": total for name, total in _block_columns(block, rows).items()}
    return select(keys | columns).group_by(*keys.values())


def _block_columns(block: Block, rows: sa.FromClause) -> Columns:
    values: list[Sql] = [rows.c[name] for name in block.columns]
    if block.is_partial:
        values = [sa.case((values[0].is_not(None), value)) for value in values]
    columns: Columns = {"people": func.count(values[0])}
    columns |= {f"mean_{at}": func.avg(value) for at, value in enumerate(values)}
    for first, second in combinations_with_replacement(range(len(values)), 2):
        columns[f"covariance_{first}_{second}"] = func.covar_pop(values[first], values[second])
    for at, value in enumerate(values[: len(block.outcomes)]):
        columns[f"nonzero_{at}"] = count_where(value != ZERO)
        columns[f"amounts_{at}"] = count_where((value != ZERO) & (value != ONE))
        columns[f"largest_{at}"] = func.max(value)
    return columns


def _pooled(block: Block, found: pd.DataFrame, group: np.ndarray, crossed: np.ndarray) -> BlockSums:
    """From the block's columns, which have a row for each group and slice."""

    def numbers(name: str) -> pd.DataFrame:
        values = found.filter(like=name).to_numpy(float, na_value=np.nan)
        return pd.DataFrame(np.where(crossed[:, None], np.nan, values))

    people, mean, covariance = (numbers(name).fillna(0).to_numpy() for name in ("people", "mean", "covariance"))
    first, second = np.triu_indices(len(block.columns))
    products = np.empty((len(found), len(block.columns), len(block.columns)))
    products[:, first, second] = products[:, second, first] = people * covariance
    return BlockSums(
        block,
        Moments(people[:, 0], mean, products).pooled(group),
        nonzero=numbers("nonzero").groupby(group).sum().to_numpy(),
        amounts=numbers("amounts").groupby(group).sum().to_numpy(),
        largest=numbers("largest").groupby(group).max().to_numpy(),
    )
