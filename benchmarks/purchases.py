"""A/A tests on a real purchase log: whether ratios, history and interactions keep their promises on real tails.

    BETABOARD_REAL_DATA=FOLDER python -m benchmarks.purchases [ranges] [pairs] [looks]

The CDNOW customers (Fader and Hardie) are assigned at random, and their orders are joined as any user's would be.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from core import Results, Settings, analyze, read

START, DAYS = pd.Timestamp("1998-03-02"), 28
SETTINGS = Settings(metrics={"order value": {"of": "revenue", "per": "orders"}})
TITLES = {"revenue": "Revenue", "orders": "Buying", "order value": "Order value"}


def purchases(folder: Path) -> pd.DataFrame:
    log = pd.read_csv(folder / "cdnow_orders.csv", parse_dates=["date"], date_format="%Y%m%d")
    return log.rename(columns={"dollar_value": "revenue"})[["customer_id", "date", "revenue"]]


def assigned(orders: pd.DataFrame, tests: int, seed: int, *, over_days: int = 1) -> pd.DataFrame:
    """Every customer in each of so many tests."""
    random, customers = np.random.default_rng(seed), orders["customer_id"].unique()
    rows = len(customers) * tests
    return pd.DataFrame(
        {
            "experiment": pd.Categorical(np.repeat([f"Test {seed}.{each}" for each in range(tests)], len(customers))),
            "customer_id": np.tile(customers, tests),
            "variant": pd.Categorical.from_codes(random.integers(0, 2, rows), ["control", "B"]),
            "assigned_at": START + pd.to_timedelta(random.integers(0, over_days, rows), "D"),
        }
    )


def look(assignments: pd.DataFrame, orders: pd.DataFrame, day: int = DAYS) -> Results:
    """With the files as they would have been exported at the end of that day."""
    end = START + pd.Timedelta(days=day)
    tables = {"assignments": assignments[assignments["assigned_at"] < end], "orders": orders[orders["date"] < end]}
    return analyze(read(*((f"{name}.parquet", table.to_parquet()) for name, table in tables.items())), SETTINGS)


def coverage_and_variance(results: list[Results]) -> pd.DataFrame:
    rows = pd.concat(each.variants for each in results)
    covers = ((rows["lift_lower"] < 0) & (rows["lift_upper"] > 0)).where(~rows["is_control"]).astype(float)
    return rows.assign(covers=covers).groupby("metric")[["covers", "variance_left"]].mean()


def cuped_share(orders: pd.DataFrame, days: int) -> float:
    """Of revenue's variance, with its own last so many days as the one covariate: 1 − r²."""
    since, spent = (orders["date"] - START).dt.days, orders["revenue"]
    during, before = (spent.where(since.between(*span), 0) for span in ((0, DAYS - 1), (-days, -1)))
    return 1 - during.groupby(orders["customer_id"]).sum().corr(before.groupby(orders["customer_id"]).sum()) ** 2


def ranges(orders: pd.DataFrame, tests: int = 2000) -> Iterator[str]:
    yield f"{tests:,} tests each. A 14-day CUPED leaves {cuped_share(orders, 14):.2f} of revenue's variance.\n"
    yield "| Assigned | Metric | 95% intervals cover | Variance left |\n|---|---|--:|--:|"
    for title, over_days in {"On day 1": 1, "Over 28 days": DAYS}.items():
        results = [look(assigned(orders, 10, seed, over_days=over_days), orders) for seed in range(tests // 10)]
        for metric, row in coverage_and_variance(results).iterrows():
            yield f"| {title} | {TITLES[metric]} | {row['covers']:.1%} | {row['variance_left']:.2f} |"


def pairs(orders: pd.DataFrame, readings: int = 500) -> Iterator[str]:
    """Two at a time is the worst case, since more tests share one error rate."""
    flags = pd.concat(look(assigned(orders, 2, seed), orders).experiments["flags"] for seed in range(readings))
    for flag in ("interaction", "imbalance"):
        yield f"{flags.str.contains(flag).mean():.1%} of {len(flags):,} tests, read in pairs, are flagged `{flag}`."


def looks(orders: pd.DataFrame, tests: int = 300) -> Iterator[str]:
    """A test counts as shipped if any answer to a question would have shipped it."""
    shipped: set[str] = set()
    for seed in range(tests // 10):
        assignments = assigned(orders, 10, seed)
        for day in range(1, DAYS + 1):
            results = look(assignments, orders, day)
            calls = pd.concat([results.experiments, results.questions])
            shipped.update(calls.loc[calls["verdict"] == "ship", "experiment"])
    yield f"{len(shipped) / tests:.1%} of {tests} tests are ever told to ship in {DAYS} daily looks."


if __name__ == "__main__":
    log, parts = (
        purchases(Path(os.environ["BETABOARD_REAL_DATA"])),
        {each.__name__: each for each in (ranges, pairs, looks)},
    )
    for name in sys.argv[1:] or parts:
        for line in parts[name](log):
            print(line, flush=True)
