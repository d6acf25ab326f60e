"""What saving a file would do: the experiments that it updates, and the new ones that it makes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from ...domain.question import Question
from ...meaning.statements import fold
from .arrival import Arrival, Naming, candidates
from .ledger import Ledger
from .matching import match
from .records import Report, SavedExperiment
from .remarks import cautions


@dataclass(frozen=True)
class Placement:
    targets: dict[str, int] = field(default_factory=dict)  # for each name in the file, the experiment that it is
    experiments: dict[int, SavedExperiment] = field(default_factory=dict)  # those that are new or changed
    report: Report = field(default_factory=Report)

    def applied_to(self, ledger: Ledger, arrival: Arrival) -> Ledger:
        """The ledger as it would be, for an upload that is not saved."""
        ledger = replace(ledger, experiments={**ledger.experiments, **self.experiments})
        figures = ledger.figures.with_file(arrival.counts, arrival.outline, ledger.roots(self.targets))
        return replace(ledger, figures=figures)


def place(
    arrival: Arrival, ledger: Ledger, decided: Collection[str], known: Mapping[str, int] | None = None
) -> Placement | Question:
    """Give each of a file's experiments its place, unless there is a question first.

    Args:
        arrival: The file.
        ledger: What is saved.
        decided: The folded names that have a decision, which no other test may inherit.
        known: The matches that an earlier reading of this file made.
    """
    if known:
        return _place(arrival, ledger, decided, known)
    return arrival.once(ledger, frozenset(decided), lambda: _place(arrival, ledger, decided, {}))


def _place(
    arrival: Arrival, ledger: Ledger, decided: Collection[str], known: Mapping[str, int]
) -> Placement | Question:
    matches = match(arrival, (name for name in arrival.names if name not in known), ledger, decided)
    if isinstance(matches, Question):
        return matches
    matched = {name: each.id for name, each in matches.items()}
    presumed = [ledger.experiments[ledger.root(each.id)].name for each in matches.values() if each.is_presumed]
    placement = Placement(report=Report(presumed=presumed, confirmed=bool(arrival.same)))
    if pairing := arrival.beside(ledger, matched.items()):
        placement.report.cautions.extend(cautions(pairing))
    matched |= known
    ids = count(max(ledger.experiments, default=0) + 1)
    in_file = set(map(fold, arrival.names))
    for name in arrival.names:
        if name in matched:
            _update(placement, name, ledger.experiments[matched[name]], ledger)
            continue
        # A decision under a name in a column is on this test, as a data file or a live source gave it.
        is_free = not ledger.named(name) and (arrival.naming is Naming.COLUMN or fold(name) not in decided)
        own = name if is_free else numbered(name, lambda copy: ledger.named(copy) or fold(copy) in {*decided, *in_file})
        _add(placement, name, SavedExperiment(next(ids), own, frozenset([fold(name)])))
    _note_left_out(placement, arrival, ledger)
    return placement


def numbered(name: str, is_taken: Callable[[str], object]) -> str:
    """The first of "name (2)", "name (3)" and so on that is free."""
    return next(copy for copy in (f"{name} ({number})" for number in count(2)) if not is_taken(copy))


def _update(placement: Placement, name: str, saved: SavedExperiment, ledger: Ledger) -> None:
    """It takes the file's spelling of its name, unless it has been renamed."""
    spelling = name if name == saved.name or fold(name) == fold(saved.name) else saved.name
    if spelling != saved.name or fold(name) not in saved.aliases:
        saved = placement.experiments[saved.id] = replace(saved, name=spelling, aliases=saved.aliases | {fold(name)})
    placement.targets[name] = saved.id
    whole = ledger.experiments[ledger.root(saved.id)] if saved.merged_into else saved
    (placement.report.updated if whole.id in ledger.with_figures else placement.report.new).append(whole.name)


def _add(placement: Placement, name: str, new: SavedExperiment) -> None:
    placement.targets[name], placement.experiments[new.id] = new.id, new
    placement.report.new.append(new.name)
    if new.name != name:
        placement.report.namesakes.append(new.name)


def _note_left_out(placement: Placement, arrival: Arrival, ledger: Ledger) -> None:
    """A saved experiment that the file has but could not give is a target too, so that its figures are marked."""
    problems = arrival.counts.problems
    placement.report.left_out.extend(problems.loc[problems["left_out"], "experiment"].dropna().unique())
    for name, numbers in candidates(placement.report.left_out, arrival.naming, ledger).items():
        if saved := [number for number in numbers if ledger.root(number) in ledger.with_figures]:
            placement.targets.setdefault(name, saved[0])
