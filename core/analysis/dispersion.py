"""The dispersion φ with which each arm's posterior is built."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..batch import Batch, Each
from ..domain.design import Arm
from ..inference.groups import Array
from ..models import Sums
from .strata.noise import DailyNoise

# Cautious, but not absurd: in real shops, counts of orders and visits show 5 to 19 for κ, and amounts about 1 for c.
HABITS = 10  # κ: the squared coefficient of variation between people's own rates
AMOUNTS = 1.5  # c: the coefficient of variation between orders' amounts
SESSIONS = 1.95  # the design effect of converting sessions or impressions, where people were randomised
KURTOSIS = 15  # a sum of lognormal amounts (σ near 1) has an excess kurtosis of this over its effective buyers
FEWEST_DEGREES = 4


@dataclass(frozen=True, eq=False)
class Dispersion(Batch):
    value: Each[float]  # NaN where nothing shows it
    degrees_of_freedom: Each[float]
    from_allowance: Each[bool]  # it is an allowance for what the totals hide, and was not measured
    buyers: Each[float]  # the people on whom a skewed average really rests; infinite for counts
    variance_left: Each[float]  # the share of it that history does not explain, which is all that `value` holds


def settle_dispersion(arms: Arm, sums: Sums, noise: DailyNoise, busiest_day: Array, variance_left: Array) -> Dispersion:
    """What the sums show, inflated by what the days show, and at least the allowance for repeats.

    A mean without an sd takes its dispersion from the days, or failing that from its count of orders.
    """
    own = arms.ask_model(lambda model, sums: model.dispersion(sums), sums)
    from_days = np.isnan(own) & ~np.isnan(noise.dispersion)
    measured = np.where(from_days, noise.dispersion, own * noise.inflation)
    with np.errstate(all="ignore"):
        allowance = np.where(np.isnan(measured), _for_orders(arms, sums), _for_repeats(arms, sums, busiest_day))
    value = np.fmax(measured, allowance)
    buyers = _effective_buyers(arms, sums, value, noise)
    return Dispersion(
        value=value * variance_left,
        degrees_of_freedom=np.where(from_days, _degrees_of_skewed_days(arms, sums, buyers, noise), sums.size - 1),
        from_allowance=allowance > np.nan_to_num(measured),
        buyers=buyers,
        variance_left=variance_left,
    )


def _effective_buyers(arms: Arm, sums: Sums, dispersion: Array, noise: DailyNoise) -> Array:
    """A variance taken from a few days may be far too low, so this allows for the highest that is plausible.

    Values that can be negative are no sum of orders, and are exempt.
    """
    buyers = arms.ask_model(lambda model, sums, value: model.effective_buyers(sums, value), sums, dispersion)
    from_days, allowance = ~np.isnan(noise.dispersion), np.ones(len(arms))
    degrees = noise.degrees_of_freedom[from_days]
    allowance[from_days] = special.chdtri(degrees, 0.99) / degrees
    return np.where(arms.by_metric.any(sums.total < 0)[arms.by_metric.of], np.inf, buyers * allowance)


def _degrees_of_skewed_days(arms: Arm, sums: Sums, buyers: Array, noise: DailyNoise) -> Array:
    """Satterthwaite's 2 / (2/ν + kurtosis): days with a few large orders tell less of a variance than normal ones.

    The arm with the fewest buyers brings most of the noise.
    """
    fewest = arms.by_metric.min(np.where(sums.size > 0, buyers, np.nan))[arms.by_metric.of]
    with np.errstate(all="ignore"):
        return np.fmax(2 / (2 / noise.degrees_of_freedom + KURTOSIS / fewest), FEWEST_DEGREES)


def _for_repeats(arms: Arm, sums: Sums, busiest_day: Array) -> Array:
    """A count to which each person adds at their own rate has a relative variance of 1/count + κ/people.

    Days cannot show this where the same people return, and then the people may be as few as the busiest day's.
    """
    repeats = arms.metric.repeats
    people = np.where(repeats.same_people_return, np.fmin(busiest_day, sums.size), sums.size)
    of_outcome = np.where(repeats.of_outcome, _dispersion_for(arms, sums, 1 / sums.total + HABITS / people), np.nan)
    return np.where(repeats.allowed_for, np.fmax(of_outcome, np.where(repeats.of_size, SESSIONS, 1)), np.nan)


def _for_orders(arms: Arm, sums: Sums) -> Array:
    """A sum of orders' amounts has a relative variance of (1 + c²)/orders + κ/people. No orders say as much as one."""
    everyone = Sums.added_up(sums, arms.by_metric.of, sums.origin[arms.by_metric.first])[arms.by_metric.of]
    one_order = (everyone.total / everyone.order_count) ** 2 * (1 + AMOUNTS**2) / sums.size
    relative_variance = (1 + AMOUNTS**2) / sums.order_count + np.nan_to_num(HABITS / sums.visitors)
    return np.where(sums.order_count > 0, _dispersion_for(arms, sums, relative_variance), one_order)


def _dispersion_for(arms: Arm, sums: Sums, relative_variance: Array) -> Array:
    """The φ at which a total has this variance over its square."""
    unit_variance = arms.ask_model(lambda model, rate: model.variance_function(rate), sums.rate)
    unit_variance = np.where(unit_variance > 0, unit_variance, sums.rate)  # everyone converted
    return relative_variance * sums.total**2 / (sums.size * unit_variance)
