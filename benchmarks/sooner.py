"""What a plan costs in false winners and gains in days: seeded simulations, run through `analyze`.

`python -m benchmarks.sooner [EXPERIMENTS [PART ...]]`, where a part is days, margins or years.
"""

import sys
from itertools import count

import numpy as np
import pandas as pd

from benchmarks.library import run_peer
from benchmarks.simulated import daily
from benchmarks.trust import FIVE, KINDS, TWO, UNSHRUNK
from core import Plan, analyze
from core.analysis.bar import boundary
from core.domain.experiment import Protocol

YEAR, MONTH, LIKELY = 365, 28, 0.8
LENGTHS = {"7 days": 7, "28 days": 28, "90 days": 90, "180 days": 180, "open-ended": 0}
TOTALS, SIZES = ["conversions", "events", "ratio_total", "mean"], ["ratio_base", "visitors", "exposure", "total_time"]
RATIO = {"order value, a ratio": {"kind": "ratio", "base": 60}}
AT_ONCE = 500  # experiments of a year each
BASE, EACH_DAY, LIFT = 0.05, 1100, 0.1
# Its interval is two-sided, so an alpha of 0.1 is one-sided at 5%. That of a difference clears zero before a lift's.
TUNED = {"alpha": 0.1, "difference_type": "absolute"}
SEQUENTIAL = {"gbstats, sequential, defaults": {}} | {
    f"gbstats, tuned to {days} days": TUNED | {"sequential_tuning_parameter": 2 * EACH_DAY * days}
    for days in (14, 28, 56)
}


def first_calls(table: pd.DataFrame, last_day: int, **plan: float) -> pd.DataFrame:
    """Each experiment's first call under this `plan`, and its `day`, for someone who looks daily and then acts."""
    table, calls = table.drop(columns="truth"), []
    settings = UNSHRUNK.updated({"experiments": dict.fromkeys(table["experiment"].unique(), plan)})
    for day in range(1, last_day + 1):
        rows = analyze(table[table["day"] <= day], settings).experiments
        called = rows[rows["verdict"].isin(["ship", "keep_control", "no_difference", "inconclusive"])]
        calls.append(called[["experiment", "verdict"]].assign(day=day))
        table = table[~table["experiment"].isin(called["experiment"])]
        if table.empty:
            break
    return pd.concat(calls)


def days(experiments: int) -> pd.DataFrame:
    """5% convert, each of two arms gets 1,100 visitors a day, and one is truly 10% better. Looks are daily."""
    experiments *= 2
    better, alike = (daily(experiments, TWO, lift=lift, days=70) for lift in (LIFT, 0))

    def wins(table: pd.DataFrame, last_day: int, length: int = 0) -> pd.Series:
        calls = first_calls(table[table["day"] <= last_day], last_day, planned_days=length)
        return calls.loc[calls["verdict"] == "ship", "day"]

    def shortest_plan(table: pd.DataFrame, variance_left: float = 1) -> int:
        """The search starts a little under what `Plan` says, where the chance must still fall short."""
        start = Plan(base_rate=BASE, daily_visitors=2 * EACH_DAY, variance_left=variance_left).days_needed(LIFT) - 2
        length = next(each for each in count(start) if len(wins(table, each, each)) >= LIKELY * experiments)
        assert length > start
        return length

    def row(false: pd.Series, true: pd.Series, needed: int | None = None) -> dict[str, str]:
        return {
            "false winners by day 28": f"{(false <= MONTH).sum() / experiments:.1%}",
            "found by day 28": f"{(true <= MONTH).sum() / experiments:.1%}",
            "days to find it 4 times in 5": str(needed or np.sort(true)[int(LIKELY * experiments) - 1]),
        }

    rows = {"planned": row(wins(alike, MONTH, MONTH), wins(better, MONTH, MONTH), shortest_plan(better))}
    rows["open-ended"] = row(wins(alike, MONTH), wins(better, 45))
    for left in (0.7, 0.35):
        null, lifted = (_with_history(experiments, lift, left) for lift in (0, LIFT))
        name = f"planned, where history leaves {left:.0%} of the variance"
        rows[name] = row(wins(null, MONTH, MONTH), wins(lifted, MONTH, MONTH), shortest_plan(lifted, left))
    for name, config in SEQUENTIAL.items():
        rows[name] = row(_sequential(alike[alike["day"] <= MONTH], config), _sequential(better, config))
    return pd.DataFrame(rows).T


