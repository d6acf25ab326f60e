"""The analysis from end to end: measure, check, decide, and learn from the portfolio."""

from dataclasses import dataclass

import numpy as np

from ..domain.design import Design
from ..domain.settings import Settings
from ..inference.shrinkage import Spread
from .decision.forecast import Forecast, forecast
from .decision.judge import Decision, judge
from .health import Finding, run_checks
from .measurement import Measurement, measure
from .observations import Observation
from .portfolio.realistic import RealisticLift, shrink_lifts


@dataclass(frozen=True, eq=False)
class Analysis:
    measured: Measurement
    findings: Finding  # one row a failed check
    decision: Decision  # one row an experiment
    forecast: Forecast  # one row an experiment
    realistic: RealisticLift  # one row an arm
    lift_distributions: dict[str, Spread]  # by metric


def run(design: Design, observations: Observation, settings: Settings) -> Analysis:
    measured = measure(design, observations, settings)
    findings = run_checks(measured, settings)
    broken = np.bincount(findings.experiment_id, findings.blocks, len(design.experiments)) > 0
    decision = judge(measured, broken, settings)
    realistic, distributions = shrink_lifts(measured, ~broken, settings)
    return Analysis(measured, findings, decision, forecast(measured, decision, settings), realistic, distributions)
