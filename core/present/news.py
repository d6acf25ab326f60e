"""News in words: the lines that the Portfolio lists and that `betaboard watch` posts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from ..analysis.portfolio.news import OPEN, RECENT, Change
from ..analysis.results import Results
from ..domain.verdict import Flag
from ..wording import day, plural, quoted
from . import tables
from .labels import call, to_do
from .record import decision_of
from .shown import effects, shown

# What one is called, and what several are.
NAMES: dict[str, tuple[str, str]] = {
    Change.STALE_SOURCE: ("stale source", "stale sources"),
    Change.NEWLY_BROKEN: ("newly broken", "newly broken"),
    Change.NEW_WINNER: ("new winner", "new winners"),
    Change.HARMING: ("doing harm", "doing harm"),
    Change.WITHDRAWN: ("withdrawn call", "withdrawn calls"),
    Change.NEW_STOP: ("ready to stop", "ready to stop"),
    Change.NEEDS_ANSWER: ("needs an answer", "need an answer"),
    Change.STALE: ("out of date", "out of date"),
    Change.OVERDUE: ("past its planned end", "past their planned end"),
}
MOST_HARMS = 2
MOST_FOR_AN_OWNER = 8
NO_OWNER = "No owner"


class Line(NamedTuple):
    heading: str  # lines that follow one another under one heading share it
    name: str
    text: str
    link: dict[str, str] | None = None  # the `screen` that it opens, and that screen's parameters


class Item(NamedTuple):
    """All the news of one experiment or live source."""

    subject: str  # what its facts go by
    change: str
    name: str
    text: str
    owner: str = ""

    @property
    def is_source(self) -> bool:
        return self.change == Change.STALE_SOURCE

    @property
    def title(self) -> str:
        return NAMES[self.change][0].capitalize()

    @property
    def line(self) -> Line:
        link = {"screen": "data"} if self.is_source else _link_to(self.name)
        return Line(self.title, self.name, f"{self.text} Owner: {self.owner}." if self.owner else self.text, link)


def items(found: pd.DataFrame, results: Results) -> list[Item]:
    """`found` is what `news` gave for these `results`."""
    arms = shown(results.variants.loc[[arm for harms in found["harms"] for arm in harms[:MOST_HARMS]]])
    harms = {arm.Index: _harm(arm, effect) for arm, effect in zip(arms.itertuples(), effects(arms), strict=True)}
    old = results.checks[results.checks["code"].isin([Flag.STALE, Flag.OUTDATED])]
    why_old = dict(zip(old["experiment"], old["message"], strict=True))

    def sentences(it: Any) -> Iterator[str]:
        """A verdict that is no news is only named."""
        if Change.WITHDRAWN in it.changes:
            yield "The earlier call no longer holds."
        if is_explained := it.change not in (Change.HARMING, Change.STALE, Change.OVERDUE):
            yield it.reason
        yield from (harms[arm] for arm in it.harms[:MOST_HARMS])
        if Change.STALE in it.changes:
            yield why_old[it.experiment]
        if Change.OVERDUE in it.changes:
            yield _overdue(it)
        if not is_explained:
            yield f"Verdict: {call(it.verdict, it.winner, it.control)}."

    return [
        Item(it.subject, it.change, it.experiment, " ".join(sentences(it)), it.owner if pd.notna(it.owner) else "")
        for it in found.itertuples()
    ]


def tally(news: Iterable[Item]) -> str:
    """Such as "2 new winners, 1 doing harm"."""
    return ", ".join(plural(number, *NAMES[change]) for change, number in Counter(it.change for it in news).items())


def digest(results: Results, standing: list[Item], today: date) -> tuple[str, list[Line]]:
    """The week's summary: a title, and for each owner what awaits them and what was decided.

    Args:
        results: With their decisions.
        standing: All that would be news to someone who knew nothing.
        today: The day that the week ends on.
    """
    rows = results.experiments.assign(owner=results.experiments["owner"].fillna(NO_OWNER))
    undecided = rows["decision"].isna()
    of_the_week = pd.to_datetime(rows["decided_at"], utc=True) >= pd.Timestamp(today - RECENT, tz="UTC")
    lines = [it.line for it in standing if it.is_source]
    by_name = {it.name: (place, it) for place, it in enumerate(standing) if not it.is_source}
    owners = rows[undecided | of_the_week].groupby("owner")
    for owner, own in sorted(owners, key=lambda pair: (pair[0] == NO_OWNER, pair[0].casefold())):
        waiting = own[own["decision"].isna()]
        heading = f"{owner}: {to_do(waiting['verdict']) or 'all decided'}"
        due = [it for _, it in sorted(by_name[name] for name in waiting["experiment"] if name in by_name)]
        found = [Line(heading, it.name, it.text, _link_to(it.name)) for it in due]
        found += (
            Line(heading, it.experiment, decision_of(it), _link_to(it.experiment))
            for it in own.drop(waiting.index).itertuples()
        )
        found += (
            Line(heading, it.experiment, it.reason, _link_to(it.experiment))
            for it in waiting[~waiting["experiment"].isin(by_name)].sort_values("days_left_high").itertuples()
        )
        lines += found[:MOST_FOR_AN_OWNER]
        if more := len(found[MOST_FOR_AN_OWNER:]):
            link = {"screen": ""} | ({} if owner == NO_OWNER else {"owner": owner})
            lines.append(Line(heading, f"{more:,} more", "", link))
    return f"The week to {day(today)}. {tables.headline(rows[undecided])}", lines


def _link_to(experiment: str) -> dict[str, str]:
    return {"screen": "experiment", "experiment": experiment}


def _harm(arm: Any, effect: str) -> str:
    return f"{quoted(arm.variant)} is hurting {quoted(arm.metric)}: {effect}."


def _overdue(it: Any) -> str:
    lacks = "its figures stop short of that" if it.verdict in OPEN else "no decision is recorded"
    return f"It was planned to end on {day(it.planned_end)}, and {lacks}."
