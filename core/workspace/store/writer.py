"""The steps that writes share, inside one transaction."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from ...meaning.statements import fold
from ..access import Visitor
from ..definitions import Patch
from ..errors import TeamError
from ..ledger.placement import Placement
from ..ledger.records import Import, SavedExperiment
from ..saved import Saved
from ..uploads import Upload, fingerprint
from .snapshots import read_definitions
from .tables import decisions, definitions, experiments, imports, news, notes, packed, packed_files, state

GONE = "Someone has just erased this."


@dataclass(frozen=True)
class Writer:
    connection: sa.Connection
    who: Visitor
    before: Saved  # as the transaction found it
    at: float  # seconds since 1970

    def next_revision(self) -> int:
        self.connection.execute(state.update().values(revision=state.c.revision + 1))
        return self.connection.execute(sa.select(state.c.revision)).scalar_one()

    def stamp(self) -> dict[str, Any]:
        return {"id": self.next_revision(), "saved_by": self.who.author, "saved_at": self.at}

    def existing(self, number: int) -> Import:
        if not (found := self.before.ledger.numbered(number)):
            raise TeamError(GONE)
        return found

    def experiment(self, number: int) -> SavedExperiment:
        if number not in self.before.ledger.experiments:
            raise TeamError(GONE)
        return self.before.ledger.experiments[number]

    def add_import(self, upload: Upload, placement: Placement, corrected: Import | None) -> int:
        """Returns its id."""
        self.put_experiments(*placement.experiments.values())
        content = {
            "name": upload.name,
            "header": fingerprint(upload.header),
            "corrections": upload.corrections.to_json(),
            "targets": placement.targets,
            "report": asdict(placement.report),
            "row_count": len(upload.counts.table),
            "notes": list(upload.counts.notes),
            "files": packed_files(upload.files()) if upload.may_be_kept else None,
            **packed(upload.counts),
        }
        if corrected:
            self.change_import(corrected.id, **content)
            return corrected.id
        stamp = self.stamp()
        place = {"revision": stamp["id"], "position": stamp["id"], "undone": False}
        self.connection.execute(imports.insert().values(content | stamp | place))
        return stamp["id"]

    def change_import(self, number: int, **changes: Any) -> None:
        revision = self.next_revision()
        self.connection.execute(imports.update().where(imports.c.id == number).values(revision=revision, **changes))

    def put_experiments(self, *records: SavedExperiment) -> None:
        self.remove_experiments(record.id for record in records)
        if records:
            self.connection.execute(experiments.insert(), [record.as_row() for record in records])

    def remove_experiments(self, numbers: Iterable[int]) -> None:
        self.next_revision()
        if rows := [{"number": number} for number in numbers]:
            self.connection.execute(experiments.delete().where(experiments.c.id == sa.bindparam("number")), rows)

    def define(self, patch: Patch) -> None:
        self.connection.execute(definitions.insert().values({"patch": patch} | self.stamp()))
        read_definitions(self.connection)

    def move_record(self, old: str, new: str) -> None:
        """Give the `new` name the notes of the `old`, and what has been told of it."""
        written = self.before.notes
        own = written["id"][written["experiment"].map(fold) == fold(old)].tolist()
        self.connection.execute(notes.update().where(notes.c.id.in_(own)).values(experiment=new))
        self.connection.execute(news.delete().where(news.c.subject == fold(new)))
        self.connection.execute(news.update().where(news.c.subject == fold(old)).values(subject=fold(new)))

    def hand_over(self, old: str, new: str, *, keep: bool) -> None:
        """Give the `new` name the decision and the definitions of the `old`, unless it has its own."""
        if (made := self.before.decision_on(old)) and not self.before.decision_on(new):
            row = dict(self.connection.execute(decisions.select().where(decisions.c.id == made.id)).mappings().one())
            self.connection.execute(decisions.insert().values(row | {"id": self.next_revision(), "experiment": new}))
        if made and not keep:
            undoing = {"experiment": old, "decision": None, "variant": None, "note": ""}
            self.connection.execute(decisions.insert().values(undoing | self.stamp()))

        defined = self.before.definitions.as_patch().get("experiments", {})
        spelled = {fold(name): name for name in defined}
        if (source := spelled.get(fold(old))) and not (keep and fold(new) in spelled):
            cleared = [spelled.get(fold(new)), None if keep else source]
            self.define({"experiments": {name: None for name in cleared if name}})
            self.define({"experiments": {new: defined[source]}})
