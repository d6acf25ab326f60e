"""One person's use of the workspace: all that a screen or a command asks for, and all that it changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Any

import pandas as pd

from ..analysis.portfolio.news import RECENT
from ..analysis.results import Results
from ..domain.counts import Counts
from ..domain.forms import forms_to_count
from ..domain.problem import Problem
from ..domain.settings import Settings
from ..meaning.statements import fold
from ..present.news import Item
from ..reading.problems import tabulate
from ..wording import quoted
from . import example
from .access import Visitor
from .board import Board
from .definitions import Layers
from .errors import TeamError
from .files import sample_counts
from .intake import Intake
from .ledger.ledger import Ledger
from .ledger.records import SavedExperiment
from .saved import Decision
from .uploads import Uploads
from .watch.bulletin import Bulletin
from .workspace import NOTHING, Workspace


@dataclass(frozen=True)
class Visit:
    """Cheap to make, so that each request can bring the person's rights as they are now.

    A method that writes raises TeamError if it may not or cannot, and then loses nothing that the person holds.

    Attributes:
        workspace: What everyone shares.
        who: The person, and their rights.
        deployed: The settings file.
        what_ifs: This person's changes to the team's settings, as a link gives them.
        uploads: Their own files, which outlive the request.
        in_example: They are looking at the simulated assignments and events, in place of all other data.
    """

    workspace: Workspace
    who: Visitor
    deployed: Settings = field(default_factory=Settings)
    what_ifs: Mapping[str, str] = field(default_factory=dict)
    uploads: Uploads = field(default_factory=Uploads)
    in_example: bool = False

    def __post_init__(self) -> None:
        self.workspace.follow(self.deployed)

    @property
    def can_save(self) -> bool:
        return self.who.may_edit and bool(self.workspace.database)

    @property
    def intake(self) -> Intake:
        """This person's own files are counted with their what-ifs too."""
        forms = self.workspace.forms(self.who)
        if self.what_ifs and not self.in_example:
            forms |= forms_to_count(self.layers.current)
        return Intake(self.workspace, self.who, self.uploads, forms)

    @property
    def ledger(self) -> Ledger:
        return self.workspace.saved(self.who).ledger

    @property
    def layers(self) -> Layers:
        if self.in_example:
            return Layers(example.DEFINITIONS, what_ifs=self.what_ifs)
        return Layers(self.deployed, self.workspace.saved(self.who).definitions, self.what_ifs)

    def board(self) -> Board:
        """The shared data under this person's unsaved uploads, or the sample while there is neither."""
        if self.in_example:
            return self._sample_board(example.example_counts())
        preview = self.intake.preview()
        counts, boards = preview.counts, self.workspace.boards if preview.own.table.empty else self.uploads.boards
        if counts.table.empty:
            return self._sample_board(sample_counts())
        return boards.get(counts, self.layers, self.decisions(), self.notes())

    def _sample_board(self, counts: Counts) -> Board:
        return self.workspace.boards.get(counts, self.layers, NOTHING.decisions, NOTHING.notes, is_sample=True)

    def shared_results(self) -> Results:
        """The results for a job that nobody is watching: never the sample's, and never incomplete without saying so.

        A live source that cannot be read is among their problems.

        Raises:
            TeamError: The store cannot be read, or there is no data at all.
        """
        if error := self.workspace.store_status(self.who).error:
            raise TeamError(error)
        failures = [
            Problem(name, None, None, None, source.error, "Its experiments are missing.", left_out=True)
            for name, source in self.workspace.live(self.who).items()
            if source.error
        ]
        counts = self.workspace.counts(self.who)
        if counts.table.empty and counts.problems.empty and not failures:
            raise TeamError("Nothing is saved yet, and there is no data file or live source.")
        results = self.workspace.boards.get(counts, self.layers, self.decisions(), self.notes()).results
        return replace(results, problems=pd.concat([results.problems, tabulate(failures)], ignore_index=True))

    def news(self) -> list[Item]:
        """What has changed with this person's unsaved uploads, or else with the last import and in the live sources.

        It includes all that `betaboard watch` has told in the week since that import, and that still holds.
        """
        now, workspace = self.board(), self.workspace
        is_shared = self.intake.preview().own.table.empty
        earlier = workspace.earlier_counts(self.who) if is_shared else workspace.counts(self.who)
        if now.is_sample or (earlier.table.empty and not is_shared):
            return []
        saved, live, today = workspace.saved(self.who), workspace.live(self.who), date.today()

        def find() -> list[Item]:
            before = workspace.boards.get(earlier, self.layers, NOTHING.decisions, NOTHING.notes).results
            since = max([datetime.now(UTC) - RECENT, *(each.at for each in saved.ledger.in_effect)])
            return Bulletin(now.results, live, today).news_since(before, saved.told[saved.told["at"] >= since])

        return now.news.get((earlier.digest, saved.revision, *(each.error for each in live.values()), today), find)

    def rename(self, experiment: SavedExperiment, name: str) -> None:
        """As `Store.rename`, which cannot know the names that data files and live sources use."""
        if fold(name) != fold(experiment.name) and self.is_shared(name):
            raise TeamError(f"Another experiment is called {quoted(name)}. Choose another name.")
        with self.workspace.writing() as store:
            store.rename(self.who, experiment.id, name)

    def decisions(self) -> pd.DataFrame:
        """The standing decisions. Who made them is told only to people whom the deployer has listed."""
        decisions = self.workspace.saved(self.who).decisions
        spellings = [getattr(self.ledger.named(name), "name", name) for name in decisions["experiment"]]
        return decisions.assign(experiment=pd.array(spellings, "str"), by=decisions["by"] if self.who.listed else "")

    def decision_on(self, experiment: str) -> Any:
        """Its row of `decisions`, or None."""
        made = self.workspace.saved(self.who).decision_on(experiment)
        return made._replace(by="") if made and not self.who.listed else made

    def notes(self, experiment: str | None = None) -> pd.DataFrame:
        """All notes or one experiment's, the oldest first. Those of a merged experiment show with the whole."""
        notes, ledger = self.workspace.saved(self.who).notes, self.ledger
        saved = {name: ledger.named(name) for name in notes["experiment"].unique()}
        whole = {name: ledger.experiments[ledger.root(own.id)].name if own else name for name, own in saved.items()}
        notes = notes.assign(experiment=notes["experiment"].map(whole), by=notes["by"] if self.who.listed else "")
        return notes if experiment is None else notes[notes["experiment"].map(fold) == fold(experiment)]

    def add_note(self, experiment: str, text: str) -> None:
        if not self.is_shared(experiment):
            raise TeamError("Notes are kept with saved data. Save this experiment's file first.")
        with self.workspace.writing() as store:
            store.add_note(self.who, experiment, text)

    def is_shared(self, experiment: str) -> bool:
        """Whether the whole team sees it. A decision on any other would give away its name, or be about the sample."""
        return self.workspace.names(self.who).has("experiments", experiment)

    def decide(self, experiment: str, shipped: str | None, note: str = "", *, seen: int | None = None) -> None:
        """Record what was done.

        Args:
            experiment: Its name.
            shipped: The variant that was shipped, or None if it was stopped with nothing shipped.
            note: Why.
            seen: The id of the decision that the person saw standing. If another stands now, nothing is recorded.
        """
        if not self.is_shared(experiment):
            raise TeamError("Decisions are kept with saved data. Save this experiment's file first.")
        decision = Decision.STOPPED if shipped is None else Decision.SHIPPED
        with self.workspace.writing() as store:
            store.decide(self.who, experiment, decision, shipped, note.strip(), seen=seen)

    def undo_decision(self, experiment: str, *, seen: int) -> None:
        with self.workspace.writing() as store:
            store.decide(self.who, experiment, None, seen=seen)
