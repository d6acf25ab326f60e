"""The tables that saved data lives in, and the one way to open a transaction on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from .errors import TeamError, store_failure

# Once a number is released, a change to these tables or to what they hold needs the next one, and a migration.
SCHEMA = 2
LOCK = int.from_bytes(b"betaboar")
SECONDS = 20

metadata = sa.MetaData()
state = sa.Table(
    "betaboard_state",
    metadata,
    sa.Column("schema_version", sa.Integer, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),  # rises with every write, and gives new rows their ids
)
versions = sa.Table(
    "betaboard_versions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("saved_by", sa.Text, nullable=False),
    sa.Column("saved_at", sa.Float(53), nullable=False),  # seconds since 1970
    sa.Column("experiments", sa.Integer, nullable=False),
    sa.Column("upload", sa.BigInteger, nullable=False),  # when its newest file arrived, in microseconds
    sa.Column("base", sa.Integer),  # the id of the version that this file was laid over
    sa.Column("source", sa.Text, nullable=False),  # the file's fingerprint
    sa.Column("header", sa.Text, nullable=False),  # its header's fingerprint
    sa.Column("corrections", sa.Text, nullable=False),  # JSON
    sa.Column("notes", sa.JSON, nullable=False),
    sa.Column("splits", sa.JSON, nullable=False),  # confirmed: a list of [experiment, variant, allocation]
    sa.Column("counts", sa.LargeBinary, nullable=False),  # Parquet, with each row's `upload`
    sa.Column("problems", sa.LargeBinary, nullable=False),  # Parquet
    sa.UniqueConstraint("name", "number"),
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


def address(url: str) -> sa.URL:
    """Hosts hand out postgres:// and postgresql:// addresses. Both mean the driver that is installed."""
    parsed = sa.make_url(url)
    return parsed.set(drivername="postgresql+psycopg") if parsed.drivername in ("postgres", "postgresql") else parsed


class Database:
    """A PostgreSQL or SQLite address, or the path of a SQLite file."""

    def __init__(self, where: str | Path) -> None:
        self._where = where

    @cached_property
    def _engine(self) -> sa.Engine:
        if isinstance(self._where, Path):
            self._where.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            url = sa.URL.create("sqlite", database=str(self._where))
        else:
            url = address(self._where)
        if url.get_backend_name() == "sqlite":
            return sa.create_engine(url, poolclass=sa.NullPool, connect_args={"timeout": SECONDS})
        # Connection poolers cannot keep prepared statements.
        options = {"connect_timeout": 10, "tcp_user_timeout": SECONDS * 1000, "prepare_threshold": None}
        return sa.create_engine(url, pool_pre_ping=True, isolation_level="READ COMMITTED", connect_args=options)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """One at a time across all processes, on tables of a known schema. It commits whole or not at all."""
        try:
            with self._engine.begin() as connection:
                _lock(connection)
                _prepare(connection)
                yield connection
        except (sa.exc.SQLAlchemyError, OSError) as error:
            raise store_failure(error, self._where) from None


def _lock(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        # The second limit frees the lock of an app that vanished without closing its connection.
        connection.exec_driver_sql(
            f"SET LOCAL lock_timeout = '{SECONDS}s'; SET LOCAL idle_in_transaction_session_timeout = '60s';"
            f"SELECT pg_advisory_xact_lock({LOCK})"
        )


def _prepare(connection: sa.Connection) -> None:
    if not sa.inspect(connection).has_table(state.name):
        metadata.create_all(connection)
        connection.execute(state.insert().values(schema_version=SCHEMA, revision=0))
    found = connection.execute(sa.select(state.c.schema_version)).scalar_one()
    if found > SCHEMA:
        raise TeamError("The data was saved by a newer Betaboard and has been left untouched. Upgrade to open it.")
    for version in range(found, SCHEMA):
        MIGRATIONS[version](connection)
        connection.execute(state.update().values(schema_version=version + 1))


def _migrate_from_1(connection: sa.Connection) -> None:
    definitions.create(connection)


MIGRATIONS = {1: _migrate_from_1}
