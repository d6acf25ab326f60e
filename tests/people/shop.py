"""A simulated shop's assignments and orders, and each person's figures worked out from them with pandas alone."""

import numpy as np
import pandas as pd

from core import Settings, analyze, read

START = pd.Timestamp("2026-03-02")


def shop(people=1200, seed=1, *, lift=0.0, experiments=None, spread=0.6):
    """People order at their own rates from 70 days before the test to its 21st day, and join in its first 14."""
    random = np.random.default_rng(seed)
    tests = []
    for name in experiments or [None]:
        joined = START + pd.to_timedelta(random.integers(0, 14 * 86_400, people), "s")
        columns = {"user_id": np.arange(people) + 1, "variant": random.choice(["control", "B"], people)}
        tests.append(pd.DataFrame(({"experiment": name} if name else {}) | columns | {"assigned_at": joined}))
    person = np.repeat(np.arange(people), random.poisson(random.gamma(0.7, 8, people)))
    time = START + pd.to_timedelta(random.integers(-70 * 86_400, 21 * 86_400, len(person)), "s")
    first = tests[0].iloc[person]
    treated = first["variant"].eq("B").to_numpy() & (time >= first["assigned_at"].to_numpy())
    revenue = random.lognormal(3, spread, len(person)) * (1 + lift * treated)
    orders = pd.DataFrame({"user_id": person + 1, "ordered_at": time, "revenue": revenue.round(2)})
    return pd.concat(tests, ignore_index=True), orders.sort_values("ordered_at", ignore_index=True)


def per_person(assignments, orders, first=0, end=np.inf):
    """The assignments, with the `orders` and `revenue` of so many days from each."""
    pairs = assignments.reset_index().merge(orders, on="user_id")
    days = (pairs["ordered_at"] - pairs["assigned_at"]) / pd.Timedelta(days=1)
    totals = pairs[(days >= first) & (days < end)].groupby("index")["revenue"].agg(orders="size", revenue="sum")
    return assignments.join(totals).fillna({"orders": 0, "revenue": 0})


def as_files(**tables):
    return [(f"{name}.csv", table.to_csv(index=False).encode()) for name, table in tables.items()]


def analysed(metrics=None, reading=None, **tables):
    return analyze(read(*as_files(**tables), **reading or {}), Settings(metrics=metrics or {}))


def arms(results, metric):
    return results.variants[results.variants["metric"] == metric].set_index("variant").sort_index()


def assert_means(results, metric, people, column):
    expected = people.groupby("variant")[column].agg(["count", "mean"])
    np.testing.assert_allclose(arms(results, metric)[["sample_size", "observed"]], expected, rtol=1e-9)
