"""The sums of several slices of people, as if they had been counted together."""

import numpy as np
import pandas as pd

from .plan import Plan


def pooled(parts: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """From a row for each group and slice to a row for each group. The columns are those of the query in `sums`."""
    group = parts.groupby(plan.labels, sort=False, dropna=False).ngroup().to_numpy()
    ways = dict.fromkeys(["people", "crossovers", "crossers", "returners", "early"], "sum")
    ways |= dict.fromkeys(["first_row", "first_crossover"], "min")
    ways |= dict.fromkeys(plan.labels, "first") | dict.fromkeys(plan.table.attributes, "max")
    moments: dict[str, np.ndarray] = {}
    for at, outcome in enumerate(plan.table.outcomes):
        ways |= {f"{name}_{at}": "sum" for name in ("people", "nonzero", "amounts")} | {f"largest_{at}": "max"}
        pool = Pool(group, _numbers(parts[f"people_{at}"]))
        mean, sd = (_numbers(parts[f"{name}_{at}"]) for name in ("mean", "sd"))
        moments |= {f"mean_{at}": pool.mean(mean), f"sd_{at}": pool.sd(mean, sd)}
        if outcome.per is not None:
            per, per_sd, covariance = (_numbers(parts[f"{name}_{at}"]) for name in ("per_mean", "per_sd", "covariance"))
            moments |= {f"per_mean_{at}": pool.mean(per), f"per_sd_{at}": pool.sd(per, per_sd)}
            moments[f"covariance_{at}"] = pool.covariance(mean, per, covariance)
    return parts.groupby(group).agg(ways).assign(**moments)


def _numbers(column: pd.Series) -> np.ndarray:
    """A moment is null where a slice has too few people, and then has no weight."""
    return column.to_numpy(float, na_value=0)


class Pool:
    """Combines the moments of the parts that make up each group."""

    def __init__(self, group: np.ndarray, people: np.ndarray):
        self.group, self.people = group, people
        self.everyone = np.bincount(group, people)

    def mean(self, means: np.ndarray) -> np.ndarray:
        return self._over(self.people * means, self.everyone)

    def covariance(self, y: np.ndarray, x: np.ndarray, within: np.ndarray) -> np.ndarray:
        """Σ[(nᵢ − 1)cᵢ + nᵢ(ȳᵢ − ȳ)(x̄ᵢ − x̄)] / (n − 1), from each part's means and covariance."""
        between = (y - self.mean(y)[self.group]) * (x - self.mean(x)[self.group])
        return self._over((self.people - 1) * within + self.people * between, self.everyone - 1)

    def sd(self, means: np.ndarray, within: np.ndarray) -> np.ndarray:
        return np.sqrt(self.covariance(means, means, within**2))

    def _over(self, terms: np.ndarray, divisor: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, terms) / np.where(divisor > 0, divisor, np.nan)
