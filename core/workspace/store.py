"""Reading and writing saved data. Each write is one transaction, and only `delete` ever removes a row."""

import io
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ..domain.counts import PROBLEM_COLUMNS, Counts, conform
from ..domain.definitions import Definitions
from .access import Visitor
from .database import Database, decisions, definitions, state, versions
from .definitions import Patch, replayed
from .errors import TeamError
from .saved import (
    DECISION_COLUMNS,
    Content,
    DataSet,
    Decision,
    Saved,
    Split,
    Version,
    compacted,
    laid_over,
    with_splits,
)

Record = dict[str, Any]  # a row of `versions`
MOST_LAYERS = 4  # each one slows the combining, and a daily export adds one a day
GONE = "Someone has just deleted this data set."


class Store:
    def __init__(self, where: str | Path) -> None:
        self._database = Database(where)
        self._saved = Saved()

    def read(self) -> Saved:
        """Everything that is saved: the same object as last time if nothing was written since."""
        with self._database.transaction() as connection:
            revision = connection.execute(sa.select(state.c.revision)).scalar_one()
            if revision != self._saved.revision:
                self._saved = _snapshot(connection, revision, self._saved.contents)
            return self._saved

    def save(
        self, who: Visitor, name: str, counts: Counts, *, source: str, header: str = "", corrections: str = "{}"
    ) -> None:
        """Lay a file over the data set of its name. The same `source` again is a correction, and replaces itself."""
        if counts.table.empty:
            raise TeamError("There is no experiment in this file to save.")
        with self._writing(who) as writer:
            latest = writer.latest(name)
            again = latest is not None and latest["source"] == source
            if latest and again:
                newest = _content(latest).layers.get(latest["upload"])
                same = newest and latest["corrections"] == corrections and newest.table.equals(counts.table)
                if same and latest["upload"] == writer.last_upload():
                    return
            base = writer.find(versions.c.id == latest["base"]) if latest and again else latest
            upload = max(time.time_ns() // 1000, writer.last_upload() + 1)  # in order, whatever the clocks say
            earlier = _content(base).layers if base else {}
            if len(earlier) > MOST_LAYERS:
                others = (_content(other) for other in writer.all_latest() if other["name"] != name)
                earlier = compacted(earlier, {experiment for other in others for experiment in other.experiments})
            record = {
                "name": name,
                "upload": upload,
                "base": base and base["id"],
                "source": source,
                "header": header,
                "corrections": corrections,
            }
            splits = _content(latest).splits if latest else ()
            changed = latest and again and latest["corrections"] != corrections
            writer.add(
                record, "Corrected" if changed else "Uploaded", Content(laid_over(earlier, upload, counts), splits)
            )

    def keep_newest(self, who: Visitor, name: str) -> None:
        """Drop what earlier files of this name still contribute."""
        with self._writing(who) as writer:
            latest = writer.existing(name)
            content = _content(latest)
            layers = {upload: layer for upload, layer in content.layers.items() if upload == latest["upload"]}
            writer.add(latest | {"base": None}, "Earlier files dropped", Content(layers, content.splits))

    def withdraw(self, who: Visitor, name: str) -> None:
        """Take a data set off the dashboard with an empty version, so that the others can be restored."""
        with self._writing(who) as writer:
            if (latest := writer.latest(name)) and latest["experiments"]:
                writer.add(latest | {"base": None, "source": "", "header": ""}, "Removed", Content())

    def restore(self, who: Visitor, name: str, number: int) -> None:
        with self._writing(who) as writer:
            if not (chosen := writer.find(versions.c.name == name, versions.c.number == number)):
                raise TeamError(GONE)
            writer.add(chosen, f"Restored version {number}", _content(chosen))

    def delete(self, who: Visitor, name: str, *, seen: int) -> None:
        """Erase every version, unless there is a newer one than the id `seen` when this was confirmed."""
        with self._writing(who) as writer:
            if writer.existing(name)["id"] != seen:
                raise TeamError("Someone has just saved a new version, so nothing was deleted. Look at it first.")
            writer.next_revision()
            writer.connection.execute(versions.delete().where(versions.c.name == name))

    def confirm_split(self, who: Visitor, splits: Sequence[Split]) -> None:
        """Record the planned split in every data set that holds these experiments."""
        with self._writing(who) as writer:
            for latest in writer.all_latest():
                content = _content(latest)
                if held := content.experiments & {split[0] for split in splits}:
                    new = [split for split in splits if split[0] in held]
                    layers = {key: with_splits(layer, new, overrule=True) for key, layer in content.layers.items()}
                    others = [split for split in content.splits if split[0] not in held]
                    writer.add(latest, "Split confirmed", Content(layers, (*others, *new)))

    def decide(
        self, who: Visitor, experiment: str, decision: str | None, variant: str | None = None, note: str = ""
    ) -> None:
        """Record "shipped" or "stopped". None undoes the standing decision."""
        if decision not in (*Decision, None) or (decision == Decision.SHIPPED and variant is None):
            raise TeamError("Choose the variant that was shipped, or that the experiment was stopped.")
        with self._writing(who) as writer:
            row = {"experiment": experiment, "decision": decision, "variant": variant, "note": note}
            writer.connection.execute(decisions.insert().values(row | writer.stamp()))

    def define(self, who: Visitor, patch: Patch) -> None:
        """Change some definitions and leave the rest. Raises ValueError, and saves nothing, if one would be wrong."""
        with self._writing(who) as writer:
            writer.connection.execute(definitions.insert().values({"patch": patch} | writer.stamp()))
            _definitions(writer.connection)

    @contextmanager
    def _writing(self, who: Visitor) -> Iterator["_Writer"]:
        who.must_edit()
        with self._database.transaction() as connection:
            yield _Writer(connection, who)


class _Writer:
    """The steps that writes share, inside one transaction."""

    def __init__(self, connection: sa.Connection, who: Visitor) -> None:
        self.connection, self._who = connection, who

    def next_revision(self) -> int:
        self.connection.execute(state.update().values(revision=state.c.revision + 1))
        return self.connection.execute(sa.select(state.c.revision)).scalar_one()

    def stamp(self) -> Record:
        return {"id": self.next_revision(), "saved_by": self._who.email, "saved_at": time.time()}

    def find(self, *conditions: sa.ColumnElement[bool]) -> Record | None:
        row = self.connection.execute(versions.select().where(*conditions).order_by(versions.c.id.desc()).limit(1))
        return next(map(dict, row.mappings().all()), None)

    def latest(self, name: str) -> Record | None:
        return self.find(versions.c.name == name)

    def existing(self, name: str) -> Record:
        if not (latest := self.latest(name)):
            raise TeamError(GONE)
        return latest

    def all_latest(self) -> Iterator[Record]:
        return map(self.existing, self.connection.scalars(sa.select(versions.c.name).distinct()).all())

    def last_upload(self) -> int:
        return self.connection.scalar(sa.select(sa.func.max(versions.c.upload))) or 0

    def add(self, record: Record, action: str, content: Content) -> None:
        last = sa.select(sa.func.max(versions.c.number)).where(versions.c.name == record["name"])
        newest = content.layers.get(record["upload"], Counts())
        layers = content.layers or {0: Counts()}
        row = record | self.stamp()
        row |= {
            "number": (self.connection.scalar(last) or 0) + 1,
            "action": action,
            "experiments": len(content.experiments),
            "notes": list(newest.notes),
            "splits": [split for split in content.splits if split[0] in content.experiments],
            "counts": _pack(pd.concat(layer.table.assign(upload=upload) for upload, layer in layers.items())),
            "problems": _pack(newest.problems),
        }
        self.connection.execute(versions.insert().values(row))


def _pack(table: pd.DataFrame) -> bytes:
    return table.to_parquet(index=False, compression="zstd")


def _content(record: Record) -> Content:
    table, problems = (pd.read_parquet(io.BytesIO(record[part])) for part in ("counts", "problems"))
    told = (conform(problems, PROBLEM_COLUMNS), tuple(record["notes"]))
    layers = {
        int(upload): Counts(conform(rows), *told) if upload == record["upload"] else Counts(conform(rows))
        for upload, rows in table.groupby("upload")
    }
    return Content(layers, tuple(map(tuple, record["splits"])))


def _snapshot(connection: sa.Connection, revision: int, known: dict[int, Content]) -> Saved:
    contents = {}

    def content(version: Version) -> Content:
        query = versions.select().where(versions.c.id == version.id)
        contents[version.id] = known.get(version.id) or _content(dict(connection.execute(query).mappings().one()))
        return contents[version.id]

    light = [column for column in versions.c if column.name not in ("counts", "problems", "notes", "splits")]
    rows = connection.execute(sa.select(*light).order_by(versions.c.id.desc())).all()
    data_sets = {}
    for name, group in groupby(sorted(rows, key=lambda row: row.name), lambda row: row.name):
        latest, *earlier = history = tuple(map(_version, group))
        before = next((one for one in earlier if one.experiments and one.source != latest.source), None)
        previous = content(before) if before and latest.experiments else None
        data_sets[name] = DataSet(name, history, content(latest), previous)
    corrections = {row.header: row.corrections for row in sorted(rows, key=lambda row: row.upload) if row.header}
    return Saved(revision, data_sets, _decisions(connection), corrections, contents, _definitions(connection))


def _version(row: sa.Row) -> Version:
    at = datetime.fromtimestamp(row.saved_at, UTC)
    return Version(row.id, row.number, row.action, row.saved_by, at, row.experiments, row.source, row.corrections)


def _decisions(connection: sa.Connection) -> pd.DataFrame:
    rows = connection.execute(decisions.select().order_by(decisions.c.id))
    log = pd.DataFrame(rows.all(), columns=list(rows.keys())).drop_duplicates("experiment", keep="last")
    at = [datetime.fromtimestamp(seconds, UTC) for seconds in log["saved_at"]]
    return conform(log.assign(by=log["saved_by"], at=at).dropna(subset="decision"), DECISION_COLUMNS)


def _definitions(connection: sa.Connection) -> Definitions:
    return replayed(connection.scalars(sa.select(definitions.c.patch).order_by(definitions.c.id)))
