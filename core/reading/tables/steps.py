"""Tables in which a variant has one row for each amount: lists, funnels and tallies."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cells import Column, Table, firsts, group, repeats, unique_names
from ..nouns import negates
from ..problems import MAX_COLUMNS, MAX_COUNTS, MAX_VARIANTS, limit
from ..roles import AMOUNTS, SIZE_ROLES, ColumnRole
from ..values.numbers import TRUE, digits, numeric, truth
from ..vocabulary import TOTAL, Hint, meaning, reads, suggesting

VALUE = r"value|count|(?:total |unique |active )?(?:users|visitors)|people|sessions|total|n|amount"
STEP = r"(?:(?:funnel )?step|stage)(?: name)?"
AMOUNT = rf"(?:metric|measure|variable|event)(?: name)?|{STEP}"
COUNT = "total|frequency|value|count(?:a| distinct)?(?: of)? .*"
TRAIT = r"(?:is )?(?:control|treat\w*|test|exposed|new\w*|returning|member|logged in|desktop|mobile|male|female)"
ENTRIES = (
    r"\$?(?:experience|experiment|exp|ab_test|variant)[ _](?:impression|view(?:ed)?|exposure|started)|\$?exposure",
    "session[ _]start",
    r"\$?page[ _]?view(?:ed)?",
)
COUNTING = (ColumnRole.VISITORS, ColumnRole.USER, ColumnRole.RATE, Hint.UNKNOWN)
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


def from_events(table: Table) -> Table | None:
    """An analytics report of the users who did each event. Everyone in the test did the one that marks their entry."""
    steps = [name for name in table.columns if reads(name, "event(?: name)?")]
    users = [name for name in table.columns if reads(name, "(?:total |unique |active )?(?:users|visitors)|uniques")]
    others = suggesting(table.columns, ColumnRole.CONVERSIONS, ColumnRole.MEAN)
    if len(steps) != 1 or not users or [name for name in others if not reads(name, "event count.*|key events")]:
        return None
    [step] = steps
    entry = next((found for words in ENTRIES if (found := table[step].matches(words)).any()), None)
    keys = [name for name in table.columns if name != step and not _holds_amounts(table.sample, name)]
    if entry is None or not keys:
        return None
    event = ~entry & ~table[step].matches(f"|{TOTAL}|{'|'.join(ENTRIES)}|first_visit|user_engagement")
    entry_first = table.take(np.concatenate([np.flatnonzero(entry), np.flatnonzero(event)]))
    return steps_to_columns(entry_first, keys, step, users[0], first="Visitors", absent="0")


def from_tally(table: Table) -> Table | None:
    """What GROUP BY variant, converted gives. It leaves out an answer that nobody gave."""
    if not all(_is_counted(table, name) for name in suggesting(table.columns, ColumnRole.USER)):
        return None
    for outcome in suggesting(table.columns, ColumnRole.CONVERSIONS, Hint.UNKNOWN, ColumnRole.STATUS, Hint.LABEL):
        if len(table.sample[outcome].values) > 8:  # two answers, in a few spellings
            continue
        sample = _answered(table.sample, outcome)
        if sample[outcome].distinct == 2 and _answers(sample[outcome]) is not None:
            numbers = [name for name in table.columns if name != outcome and _holds_amounts(sample, name)]
            shares = [name for name in suggesting(numbers, ColumnRole.RATE, Hint.UNUSED) if not _is_whole(sample[name])]
            sizes = [name for name in numbers if name not in shares]
            if (
                not sizes
                and len(numbers) == 1
                and sample[numbers[0]].matches(r"\d+").all()
                and reads(numbers[0], COUNT)
            ):
                sizes = numbers
            if len(sizes) == 1 and (tally := _tallied(_answered(table, outcome), outcome, numbers, sizes[0])):
                return tally
    return None


def _answered(table: Table, outcome: str) -> Table:
    """Without a last row of totals."""
    last = Column.of([column.at(-1) for column in table.columns.values()]) if len(table) else Column.of([])
    return (
        table.take(slice(-1)) if last.matches(TOTAL).any() and table[outcome][-1:].matches(f"|{TOTAL}").all() else table
    )


def _is_whole(column: Column) -> bool:
    """Percentages may be whole too, but stay within 100."""
    counts = column.matches(r"\d+(?:\.0+|\.\d+e\+?\d+)?|[1-9]\d{0,2}(?:\D\d{3})+")
    return bool(counts.all() and not column.matches(r"(?:\d\d?|100)(?:\.0+)?").all())


def _is_counted(table: Table, ids: str) -> bool:
    """pandas leaves a count under the name of the column that it counted. Ids would lie closer together."""
    if not 4 <= len(table) <= 2 * MAX_VARIANTS or not numeric(table[ids]).all():
        return False
    counts = digits(table[ids])
    return bool(counts.max() > 1.2 * counts.min() and np.ptp(counts) > 100 * len(table) and len(table.columns) == 3)


def _holds_amounts(sample: Table, name: str) -> bool:
    return meaning(name).role not in (*NAMING, Hint.PERIOD) and numeric(sample[name]).mean() > 0.5


def _answers(column: Column) -> np.ndarray | None:
    """1 or 0 for each cell, if they are all a yes or a no, or an outcome's name and its negation."""
    answers, words = truth(column), column.compact().folded
    if len(words.values) == 2 and np.isnan(answers).any():
        first, second = words.values
        if negates(first, second) or negates(second, first):
            return (words.codes == int(negates(first, second))).astype(int)
    return None if np.isnan(answers).any() else answers.astype(int)


def _tallied(table: Table, outcome: str, numbers: list[str], size: str) -> Table | None:
    keys = [name for name in table.columns if name != outcome and name not in numbers]
    answers = _answers(table[outcome])
    is_count = meaning(size).role in COUNTING or reads(size, COUNT)
    if answers is None or not keys or not is_count or reads(outcome, TRAIT):
        return None
    key = group(*(table[name].folded.codes for name in keys))
    if repeats(group(key, answers)).any() or repeats(key).mean() < 0.25:
        return None
    yes = table[outcome][answers == 1][:1]
    name = outcome if yes.matches(TRUE).all() and not yes.matches("converted|success").any() else yes.at(0)
    named = table.having({outcome: Column.of([f"Not {name}", name])[answers]})
    return replace(steps_to_columns(named, keys, outcome, size, absent="0"), funnel=[name])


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
