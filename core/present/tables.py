"""Results as tables of text for people to read, the same on screens, in reports and in the terminal."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .. import wording
from ..analysis.health import CHECKS
from ..analysis.results import Results
from ..wording import EMPTY
from .labels import LABELS, VERDICTS, time_left


def decisions_first(experiments: pd.DataFrame) -> pd.DataFrame:
    """By verdict and, within one, the best supported gain first."""
    urgency = experiments["verdict"].map(list(VERDICTS).index).to_numpy(float)
    sure_gain = np.where(experiments["goal"] == "lower", -experiments["lift_upper"], experiments["lift_lower"])
    return experiments.iloc[
        np.lexsort((-sure_gain.astype(float), experiments["few_in_control"].to_numpy(bool), urgency))
    ]


ORDERS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "Decisions first": lambda rows: rows,
    "Largest lift": lambda rows: rows.sort_values(["few_in_control", "lift"], ascending=[True, False]),
    "Smallest lift": lambda rows: rows.sort_values(["few_in_control", "lift"]),
    "Surest leader": lambda rows: rows.sort_values("p_best", ascending=False, kind="stable"),
    "Soonest decision": lambda rows: rows.sort_values(["days_left_high", "days_left_low"]),
    "Name": lambda rows: rows.sort_values("experiment", key=lambda names: names.str.lower()),
    "Owner": lambda rows: rows.sort_values("owner", kind="stable"),
}
# The order that a click on a column's heading asks for.
ORDER_OF = {"Experiment": "Name", "Verdict": "Decisions first", "Chance best": "Surest leader", "Owner": "Owner"}
ORDER_OF |= {"Lift": "Largest lift", "Likely range": "Largest lift", "Health and notes": "Soonest decision"}


def headline(experiments: pd.DataFrame) -> str:
    tally = experiments["verdict"].value_counts().reindex(list(VERDICTS), fill_value=0)
    parts = {
        "to ship": tally["ship"],
        "to stop": tally["keep_control"] + tally["no_difference"],
        "with data to check": tally["check_data"],
        "to leave running": tally["keep_running"] + tally["too_early"],
        "ended without an answer": tally["inconclusive"],
    }
    told = [f"{number:,} {what}" for what, number in parts.items() if number]
    return f"{wording.plural(len(experiments), 'experiment')}{': ' * bool(told)}{', '.join(told)}."


def health(flags: str) -> str:
    return ", ".join(CHECKS[code][0] for code in flags.split(";")) if flags else "OK"


def portfolio(experiments: pd.DataFrame) -> pd.DataFrame:
    """One row an experiment. Lift is that of the winner, or else of the best variant other than control."""
    early = experiments["verdict"] == "too_early"
    table = pd.DataFrame(
        {
            "Experiment": experiments["experiment"],
            "Verdict": experiments["verdict"].map(LABELS),
            "Leader": experiments["leader"].mask(early).fillna(EMPTY).map(lambda name: wording.clipped(name, 22)),
            "Chance best": experiments["p_best"].mask(early).map(wording.chance),
            **{name: np.where(early, EMPTY, texts) for name, texts in _lifts(experiments).items()},
            "Health and notes": [_notes(it) for it in experiments.itertuples()],
            "Owner": experiments["owner"].fillna(""),
        },
        experiments.index,
    )
    return _without_empty(table, "Expect", "Owner")


def _notes(it: Any) -> str:
    """Whatever keeps a row from being read at face value."""
    notes = [health(it.flags) if it.flags else "", f"Hurts {it.guardrail}" if it.guardrail else ""]
    notes += ["Lower is better" * (it.goal == "lower"), time_left(it.days_left_low, it.days_left_high)]
    return " · ".join(filter(None, notes)) or "OK"


def variants(one: Results, metric: str) -> pd.DataFrame:
    """One row a variant, for one metric of one experiment."""
    rows = one.arms[one.arms["metric"] == metric]
    model, step = rows["model"].iloc[0], (rows["estimate_upper"] - rows["estimate_lower"]).min() / 2

    def amounts(column: str) -> pd.Series:
        return rows[column].map(lambda value: wording.amount(value, model, step))

    lifts = _lifts(rows)
    for i in np.flatnonzero(rows["lift"].isna() | rows["few_in_control"]):
        lifts["Likely range"][i] = difference_range(one, rows.index[i])
    table = pd.DataFrame(
        {
            "Variant": rows["variant"].mask(
                rows["is_control"] & rows["variant"].str.lower().ne("control"), rows["variant"] + " (control)"
            ),
            wording.SIZES[model]: rows["size"].map(wording.count),
            **(
                {}
                if model == "mean"
                else {"Conversions" if model == "conversion" else "Events": rows["total"].map(wording.count)}
            ),
            "Observed": amounts("observed"),
            "True value": (amounts("estimate_lower") + " to " + amounts("estimate_upper")).where(
                rows["estimate_lower"].notna(), EMPTY
            ),
            "Chance best": rows["p_best"].map(wording.chance),
            "Beats control": rows["p_beat_control"].map(wording.chance),
            **lifts,
            "Risk": list(map(wording.risk, rows["expected_loss"], rows["estimate"], rows["model"])),
        }
    )
    return _without_empty(table, "Expect")


def difference_range(one: Results, row: int) -> str:
    """The interval of an arm's plain difference from control, for when a percentage lift would mean little."""
    arm = one.arms.loc[row]
    if np.isnan(arm["p_beat_control"]):
        return EMPTY
    return " to ".join(wording.gap(end, arm["model"]) for end in one.difference_interval(row))


