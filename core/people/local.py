"""DuckDB, in this process, as the database for tables that are already in memory.

Threads that share one query add in no fixed order, so one file would not always give the same
digits. Large tables are cut into slices of people instead, and each slice gets one thread.
"""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import visitors

from .. import progress
from .inputs import Database, People, T

SLICE_ROWS = 2**19
MEMORY_MB = 1024  # what does not fit is spilled to disk
WORKERS = 2

SETTINGS: dict[str, str | int | bool] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "threads": 1,
    "memory_limit": f"{MEMORY_MB}MiB",
    # Arrow tells it no sizes, so it might hold all rows in memory to look up a few.
    "disabled_optimizers": "join_order,build_side_probe_side",
}

Array: TypeAlias = pa.Array | pa.ChunkedArray
Rows = tuple[slice, Callable[[], np.ndarray] | None]  # a run of a table's rows, and perhaps a mask among them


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


class LocalTable(NamedTuple):
    rows: pa.Table
    person: Array | None = None  # equal in any two rows of one person, in all tables


@dataclass
class Session(Database):
    """One thread's view of some rows of each table. It raises MemoryError if even spilling to disk is not enough."""

    cursor: duckdb.DuckDBPyConnection
    tables: Mapping[str, pa.Table]
    masks: Mapping[str, np.ndarray] = field(default_factory=dict)
    _positions: dict[str, np.ndarray] = field(default_factory=dict)
    _copied: dict[tuple[str, str], Array] = field(default_factory=dict)
    _held: int = 0

    def fetch(self, query: sa.Select) -> pd.DataFrame:
        return self._execute("", query).df()

    def hold(self, query: sa.Select) -> sa.FromClause:
        self._held += 1
        self._execute(f"CREATE TEMP TABLE held_{self._held} AS ", query)
        return sa.table(
            f"held_{self._held}", *(sa.column(name, each.type) for name, each in query.selected_columns.items())
        )

    def _execute(self, command: str, query: sa.Select) -> duckdb.DuckDBPyConnection:
        for name, columns in self._named_in(query).items():
            self.cursor.register(name, pa.table({column: self._column(name, column) for column in columns}))
        statement = query.compile(dialect=DefaultDialect(paramstyle="qmark")).construct_expanded_state()
        try:
            return self.cursor.execute(command + statement.statement, statement.positional_parameters)
        except duckdb.OutOfMemoryException:
            raise MemoryError("Counting the people needs more memory than is allowed.") from None

    def _named_in(self, query: sa.Select) -> dict[str, set[str]]:
        named: dict[str, set[str]] = {}
        for part in visitors.iterate(query):
            if isinstance(part, sa.ColumnClause) and (table := getattr(part.table, "name", "")) in self.tables:
                named.setdefault(table, set()).add(part.name)
        return named

    def _column(self, table: str, name: str) -> Array:
        """A slice is copied only while it is counted, to memory that goes back to the system at once."""
        if table not in self.masks:
            return self.tables[table][name]
        if (table, name) not in self._copied:
            self._copied[table, name] = self._copy(table, self.tables[table][name])
        return self._copied[table, name]

    def _copy(self, table: str, column: Array) -> Array:
        """Taking is quicker than filtering, but would first copy all the chunks of a column of text into one."""
        if pa.types.is_large_string(column.type):
            return pc.filter(column, self.masks[table], memory_pool=pa.system_memory_pool())
        if table not in self._positions:
            self._positions[table] = np.flatnonzero(self.masks[table])
        return pc.take(column, self._positions[table], boundscheck=False, memory_pool=pa.system_memory_pool())


