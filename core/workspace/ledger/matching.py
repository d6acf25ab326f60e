"""Which saved experiment each of a file's is. A name is not enough: the figures must fit too."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ...domain.question import Answer, Question
from ...meaning.statements import fold
from ...wording import listed, quoted
from .arrival import Arrival, Naming, Same
from .ledger import Ledger
from .likeness import Finding, Likeness, findings
from .remarks import reason

SAME_TEST = "same"  # the cause of the question, and the name of its answer


class Fit(Enum):
    SAME = auto()
    DOUBTFUL = auto()
    DIFFERENT = auto()


# A name in a column is believed unless the figures speak against it. For a file's name they must speak for it.
FITS = {  # by a name in a column, and by a file's name
    Likeness.REPEATS: (Fit.SAME, Fit.SAME),
    Likeness.CONTINUES: (Fit.SAME, Fit.SAME),
    Likeness.NEARLY: (Fit.SAME, Fit.DOUBTFUL),
    Likeness.OTHER_RATES: (Fit.SAME, Fit.DOUBTFUL),
    Likeness.OTHER_EVENTS: (Fit.SAME, Fit.DIFFERENT),
    Likeness.OTHER_METRICS: (Fit.SAME, Fit.DIFFERENT),
    Likeness.OTHER_PERIODS: (Fit.DOUBTFUL, Fit.DOUBTFUL),
    Likeness.OVERLAPS: (Fit.DOUBTFUL, Fit.DOUBTFUL),
    Likeness.MAY_OVERLAP: (Fit.DOUBTFUL, Fit.DOUBTFUL),
    Likeness.OTHER_SEGMENT: (Fit.DOUBTFUL, Fit.DOUBTFUL),
    Likeness.PARTLY_SMALLER: (Fit.DOUBTFUL, Fit.DOUBTFUL),
    Likeness.SMALLER: (Fit.DOUBTFUL, Fit.DIFFERENT),
    Likeness.OTHER_PAST: (Fit.DOUBTFUL, Fit.DIFFERENT),
    Likeness.LONG_AFTER: (Fit.DOUBTFUL, Fit.DIFFERENT),
    Likeness.OTHER_TOTALS: (Fit.DOUBTFUL, Fit.DIFFERENT),
    Likeness.OTHER_VARIANTS: (Fit.DIFFERENT, Fit.DIFFERENT),
}


class Match(NamedTuple):
    id: int
    is_presumed: bool = False  # only the file's name and a similar rate speak for it


class _Option(NamedTuple):
    """A saved experiment that one of the file's could be."""

    id: int
    name: str
    finding: Finding


def match(
    arrival: Arrival, names: Iterable[str], ledger: Ledger, decided: Collection[str]
) -> dict[str, Match] | Question:
    """The saved experiment of each of these names that has one, or a question where a guess could lose figures."""
    known = arrival.namesakes(ledger)
    namesakes = {name: known[name] for name in names}
    pairing = arrival.beside(ledger, ((name, number) for name, numbers in namesakes.items() for number in numbers))
    compared = findings(pairing) if pairing else {}
    confirmed = {number for each in ledger.in_effect if each.report.confirmed for number in each.targets.values()}
    found, doubts = {}, {}
    for name, numbers in namesakes.items():
        by_fit = defaultdict(list)
        for number in numbers:
            if finding := compared.get((name, root := ledger.root(number))):
                saved, fit = (
                    ledger.experiments[root],
                    _fit(arrival, finding.likeness, was_confirmed=number in confirmed),
                )
                is_over = (saved.archived or fold(saved.name) in decided) and number not in confirmed
                if is_over and fit is Fit.SAME and _is_presumed(arrival, finding):
                    fit = Fit.DOUBTFUL  # a new test would be hidden behind the old one's decision
                by_fit[fit].append(_Option(number, saved.name, finding))
        options = _likeliest(by_fit[Fit.SAME], name, arrival, ledger, decided) or by_fit[Fit.DOUBTFUL]
        if by_fit[Fit.SAME] and len(options) == 1:
            found[name] = Match(options[0].id, _is_presumed(arrival, options[0].finding))
        elif options and arrival.same is None:
            doubts[name] = options
        elif options and arrival.same:
            found[name] = Match(_as_told(options, arrival.same))
        elif vacant := [number for number in numbers if _is_vacant(number, arrival, ledger, decided)]:
            found[name] = Match(vacant[-1])
    return _question(doubts) if doubts else found


