"""Saved data. Each write is one transaction, and only `erase` and `remove_note` remove what people saved."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ...analysis.portfolio.news import FACT, among
from ...domain.counts import Counts
from ...domain.question import Question
from ...meaning.statements import fold
from ...wording import quoted
from ..access import Visitor
from ..definitions import Patch
from ..errors import TeamError
from ..ledger.arrival import Arrival, Naming
from ..ledger.placement import numbered, place
from ..ledger.records import Import
from ..saved import LONGEST_NOTE, Decision, Saved
from ..uploads import File, Upload
from . import tables
from .database import Database
from .snapshots import Snapshots, read_import
from .tables import checkpoint, decisions, imports, news, notes, outline, watcher
from .writer import GONE, Writer

LONGEST_NAME = 200
LONGEST_SILENCE = 180  # seconds, which is more than one message can take


class Store:
    """A method that writes raises TeamError if `who` may not edit, or if it cannot, and then changes nothing."""

    def __init__(self, where: str | Path) -> None:
        self._database, self._snapshots = Database(where), Snapshots()

    def read(self) -> Saved:
        """Everything that is saved: the same object as last time if nothing was written since."""
        with self._database.transaction() as connection:
            return self._snapshots.take(connection)

    def counts_of(self, number: int) -> Counts:
        """What one import brought, with its notes and problems."""
        row = self._import_row(number, imports.c.counts, imports.c.problems, imports.c.notes)
        return tables.unpacked(row, row.notes)

    def files_of(self, number: int) -> list[File]:
        files = self._import_row(number, imports.c.files).files
        return tables.unpacked_files(files) if files else []

    # Imports

    def save(self, who: Visitor, upload: Upload, at: float | None = None) -> Import | Question:
        """Import an `upload`, or put it in the place of the import that it corrects. A question saves nothing.

        Uploads that came together are given one time to be saved `at`.
        """
        with self._writing(who, at) as writer:
            saved = writer.before
            old = writer.existing(upload.corrects) if upload.corrects else None
            ledger = self._snapshots.before(writer.connection, old) if old else saved.ledger
            known = old.targets if old and upload.same is None else None
            placement = place(upload.arrival, ledger, saved.decided, known)
            if isinstance(placement, Question):
                return placement
            self._snapshots.keep_checkpoint(writer.connection)
            made = read_import(writer.connection, writer.add_import(upload, placement, old))
            if not old:
                after = placement.applied_to(ledger, upload.arrival)
                self._snapshots.keep_outline(writer.connection, [made], after.figures)
            return made

    def save_all(self, who: Visitor, uploads: Sequence[Upload]) -> list[Import] | Question:
        """Import several new `uploads` in order: all of them, or none if there is a question about one."""
        with self._writing(who) as writer:
            ledger, placed = writer.before.ledger, []
            for upload in uploads:
                placement = place(upload.arrival, ledger, writer.before.decided)
                if isinstance(placement, Question):
                    return placement
                placed.append((upload, placement))
                ledger = placement.applied_to(ledger, upload.arrival)
            self._snapshots.keep_checkpoint(writer.connection)
            made = [read_import(writer.connection, writer.add_import(*each, None)) for each in placed]
            self._snapshots.keep_outline(writer.connection, made, ledger.figures)
            return made

    def keep_apart(self, who: Visitor, number: int) -> None:
        """Make new experiments of those that an import was presumed to update, which get their figures back."""
        with self._writing(who) as writer:
            old = writer.existing(number)
            row = writer.connection.execute(imports.select().where(imports.c.id == number)).one()
            arrival = Arrival(tables.unpacked(row), Naming.FILE_NAME, same=False)
            placement = place(arrival, self._snapshots.before(writer.connection, old), writer.before.decided)
            assert not isinstance(placement, Question)  # `same` is the answer
            writer.put_experiments(*placement.experiments.values())
            writer.change_import(number, targets=placement.targets, report=asdict(placement.report))

    def undo(self, who: Visitor, number: int | None = None) -> list[Import]:
        """Take back an import, by default the last one in effect with any that were saved in one go with it.

        All is then as if they had never been made.
        """
        with self._writing(who) as writer:
            in_effect = writer.before.ledger.in_effect
            if number is None and not in_effect:
                raise TeamError("There is no import to undo.")
            last = takewhile(lambda each: each.at == in_effect[-1].at, reversed(in_effect))
            chosen = list(last) if number is None else [writer.existing(number)]
            for each in chosen:
                writer.change_import(each.id, undone=True)
            return chosen

    def restore(self, who: Visitor, number: int) -> None:
        """Apply an import again, after all the others."""
        with self._writing(who) as writer:
            writer.change_import(writer.existing(number).id, undone=False, position=writer.next_revision())

    def erase(self, who: Visitor, number: int) -> None:
        """Delete an import that has been undone, and the experiments that only it had."""
        with self._writing(who) as writer:
            ledger = writer.before.ledger
            if not writer.existing(number).undone:
                raise TeamError("Someone has just restored this import, so it was not erased.")
            used = {target for each in ledger.imports if each.id != number for target in each.targets.values()}
            used |= {each.merged_into for each in ledger.experiments.values() if each.merged_into}
            writer.next_revision()
            writer.connection.execute(imports.delete().where(imports.c.id == number))
            for derived in (checkpoint, outline):
                writer.connection.execute(derived.delete())
            writer.remove_experiments(ledger.experiments.keys() - used)

    # Experiments

    def rename(self, who: Visitor, number: int, name: str) -> None:
        """Its decision, notes and definitions go with it, and files that use its old name still update it."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise TeamError(f"A name needs 1 to {LONGEST_NAME} characters.")
        with self._writing(who) as writer:
            ledger, old = writer.before.ledger, writer.experiment(number)
            if fold(name) != fold(old.name):
                holder = ledger.named(name)
                if (holder and holder.id in ledger.with_figures) or fold(name) in writer.before.decided:
                    raise TeamError(f"Another experiment is called {quoted(name)}. Merge them, or choose another name.")
                if holder:
                    writer.put_experiments(aside := replace(holder, name=numbered(holder.name, ledger.named)))
                    writer.move_record(holder.name, aside.name)
                writer.move_record(old.name, name)
                writer.hand_over(old.name, name, keep=False)
            writer.put_experiments(replace(old, name=name))

    def merge(self, who: Visitor, number: int, into: int) -> None:
        """Count one experiment's imports as another's, which takes its decision and definitions if it has none."""
        with self._writing(who) as writer:
            ledger = writer.before.ledger
            part, whole = (ledger.experiments[ledger.root(writer.experiment(each).id)] for each in (number, into))
            if part == whole:
                raise TeamError("These are one experiment already.")
            writer.hand_over(part.name, whole.name, keep=True)
            writer.put_experiments(replace(part, merged_into=whole.id))

    def separate(self, who: Visitor, *numbers: int) -> None:
        """Undo the merging of these experiments into others."""
        with self._writing(who) as writer:
            writer.put_experiments(*(replace(writer.experiment(number), merged_into=None) for number in numbers))

    def archive(self, who: Visitor, *numbers: int, archived: bool = True) -> None:
        """Take experiments off the dashboard, or put them back. Imports go on updating them."""
        with self._writing(who) as writer:
            writer.put_experiments(*(replace(writer.experiment(number), archived=archived) for number in numbers))

    # Decisions, notes and definitions

    def decide(
        self,
        who: Visitor,
        experiment: str,
        decision: Decision | None,
        variant: str | None = None,
        note: str = "",
        *,
        seen: int | None = None,
    ) -> None:
        """Record a decision, or with None undo it. `seen` is the id of the one that stood when the person chose."""
        if decision not in (*Decision, None) or (decision == Decision.SHIPPED and variant is None):
            raise TeamError("Choose the variant that was shipped, or that the experiment was stopped.")
        with self._writing(who) as writer:
            standing = writer.before.decision_on(experiment)
            if standing and standing.id != seen:
                raise TeamError("Someone else has just recorded a decision on it. Look at theirs first.")
            row = {"experiment": experiment, "decision": decision, "variant": variant, "note": note}
            writer.connection.execute(decisions.insert().values(row | writer.stamp()))

    def add_note(self, who: Visitor, experiment: str, text: str) -> None:
        if not 0 < len(text := text.replace("\0", "").strip()) <= LONGEST_NOTE:
            raise TeamError(f"A note needs 1 to {LONGEST_NOTE:,} characters.")
        with self._writing(who) as writer:
            writer.connection.execute(notes.insert().values({"experiment": experiment, "text": text} | writer.stamp()))

    def remove_note(self, who: Visitor, number: int) -> None:
        with self._writing(who) as writer:
            if writer.before.notes.set_index("id")["by"].get(number, who.author) != who.author:
                raise TeamError("Only its author can delete a note.")
            writer.next_revision()
            writer.connection.execute(notes.delete().where(notes.c.id == number))

    def define(self, who: Visitor, patch: Patch) -> None:
        """Change some definitions and leave the rest. Raises ValueError, and saves nothing, if one would be wrong."""
        with self._writing(who) as writer:
            writer.define(patch)

    # News

    @contextmanager
    def watching(self, who: Visitor) -> Iterator[pd.DataFrame]:
        """The facts that have been told. No other run may post until the block ends, or this one falls silent."""
        with self._writing(who) as writer:
            if writer.connection.scalar(watcher.select().where(watcher.c.last_seen > writer.at - LONGEST_SILENCE)):
                raise TeamError("Another run is posting, or was stopped in the last three minutes.")
            writer.connection.execute(watcher.delete())
            writer.connection.execute(watcher.insert().values(last_seen=writer.at))
        try:
            yield writer.before.told
        finally:
            with self._writing(who) as writer:
                writer.connection.execute(watcher.delete())

    def remember(self, who: Visitor, facts: pd.DataFrame) -> None:
        """Make these the facts that have been told. Those that were there already keep their times."""
        with self._writing(who) as writer:
            writer.connection.execute(watcher.update().values(last_seen=writer.at))
            told = writer.before.told[FACT]
            gone, added = (rows.to_dict("records") for rows in (told[~among(told, facts)], facts[~among(facts, told)]))
            if gone:
                writer.connection.execute(
                    news.delete().where(*(news.c[name] == sa.bindparam(name) for name in FACT)), gone
                )
            if added:
                writer.connection.execute(news.insert().values(saved_at=writer.at), added)
            if gone or added:
                writer.next_revision()

    @contextmanager
    def _writing(self, who: Visitor, at: float | None = None) -> Iterator[Writer]:
        who.must_edit()
        with self._database.transaction() as connection:
            yield Writer(connection, who, self._snapshots.take(connection), at or time.time())

    def _import_row(self, number: int, *columns: sa.Column) -> Any:
        with self._database.transaction() as connection:
            if not (row := connection.execute(sa.select(*columns).where(imports.c.id == number)).first()):
                raise TeamError(GONE)
            return row
