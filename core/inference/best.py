"""P(best) and expected loss by adaptive quadrature, for every experiment at once.

P(i is best) = ∫ fᵢ ∏ⱼ≠ᵢ Fⱼ, and the same integrand times the value gives the expected best value. An experiment
starts as one Gauss–Legendre panel, from the highest lower bound of its variants to the highest upper bound. Every
CDF on a panel follows from the densities by one matrix product. A panel that fails the error estimate is halved.
"""

import numpy as np
from numpy.polynomial import legendre

from .groups import Array, Groups
from .posterior import Posterior

NODES, WEIGHTS = legendre.leggauss(48)
TO_SERIES = np.linalg.inv(legendre.legvander(NODES, len(NODES) - 1))
# From values at the nodes: the integral from each node to the panel's end, and the two last Legendre coefficients.
TO_END = -legendre.legval(NODES, legendre.legint(TO_SERIES, lbnd=1)).T
TO_ERROR = TO_SERIES[-2:]
CHUNK = 1200  # variants at a time, which keeps the work in the processor's cache
BLOCK = 104  # panels in a matrix product; any more wake BLAS's threads, which stall for long on a busy machine
MOST_HALVINGS = 80


def best(posterior: Posterior, groups: Groups, sign: Array) -> tuple[Array, Array]:
    """P(best) and expected loss of each posterior within its group. A group's `sign` is −1 if lower is better."""
    chance, loss = np.empty((2, len(groups.of)))
    for runs, rows in groups.by_size():
        chance[rows], loss[rows] = contest(posterior[rows], sign[runs])
    return chance, loss


def beats(pairs: Posterior, sign: Array) -> Array:
    """The chance that each posterior in the first row is better than the one beneath it."""
    above, accurate = pairs[0].above_guess(pairs[1])
    chance = np.where(sign > 0, above, 1 - above)
    if not accurate.all():
        chance[~accurate] = contest(pairs[:, ~accurate], sign[~accurate])[0][0]
    return chance


def contest(rivals: Posterior, sign: Array) -> tuple[Array, Array]:
    """P(best) and expected loss for a matrix of posteriors, one experiment a column."""
    ends, owner = [sign * end for end in rivals.bounds()], np.arange(len(sign))
    start, end = np.minimum(*ends).max(axis=0), np.maximum(*ends).max(axis=0)
    below_end = np.ones(rivals.mode.shape)
    reference = rivals.value(sign * (sign * rivals.mode).max(axis=0))  # values are taken from here, to keep digits
    chance, gain = np.zeros(below_end.shape), np.zeros(len(sign))
    step = max(CHUNK // len(chance), 24)
    for halvings in range(MOST_HALVINGS + 1):
        parts = [
            _panels(
                rivals[:, None, owner[at]], sign[owner[at]], start[at], end[at], below_end[:, at], reference[owner[at]]
            )
            for at in (slice(i, i + step) for i in range(0, len(owner), step))
        ]
        wins, gains, rough = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        rough = (rough | _may_hide_peak(rivals[:, owner], sign[owner], start, end)) & (halvings < MOST_HALVINGS)
        rough &= end - start > 1e-13 * np.abs(end)
        for total, values in zip([gain, *chance], [gains, *wins], strict=True):
            total += np.bincount(owner, np.where(rough, 0, values), len(sign))
        if not rough.any():
            break
        owner, start, end, below_end = owner[rough], start[rough], end[rough], below_end[:, rough]
        middle = (start + end) / 2
        below_middle = (1 - sign[owner]) / 2 + sign[owner] * rivals[:, owner].cdf(sign[owner] * middle)
        owner, start, end = np.tile(owner, 2), np.concatenate([start, middle]), np.concatenate([middle, end])
        below_end = np.hstack([below_middle, below_end])
    means = rivals.mean
    loss = np.maximum(sign * (gain + reference - means), 0)
    if (unbounded := np.isnan(means).any(axis=0)).any():
        loss[:, unbounded] = np.nan
    return np.clip(chance, 0, 1), loss


def _panels(
    rivals: Posterior, sign: Array, start: Array, end: Array, below_end: Array, reference: Array
) -> tuple[Array, Array, Array]:
    """Integrate over one panel a column: each variant's wins, the best value, and whether the panel is too rough."""
    half = (end - start) / 2
    z = sign * (start + half * (NODES[:, None] + 1))
    density = rivals.log_density(z)
    np.exp(np.maximum(density, -200, out=density), out=density)  # both floors keep out slow subnormal numbers
    density *= half
    below = np.empty_like(density)
    for i in range(0, len(half), BLOCK):
        np.matmul(TO_END, density[..., i : i + BLOCK], out=below[..., i : i + BLOCK])
    np.maximum(np.subtract(below_end[:, None], below, out=below), 1e-30, out=below)
    all_below = below.prod(axis=0)
    wins = np.divide(density, below, out=below)
    wins *= all_below
    anyone = wins.sum(axis=0)
    # Gauss's rule is exact to twice the degree that the coefficients test, so the product may be rougher.
    rough = (np.abs(TO_ERROR @ density).max(axis=(0, 1)) > 2e-6) | (np.abs(TO_ERROR @ anyone).max(axis=0) > 2e-4)
    with np.errstate(over="ignore", invalid="ignore"):  # only where there is no mean, and so no loss
        return WEIGHTS @ wins, WEIGHTS @ (anyone * (rivals.value(z) - reference)), rough


def _may_hide_peak(rivals: Posterior, sign: Array, start: Array, end: Array) -> Array:
    """Whether a panel is so much longer than a nearby peak that the peak could lie between its nodes."""
    mode = sign * rivals.mode
    scale = np.maximum(
        np.minimum(rivals.width, 1) if rivals.positive else rivals.width, np.maximum(start - mode, mode - end)
    )
    return (end - start > 40 * scale).any(axis=0)
