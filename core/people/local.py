"""DuckDB, in this process, as the database for tables that are already in memory.

Threads that share one query add in no fixed order, so one file would not always give the same
digits. Large tables are cut into slices of people instead, and each slice gets one thread.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import visitors

from .. import progress
from .chunks import rows_of
from .inputs import Database, Hold, People, Queries

SLICE_ROWS = 2**18
MEMORY_MB = 1024  # what does not fit is spilled to disk
WORKERS = 2
MOST_SLICES = 255  # so that each row's slice takes one byte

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


class Rows(NamedTuple):
    """Among a `run` of a table's rows, those that `numbers` gives this `number`. Without any, all."""

    run: slice
    numbers: np.ndarray | None = None
    number: int = 0

    def of(self, table: pa.Table) -> pa.Table:
        """They are copied only while they are counted."""
        if self.numbers is None:
            return table[self.run]
        positions = np.flatnonzero(self.numbers[self.run] == self.number)
        columns = [rows_of(column, positions).combine_chunks() for column in table[self.run].columns]
        return pa.table(columns, table.column_names)


EVERY = slice(None)
WHOLE = Rows(EVERY)


class Statement(NamedTuple):
    text: str
    parameters: Sequence[Any]


class Script:
    """Queries that are compiled once, and run on each slice."""

    def __init__(self, queries: Callable[[Hold], Sequence[sa.Select]]) -> None:
        self.named: dict[str, set[str]] = defaultdict(set)  # by table, the columns that they read
        self._held: list[Statement] = []
        self._queries = [self._compiled(query) for query in queries(self._hold)]

    def run(self, connection: duckdb.DuckDBPyConnection, tables: Mapping[str, pa.Table]) -> list[pd.DataFrame]:
        """Raises MemoryError if even spilling to disk is not enough."""
        with connection.cursor() as cursor:
            for name, rows in tables.items():
                cursor.register(name, rows)
            try:
                for statement in self._held:
                    cursor.execute(*statement)
                return [cursor.execute(*statement).df() for statement in self._queries]
            except duckdb.OutOfMemoryException:
                raise MemoryError("Counting the people needs more memory than is allowed.") from None

    def _hold(self, query: sa.Select) -> sa.FromClause:
        name, (text, parameters) = f"held_{len(self._held)}", self._compiled(query)
        self._held.append(Statement(f"CREATE TEMP TABLE {name} AS {text}", parameters))
        return sa.table(name, *(sa.column(label, each.type) for label, each in query.selected_columns.items()))

    def _compiled(self, query: sa.Select) -> Statement:
        for part in visitors.iterate(query):
            if isinstance(part, sa.ColumnClause) and isinstance(part.table, sa.TableClause):
                self.named[part.table.name].add(part.name)
        compiled = query.compile(dialect=DefaultDialect(paramstyle="qmark")).construct_expanded_state()
        return Statement(compiled.statement, compiled.positional_parameters)


@dataclass(frozen=True)
class LocalDatabase(Database):
    """Tables in memory, by the names that queries know them by."""

    connection: duckdb.DuckDBPyConnection
    tables: Mapping[str, LocalTable]

    def fetch(self, query: sa.Select) -> pd.DataFrame:
        """On several threads, so it suits counts, which are the same in any order."""
        self.connection.execute(f"SET threads = {WORKERS}")
        try:
            return self._run(Script(lambda _: [query]), dict.fromkeys(self.tables, WHOLE))[0]
        finally:
            self.connection.execute("SET threads = 1")

    def by_slice(self, people: People, queries: Queries) -> Iterator[list[pd.DataFrame]]:
        slices = [
            (script, rows)
            for some, parts in self._slices(people)
            for script in [Script(partial(queries, some))]
            for rows in parts
        ]
        with ThreadPoolExecutor(WORKERS) as pool:
            for done, results in enumerate(pool.map(self._run, *zip(*slices, strict=True)), 1):
                if len(slices) > 1:
                    progress.report("Counting people", done / len(slices))
                yield results

    def _run(self, script: Script, rows: Mapping[str, Rows]) -> list[pd.DataFrame]:
        named = {name: table.rows.select(list(script.named[name])) for name, table in self.tables.items()}
        return script.run(self.connection, {name: rows[name].of(own) for name, own in named.items() if own.columns})

    def _slices(self, people: People) -> list[tuple[People, list[dict[str, Rows]]]]:
        """The slices, under the way in which each is to be counted."""
        rows = sum(len(table.rows) for table in self.tables.values())
        if rows <= SLICE_ROWS:
            return [(people, [dict.fromkeys(self.tables, WHOLE)])]
        if not people.events:
            return self._slices_of_one_table(people)
        wanted = min(rows // SLICE_ROWS + 1, MOST_SLICES)
        numbers = {
            name: np.concatenate(self._by_part(table, lambda hashes: (hashes % wanted).astype(np.uint8)))
            for name, table in self.tables.items()
        }
        return [(people, [{name: Rows(EVERY, own, at) for name, own in numbers.items()} for at in range(wanted)])]

    def _slices_of_one_table(self, people: People) -> list[tuple[People, list[dict[str, Rows]]]]:
        """Most people have one row. Theirs are added up as they come, and only the others are compared."""
        [(name, table)] = self.tables.items()
        numbers = self._slices_of_repeats(table)
        runs = (slice(start, start + SLICE_ROWS) for start in range(0, len(numbers), SLICE_ROWS))
        repeated = [{name: Rows(EVERY, numbers, at)} for at in range(1, int(numbers.max()) + 1)]
        alone = [{name: Rows(run, numbers if numbers[run].any() else None)} for run in runs]
        return [
            (replace(people, mostly_repeated="experiment" not in people.names), repeated),
            (replace(people, person=None, other_cells=()), alone),
        ]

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
        wanted = np.clip(sum(map(np.count_nonzero, repeated)) // SLICE_ROWS + 1, 1, MOST_SLICES)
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


def _suspects(hashes: list[np.ndarray]) -> np.ndarray:
    """By a hash's last bits, whether some hash that ends so occurs twice. A quarter is sorted at a time."""

    def twice(quarter: int) -> np.ndarray:
        ordered = np.concatenate([part[part >> 30 == quarter] for part in hashes])
        ordered.sort()
        return ordered[1:][ordered[1:] == ordered[:-1]]

    with ThreadPoolExecutor(WORKERS) as pool:
        repeated = np.concatenate(list(pool.map(twice, range(4))))
    suspects = np.zeros(2 ** min(len(repeated).bit_length() + 7, 24), bool)
    suspects[repeated & (len(suspects) - 1)] = True
    return suspects
