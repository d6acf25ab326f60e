"""Betaboard's library: `analyze(read("export.csv"))`."""

from .analysis.insights import changes, learn_prior, past_controls, programme, true_lifts, waiting_costs
from .analysis.planning import Plan
from .analysis.results import Results, analyze
from .counts import Counts
from .inference.families import Beta, Gamma, StudentT, Wait
from .inference.priors import fit_beta, fit_gamma
from .reading import read
from .settings import Prior, Settings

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
    "past_controls",
    "programme",
    "read",
    "true_lifts",
    "waiting_costs",
]
