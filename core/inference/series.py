"""Asymptotic series that stand in for slow special functions once counts are large enough."""

from math import factorial

import numpy as np
from scipy import special

from .groups import Array

ORDERS = range(1, 6)
BERNOULLI = {8: -1 / 30, 6: 1 / 42, 4: -1 / 30, 2: 1 / 6, 0: 1}
# xⁿ times the n-th polygamma function is ±(n!/2x + a polynomial in 1/x²), by Abramowitz and Stegun 6.4.11.
POLYGAMMA = {n: [b * factorial(k + n - 1) / factorial(k) for k, b in BERNOULLI.items()] for n in ORDERS}


def log_gamma_cumulants(shape: Array) -> Array:
    """The first six cumulants of the logarithm of a Gamma(shape, 1) variable, along a new first axis."""
    x = np.ravel(shape)
    cumulants, inverse = np.empty((6, len(x))), 1 / x
    cumulants[0], square, power = special.psi(x), inverse * inverse, inverse
    for n, (first, *others) in POLYGAMMA.items():
        series = first
        for coefficient in others:
            series = series * square + coefficient
        cumulants[n], power = (series + factorial(n) / 2 * inverse) * power, -power * inverse
    if (small := np.flatnonzero(x < 8)).size:
        distinct, at = np.unique(x[small], return_inverse=True)
        cumulants[1:, small] = special.polygamma(np.c_[ORDERS], distinct)[:, at]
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
