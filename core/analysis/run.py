"""The analysis from end to end: measure, check, decide, ask, and learn from the portfolio."""

from dataclasses import dataclass

from ..domain.design import Design
from ..domain.settings import Settings
from ..domain.verdict import Verdict
from ..inference.shrinkage import Spread
from .decision.forecast import Forecast, forecast
from .decision.judge import Decision, judge
from .health import Finding, run_checks
from .measurement import Measurement, measure
from .money import YearlyValue, yearly_values
from .observations import Observation
from .portfolio.realistic import RealisticLift, shrink_lifts
from .questions import Outcome, open_questions


@dataclass(frozen=True, eq=False)
class Analysis:
    measured: Measurement
    findings: Finding  # one row a failed check
    decision: Decision  # one row an experiment
    questions: Outcome  # one row an answer to an open question
    forecast: Forecast  # one row an experiment
    realistic: RealisticLift  # one row an arm
    lift_distributions: dict[str, Spread]  # by metric
    yearly: YearlyValue  # one row an arm


def run(design: Design, observations: Observation, settings: Settings, capped: Observation | None) -> Analysis:
    """`capped` has the same arms with the usual cap, if any was counted with it."""
    measured = measure(design, observations, settings)
    findings = run_checks(measured, settings)
    broken = findings.broken(len(design.experiments))
    decision = judge(measured, broken, settings)
    questions = open_questions(measured, decision, settings, capped)
    asked = measured.arms.metric.experiment_id[questions.arm]
    decision.verdict[asked[~broken[asked]]] = Verdict.NEEDS_ANSWER
    realistic, distributions = shrink_lifts(measured, ~broken, settings)
    days_left = forecast(measured, decision, settings)
    yearly = yearly_values(measured, realistic, ~broken, settings)
    return Analysis(measured, findings, decision, questions, days_left, realistic, distributions, yearly)
