"""One person's use of the workspace: all that a screen or a command asks for, and all that it changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from ..analysis.portfolio.insights import changes
from ..analysis.results import Results
from ..domain.problem import Problem
from ..domain.settings import Settings
from ..reading import Corrections
from ..reading.problems import tabulate
from .access import Visitor
from .board import Board
from .definitions import Layers
from .errors import TeamError
from .files import sample_counts
from .saved import DataSet, Decision
from .uploads import File, Header, Upload, Uploads, fingerprint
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
    """

    workspace: Workspace
    who: Visitor
    deployed: Settings = field(default_factory=Settings)
    what_ifs: Mapping[str, str] = field(default_factory=dict)
    uploads: Uploads = field(default_factory=Uploads)

    @property
    def can_save(self) -> bool:
        return self.who.may_edit and bool(self.workspace.database)

    @property
    def layers(self) -> Layers:
        return Layers(self.deployed, self.workspace.saved(self.who).definitions, self.what_ifs)

    def board(self) -> Board:
        """The shared data under this person's unsaved uploads, or the sample while there is neither."""
        counts, boards = self.workspace.counts(self.who), self.workspace.boards
        if unsaved := self.unsaved_uploads():
            counts, boards = self.uploads.laid_over(counts, unsaved), self.uploads.boards
        if counts.table.empty:
            return self.workspace.boards.get(sample_counts(), self.layers, NOTHING.decisions, is_sample=True)
        return boards.get(counts, self.layers, self.decisions())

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
        results = self.workspace.boards.get(counts, self.layers, self.decisions()).results
        return replace(results, problems=pd.concat([results.problems, tabulate(failures)], ignore_index=True))

    def changes(self) -> pd.DataFrame | None:
        """New winners, withdrawn calls and newly broken tests since the previous version. None if there is none."""
        before, now = self.workspace.previous(self.who), self.board()
        if before is None or now.is_sample:
            return None
        return changes(self.workspace.boards.get(before, self.layers, NOTHING.decisions).results, now.results)

    def upload(self, files: Iterable[File]) -> bool:
        """Read `files`, and locally save them. True if all of them gave counts and nothing needs an answer."""
        fresh = self.uploads.add(files, self._saved_corrections)
        for upload in fresh:
            self._save_if_local(upload)
        all_read = all(upload.has_counts and not upload.reading.questions for upload in fresh)
        return all_read and not self.uploads.refused

    def correct(self, upload: Upload, corrections: Corrections) -> None:
        """Read an `upload` again with these `corrections`, and locally save it."""
        self._save_if_local(self.uploads.correct(upload, corrections))

    def save(self, upload: Upload) -> None:
        """Make an `upload` the newest version of the data set of its name."""
        with self.workspace.writing() as store:
            store.save(
                self.who,
                upload.name,
                upload.counts,
                source=upload.source,
                header=fingerprint(upload.header),
                corrections=upload.corrections.to_json(),
            )
        self.uploads.saved[upload.name] = upload

    def remove(self, upload: Upload) -> None:
        """Locally this also takes its data set off the dashboard. The versions stay, to be restored or deleted."""
        was_saved = upload.name in self.uploads.saved
        self.uploads.remove(upload.name)
        if was_saved and self.workspace.is_local:
            with self.workspace.writing() as store:
                store.withdraw(self.who, upload.name)

    def drop_overtaken_uploads(self) -> None:
        """A person's own copy of a saved file must not hide a later upload, restore or delete of it."""
        if self.workspace.store_status(self.who).error:
            return
        for upload in filter(self.uploads.is_saved, self.uploads):
            data_set = self.data_sets().get(upload.name)
            if not (data_set and _is_newest_version(upload, data_set)):
                self.uploads.remove(upload.name)

    def data_sets(self) -> dict[str, DataSet]:
        """What is saved, by name, the most recently changed first."""
        data_sets = self.workspace.saved(self.who).data_sets
        return dict(sorted(data_sets.items(), key=lambda item: item[1].latest.id, reverse=True))

    def keep_newest_file(self, name: str) -> None:
        with self.workspace.writing() as store:
            store.keep_newest(self.who, name)

    def restore(self, name: str, version: int) -> None:
        with self.workspace.writing() as store:
            store.restore(self.who, name, version)

    def delete(self, data_set: DataSet) -> None:
        """Erase every version, unless someone has added one since `data_set` was read."""
        with self.workspace.writing() as store:
            store.delete(self.who, data_set.name, seen=data_set.latest.id)

    def decisions(self) -> pd.DataFrame:
        """The standing decisions. Who made them is told only to people whom the deployer has listed."""
        decisions = self.workspace.saved(self.who).decisions
        return decisions if self.who.listed else decisions.assign(by="")

    def is_shared(self, experiment: str) -> bool:
        """Whether the whole team sees it. A decision on any other would give away its name, or be about the sample."""
        return bool(self.workspace.counts(self.who).table["experiment"].eq(experiment).any())

    def decide(self, experiment: str, shipped: str | None, note: str = "") -> None:
        """Record what was done.

        Args:
            experiment: Its name.
            shipped: The variant that was shipped, or None if it was stopped with nothing shipped.
            note: Why.
        """
        if not self.is_shared(experiment):
            raise TeamError("Decisions are kept with saved data. Save this experiment's file first.")
        decision = Decision.STOPPED if shipped is None else Decision.SHIPPED
        with self.workspace.writing() as store:
            store.decide(self.who, experiment, decision, shipped, note.strip())

    def undo_decision(self, experiment: str) -> None:
        with self.workspace.writing() as store:
            store.decide(self.who, experiment, None)

    def unsaved_uploads(self) -> list[Upload]:
        """A saved upload is seen through the store, where it also gets its confirmed splits, unless that is down."""
        if self.workspace.store_status(self.who).error:
            return list(self.uploads)
        return [upload for upload in self.uploads if not self.uploads.is_saved(upload)]

    def _save_if_local(self, upload: Upload) -> None:
        """A hosted app saves only when an editor asks."""
        if self.workspace.is_local and upload.has_counts:
            self.save(upload)

    def _saved_corrections(self, header: Header) -> Corrections | None:
        text = self.workspace.saved(self.who).corrections.get(fingerprint(header))
        return Corrections.from_json(text) if text else None


def _is_newest_version(upload: Upload, data_set: DataSet) -> bool:
    latest = data_set.latest
    return latest.source == upload.source and latest.corrections == upload.corrections.to_json()
