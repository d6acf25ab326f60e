import pandas as pd
import pytest
import sqlalchemy as sa

from core import analyze
from core.reading import read
from core.workspace import warehouse
from core.workspace.errors import TeamError
from core.workspace.store.database import address
from tests.people.shop import assert_means, per_person, shop
from tests.reading.helpers import figures
from tests.workspace.people import (
    JOINS,
    MAPPING,
    assert_joins_as_files_do,
    assert_same_as_file,
    awkward_people,
    from_database,
    joined_people,
)
from tests.workspace.postgres import PASSWORD


@pytest.fixture(scope="module")
def url(postgres):
    return postgres.new_database()


@pytest.fixture(scope="module")
def load(url):
    engine = sa.create_engine(address(url), poolclass=sa.NullPool)
    return lambda frame, name="people": frame.to_sql(name, engine, if_exists="replace", index=False)


@pytest.mark.parametrize(
    ("dropped", "roles"),
    [
        (["device", "seen"], {}),
        (["device"], {"date": "seen"}),
        ([], {"date": "seen", "segment": "device"}),
        (["device", "user_id"], {"date": "seen"}),
        (["device", "seen", "test"], {}),
        (["device", "seen"], {"outcome": ["bought", "basket"]}),
    ],
)
def test_the_database_counts_people_as_the_file_reader_does(url, load, dropped, roles):
    load(people := awkward_people(3000, seed=len(dropped)).drop(columns=dropped))
    mapping = {role: column for role, column in (MAPPING | roles).items() if column not in dropped}
    assert_same_as_file(from_database(url, table="people", mapping=mapping), people, mapping=mapping)


def test_columns_are_recognised_and_corrections_apply(url, load):
    people = awkward_people(1000, seed=5).drop(columns=["device", "basket", "returned"]).assign(owner="Growth")
    load(people := people.rename(columns={"seen": "date", "test": "Experiment Name"}))
    options = {"mapping": {"outcome": "revenue"}, "control": "blue 100%", "split": "2/1/1", "goal": "lower"}
    assert_same_as_file(from_database(url, table="public.people", **options), people, **options)


@pytest.mark.parametrize("blank", ["revenue", "bought", "seen"])
def test_a_stray_blank_is_read_as_in_a_file(url, load, blank):
    people = awkward_people(1000, seed=6).drop(columns="device").astype({"bought": "boolean"})
    people.loc[people["user_id"].drop_duplicates(keep=False).index[10], blank] = None
    load(people)
    mapping = MAPPING | {"date": "seen"}
    counts = from_database(url, table="people", mapping=mapping)
    assert_same_as_file(counts, people, mapping=mapping)


@pytest.mark.parametrize("mark", ["(not set)", "(NONE)", "null", " ", None, "undefined"])
def test_rows_without_a_real_id_are_different_people(url, load, mark):
    ids = [mark] * 100 + [f"u{n}" for n in range(100)]
    load(people := pd.DataFrame({"user_id": ids, "variant": ["A", "B"] * 100, "converted": [1] * 100 + [0] * 100}))
    counts = from_database(url, table="people", mapping={"outcome": "converted"})
    assert figures(counts) == {"A": (100, 50), "B": (100, 50)}
    assert_same_as_file(counts, people)


@pytest.mark.parametrize(
    "mapping",
    [
        {"user": "user_id", "outcome": ["converted", "revenue", "orders", "rating"]},
        {"user": "user_id", "events": "orders", "exposure": "hours", "outcome": "converted"},
        {"user": "store_id", "outcome": ["converted", "revenue"]},
        {"user": "user_id", "outcome": "converted_at", "total": "hours"},
    ],
)
def test_blanks_rates_shops_and_early_outcomes_are_counted_as_in_a_file(url, load, mapping):
    load(people := joined_people(800, seed=3))
    assert_same_as_file(from_database(url, table="people", mapping=mapping), people, mapping=mapping)


def test_each_experiment_has_its_own_rules_in_the_database_too(url, load):
    people = awkward_people(1000, seed=8).drop(columns="device")
    odd = people["test"] == "Prix été"
    load(people := people.assign(basket=people["basket"] * (1 + odd), seen=people["seen"].mask(odd & people["bought"])))
    mapping = MAPPING | {"date": "seen", "outcome": "basket"}
    counts = from_database(url, table="people", mapping=mapping)
    assert set(counts.table["model"]) == {"conversion", "mean"}
    assert_same_as_file(counts, people, mapping=mapping)


def test_a_real_experiment_gives_the_same_counts(url, load, real):
    load(people := pd.read_csv(real / "cookie_cats.csv"))
    mapping = {"outcome": ["retention_1", "retention_7", "sum_gamerounds"]}
    assert_same_as_file(from_database(url, table="people", mapping=mapping), people, mapping=mapping)


