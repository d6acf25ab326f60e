"""The colour and the icon of each verdict."""

from typing import NamedTuple

from core.domain.verdict import Verdict


class Look(NamedTuple):
    colour: str  # one of Streamlit's by name, or else in hexadecimal
    icon: str

    def coloured(self, markdown: str = "") -> str:
        """The icon, and any `markdown` after it, in this colour."""
        content = f"{self.icon} {markdown}".strip()
        if self.colour.startswith("#"):
            return f':color[{content}]{{foreground="{self.colour}"}}'
        return f":{self.colour}[{content}]"

    def badge(self, markdown: str) -> str:
        if self.colour.startswith("#"):
            return f':small[:color[{self.icon} {markdown}]{{foreground="{self.colour}" background="{self.colour}1f"}}]'
        return f":{self.colour}-badge[{self.icon} {markdown}]"


LOOKS: dict[str, Look] = {
    Verdict.SHIP: Look("green", ":material/rocket_launch:"),
    Verdict.NEEDS_ANSWER: Look("#c2508f", ":material/live_help:"),  # the charts' pink, legible in both themes
    Verdict.CHECK_DATA: Look("orange", ":material/warning:"),
    Verdict.KEEP_CONTROL: Look("red", ":material/block:"),
    Verdict.NO_DIFFERENCE: Look("violet", ":material/equal:"),
    Verdict.KEEP_RUNNING: Look("blue", ":material/hourglass_top:"),
    Verdict.TOO_EARLY: Look("gray", ":material/schedule:"),
    Verdict.INCONCLUSIVE: Look("gray", ":material/help:"),
}
QUESTION = LOOKS[Verdict.NEEDS_ANSWER]
