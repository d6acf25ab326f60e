"""Whatever counts come in, nothing crashes, warns or says "nan", and the figures are coherent."""

import json
import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Settings, analyze, ledger, programme, waiting_costs
from core.present import tables
from core.present.charts import experiment, portfolio
from core.present.charts.evidence import evidence
from core.present.labels import VERDICTS
from core.present.reports import text


def awkward(seed):
    rng, parts = np.random.default_rng(seed), []
    for name in range(3):
        shape = [
            [f"v{i}" for i in range(rng.choice([2, 3, 6]))],
            range(rng.choice([1, 2, 9])),
            ["x", "y"][: rng.choice([1, 2])],
        ]
        grid = pd.MultiIndex.from_product(shape, names=["variant", "day", "segment"]).to_frame(index=False)
        size = np.round(10 ** rng.uniform(0, rng.choice([0.5, 2, 8]), rng.choice([1, len(grid)]))) * (
            rng.random(len(grid)) > rng.choice([0, 0.3])
        )
        for metric in rng.choice(4, rng.choice([1, 2]), replace=False):
            hits = rng.binomial(size.astype(int), rng.choice([0, 0.01, 0.5, 1]))
            mean = {"visitors": size, "mean": rng.normal(rng.choice([0, 5]), rng.choice([0, 1]), len(grid))}
            outcome = [
                {"visitors": size, "conversions": hits},
                {"exposure": size, "events": hits},
                {"total_time": size, "events": hits},
                mean | {"sd": rng.choice([0, 1, 50, np.nan])},
            ][metric]
            labels = {"goal": rng.choice(["higher", "lower"]), "role": rng.choice(["guardrail", None])}
            part = grid.assign(
                experiment=f"e{name}", metric=f"m{metric}", status=["running", "ended"][name % 2], **labels, **outcome
            )
            parts.append(part.drop(columns=[key for key in ("day", "segment") if grid[key].nunique() == 1]))
    return pd.concat(parts).assign(cumulative=False, any_split=rng.random() < 0.6)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_any_counts_give_coherent_results_and_words(seed):
    plans = {"e0": {"planned_days": 7, "margin": 0.05 * (seed % 2), "control": "v0"}, "e2": {"planned_days": 8}}
    worths = {f"m{metric}": {"worth": 3} for metric in range(4)}
    results = analyze(awkward(seed), Settings(experiments=plans, metrics=worths) if seed % 3 else None)
    rows = results.variants
    totals = rows.groupby(["experiment", "metric"])["p_best"].sum(min_count=1).dropna()
    assert np.allclose(totals.astype(float), 1, atol=1e-6)
    assert not (rows["p_best"] > rows["p_beat_control"] + 1e-6).any()
    assert not ((rows["lift_lower"] > rows["lift"]) | (rows["lift"] > rows["lift_upper"])).any()
    assert set(results.experiments["verdict"]) <= set(VERDICTS)
    if results.experiments.empty:
        return
    json.loads(text.to_json(results, "history"))
    assert programme(results)["experiments"].sum() == len(results.experiments)
    assert not (waiting_costs(results)["daily_cost"] < 0).any()
    assert len(ledger(results)) == results.experiments["verdict"].eq("ship").sum()
    assert not (rows["yearly_lower"] > rows["yearly_upper"]).any()
    words, figures = [text.to_table(results).decode(), text.to_chat(results)], [portfolio.lifts(results.experiments)]
    for name in results.experiments["experiment"]:
        one = results.only(name)
        words.append(tables.scorecard(one).to_string())
        figures += [evidence(one, check.code, check.Index)[1] for check in one.checks.itertuples()]
        for metric in one.variants["metric"].unique():
            words.append(tables.variants(one, metric).to_string())
            figures += [experiment.posterior_curves(one, metric), experiment.chances(one, metric)]
            figures += [experiment.by_segment(one, one.segments(metric), metric)]
            figures += experiment.over_time(one, one.history(metric), metric).values()
    for figure in filter(None, figures):
        json.dumps(figure.spec(plain=True), allow_nan=False)
        words.append(figure.alt)
    assert not re.findall(r".{0,60}\b(?:nan|inf|None)\b.{0,30}", "\n".join(words), re.IGNORECASE)