def test_only_counts_leave_the_database(url):
    query = """SELECT n AS user_id, n % 2 AS variant, (n % 7 = 0)::int AS converted, '{"at": "12:30"}'::json AS extra,
        1e9 + n % 3 AS revenue FROM generate_series(1, 200000) AS n WHERE 'a:b' LIKE 'a%' -- everyone;"""
    sizes = []

    def count(connection, cursor, *_):
        sizes.append(cursor.rowcount)

    sa.event.listen(sa.Engine, "after_cursor_execute", count)
    try:
        table = from_database(url, query=query, mapping={"outcome": ["converted", "revenue"]}).table
    finally:
        sa.event.remove(sa.Engine, "after_cursor_execute", count)
    assert max(sizes) == 2
    assert list(table["visitors"]) == [100_000] * 4
    assert table["conversions"].sum() == 200_000 // 7
    assert list(table["sd"].dropna()) == pytest.approx([(2 / 3) ** 0.5] * 2, rel=1e-4)


@pytest.mark.parametrize("case", ["three_arms", "revenue", "daily"])
def test_a_table_of_counts_is_read_like_a_file(url, load, cases, case):
    load(pd.read_csv(cases / f"{case}.csv"), "counts")
    expected = read(("People.csv", (cases / f"{case}.csv").read_bytes())).table
    pd.testing.assert_frame_equal(from_database(url, query="SELECT * FROM counts;").table, expected)
    assert len(from_database(url, table="counts").table) == len(expected)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"table": "absent"}, "query failed"),
        ({"query": "SELECT pg_sleep(600)", "timeout_seconds": 1}, "ran out of time"),
        ({"query": "DELETE FROM people RETURNING *", "mapping": {"outcome": "bought"}}, "query failed"),
        ({"table": "people"}, "Name an outcome"),
        ({"table": "people", "mapping": {"outcome": "absent"}}, "no column named"),
        ({"table": "people", "mapping": {"outcome": "device"}}, "query failed"),
        ({"table": "people", "mapping": {"outcome": "bought", "visitors": "basket"}}, "cannot be the visitors"),
        ({"query": "SELECT * FROM people WHERE false", "mapping": {"outcome": "bought"}}, "no experiments"),
        ({"table": "people", "database": f"nosuchdriver://me:{PASSWORD}@127.0.0.1"}, "not installed"),
    ],
)
def test_a_failure_is_a_sentence_without_the_password(url, load, monkeypatch, caplog, settings, words):
    monkeypatch.setattr(warehouse, "MAX_ROWS", 50)
    load(awkward_people(100, seed=7))
    with pytest.raises(TeamError, match=words) as failure:
        from_database(url, **settings)
    assert PASSWORD not in str(failure.value) + caplog.text


@pytest.mark.parametrize("scheme", ["clickhouse", "mysql+pymysql", "mssql+pyodbc", "redshift+psycopg2", "sqlite"])
def test_people_are_not_counted_in_a_dialect_that_nobody_has_checked(scheme):
    with pytest.raises(TeamError, match=f"cannot be counted in {scheme.partition('+')[0]}, only in PostgreSQL"):
        from_database(f"{scheme}://", table="people", mapping={"outcome": "bought"})


def test_any_dialect_can_give_counts():
    query = "SELECT 'A' AS variant, 100 AS visitors, 5 AS conversions UNION ALL SELECT 'B', 90, 8"
    assert figures(from_database("sqlite://", query=query)) == {"A": (100, 5), "B": (90, 8)}


def test_connect_args_reach_the_driver(url, load):
    load(pd.DataFrame({"variant": ["A", "B"], "visitors": [100, 90], "conversions": [5, 8]}), "counts")
    counts = from_database(url.replace(f":{PASSWORD}", ""), table="counts", connect_args={"password": PASSWORD})
    assert figures(counts) == {"A": (100, 5), "B": (90, 8)}


@pytest.mark.parametrize("kind", JOINS)
def test_the_database_joins_events_as_the_file_reader_does(url, load, kind):
    assert_joins_as_files_do(url, load, kind)


def test_ids_that_nearly_match_in_the_database_are_an_error_until_it_is_said_how_to_match_them(url, load):
    assignments, orders = shop(300)
    load(assignments, "assignments")
    load(orders.assign(user_id=orders["user_id"].map("{:03}".format)), "orders")
    with pytest.raises(TeamError, match="would match"):
        from_database(url, table="assignments", events="orders")
    results = analyze(from_database(url, table="assignments", events="public.orders", ids="loose"))
    assert_means(results, "revenue", per_person(assignments, orders), "revenue")
