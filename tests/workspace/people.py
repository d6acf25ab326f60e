"""Rows of people with every awkwardness that the file reader has a rule for, and a comparison of two readings."""

import json

import numpy as np
import pandas as pd

from core.domain.forms import Form
from core.domain.jointly import overlaps_in
from core.reading import Corrections, examine, read
from core.workspace.config import configure
from core.workspace.live import fetch
from tests.people.shop import as_files, shop

KEYS = ["experiment", "metric", "variant", "segment", "date"]
MAPPING = {"experiment": "test", "variant": "arm", "user": "user_id", "outcome": ["bought", "revenue", "returned"]}


def awkward_people(size, seed):
    random = np.random.default_rng(seed)
    person = random.integers(0, 3 * size, size)
    arm = np.array(["control", "Blue 100%", "it's: new"])[(person + (random.random(size) < 0.02)) % 3].astype(object)
    bought = random.random(size) < 0.3
    day = random.integers(0, 4, size)
    people = pd.DataFrame(
        {
            "test": random.choice(["Checkout", "Prix été", " checkout"], size, p=[0.5, 0.45, 0.05]),
            "arm": arm,
            "user_id": pd.Series(person).map("u{}".format).mask(random.random(size) < 0.02),
            "seen": (pd.Timestamp("2026-03-01") + pd.to_timedelta(day, "D")).date,
            "device": np.array(["phone", "laptop", None, "all"])[(person + day) % 4],
            "bought": bought,
            "revenue": np.round(bought * random.lognormal(3, 1, size), 2),
            "returned": random.choice(["yes", "No"], size),
            "basket": random.integers(0, 2, size),
        }
    )
    for spelling in ("CONTROL ", None, "(not set)"):
        people.loc[random.choice(size, size // 100), "arm"] = spelling
    return pd.concat([people, people.sample(size // 20, random_state=seed)], ignore_index=True)


def joined_people(size, seed):
    """Assignments left-joined to what people did, some of it before their assignment."""
    random = np.random.default_rng(seed)
    person, bought = random.integers(0, size, size), random.random(size) < 0.4
    assigned = pd.Timestamp("2026-03-05") + pd.to_timedelta(person % 72, "h")
    return pd.DataFrame(
        {
            "user_id": person,
            "store_id": person % 20,
            "variant": np.where(person % 2, "new", "control"),
            "assigned_at": assigned,
            "converted_at": (assigned + pd.to_timedelta(random.integers(-2000, 6000, size), "min")).where(bought),
            "converted": bought.astype(int),
            "revenue": np.where(bought, random.lognormal(3, 1, size).round(2), np.nan),
            "orders": np.where(bought, 1, 0),
            "rating": np.where(random.random(size) < 0.5, random.integers(1, 6, size), np.nan),
            "hours": random.integers(1, 40, size),
        }
    )


def from_database(url, **settings):
    [source] = configure({"sources": {"People": {"database": url} | settings}}).sources
    return fetch(source)


def assert_same_tables(ours, theirs, **tolerance):
    """The numbers inside `correlations` and `overlaps` are held to the same tolerance as the others."""

    def correlations(table):
        return pd.json_normalize(
            [
                {name: dict(enumerate(pair)) for name, pair in json.loads(text).items()}
                for text in table["correlations"].fillna("{}")
            ]
        )

    def overlaps(table):
        cells = overlaps_in(table)
        return pd.DataFrame() if cells is None else cells.sort_values(list(cells.columns[:5]), ignore_index=True)

    pd.testing.assert_frame_equal(
        *(each.drop(columns=["correlations", "overlaps"]) for each in (ours, theirs)), **tolerance
    )
    pd.testing.assert_frame_equal(
        correlations(ours), correlations(theirs), check_dtype=False, **tolerance | {"atol": 1e-8}
    )
    pd.testing.assert_frame_equal(overlaps(ours), overlaps(theirs), **tolerance)


def assert_same_as_file(counts, people, **options):
    expected = read(("People.csv", people.to_csv(index=False).encode()), **options)
    assert len(expected.table)
    assert_same_tables(
        *(one.table.sort_values(KEYS, ignore_index=True) for one in (counts, expected)), rtol=1e-11, atol=1e-11
    )
    # A blank is named by its column in a file, and by its role in the database's sums.
    ours, theirs = (sorted(one.problems["problem"].str.replace("^“.*?”", "", regex=True)) for one in (counts, expected))
    assert ours == theirs


def _two_tests():
    assignments, orders = shop(900, experiments=["Checkout", "Prix été"], spread=1.2)
    assignments = assignments.assign(spend_last_year=assignments["user_id"] % 7 * 1.5)
    crossed = assignments.head(9).assign(variant="control")
    return {
        "assignments": pd.concat([assignments, crossed]),
        "orders": pd.concat([orders, orders.tail(1).assign(revenue=1e5)]),
    }


def _named_events_in_another_zone():
    assignments, orders = shop(600)
    events = orders.reset_index(names="order_id").assign(event=np.where(orders.index % 4, "purchase", "refund"))
    events = pd.concat([events, events.head(50), events.tail(50).assign(revenue=1.5)])
    return {
        "assignments": assignments.assign(assigned_at=assignments["assigned_at"].dt.tz_localize("UTC")),
        "orders": events.assign(ordered_at=events["ordered_at"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    }


def _text_ids_and_dates():
    assignments, orders = (table.assign(user_id="u" + table["user_id"].astype(str)) for table in shop(600))
    return {"assignments": assignments, "orders": orders.assign(ordered_at=orders["ordered_at"].dt.date)}


JOINS = {"two tests": _two_tests, "named events": _named_events_in_another_zone, "dates": _text_ids_and_dates}


def assert_joins_as_files_do(url, load, kind):
    """With a cap and a window. `load` puts a data frame in the database under a name."""
    tables, forms = JOINS[kind](), frozenset([Form("revenue", cap=0.9, window_days=9)])
    for name, table in tables.items():
        load(table, name)
    [source] = configure(
        {"sources": {"assignments": {"database": url, "table": "assignments", "events": "orders"}}}
    ).sources
    ours, theirs = fetch(source, forms), examine(as_files(**tables), Corrections(), forms).counts
    assert theirs.table["sd_after_history"].notna().any()
    assert_same_tables(
        *(each.table.sort_values(KEYS, ignore_index=True) for each in (ours, theirs)), rtol=1e-8, atol=1e-8
    )
    assert [note for note in ours.notes if "counted," in note] == [note for note in theirs.notes if "counted," in note]
