"""An analysis as the tables that docs/library.md describes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..analysis.health import CHECKS
from ..analysis.money import valued_arms
from ..analysis.results import Results
from ..analysis.run import Analysis
from ..batch import NONE
from ..domain.counts import PROBLEM_COLUMNS, conform
from ..domain.problem import Problem
from ..domain.settings import Settings
from ..domain.verdict import Flag, Verdict
from ..inference.groups import Array
from .facts import joined
from .questions import COLUMNS as QUESTION_COLUMNS
from .questions import question_table
from .reasons import reasons
from .record import RECORD

REALISTIC = ["realistic_lift", "realistic_lower", "realistic_upper", "p_no_better"]
EFFECT = ["lift", "lift_lower", "lift_upper", "difference"]
YEARLY = ["yearly_value", "yearly_lower", "yearly_upper"]
VARIANT_COLUMNS = [
    *("experiment", "metric", "variant", "is_control", "sample_size", "observed"),
    *("estimate", "estimate_lower", "estimate_upper", "estimate_variance", "p_best", "p_beat_control"),
    *("expected_loss", *EFFECT, *REALISTIC, "model", "goal", "role", "verdict", "winner", "flags"),
    *("total", "few_in_control", "too_little", "variance_left"),
    *(*YEARLY, "yearly_claimed"),
]
OF_CHALLENGER = ["p_beat_control", *EFFECT, "few_in_control", *REALISTIC]
EXPERIMENT_COLUMNS = [
    *("experiment", "verdict", "reason", "winner", "flags", "guardrail", "metric", "model", "goal", "control"),
    *("leader", "p_best", "challenger", *OF_CHALLENGER, "variants", "sample_size", "days"),
    *("days_left_low", "days_left_high", "daily_cost", "last_date", "status", "owner", "description"),
    *("hypothesis", "tags", "link", "planned_days", "planned_end", "plan_ended", "margin"),
    *("chance", "needed", "days_to_call", "call_date", "valued_metric", *YEARLY),
    *("control_assumed", "metric_assumed", "goal_assumed", "too_little", *RECORD),
]
CHECK_COLUMNS = ["experiment", "code", "blocks", "message", "fix"]


def empty_results(problems: pd.DataFrame, settings: Settings) -> Results:
    headers = VARIANT_COLUMNS, EXPERIMENT_COLUMNS, CHECK_COLUMNS, QUESTION_COLUMNS
    variants, experiments, checks, questions = (pd.DataFrame(columns=header) for header in headers)
    return Results(variants, experiments, checks, questions, problems, settings)


def tabulate(analysis: Analysis, problems: pd.DataFrame, unmatched: list[Problem], settings: Settings) -> Results:
    by_arm = _by_arm(analysis)
    experiments = _table(_by_experiment(analysis, by_arm, settings), EXPERIMENT_COLUMNS)
    experiment_id = analysis.measured.arms.metric.experiment_id
    for name in ("experiment", "verdict", "winner", "flags"):
        by_arm[name] = experiments[name].array.take(experiment_id)
    checks = _checks(analysis)
    return Results(
        variants=_table(by_arm, VARIANT_COLUMNS),
        experiments=experiments,
        checks=checks,
        questions=question_table(analysis),
        problems=_all_problems(problems, unmatched, checks),
        settings=settings,
        analysis=analysis,
    )


def _by_arm(analysis: Analysis) -> dict[str, Any]:
    measured, realistic = analysis.measured, analysis.realistic
    arms, metrics = measured.arms, measured.arms.by_metric
    metric = arms.metric[metrics.first]
    return {
        "metric": _repeating(metric.name).take(metrics.of),
        "model": _repeating(np.array([model.name for model in metric.model], object)).take(metrics.of),
        "goal": _repeating(metric.goal).take(metrics.of),
        "role": _repeating(metric.role).take(metrics.of),
        "variant": _repeating(arms.variant.name),
        "is_control": arms.variant.is_control,
        "sample_size": arms.ask_model(lambda model, sums: model.sample_size(sums), measured.counted),
        "total": measured.counted.total,
        "variance_left": measured.dispersion.variance_left,
        **measured.comparison.columns(),
        "realistic_lift": realistic.lift,
        "realistic_lower": realistic.lower,
        "realistic_upper": realistic.upper,
        "p_no_better": realistic.p_no_better,
        "yearly_value": analysis.yearly.value,
        "yearly_lower": analysis.yearly.lower,
        "yearly_upper": analysis.yearly.upper,
        "yearly_claimed": analysis.yearly.claimed,
        "too_little": ~measured.significance.enough_data,
    }


def _by_experiment(analysis: Analysis, by_arm: dict[str, Any], settings: Settings) -> dict[str, Any]:
    measured, decision, findings = analysis.measured, analysis.decision, analysis.findings
    experiments, arms, challenger = measured.experiments, measured.arms, decision.challenger
    calendar, metric = measured.strata.calendar[challenger], arms.metric[challenger]
    nothing = by_arm["variant"].take(np.full(len(decision), NONE), allow_fill=True)
    last_date = np.where(metric.dated, calendar.last_time, np.nan)
    valued, days_to_call = valued_arms(arms, challenger), analysis.forecast.days_to_call

    def date_after(days: Array) -> Any:
        return pd.to_datetime(np.floor(last_date) + np.where(np.isinf(days), np.nan, days), unit="D")

    def variant(rows: Array) -> Any:
        return by_arm["variant"].take(rows, allow_fill=True)

    return {
        **{name: by_arm[name][challenger] for name in ("metric", "model", "goal", "too_little", *OF_CHALLENGER)},
        "experiment": _text(experiments.name),
        "verdict": _repeating(decision.verdict),
        "reason": _text(reasons(analysis, settings)),
        "flags": _text(joined(findings.flag, findings.experiment_id, ";", len(decision))),
        "winner": variant(np.where(decision.verdict == Verdict.SHIP, challenger, NONE)),
        "challenger": variant(challenger),
        "control": variant(arms.control[challenger]),
        "leader": variant(decision.leader),
        "p_best": np.where(decision.leader == NONE, np.nan, by_arm["p_best"][decision.leader]),
        "guardrail": by_arm["metric"].take(decision.guardrail, allow_fill=True, fill_value=""),
        "variants": arms.by_metric.sizes[metric.id],
        "sample_size": arms.by_metric.sum(by_arm["sample_size"])[metric.id],
        "days": calendar.days,
        "last_date": pd.to_datetime(last_date, unit="D"),
        "planned_days": experiments.protocol.days,
        "planned_end": date_after(experiments.protocol.days - calendar.days),
        "plan_ended": measured.progress.plan_ended[challenger],
        "chance": measured.significance.chance[challenger],
        "needed": measured.significance.needed[challenger],
        "days_to_call": days_to_call,
        "call_date": date_after(days_to_call),
        "valued_metric": by_arm["metric"].take(valued, allow_fill=True),
        **{name: np.where(valued == NONE, np.nan, by_arm[name][valued]) for name in YEARLY},
        "margin": experiments.protocol.margin,
        "days_left_low": analysis.forecast.days_left_low,
        "days_left_high": analysis.forecast.days_left_high,
        "daily_cost": analysis.forecast.daily_cost,
        "status": _repeating(experiments.status),
        "owner": _repeating(experiments.owner),
        "description": _repeating(experiments.description),
        "hypothesis": _repeating(experiments.hypothesis),
        "tags": _repeating(pd.Series(experiments.tags).map(", ".join, na_action="ignore").to_numpy()),
        "link": _repeating(experiments.link),
        "control_assumed": experiments.control_guessed,
        "metric_assumed": experiments.primary_guessed,
        "goal_assumed": metric.goal_guessed,
        **{name: nothing.copy() for name in RECORD},  # the workspace knows these
        "decided_at": pd.Series(pd.NaT, range(len(decision)), "datetime64[us, UTC]").array,
    }


def _checks(analysis: Analysis) -> pd.DataFrame:
    findings = analysis.findings
    columns = {
        "experiment": _text(analysis.measured.experiments.name[findings.experiment_id]),
        "code": _text(findings.flag),
        "blocks": findings.blocks,
        "message": _text(findings.message),
        "fix": _text([CHECKS[flag].fix for flag in findings.flag]),
    }
    return pd.DataFrame(columns, pd.Index(findings.arm, name="arm"))


def _all_problems(of_reading: pd.DataFrame, unmatched: list[Problem], checks: pd.DataFrame) -> pd.DataFrame:
    """A mean without an sd is a problem in the input, though only the analysis can tell that the days are too few."""
    missing = checks[checks["code"] == Flag.NO_SPREAD].itertuples()
    found = unmatched + [Problem(None, None, "sd", check.experiment, check.message, check.fix) for check in missing]
    if not found:
        return of_reading
    return pd.concat([of_reading, conform(pd.DataFrame(found, dtype=object), PROBLEM_COLUMNS)], ignore_index=True)


def _text(values: Any) -> Any:
    return pd.array(pa.array(values, pa.large_string()), "str")


def _repeating(values: Array) -> Any:
    """As `_text`, and quicker where the values are few."""
    codes, distinct = pd.factorize(values)
    return _text(distinct.astype(object)).take(codes, allow_fill=True)


def _table(columns: dict[str, Any], order: list[str]) -> pd.DataFrame:
    return pd.DataFrame({name: columns[name] for name in order}, copy=False)
