"""Which saved experiment each of a file's is. A name is not enough: the figures must fit too."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ...domain.counts import Counts
from ...domain.question import Answer, Question
from ...meaning.statements import fold
from ...reading.corrections import Rows
from ...wording import listed, quoted
from .ledger import Ledger
from .outline import Likeness, Outline, Pairing

SAME_TEST = "same"  # the cause of the question, and the name of its answer
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What changes in a file's name from one week's download to the next.
STAMP = re.compile(
    r"\(\d+\)|\bcopy(?: of| \d+)?\b|\b(?:week|wk|w|day) ?\d+\b"
    r"|\b(?:20\d\d ?\d\d ?\d\d|\d\d? \d\d? 20\d\d)(?:[t ]?\d\d){0,3}\b"
    rf"|\b(?:\d\d? ?{MONTH}|{MONTH} ?\d\d?)(?: 20\d\d)?\b"
)
WHY = {
    Likeness.SMALLER: "has fewer visitors than were saved",
    Likeness.OTHER_PAST: "has other figures for days that were saved",
    Likeness.LONG_AFTER: "is from over four weeks before or after the saved days",
    Likeness.OTHER_RATES: "follows the saved days, but at a far different rate",
    Likeness.CONTINUES: "could be an update, but the pasted cells do not name their test",
}


class Naming(Enum):
    """Where a file's experiments got their names, from the most telling to the least."""

    COLUMN = auto()
    FILE_NAME = auto()
    NONE = auto()  # pasted cells


@dataclass(frozen=True)
class Arrival:
    """A file's counts, with what is known of which experiments they are."""

    counts: Counts
    naming: Naming = Naming.COLUMN
    same: bool | None = None  # the user's word on those in doubt: whether they update their saved namesakes

    @cached_property
    def names(self) -> list[str]:
        return self.counts.table["experiment"].unique().tolist()


class Fit(Enum):
    SAME = auto()
    DOUBTFUL = auto()
    DIFFERENT = auto()


def match(
    arrival: Arrival, names: Iterable[str], ledger: Ledger, decided: Collection[str]
) -> dict[str, int] | Question:
    """The id of each of these names that is a saved experiment, or a question where a guess could lose figures."""
    found, doubts = {}, {}
    namesakes = candidates(names, arrival.naming, ledger)
    likeness = _likeness(arrival, ledger, namesakes)
    for name, numbers in namesakes.items():
        fits = {_fit(arrival, likeness.get((name, ledger.root(number)))): number for number in reversed(numbers)}
        if Fit.SAME in fits:
            found[name] = fits[Fit.SAME]
        elif Fit.DOUBTFUL in fits and arrival.same is None:
            doubts[name] = likeness[name, ledger.root(fits[Fit.DOUBTFUL])]
        elif Fit.DOUBTFUL in fits and arrival.same:
            found[name] = fits[Fit.DOUBTFUL]
        elif vacant := [number for number in numbers if _is_vacant(number, arrival, ledger, decided)]:
            found[name] = vacant[-1]
    return _question(doubts) if doubts else found


def kinds_of_rows(arrival: Arrival, ledger: Ledger) -> set[Rows]:
    """What a few dated rows could hold, going by the saved days that they follow. Empty if those do not tell."""
    namesakes = candidates(arrival.names, arrival.naming, ledger)
    pairs = [(name, ledger.root(numbers[0])) for name, numbers in namesakes.items() if numbers]
    if not pairs or not ledger.with_figures:
        return set()
    return Pairing.of(ledger.figures.outline, Outline(arrival.counts.table), pairs).kinds_of_rows()


def candidates(names: Iterable[str], naming: Naming, ledger: Ledger) -> dict[str, list[int]]:
    """For each name, the saved experiments that have gone by it, the newest first."""
    key, in_file = fold if naming is Naming.COLUMN else _without_stamps, {name: fold(name) for name in names}
    folded, by_key = set(in_file.values()), defaultdict(set)
    for each in ledger.experiments.values():
        # A name given in the app counts only if the file does not still call the experiment by an older one.
        for name in each.aliases if each.aliases & folded else (*each.aliases, each.name):
            by_key[key(name)].add(each.id)
    return {name: sorted(by_key[key(name)], reverse=True) for name in in_file}


def _without_stamps(name: str) -> str:
    """Its other words, in no particular order, since a pair of files can come either way round."""
    return " ".join(sorted(STAMP.sub(" ", re.sub(r"[\s_.,\-–]+", " ", fold(name))).split()))


def _likeness(arrival: Arrival, ledger: Ledger, namesakes: Mapping[str, list[int]]) -> dict[tuple[str, int], Likeness]:
    pairs = {(name, ledger.root(number)) for name, numbers in namesakes.items() for number in numbers}
    if not (pairs := {(name, number) for name, number in pairs if number in ledger.with_figures}):
        return {}
    pairing = Pairing.of(ledger.figures.outline, Outline(arrival.counts.table), pairs)
    return pairing.likeness(by_figures=arrival.naming is not Naming.COLUMN)


def _fit(arrival: Arrival, likeness: Likeness | None) -> Fit:
    """A name in a column is believed unless the figures speak against it. For any other they must speak for it."""
    if likeness in (None, Likeness.OTHER_VARIANTS):
        return Fit.DIFFERENT
    if arrival.naming is Naming.COLUMN:
        return Fit.SAME if likeness in (Likeness.CONTINUES, Likeness.OTHER_METRICS) else Fit.DOUBTFUL
    if arrival.same is not None or likeness is Likeness.OTHER_RATES:
        return Fit.DOUBTFUL
    if likeness is Likeness.CONTINUES:
        return Fit.SAME if arrival.naming is Naming.FILE_NAME else Fit.DOUBTFUL
    return Fit.DIFFERENT


def _is_vacant(number: int, arrival: Arrival, ledger: Ledger, decided: Collection[str]) -> bool:
    """One whose imports were all undone is taken up again, unless another test could get its decision that way."""
    experiment = ledger.experiments[ledger.root(number)]
    is_safe = arrival.naming is Naming.COLUMN or fold(experiment.name) not in decided
    return experiment.id not in ledger.with_figures and is_safe


def _question(doubts: Mapping[str, Likeness]) -> Question:
    (name, likeness), *others = doubts.items()
    detail = f"In this file {quoted(name)} {WHY[likeness]}."
    if others:
        detail += f" The same doubt is on {listed(name for name, _ in others)}."
    text = "Are these the tests that are saved under their names?" if others else f"Is this the saved {quoted(name)}?"
    answers = Answer("Yes, update the figures", {SAME_TEST: True}), Answer("No, keep both", {SAME_TEST: False})
    return Question(SAME_TEST, text, detail, answers)
