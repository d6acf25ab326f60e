"""Tables in which a variant has one row for each amount: lists, funnels and tallies."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cells import Column, Table, firsts, group, repeats, unique_names
from ..problems import MAX_COLUMNS, MAX_COUNTS, limit
from ..roles import AMOUNTS, SIZE_ROLES, ColumnRole
from ..values.numbers import truth
from ..vocabulary import Hint, meaning, reads, suggesting

VALUE = r"value|count|(?:total |unique |active )?(?:users|visitors)|people|sessions|total|n|amount"
STEP = r"(?:(?:funnel )?step|stage)(?: name)?"
AMOUNT = rf"(?:metric|measure|variable|event)(?: name)?|{STEP}"
NAMING = (
    ColumnRole.EXPERIMENT,
    ColumnRole.VARIANT,
    ColumnRole.DATE,
    ColumnRole.DAY,
    ColumnRole.SEGMENT,
    Hint.PROJECT,
    Hint.LABEL,
)


def names_amounts(column: Column) -> bool:
    """Whether a column's cells name a number of visitors and something that they did."""
    names = column.compact().values
    if len(names) > 60:
        return False
    roles = {meaning(name).role for name in names}.intersection(AMOUNTS)
    return bool(roles.intersection(SIZE_ROLES) and roles.difference(SIZE_ROLES))


def from_list(table: Table) -> Table | None:
    """One column names the amount and another gives it."""
    values = [name for name in table.columns if reads(name, VALUE)]
    steps = [name for name in table.columns if reads(name, AMOUNT)]
    keys = [name for name in suggesting(table.columns, *NAMING) if name not in steps]
    other_amounts = set(suggesting(table.columns, *AMOUNTS)) - set(values)
    if len(values) != 1 or len(steps) != 1 or other_amounts or not keys:
        return None
    [step], [value] = steps, values
    if names_amounts(table[step]):
        return steps_to_columns(table, keys, step, value)
    if reads(step, STEP):
        return steps_to_columns(table, keys, step, value, first="Visitors")
    return None


def from_tally(table: Table) -> Table | None:
    """What GROUP BY variant, converted gives. It leaves out an answer that nobody gave."""
    amounts = suggesting(table.columns, *AMOUNTS)
    outcomes = suggesting(amounts, ColumnRole.CONVERSIONS)
    sizes = suggesting(amounts, ColumnRole.VISITORS)
    keys = [name for name in table.columns if meaning(name).role not in (*AMOUNTS, Hint.UNUSED)]
    if (len(outcomes), len(sizes), len(amounts)) != (1, 1, 2) or not keys or suggesting(keys, ColumnRole.USER):
        return None
    [outcome], [size] = outcomes, sizes
    answers = truth(table[outcome])
    if np.isnan(answers).any():
        return None
    key = group(*(table[name].folded.codes for name in keys))
    if repeats(group(key, answers.astype(int))).any() or repeats(key).mean() < 0.25:
        return None
    named = table.having({outcome: Column.of(["Not converted", outcome])[answers.astype(int)]})
    return replace(steps_to_columns(named, keys, outcome, size, absent="0"), funnel=[outcome])


def steps_to_columns(table: Table, keys: list[str], step: str, value: str, first: str = "", absent: str = "") -> Table:
    """Give each step a column.

    Args:
        table: One row for each step of each combination of the keys.
        keys: The columns that name a row of the result.
        step: The column that names the step. A step that comes twice gets two columns.
        value: The column with its amount.
        first: In a funnel, a name for the first step, which the others are measured against.
        absent: The amount for a step that has no row.
    """
    row = pd.factorize(group(*(table[name].folded.codes for name in keys)))[0]
    visit = group(row, table[step].folded.codes)
    occurrence = pd.Series(visit).groupby(visit).cumcount().to_numpy()
    column = pd.factorize(group(table[step].folded.codes, occurrence))[0]
    width, height = column.max() + 1, row.max() + 1
    limit(width, MAX_COLUMNS, "steps")
    limit(width * height, MAX_COUNTS, "rows of counts")

    steps = table[step][firsts(column)].text.tolist()
    names = unique_names([*keys, first or steps[0], *steps[1:]])[len(keys) :]
    values = Column.concat([table[value], Column.repeat(absent, 1)])
    source = np.full((width, height), len(table))
    source[column, row] = np.arange(len(table))
    amounts = {name: values[rows] for name, rows in zip(names, source, strict=True)}

    wide = table.take(firsts(row))
    return replace(
        wide,
        columns={name: wide[name] for name in keys} | amounts,
        origins=dict.fromkeys(names, Column.repeat(value, len(wide))),
        overflow=np.bincount(row, table.overflow) > 0,
        funnel=names[1:] if first else [],
    )
