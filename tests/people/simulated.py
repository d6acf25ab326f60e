"""Simulated tables of people, written as a header with a kind of value after each name."""

import numpy as np
import pandas as pd

from core.reading import Corrections, examine

ROWS = 480


def table(layout):
    """From columns such as "user_id:id, group:A/B, spent:spend". Kinds that start with "if" go by who bought."""
    random, row = np.random.default_rng(7), np.arange(ROWS)
    bought, treated = random.random(ROWS) < 0.3, random.random(ROWS) < 0.5

    def dates():
        return (pd.Timestamp("2026-03-01") + pd.to_timedelta(random.integers(0, 9, ROWS), "D")).astype(str)

    kinds = {
        "id": lambda: random.permutation(50 * ROWS)[:ROWS] + 1000,
        "thrice": lambda: row // 3 + 1,
        "shop": lambda: row // 24 + 1,
        "week": lambda: row % 24 + 1,
        "arm": lambda: np.where(treated, "treatment", "control"),
        "treated": lambda: treated.astype(int),
        "arm of thrice": lambda: np.where(row // 3 % 2, "treatment", "control"),
        "arm of shop": lambda: np.where(row // 24 % 2, "treatment", "control"),
        "page": lambda: np.where(treated, "new_page", "old_page"),
        "nearly treated": lambda: (treated ^ (row % 40 == 0)).astype(int),
        "lifted": lambda: (random.random(ROWS) < 0.2 + 0.3 * treated).astype(int),
        "flag": lambda: (random.random(ROWS) < 0.4).astype(int),
        "count": lambda: random.poisson(2, ROWS),
        "many": lambda: random.poisson(500, ROWS),
        "amount": lambda: random.lognormal(3, 0.6, ROWS).round(2),
        "date": dates,
        "clock": lambda: [f"0:{minutes:02}:30" for minutes in random.integers(0, 20, ROWS)],
        "bought": lambda: bought.astype(int),
        "spend": lambda: bought * random.lognormal(3, 0.6, ROWS).round(2),
        "x": lambda: np.full(ROWS, "x"),
        "one": lambda: np.ones(ROWS, int),
    }

    def column(kind):
        if kind.startswith("if "):
            return pd.Series(column(kind.removeprefix("if ")), dtype=object).where(bought)
        return random.choice(kind.split("/"), ROWS) if "/" in kind else kinds[kind]()

    return pd.DataFrame({name: column(kind) for name, kind in (part.split(":") for part in layout.split(", "))})


def examined(frame, **corrections):
    return examine([("people.csv", frame.to_csv(index=False).encode())], Corrections.parse(corrections))


def means(counts, metric):
    """By variant, the people and their mean over all days and segments."""
    rows = counts.table[counts.table["metric"] == metric]
    totals = rows["conversions"].fillna(rows["mean"] * rows["visitors"]).groupby(rows["variant"]).sum()
    people = rows.groupby("variant")["visitors"].sum()
    return pd.DataFrame({"size": people, "mean": totals / people})


def assert_means(counts, metric, values, variants):
    """The counts hold these values of people, of whom those with NaN are left out."""
    expected = pd.Series(np.asarray(values, float)).groupby(np.asarray(variants, str)).agg(["count", "mean"])
    assert list(means(counts, metric).index) == list(expected.index)
    np.testing.assert_allclose(means(counts, metric), expected)
