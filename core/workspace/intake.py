"""From a visitor's files to imports: reading each as its like was read before, asking, previewing and saving."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..domain.counts import Counts
from ..domain.question import Question
from ..meaning.statements import fold
from ..reading import Corrections, combine
from ..wording import listed, plural, quoted
from .access import Visitor
from .continuing import each_with_its_own_columns, following, mapped_as_before, reading_question, with_its_week
from .errors import TeamError
from .halves import completed
from .ledger.arrival import Same
from .ledger.figures import renamed
from .ledger.ledger import Ledger
from .ledger.matching import SAME_TEST
from .ledger.placement import Placement, place
from .ledger.records import Import, Report
from .recounting import Forms
from .uploads import File, Header, Upload, Uploads, fingerprint
from .workspace import Workspace

NOTHING_TO_SAVE = "There is no experiment in this file to save."
NOT_KEPT = (
    "This file was not kept. Betaboard keeps only tables of counts, never people's rows or other sheets. "
    "Undo this import, and upload the file again to correct it."
)


@dataclass(frozen=True)
class Pending:
    """An upload that is not saved, with the question that holds it up, or else what saving it would do."""

    upload: Upload
    question: Question | None = None
    report: Report | None = None


@dataclass(frozen=True, eq=False)
class Preview:
    """A visitor's unsaved uploads, laid over what is shared."""

    pending: tuple[Pending, ...]
    own: Counts  # the experiments that they touch, as those would be once they were saved
    counts: Counts  # all that the visitor sees

    @property
    def waiting(self) -> str:
        """A sentence on the files that a question or a missing file holds up. Empty if none is."""
        held = [each.upload for each in self.pending if each.question]
        if not all(each.reading.half for each in held):
            return f"{plural(len(held), 'file')} waiting for your answer."
        return f"{plural(len(held), 'file')} waiting for {'their' if held[1:] else 'its'} other half." if held else ""


