"""A prior fitted to past results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...domain.settings import Prior
from ...domain.verdict import Verdict
from ...inference.families import Beta, Gamma
from ...models import MODELS
from ...models.counted import Learnable
from ..results import Results

NARROWEST = 0.05  # an applied prior's standard deviation is at least this share of its mean
WEAKEST = 0.01
LEARNABLE = {name: model for name, model in MODELS.items() if isinstance(model, Learnable)}


@dataclass(frozen=True)
class LearnedPrior:
    """The fitted distribution, as `posterior`, and the `past` results with their raw and their shrunken estimates."""

    posterior: Beta | Gamma
    past: pd.DataFrame
    model: Learnable

    @property
    def setting(self) -> Prior:
        """The prior as `Settings(priors=...)` takes it, weakened if it is so narrow that it would hide real lifts."""
        typical = float(self.posterior.mean)
        strongest = self.model.strength_for(typical, NARROWEST)
        return Prior(typical, max(min(self.strength, strongest), WEAKEST))

    @property
    def strength(self) -> float:
        """The visitors, or events, that the fit counts for."""
        return self.model.strength_of(self.posterior)

    def shrink(self, past: pd.DataFrame) -> pd.DataFrame:
        """Add each result's `raw` rate, and its `shrunken` estimate under this prior.

        Args:
            past: Results with the columns `successes` and `trials`.
        """
        return _shrunk(past, self.posterior)


def learn_prior(past: pd.DataFrame, model: str = "conversion") -> LearnedPrior:
    """Fit a prior to past results by maximum likelihood.

    Args:
        past: Five or more rows of `successes` and `trials`, such as `past_controls` gives.
        model: "conversion", or "rate" where those columns hold events and exposure.

    Raises:
        ValueError: There are too few results, or impossible ones.
    """
    if model not in LEARNABLE:
        raise ValueError(f"A prior can be learned for these models: {', '.join(LEARNABLE)}.")
    prior = LEARNABLE[model].fit_prior(past["successes"], past["trials"])
    return LearnedPrior(prior, _shrunk(past, prior), LEARNABLE[model])


def past_controls(results: Results) -> pd.DataFrame:
    """Every healthy control of a conversion or event rate, as `learn_prior` takes them.

    Args:
        results: What `analyze` returned.
    """
    rows = results.variants
    healthy = ~rows["verdict"].isin([Verdict.CHECK_DATA, Verdict.TOO_EARLY]) & (rows["sample_size"] > 0)
    rows = rows[rows["is_control"].astype(bool) & rows["model"].isin(LEARNABLE) & healthy]
    past = rows[["experiment", "metric", "model", "total", "sample_size"]]
    return past.rename(columns={"experiment": "name", "total": "successes", "sample_size": "trials"})


def _shrunk(past: pd.DataFrame, prior: Beta | Gamma) -> pd.DataFrame:
    past = past[past["trials"] > 0]
    successes, trials = np.asarray(past["successes"]), np.asarray(past["trials"])
    return past.assign(raw=successes / trials, shrunken=prior.update(successes, trials).mean)
