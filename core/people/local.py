"""DuckDB, in this process, as the database for a table that is already in memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect

from .inputs import Fetch

TABLE = "people"
MEMORY_MB = (48, 384, 3072)  # each is tried in turn; what does not fit is spilled to disk

SETTINGS: dict[str, str | int | bool] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "preserve_insertion_order": False,
    # With more, sums are added in no fixed order, and one file would not always give the same digits.
    "threads": 1,
    # Arrow tells it no sizes, so it might hold all rows in memory to look up a few.
    "disabled_optimizers": "join_order,build_side_probe_side",
}


@contextmanager
def local_database(rows: pa.Table) -> Iterator[Fetch]:
    """A database that holds `rows` as the table `TABLE`, and can reach no file or address.

    What it spills to disk is people's rows. They go in a private folder, which is deleted on leaving.
    """
    with (
        tempfile.TemporaryDirectory(prefix="betaboard-") as spill,
        duckdb.connect(config={**SETTINGS, "temp_directory": spill}) as connection,
    ):
        connection.execute("SET enable_external_access = false")
        connection.register(TABLE, rows)
        yield lambda query: _run(connection, query)


def _run(connection: duckdb.DuckDBPyConnection, query: sa.Select) -> pd.DataFrame:
    compiled = query.compile(dialect=DefaultDialect(paramstyle="qmark"))
    statement = compiled.construct_expanded_state()
    for megabytes in MEMORY_MB:
        connection.execute(f"SET memory_limit = '{megabytes}MiB'")
        try:
            return connection.execute(statement.statement, statement.positional_parameters).df()
        except duckdb.OutOfMemoryException:
            continue
    raise MemoryError("Counting the people needs more memory than is allowed.")
