"""Slow answers by methods that share nothing with the product: SciPy's distributions and adaptive quadrature."""

import numpy as np
from scipy import optimize, special, stats

from core.inference.families import Beta, Gamma, StudentT, Wait

LEVELS = special.ndtr(np.linspace(-7, 7, 57))
NODES, WEIGHTS = np.polynomial.legendre.leggauss(20)


def distribution(posterior):
    return {
        Beta: lambda: stats.beta(posterior.a, posterior.b),
        Gamma: lambda: stats.gamma(posterior.shape, scale=1 / posterior.rate),
        Wait: lambda: stats.invgamma(posterior.shape, scale=posterior.rate),
        StudentT: lambda: stats.t(
            posterior.freedom, posterior.centre, np.sqrt(posterior.squares / posterior.freedom / posterior.count)
        ),
    }[type(posterior)]()


def panels(edges):
    """Nodes and weights between each edge and the next."""
    edges = np.unique(edges)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (NODES + 1)).ravel(), (half * WEIGHTS).ravel()


def best(rivals, sign=1):
    """P(best) and expected loss of SciPy distributions, on a mesh of all their quantiles."""
    x, weights = panels(np.concatenate([rival.ppf(LEVELS) for rival in rivals]))
    beaten = np.array([rival.cdf(x) if sign > 0 else rival.sf(x) for rival in rivals])
    others = [np.delete(beaten, i, axis=0).prod(axis=0) for i in range(len(rivals))]
    chance = [
        (weights * np.nan_to_num(rival.pdf(x), posinf=0) * rest).sum()
        for rival, rest in zip(rivals, others, strict=True)
    ]
    # E[max − θᵢ] = ∫ P(θᵢ ≤ x < max), which needs no density.
    loss = [(weights * own * (1 - rest)).sum() for own, rest in zip(beaten, others, strict=True)]
    return np.array(chance), np.array(loss)


def ratio_quantile(variant, control, level):
    def below(ratio):
        with np.errstate(all="ignore"):
            u, weights = panels(
                np.concatenate([[0, 1, control.cdf(0)], LEVELS, control.cdf(variant.ppf(LEVELS) / ratio)])
            )
            c = control.ppf(np.clip(u, 1e-15, 1 - 1e-15))
            return np.nansum(weights * np.where(c > 0, variant.cdf(ratio * c), variant.sf(ratio * c)))

    centre, step = variant.median() / control.median(), 1e-6
    while (below(centre - step) - level) * (below(centre + step) - level) > 0:
        step *= 8
    return optimize.brentq(lambda ratio: below(ratio) - level, centre - step, centre + step, xtol=1e-14, rtol=1e-9)
