"""From each released format to the next. A migration runs inside the transaction that found the old format."""

from collections.abc import Iterable, Iterator, Sequence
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
    experiments: dict[str, SavedExperiment] = {}  # by folded name
    with_figures: set[str] = set()
    for each in _in_order(connection):
        revision += 1
        targets = {name: _experiment_id(name, experiments) for name in each.counts.table["experiment"].unique()}
        report = Report(
            updated=[name for name in targets if fold(name) in with_figures],
            new=[name for name in targets if fold(name) not in with_figures],
        )
        if not each.undone:
            with_figures.update(map(fold, targets))
        connection.execute(tables.imports.insert().values(_row(each, revision, targets, report)))
    if experiments:
        connection.execute(tables.experiments.insert(), [each.as_row() for each in experiments.values()])
    connection.execute(tables.state.update().values(revision=revision))
    connection.exec_driver_sql(f"DROP TABLE {versions.name}")


def _experiment_id(name: str, experiments: dict[str, SavedExperiment]) -> int:
    """It is added to `experiments` if it is new, and else takes this spelling."""
    key = fold(name)
    number = experiments[key].id if key in experiments else len(experiments) + 1
    experiments[key] = SavedExperiment(number, name, frozenset([key]))
    return number


def _row(each: _Import, number: int, targets: dict[str, int], report: Report) -> dict[str, Any]:
    return {
        **dict.fromkeys(["id", "revision", "position"], number),
        **{name: getattr(each.version, name) for name in ("saved_by", "saved_at", "header", "corrections")},
        **tables.packed(each.counts),
        "name": each.name,
        "undone": each.undone,
        "row_count": len(each.counts.table),
        "notes": each.counts.notes,
        "targets": targets,
        "report": asdict(report),
    }


def _in_order(connection: sa.Connection) -> Iterator[_Import]:
    light = [column for column in versions.c if column.name not in ("counts", "problems")]
    history = connection.execute(sa.select(*light).order_by(versions.c.id)).all()
    current = _current_layers(connection, history)
    yield from _earlier_versions(connection, history, _combined(each.counts for each in current))
    yield from current


def _latest(history: Sequence[Any]) -> dict[str, Any]:
    """Each data set's newest version, by its name."""
    return {version.name: version for version in history}


def _current_layers(connection: sa.Connection, history: Sequence[Any]) -> list[_Import]:
    """What the dashboard showed, oldest first. Each layer is credited to the version that uploaded it."""
    latest = _latest(history).values()
    uploaded = {version.upload: version for version in history if version.experiments}
    splits = [split for version in latest for split in version.splits]
    layers = [(time, version, layer) for version in latest for time, layer in _layers(connection, version)]
    return [
        _Import(uploaded.get(time, version), version.name, _with_splits(layer, splits), undone=False)
        for time, version, layer in sorted(layers, key=lambda layer: layer[0])
    ]


def _earlier_versions(connection: sa.Connection, history: Sequence[Any], shown: Counts) -> Iterator[_Import]:
    """They are undone. A data set's previous one stays in effect, for an undo to show, if all of it is overlaid."""
    latest = _latest(history)
    earlier = [each for each in history if each.experiments and each is not latest[each.name]]
    previous = _latest([each for each in earlier if each.source != latest[each.name].source])
    for version in earlier:
        counts = _with_splits(_combined(layer for _, layer in _layers(connection, version)), version.splits)
        stays = previous.get(version.name) is version and _combined([counts, shown]).table.equals(shown.table)
        yield _Import(version, f"{version.name}, version {version.number}", counts, undone=not stays)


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


def add_notes_and_news(connection: sa.Connection) -> None:
    """Nothing that was stored changes. Counts gain columns for a period and a slice, which are empty where absent."""
    tables.metadata.create_all(connection, [tables.outline, tables.notes, tables.news, tables.watcher])


MIGRATIONS = {1: versions_to_imports, 2: add_notes_and_news}
