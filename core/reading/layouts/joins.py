"""The tables that are read as one because they are about the same people."""

import re
from dataclasses import replace

from ..cells import Column, Roles
from ..columns.names import ARMS
from ..columns.people.events import FILLED, assignment_roles, event_roles, names_events
from ..columns.people.headings import Sense, sense
from ..columns.people.marks import is_words
from ..corrections import Corrections
from ..roles import OUTCOME_ROLES, ColumnRole, columns_of
from ..values.numbers import BLANK, FALSE
from .parts import alike_as_one, end_to_end
from .pieces import Piece, mapped_roles
from .stacking import SOURCE, stacked, together, without_copy_mark
from .stamps import GAP, STAMP
from .vendors import GENERAL

MONTHS = r"(?<![^\W_])(?:20\d\d(?:[-_. ]\d\d)?|q[1-4]|part[-_ ]?\d+|\d+$)(?![^\W_])"


def joined(found: list[Piece], corrections: Corrections) -> tuple[list[Piece], list[Piece]]:
    """Each table of assignments with the tables that are `beside` it, and all the other tables."""
    joins = find_joins(found, corrections)
    used = [part for _, parts in joins for part in parts]
    others = [piece for piece in found if not any(piece is part for part in used)]
    logs = [(piece, _as_log(piece, corrections)) for piece in others]
    whole = [*(piece for piece, _ in joins), *(log for _, log in logs if log)]
    return whole, [piece for piece, log in logs if not log]


def may_join(piece: Piece) -> bool:
    """Whether another file could complete it."""
    return piece.layout is GENERAL and (ColumnRole.USER in piece.roles or piece.doubt is not None)


Join = tuple[Piece, list[Piece]]  # with the pieces that it was made from


def find_joins(found: list[Piece], corrections: Corrections) -> list[Join]:
    general = [piece for piece in found if piece.layout is GENERAL]
    return _assignments_with_events(general, corrections) or _orders_with_visitors(general, corrections)


def _assignments_with_events(found: list[Piece], corrections: Corrections) -> list[Join]:
    """The tables of assignments are those that say nothing of what people did, if there are any such."""
    assigning = [piece for piece in found if piece.roles.keys() >= {ColumnRole.USER, ColumnRole.VARIANT}]
    assigning = [piece for piece in assigning if not has_outcomes(piece)] or assigning
    if not assigning:
        return []
    first = assigning[0]
    others = [piece for piece in found if not any(piece is each for each in assigning) and _may_hold_events(piece)]
    pairs = [(piece, _as_events(piece, corrections, first.roles[ColumnRole.USER][0])) for piece in others]
    pairs = [(piece, events) for piece, events in pairs if ColumnRole.USER in events.roles]
    without_variant = [pair for pair in pairs if ColumnRole.VARIANT not in pair[0].roles]
    if has_outcomes(first):  # it is complete, so another file must show that it belongs
        pairs = [pair for pair in without_variant if not is_an_arm(pair[0].title) and _share_ids(first, pair[1])]
    else:  # a file that has variants too may be a test of its own
        pairs = [
            (piece, events)
            for piece, events in pairs
            if ColumnRole.VARIANT not in piece.roles
            or (_variants(piece) <= _variants(first) and (_lists_events(events) or not without_variant))
        ]
    if not pairs:
        return []
    parts, beside = [*assigning, *(piece for piece, _ in pairs)], alike_as_one([events for _, events in pairs])
    return [(replace(piece, beside=beside), parts) for piece in _assignments(assigning, corrections)]


def _share_ids(people: Piece, events: Piece) -> bool:
    some, everyone = (
        events.table.sample[events.roles[ColumnRole.USER][0]],
        people.table[people.roles[ColumnRole.USER][0]],
    )
    return bool(everyone.values.isin(some[~some.blank].text).any())


def _variants(piece: Piece) -> set[str]:
    return set(piece.table[piece.roles[ColumnRole.VARIANT][0]].compact().folded.values) - {""}


def _lists_events(events: Piece) -> bool:
    """And not everyone, with zeros or blanks for those who did nothing."""
    amounts = [events.table.sample[name] for name in events.roles.get(ColumnRole.OUTCOME, [])]
    empty = [(amount.matches(f"{BLANK}|{FALSE}")).mean() for amount in amounts]
    return ColumnRole.EVENT in events.roles or min(empty, default=0) < 1 - FILLED


def has_outcomes(piece: Piece) -> bool:
    outcomes = columns_of(piece.roles, *OUTCOME_ROLES)
    return any(sense(name) in (Sense.ACTION, Sense.MEASURE) for name in outcomes) or bool(_event_column(piece))


def is_an_arm(title: str) -> bool:
    return bool(re.fullmatch(ARMS, title, re.IGNORECASE))


