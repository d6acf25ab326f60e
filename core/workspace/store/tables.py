"""The stored format: the tables, and how counts and files are packed into them."""

import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ...domain.counts import PROBLEM_COLUMNS, Counts, conform

# Once a number is released, a change to these tables or to what they hold needs the next one, and a migration.
SCHEMA = 3

metadata = sa.MetaData()
state = sa.Table(
    "betaboard_state",
    metadata,
    sa.Column("schema_version", sa.Integer, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),  # rises with every write, and gives new rows their ids
)
experiments = sa.Table(
    "betaboard_experiments",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("aliases", sa.JSON, nullable=False),
    sa.Column("archived", sa.Boolean, nullable=False),
    sa.Column("merged_into", sa.Integer),
)
imports = sa.Table(
    "betaboard_imports",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("revision", sa.Integer, nullable=False),  # of its last change
    sa.Column("position", sa.Integer, nullable=False),  # imports apply in this order
    sa.Column("undone", sa.Boolean, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("saved_by", sa.Text, nullable=False),
    sa.Column("saved_at", sa.Float(53), nullable=False),  # seconds since 1970
    sa.Column("header", sa.Text, nullable=False),  # the fingerprint of the file's columns
    sa.Column("corrections", sa.Text, nullable=False),  # JSON
    sa.Column("targets", sa.JSON, nullable=False),  # each name in the counts, and the id of its experiment
    sa.Column("report", sa.JSON, nullable=False),
    sa.Column("row_count", sa.Integer, nullable=False),
    sa.Column("notes", sa.JSON, nullable=False),
    sa.Column("counts", sa.LargeBinary, nullable=False),  # Parquet, as are the next two
    sa.Column("problems", sa.LargeBinary, nullable=False),
    sa.Column("files", sa.LargeBinary),  # empty if they might hold people's rows
)
# What the first imports come to, so that they need not all be read. It can be deleted at any time.
checkpoint = sa.Table(
    "betaboard_checkpoint",
    metadata,
    sa.Column("basis", sa.JSON, nullable=False),
    sa.Column("counts", sa.LargeBinary, nullable=False),
    sa.Column("problems", sa.LargeBinary, nullable=False),
)
# A few numbers for each saved arm, so that one more day can be checked without the history. It too can be deleted.
outline = sa.Table(
    "betaboard_outline",
    metadata,
    sa.Column("basis", sa.JSON, nullable=False),
    sa.Column("arms", sa.LargeBinary, nullable=False),
)
decisions = sa.Table(
    "betaboard_decisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("experiment", sa.Text, nullable=False),
    sa.Column("decision", sa.Text),  # empty undoes the one before
    sa.Column("variant", sa.Text),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("saved_by", sa.Text, nullable=False),
    sa.Column("saved_at", sa.Float(53), nullable=False),
)
definitions = sa.Table(
    "betaboard_definitions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("patch", sa.JSON, nullable=False),  # a merge patch, applied after those with lower ids
    sa.Column("saved_by", sa.Text, nullable=False),
    sa.Column("saved_at", sa.Float(53), nullable=False),
)
notes = sa.Table(
    "betaboard_notes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("experiment", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("saved_by", sa.Text, nullable=False),
    sa.Column("saved_at", sa.Float(53), nullable=False),
)
# What `betaboard watch` has said, for as long as it holds.
news = sa.Table(
    "betaboard_news",
    metadata,
    sa.Column("subject", sa.Text, nullable=False),  # the folded name of an experiment or a live source
    sa.Column("change", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),  # what tells two of one kind apart
    sa.Column("saved_at", sa.Float(53), nullable=False),
)
# It has a row while a run is posting.
watcher = sa.Table("betaboard_watcher", metadata, sa.Column("last_seen", sa.Float(53), nullable=False))


def packed(counts: Counts) -> dict[str, bytes]:
    """The `counts` and `problems` of a row."""
    return {"counts": parquet(counts.table.dropna(axis="columns", how="all")), "problems": parquet(counts.problems)}


def unpacked(row: Any, notes: Sequence[str] = ()) -> Counts:
    return Counts(conform(frame(row.counts)), conform(frame(row.problems), PROBLEM_COLUMNS), tuple(notes))


def packed_files(files: Sequence[tuple[str, bytes]]) -> bytes:
    return parquet(pd.DataFrame(files, columns=["name", "content"]))


def unpacked_files(data: bytes) -> list[tuple[str, bytes]]:
    return list(frame(data).itertuples(index=False, name=None))


def frame(data: bytes) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(data))


def parquet(table: pd.DataFrame) -> bytes:
    return table.to_parquet(index=False, compression="zstd")
