"""A warehouse's tables of people and events, described to the plan that also counts files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sqlalchemy as sa
from sqlalchemy import func

from ..domain.counts import Counts
from ..domain.forms import Form
from ..people.inputs import Events, Outcome, People, Sql
from ..people.sql import loosely
from ..reading import Corrections
from ..reading.cells import Roles
from ..reading.columns.people.events import event_roles
from ..reading.columns.people.headings import BEFORE, is_assignment_time, is_stamp, says
from ..reading.columns.people.measures import RATE_SIZES, STATED_KINDS, Measure, may_date_an_outcome, measures
from ..reading.columns.people.outcomes import find_history
from ..reading.columns.profiles import Profile
from ..reading.corrections import Ids
from ..reading.layouts.draft import Place
from ..reading.layouts.people.counting import count_people
from ..reading.layouts.people.origin import ATTRIBUTES, NAMES, Described, Origin, undated_assignments, undated_events
from ..reading.problems import Refusal, tabulate
from ..reading.roles import OF_EVENTS, ColumnRole, columns_of
from ..reading.validation.checks import finish
from ..reading.vocabulary import meaning
from ..wording import quoted
from .errors import TeamError
from .remote_table import RemoteTable, Warehouse

GUESSED = ("experiment", "variant", "user", "metric", *ATTRIBUTES)
SINGLE_ROLES = (*NAMES, "user", "date", *RATE_SIZES, *ATTRIBUTES)
LIST_ROLES = ("outcome", "events", *STATED_KINDS, "history", "ignore")
EVENT_ROLES = (*OF_EVENTS.values(), ColumnRole.EVENT, ColumnRole.EVENT_ID)


def aggregate(
    connection: sa.Connection,
    name: str,
    statement: sa.TextClause,
    of_events: Mapping[str, sa.TextClause],
    corrections: Corrections,
    forms: frozenset[Form],
) -> Counts:
    """Count people inside the database.

    Args:
        connection: To the warehouse.
        name: The source's name.
        statement: The query that gives the rows of people.
        of_events: Those that give tables of events, by the name of each.
        corrections: The source's own, whose mapping holds for the columns that each table has.
        forms: The caps and windows to count them with.

    Raises:
        TeamError: The mapping does not fit the tables.
    """
    warehouse, mapping = Warehouse(connection), corrections.mapping
    table = RemoteTable(warehouse, statement)
    events = {title: RemoteTable(warehouse, query) for title, query in of_events.items()}
    for column in columns_of({role: list(names) for role, names in mapping.items()}, *mapping):
        if not any(_find(column, each.header) for each in (table, *events.values())):
            raise TeamError(f"It has no column named {quoted(column)}.")

    is_log = any(query.text == statement.text for query in of_events.values())
    roles = _roles(table, _mapped(table, mapping), is_joined=bool(events), is_log=is_log)
    times = [column for column in table.header if may_date_an_outcome(column) and table.holds_dates(column)]
    about = [_about_events(name, title, each, mapping, roles) for title, each in events.items()]
    ids = _ids([table, *events.values()], [roles, *(each.roles for each in about)], corrections)
    origin = Origin(
        title=name,
        roles=roles,
        place=lambda _, column: Place(name, None, column, ""),
        header=table.header,
        measures=measures(roles, table.header, times),
        is_log=is_log,
        doubts_ids=not (corrections.ids or is_log),
        trusts_ids=corrections.ids == Ids.EXACT,
        forms=forms,
    )
    people = _people(table, origin, ids[0], is_joined=bool(events))
    joined = [_events(*each, roles) for each in zip(events.values(), about, ids[1:], strict=True)]
    origin = replace(
        origin,
        faults=undated_assignments(people, origin) if events else [],
        events=[replace(each, faults=undated_events(rows, each)) for each, rows in zip(about, joined, strict=True)],
    )
    try:
        counts = finish(count_people(warehouse, replace(people, events=joined), origin))
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(name)]))
    used = ", ".join(f"{role} {quoted(roles[role][0])}" for role in SINGLE_ROLES if role in roles)
    return replace(counts, notes=(f"The database counted the people, with {used}.", *counts.notes))


def _mapped(table: RemoteTable, mapping: Mapping[str, Sequence[str]]) -> Roles:
    roles = {role: [found for name in names if (found := _find(name, table.header))] for role, names in mapping.items()}
    return {role: names for role, names in roles.items() if names}


def _find(column: str, header: list[str]) -> str | None:
    return column if column in header else next((name for name in header if name.lower() == column.lower()), None)


def _roles(table: RemoteTable, mapped: Roles, *, is_joined: bool, is_log: bool) -> Roles:
    """The mapping, and then whatever the other columns are named for."""
    roles = {role: names for role, names in mapped.items() if role not in EVENT_ROLES}
    if is_log:
        roles = {role: names for role, names in roles.items() if role not in LIST_ROLES}
    unused = sorted(set(table.header).difference(*mapped.values()), key=lambda column: (meaning(column).rank, column))
    for column in unused:
        if meaning(column).role in GUESSED and not (is_joined and meaning(column).role == "metric"):
            roles.setdefault(meaning(column).role, [column])
    dates = [*filter(is_assignment_time, unused), *(column for column in unused if meaning(column).role == "date")]
    if "date" not in roles and (found := next(filter(table.holds_dates, dates), None)):
        roles["date"] = [found]
    if earlier := [column for column in table.header if column in unused and says(column, BEFORE)]:
        find_history(profile := Profile(table.examples(earlier), {}))
        roles = profile.roles | roles

    for role, columns in roles.items():
        if role not in LIST_ROLES and (role not in SINGLE_ROLES or len(columns) > 1):
            raise TeamError(f"The column {quoted(columns[-1])} cannot be the {role} in a table of people.")
    for role in ("variant", "user") if is_joined else ("variant",):
        if role not in roles:
            raise TeamError(f"Its mapping must name the {role} column.")
    if "events" not in roles and not roles.keys().isdisjoint(RATE_SIZES):
        roles["events"] = roles.pop("outcome", [])
    return roles


def _about_events(
    source: str, title: str, table: RemoteTable, mapping: Mapping[str, Sequence[str]], of_people: Roles
) -> Described:
    roles = event_roles(table.examples(table.header), title, _mapped(table, mapping), of_people["user"][0])
    if "user" not in roles:
        raise TeamError(f"Its mapping must name the event_user column of {quoted(title)}.")
    roles.pop("day", None)  # a source's assignments have dates
    return Described(title=title, roles=roles, place=lambda _, column: Place(source, None, column, ""))


def _ids(tables: list[RemoteTable], roles: list[Roles], corrections: Corrections) -> list:
    """All of one type."""
    if "user" not in roles[0]:
        return [None]
    columns = [(table, own["user"][0]) for table, own in zip(tables, roles, strict=True)]
    as_text = len(tables) > 1 and not all(table.holds_integers(name) for table, name in columns)
    ids = [table.identifier(name, as_text=as_text) for table, name in columns]
    return list(map(loosely, ids)) if corrections.ids == Ids.LOOSE else ids


def _people(table: RemoteTable, origin: Origin, person: Sql | None, *, is_joined: bool) -> People:
    roles, wanted = origin.roles, origin.measures
    column = {role: names[0] for role, names in roles.items() if names}
    others = [name for name in table.header if wanted and person is not None and name != column["user"]]
    is_timed = "date" in roles and (is_joined or any(measure.time for measure in wanted))

    def outcome(measure: Measure) -> Outcome:
        per = table.number(column[measure.size_role]) if measure.size_role else None
        time = table.time(measure.time) if measure.time else None
        given = table.number(measure.given) if measure.given else None
        return Outcome(table.number(measure.column), measure.kind, per, time, given)

    return People(
        names={role: table.text(column[role]) for role in NAMES if role in roles},
        outcomes=list(map(outcome, wanted)),
        person=person,
        day=table.day(column["date"]) if "date" in roles else None,
        assigned_at=table.time(column["date"]) if is_timed else None,
        attributes={role: table.text(column[role]) for role in ATTRIBUTES if role in roles},
        other_cells=list(map(table.comparable, others)),
        stamped="date" in roles or any(map(is_stamp, others)),
    )


def _events(table: RemoteTable, about: Described, person: Sql, of_people: Roles) -> Events:
    name, when, key, experiment = map(about.column, (ColumnRole.EVENT, "date", ColumnRole.EVENT_ID, "experiment"))
    unused = [column for column in table.header if key and column not in columns_of(about.roles, *about.roles)]
    return Events(
        person=person,
        amounts=list(map(table.number, columns_of(about.roles, ColumnRole.OUTCOME, ColumnRole.HISTORY))),
        name=table.text(name) if name else None,
        time=table.time(when) if when else None,
        key=table.identifier(key) if key else None,
        experiment=func.nullif(table.text(experiment), "") if experiment and "experiment" in of_people else None,
        other_cells=[table.comparable(column) for column in unused if not table.holds_dates(column)],
    )
