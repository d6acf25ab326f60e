"""From a table of people to a draft of counts, with what the user should know about how they were counted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ....domain.problem import Problem
from ....people.adding import add_up
from ....people.events import EventSurvey, survey_events
from ....people.inputs import Database, Naming, People
from ....people.kinds import Kind
from ....people.matching import touched_by
from ....people.rules import MOST_PAIRED, Rules, settle
from ....people.sums import Sums
from ....people.survey import Survey, survey
from ....wording import listed, plural, quoted
from ...cells import Column
from ...columns.people.headings import is_place
from ...problems import MAX_COUNTS, Refusal, limit
from ...vocabulary import NAMELESS
from ..draft import Draft
from ..labels import UNASSIGNED
from .deeds import choose_deeds
from .joining import check_ids, join_notes
from .metrics import draft_metrics
from .naming import naming_of, spelled
from .origin import NAMES, Described, Fault, Origin
from .padding import with_last_day, with_visitors
from .shaping import with_caps, with_windows

MOST_EVENT_NAMES = 10_000
MOST_PAIRED_METRICS = 12


def count_people(database: Database, people: People, origin: Origin) -> Draft:
    """Survey the tables, settle their rules and add them up.

    Args:
        database: Where the tables are.
        people: The tables, with no deeds yet.
        origin: How notes and problems speak of them.

    Raises:
        Refusal: Nobody is in a variant, the ids do not match, or there are too many groups.
    """
    of_events = [
        survey_events(database, events, MOST_EVENT_NAMES + 1, [fault.condition for fault in table.faults])
        for events, table in zip(people.events, origin.events, strict=True)
    ]
    people, origin, notes = _with_deeds(people, origin, of_events)
    people, origin = with_windows(people, origin)
    found = survey(database, people, MAX_COUNTS + 1, [fault.condition for fault in origin.faults])
    limit(len(found.names) * len(people.quantities), MAX_COUNTS, "rows of counts")
    naming = naming_of(found, origin)
    if all(naming.outside):
        raise Refusal("No row names a variant.", "Check the variant column.", column=origin.column("variant"))
    rules = settle(people, found, naming, [each.clock for each in of_events])

    shown = [at for at, measure in enumerate(origin.measures) if measure.is_shown and not measure.size_role]
    sums = add_up(
        database, people, rules, MAX_COUNTS + 1, shown[:MOST_PAIRED_METRICS] if origin.visitors is None else []
    )
    limit(len(sums.groups) * len(people.quantities), MAX_COUNTS, "rows of counts")
    check_ids(database, people, origin, sums)
    sums, origin = with_caps(database, people, origin, rules, sums)
    sums = _in_words(sums, naming, origin)
    notes += join_notes(people, origin, sums, [int(each.rows.sum()) for each in of_events])
    notes += _notes(rules, sums, origin)
    if origin.visitors is not None:
        sums, note = with_visitors(sums, origin.visitors)
        notes.append(note)
    if "date" in origin.roles and "day" in sums.groups and any(events.time is not None for events in people.events):
        sums = with_last_day(sums, max(clock.latest for clock in rules.clocks))

    draft = draft_metrics(sums, origin)
    _report_outsiders(draft, found, naming, origin)
    _leave_out(
        draft, [*_faults(found, naming, origin), *_faults_of_events(database, people, origin, of_events, naming)]
    )
    if people.day is not None and not rules.dated.everywhere:
        line = origin.place(found.undated.earliest(~np.array(naming.outside)), None).line
        reason = f"line {line:,} has none that can be read" if line else "some rows have none"
        where = " in some experiments" if rules.dated.experiments else ""
        draft.notes.append(f"Dates are not used{where}, since {reason}.")
    if sums.crossers:
        who = plural(round(sums.crossers), "person was", "people were")
        first = sums.crossovers.earliest(sums.crossovers.rows > 0)
        problem = f"{who} seen in more than one variant, and left out."
        draft.problems.append(origin.problem(first, "user", problem, "Check how people are assigned."))
    draft.notes += notes
    return draft


def _with_deeds(people: People, origin: Origin, surveys: list[EventSurvey]) -> tuple[People, Origin, list[str]]:
    for each in surveys:
        limit(len(each.names), MOST_EVENT_NAMES, "different names of events")
    taken = [measure.name for measure in origin.measures]
    counted, passed_over = choose_deeds(origin.events, surveys, taken, is_timed=people.assigned_at is not None)
    origin = replace(origin, measures=[*origin.measures, *(each.measure for each in counted)])
    if not any(measure.is_shown for measure in origin.measures):
        raise Refusal("No table says what people did during the test.", "Add the file of their events or orders.")
    notes = [f"Too many kinds of event to count them all. Left out: {listed(passed_over)}."] if passed_over else []
    return replace(people, deeds=[each.deed for each in counted]), origin, notes


def _in_words(sums: Sums, naming: Naming, origin: Origin) -> Sums:
    groups = sums.groups.assign(**{role: spelled(sums.groups, naming, role) for role in NAMES if role in sums.groups})
    if "date" in origin.roles and "day" in groups:
        groups["day"] = pd.to_datetime(groups["day"])
    if (cells := sums.cells) is not None:
        roles = {"experiment": "experiment", "variant": "variant", "other": "experiment", "other_variant": "variant"}
        cells = cells.assign(**{name: cells[name].map(naming.texts[role]) for name, role in roles.items()})
    return replace(sums, groups=groups, cells=cells)


def _report_outsiders(draft: Draft, found: Survey, naming: Naming, origin: Origin) -> None:
    variant, outside = spelled(found.names, naming, "variant"), np.array(naming.outside)
    nameless = outside & Column.of(variant).matches(f"{NAMELESS}|{UNASSIGNED}")
    if (rows := found.everyone.total(nameless)) and not origin.is_log:
        problem = f"{plural(rows, 'row has', 'rows have')} no variant, and cannot be counted."
        fix = "Fill in the variant if they took part."
        draft.problems.append(origin.problem(found.everyone.earliest(nameless), "variant", problem, fix))
    if rows := found.everyone.total(outside & ~nameless):
        marks = listed(sorted(set(variant[outside & ~nameless])))
        draft.notes.append(f"Left out as not in the test: {plural(rows, 'row')} marked {marks}.")


def _faults(found: Survey, naming: Naming, origin: Origin) -> Iterator[Problem]:
    """The first faulty row of each experiment."""
    experiments, inside = _experiments(found.names, naming, origin), ~np.array(naming.outside)
    for fault, tally in zip(origin.faults, found.watched, strict=True):
        faulty = np.flatnonzero(inside & (tally.rows > 0))
        for experiment, members in pd.Series(faulty).groupby(experiments.to_numpy()[faulty], sort=False):
            yield _problem(
                fault, origin, experiment, tally.earliest(members.to_numpy()), tally.total(members.to_numpy())
            )


def _faults_of_events(
    database: Database, people: People, origin: Origin, surveys: list[EventSurvey], naming: Naming
) -> Iterator[Problem]:
    """A faulty event costs the experiments that its person is in."""
    for events, table, found in zip(people.events, origin.events, surveys, strict=True):
        for fault in (fault for fault, occurs in zip(table.faults, found.watched, strict=True) if occurs):
            touched = touched_by(database, people, events, fault.condition)
            for experiment, row in zip(_experiments(touched, naming, origin), touched.itertuples(), strict=True):
                yield _problem(fault, table, experiment, None if pd.isna(row.first_row) else row.first_row, row.events)


def _experiments(names: pd.DataFrame, naming: Naming, origin: Origin) -> pd.Series:
    """As the draft has them, which is under the table's title where no row names one."""
    experiments = spelled(names, naming, "experiment")
    return experiments if any(naming.texts.get("experiment", {}).values()) else experiments + origin.title


