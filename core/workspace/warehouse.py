"""A SQL table or query as a live source."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import sqlalchemy as sa

from ..domain.counts import Counts
from ..domain.forms import Form
from ..reading import correct, examine
from .aggregation import aggregate
from .config import Source, is_query
from .errors import TeamError, failure
from .store.database import address

MAX_ROWS = 500_000

# Others can run the same SQL and silently count wrongly: MySQL, for one, casts '1,250.00' to 1.
COUNTS_PEOPLE = {"postgresql": "PostgreSQL", "trino": "Trino", "bigquery": "BigQuery", "snowflake": "Snowflake"}

# Run first, so that the database itself stops work that nobody is waiting for.
TIME_LIMITS = {
    "postgresql": "SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '{}s'",
    "trino": "SET SESSION query_max_run_time = '{}s'",
    "snowflake": "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = {}",
}


def query_counts(source: Source, forms: frozenset[Form]) -> Counts:
    """Rows of people stay in the database, which counts them with these caps and windows. Other rows are counts."""
    statement = _statement(source.query or source.table)
    with _connected(source) as connection:
        if source.holds_people:
            events = {name: _statement(rows) for name, rows in source.events.items()}
            counts = aggregate(connection, source.name, statement, events, source.corrections, forms)
            return correct(counts, source.corrections, source.name)
        result = connection.execute(statement, execution_options={"stream_results": True})
        frame = pd.DataFrame(result.fetchmany(MAX_ROWS + 1), columns=list(result.keys()), dtype=object)
        result.close()
    if len(frame) > MAX_ROWS:
        raise TeamError(f"It has more than {MAX_ROWS:,} rows. Name an outcome, so that the database does the counting.")
    if source.table:  # its rows come in any order, and the first variant may be taken for the control
        frame = frame.sort_values(list(frame.columns), key=lambda column: column.astype(str))
    corrections = source.corrections.updated({"decimal": source.corrections.decimal or "."})
    return examine([(f"{source.name}.csv", frame.to_csv(index=False).encode())], corrections).counts


def _statement(rows: str) -> sa.TextClause:
    """From a query, or a table's name. A colon is not a parameter, and a last line may be a comment."""
    query = rows.strip().removesuffix(";") if is_query(rows) else f"SELECT * FROM {rows}"
    return sa.text(query.replace(":", r"\:") + "\n")


@contextmanager
def _connected(source: Source) -> Iterator[sa.Connection]:
    """A connection that never commits. Each driver raises errors of its own, so all are caught."""
    seconds = math.ceil(source.timeout_seconds)
    sentence = "Its address is not valid, or its database's driver is not installed."
    try:
        url = address(source.database)
        if source.holds_people:
            _must_count_people(url.get_backend_name())
        options = {"connect_timeout": seconds} if url.get_backend_name() == "postgresql" else {}
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=options | source.connect_args)
        sentence = "Its database cannot be reached."
        with engine.connect() as connection:
            if limit := TIME_LIMITS.get(engine.dialect.name):
                connection.exec_driver_sql(limit.format(seconds)).close()
            sentence = "Its query failed or ran out of time. The app's log has the details."
            yield connection
    except TeamError:
        raise
    except Exception as error:
        raise failure(sentence, error, source.database, source.connect_args.values()) from None


def _must_count_people(dialect: str) -> None:
    if dialect not in COUNTS_PEOPLE:
        *others, last = COUNTS_PEOPLE.values()
        raise TeamError(
            f"People cannot be counted in {dialect}, only in {', '.join(others)} or {last}. "
            "Give it a query that returns counts, and name no outcome."
        )
