"""From a visitor's files to imports: reading each as its like was read before, asking, previewing and saving."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..domain.counts import Counts
from ..domain.question import Question
from ..meaning.statements import fold
from ..reading import Corrections, combine
from ..reading.corrections import Rows
from ..reading.questions import Unclear, question_about
from ..wording import listed, quoted
from .access import Visitor
from .errors import TeamError
from .ledger.figures import renamed
from .ledger.ledger import Ledger
from .ledger.matching import SAME_TEST, kinds_of_rows
from .ledger.placement import Placement, place
from .ledger.records import Import, Report
from .uploads import File, Upload, Uploads, fingerprint
from .workspace import Workspace

# Where things are belongs to a header. What an experiment means, such as its split, never passes to another file.
# An old answer is used only where the question comes up again: what a file shows plainly beats it.
REUSED_IF_ASKED = [cause for cause in Unclear if cause is not Unclear.MAPPING]
FEW_DAYS = 14
EITHER_KIND = "The same tests are saved with earlier dates, and these rows could add to those or include them."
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


@dataclass(frozen=True)
class Intake:
    """A method that writes raises TeamError if it may not or cannot, and then loses nothing that the person holds."""

    workspace: Workspace
    who: Visitor
    uploads: Uploads

    def upload(self, files: Iterable[File], *, pasted: bool = False) -> bool:
        """Read a batch of `files`, and locally save them. True if all gave counts and nothing needs an answer."""
        self.uploads.refused, self.uploads.saved = [], {}
        batch: list[Upload] = []
        for file in files:
            upload = replace(Upload.read(file[0], [file], Corrections()), is_pasted=pasted)
            if upload.header:
                batch.append(self.uploads.add(self._mapped_as_before(upload), batch))
            else:
                self.uploads.refused.append(upload)
        fresh = [each for each in self.uploads if each in batch]
        self.uploads.unchecked = {each.name for each in fresh}
        for upload in fresh:
            self._settle(upload, self._with_known_answers(upload))
        unread = any(each.question or not each.report for each in self.preview().pending)
        return not (unread or self.uploads.refused)

    def read(self, name: str, files: Sequence[File], corrections: Corrections, same: bool | None = None) -> Upload:
        """Read some `files` as one upload, which is not held."""
        upload = self._with_known_answers(self._mapped_as_before(Upload.read(name, files, corrections)))
        return replace(upload, same=same)

    def correct(self, upload: Upload, changes: Mapping[str, Any]) -> None:
        """Read an `upload` again, and locally save it. Raises ValueError if a change is wrong.

        Args:
            upload: An unsaved one.
            changes: To its corrections, as an answer to its question has them.
        """
        corrections = upload.corrections.updated({name: changes[name] for name in changes.keys() - {SAME_TEST}})
        corrected = replace(upload.read_again(corrections), same=changes.get(SAME_TEST, upload.same), reused=False)
        self.uploads.corrections[corrected.header] = corrections
        self._settle(upload, corrected)

    def reopen(self, saved: Import) -> Upload:
        """An import as an upload again. Saving a corrected reading of it takes the import's place."""
        self.who.must_edit()
        held = self.uploads.saved.get(saved.id)
        if held and not saved.has_files:
            return replace(held, corrects=saved.id, same=None)
        if not saved.has_files:
            raise TeamError(NOT_KEPT)
        files = self.workspace.store(self.who).files_of(saved.id)
        upload = Upload.read(saved.name, files, Corrections.from_json(saved.corrections))
        return replace(upload, corrects=saved.id)

    def can_reopen(self, saved: Import) -> bool:
        return saved.has_files or saved.id in self.uploads.saved

    def save(self, upload: Upload) -> Import | Question:
        """Import an `upload`, unless there is a question about it first."""
        if question := self._reading_question(upload, self._ledger):
            return question
        if not upload.has_counts:
            raise TeamError("There is no experiment in this file to save.")
        with self.workspace.writing() as store:
            made = store.save(self.who, upload)
        if isinstance(made, Import):
            self.uploads.remove(upload)
            self.uploads.saved[made.id] = upload
        return made

    def preview(self) -> Preview:
        shared, saved = self.workspace.counts(self.who), self.workspace.saved(self.who)
        if not self.uploads:
            return Preview((), Counts(), shared)

        def make() -> Preview:
            ledger, pending, touched = saved.ledger, [], set[int]()
            for upload in self.uploads:
                found: Placement | Question | None = self._reading_question(upload, ledger)
                if not found and upload.has_counts:
                    corrected = ledger.numbered(upload.corrects) if upload.corrects else None
                    found = place(upload.arrival, ledger, saved.decided, corrected.targets if corrected else None)
                if found is None or isinstance(found, Question):
                    pending.append(Pending(upload, found))
                else:
                    pending.append(Pending(upload, report=found.report))
                    ledger = found.applied_to(ledger, upload.counts)
                    touched |= set(ledger.roots(found.targets).values())
            own = renamed(ledger.figures.counts, {str(number): ledger.experiments[number].name for number in touched})
            own = combine([own, Counts(problems=ledger.figures.unplaced)]) if touched else Counts()
            return Preview(tuple(pending), own, combine([shared, own]))

        return self.uploads.previews.get((shared, saved, *self.uploads), make)

    def latest_experiments(self) -> list[str]:
        """Those that the last batch of files updated or made."""
        reports = [each.report for each in self._ledger.in_effect if each.id in self.uploads.saved]
        reports += [
            each.report for each in self.preview().pending if each.report and each.upload.name in self.uploads.unchecked
        ]
        return list(dict.fromkeys(name for report in reports for name in (*report.updated, *report.new)))

    def remarks(self, report: Report) -> list[str]:
        """Sentences on whatever keeps an import from showing as its file would suggest."""
        names, found = {fold(name): name for name in (*report.updated, *report.new)}, []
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

    def _settle(self, old: Upload, new: Upload) -> None:
        """A hosted app saves only when an editor asks, or corrects what is saved already."""
        self.uploads.swap(old, new)
        if new.has_counts and (self.workspace.is_local or new.corrects):
            self.save(new)

    def _earlier_corrections(self, upload: Upload) -> Corrections:
        text = self.workspace.saved(self.who).corrections_for(fingerprint(upload.header))
        return self.uploads.corrections.get(upload.header) or Corrections.from_json(text or "{}")

    def _mapped_as_before(self, upload: Upload) -> Upload:
        if upload.corrections.mapping or not (mapping := self._earlier_corrections(upload).mapping):
            return upload
        mapped = replace(upload.read_again(upload.corrections.updated({"mapping": mapping})), reused=True)
        return upload if mapped.reading.asks(Unclear.MAPPING) else mapped

    def _with_known_answers(self, upload: Upload) -> Upload:
        """Answering one question can raise the next, so it may take a few reads."""
        earlier = self._earlier_corrections(upload)
        for _ in REUSED_IF_ASKED:
            if len(kinds := _kinds_of_rows(upload, self._ledger)) == 1:
                upload = upload.read_again(upload.corrections.updated({Unclear.ROWS: kinds.pop()}))
            asked = (cause for cause in REUSED_IF_ASKED if upload.reading.asks(cause))
            if not (answers := {cause.value: getattr(earlier, cause) for cause in asked if getattr(earlier, cause)}):
                break
            upload = replace(upload.read_again(upload.corrections.updated(answers)), reused=True)
        return upload

    def _reading_question(self, upload: Upload, ledger: Ledger) -> Question | None:
        if upload.reading.questions:
            return upload.reading.questions[0]
        either = not upload.corrects and len(_kinds_of_rows(upload, ledger)) > 1
        return question_about(Unclear.ROWS, EITHER_KIND) if either else None


def _kinds_of_rows(upload: Upload, ledger: Ledger) -> set[Rows]:
    """What a file too short to show it could hold, if the saved days tell. Empty if it was read that way already."""
    table, asks = upload.counts.table, upload.reading.asks(Unclear.ROWS)
    days = table["date"].nunique() + table["day"].nunique()
    if upload.corrections.rows or upload.reading.of_people or not (asks or 0 < days <= FEW_DAYS):
        return set()
    dated = upload.read_again(upload.corrections.updated({Unclear.ROWS: Rows.DAILY})) if asks else upload
    kinds = kinds_of_rows(dated.arrival, ledger)
    if asks:
        return kinds
    as_read = {Rows.CUMULATIVE if flag else Rows.DAILY for flag in table["cumulative"].unique()}
    # Running totals that have stopped growing pass for days. Otherwise a file that shows its kind is believed.
    return set() if kinds == as_read or not (days == 1 or kinds == {Rows.CUMULATIVE}) else kinds
