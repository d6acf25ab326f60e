"""Betaboard's library: `analyze(read("export.csv"))`."""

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
    "Prior",
    "Results",
    "Settings",
    "StudentT",
    "Wait",
    "analyze",
    "fit_beta",
    "fit_gamma",
    "read",
]
