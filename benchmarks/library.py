"""`analyze` beside its peers and at several sizes, then every other feature of the library and the command line."""

import json
import os
import subprocess
import sys
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import core
from benchmarks.simulated import daily, totals
from core import analyze, read
from core.present.reports.page import to_html
from core.present.reports.workbook import to_xlsx
from tests import oracle

ROOT = Path(__file__).parents[1]
PEERS = {"bayesian_testing": ("bayesian-testing==0.10.0", "p_best"), "gbstats": ("gbstats==0.8.0", "p_beat_control")}
TIMED, CHECKED = 300, 40  # experiments on which a peer is timed, and on which both errors are measured
SEED = 2027


def seconds(work: Callable[[], object], repeat: int = 5) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeat))


def run_peer(name: str, setup: object, portfolio: list, function: str = "") -> tuple[float, list]:
    """Call a `function` of peers.py, by default the peer's namesake. Each peer pins an environment of its own."""
    command = [sys.executable, "-m", "uv", "run", "--quiet", "--isolated", "--no-project", "--with", PEERS[name][0]]
    command += ["--python", sys.base_prefix, "python", "-P", str(ROOT / "benchmarks" / "peers.py"), function or name]
    return json.loads(
        subprocess.run(
            command, input=json.dumps([setup, portfolio]), stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


def against_peers(table: pd.DataFrame, model: str, peers: list[str]) -> dict[str, dict[str, str]]:
    ours = seconds(lambda: analyze(table))
    results = analyze(table.assign(control=~table["experiment"].duplicated()))  # the peers take the first as control
    names = results.experiments["experiment"]
    by_name = table[table["experiment"].isin(names[:TIMED])].groupby("experiment", sort=False)
    portfolio = [arms.to_dict("records") for _, arms in by_name]
    sign, exact = -1 if model == "wait" else 1, {"p_best": [], "p_beat_control": []}
    for it in results.experiments.head(CHECKED).itertuples():
        control, *others = map(oracle.distribution, results.posteriors(it.experiment, it.metric).values())
        exact["p_best"] += list(oracle.best([control, *others], sign)[0])
        exact["p_beat_control"] += [np.nan] + [oracle.best([other, control], sign)[0][0] for other in others]
    rows = {}
    for peer in peers:
        taken, answers = run_peer(peer, model, portfolio)
        theirs, truth = taken * len(names) / len(portfolio), np.array(exact[PEERS[peer][1]])
        errors = (
            np.nanmax(np.abs(found[: len(truth)] - truth))
            for found in (results.variants[PEERS[peer][1]].to_numpy(), np.concatenate(answers))
        )
        rows[peer] = {"ours": f"{ours:.3f} s", "peer": f"{theirs:.1f} s", "ratio": f"{theirs / ours:.0f}×"}
        rows[peer] |= dict(zip(("our error", "peer's error"), map("{:.0e}".format, errors), strict=True))
    return rows


def peers() -> None:
    inputs = {
        f"{model}, 10,000 × 4": (totals(10_000, model=model, seed=SEED), model)
        for model in ("conversion", "rate", "wait", "mean")
    }
    if real := os.environ.get("BETABOARD_REAL_DATA"):
        counts = read(Path(real) / "upworthy.csv").table
        inputs["upworthy.csv"] = counts[["experiment", "variant", "visitors", "conversions"]], "conversion"
    rows = {
        (name, peer): row
        for name, (table, model) in inputs.items()
        for peer, row in against_peers(
            table, model, list(PEERS) if model == "conversion" else ["bayesian_testing"]
        ).items()
    }
    print(
        f"Peers are timed on {TIMED} experiments and scaled up. Errors are the worst in a probability, over {CHECKED}."
    )
    print(pd.DataFrame(rows).T.to_string())


def scaling() -> None:
    inputs = {
        f"{count:,} × {variants}": totals(count, variants, seed=SEED)
        for count, variants in [(1, 2), (1000, 4), (10_000, 4), (100_000, 4), (2000, 10), (2000, 100)]
    }
    inputs |= {"10,000 × 4, 1 to 100 visitors": totals(10_000, sizes=(0, 2), seed=SEED)}
    inputs |= {"10,000 × 4, 1 to 100 visitors, mean": totals(10_000, model="mean", sizes=(0, 2), seed=SEED)}
    inputs |= {"10,000 × 4, up to 10⁹ visitors": totals(10_000, sizes=(7, 9), seed=SEED)}
    inputs |= {
        f"{count:,} × 2 × 28 days": daily(count, [1, 1], seed=SEED).drop(columns="truth") for count in (500, 5000)
    }
    rows = {}
    for name, table in inputs.items():
        taken = seconds(lambda table=table: analyze(table), 3)
        tracemalloc.start()
        analyze(table)
        rows[name] = {
            "seconds": round(taken, 3),
            "MB allocated at peak": round(tracemalloc.get_traced_memory()[1] / 1e6, 1),
        }
        tracemalloc.stop()
    print(pd.DataFrame(rows).T.to_string())
    script = "import core; from benchmarks.simulated import totals; core.analyze(totals(10_000))"
    script += "; print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) // 1000)"
    if sys.platform == "linux":
        peak = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip()
        print(f"A whole process that analyses 10,000 × 4 peaks at {peak} MB.")


def features() -> None:
    rows = {}
    for count in (30, 5000):
        results = analyze(daily(count, [1, 1, 1], lift=0.05, seed=SEED).drop(columns="truth"))
        one, plan = results.only("test 7"), core.Plan(base_rate=0.03, daily_visitors=900, variants=3)
        works = {
            "one experiment picked out": lambda results=results: results.only("test 7"),
            "its history": one.history,
            "programme": lambda results=results: core.programme(results),
            "waiting costs": lambda results=results: core.waiting_costs(results),
            "learn a prior": lambda results=results: core.learn_prior(core.past_controls(results)),
            "plan a year, and its smallest lift": lambda plan=plan: (plan.chances(0.05), plan.smallest_lift(60)),
            "HTML report": lambda results=results: to_html(results),
            "workbook": lambda results=results: to_xlsx(results),
        }
        rows[f"{count:,} experiments"] = {name: seconds(work, 2) for name, work in works.items()}
    print("Seconds, with 3 variants and 28 days", pd.DataFrame(rows).round(3).to_string(), sep="\n")


def command_line() -> None:
    def run(*arguments: str) -> float:
        return seconds(
            lambda: subprocess.run([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.DEVNULL, check=True), 3
        )

    floor, rows = run("-c", "import pandas, scipy.special"), {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 10_000):
            totals(count, seed=SEED).to_csv(path := f"{folder}/{count}.csv", index=False)
            rows[f"{count:,} × 4"] = {
                form: run("-m", "core", "analyze", path, "--format", form) / floor for form in ("table", "csv", "json")
            }
    print(
        f"Command line, as a multiple of importing pandas and SciPy ({floor:.2f} s)",
        pd.DataFrame(rows).round(1).to_string(),
        sep="\n",
    )


def main() -> None:
    for part in (peers, scaling, features, command_line):
        part()


if __name__ == "__main__":
    main()
