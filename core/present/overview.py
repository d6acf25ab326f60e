"""What is said of one experiment beside its verdict."""

from dataclasses import dataclass

import pandas as pd

from .. import wording
from ..analysis.health import CHECKS
from ..analysis.results import Results
from ..models import MODELS
from . import tables


@dataclass(frozen=True)
class KeyFigures:
    """The challenger's effect and the leader's risk. What is withheld is empty."""

    label: str
    effect: str
    likely: str
    expect: str
    expect_range: str
    risk_label: str
    risk: str


def facts(one: Results) -> list[str]:
    it = next(one.experiments.itertuples())
    found = [f"{wording.count(it.sample_size)} {MODELS[it.model].size_title.lower()}"]
    found += [wording.plural(it.days, "day")] if pd.notna(it.days) else []
    if pd.notna(it.last_date):
        found.append(f"{'ended' if it.status == 'ended' else 'data to'} {wording.day(it.last_date)}")
    if one.split["allocation"].nunique() > 1:
        found.append(f"planned split {wording.plan(one.split['planned'])}")
    return found + [wording.clipped(text, 300) for text in (it.owner, it.description) if pd.notna(text)]


def check_title(code: str) -> str:
    return CHECKS[code][0]


def key_figures(one: Results, metric: str) -> KeyFigures | None:
    """None where there is too little data for a lift to mean much."""
    it = next(one.experiments.itertuples())
    arms = {arm.variant: arm for arm in one.arms[one.arms["metric"] == metric].itertuples()}
    arm, leader = arms[it.challenger], arms.get(it.leader)
    if arm.lacks:
        return None
    plain = arm.few_in_control or pd.isna(arm.lift)
    expected = not plain and pd.notna(arm.realistic_lift)
    risky = leader and not it.guardrail and it.verdict != "check_data"
    return KeyFigures(
        f"{'Change with' if plain else 'Lift of'} {wording.quoted(arm.variant)}",
        wording.gap(arm.difference, arm.model) if plain else wording.lift(arm.lift),
        tables.difference_range(one, arm.Index) if plain else wording.span(arm.lift_lower, arm.lift_upper),
        wording.lift(arm.realistic_lift) if expected else "",
        wording.span(arm.realistic_lower, arm.realistic_upper) if expected else "",
        f"Risk of choosing {wording.quoted(leader.variant)}" if leader and risky else "",
        wording.risk(leader.expected_loss, leader.estimate, leader.model) if leader and risky else "",
    )
