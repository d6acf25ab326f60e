"""SQL aggregation on a real Trino. Too slow for `make test`, so `make trino` names this file."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import sqlalchemy as sa

from core.workspace.errors import TeamError
from tests.browser.server import free_port, wait_for_port
from tests.workspace.people import (
    JOINS,
    MAPPING,
    assert_joins_as_files_do,
    assert_same_as_file,
    awkward_people,
    from_database,
    joined_people,
)


@pytest.fixture(scope="module")
def url(require, tmp_path_factory):
    prefix = Path(require(os.environ.get("BETABOARD_TRINO"), "needs Trino: run make trino"))
    server, folder, port = prefix / "opt/trino-server", tmp_path_factory.mktemp("trino"), free_port()
    (folder / "catalog").mkdir()
    (folder / "plugins").mkdir()
    (folder / "plugins/memory").symlink_to(server / "plugin/memory")
    files = {
        "node.properties": "node.environment=test node.bind-ip=127.0.0.1 node.internal-address=127.0.0.1",
        "config.properties": f"http-server.http.port={port} discovery.uri=http://127.0.0.1:{port} "
        f"plugin.dir={folder}/plugins catalog.config-dir={folder}/catalog "
        "query.max-memory-per-node=10GB memory.heap-headroom-per-node=1GB",
        "jvm.config": "-Xmx12G -Djdk.attach.allowAttachSelf=true -XX:+ExitOnOutOfMemoryError",
        "catalog/memory.properties": "connector.name=memory",
    }
    for name, lines in files.items():
        (folder / name).write_text(lines.replace(" ", "\n"))
    command = [sys.executable, server / "bin/launcher.py", "run", f"--etc-dir={folder}", f"--data-dir={folder}/data"]
    variables = os.environ | {"PATH": f"{prefix}/lib/jvm/bin{os.pathsep}{os.environ['PATH']}"}
    with (folder / "log").open("w") as log:
        process = psutil.Popen(command, env=variables, stdout=log, stderr=log)
    try:
        wait_for_port(port, process)
        address = f"trino://test@127.0.0.1:{port}/memory/default"
        for _ in range(120):
            with suppress(sa.exc.DBAPIError), sa.create_engine(address).connect() as connection:
                connection.exec_driver_sql("CREATE TABLE ready AS SELECT 1 AS one").all()
                break
            time.sleep(1)
        listening = [one.laddr.ip for one in process.net_connections() if one.status == psutil.CONN_LISTEN]
        assert all(ip.endswith("127.0.0.1") for ip in listening)
        yield address
    finally:
        process.kill()
        process.wait()


def generated(thousands):
    """People numbered from 0, of whom the first thousand come twice and the next thousand in two variants."""
    return f"""
        SELECT n AS user_id, 'Test ' || CAST(n % 5 AS varchar) AS test, IF((n + turn) % 2 = 0, 'A', 'B') AS arm,
            n % 7 = 0 AS bought, IF(n % 7 = 0, n % 1009 / 4e0, 0e0) AS revenue
        FROM (
            SELECT IF(high < 0, low + 1000 * (-1 - high), high * 1000 + low) AS n, IF(high = -2, 1, 0) AS turn
            FROM (
                SELECT block * 100 + step - 2 AS high
                FROM UNNEST(sequence(0, {thousands // 100})) AS a(block), UNNEST(sequence(0, 99)) AS b(step)
            ), UNNEST(sequence(0, 999)) AS c(low)
            WHERE high < {thousands}
        )"""


def test_trino_counts_people_as_the_file_reader_does(url):
    people = awkward_people(1500, seed=1)
    people.to_sql("people", sa.create_engine(url), index=False, method="multi", chunksize=400)
    mapping = MAPPING | {"date": "seen", "segment": "device"}
    assert_same_as_file(from_database(url, table="people", mapping=mapping), people, mapping=mapping)


def test_trino_counts_blanks_rates_and_early_outcomes_as_the_file_reader_does(url):
    people = joined_people(600, seed=1)
    people.to_sql("joined", sa.create_engine(url), index=False, method="multi", chunksize=200)
    mapping = {
        "user": "user_id",
        "events": "orders",
        "exposure": "hours",
        "outcome": ["converted", "revenue", "rating"],
    }
    assert_same_as_file(from_database(url, table="joined", mapping=mapping), people, mapping=mapping)


@pytest.mark.parametrize("kind", JOINS)
def test_trino_joins_events_as_the_file_reader_does(url, kind):
    engine = sa.create_engine(url)

    def load(table, name):
        table.to_sql(name, engine, if_exists="replace", index=False, method="multi", chunksize=400)

    assert_joins_as_files_do(url, load, kind)


def with_peak_memory(url, **settings):
    """The counts, and the app's largest memory in MB while they were read."""
    started, peak = time.monotonic(), 0
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(from_database, url, timeout_seconds=900, **settings)
        while not wait([reading], 0.02).done:
            peak = max(peak, psutil.Process().memory_info().rss / 2**20)
    print(
        f"\n{reading.result().table['visitors'].sum():,.0f} values: {time.monotonic() - started:.0f} s, {peak:.0f} MB"
    )
    return reading.result(), peak


def test_ten_million_assignments_and_orders_cost_the_app_no_memory(url):
    def joined(thousands):
        rows = f"({generated(thousands)})"
        when = "date_add('hour', user_id % 240, TIMESTAMP '2026-03-01')"
        assignments = f"SELECT user_id, test, arm, {when} AS assigned_at FROM {rows}"
        orders = (
            f"SELECT user_id, revenue, date_add('day', user_id % 31, TIMESTAMP '2026-02-20') AS ordered_at FROM {rows}"
        )
        return with_peak_memory(url, query=assignments, events={"orders": orders})

    (_, small), (counts, large) = joined(100), joined(5_000)
    assert large < small + 10
    n = np.r_[0:1000, 0:1000, 2000:5_000_000]
    counted = n % 31 - 9 >= n % 240 // 24  # the orders have dates alone
    rows = counts.table.query("metric == 'orders (times)'")
    assert (rows["mean"] * rows["visitors"]).sum() == pytest.approx(counted.sum())


def test_fifty_million_rows_cost_the_app_no_memory(url):
    peaks = {}
    for thousands in (100, 5_000, 50_000):
        settings = {"query": generated(thousands), "mapping": {"outcome": ["bought", "revenue"]}}
        counts, peaks[thousands] = with_peak_memory(url, **settings)
    assert peaks[50_000] < peaks[100] + 10

    table = counts.table.set_index(["experiment", "variant", "metric"])
    for first in range(10):
        n = np.arange(first, 50_000_000, 10)
        n = n[(n < 1000) | (n >= 2000)]
        revenue = np.where(n % 7 == 0, n % 1009 / 4, 0)
        bought, spent = (table.loc[f"Test {first % 5}", "AB"[first % 2], metric] for metric in ("bought", "revenue"))
        assert (bought["visitors"], bought["conversions"], bought["crossovers"]) == (len(n), (n % 7 == 0).sum(), 200)
        assert (spent["mean"], spent["sd"]) == pytest.approx((revenue.mean(), revenue.std(ddof=1)), rel=1e-9)


def test_trino_stops_a_query_at_the_time_limit(url):
    with pytest.raises(TeamError, match="ran out of time"):
        from_database(url, query=generated(900_000), mapping={"outcome": "bought"}, timeout_seconds=2)
