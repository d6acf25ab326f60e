"""Whether a few dated rows hold each day's own counts or running totals, going by the saved days that they join."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...reading.combining.kinds import possible_kinds
from ...reading.corrections import Rows
from ...wording import count, quoted
from .pairing import LONGEST_PAUSE, Pairing
from .remarks import moment, sized


class Kinds(NamedTuple):
    possible: frozenset[Rows] = frozenset()  # none if the saved days do not tell
    after_one_date: bool = False  # only one is saved, so its own kind has never shown
    figures: str = ""  # in a sentence


def kinds_of_rows(pairing: Pairing) -> Kinds:
    arms = pairing.arms
    has_the_start = (arms["first"] <= arms["first_was"]) & (arms["last"] >= arms["first_was"])
    arms = arms[pairing.dated & (pairing.pause < LONGEST_PAUSE) & ~(has_the_start & (arms["first"] < arms["last"]))]
    if arms.empty:
        return Kinds()
    possible = possible_kinds(arms, np.zeros(len(arms), int)).iloc[0]
    history = arms[arms["first_was"] < arms["last_was"]]
    figures = _figures(history if len(history) else arms)
    return Kinds(frozenset(kind for kind in Rows if possible[kind]), history.empty, figures)


def kinds_of_periods(pairing: Pairing) -> Kinds:
    """A report may name its week and hold the totals so far. Then it has the saved traffic, and a period's more."""
    arms = pairing.arms[pairing.adds & pairing.has_periods & (pairing.arms["first"] >= pairing.arms["end_was"])]
    usual = (arms["size_was"] * (arms["end"] - arms["first"]) / (arms["end_was"] - arms["first_was"])).sum()
    if arms.empty or arms["size"].sum() < max(arms["size_was"].sum() + usual / 2, 1.5 * usual):
        return Kinds()
    arm = next(arms.itertuples())
    own = arms[(arms["experiment"] == arm.experiment) & (arms["metric"] == arm.metric)]
    figures = (
        f"{quoted(arm.experiment)} has {sized(own['size_was'].sum(), arm)} saved up to {moment(arm.end_was - 1, arm)}. "
        f"This file has {count(own['size'].sum())} for the days after, which could be their own or a running total."
    )
    return Kinds(frozenset(Rows), figures=figures)


def _figures(arms: pd.DataFrame) -> str:
    arm = next(arms.itertuples())
    own = arms[(arms["experiment"] == arm.experiment) & (arms["metric"] == arm.metric)]
    return (
        f"{quoted(arm.experiment)} has {sized(own['size_was'].sum(), arm)} saved up to {moment(arm.last_was, arm)}. "
        f"This file has {count(own['last_size'].sum())} for {moment(arm.last, arm)}, which could be that day's own "
        f"or a running total."
    )