def _may_hold_events(piece: Piece) -> bool:
    """Not a table of counts that is complete."""
    return bool(piece.doubt) or ColumnRole.OUTCOME in piece.roles


def _as_events(piece: Piece, corrections: Corrections, person: str) -> Piece:
    roles = event_roles(piece.table, mapped_roles(piece.table, corrections), person)
    return replace(piece, title=_plain(piece.sheet or piece.title), roles=roles, doubt=None)


def _plain(title: str) -> str:
    """The same for this week's export as for last week's, since it names a metric."""
    plain = re.sub(MONTHS, "", STAMP.sub("", without_copy_mark(title)), flags=re.IGNORECASE)
    return re.sub(f"^{GAP}+|{GAP}+$|(?<={GAP}){GAP}+", "", plain) or "events"


def _assignments(found: list[Piece], corrections: Corrections) -> list[Piece]:
    """Files with the same columns are one table, so that their experiments can be set against each other."""
    groups: dict[frozenset[str], list[Piece]] = {}
    for piece in map(stacked, together([_as_assignments(piece, corrections, is_log=False) for piece in found])):
        groups.setdefault(frozenset(piece.table.columns), []).append(piece)
    return [
        end_to_end(group if len(group) == 1 else list(map(_naming_its_experiment, group))) for group in groups.values()
    ]


def _as_assignments(piece: Piece, corrections: Corrections, *, is_log: bool) -> Piece:
    roles, doubt = assignment_roles(piece.table, mapped_roles(piece.table, corrections), is_log=is_log)
    return replace(piece, roles=roles, doubt=doubt)


def _naming_its_experiment(piece: Piece) -> Piece:
    if ColumnRole.EXPERIMENT in piece.roles:
        return piece
    names = Column.repeat(STAMP.sub("", without_copy_mark(piece.sheet or piece.title)).strip(" _-."), len(piece.table))
    return replace(
        piece, table=piece.table.having({SOURCE: names}), roles=piece.roles | {ColumnRole.EXPERIMENT: [SOURCE]}
    )


def _as_log(piece: Piece, corrections: Corrections) -> Piece | None:
    """A log that carries the variant is its own table of assignments: each person's first row that has one."""
    if (
        piece.layout is not GENERAL
        or piece.one_variant
        or ColumnRole.USER not in piece.roles
        or not _event_column(piece)
    ):
        return None
    given = {role: piece.roles[role] for role in (ColumnRole.USER, ColumnRole.VARIANT)}
    mapped = {role: [name for name in names if not names_events(name)] for role, names in corrections.mapping.items()}
    corrections = corrections.updated({"mapping": mapped | given | {ColumnRole.EVENT: _event_column(piece)}})
    events = _as_events(piece, corrections, given[ColumnRole.USER][0])
    return replace(_as_assignments(piece, corrections, is_log=True), beside=(events,))


def _event_column(piece: Piece) -> list[str]:
    """The column that says in words what happened, under a heading such as `event` or `action`."""
    ignored, sample = piece.roles.get(ColumnRole.IGNORE, []), piece.table.sample
    headed = [name for name in sample.columns if names_events(name) and name not in ignored]
    others = columns_of(piece.roles, ColumnRole.VARIANT, ColumnRole.SEGMENT)
    worded = [name for name in headed if name not in others and is_words(sample[name]) and sample[name].distinct > 1]
    return [*piece.roles.get(ColumnRole.EVENT, []), *worded][:1]


def _orders_with_visitors(found: list[Piece], corrections: Corrections) -> list[Join]:
    """A list of orders lacks those who bought nothing, and a count of visitors has only them to add."""
    with_variant = [piece for piece in found if ColumnRole.VARIANT in piece.roles]
    visitors = [
        piece
        for piece in with_variant
        if ColumnRole.VISITORS in piece.roles and not columns_of(piece.roles, ColumnRole.USER, *OUTCOME_ROLES)
    ]
    orders = [piece for piece in with_variant if ColumnRole.VISITORS not in piece.roles]
    if len(visitors) != 1 or len(orders) != 1:
        return []
    [piece], roles = orders, orders[0].roles
    person = roles.get(ColumnRole.USER, [""])[0]
    own = _as_events(piece, corrections, person)
    if not _lists_events(own):
        return []
    kept: Roles = {role: roles[role] for role in (ColumnRole.EXPERIMENT, ColumnRole.VARIANT) if role in roles}
    kept |= {role: own.roles[role] for role in (ColumnRole.USER, ColumnRole.DATE) if role in own.roles}
    kept[ColumnRole.OUTCOME] = own.roles.get(ColumnRole.OUTCOME, [])
    return [(replace(own, roles=kept, visitors=replace(visitors[0], doubt=None)), [piece, *visitors])]
