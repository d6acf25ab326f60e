"""What is said of one experiment beside its verdict."""

from dataclasses import dataclass

import pandas as pd

from .. import wording
from ..analysis.health import CHECKS
from ..analysis.results import Results
from ..domain.experiment import Status
from ..domain.verdict import Verdict
from ..models import MODELS
from . import tables
from .plans import plan_facts
from .shown import effects, risk, shown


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
    it, planned = next(one.experiments.itertuples()), one.splits["planned"]
    found = [f"{wording.count(it.sample_size)} {MODELS[it.model].size_title.lower()}"]
    if pd.notna(it.days):
        found.append(wording.plural(it.days, "day"))
    if pd.notna(it.last_date):
        found.append(f"{'ended' if it.status == Status.ENDED else 'data to'} {wording.day(it.last_date)}")
    if planned.nunique() > 1:
        found.append(f"planned split {wording.plan(planned)}")
    found += plan_facts(it)
    return found + [wording.clipped(text, 300) for text in (it.owner, it.description) if pd.notna(text)]


def check_title(code: str) -> str:
    return CHECKS[code].title


def key_figures(one: Results, metric: str) -> KeyFigures | None:
    """None where there is too little data for a lift to mean much."""
    it = next(one.experiments.itertuples())
    rows = shown(one.variants[one.variants["metric"] == metric])
    rows = rows.assign(effect=effects(rows), likely=tables.likely_ranges(one, rows))
    arms = {arm.variant: arm for arm in rows.itertuples()}
    arm, leader = arms[it.challenger], arms.get(it.leader)
    if arm.too_little:
        return None

    expect = expect_range = risk_label = loss = ""
    if pd.notna(arm.realistic_lift):
        expect, expect_range = wording.lift(arm.realistic_lift), wording.span(arm.realistic_lower, arm.realistic_upper)
    if (
        leader and not it.guardrail and it.verdict not in (Verdict.CHECK_DATA, Verdict.NEEDS_ANSWER)
    ):  # else it would contradict the verdict
        risk_label = f"Risk of choosing {wording.quoted(leader.variant)}"
        loss = risk(leader.expected_loss, leader.estimate, MODELS[leader.model])
    label = f"{'Lift of' if pd.notna(arm.lift) else 'Change with'} {wording.quoted(arm.variant)}"
    return KeyFigures(label, arm.effect, arm.likely, expect, expect_range, risk_label, loss)
