"""The one way to open a transaction on saved data, which also brings an older format up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from ..errors import TeamError, store_failure
from .migrations import MIGRATIONS
from .tables import SCHEMA, metadata, state

LOCK = int.from_bytes(b"betaboar")
SECONDS = 20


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
        except (sa.exc.SQLAlchemyError, sqlite3.Error, OSError) as error:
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
    if found < SCHEMA and connection.dialect.name == "sqlite":
        _keep_a_copy(Path(str(connection.engine.url.database)), found)
    for version in range(found, SCHEMA):
        MIGRATIONS[version](connection)
        connection.execute(state.update().values(schema_version=version + 1))


def _keep_a_copy(file: Path, version: int) -> None:
    """Through SQLite, since closing the file any other way would release this process's lock on it."""
    unfinished = file.with_name(f"{file.name}.part")
    unfinished.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as original, closing(sqlite3.connect(unfinished)) as copy:
        original.backup(copy)
    unfinished.replace(file.with_name(f"{file.stem}.format-{version}{file.suffix}"))
