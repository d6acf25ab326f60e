"""Rows of people with every awkwardness that the file reader has a rule for, and a comparison of two readings."""

import numpy as np
import pandas as pd

from core.reading import read
from core.workspace.config import configure
from core.workspace.live import fetch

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


def assert_same_as_file(counts, people, **options):
    expected = read(("People.csv", people.to_csv(index=False).encode()), **options)
    assert len(expected.table)
    keys = ["experiment", "metric", "variant", "segment", "date"]
    tables = (one.table.sort_values(keys, ignore_index=True) for one in (counts, expected))
    pd.testing.assert_frame_equal(*tables, rtol=1e-11, atol=1e-11)
    # A blank is named by its column in a file, and by its role in the database's sums.
    ours, theirs = (sorted(one.problems["problem"].str.replace("^“.*?”", "", regex=True)) for one in (counts, expected))
    assert ours == theirs