def _with_history(experiments: int, lift: float, variance_left: float) -> pd.DataFrame:
    """The same conversions as a normal mean whose variance is scaled, which is what adjusting makes of them."""
    table = daily(experiments, TWO, "mean", lift=lift)
    scale = np.sqrt(variance_left * table["truth"] * (1 - table["truth"])) / BASE
    return table.assign(mean=table["truth"] + scale * (table["mean"] - table["truth"]), sd=scale * table["sd"])


def _sequential(table: pd.DataFrame, config: dict[str, object]) -> pd.Series:
    """The first day on which gbstats' interval is above zero, in the experiments that have one."""
    totals = table[["visitors", "conversions"]].to_numpy().reshape(-1, table["day"].max(), 4).cumsum(axis=1)
    _, answers = run_peer("gbstats", config, totals.tolist(), "gbstats_sequential")
    return pd.Series(answers, dtype="Int64").dropna().astype(int)


def margins(experiments: int) -> pd.DataFrame:
    """First calls on a migration: 42% convert, each arm gets 14,000 visitors a day, and the plan is for 28 days."""
    rows = {}
    for lift in (0, -0.01, -0.02):
        table = daily(experiments, TWO, base=0.42, each_day=14_000, lift=lift)
        for name, plan in {"no margin": {}, "margin 1%": {"margin": 0.01}}.items():
            verdicts = first_calls(table, MONTH, planned_days=MONTH, **plan)["verdict"]
            rows[f"true {lift:+.0%}", name] = verdicts.value_counts() / experiments
    return pd.DataFrame(rows).T.fillna(0).map("{:.1%}".format)


def years(experiments: int) -> pd.DataFrame:
    """Ever told to ship in a year of daily looks, with no true difference. The data goes on after a plan has ended."""
    rows = {}
    for seed, (kind, options) in enumerate((KINDS | RATIO).items()):
        for split, shares in {"2 variants": TWO, "5 variants": FIVE}.items():
            shipped = pd.Series(0, LENGTHS)
            for start in range(0, experiments, AT_ONCE):
                size = min(AT_ONCE, experiments - start)
                table = daily(size, shares, days=YEAR, seed=1000 * start + seed, **options).drop(columns="truth")
                shipped += [ever_shipped(table, length).sum() for length in LENGTHS.values()]
            rows[kind, split] = shipped / experiments
            print(kind, split, *map("{:.1%}".format, rows[kind, split]), sep="  ", file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).T
    return pd.concat([table, pd.concat({"all": table.groupby(level=1).mean()})]).map("{:.1%}".format)


def ever_shipped(table: pd.DataFrame, length: int, slack: float = 0.3) -> np.ndarray:
    """For each experiment. To save time, a look is analysed only if a rough score comes near that day's bar.

    The `slack` is in standard errors. Early looks get more, since their own estimate of the variance may be far off.
    """
    last_day, variants = table["day"].max(), table["variant"].nunique()
    day, planned = np.arange(1, last_day + 1), length or np.nan
    bar = boundary(Protocol(planned, planned), variants, UNSHRUNK).score(day)
    near = (_rough_scores(table, last_day, variants) >= bar - slack - 10 / day) & (day >= UNSHRUNK.min_days)
    shipped, settings = np.zeros(len(near), bool), UNSHRUNK.updated({"planned_days": length})
    for first in range(0, last_day, 14):
        experiment, later = np.nonzero(near[:, first : first + 14] & ~shipped[:, None])
        if len(experiment):
            sizes = (first + later + 1) * variants
            look = np.repeat(np.arange(len(sizes)), sizes)
            rows = experiment[look] * last_day * variants + np.arange(len(look)) - (sizes.cumsum() - sizes)[look]
            verdicts = analyze(table.iloc[rows].assign(experiment=look), settings).experiments
            shipped[experiment[verdicts.loc[verdicts["verdict"] == "ship", "experiment"].astype(int)]] = True
    return shipped


def _rough_scores(table: pd.DataFrame, last_day: int, variants: int) -> np.ndarray:
    """By experiment and day: the best variant's lead over control, by the daily spread of all the experiments."""
    total, size = (table.filter(names).iloc[:, 0] for names in (TOTALS, SIZES))
    values = (total if "mean" in table else total / size).to_numpy().reshape(-1, last_day, variants)
    sums = values.cumsum(axis=1)
    return (sums[..., 1:].max(axis=2) - sums[..., 0]) / (values.std() * np.sqrt(2 * np.arange(1, last_day + 1)))


PARTS = {part.__name__: part for part in (days, margins, years)}


def main(experiments: int = 4000, *parts: str) -> None:
    for part in map(PARTS.get, parts or PARTS):
        print(f"\n{part.__doc__}", part(experiments).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
