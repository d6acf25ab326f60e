"""From each released format to the next. A migration runs inside the transaction that found the old format."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import pandas as pd
import sqlalchemy as sa

from ...domain.counts import PROBLEM_COLUMNS, Counts, conform
from ...meaning.statements import fold
from ...reading import combine
from ..ledger.records import Report, SavedExperiment
from . import tables

# In format 1, each row is a whole version of the data set of one file name. Its counts are in layers, one for each
# upload that still mattered, and the layers of all data sets applied in the order of their `upload` times.
versions = sa.table(
    "betaboard_versions",
    *(sa.column(name) for name in ("id", "name", "number", "action", "saved_by", "saved_at", "experiments", "upload")),
    *(sa.column(name) for name in ("source", "header", "corrections", "counts", "problems")),
    *(sa.column(name, sa.JSON) for name in ("notes", "splits")),
)


class _Import(NamedTuple):
    version: Any
    name: str
    counts: Counts
    undone: bool


def versions_to_imports(connection: sa.Connection) -> None:
    """Each layer on the dashboard becomes an import, and so does each earlier version, which can be restored."""
    tables.metadata.create_all(connection)
    revision = connection.scalar(sa.select(tables.state.c.revision))
    experiments: dict[str, SavedExperiment] = {}
    seen: set[str] = set()
    for each in _in_order(connection):
        revision += 1
        names = each.counts.table["experiment"].unique().tolist()
        for name in names:
            number = experiments[fold(name)].id if fold(name) in experiments else len(experiments) + 1
            experiments[fold(name)] = SavedExperiment(number, name, frozenset([fold(name)]))
        report = Report(
            [name for name in names if fold(name) in seen], [name for name in names if fold(name) not in seen]
        )
        seen |= set() if each.undone else set(map(fold, names))
        row = {name: getattr(each.version, name) for name in ("saved_by", "saved_at", "header", "corrections")}
        row |= dict.fromkeys(["id", "revision", "position"], revision) | tables.packed(each.counts)
        row |= {"name": each.name, "undone": each.undone, "row_count": len(each.counts.table), "report": asdict(report)}
        row |= {"notes": each.counts.notes, "targets": {name: experiments[fold(name)].id for name in names}}
        connection.execute(tables.imports.insert().values(row))
    if experiments:
        connection.execute(tables.experiments.insert(), [each.as_row() for each in experiments.values()])
    connection.execute(tables.state.update().values(revision=revision))
    connection.exec_driver_sql(f"DROP TABLE {versions.name}")


def _in_order(connection: sa.Connection) -> Iterator[_Import]:
    """Earlier versions first. A data set's previous one stays in effect, for an undo to show, if that is harmless."""
    light = [column for column in versions.c if column.name not in ("counts", "problems")]
    history = connection.execute(sa.select(*light).order_by(versions.c.id)).all()
    latest = {version.name: version for version in history}
    previous = {each.name: each.id for each in history if each.experiments and each.source != latest[each.name].source}
    uploaded = {version.upload: version for version in history if version.experiments}
    splits = [split for version in latest.values() for split in version.splits]

    layers = [(time, version, layer) for version in latest.values() for time, layer in _layers(connection, version)]
    current = [
        _Import(uploaded.get(time, version), version.name, _with_splits(layer, splits), undone=False)
        for time, version, layer in sorted(layers, key=lambda layer: layer[0])
    ]
    shown = _combined(each.counts for each in current)
    for version in history:
        if version.experiments and version is not latest[version.name]:
            counts = _with_splits(_combined(layer for _, layer in _layers(connection, version)), version.splits)
            unseen = previous.get(version.name) == version.id and _combined([counts, shown]).table.equals(shown.table)
            yield _Import(version, f"{version.name}, version {version.number}", counts, undone=not unseen)
    yield from current


def _layers(connection: sa.Connection, version: Any) -> Iterator[tuple[int, Counts]]:
    row = connection.execute(sa.select(versions.c.counts, versions.c.problems).where(versions.c.id == version.id)).one()
    told = conform(tables.frame(row.problems), PROBLEM_COLUMNS), tuple(version.notes)
    for time, rows in tables.frame(row.counts).groupby("upload"):
        yield time, Counts(conform(rows), *told) if time == version.upload else Counts(conform(rows))


def _combined(parts: Iterable[Counts]) -> Counts:
    return combine(list(parts), kinds_are_sure=True)


def _with_splits(counts: Counts, splits: list[list[Any]]) -> Counts:
    """A confirmed split held for an experiment that stated none, if it named every variant."""
    keys, table = ["experiment", "variant"], counts.table
    plan = pd.DataFrame(splits, columns=[*keys, "allocation"]).drop_duplicates(keys, keep="last")
    if plan.empty:
        return counts
    shares = table[keys].merge(plan, how="left")["allocation"]
    fits = (shares.notna() & table["allocation"].isna()).groupby(table["experiment"]).transform("all")
    return Counts(table.assign(allocation=table["allocation"].mask(fits, shares)), counts.problems, counts.notes)


MIGRATIONS = {1: versions_to_imports}
