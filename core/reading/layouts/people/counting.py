"""From a table of people to a draft of counts, with what the user should know about how they were counted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....domain.problem import Problem
from ....people.inputs import Database, Naming, People
from ....people.rules import Rules, settle
from ....people.sums import Sums, add_up
from ....people.survey import Survey, survey
from ....wording import listed, plural, quoted
from ...cells import Column
from ...columns.people.headings import is_place
from ...problems import MAX_COUNTS, Refusal, limit
from ...vocabulary import NAMELESS
from ..draft import Draft
from ..labels import UNASSIGNED
from .metrics import draft_metrics
from .naming import naming_of, spelled
from .origin import Origin


def count_people(database: Database, people: People, origin: Origin) -> Draft:
    """Survey a table, settle its rules and add it up.

    Args:
        database: Where the table is.
        people: The table.
        origin: How notes and problems speak of it.

    Raises:
        Refusal: Nobody is in a variant, or there are too many groups.
    """
    found = survey(database, people, MAX_COUNTS + 1, [fault.condition for fault in origin.faults])
    limit(len(found.names) * len(people.outcomes), MAX_COUNTS, "rows of counts")
    naming = naming_of(found)
    if all(naming.outside):
        raise Refusal("No row names a variant.", "Check the variant column.", column=origin.column("variant"))
    rules = settle(people, found, naming)
    sums = add_up(database, people, rules, MAX_COUNTS + 1)
    limit(len(sums.groups) * len(people.outcomes), MAX_COUNTS, "rows of counts")

    draft = draft_metrics(sums, origin)
    _report_outsiders(draft, found, naming, origin)
    _report_faults(draft, found, naming, origin)
    if people.day is not None and not rules.dated.everywhere:
        line = origin.place(found.undated.earliest(~np.array(naming.outside)), None).line
        reason = f"line {line:,} has none that can be read" if line else "some rows have none"
        where = " in some experiments" if rules.dated.experiments else ""
        draft.notes.append(f"Dates are not used{where}, since {reason}.")
    if sums.crossers:
        who = plural(sums.crossers, "person was", "people were")
        first = sums.crossovers.earliest(sums.crossovers.rows > 0)
        problem = f"{who} seen in more than one variant, and left out."
        draft.problems.append(origin.problem(first, "user", problem, "Check how people are assigned."))
    draft.notes += _notes(rules, sums, origin)
    return draft


def _report_outsiders(draft: Draft, found: Survey, naming: Naming, origin: Origin) -> None:
    variant, outside = spelled(found, naming, "variant"), np.array(naming.outside)
    nameless = outside & Column.of(variant).matches(f"{NAMELESS}|{UNASSIGNED}")
    if rows := found.everyone.total(nameless):
        problem = f"{plural(rows, 'row has', 'rows have')} no variant, and cannot be counted."
        fix = "Fill in the variant if they took part."
        draft.problems.append(origin.problem(found.everyone.earliest(nameless), "variant", problem, fix))
    if rows := found.everyone.total(outside & ~nameless):
        marks = listed(sorted(set(variant[outside & ~nameless])))
        draft.notes.append(f"Left out as not in the test: {plural(rows, 'row')} marked {marks}.")


def _report_faults(draft: Draft, found: Survey, naming: Naming, origin: Origin) -> None:
    """Name the first faulty row of each experiment, and leave that experiment out."""
    experiments = spelled(found, naming, "experiment")
    inside = ~np.array(naming.outside)
    unnamed = (experiments[inside] == "").all()  # the draft then has the table's title for a name
    lost: set[str] = set()
    for fault, tally in zip(origin.faults, found.watched, strict=True):
        faulty = np.flatnonzero(inside & (tally.rows > 0))
        for experiment, members in pd.Series(faulty).groupby(experiments.to_numpy()[faulty], sort=False):
            if experiment in lost:
                continue
            lost.add(experiment)
            file, line, column, cell = origin.place(tally.earliest(members.to_numpy()), fault.column)
            text = fault.problem.format(cell=quoted(cell))
            if more := tally.total(members.to_numpy()) - 1:
                text += f" The same goes for {plural(more, 'more row')}."
            name = origin.title if unnamed else experiment
            draft.problems.append(Problem(file, line, column, name or None, text, fault.fix, left_out=True))
    if lost:
        draft.keep(np.zeros(draft.row_count, bool) if unnamed else ~draft["experiment"].text.isin(lost))


def _notes(rules: Rules, sums: Sums, origin: Origin) -> Iterator[str]:
    if (unit := origin.column("user")) and is_place(unit):
        total = int(sums.people.rows.sum())
        yield f"The evidence is the {total:,} values of {quoted(unit)}, each counted once, however many rows it has."
    elif sums.returners:
        who = plural(sums.returners, "person", "people")
        yield f"Several rows count as one for {who}: any yes is a yes, and amounts are added up."
    if sums.early:
        yield f"What happened before the assignment does not count, for {plural(sums.early, 'person', 'people')}."
    for measure, outcome in zip(origin.measures, rules.outcomes, strict=True):
        if outcome.zeroed_blanks:
            cells = plural(outcome.zeroed_blanks, "blank")
            yield f"{quoted(measure.column)} is written only where there is some, so its {cells} count as zero."
