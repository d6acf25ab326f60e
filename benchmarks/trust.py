"""How often verdicts mislead someone who looks every day: seeded simulations, run through `analyze`."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.simulated import daily
from core import Settings, analyze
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
UNSHRUNK = Settings(min_portfolio=1e6)  # realistic lifts never change a verdict, and take time


def watch(table: pd.DataFrame, settings: Settings = UNSHRUNK) -> dict[str, float]:
    """Analyse the table as it stood on each day, and count what a daily visitor would have been told."""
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
            "lift": (true / truth["control"] - 1)
            .between(rows["lift_lower"], rows["lift_upper"])
            .where(rows["lift"].notna()),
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


def main(experiments: int = 4000, only: str = "") -> None:
    rows = {
        (kind, split): watch(daily(experiments, shares, seed=seed, **options))
        for seed, (kind, options) in enumerate(KINDS.items())
        for split, shares in SPLITS.items()
        if only in kind
    }
    rows["conversions, 5%, true +10%", "2 variants"] = watch(daily(2 * experiments, TWO, lift=0.1))
    print(f"{experiments:,} simulated experiments a row, 28 daily looks, no true difference but in the last row.")
    print(pd.DataFrame(rows).T.map("{:.1%}".format).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
