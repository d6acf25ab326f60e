"""What a column's values in each variant say about it. Random assignment balances whatever was true before it."""

import numpy as np
import pandas as pd
from scipy import special

from ...cells import Table
from ...roles import ColumnRole
from ...values.numbers import parse, truth
from ..profiles import Profile
from .headings import MONEY, Sense, says, sense

BALANCE_P = 0.001
FEWEST_TO_TELL = 20  # rows, for a column not to follow the variant by chance
MOST_COMPARED = 200_000  # rows


def is_unbalanced(profile: Profile, name: str) -> bool:
    """Whether a column's mean differs between variants beyond chance, by a one-way analysis of variance."""
    if not profile.has(ColumnRole.VARIANT):
        return False
    table = profile.table.take(slice(None, None, len(profile.table) // MOST_COMPARED + 1))
    for person in profile.given(ColumnRole.USER):  # a trait repeats on each of someone's rows, and is one fact
        table = table.without(table[person].text.duplicated())
    arms = _by_variant(profile, table, name)
    people, variants = arms["count"].sum(), len(arms)
    if not 1 < variants < people:
        return False
    between = arms["count"] @ (arms["mean"] - np.average(arms["mean"], weights=arms["count"])) ** 2 / (variants - 1)
    within = (arms["count"] - 1) @ arms["var"].fillna(0) / (people - variants)
    return bool(within > 0 and special.fdtrc(variants - 1, people - variants, between / within) < BALANCE_P)


def follows_the_variant(profile: Profile, name: str) -> bool:
    """A column that never varies within a variant, such as the price shown, is the treatment and measures nothing.

    So is a flag of unknown name that nearly everyone has in one variant, and hardly anyone in another.
    """
    if sense(name) is Sense.ACTION or says(name, MONEY) or len(profile.sample) < FEWEST_TO_TELL:
        return False
    sample, keys = profile.sample[name], profile.given(ColumnRole.EXPERIMENT, ColumnRole.VARIANT)
    if keys and not profile.has(ColumnRole.EXPERIMENT) and sense(name) is Sense.UNKNOWN and profile.is_binary(name):
        arms = _by_variant(profile, profile.sample, name)
        shares = arms["mean"][arms["count"] >= FEWEST_TO_TELL]
        if shares.max() >= 0.9 and shares.min() <= 0.1:
            return True
    if sample.blank.any() or profile.groups([*keys, name], profile.sample) > profile.groups(keys, profile.sample):
        return False
    return sample.distinct > 1 or profile.table[name].distinct == 1  # a sample may miss a rare outcome


def _by_variant(profile: Profile, table: Table, name: str) -> pd.DataFrame:
    cells = table[name].compact()
    values = pd.Series(truth(cells) if profile.is_binary(name) else parse(cells))
    variant = table[profile.given(ColumnRole.VARIANT)[0]].folded.codes
    arms = values.where(np.isfinite(values)).groupby(variant).agg(["count", "mean", "var"])
    return arms[arms["count"] > 0]
