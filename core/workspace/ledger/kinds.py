"""Whether a few dated rows hold each day's own counts or running totals, going by the saved days that they join."""

from typing import NamedTuple

import pandas as pd

from ...reading.corrections import Rows
from ...wording import count, quoted
from .pairing import LONGEST_PAUSE, SHRINKAGE, Pairing
from .remarks import moment, sized

BUSIEST = 3  # times the traffic of the day before
CORRECTION = 0.05  # by which a running total may fall over several days
SEVERAL_DAYS = 3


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
    history = arms[arms["first_was"] < arms["last_was"]]
    if history.empty:
        return Kinds(frozenset(_beside_one_date(arms)), True, _figures(arms))
    return Kinds(frozenset(_beside_a_history(history)), False, _figures(history))


def _beside_a_history(arms: pd.DataFrame) -> set[Rows]:
    last_row = arms["last_size"].sum()
    could_be_total = last_row >= (1 - SHRINKAGE) * arms["size_was"].sum()
    if arms["cumulative_was"].mean() > 0.5:
        return {Rows.CUMULATIVE} if could_be_total or (arms["last"] < arms["last_was"]).all() else set()
    is_a_usual_day = last_row <= BUSIEST * arms["last_size_was"].sum()
    return {Rows.DAILY} if is_a_usual_day or not could_be_total else set(Rows)


def _beside_one_date(arms: pd.DataFrame) -> set[Rows]:
    """Running totals do not fall, apart from corrections. Figures that rise can be of either kind."""
    apart = arms["last"] - arms["last_was"]
    if not apart.any():
        return {Rows.CUMULATIVE if arms["cumulative_was"].mean() > 0.5 else Rows.DAILY}
    kept = 1 - CORRECTION * (apart.abs() >= SEVERAL_DAYS)
    fell = pd.Series(False, arms.index)
    for now, was in (("last_size", "last_size_was"), ("last_total", "last_total_was")):
        fell |= ((apart > 0) & (arms[now] < kept * arms[was])) | ((apart < 0) & (arms[was] < kept * arms[now]))
    return {Rows.DAILY} if fell.mean() >= 0.25 else set(Rows)


def _figures(arms: pd.DataFrame) -> str:
    arm = next(arms.itertuples())
    own = arms[(arms["experiment"] == arm.experiment) & (arms["metric"] == arm.metric)]
    return (
        f"{quoted(arm.experiment)} has {sized(own['size_was'].sum(), arm)} saved up to {moment(arm.last_was, arm)}. "
        f"This file has {count(own['last_size'].sum())} for {moment(arm.last, arm)}, which could be that day's own "
        f"or a running total."
    )