@dataclass(frozen=True)
class LocalDatabase(Database):
    """Tables in memory, by the names that queries know them by."""

    connection: duckdb.DuckDBPyConnection
    tables: Mapping[str, LocalTable]

    def fetch(self, query: sa.Select) -> pd.DataFrame:
        """On several threads, so it suits counts, which are the same in any order."""
        self.connection.execute(f"SET threads = {WORKERS}")
        try:
            with self.connection.cursor() as cursor:
                return Session(cursor, {name: table.rows for name, table in self.tables.items()}).fetch(query)
        finally:
            self.connection.execute("SET threads = 1")

    def by_slice(self, people: People, work: Callable[[Database, People], T]) -> Iterator[T]:
        def run(some: People, rows: Mapping[str, Rows]) -> T:
            tables = {name: self.tables[name].rows[run] for name, (run, _) in rows.items()}
            masks = {name: mask() for name, (_, mask) in rows.items() if mask}
            with self.connection.cursor() as cursor:
                return work(Session(cursor, tables, masks), some)

        slices = list(self._slices(people))
        with ThreadPoolExecutor(WORKERS) as pool:
            for done, result in enumerate(pool.map(run, *zip(*slices, strict=True)), 1):
                if len(slices) > 1:
                    progress.report("Counting people", done / len(slices))
                yield result

    def _slices(self, people: People) -> Iterator[tuple[People, Mapping[str, Rows]]]:
        rows = sum(len(table.rows) for table in self.tables.values())
        if rows <= SLICE_ROWS:
            yield people, dict.fromkeys(self.tables, (slice(None), None))
        elif people.events or ("experiment" in people.names and people.person is not None):
            wanted = min(2 * rows // SLICE_ROWS + 1, 255)  # a join needs twice the memory for its rows
            numbers = {name: self._by_part(table, lambda part: part % wanted) for name, table in self.tables.items()}
            slice_of = {
                name: np.concatenate(parts, dtype=np.uint8, casting="unsafe") for name, parts in numbers.items()
            }
            del numbers
            for number in range(wanted):
                yield people, {name: (slice(None), _equal(own, number)) for name, own in slice_of.items()}
        else:
            yield from self._slices_of_one_test(people)

    def _slices_of_one_test(self, people: People) -> Iterator[tuple[People, Mapping[str, Rows]]]:
        """Most people have one row. Theirs are added up as they come, and only the others are compared."""
        [(name, table)] = self.tables.items()
        slice_of = self._slices_of_repeats(table)
        for number in range(1, int(slice_of.max()) + 1):
            yield replace(people, mostly_repeated=True), {name: (slice(None), _equal(slice_of, number))}
        for start in range(0, len(slice_of), SLICE_ROWS):
            run = slice(start, start + SLICE_ROWS)
            alone = _equal(slice_of[run], 0) if slice_of[run].any() else None
            yield replace(people, person=None, other_cells=()), {name: (run, alone)}

    def _slices_of_repeats(self, table: LocalTable) -> np.ndarray:
        """0 for a row whose id is surely its own, and else a number from 1 that all rows of that id share.

        Sorting hashes takes a tenth of the time and memory of grouping millions of different ids.
        """
        numbers = np.zeros(len(table.rows), np.uint8)
        if table.person is None:
            return numbers
        hashes = self._by_part(table, lambda part: part)
        suspects = _suspects(hashes)
        repeated = [suspects[part & (len(suspects) - 1)] for part in hashes]
        wanted = np.clip(2 * sum(map(np.count_nonzero, repeated)) // SLICE_ROWS + 1, 1, np.iinfo(numbers.dtype).max)
        for start, part, chosen in zip(range(0, len(numbers), SLICE_ROWS), hashes, repeated, strict=True):
            numbers[start : start + SLICE_ROWS][chosen] = part[chosen] % wanted + 1
        return numbers

    def _by_part(self, table: LocalTable, use: Callable[[np.ndarray], Any]) -> list[np.ndarray]:
        """What is made of the hashes of each run of ids."""

        everyone = pa.table({"person": table.person})

        def hashes(start: int) -> np.ndarray:
            with self.connection.cursor() as cursor:
                ids = cursor.from_arrow(everyone.slice(start, SLICE_ROWS))
                return use(ids.select("CAST(hash(person) >> 32 AS UINTEGER) AS code").fetchnumpy()["code"])

        with ThreadPoolExecutor(WORKERS) as pool:
            return list(pool.map(hashes, range(0, len(table.rows), SLICE_ROWS)))


def _equal(numbers: np.ndarray, number: int) -> Callable[[], np.ndarray]:
    return lambda: numbers == number


def _suspects(hashes: list[np.ndarray]) -> np.ndarray:
    """By a hash's last 24 bits, whether some hash that ends so occurs twice."""
    ordered = np.concatenate(hashes)
    ordered.sort()
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    suspects = np.zeros(2**24, bool)
    suspects[twice & (len(suspects) - 1)] = True
    return suspects
