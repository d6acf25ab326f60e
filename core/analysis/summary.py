"""One row for each experiment: its verdict, the reason, and the figures behind it."""

import numpy as np
import pandas as pd

from ..domain.settings import Settings
from ..inference.groups import Array, Groups
from ..present.reasons import Facts, reason
from ..wording import clipped, quoted
from .forecast import days_to_decision
from .sums import control_rows
from .verdicts import CHECK_DATA, CODES, KEEP_RUNNING, LACKS, SHIP, TOO_EARLY

OF_CHALLENGER = ["p_beat_control", "lift", "lift_lower", "lift_upper", "difference", "few_in_control"]
OF_CHALLENGER += ["realistic_lift", "realistic_lower", "realistic_upper", "p_no_better"]
COLUMNS = [
    "experiment",
    "verdict",
    "reason",
    "winner",
    "flags",
    "guardrail",
    "metric",
    "model",
    "goal",
    "control",
    "leader",
    "p_best",
]
COLUMNS += ["challenger", *OF_CHALLENGER, "variants", "sample_size", "days", "days_left_low", "days_left_high"]
COLUMNS += [
    "daily_cost",
    "last_date",
    "status",
    "owner",
    "description",
    "control_assumed",
    "metric_assumed",
    "goal_assumed",
]


def summarise(
    arms: pd.DataFrame, checks: pd.DataFrame, verdict: Array, chosen: Array, failed: Array, settings: Settings
) -> pd.DataFrame:
    """Leader and challenger are the winner. Without one, they are the likeliest best, and the best but control."""
    experiments, metrics = Groups(arms["e"].to_numpy()), Groups(arms["m"].to_numpy())
    p_best = np.where(arms["primary"], arms["p_best"], np.nan)
    leader = np.where(experiments.any(p_best >= 0), experiments.argmax(p_best), -1)
    others = (np.arange(len(arms)) != chosen[experiments.of]) & ~arms["is_control"].to_numpy() & (failed < 0)
    rival = experiments.argmax(np.where(others, p_best, np.nan))
    rival = np.where(others[rival] & (p_best[rival] >= settings.rival), rival, -1)
    guardrail = failed[chosen]
    passed_over = np.where((failed[leader] >= 0) & (leader != chosen), leader, -1)
    leader = np.where(verdict == SHIP, chosen, leader)

    def take(name: str, rows: Array) -> pd.Series:
        return pd.Series(arms[name].array.take(rows, allow_fill=bool((rows < 0).any())), copy=False)

    def total(values: pd.Series) -> Array:
        return metrics.sum(np.nan_to_num(values.to_numpy()))[metrics.of[chosen]]

    own = ["experiment", "metric", "model", "status", "owner", "description", "control_assumed", "metric_assumed"]
    table = pd.DataFrame(
        {name: take(name, chosen) for name in [*own, *OF_CHALLENGER, "days", "bar", "better", "worse"]}
        | {name: take(name, leader) for name in ("p_best", "estimate", "expected_loss")}
        | {
            "verdict": pd.array(CODES, "str").take(verdict),
            "winner": take("variant", np.where(verdict == SHIP, chosen, -1)),
            "challenger": take("variant", chosen),
            "leader": take("variant", leader),
            "control": take("variant", control_rows(arms, metrics)[chosen]),
            "goal": pd.array(["higher", "lower"], "str").take((arms["sign"].to_numpy()[chosen] < 0).astype(int)),
            "goal_assumed": arms["goal"].isna().to_numpy()[chosen],
            "caution": _joined(
                checks.loc[checks["code"].isin(["drift", "large_lift"]), "message"], checks["e"], " ", len(chosen)
            ),
            "variants": metrics.sizes[metrics.of[chosen]],
            "sample_size": total(arms["size"]),
            "last_date": pd.to_datetime(take("last_time", chosen).where(take("dated", chosen)), unit="D"),
            "daily_cost": total(arms["pace"] * arms["expected_loss"]),
            "flags": _joined(checks["code"], checks["e"], ";", len(chosen)),
            "fault": _joined(checks.loc[checks["blocks"], "message"], checks["e"], " ", len(chosen)),
            "also": _other_metrics(arms, guardrail, verdict, len(chosen)),
            "rival": take("variant", rival).fillna(""),
            "passed_over": take("variant", passed_over).fillna(""),
            "guardrail": take("metric", guardrail).fillna(""),
            "p_harm": 1 - take("p_beat_control", guardrail),
            "lacks": pd.array(LACKS, "str").take(arms["lacks"].to_numpy()[chosen]),
        },
        copy=False,
    )
    running = table["days"].notna() & table["status"].ne("ended")
    table["daily_cost"] = table["daily_cost"].where(running & table["model"].ne("wait"))
    left = np.full((2, len(table)), np.nan)
    if (undecided := (running & table["p_beat_control"].notna()).to_numpy() & (verdict == KEEP_RUNNING)).any():
        left[:, undecided] = days_to_decision(arms.iloc[chosen[undecided]], settings)
    table["days_left_low"], table["days_left_high"] = left

    facts = zip(*(table[name].to_numpy(object).tolist() for name in Facts._fields), strict=True)
    table["reason"] = pd.array([reason(it, settings) for it in map(Facts._make, facts)], "str")
    return table[COLUMNS]


def _joined(texts: pd.Series, owners: pd.Series, separator: str, length: int) -> pd.Series:
    """Each numbered owner's texts in one, or "". They come sorted by owner."""
    joined = np.full(length, "", object)
    if len(texts):
        owner = owners[texts.index].to_numpy()
        groups = Groups(owner)
        pieces = texts.to_numpy(object) + np.where(np.roll(owner, -1) == owner, separator, "").astype(object)
        pieces[-1] = texts.iloc[-1]
        joined[owner[groups.first]] = np.add.reduceat(pieces, groups.first)
    return pd.Series(joined, dtype="str")


def _other_metrics(arms: pd.DataFrame, told: Array, verdict: Array, length: int) -> pd.Series:
    """Sentences on the other metrics with a decisive result, unless the reason has already told of them."""
    decisive = (
        (arms["better"] | arms["worse"]) & ~arms["primary"] & (arms["lacks"] == 0) & ~arms.index.isin(told[told >= 0])
    )
    decisive &= ~np.isin(verdict, [CHECK_DATA, TOO_EARLY])[arms["e"]]
    if not decisive.any():
        return pd.Series([""] * length, dtype="str")
    found = arms.loc[decisive, ["e", "m", "v", "metric", "variant", "better"]].drop_duplicates(["m", "better"])
    found = found.sort_values(["v", "better"], kind="stable")
    sentence = (2 * found["v"] + found["better"]).rename("sentence")
    metrics = _joined(found["metric"].map(clipped), sentence, ", ", 2 * arms["v"].max() + 2)
    found = found.assign(metrics=metrics.to_numpy()[sentence])[~sentence.duplicated()]
    texts = [
        f" {quoted(it.variant)} is clearly {'better' if it.better else 'worse'} on {it.metrics}."
        for it in found.itertuples()
    ]
    return _joined(pd.Series(texts, found.index, "str"), found["e"], "", length)
