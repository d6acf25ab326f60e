"""How often verdicts mislead: seeded simulations, run through `analyze`.

`python -m benchmarks.trust [EXPERIMENTS [PART ...]]`, where a part is looks, repeats, guardrails, faults or contests.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import repeating
from benchmarks.simulated import daily, guarded
from core import Results, Settings, analyze, read
from core.reading import check

TWO, FIVE, HOLDOUT, PILOT = [1, 1], [1] * 5, [1, 9], [9, 1]
SPLITS = {"2 variants": TWO, "5 variants": FIVE, "10/90": HOLDOUT, "90/10": PILOT}
KINDS = {
    "conversions, 5%": {"kind": "conversion"},
    "conversions, 0.2%": {"kind": "conversion", "base": 0.002},
    "event rate": {"kind": "rate"},
    "events, variance × 10.7, with sd": {"kind": "rate", "base": 0.5, "excess": 10.7},
    "events, variance × 2.3, days only": {"kind": "rate", "base": 0.5, "excess": 2.3, "give_sd": False},
    "events, variance × 10.7, days only": {"kind": "rate", "base": 0.5, "excess": 10.7, "give_sd": False},
    "waiting time": {"kind": "wait", "base": 60, "each_day": 100},
    "normal mean": {"kind": "mean", "base": 10, "each_day": 100},
    "skewed revenue": {"kind": "revenue", "base": 0.03},
    "skewed revenue, days only": {"kind": "revenue", "base": 0.03, "give_sd": False},
}
EXPORTS = {
    "users, events": repeating.page_views,
    "the same by day; they come on 9 days in 10": partial(repeating.returning, presence=0.9),
    "the same by day; they come on 1 day in 3": repeating.returning,
    "users, clicks": repeating.clicks,
    "users, orders": repeating.orders,
    "users, orders, revenue": repeating.revenue,
    "sessions, conversions": repeating.sessions,
}
TOLD = ["ship", "keep_control", "needs_answer", "check_data"]
UNSHRUNK = Settings(min_portfolio=1e6)  # realistic lifts never change a verdict, and take time


def watch(table: pd.DataFrame, settings: Settings = UNSHRUNK, *, named_control: bool = True) -> dict[str, float]:
    """Analyse the table as it stood on each day, and count what a daily visitor would have been told."""
    base = table["truth"].iloc[0]
    table = table if named_control else table.replace({"variant": {"control": "first"}})
    counts, truth = check(table.drop(columns="truth")), table.groupby("variant")["truth"].first()
    shipped = usual = np.zeros(table["experiment"].nunique(), bool)
    alarms, covered, past = [], [], []
    for day in np.unique(table["day"]):
        so_far = counts.table[counts.table["day"] <= day].reset_index(drop=True)
        results = analyze(replace(counts, table=so_far), settings)
        verdicts, rows = results.experiments["verdict"].to_numpy(), results.variants
        shipped = shipped | (verdicts == "ship")
        usual = usual | ((rows["p_beat_control"] >= 0.95).groupby(rows["experiment"], sort=False).any()).to_numpy()
        alarms.append((results.experiments["flags"].str.contains("srm|simpson")).mean())
        past.append(np.isin(verdicts, ["too_early", "check_data"], invert=True).mean())
        rows = rows[(~rows["verdict"].isin(["too_early", "check_data"])) & rows["estimate"].notna()]
        true = rows["variant"].map(truth).astype(float)
        inside = {
            "estimate": true.between(rows["estimate_lower"], rows["estimate_upper"]),
            "lift": (true / base - 1).between(rows["lift_lower"], rows["lift_upper"]).where(rows["lift"].notna()),
        }
        covered.append(pd.DataFrame(inside, dtype=float))
    coverage = pd.concat(covered).mean()
    return {
        "ship": shipped.mean(),
        "usual 95% rule": usual.mean(),
        "looks past too_early": float(np.mean(past)),
        "estimate covered": coverage["estimate"],
        "lift covered": coverage["lift"],
        "check_data, worst day": max(alarms),
    }


def looks(experiments: int) -> pd.DataFrame:
    """28 daily looks, with no true difference but in the last row."""
    rows = {
        (kind, split): watch(daily(experiments, shares, seed=seed, **options))
        for seed, (kind, options) in enumerate(KINDS.items())
        for split, shares in SPLITS.items()
    }
    rows["conversions, 5%, true +10%", "2 variants"] = watch(daily(2 * experiments, TWO, lift=0.1))
    return pd.DataFrame(rows).T


def shares_of_verdicts(results: Results) -> pd.Series:
    return results.experiments["verdict"].value_counts(normalize=True).reindex(TOLD, fill_value=0)


def repeats(experiments: int) -> pd.DataFrame:
    """One look at a file of totals that hide repeats, 4,000 people an arm. "answered" has said that they do."""
    rows = {}
    for headings, simulate in EXPORTS.items():
        for lift in (0, 0.35):
            counts = read(("export.csv", simulate(experiments, lift).to_csv(index=False).encode()))
            answers = {"metrics": {name: {"repeats": True} for name in counts.table["metric"].unique()}}
            answered = shares_of_verdicts(analyze(counts, UNSHRUNK.updated(answers)))[["ship", "check_data"]]
            unasked = shares_of_verdicts(analyze(counts, UNSHRUNK))
            rows[headings, f"{lift:+.0%}"] = pd.concat([unasked, answered.add_suffix(", answered")])
    return pd.DataFrame(rows).T


def guardrails(experiments: int) -> pd.DataFrame:
    """One look at a sure winner beside other metrics, which it leaves alone unless the row says otherwise."""
    worlds = {
        "1 guardrail": {"others": 1},
        "5 guardrails": {"others": 5},
        "20 guardrails": {"others": 20},
        "20 guardrails, one 25% worse": {"others": 20, "harm": 0.25},
        "20 with no role": {"others": 20, "role": None},
        "20 with no role, one 25% worse": {"others": 20, "role": None, "harm": 0.25},
    }
    tables = {name: guarded(experiments, **options) for name, options in worlds.items()}
    return pd.DataFrame({name: shares_of_verdicts(analyze(table, UNSHRUNK)) for name, table in tables.items()}).T


def faults(experiments: int) -> pd.DataFrame:
    """One look after 28 days, at healthy data and at data with a fault put in."""
    healthy = daily(experiments, TWO, lift=0.1)
    last_day = healthy["day"].eq(28) & healthy["variant"].eq("v1")
    early, late = (daily(experiments, TWO, lift=lift, each_day=5000) for lift in (0.35, -0.1))
    tables = {
        kind: daily(experiments, FIVE, seed=seed, **options) for seed, (kind, options) in enumerate(KINDS.items())
    }
    tables |= {
        "true +10%": healthy,
        "true +10%, silent on the last day": healthy.assign(conversions=healthy["conversions"].mask(last_day, 0)),
        "+35% for 10 days, then −10%": early.where(early["day"] <= 10, late),
    }
    rows = {}
    for name, table in tables.items():
        results = analyze(table.drop(columns="truth"), UNSHRUNK)
        flags = {flag: results.experiments["flags"].str.contains(flag).mean() for flag in ("outage", "reversed")}
        rows[name] = pd.concat([pd.Series(flags), shares_of_verdicts(results)])
    return pd.DataFrame(rows).T


def contests(experiments: int) -> pd.DataFrame:
    """28 daily looks at equal variants, where no control is named, or no metric is marked to decide."""
    tables = {f"{variants} variants": daily(experiments, [1] * variants) for variants in (2, 3, 5)}
    rows = {name: watch(table, named_control=False) for name, table in tables.items()}
    rows["revenue and purchases, neither marked"] = watch(daily(experiments, TWO, "shop", base=0.03))
    return pd.DataFrame(rows).T[["ship"]]


PARTS = {part.__name__: part for part in (looks, repeats, guardrails, faults, contests)}


def main(experiments: int = 4000, *parts: str) -> None:
    for part in map(PARTS.get, parts or PARTS):
        print(f"\n{part.__doc__} {experiments:,} simulated experiments a row.")
        print(part(experiments).map("{:.1%}".format).to_string(), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
