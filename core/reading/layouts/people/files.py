"""Files of people and events, counted on DuckDB."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ....domain.forms import Form
from ....people.local import LocalDatabase, connected
from ....wording import plural
from ...cells import Column, Roles, Table
from ...corrections import Corrections
from ...problems import SPLIT_UP, OverLimit, Refusal
from ...roles import ColumnRole
from ...validation.checks import finish
from ...vocabulary import NAMELESS, TOTAL
from .. import long
from ..draft import Draft
from ..labels import UNASSIGNED
from ..pieces import Piece
from .counting import count_people
from .describing import Files
from .mirrors import contradictions
from .periods import without_earlier_period
from .times import mix_zones

NOBODY = "\0"  # the heading of a column of zeros


def draft(piece: Piece, corrections: Corrections, forms: frozenset[Form]) -> Draft:
    """Count the people in a table that has the role `outcome`, with the tables that are beside it."""
    table, roles = _without_totals(piece.table, piece.roles), piece.roles
    totals = len(piece.table) - len(table)
    table, notes = without_earlier_period(table, roles)
    if not len(table):
        raise Refusal("No row names a variant.", "Check the variant column.", column=roles["variant"][0])
    warnings = list(contradictions(table, roles))

    files = Files(replace(piece, table=table), corrections)
    people, origin = files.described()
    visitors = _visitors(piece.visitors, corrections) if piece.visitors else None
    pa.default_memory_pool().release_unused()
    try:
        with connected() as connection:
            database = LocalDatabase(connection, {source.name: source.as_table() for source in files.sources})
            counted = count_people(
                database, people, replace(origin, forms=forms, is_log=piece.is_log, visitors=visitors)
            )
    except MemoryError:
        raise OverLimit("Counting these people takes more memory than is allowed.", SPLIT_UP) from None

    counted.notes += notes
    if totals:
        counted.notes.insert(0, f"{plural(totals, 'total row')} ignored.")
    if "date" in counted:
        counted.notes += files.sources[0].notes
    if mix_zones(files.times_compared):
        counted.notes.append("Only some times give their zone, so all are compared as they are written.")
    counted.problems += warnings
    return counted


def _without_totals(table: Table, roles: Roles) -> Table:
    """A row at either end is a total if a cell says so, and it has no variant that others have."""
    variant = table[roles["variant"][0]]

    def is_total(row: int) -> bool:
        if not Column.of([column.at(row) for column in table.columns.values()]).matches(TOTAL).any():
            return False
        alone = np.count_nonzero(variant.folded.codes == variant.folded.codes[row]) == 1
        return bool(alone or variant[row : row + 1].matches(f"{NAMELESS}|{UNASSIGNED}")[0])

    start, end = int(is_total(0)), len(table) - is_total(len(table) - 1)
    return table if end - start == len(table) else table.take(slice(start, end))


def _visitors(piece: Piece, corrections: Corrections) -> pd.DataFrame:
    """Read as a table of counts in which nobody converted, so that it gets every check that one does."""
    table = piece.table.having({NOBODY: Column.repeat("0", len(piece.table))})
    piece = replace(piece, table=table, roles=piece.roles | {ColumnRole.CONVERSIONS: [NOBODY]})
    counts = finish(long.draft(piece, corrections), corrections.rows)
    for fault in counts.problems.itertuples():
        refusal = Refusal(f"In {piece.label}: {fault.problem}", fault.fix)
        refusal.question = None if pd.isna(fault.question) else fault.question
        raise refusal
    return counts.table
