"""The words for verdicts and terms, the same on every screen and in every report."""

from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from ..domain.verdict import Verdict
from ..wording import quoted


class Label(NamedTuple):
    name: str
    meaning: str


# In the order that a manager should see them.
VERDICTS = {
    Verdict.SHIP: Label(
        "Ship", "A variant beats control at the decision bar. With a margin, it is only shown not to be worse."
    ),
    Verdict.NEEDS_ANSWER: Label("Needs answer", "The call depends on something that the data does not say."),
    Verdict.CHECK_DATA: Label("Check data", "Something in the data is broken, so the numbers cannot be trusted yet."),
    Verdict.KEEP_CONTROL: Label("Keep control", "Every variant is worse, or unlikely to win by enough to matter."),
    Verdict.NO_DIFFERENCE: Label("No difference", "Any difference is too small to matter. Either choice is fine."),
    Verdict.KEEP_RUNNING: Label("Keep running", "There is no clear answer yet."),
    Verdict.TOO_EARLY: Label("Too early", "There is too little data to say anything."),
    Verdict.INCONCLUSIVE: Label("Inconclusive", "The experiment ended without a clear answer."),
}
LABELS: dict[str, str] = {verdict: label.name for verdict, label in VERDICTS.items()}

CALLS: dict[str, str] = {
    Verdict.CHECK_DATA: "Check the data first",
    Verdict.NEEDS_ANSWER: "Answer a question first",
    Verdict.NO_DIFFERENCE: "Either choice is fine",
    Verdict.TOO_EARLY: "Too early to tell",
}

TO_DO = {
    "to ship": [Verdict.SHIP],
    "to stop": [Verdict.KEEP_CONTROL, Verdict.NO_DIFFERENCE],
    "awaiting an answer": [Verdict.NEEDS_ANSWER],
    "with data to check": [Verdict.CHECK_DATA],
    "to leave running": [Verdict.KEEP_RUNNING, Verdict.TOO_EARLY],
    "ended without an answer": [Verdict.INCONCLUSIVE],
}

TERMS = {
    "leader": "The variant most likely to be the best.",
    "p_best": "The chance that this variant is truly the best of all, given the data so far.",
    "p_beat_control": "The chance that this variant is truly better than control.",
    "lift": "The change from control, as a share of control. +10% turns a 5.0% rate into 5.5%.",
    "realistic_lift": "Winners look better than they are. This is the lift to expect, judging by the portfolio.",
    "risk": "What you would lose, on average, by choosing this variant now rather than the true best.",
    "needed": "The best variant's chance of beating control, or of being within its margin, and the chance that a Ship "
    "verdict needs today. With a planned length, that falls to about 98% on the last day.",
    "call_due": "A plan's last day. Without a plan (~), the day by which a call has an even chance at this traffic.",
    "yearly_value": "A year of the lift to expect, or of the measured lift where there is none, on all of the test's "
    "traffic.",
    "health": "Checks on the data itself, such as whether traffic was split as planned.",
}


@lru_cache(1024)
def call(verdict: str, winner: str, control: str) -> str:
    """The decision in a few words. Every reason opens with it."""
    if verdict == Verdict.SHIP:
        return f"Ship {quoted(winner)}"
    if verdict == Verdict.KEEP_CONTROL:
        return f"Keep {quoted(control)}"
    return CALLS.get(verdict) or LABELS[verdict]


def to_do(verdicts: pd.Series) -> str:
    """Such as "3 to ship, 2 to leave running"."""
    tally = {what: verdicts.isin(kinds).sum() for what, kinds in TO_DO.items()}
    return ", ".join(f"{number:,} {what}" for what, number in tally.items() if number)
