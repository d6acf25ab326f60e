"""Files that are parts of one table of events, and may overlap, as this week's export does last week's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...wording import plural, quoted
from ..cells import Table
from ..roles import ColumnRole, columns_of
from ..vocabulary import normal
from .pieces import Piece

CLOCK = r".*\d:\d\d:\d.*|\d{10,}"


def alike_as_one(events: list[Piece]) -> tuple[Piece, ...]:
    """Those of one name and shape, or of one shape that name their events in a column."""
    groups: dict[tuple, list[Piece]] = {}
    for piece in events:
        title = "" if ColumnRole.EVENT in piece.roles else normal(piece.title)
        groups.setdefault((title, frozenset(piece.table.columns)), []).append(piece)
    return tuple(group[0] if len(group) == 1 else _without_overlap(group) for group in groups.values())


def end_to_end(group: list[Piece]) -> Piece:
    if len(group) == 1:
        return group[0]
    file, table = " + ".join(each.file for each in group), Table.concat([each.table for each in group])
    return replace(group[0], file=file, table=table)


def _without_overlap(group: list[Piece]) -> Piece:
    """An event that several files have counts as the last of them has it. Identical rows of one file stay separate."""
    whole = end_to_end(group)
    hashes = pd.DataFrame({name: whole.table[name].hashes() for name in _telling(whole)})
    rows = pd.util.hash_pandas_object(hashes, index=False).to_frame("event")
    file = np.repeat(np.arange(len(group)), [len(each.table) for each in group])
    repeated = rows.assign(copy=rows.groupby([file, "event"]).cumcount()).duplicated(keep="last").to_numpy()
    if ColumnRole.DATE not in whole.roles:  # a few people may well have done the same in two periods
        repeated = repeated & (np.bincount(file, repeated) > np.bincount(file) / 2)[file]
    if not repeated.any():
        return whole
    note = (
        f"{plural(repeated.sum(), 'row is', 'rows are')} in several files of {quoted(whole.title)}, and counted once."
    )
    return replace(whole, table=whole.table.without(repeated), notes=[*whole.notes, note])


def _telling(events: Piece) -> list[str]:
    """The columns that tell events apart. Where a time to the second does, a later export may correct the others."""
    times = columns_of(events.roles, ColumnRole.DATE)
    if times and events.table.sample[times[0]].matches(CLOCK).mean() > 0.5 and not _is_midnight(events, times[0]):
        return columns_of(events.roles, ColumnRole.USER, ColumnRole.DATE, ColumnRole.EVENT, ColumnRole.EXPERIMENT)
    return list(events.table.columns)


def _is_midnight(events: Piece, name: str) -> bool:
    return bool(events.table.sample[name].matches(r".*[ T]00:00:00.*").all())