def _is_presumed(arrival: Arrival, finding: Finding) -> bool:
    return arrival.naming is not Naming.COLUMN and finding.likeness is not Likeness.REPEATS


def _fit(arrival: Arrival, likeness: Likeness, *, was_confirmed: bool) -> Fit:
    """Totals of a rolling window are near the last ones every week, and are asked about only once."""
    is_rolling = was_confirmed and likeness in (Likeness.NEARLY, Likeness.OVERLAPS)
    by_column, by_file_name = FITS[Likeness.CONTINUES if is_rolling else likeness]
    if arrival.naming is Naming.COLUMN or likeness is Likeness.OTHER_VARIANTS:
        return by_column
    is_unnamed = arrival.naming is Naming.NONE and by_file_name is Fit.SAME
    return Fit.DOUBTFUL if is_unnamed or arrival.same is not None else by_file_name


def _likeliest(
    options: Sequence[_Option], name: str, arrival: Arrival, ledger: Ledger, decided: Collection[str]
) -> Sequence[_Option]:
    """Narrow down several that fit, by each of these signs in turn."""
    if len(options) < 2:
        return options
    ids = {option.id for option in options}
    updates = [number for each in ledger.in_effect for number in each.targets.values() if number in ids]
    signs = (
        lambda option: option.finding.likeness is Likeness.REPEATS,
        lambda option: fold(name) in ledger.experiments[option.id].aliases,
        lambda option: not ledger.experiments[option.id].archived and fold(option.name) not in decided,
        lambda option: updates[-2:] == [option.id] * 2,
        lambda option: arrival.naming is Naming.COLUMN and option is options[0],
    )
    for sign in signs:
        options = [option for option in options if sign(option)] or options
    return options


def _as_told(options: Sequence[_Option], same: Same) -> int:
    """The one that the user named, or else one whose figures fit, or else the newest."""

    def rank(option: _Option) -> tuple[bool, bool]:
        return fold(option.name) == fold(str(same)), FITS[option.finding.likeness][1] is not Fit.DIFFERENT

    return max(options, key=rank).id


def _is_vacant(number: int, arrival: Arrival, ledger: Ledger, decided: Collection[str]) -> bool:
    """One whose imports were all undone is taken up again, unless another test could get its decision that way."""
    experiment = ledger.experiments[ledger.root(number)]
    is_safe = arrival.naming is Naming.COLUMN or fold(experiment.name) not in decided
    return experiment.id not in ledger.with_figures and is_safe


def _question(doubts: Mapping[str, Sequence[_Option]]) -> Question:
    (_, options), *others = doubts.items()
    apart = Answer("No, keep both", {SAME_TEST: False})
    if len(options) > 1 and not others:
        detail = " ".join(f"Against {quoted(each.name)}: {reason(each.finding)}" for each in options[:3])
        answers = (Answer(f"Update {quoted(each.name)}", {SAME_TEST: each.name}) for each in options[:3])
        return Question(SAME_TEST, "Which saved test is this?", detail, (*answers, Answer("A new one", apart.changes)))
    text, detail = f"Is this the saved {quoted(options[0].name)}?", reason(options[0].finding)
    if others:
        text = "Are these the tests that are saved under their names?"
        detail += f" Your answer also holds for {listed(name for name, _ in others)}."
    return Question(SAME_TEST, text, detail, (Answer("Yes, update the figures", {SAME_TEST: True}), apart))
