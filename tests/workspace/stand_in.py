"""A warehouse's real SQLAlchemy dialect, with DuckDB where its service would be. Nothing opens a connection.

SQLGlot parses each statement as that warehouse's SQL and translates it. So this checks what Betaboard and the dialect
send, and not what the service would do with it.
"""

import re
from contextlib import contextmanager

import duckdb
import sqlalchemy as sa
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

PLACEHOLDER = re.compile(r"%%|%\((\w+)(?::[^)]*)?\)s")
GREETINGS = {
    r"select current_version\(\)": "SELECT '9.0.0'",
    r"select current_database\(\), current_schema\(\)": "SELECT 'DB', 'PUBLIC'",
    r"alter session": "SELECT 1",
}


class StandIn:
    """A DB-API connection, which is its own cursor."""

    rowcount = -1

    def __init__(self, dialect, people):
        self._dialect, self._database = dialect, duckdb.connect()
        # Snowflake keeps in capitals the names that were not quoted.
        self._database.register("people", people.rename(columns=str.upper) if dialect == "snowflake" else people)
        self.connected_with = None

    def execute(self, statement, parameters=None, **_):
        def literal(found):
            return exp.convert(parameters[found[1]]).sql(self._dialect) if found[1] else "%"

        greeting = next((own for start, own in GREETINGS.items() if re.match(start, statement, re.IGNORECASE)), None)
        self._database.execute(greeting or self._translated(PLACEHOLDER.sub(literal, statement)))

    def _translated(self, statement):
        tree = normalize_identifiers(sqlglot.parse_one(statement, self._dialect), self._dialect)
        assert not tree.find(exp.Anonymous), "a function that this dialect is not known to have"
        return tree.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.RAISE)

    def __getattr__(self, name):
        return getattr(self._database, name)

    def cursor(self):
        return self

    def close(self, *_):
        """Nothing is written, so there is nothing to end."""

    rollback = autocommit = close


@contextmanager
def standing_in(dialect, people):
    """Yields the stand-in that every engine gets in place of a connection. Its one table is `people`."""
    stand_in = StandIn(dialect, people)

    def connect(_dialect, _record, _arguments, keywords):
        stand_in.connected_with = keywords
        return stand_in

    sa.event.listen(sa.engine.Dialect, "do_connect", connect)
    try:
        yield stand_in
    finally:
        sa.event.remove(sa.engine.Dialect, "do_connect", connect)
