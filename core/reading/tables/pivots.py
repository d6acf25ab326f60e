"""The shapes that a spreadsheet gives a table: turned on its side, as an outline, or with two numbers in a cell."""

from dataclasses import replace

import numpy as np

from ..cells import Column, Table, unique_names
from ..nouns import negates
from ..roles import AMOUNTS, KEYS, SIZE_ROLES, ColumnRole
from ..values.numbers import FALSE, TRUE, digits, numeric, percent
from ..vocabulary import OUTCOMES, TOTAL, UNUSED, Hint, has, meaning, reads, suggesting
from .steps import names_amounts

COMPARISON = has(r"lift|uplift|improvement|diff\w*|delta|p value|significan\w+|confidence|vs") + (
    rf"|(?:(?:{UNUSED}|absolute|abs|relative|rel|pct|percent|rate)(?: |$))+"
)
FRACTION = r"(\d[\d,. ]*?) *(?:/|of|out of) *(\d[\d,. ]*)"


def turned(table: Table) -> Table | None:
    """The first column names the amounts, and each other column is a variant."""
    first, *others = table.columns
    ordinary = suggesting(table.columns, ColumnRole.VARIANT, ColumnRole.EXPERIMENT, *SIZE_ROLES)
    if len(table) > 60 or len(ordinary) > 1 or not (names_amounts(table[first]) or _is_crosstab(table)):
        return None
    counted = table[first].holds(lambda name: meaning(name).role in SIZE_ROLES)
    variants = [name for name in others if _is_variant(name, table[name], counted)]
    if len(variants) < 2 or table[first].distinct < len(table):
        return None
    label, *names = unique_names(["Variant", *table[first].text])
    amounts = {name: Column.of([table[variant].at(row) for variant in variants]) for row, name in enumerate(names)}
    return replace(
        table.take(np.zeros(len(variants), int)),
        columns={label: Column.of(variants)} | amounts,
        origins=dict.fromkeys(names, Column.of(variants)),
        overflow=np.full(len(variants), table.overflow.any()),
    )


def _is_variant(name: str, cells: Column, sizes: np.ndarray) -> bool:
    """ "Lower price" or "10% off" has its own visitors. "Change" and "Lift" compare the others."""
    if meaning(name).role not in (Hint.UNUSED, ColumnRole.RATE):
        return bool(numeric(cells).any())
    return not reads(name, COMPARISON) and bool((sizes & numeric(cells) & ~percent(cells)).any())


def _is_crosstab(table: Table) -> bool:
    """Two rows such as "Click" and "No click". Under headings that name amounts, such rows are variants."""
    first, *others = table.columns
    rows = table[first][~table[first].matches(TOTAL)].text.tolist()
    amounts = [name for name in suggesting(others, *AMOUNTS) if not reads(name, TOTAL)]
    is_outcome = meaning(first).role == ColumnRole.CONVERSIONS or not table[first].matches(f"{TRUE}|{FALSE}").any()
    return len(rows) == 2 and (negates(*rows) or negates(*reversed(rows))) and is_outcome and not amounts


def from_outline(table: Table) -> Table | None:
    """A compact pivot table has one column of names, in which each experiment's row is the sum of those under it."""
    labels, *others = table.columns
    sizes = suggesting(table.columns, ColumnRole.VISITORS)
    outcomes = suggesting(table.columns, ColumnRole.CONVERSIONS)
    naming = suggesting(table.columns, *KEYS, Hint.LABEL, Hint.PROJECT)
    if not sizes or not outcomes or len(naming) > 1 or len(table) > 100_000:
        return None
    rows = table.without(table[labels].matches(TOTAL))
    amounts = np.array([digits(rows[sizes[0]]), digits(rows[outcomes[0]])])
    if rows[labels].blank.any() or not np.isfinite(amounts).all():
        return None
    totals = _total_rows(amounts)
    if totals is None or (len(totals) < 2 and not reads(labels, "row labels")):
        return None
    total = np.repeat(totals, np.diff([*totals, len(rows)]))
    names = {"Experiment": rows[labels][total], "Variant": rows[labels]}
    long = replace(rows, columns=names | {name: rows[name] for name in others})
    return long.without(total == np.arange(len(rows)))


def _total_rows(amounts: np.ndarray) -> np.ndarray | None:
    """The rows that head the blocks, if each row is in a block of two or more under its total."""
    running = np.cumsum(amounts, axis=1)
    totals, total = [], 0
    while total < amounts.shape[1]:
        last = int(np.searchsorted(running[0], running[0, total] + amounts[0, total], "right")) - 1
        if last < total + 2 or (running[:, last] - running[:, total] != amounts[:, total]).any():
            return None
        totals.append(total)
        total = last + 1
    return np.array(totals, int)


def from_fractions(table: Table) -> Table | None:
    """Cells such as "250 / 5,000", as copied from a tool's screen."""
    fractions = [name for name, column in table.sample.columns.items() if column.matches(FRACTION).mean() > 0.5]
    fractions = [name for name in fractions if reads(name.partition("/")[0], has(OUTCOMES))]
    if len(fractions) != 1 or suggesting(set(table.columns) - set(fractions), *SIZE_ROLES):
        return None
    [name] = fractions
    outcome, _, size = (part.strip() for part in name.partition("/"))
    cells, columns = table[name], {other: column for other, column in table.columns.items() if other != name}
    for heading, part in ((size or "Visitors", r"\2"), (outcome, r"\1")):
        columns[heading] = Column(cells.values.str.replace(f"^{FRACTION}$", part, regex=True), cells.codes)
    return replace(table, columns=columns)
