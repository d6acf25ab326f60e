"""Asymptotic series that stand in for slow special functions once counts are large enough."""

from math import factorial

import numpy as np
from scipy import special

from .groups import Array

ORDERS = np.arange(1, 6)
BERNOULLI = {0: 1, 1: 1 / 2, 2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30}
# Row n - 1 holds the series of the n-th polygamma function in powers of 1/x (Abramowitz and Stegun 6.4.11).
POLYGAMMA = np.array(
    [
        [(-1) ** (n + 1) * BERNOULLI.get(p - n, 0) * factorial(p - 1) / factorial(abs(p - n)) for p in range(1, 14)]
        for n in ORDERS.tolist()
    ]
)


def log_gamma_cumulants(shape: Array) -> Array:
    """The first six cumulants of the logarithm of a Gamma(shape, 1) variable, along a new first axis."""
    x = np.ravel(shape)
    powers = np.empty((POLYGAMMA.shape[1], len(x)))
    powers[0] = 1 / x
    for p in range(1, len(powers)):
        np.multiply(powers[p - 1], powers[0], out=powers[p])
    cumulants = np.vstack([special.psi(x), np.einsum("np,px->nx", POLYGAMMA, powers)])
    small = x < 8
    cumulants[1:, small] = special.polygamma(ORDERS[:, None], x[small])
    return cumulants.reshape(6, *np.shape(shape))


def difference(first: Array, second: Array | float) -> Array:
    """The cumulants of X − Y from those of independent X and Y."""
    signs = np.array([-1.0, 1.0] * 3).reshape(6, *[1] * (first.ndim - 1))
    return first + signs * second


def cornish_fisher(cumulants: Array, z: Array) -> Array:
    """The quantile at the normal score `z` from six cumulants (Abramowitz and Stegun 26.2.49)."""
    mean, variance, k3, k4, k5, k6 = cumulants
    sd = np.sqrt(variance)
    g1, g2, g3, g4 = k3 / (variance * sd), k4 / variance**2, k5 / (variance**2 * sd), k6 / (variance**2 * variance)
    s, zz = g1 * g1, z * z
    even = (
        g1 * (zz - 1) / 6
        + g3 * ((zz - 6) * zz + 3) / 120
        - g1 * g2 * ((zz - 5) * zz + 2) / 24
        + g1 * s * ((12 * zz - 53) * zz + 17) / 324
    )
    odd = (
        1
        + g2 * (zz - 3) / 24
        - s * (2 * zz - 5) / 36
        + g4 * ((zz - 10) * zz + 15) / 720
        - g2 * g2 * ((3 * zz - 24) * zz + 29) / 384
        - g1 * g3 * ((2 * zz - 17) * zz + 21) / 180
        + s * g2 * ((14 * zz - 103) * zz + 107) / 288
        - s * s * ((252 * zz - 1688) * zz + 1511) / 7776
    )
    return mean + sd * (even + z * odd)


def log_peak(shape: Array) -> Array:
    """log(shapeˢʰᵃᵖᵉ e⁻ˢʰᵃᵖᵉ / Γ(shape)), by Stirling's series where the direct form would cancel."""
    inverse = 1 / shape
    peak = np.array(np.log(shape / (2 * np.pi)) / 2 - inverse * (1 / 12 - inverse * inverse / 360))
    small = shape[shape < 40]
    peak[shape < 40] = small * np.log(small) - small - special.gammaln(small)
    return peak
