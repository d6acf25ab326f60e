"""DuckDB, in this process, as the database for a table that is already in memory.

Threads that share one query add in no fixed order, so one file would not always give the same
digits. A large table is cut into slices of people instead, and each slice gets one thread.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import visitors

from .inputs import Database, People, Slice

TABLE = "people"
SLICE_ROWS = 2**19
MEMORY_MB = 1024  # what does not fit is spilled to disk

SETTINGS: dict[str, str | int | bool] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "threads": 1,
    "memory_limit": f"{MEMORY_MB}MiB",
    # Arrow tells it no sizes, so it might hold all rows in memory to look up a few.
    "disabled_optimizers": "join_order,build_side_probe_side",
}


@contextmanager
def connected() -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database that can reach no file or address.

    What it spills to disk is people's rows. They go in a private folder, which is deleted on leaving.
    """
    with (
        tempfile.TemporaryDirectory(prefix="betaboard-") as spill,
        duckdb.connect(config={**SETTINGS, "temp_directory": spill}) as connection,
    ):
        connection.execute("SET enable_external_access = false")
        yield connection


@dataclass(frozen=True)
class LocalDatabase(Database):
    """Its queries raise MemoryError if even spilling to disk is not enough.

    Attributes:
        connection: As `connected` gives it.
        rows: The table, which queries know as `TABLE`.
        identity: Columns that are equal in any two rows of one person in one experiment. None without ids.
    """

    connection: duckdb.DuckDBPyConnection
    rows: pa.Table
    identity: pa.Table | None = None

    workers = 2

    def fetch(self, query: sa.Select) -> pd.DataFrame:
        """On several threads, so it suits counts, which are the same in any order."""
        self.connection.execute(f"SET threads = {self.workers}")
        try:
            return self._run(self.rows, query)
        finally:
            self.connection.execute("SET threads = 1")

    def slices(self, people: People) -> Iterator[Slice]:
        """Most people have one row. Theirs are added up as they come, and only the others are compared."""
        if len(self.rows) <= SLICE_ROWS:
            yield Slice(people, partial(self._run, self.rows))
            return
        slice_of = self._slices_of_repeats()
        for number in range(1, int(slice_of.max()) + 1):
            fetch = partial(self._run_on_slice, self.rows, slice_of, number)
            yield Slice(replace(people, mostly_repeated=True), fetch)
        for start in range(0, len(self.rows), SLICE_ROWS):
            part = slice(start, start + SLICE_ROWS)
            fetch = partial(self._run_on_slice, self.rows[part], slice_of[part], 0)
            yield Slice(replace(people, person=None, other_cells=()), fetch)

    def _slices_of_repeats(self) -> np.ndarray:
        """0 for a row whose id is surely its own, and else a number from 1 that all rows of that id share.

        Sorting hashes takes a tenth of the time and memory of grouping millions of different ids.
        """
        numbers = np.zeros(len(self.rows), np.uint8)
        if self.identity is None:
            return numbers
        starts = range(0, len(self.rows), SLICE_ROWS)
        with ThreadPoolExecutor(self.workers) as pool:
            hashes = list(pool.map(self._hashes, (self.identity.slice(start, SLICE_ROWS) for start in starts)))
            suspects = _suspects(hashes)
            repeated = list(pool.map(lambda part: suspects[part & (len(suspects) - 1)], hashes))
        wanted = np.clip(2 * sum(map(np.count_nonzero, repeated)) // SLICE_ROWS + 1, 1, np.iinfo(numbers.dtype).max)
        for start, part, chosen in zip(starts, hashes, repeated, strict=True):
            numbers[start : start + SLICE_ROWS][chosen] = part[chosen] % wanted + 1
        return numbers

    def _hashes(self, rows: pa.Table) -> np.ndarray:
        with self.connection.cursor() as cursor:
            query = cursor.from_arrow(rows).select("CAST(hash(*COLUMNS(*)) >> 32 AS UINTEGER) AS code")
            return query.fetchnumpy()["code"]

    def _run_on_slice(self, rows: pa.Table, slice_of: np.ndarray, number: int, query: sa.Select) -> pd.DataFrame:
        """The slice is copied only while it is counted, to memory that goes back to the system at once."""
        named = {part.name for part in visitors.iterate(query) if isinstance(part, sa.ColumnClause)}
        rows = rows.select([name for name in rows.column_names if name in named])
        return self._run(pc.filter(rows, pa.array(slice_of == number), memory_pool=pa.system_memory_pool()), query)

    def _run(self, rows: pa.Table, query: sa.Select) -> pd.DataFrame:
        statement = query.compile(dialect=DefaultDialect(paramstyle="qmark")).construct_expanded_state()
        with self.connection.cursor() as cursor:
            cursor.register(TABLE, rows)
            try:
                return cursor.execute(statement.statement, statement.positional_parameters).df()
            except duckdb.OutOfMemoryException:
                raise MemoryError("Counting the people needs more memory than is allowed.") from None


def _suspects(hashes: list[np.ndarray]) -> np.ndarray:
    """By a hash's last 24 bits, whether some hash that ends so occurs twice."""
    ordered = np.concatenate(hashes)
    ordered.sort()
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    suspects = np.zeros(2**24, bool)
    suspects[twice & (len(suspects) - 1)] = True
    return suspects
