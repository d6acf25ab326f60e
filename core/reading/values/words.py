"""The ways in which people write a status, a goal, a metric's role and a control's flag."""

import numpy as np
import pandas as pd

from ..cells import Column
from .numbers import BLANK, FALSE, TRUE

WORDS = {
    "status": {
        "running": r"running|active|live|enabled|on|open|ongoing|started|in[ _]progress",
        "ended": r"ended|end|complete|completed|finished|stopped|done|closed|concluded|archived|paused|off|inactive",
    },
    "goal": {
        "higher": r"(?:higher|high|more|up|bigger)(?:[ _]is[ _]better)?|increas(?:e|ing)|max(?:imi[sz]e)?|↑",
        "lower": r"(?:lower|low|less|fewer|down|smaller)(?:[ _]is[ _]better)?|decreas(?:e|ing)|min(?:imi[sz]e)?|↓",
    },
    "size_unit": {"people": r"people|users|visitors", "sessions": r"sessions|visits|impressions|views"},
    "role": {
        "primary": r"(?:primary|main|key)(?: metric)?",
        "guardrail": r"guard[ _-]?rail(?: metric)?",
        "secondary": r"(?:secondary|supporting|monitoring|diagnostic|other)(?: metric)?",
    },
}
NO_MEANING = "?"
FLAGGED = rf"{TRUE}|x|control|baseline"
UNFLAGGED = rf"{FALSE}|{BLANK}|treatment|test|variant"


def meanings(column: Column, role: str) -> Column:
    """The listed word for each cell: "" where blank, and `NO_MEANING` where it has none."""
    words = WORDS[role] | {"": BLANK}
    codes = np.select([column.matches(rf"(?:{word})\.?") for word in words.values()], range(len(words)), len(words))
    return Column(pd.Index([*words, NO_MEANING], dtype="str"), codes)
