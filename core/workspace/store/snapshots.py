"""From the tables to `Saved`, reading only what has changed since the last time."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ...domain.counts import conform
from ...domain.definitions import Definitions
from ...meaning.statements import fold
from ..definitions import replayed
from ..ledger.figures import Figures, Part
from ..ledger.ledger import Ledger
from ..ledger.records import Import, Report, SavedExperiment
from ..saved import DECISION_COLUMNS, NOTE_COLUMNS, TOLD_COLUMNS, Saved
from .tables import (
    checkpoint,
    decisions,
    definitions,
    experiments,
    frame,
    imports,
    news,
    notes,
    outline,
    packed,
    parquet,
    state,
    unpacked,
)

Basis = list[Any]  # all that some figures depend on: the merges, and then each import's id and revision
MOST_PAST_CHECKPOINT = 16  # imports
LIGHT = sa.select(
    *(column for column in imports.c if column.name not in ("counts", "problems", "notes", "files")),
    imports.c.files.is_not(None).label("has_files"),
)


class Snapshots:
    """Call its methods inside a transaction, before anything is written unless they say otherwise."""

    def __init__(self) -> None:
        self._saved = Saved()

    def take(self, connection: sa.Connection) -> Saved:
        revision = connection.execute(sa.select(state.c.revision)).scalar_one()
        if revision != self._saved.revision:
            known = self._saved.ledger
            ledger = Ledger(_experiments(connection), _imports(connection, known))
            if (ledger.experiments, ledger.imports) == (known.experiments, known.imports):
                ledger = known
            else:
                ledger = replace(ledger, figures=self._figures(connection, ledger))
            written, told = _dated(connection, notes, NOTE_COLUMNS), _dated(connection, news, TOLD_COLUMNS)
            self._saved = Saved(revision, ledger, _decisions(connection), read_definitions(connection), written, told)
        return self._saved

    def before(self, connection: sa.Connection, later: Import) -> Ledger:
        """The ledger with only the imports that come before one."""
        ledger = self._saved.ledger
        ledger = Ledger(ledger.experiments, ledger.imports[: ledger.imports.index(later)])
        return replace(ledger, figures=self._figures(connection, ledger))

    def keep_checkpoint(self, connection: sa.Connection) -> None:
        """Write a new one once the imports after it are many, or hold far more rows than they come to."""
        ledger, figures = self._saved.ledger, self._saved.ledger.figures
        later = ledger.in_effect[_covered(connection.scalar(sa.select(checkpoint.c.basis)), _basis(ledger)) :]
        may_repeat = len(later) > 1 and figures.known_arms is None  # else the last one only added rows
        repetitive = may_repeat and sum(each.rows for each in later) > 2 * len(figures.counts.table)
        if repetitive or len(later) >= MOST_PAST_CHECKPOINT:
            connection.execute(checkpoint.delete())
            connection.execute(checkpoint.insert().values(basis=_basis(ledger), **packed(figures.counts)))

    def keep_outline(self, connection: sa.Connection, added: Sequence[Import], figures: Figures) -> None:
        """After imports were `added`, which gave these `figures`."""
        connection.execute(outline.delete())
        if figures.known_arms is not None:
            basis = [*_basis(self._saved.ledger), *([each.id, each.revision] for each in added)]
            connection.execute(outline.insert().values(basis=basis, arms=parquet(figures.known_arms)))

    def _figures(self, connection: sa.Connection, ledger: Ledger) -> Figures:
        """Go on from the last snapshot, or else from the checkpoint, as long as it holds nothing that has changed."""
        basis, figures, from_checkpoint = _basis(ledger), Figures(), False
        if done := _covered(_basis(self._saved.ledger), basis):
            figures = self._saved.ledger.figures
        elif done := _covered(connection.scalar(sa.select(checkpoint.c.basis)), basis[:-1]):
            row = connection.execute(checkpoint.select()).one()
            figures, from_checkpoint = Figures(last=(Part(partial(unpacked, row)),)), True
        if done == len(ledger.in_effect):
            return figures
        for at, each in enumerate(ledger.in_effect[done:], done):
            with_last = at > 0 and each.at == ledger.in_effect[at - 1].at and (at > done or not from_checkpoint)
            query = sa.select(imports.c.counts, imports.c.problems).where(imports.c.id == each.id)
            part = Part(partial(unpacked, connection.execute(query).one()), ledger.roots(each.targets))
            figures = figures.extended(part, with_last=with_last)
        kept = connection.execute(outline.select()).first()
        return replace(figures, find_arms=partial(frame, kept.arms)) if kept and kept.basis == basis else figures


def read_import(connection: sa.Connection, number: int) -> Import:
    return _import(connection.execute(LIGHT.where(imports.c.id == number)).one())


def read_definitions(connection: sa.Connection) -> Definitions:
    return replayed(connection.scalars(sa.select(definitions.c.patch).order_by(definitions.c.id)))


def _basis(ledger: Ledger) -> Basis:
    merges = [[each.id, each.merged_into] for each in ledger.experiments.values() if each.merged_into]
    return [sorted(merges), *([each.id, each.revision] for each in ledger.in_effect)]


def _covered(start: Basis | None, whole: Basis) -> int:
    """How many of the imports in `whole` the figures of `start` stand for: all of theirs, or none."""
    return len(start) - 1 if start and whole[: len(start)] == start else 0


def _experiments(connection: sa.Connection) -> dict[int, SavedExperiment]:
    rows = connection.execute(experiments.select().order_by(experiments.c.id)).mappings()
    return {row["id"]: SavedExperiment(**{**row, "aliases": frozenset(row["aliases"])}) for row in rows}


def _imports(connection: sa.Connection, known: Ledger) -> tuple[Import, ...]:
    by_id = {each.id: each for each in known.imports}
    newest = max((each.revision for each in known.imports), default=0)
    by_id |= {row.id: _import(row) for row in connection.execute(LIGHT.where(imports.c.revision > newest))}
    return tuple(by_id[number] for number in connection.scalars(sa.select(imports.c.id).order_by(imports.c.position)))


def _import(row: sa.Row) -> Import:
    return Import(
        id=row.id,
        revision=row.revision,
        name=row.name,
        by=row.saved_by,
        at=datetime.fromtimestamp(row.saved_at, UTC),
        undone=row.undone,
        header=row.header,
        corrections=row.corrections,
        has_files=bool(row.has_files),
        rows=row.row_count,
        report=Report(**row.report),
        targets=row.targets,
    )


def _decisions(connection: sa.Connection) -> pd.DataFrame:
    log = _dated(connection, decisions, DECISION_COLUMNS)
    return log[~log["experiment"].map(fold).duplicated(keep="last")].dropna(subset="decision").reset_index(drop=True)


def _dated(connection: sa.Connection, table: sa.Table, columns: dict[str, str]) -> pd.DataFrame:
    """Its rows in the order of their ids, with the time that each was saved `at`, and `by` whom."""
    rows = connection.execute(table.select().order_by(*table.primary_key))
    log = pd.DataFrame(rows.all(), columns=list(rows.keys())).rename(columns={"saved_by": "by"})
    return conform(log.assign(at=[datetime.fromtimestamp(seconds, UTC) for seconds in log["saved_at"]]), columns)