@dataclass(frozen=True)
class Intake:
    """A method that writes raises TeamError if it may not or cannot, and then loses nothing that the person holds."""

    workspace: Workspace
    who: Visitor
    uploads: Uploads
    forms: Forms = frozenset()  # the caps and windows to count people with

    def upload(self, files: Sequence[File], *, pasted: bool = False) -> bool:
        """Read a batch of `files`, and locally save them. True if all gave counts and nothing needs an answer."""
        self._hold(replace(each, is_pasted=pasted) for each in Upload.read_apart(files, Corrections(), self.forms))
        self._catch_up()
        pending = self.preview().pending if self.uploads else ()
        unread = any(each.question or not each.upload.has_counts for each in pending)
        unused = any(not each.has_counts for each in self.uploads.saved.values())
        return not (unread or unused or self.uploads.refused)

    def prepare(self, files: Sequence[File], corrections: Corrections, same: Same = None) -> tuple[Pending, ...]:
        """Read a batch of `files` with these `corrections` and this answer, for `save_all`."""
        uploads = [replace(each, same=same) for each in Upload.read_apart(files, corrections, self.forms)]
        self._hold(each_with_its_own_columns(uploads))
        self._read_in_turn()
        return tuple(pending for pending, _ in self._in_turn())

    def correct(self, upload: Upload, changes: Mapping[str, Any]) -> None:
        """Read an `upload` again, and locally save it. Raises ValueError if a change is wrong.

        Args:
            upload: An unsaved one.
            changes: To its corrections, as an answer to its question has them.
        """
        corrected = upload.corrected({name: changes[name] for name in changes.keys() - {SAME_TEST}})
        corrected = replace(corrected, same=changes.get(SAME_TEST, upload.same), reused=False)
        self.uploads.corrections[corrected.header] = corrected.corrections
        self.uploads.swap(upload, corrected)
        if corrected.reading.half:
            corrected = self._with_other_halves(corrected)
            self.uploads.unchecked.add(corrected.name)
        # A hosted app saves only when an editor asks, or corrects what is saved already.
        if corrected.has_counts and (self.workspace.is_local or corrected.corrects):
            self.save(corrected)
        self._catch_up()  # the answer may settle the files that came with it

    def recount_saved(self) -> None:
        """Count the imports whose rows this visitor still holds with the caps and windows that they lack."""
        for held in self._just_saved():
            if (again := held.counted_with(self.forms)) is not held:
                self.save(again)

    def reopen(self, saved: Import) -> Upload:
        """An import as an upload again. Saving a corrected reading of it takes the import's place."""
        self.who.must_edit()
        held = self.uploads.saved.get(saved.id)
        if held and not saved.has_files:
            return replace(held, corrects=saved.id, same=None)
        if not saved.has_files:
            raise TeamError(NOT_KEPT)
        files = self.workspace.store(self.who).files_of(saved.id)
        upload = Upload.read(saved.name, files, Corrections.from_json(saved.corrections), self.forms)
        return replace(upload, corrects=saved.id)

    def can_reopen(self, saved: Import) -> bool:
        return saved.has_files or saved.id in self.uploads.saved

    def save(self, upload: Upload) -> Import | Question:
        """Import an `upload`, unless there is a question about it first."""
        if not upload.corrects:  # the saved days may have changed since it was read
            upload = self._read_to_follow(upload, self._ledger)
        if question := reading_question(upload, self._ledger):
            return question
        if not (upload.has_counts or self._outcome(upload, self._ledger)):
            raise TeamError(NOTHING_TO_SAVE)
        at = self.uploads.batch_at if self.workspace.is_local and self._is_fresh(upload) else None
        with self.workspace.writing() as store:
            made = store.save(self.who, upload, at)
        if isinstance(made, Import):
            self.uploads.remove(upload)
            self.uploads.saved[made.id] = upload
        return made

    def save_all(self, uploads: Sequence[Upload]) -> list[Import] | Question:
        """Import some of what `prepare` gave, in one transaction."""
        if not uploads:
            raise TeamError(NOTHING_TO_SAVE)
        with self.workspace.writing() as store:
            return store.save_all(self.who, uploads)

    def preview(self) -> Preview:
        shared, saved = self.workspace.counts(self.who), self.workspace.saved(self.who)
        if not self.uploads:
            return Preview((), Counts(), shared)
        for upload in list(self.uploads):
            self.uploads.swap(upload, upload.counted_with(self.forms))
        return self.uploads.previews.get((shared, saved, *self.uploads), lambda: self._laid_over(shared))

    def latest_experiments(self) -> list[str]:
        """Those that the last batch of files updated or made."""
        reports = [each.report for each in self._ledger.in_effect if each.id in self.uploads.saved]
        reports += [
            each.report for each in self.preview().pending if each.report and each.upload.name in self.uploads.unchecked
        ]
        return list(dict.fromkeys(name for report in reports for name in (*report.updated, *report.new)))

    def remarks(self, report: Report) -> list[str]:
        """Sentences on whatever keeps an import from showing as its file would suggest."""
        names, found = {fold(name): name for name in (*report.updated, *report.new)}, list(report.cautions)
        if report.presumed:
            found.append(
                f"No column names the test, so this file is taken for more of the saved {listed(report.presumed)}. "
                f"Another test with the same variants would look alike."
            )
        if report.namesakes:
            found.append(f"Kept apart from a different test of the same name: {listed(report.namesakes)}.")
        if kept := [name for name in report.left_out if self._ledger.named(name)]:
            found.append(f"The earlier figures of {listed(kept)} stay, marked as old.")
        if archived := [name for name in self._ledger.archived if fold(name) in names]:
            found.append(f"Archived, and so not shown: {listed(archived)}.")
        for source, fetched in self.workspace.live(self.who).items():
            theirs = map(fold, fetched.value.table["experiment"].unique()) if fetched.value else ()
            if both := [names[name] for name in theirs if name in names]:
                found.append(f"The live source {quoted(source)} overrides the saved figures of {listed(both)}.")
        return found

    @property
    def _ledger(self) -> Ledger:
        return self.workspace.saved(self.who).ledger

    def _hold(self, uploads: Iterable[Upload]) -> None:
        just_saved = self._just_saved()
        self.uploads.refused, self.uploads.saved, self.uploads.batch_at = [], {}, time.time()
        batch: list[Upload] = []
        for upload in uploads:
            if upload.header:
                mapped = with_its_week(mapped_as_before(upload, self._earlier_corrections(upload.header)))
                batch.append(self._with_other_halves(self.uploads.add(mapped, batch), just_saved))
            else:
                self.uploads.refused.append(upload)
        self.uploads.unchecked = {each.name for each in self.uploads.put_in_order(batch)}

    def _with_other_halves(self, upload: Upload, saved: Sequence[Upload] = ()) -> Upload:
        """Put in the place of a held `upload` what it makes with the others, or with one that was just `saved`."""
        others = [*saved, *(each for each in self.uploads if each is not upload)]
        joined, parts = completed(upload, others, self._earlier_corrections)
        for part in parts:
            self.uploads.remove(part)
        self.uploads.swap(upload, joined)
        return joined

    def _just_saved(self) -> list[Upload]:
        """Each as a correction of its import."""
        in_effect = [each for each in self._ledger.in_effect if each.id in self.uploads.saved]
        return [self.reopen(each) for each in in_effect if self.who.may_edit and not each.has_files]

    def _catch_up(self) -> None:
        """Locally, save what can be saved of the last batch. Elsewhere, only read it."""
        if not self.workspace.is_local:
            self._read_in_turn()
            return
        for upload in list(self.uploads):
            is_new = upload.name in self.uploads.unchecked  # also one that completes a saved import
            if is_new and (upload.has_counts or (not upload.corrects and self._outcome(upload, self._ledger))):
                self.save(upload)

    def _read_in_turn(self) -> None:
        """Read each file of the last batch in the light of all that comes before it."""
        ledger, earlier = self._ledger, None
        for upload in list(self.uploads):
            if earlier and isinstance(found := self._outcome(earlier, ledger), Placement):
                ledger = found.applied_to(ledger, earlier.arrival)
            earlier = self._read_to_follow(upload, ledger) if self._is_fresh(upload) else upload

    def _is_fresh(self, upload: Upload) -> bool:
        return upload.name in self.uploads.unchecked and not upload.corrects

    def _laid_over(self, shared: Counts) -> Preview:
        steps = list(self._in_turn())
        pending, ledger = tuple(each for each, _ in steps), steps[-1][1]
        if not (reports := [each.report for each in pending if each.report]):
            return Preview(pending, Counts(), shared)
        names = (name for report in reports for name in (*report.updated, *report.new, *report.left_out))
        touched = {str(each.id): each.name for each in filter(None, map(ledger.named, names))}
        problems = [Counts(problems=after.figures.unplaced) for each, after in steps if each.report]
        own = combine([*problems, renamed(ledger.figures.counts, touched)])
        return Preview(pending, own, combine([shared, own]))

    def _in_turn(self) -> Iterator[tuple[Pending, Ledger]]:
        """Each unsaved upload, with the ledger as it would be once it and those before it were saved."""
        ledger = self._ledger
        for upload in self.uploads:
            if isinstance(found := self._outcome(upload, ledger), Placement):
                ledger = found.applied_to(ledger, upload.arrival)
                yield Pending(upload, report=found.report), ledger
            else:
                yield Pending(upload, found), ledger

    def _outcome(self, upload: Upload, ledger: Ledger) -> Placement | Question | None:
        """None if there is nothing to save. A file without counts may still mark saved figures as old."""
        if question := reading_question(upload, ledger):
            return question
        if upload.reading.one_variant and not upload.has_counts:
            return None
        corrected = ledger.numbered(upload.corrects) if upload.corrects else None
        decided = self.workspace.saved(self.who).decided
        found = place(upload.arrival, ledger, decided, corrected.targets if corrected else None)
        return found if isinstance(found, Question) or found.targets else None

    def _read_to_follow(self, upload: Upload, ledger: Ledger) -> Upload:
        again = following(upload, ledger, self._earlier_corrections(upload.header))
        self.uploads.swap(upload, again)
        return again

    def _earlier_corrections(self, header: Header) -> list[Corrections]:
        own = [self.uploads.corrections[header]] if header in self.uploads.corrections else []
        return own + self.workspace.saved(self.who).corrections_for(fingerprint(header))
