"""The colour and the icon of each verdict."""

from typing import NamedTuple

from core.domain.verdict import Verdict


class Look(NamedTuple):
    colour: str
    icon: str


LOOKS: dict[str, Look] = {
    Verdict.SHIP: Look("green", ":material/rocket_launch:"),
    Verdict.NEEDS_ANSWER: Look("yellow", ":material/contact_support:"),
    Verdict.CHECK_DATA: Look("orange", ":material/warning:"),
    Verdict.KEEP_CONTROL: Look("red", ":material/block:"),
    Verdict.NO_DIFFERENCE: Look("violet", ":material/equal:"),
    Verdict.KEEP_RUNNING: Look("blue", ":material/hourglass_top:"),
    Verdict.TOO_EARLY: Look("gray", ":material/schedule:"),
    Verdict.INCONCLUSIVE: Look("gray", ":material/help:"),
}
