"""Tables of other shapes become long: one row a variant, one column an amount."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cells import Column, Table, firsts, group, repeats, unique_names
from ..problems import MAX_COLUMNS, MAX_COUNTS, limit
from ..roles import AMOUNTS, SIZE_ROLES
from ..values.numbers import digits, numeric, truth
from ..vocabulary import TOTAL, meaning, normal
from .wide import side_by_side


def reshape(table: Table) -> tuple[Table, list[str]]:
    for shape, note in (
        (side_by_side, "Variants are side by side, each with its own columns."),
        (_turned, "Variants are in columns, and amounts in rows."),
        (_listed, "Each amount is on a row of its own."),
        (_tallied, "Each variant has one row for those who converted and one for the rest."),
        (_outline, "Each experiment's variants are listed under its total, as in a pivot table."),
    ):
        if len(table) <= MAX_COUNTS and (long := shape(table)) is not None:
            return long, [note]
    return table, []


def _with_role(table: Table, *roles: str) -> list[str]:
    return [name for name in table.columns if meaning(name).role in roles]


def _amount_names(column: Column) -> bool:
    """Whether a column's cells name a number of visitors and something that they did."""
    names = column.compact().values
    roles = {meaning(name).role for name in names} if len(names) <= 60 else set()
    return bool(roles & set(SIZE_ROLES)) and bool(roles & set(AMOUNTS) - set(SIZE_ROLES))


def _turned(table: Table) -> Table | None:
    first, *variants = table.columns
    if (
        len(table) > 60
        or len(variants) < 2
        or _with_role(table, "variant", "experiment", *SIZE_ROLES)[1:]
        or not _amount_names(table[first])
    ):
        return None
    variants = [
        name for name in variants if meaning(name).role not in ("unused", "rate") and numeric(table[name]).any()
    ]
    if len(variants) < 2 or table[first].distinct < len(table):
        return None
    names = unique_names(["Variant", *table[first].text])[1:]
    columns = {name: Column.of([table[variant].at(row) for variant in variants]) for row, name in enumerate(names)}
    rows = table.take(np.zeros(len(variants), int))
    origins = dict.fromkeys(names, Column.of(variants))
    return replace(
        rows,
        columns={"Variant": Column.of(variants)} | columns,
        origins=origins,
        overflow=np.full(len(variants), table.overflow.any()),
    )


def _listed(table: Table) -> Table | None:
    """One column names the amount and another gives it."""
    values = [
        name
        for name in table.columns
        if normal(name) in ("value", "count", "users", "total users", "total", "n", "amount")
    ]
    steps = [
        name
        for name in table.columns
        if re.fullmatch(r"(?:metric|measure|variable|event|(?:funnel )?step|stage)(?: name)?", normal(name))
    ]
    if len(values) != 1 or len(steps) != 1 or set(_with_role(table, *AMOUNTS)) - set(values):
        return None
    keys = [
        name
        for name in _with_role(table, "experiment", "either", "variant", "label", "date", "day", "segment")
        if name not in steps
    ]
    if keys and _amount_names(table[steps[0]]):
        return steps_to_columns(table, keys, steps[0], values[0])
    if keys and re.search("step|stage", normal(steps[0])):
        return steps_to_columns(table, keys, steps[0], values[0], first="Visitors")
    return None


def _tallied(table: Table) -> Table | None:
    """What GROUP BY variant, converted gives. It leaves out an answer that nobody gave."""
    amounts = _with_role(table, *AMOUNTS)
    outcomes, sizes = _with_role(table, "conversions"), _with_role(table, "visitors")
    keys = [name for name in table.columns if name not in amounts and meaning(name).role != "unused"]
    if (len(outcomes), len(sizes), len(amounts)) != (1, 1, 2) or not keys or _with_role(table, "user"):
        return None
    if np.isnan(answers := truth(table[outcomes[0]])).any():
        return None
    key = group(*(table[name].folded.codes for name in keys))
    if repeats(group(key, answers.astype(int))).any() or repeats(key).mean() < 0.25:
        return None
    named = table.having({outcomes[0]: Column.of(["Not converted", outcomes[0]])[answers.astype(int)]})
    return steps_to_columns(named, keys, outcomes[0], sizes[0], absent="0")


def steps_to_columns(table: Table, keys: list[str], step: str, value: str, first: str = "", absent: str = "") -> Table:
    """Each step becomes a column. In a funnel, `first` names the one that the others are measured against."""
    row = pd.factorize(group(*(table[name].folded.codes for name in keys)))[0]
    visit = group(row, table[step].folded.codes)
    column = pd.factorize(group(table[step].folded.codes, pd.Series(visit).groupby(visit).cumcount().to_numpy()))[0]
    limit(column.max() + 1, MAX_COLUMNS, "steps")
    limit((column.max() + 1) * (row.max() + 1), MAX_COUNTS, "rows of counts")
    steps = table[step][firsts(column)].text.tolist()
    names = unique_names([*keys, first or steps[0], *steps[1:]])[len(keys) :]
    values = Column.concat([table[value], Column.repeat(absent, 1)])
    source = np.full((len(names), row.max() + 1), len(table))
    source[column, row] = np.arange(len(table))
    wide = table.take(firsts(row))
    columns = {name: wide[name] for name in keys} | {
        name: values[rows] for name, rows in zip(names, source, strict=True)
    }
    origins = {name: Column.repeat(value, len(wide)) for name in names}
    return replace(
        wide,
        columns=columns,
        origins=origins,
        overflow=np.bincount(row, table.overflow) > 0,
        funnel=names[1:] if first else [],
    )


def _outline(table: Table) -> Table | None:
    """A compact pivot table has one column of names, in which each experiment's row is the sum of those under it."""
    labels, sizes = next(iter(table.columns)), _with_role(table, "visitors")
    if (
        not sizes
        or len(_with_role(table, "experiment", "variant", "label", "either", "date", "day", "metric", "segment")) > 1
        or len(table) > 100_000
    ):
        return None
    rows = table.without(table[labels].matches(TOTAL))
    amounts = np.array([digits(rows[name]) for name in (sizes[0], *_with_role(table, "conversions")[:1])])
    if len(amounts) < 2 or rows[labels].blank.any() or not np.isfinite(amounts).all():
        return None
    running = np.cumsum(amounts, axis=1)
    heads = [0]
    while heads[-1] < len(rows):
        head = heads[-1]
        end = int(np.searchsorted(running[0], running[0, head] + amounts[0, head], "right")) - 1
        if end < head + 2 or (running[:, end] - running[:, head] != amounts[:, head]).any():
            return None
        heads.append(end + 1)
    if len(heads) < 3 and normal(labels) != "row labels":
        return None
    owner = np.repeat(heads[:-1], np.diff(heads))
    columns = {"Experiment": rows[labels][owner], "Variant": rows[labels]} | {
        name: rows[name] for name in list(rows.columns)[1:]
    }
    return replace(rows, columns=columns).without(owner == np.arange(len(rows)))
