"""What is said of a join: how many events counted, and why it cannot be trusted where it cannot."""

from collections.abc import Iterator

from ....people.inputs import Database, People
from ....people.matching import Matching, near_misses
from ....people.sums import Sums
from ....wording import plural, quoted
from ...problems import Ambiguity, Refusal
from ...questions import Unclear
from ...roles import ColumnRole
from .origin import Described, Origin

NEGLIGIBLE = 0.01  # of the events that match


def check_ids(database: Database, people: People, origin: Origin, sums: Sums) -> None:
    """Raises Refusal where the people would be zeros only because their events were not found."""
    for events, table, found in zip(people.events, origin.events, sums.matchings, strict=True):
        known, column = found.counted + found.earlier, table.column(ColumnRole.USER)
        missed = near_misses(database, people, events) if found.unknown and origin.doubts_ids else None
        if missed and missed.events > NEGLIGIBLE * known:
            problem = (
                f"{plural(missed.events, 'event')} in {quoted(table.title)} would match if an id such as "
                f"{quoted(missed.written)} there were {quoted(missed.assigned)} among the assigned."
            )
            raise Ambiguity(problem, Unclear.IDS, column=column)
        if _hardly_match(found, sums.assigned) and not (origin.trusts_ids and known):
            ids, events_in = quoted(origin.column(ColumnRole.USER) or ""), plural(sum(found), "event")
            problem = (
                f"Of the {events_in} in {quoted(table.title)}, {f'only {known:,}' if known else 'none'} "
                f"can be matched: the {quoted(column or '')} of the others is not a {ids} among the assigned."
            )
            raise Ambiguity(problem, Unclear.IDS if known else Unclear.MAPPING, column=column)
    if people.events and not people.outcomes and not any(found.counted for found in sums.matchings):
        fix = "Export the events of the days of the test, and check the time zones."
        raise Refusal("No event is of an assigned person and from after their assignment.", fix)


def _hardly_match(found: Matching, assigned: int) -> bool:
    """A test may have a small part of the traffic, or a rare event, but seldom both."""
    known = found.counted + found.earlier
    return known < NEGLIGIBLE * min(found.unknown, assigned)


def join_notes(people: People, origin: Origin, sums: Sums, rows: list[int]) -> Iterator[str]:
    """`rows` has the size of each table of events."""
    if people.events:
        yield f"{plural(sums.assigned, 'person was', 'people were')} assigned. Those with no event count as zeros."
    for table, found, size in zip(origin.events, sums.matchings, rows, strict=True):
        yield _note(table, found, size)
        if ColumnRole.DATE in table.roles and people.assigned_at is None:
            yield f"The assignments have no time, so all of {quoted(table.title)} counts, even from before the test."
        elif people.assigned_at is not None and not table.column("date", "day", ColumnRole.HISTORY):
            yield f"{quoted(table.title)} has no time to set against the assignments', so all of it counts."


def _note(table: Described, found: Matching, rows: int) -> str:
    parts = {
        f"{found.counted:,} counted": True,
        f"{found.earlier:,} from before the person was assigned": found.earlier,
        f"{found.unknown:,} of people who were not assigned": found.unknown,
    }
    merged = (
        f" {plural(rows - sum(found), 'more row shares', 'more rows share')} an event's id."
        if rows > sum(found)
        else ""
    )
    told = ", ".join(text for text, count in parts.items() if count)
    return f"{plural(sum(found), 'event')} in {quoted(table.title)}: {told}.{merged}"
