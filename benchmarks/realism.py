"""Whether realistic lifts, predicted false winners and plans come true."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.simulated import daily
from core import Plan, Settings, analyze, programme, read


def upworthy() -> None:
    """Pick winners on a random half of each headline's impressions, and measure them on the other half."""
    path = Path(os.environ["BETABOARD_REAL_DATA"]) / "upworthy.csv"
    results = analyze(counts := read(path), Settings(metrics={"clicks": {"repeats": False}}))
    healthy = results.experiments.loc[results.experiments["verdict"] != "check_data", "experiment"]
    source = pd.read_csv(path, dtype={"clickability_test_id": "str"}).groupby("clickability_test_id")
    alike = source[["headline", "eyecatcher_id"]].nunique(dropna=False).max(axis=1).loc[lambda kinds: kinds == 1].index
    same = results.experiments[results.experiments["experiment"].isin(alike.intersection(healthy))]
    print(
        f"Upworthy, one headline and image: {same['verdict'].eq('ship').mean():.1%} of {len(same)} healthy tests ship"
    )

    table = counts.table.loc[
        counts.table["experiment"].isin(healthy), ["experiment", "variant", "visitors", "conversions"]
    ]
    table = table.assign(control=~table["experiment"].duplicated())  # so that a lift is over an arm chosen blindly
    visitors, conversions = table["visitors"].to_numpy(int), table["conversions"].to_numpy(int)
    rows = []
    for seed in range(10):
        hits = np.random.default_rng(seed).hypergeometric(conversions, visitors - conversions, visitors // 2)
        picked = analyze(table.assign(visitors=visitors // 2, conversions=hits)).variants
        other = analyze(table.assign(visitors=visitors - visitors // 2, conversions=conversions - hits)).variants
        logs = np.log1p(
            pd.DataFrame(
                {"measured": picked["lift"], "realistic": picked["realistic_lift"], "other half": other["lift"]}
            )
        )
        leads = picked["p_beat_control"] == picked.groupby("experiment")["p_beat_control"].transform("max")
        rules = {
            "ship": picked["variant"] == picked["winner"],
            "usual 95% rule": leads & (picked["p_beat_control"] >= 0.95),
        }
        rows += [
            {"rule": rule, "winners": won.sum()} | logs[won].dropna().mean().to_dict() for rule, won in rules.items()
        ]
    means = pd.DataFrame(rows).groupby("rule").mean()
    means["realistic / other half"] = means["realistic"] / means["other half"]
    print("Upworthy, winners' mean log lift, averaged over 10 random splits", means.round(3).to_string(), sep="\n")


def false_winners(repeats: int = 10) -> None:
    """Portfolios of 5,000 in which some variants are exactly control, and the rest differ by a random amount."""
    worlds = {
        "80% null": (0.8, 0.15),
        "50% null": (0.5, 0.08),
        "no nulls, small lifts": (0, 0.03),
        "95% null": (0.95, 0.2),
    }
    rows = {}
    for name, (null, scale) in worlds.items():
        for bar in (0.995, 0.95):
            found = np.zeros(3)
            for seed in range(repeats):
                rng = np.random.default_rng(seed)
                visitors = np.repeat(10 ** rng.uniform(3.5, 4.7, 5000), 2).astype(int)
                rates = 0.05 * np.exp(np.repeat(rng.random(5000) >= null, 2) * rng.normal(0, scale, 10_000))
                table = {
                    "experiment": np.arange(10_000) // 2,
                    "variant": np.tile(["A", "B"], 5000),
                    "visitors": visitors,
                }
                results = analyze(
                    pd.DataFrame(table | {"conversions": rng.binomial(visitors, rates)}), Settings(bar=bar)
                )
                won = results.experiments["verdict"].eq("ship").to_numpy()
                found += (
                    won.sum(),
                    (won & (rates[1::2] <= rates[::2])).sum(),
                    programme(results)["false_winners"].iloc[0],
                )
            rows[name, bar] = found / repeats
    print(
        "False winners in a simulated portfolio",
        pd.DataFrame(rows, ["winners", "true", "predicted"]).T.round(1),
        sep="\n",
    )


def first_calls(table: pd.DataFrame) -> pd.Series:
    """By day, the share of experiments that have had a call."""
    called, shares = False, {}
    for day in np.unique(table["day"]):
        verdicts = analyze(table[table["day"] <= day].drop(columns="truth"), Settings(min_portfolio=1e6)).experiments[
            "verdict"
        ]
        called = called | verdicts.isin(["ship", "keep_control", "no_difference"])
        shares[day] = called.mean()
    return pd.Series(shares)


def plans() -> None:
    cases = [(0.05, 1100, 2, 0.1), (0.2, 300, 4, 0.12), (0.005, 400, 2, 0.5), (0.1, 20_000, 3, 0.01), (0.5, 20, 2, 0.2)]
    for base, each_day, variants, lift in cases:
        simulated = first_calls(daily(4000, [1] * variants, each_day=each_day, base=base, lift=lift))
        plan = Plan(base_rate=base, daily_visitors=each_day * variants, variants=variants).chances(lift, 28)
        gap = np.abs(plan["decision"].to_numpy() - simulated.to_numpy()).max()
        print(
            f"Plan at {base:.1%}, {variants} × {each_day:,} a day, {lift:+.0%}: "
            f"{plan['decision'].iloc[-1]:.1%} by day 28, "
            f"simulated {simulated.iloc[-1]:.1%}; largest gap on any day {100 * gap:.1f} points"
        )


def main() -> None:
    if "BETABOARD_REAL_DATA" in os.environ:
        upworthy()
    else:
        print("Upworthy is skipped: set BETABOARD_REAL_DATA.")
    false_winners()
    plans()


if __name__ == "__main__":
    main()
