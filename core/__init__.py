"""Betaboard's library: `analyze(read("export.csv"))`."""

from .analysis.portfolio.insights import programme, true_lifts
from .analysis.portfolio.learned_prior import learn_prior, past_controls
from .analysis.portfolio.ledger import ledger, ledger_totals
from .analysis.portfolio.news import changes
from .analysis.portfolio.planning import Plan
from .analysis.portfolio.waiting import waiting_costs
from .analysis.results import Results
from .domain.counts import Counts
from .domain.settings import Prior, Settings
from .inference.families import Beta, Gamma, StudentT, Wait
from .inference.priors import fit_beta, fit_gamma
from .pipeline import analyze
from .reading import read

__all__ = [
    "Beta",
    "Counts",
    "Gamma",
    "Plan",
    "Prior",
    "Results",
    "Settings",
    "StudentT",
    "Wait",
    "analyze",
    "changes",
    "fit_beta",
    "fit_gamma",
    "learn_prior",
    "ledger",
    "ledger_totals",
    "past_controls",
    "programme",
    "read",
    "true_lifts",
    "waiting_costs",
]
