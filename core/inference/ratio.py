"""Quantiles of variant / control: an expansion where counts are large, else Newton's method on a quadrature."""

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from .groups import Array
from .posterior import Posterior

RULES = {nodes: legendre.leggauss(nodes) for nodes in (40, 160)}
CHUNK = 2000


def ratio_quantiles(variant: Posterior, control: Posterior, levels: Array) -> Array:
    """One row a level, one column a pair. NaN where the control may be zero or less, so a ratio has no meaning."""
    meaningful = control.positive or control.cdf(np.zeros(1)) < 0.001
    with np.errstate(all="ignore"):
        ratios, accurate = variant.ratio_guess(control, special.ndtri(levels)[:, None])
        level, pair = np.nonzero(np.broadcast_to(meaningful & ~accurate, ratios.shape))
        for at in (slice(i, i + CHUNK) for i in range(0, len(pair), CHUNK)):
            cells = level[at], pair[at]
            ratios[cells] = _solve(variant[pair[at]], control[pair[at]], ratios[cells], levels[level[at]])
    return np.where(meaningful & np.isfinite(ratios), ratios, np.nan)


def difference_quantiles(variant: Posterior, control: Posterior, levels: Array) -> Array:
    """Quantiles of variant − control for one pair, to about 1% of their spread, from a grid of quantiles of each."""
    grid = (np.arange(600) + 0.5) / 600
    return np.quantile(variant[None].quantile(grid)[:, None] - control[None].quantile(grid), levels)


def _solve(variant: Posterior, control: Posterior, guess: Array, level: Array) -> Array:
    """Newton's method on the normal score of the CDF, which is nearly straight, kept inside a shrinking bracket."""
    logs = variant.positive
    x = np.clip(np.nan_to_num(np.log(guess)), -300, 300) if logs else guess.copy()
    low, high = np.full(len(x), -np.inf), np.full(len(x), np.inf)
    todo = np.arange(len(x))
    for _ in range(60):
        at = x[todo]
        ratio = np.exp(at) if logs else at
        below, density = _ratio_cdf(variant[todo], control[todo], ratio)
        score = special.ndtri(np.clip(below, 0, 1))
        miss = score - special.ndtri(level[todo])
        low[todo], high[todo] = np.where(miss < 0, at, low[todo]), np.where(miss < 0, high[todo], at)
        newton = at - miss * np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi) / (density * (ratio if logs else 1))
        inside = (newton >= low[todo]) & (newton <= high[todo]) & np.isfinite(newton)
        middle = (low[todo] + high[todo]) / 2
        x[todo] = np.where(inside, newton, np.where(np.isfinite(middle), middle, at - np.sign(miss) * (1 + np.abs(at))))
        todo = todo[~(inside & (np.abs(miss) < 2e-3))]  # the step just taken leaves about the square of this
        if not len(todo):
            break
    x[todo] = np.nan
    return np.exp(x) if logs else x


def _ratio_cdf(variant: Posterior, control: Posterior, ratio: Array) -> tuple[Array, Array]:
    """The ratio's CDF and density, integrating over the narrower side so that the other is smooth."""
    over_control = _spread(control, ratio) <= _spread(variant, np.ones(1))
    outer, inner = control.where(over_control, variant), variant.where(over_control, control)
    below, density = _below_multiple(outer, inner, np.where(over_control, ratio, 1 / ratio))
    below = np.where(over_control | (ratio < 0), below, 1 - below)
    if not control.positive:  # that is P(variant ≤ ratio × control), which turns round in the rare negative control
        negative = control.cdf(np.zeros(1))
        below += np.nan_to_num(negative * (1 - 2 * variant.cdf(ratio * control.quantile(negative / 2))))
    return below, np.abs(density / np.where(over_control, 1, ratio**2))


def _spread(posterior: Posterior, factor: Array) -> Array:
    """How wide factor × posterior is: as a fraction of its value if that is positive, else across its heavy tails."""
    if posterior.positive:
        return posterior.width * posterior.stretch(posterior.mode) / posterior.value(posterior.mode)
    return np.abs(factor) * (posterior.interval(0.99)[1] - posterior.mode)


def _below_multiple(outer: Posterior, inner: Posterior, factor: Array, nodes: int = min(RULES)) -> tuple[Array, Array]:
    """P(inner ≤ factor × outer) and its derivative in the factor."""
    mode, width = outer.mode, np.minimum(outer.width, 1) if outer.positive else outer.width
    start, end = outer.bounds()
    if np.isfinite(outer.ceiling):  # stop at the kink, past which the inner rate is certain to be smaller
        end = np.clip(outer.latent(outer.ceiling / factor), start, end)
    first, last = np.arcsinh((start - mode) / (2 * width)), np.arcsinh((end - mode) / (2 * width))
    points, weights = RULES[nodes]
    t = first + (last - first) * (points[:, None] + 1) / 2
    z = mode + 2 * width * np.sinh(t)
    mass = np.exp(outer.log_density(z)) * width * np.cosh(t) * (last - first) * weights[:, None]
    values = outer.value(z)
    limit = inner.latent(factor * values)
    beyond = 1 - outer.cdf(end)
    below = (mass * inner.cdf(limit)).sum(axis=0) + beyond
    density = np.nansum(mass * values * np.exp(inner.log_density(limit)) / inner.stretch(limit), axis=0)
    rough = np.abs(mass.sum(axis=0) + beyond - 1) > 1e-7
    if nodes < max(RULES) and rough.any():
        below[rough], density[rough] = _below_multiple(outer[rough], inner[rough], factor[rough], max(RULES))
    return below, density