def scorecard(one: Results) -> pd.DataFrame:
    """Every metric against every variant. The first three columns describe the metric; the rest are variants."""
    arms, described = one.arms, one.variants
    marks = np.select(
        [
            arms["lacks"] > 0,
            arms["better"],
            arms["worse"],
            arms["guardrail"] & (1 - arms["p_beat_control"] >= one.settings.guardrail_bar),
        ],
        ["", "  ✓ better", "  ✗ worse", "  ! likely worse"],
        "",
    )
    values = pd.Series(list(map(wording.amount, arms["observed"], arms["model"])), arms.index)
    cells = (pd.Series(_lifts(arms)["Lift"], arms.index) + marks).mask(
        arms["is_control"] | arms["p_beat_control"].isna(), values
    )
    first = described.drop_duplicates("metric")
    grid = pd.DataFrame(cells.to_numpy().reshape(len(first), -1))
    names = arms["variant"].iloc[: grid.shape[1]]
    about = pd.DataFrame(
        {"Metric": first["metric"], "Role": first["role"].str.title(), "Better is": first["goal"].str.title()}
    )
    card = pd.concat([about.reset_index(drop=True), grid.set_axis([f"“{name}”" for name in names], axis=1)], axis=1)
    return card.iloc[
        np.argsort(first["role"].map(["primary", "guardrail", "secondary"].index).to_numpy(), kind="stable")
    ]


def problems(found: pd.DataFrame) -> pd.DataFrame:
    return found[["file", "line", "column", "problem", "fix"]].astype("str").fillna("").rename(columns=str.title)


def _lifts(rows: pd.DataFrame) -> dict[str, list[str]]:
    shown = rows[["lift", "lift_lower", "lift_upper", "realistic_lift"]].mask(
        rows["few_in_control"].astype(bool), axis=0
    )
    return {
        "Lift": list(map(wording.change, shown["lift"], rows["difference"], rows["model"])),
        "Likely range": list(map(wording.span, shown["lift_lower"], shown["lift_upper"])),
        "Expect": list(map(wording.lift, shown["realistic_lift"])),
    }


def _without_empty(table: pd.DataFrame, *optional: str) -> pd.DataFrame:
    return table.drop(columns=[name for name in optional if table[name].isin(["", EMPTY]).all()])
