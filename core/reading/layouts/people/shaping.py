"""Caps and windows, which no sum can show afterwards. Each is counted as a further quantity."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....domain.forms import DOMINANCE, USUAL_CAP, Form
from ....meaning.statements import fold
from ....people.adding import add_up
from ....people.caps import find_caps
from ....people.inputs import Capped, Database, Deed, Outcome, People
from ....people.kinds import Kind, Period
from ....people.rules import Rules
from ....people.sums import Sums
from ...columns.people.measures import Measure
from ...problems import MAX_COUNTS
from .origin import Origin

WORTH_A_LOOK = 0.15  # one person's share of a variant's variance, from which the usual cap is counted unasked
FEWEST_PEOPLE = 100  # among fewer, someone always has a large share


def with_windows(people: People, origin: Origin) -> tuple[People, Origin]:
    """Where the times are known."""
    own: list[tuple[Outcome, Measure]] = []
    of_events: list[tuple[Deed, Measure]] = []
    forms = [form for form in origin.forms if people.assigned_at is not None]
    wanted = {(at, form.window_days) for form in forms if form.window_days for at in _places(origin.measures, form)}
    for at, days in sorted(wanted):
        quantity, measure = people.quantities[at], origin.measures[at]._replace(window_days=days)
        if isinstance(quantity, Outcome) and quantity.time is not None:
            own.append((replace(quantity, period=Period(0, days)), measure))
        elif isinstance(quantity, Deed) and people.events[quantity.table].time is not None:
            of_events.append((replace(quantity, period=Period(0, days)), measure))
    first_deed = len(people.outcomes)
    measures = [*origin.measures[:first_deed], *(each for _, each in own), *origin.measures[first_deed:]]
    outcomes, deeds = [*people.outcomes, *(each for each, _ in own)], [*people.deeds, *(each for each, _ in of_events)]
    measures += [each for _, each in of_events]
    return replace(people, outcomes=outcomes, deeds=deeds), replace(origin, measures=measures)


def with_caps(database: Database, people: People, origin: Origin, rules: Rules, sums: Sums) -> tuple[Sums, Origin]:
    """A cap needs everyone's values first, so the people are counted again.

    Beside those that are defined, every amount gets the usual cap if a few people dominate any of them.
    """
    amounts = [at for block in sums.blocks for at in block.with_amounts]
    defined = {
        (at, form.cap)
        for form in origin.forms
        for at in _places(origin.measures, form, form.window_days)
        if form.cap and at in amounts
    }
    usual = {(at, USUAL_CAP) for at in amounts} if _has_outliers(sums) else set()
    if not (caps := sorted(defined | usual)):
        return sums, origin
    people = replace(people, capped=find_caps(database, people, rules, caps))
    again = replace(add_up(database, people, rules, MAX_COUNTS + 1), cells=sums.cells)
    if not (defined or _is_dominated(again, people)):
        return sums, origin
    capped = [origin.measures[at]._replace(cap=cap) for at, cap in caps]
    return again, replace(origin, measures=[*origin.measures, *capped])


def _is_dominated(sums: Sums, people: People) -> bool:
    """Whether a cap takes away most of some variant's variance."""
    arm, squares = sums.numbered("experiment", "metric", "variant"), dict[int, np.ndarray]()
    for found in sums.blocks:
        squares.update(zip(found.block.quantities, found.moments.pooled(arm).squares.T, strict=False))
    capped = ((at, each.of) for at, each in enumerate(people.quantities) if isinstance(each, Capped))
    return any((squares[at] < (1 - DOMINANCE) * squares[in_full]).any() for at, in_full in capped)


def _places(measures: Sequence[Measure], form: Form, window_days: float | None = None) -> list[int]:
    """The quantity that a form is a form of, if the tables have it."""
    named = [
        (at, measure)
        for at, measure in enumerate(measures)
        if fold(measure.form.of) == fold(form.of) and measure.window_days == window_days
        if measure.kind is not Kind.EARLIER and not measure.size_role
    ]
    return [at for at, measure in named if measure.times == form.times] or [at for at, each in named if not each.times]


def _has_outliers(sums: Sums) -> bool:
    arm = sums.numbered("experiment", "metric", "variant")
    for block in sums.blocks:
        arms, own = block.moments.pooled(arm), [block.block.quantities.index(at) for at in block.with_amounts]
        largest = np.full((len(arms.people), len(own)), np.nan)
        np.fmax.at(largest, arm, block.largest[:, own])
        stands_out = (largest - arms.mean[:, own]) ** 2 > WORTH_A_LOOK * arms.squares[:, own]
        if stands_out[arms.people >= FEWEST_PEOPLE].any():
            return True
    return False
