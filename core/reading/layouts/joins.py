"""The tables that are read as one because they are about the same people."""

import re
from dataclasses import replace

from ...wording import quoted
from ..cells import Column, Roles
from ..columns.names import ARMS
from ..columns.people.events import FILLED, assignment_roles, describes_people, event_roles, names_events
from ..columns.people.headings import Sense, sense
from ..columns.people.marks import is_words
from ..corrections import Corrections
from ..problems import MAX_VARIANTS
from ..roles import OUTCOME_ROLES, ColumnRole, columns_of
from ..values.numbers import BLANK, FALSE
from ..vocabulary import normal, reads
from .parts import alike_as_one, end_to_end
from .pieces import Piece, mapped_roles
from .stacking import SOURCE, stacked, together, without_copy_mark
from .stamps import GAP, STAMP
from .vendors import GENERAL

ANY_ID = r"(?:.* )?(?:id|uuid|guid|key|hash|e ?mail(?: address)?|phone|login|user ?name)"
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
    assigning = [(piece, person) for piece in found if (person := _person_assigned(piece, found))]
    assigning = [each for each in assigning if not has_outcomes(each[0])] or assigning
    if not assigning:
        return []
    (first, person), sources = assigning[0], [piece for piece, _ in assigning]
    others = [
        (piece, _as_events(piece, corrections, person)) for piece in found if not any(piece is each for each in sources)
    ]
    if not (belonging := _belonging(first, person, [each for each in others if ColumnRole.USER in each[1].roles])):
        return []
    idle = [events for _, events in belonging if describes_people(events.title, events.roles)]
    beside = alike_as_one([events for _, events in belonging if not any(events is each for each in idle)])
    if not beside:
        return []
    notes = [f"{quoted(each.label)} says who people are and not what they did, so it is not used." for each in idle]
    tables = [_as_assignments(piece, corrections, person, is_log=False) for piece, person in assigning]
    parts = [*sources, *(piece for piece, _ in belonging)]
    return [(replace(each, beside=beside, notes=[*each.notes, *notes]), parts) for each in _as_few_as_possible(tables)]


def _person_assigned(piece: Piece, found: list[Piece]) -> str | None:
    """Its column of ids, if it has variants. One under a rare heading is known by being in another table too."""
    if not _has_variants(piece):
        return None
    if ColumnRole.USER in piece.roles or not piece.doubt:
        return next(iter(piece.roles.get(ColumnRole.USER, [])), None)
    elsewhere = {normal(name) for other in found if other is not piece for name in other.table.columns}
    sample, used = piece.table.sample, columns_of(piece.roles, *piece.roles)
    ids = (name for name in sample.columns if reads(name, ANY_ID) and normal(name) in elsewhere and name not in used)
    return next((name for name in ids if sample[name].distinct > max(len(sample) / 20, MAX_VARIANTS / 10)), None)


def _has_variants(piece: Piece) -> bool:
    """And not only a column of labels, which would do for them in a table of counts."""
    variants = piece.roles.get(ColumnRole.VARIANT, [])
    return bool(variants) and piece.table.sample[variants[0]].distinct <= MAX_VARIANTS


def _belonging(assignments: Piece, person: str, others: list[tuple[Piece, Piece]]) -> list[tuple[Piece, Piece]]:
    """Those that are its events, among pairs of a table as it was found and as events."""
    plain = [(piece, events) for piece, events in others if not _has_variants(piece)]
    if has_outcomes(assignments):  # it is complete, so another file must show that it belongs
        ids = assignments.table[person]
        return [(piece, events) for piece, events in plain if not is_an_arm(piece.title) and _is_about(events, ids)]

    def is_its_own(piece: Piece, events: Piece) -> bool:
        is_a_test = _has_variants(piece) and not _variants(piece) <= _variants(assignments)
        return is_a_test or (_has_variants(piece) and bool(plain) and not _lists_events(events))

    return [each for each in others if not is_its_own(*each)]


def _is_about(events: Piece, ids: Column) -> bool:
    some = events.table.sample[events.roles[ColumnRole.USER][0]]
    return bool(ids.values.isin(some[~some.blank].text).any())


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


def _as_events(piece: Piece, corrections: Corrections, person: str) -> Piece:
    title = _plain(piece.sheet or piece.title)
    roles = event_roles(piece.table, title, mapped_roles(piece.table, corrections), person)
    return replace(piece, title=title, roles=roles, doubt=None)


def _plain(title: str) -> str:
    """The same for this week's export as for last week's, since it names a metric."""
    plain = re.sub(MONTHS, "", STAMP.sub("", without_copy_mark(title)), flags=re.IGNORECASE)
    return re.sub(f"^{GAP}+|{GAP}+$|(?<={GAP}){GAP}+", "", plain) or "events"


def _as_few_as_possible(assignments: list[Piece]) -> list[Piece]:
    """Files with the same columns are one table, so that their experiments can be set against each other."""
    groups: dict[frozenset[str], list[Piece]] = {}
    for piece in map(stacked, together(assignments)):
        groups.setdefault(frozenset(piece.table.columns), []).append(piece)
    return [
        group[0] if len(group) == 1 else end_to_end(list(map(_naming_its_experiment, group)))
        for group in groups.values()
    ]


def _as_assignments(piece: Piece, corrections: Corrections, person: str, *, is_log: bool) -> Piece:
    roles, doubt = assignment_roles(piece.table, mapped_roles(piece.table, corrections), person, is_log=is_log)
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
    [person] = given[ColumnRole.USER]
    return replace(
        _as_assignments(piece, corrections, person, is_log=True), beside=(_as_events(piece, corrections, person),)
    )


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
