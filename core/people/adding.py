"""The last step: from one row a person to `Sums`, a slice at a time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .blocks import Block, blocks_of
from .events import distinct_events
from .inputs import Database, Hold, People, Sql
from .joining import with_events
from .matching import Matching, matching_queries
from .moments import Moments
from .pairs import pair_query, pooled_cells
from .plan import Plan
from .rules import Rules
from .sql import ONE, ZERO, Columns, count_where, select
from .sums import BlockSums, Sums
from .survey import Tally


class Everyone(NamedTuple):
    """The rows of one slice."""

    assigned: sa.FromClause  # one for each person and variant
    events: list[sa.FromClause]
    people: sa.FromClause  # the assigned, with every quantity


def everyone_in(people: People, rules: Rules, hold: Hold) -> Everyone:
    plan = Plan(people, rules)
    assigned = hold(sa.select(plan.people())) if people.events else plan.people()
    events = [distinct_events(table, hold) for table in people.events]
    return Everyone(assigned, events, with_events(plan, assigned, events))


def add_up(database: Database, people: People, rules: Rules, most: int, paired: Sequence[int] = ()) -> Sums:
    """Run the plan on each slice of people, and pool the results. Groups are in order of appearance, or else of labels.

    Args:
        database: Where the tables are.
        people: The tables.
        rules: As `settle` gives them.
        most: No slice gives more groups than this, so a result of this size may be cut short.
        paired: The quantities that are also added up for each pair of experiments.
    """
    blocks, plan = blocks_of(people, rules), Plan(people, rules)
    paired = paired if rules.paired.experiments else ()

    def queries(some: People, hold: Hold) -> list[sa.Select]:
        everyone = everyone_in(some, rules, hold)
        has_pairs = paired and some.person is not None
        rows = hold(sa.select(everyone.people)) if has_pairs else everyone.people
        of_events = matching_queries(everyone.assigned, everyone.events, rules.clocks, hold) if some.events else []
        of_pairs = [pair_query(rows, rules.paired, paired)] if has_pairs else []
        return [_query(plan, rows, blocks).limit(most), *of_events, *of_pairs]

    sums, cells = None, []
    for groups, *others in database.by_slice(people, queries):  # pooled as they come, so that memory stays flat
        more = _as_sums(groups, plan, blocks)
        if people.events:
            counts = (others.pop(0).iloc[0].astype(int).tolist() for _ in range(1 + len(people.events)))
            [assigned], *matchings = counts
            more = replace(more, assigned=assigned, matchings=tuple(map(Matching._make, matchings)))
        cells += others
        sums = _each_group_once(sums.followed_by(more) if sums else more, plan)
    assert sums
    return replace(_in_order(sums, plan), cells=pooled_cells(pd.concat(cells), paired) if cells else None)


def _each_group_once(sums: Sums, plan: Plan) -> Sums:
    into = sums.numbered(*plan.labels)
    groups = sums.groups.iloc[np.unique(into, return_index=True)[1]].reset_index(drop=True)
    attributes = {name: sums.groups[name].groupby(into).max() for name in plan.table.attributes}
    return sums.pooled(groups.assign(**attributes), into)


def _in_order(sums: Sums, plan: Plan) -> Sums:
    order = sums.groups.assign(first_row=sums.people.first).sort_values(["first_row", *plan.labels]).index
    return sums.pooled(sums.groups.iloc[order].reset_index(drop=True), np.argsort(order))


def _query(plan: Plan, rows: sa.FromClause, blocks: Sequence[Block]) -> sa.Select:
    """The people who crossed over are grouped apart."""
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


def _as_sums(found: pd.DataFrame, plan: Plan, blocks: Sequence[Block]) -> Sums:
    """From what `_query` gives. A group that has crossovers is there twice."""
    names = [*plan.labels, *plan.table.attributes]
    numbers = found.drop(columns=names)
    columns = dict(zip(numbers.columns, numbers.to_numpy(float, na_value=np.nan).T, strict=True))
    crossed = columns["crossed"] == 1

    def table(prefix: str) -> np.ndarray:
        own = np.column_stack([values for name, values in columns.items() if name.startswith(prefix)])
        return np.where(crossed[:, None], np.nan, own)

    def block_sums(at: int, block: Block) -> BlockSums:
        parts = ("people", "mean", "covariance", "nonzero", "amounts")
        people, mean, covariance, nonzero, amounts = (np.nan_to_num(table(f"b{at}_{part}")) for part in parts)
        first, second = np.triu_indices(len(block.columns))
        products = np.empty((len(found), len(block.columns), len(block.columns)))
        products[:, first, second] = products[:, second, first] = people * covariance
        return BlockSums(block, Moments(people[:, 0], mean, products), nonzero, amounts, table(f"b{at}_largest"))

    return Sums(
        groups=found[names],
        people=Tally(columns["people"] * ~crossed, columns["first_row"]),
        crossovers=Tally(columns["people"] * crossed, np.where(crossed, columns["first_row"], np.nan)),
        blocks=tuple(block_sums(at, block) for at, block in enumerate(blocks)),
        crossers=columns["share"] @ crossed,
        returners=columns["returners"] @ ~crossed,
        early=columns["early"] @ ~crossed,
    )
