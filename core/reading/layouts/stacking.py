"""The tables of several files or sheets that are read as one."""

import re
from collections import Counter
from dataclasses import replace

from ..cells import Column, Table
from ..formats.files import stem
from ..roles import PERIOD, ColumnRole, columns_of
from ..vocabulary import reads
from .pieces import Piece
from .scope import one_week
from .stamps import without_shared_stamps

SOURCE = "File or sheet name"
WORDING = "ad|ads|button|cta|headline|email|page|new|short|long|subject|banner"
COPY_MARK = re.compile(r"^copy of |(?<=\S)(?: ?\(\d\d?\)| - (?:copy|kopie|copie)| copy(?: \d\d?)?)+$", re.IGNORECASE)


def without_copy_mark(name: str) -> str:
    """What a browser or a file manager adds to a second file of one name: " (1)", " - Copy", " copy 2"."""
    return COPY_MARK.sub(lambda mark: _kept_of(mark[0], name[: mark.start()]), name)


def _kept_of(mark: str, before: str) -> str:
    """In "Ad copy 2", copy is the text that was tested."""
    own = re.match(r"(?i) copy(?: \d+)?", mark)
    return own[0] if own and reads(before, f"(?:.* )?(?:{WORDING})") else ""


def retitled(tables: list[Piece]) -> list[Piece]:
    """A copy mark is no part of an experiment's name, unless it is all that tells two of these files apart."""
    plain = Counter(without_copy_mark(title) for title in {piece.title for piece in tables})
    return [
        replace(piece, title=title)
        if piece.title == stem(piece.file) and plain[title := without_copy_mark(piece.title)] == 1
        else piece
        for piece in tables
    ]


def together(found: list[Piece]) -> list[list[Piece]]:
    """Tables with the same columns are one where each holds a single variant or day, or they share a workbook."""
    groups: list[list[Piece]] = []
    for piece in _with_their_weeks(found):
        if peers := next((group for group in reversed(groups) if _joins(piece, group)), None):
            peers.append(piece)
        else:
            groups.append([piece])
    return groups


def _joins(piece: Piece, group: list[Piece]) -> bool:
    first = group[0]
    if piece.doubt or first.doubt or piece.shape != first.shape:
        return False
    if piece.one_variant and first.one_variant:
        return True
    if _covers_others(piece, first, *piece.table.scope.keys() - set(PERIOD)):
        return False
    is_sheet = piece.file == first.file and not _covers_others(piece, first, *PERIOD)
    if is_sheet and (ColumnRole.EXPERIMENT in piece.roles or piece.title == first.title):
        return True
    return len(piece.days) == 1 and not any(piece.days <= each.days for each in group)


def _covers_others(one: Piece, other: Piece, *names: str) -> bool:
    """Whether the two have no value in common, in one of these columns of their scope."""
    shared = (name for name in names if name in one.table.scope and name in other.table.scope)
    values = ([set(each.table.scope[name].folded.compact().values) for each in (one, other)] for name in shared)
    return any(ours.isdisjoint(theirs) for ours, theirs in values)


def _with_their_weeks(tables: list[Piece]) -> list[Piece]:
    """An unused column that names one week in each of several files, and not always the same, is their date."""
    weeks = {
        at: week for at, piece in enumerate(tables) if len(tables) > 1 and (week := one_week(piece.table, piece.roles))
    }
    if len({tables[at].table[name].at(0) for at, (_, name) in weeks.items()}) < 2:
        return tables
    dated = {at: replace(tables[at], roles={**tables[at].roles, role: [name]}) for at, (role, name) in weeks.items()}
    return [dated.get(at, piece) for at, piece in enumerate(tables)]


def stacked(group: list[Piece]) -> Piece:
    """One table. Where no column names the variant, each file's or sheet's name does."""
    first = group[0]
    if len(group) == 1:
        return first
    parts = []
    for piece, title in zip(group, without_shared_stamps([piece.title for piece in group]), strict=True):
        pairs = zip(columns_of(first.roles, *first.shape), columns_of(piece.roles, *first.shape), strict=True)
        columns = {ours: piece.table[theirs] for ours, theirs in pairs}
        parts.append(piece.table.having(columns | {SOURCE: Column.repeat(title, len(piece.table))}))
    files = list(dict.fromkeys(piece.file for piece in group))
    titles = list(dict.fromkeys(without_copy_mark(stem(file)) for file in files))
    titles = without_shared_stamps(titles) if len(titles) > 1 else titles
    notes = ["Each file or sheet holds one variant."] if first.one_variant else []
    return replace(
        first,
        file=" + ".join(files),
        title=" vs ".join(sorted(titles, key=str.casefold)[:4]) if first.one_variant else first.title,
        table=Table.concat(parts),
        roles={ColumnRole.VARIANT: [SOURCE], **first.roles},
        notes=notes + [note for piece in group for note in piece.notes],
    )