def _problem(fault: Fault, table: Described, experiment: str, first: int | None, rows: int) -> Problem:
    file, line, column, cell = table.place(first, fault.column)
    text = fault.problem.format(cell=quoted(cell) if cell else "A blank")
    more = f" The same goes for {plural(rows - 1, 'more row')}." if rows > 1 else ""
    return Problem(file, line, column, experiment or None, text + more, fault.fix, left_out=True)


def _leave_out(draft: Draft, faults: list[Problem]) -> None:
    first = {problem.experiment or "": problem for problem in reversed(faults)}
    if first:
        draft.problems += [problem for problem in faults if first[problem.experiment or ""] is problem]
        draft.keep(~draft["experiment"].text.isin(first))


def _notes(rules: Rules, sums: Sums, origin: Origin) -> Iterator[str]:
    if (unit := origin.column("user")) and is_place(unit):
        total = int(sums.people.rows.sum())
        yield f"The evidence is the {total:,} values of {quoted(unit)}, each counted once, however many rows it has."
    elif sums.returners and rules.outcomes:
        who = plural(round(sums.returners), "person", "people")
        yield f"Several rows count as one for {who}: any yes is a yes, and amounts are added up."
    if sums.early:
        yield f"What happened before the assignment does not count, for {plural(sums.early, 'person', 'people')}."
    for measure, outcome in zip(origin.measures, rules.outcomes, strict=False):
        if outcome.zeroed_blanks and measure.is_shown:
            cells = plural(outcome.zeroed_blanks, "blank")
            yield f"{quoted(measure.column)} is written only where there is some, so its {cells} count as zero."
    if history := [each.name for each in origin.measures[: len(rules.outcomes)] if each.kind is Kind.EARLIER]:
        yield f"From before the test, and used only to narrow the ranges: {listed(history)}."
    if rules.paired.experiments and not rules.paired.everywhere:
        yield f"Interactions are looked for among the {MOST_PAIRED} largest experiments only."
