"""Events per unit of exposure: Poisson counts with a Gamma prior."""

from collections.abc import Mapping

import numpy as np

from ..inference.families import Gamma
from ..inference.groups import Array
from ..inference.priors import fit_gamma
from .base import Parameters
from .counted import Learnable


class Rate(Learnable):
    name = "rate"
    listed_at = 2
    size_column, value_column = "exposure", "events"
    family = Gamma
    often_overdispersed = True

    default_metric = "events"
    title, size_title, total_title = "Events per unit of exposure", "Exposure", "Events"
    strength_noun, past_title = "events", "Events over an exposure"

    def variance_of_total(self, rows: Mapping[str, Array]) -> Array:
        """The sd is between visitors if those are given, and else between units of exposure."""
        return rows["sd"] ** 2 * np.where(np.isnan(rows["visitors"]), rows["exposure"], rows["visitors"])

    def believed(self, typical: Array, strength: Array) -> Parameters:
        return strength, strength / typical

    def fit_prior(self, totals: Array, sizes: Array) -> Gamma:
        return fit_gamma(totals, sizes)

    def strength_of(self, prior: Gamma) -> float:
        return float(prior.shape)

    def strength_for(self, typical: float, relative_sd: float) -> float:
        return 1 / relative_sd**2


MODEL = Rate()
