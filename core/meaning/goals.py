"""Which way is better for each metric."""

import re

import numpy as np
import pandas as pd

UNWANTED = (
    r"churn(?:ed|s)?|bounc(?:e|es|ed)|errors?|crash(?:es|ed)?|fail(?:s|ed|ures?)|latency|wait(?:s|ing)?|refund(?:s|ed)?"
    r"|cancel(?:s|l?ed|l?ations?)?|unsub(?:s|scribe[sd]?)?|uninstalls?|complaints?|abandon(?:s|ed|ments?)?|chargebacks?"
    r"|drop ?offs?|(?:load|response) time"
)
# Words that turn such a name round, or make it something else: "crash free", "waiting list".
EXCEPT = r"no|non|not|free|without|saved?|recover\w*|prevent\w*|avoid\w*|resolved|list|flow|\w+ page|to|until|before"


def lower_is_better(table: pd.DataFrame) -> np.ndarray:
    """For each row: as its `goal` says or, without one, whether it is a wait or is named for something unwanted."""
    codes, names = pd.factorize(table["metric"])
    words = [re.sub(r"[_\W]+|(?<=[a-z])(?=[A-Z])", " ", name).lower() for name in names]
    unwanted = [re.search(rf"\b(?:{UNWANTED})\b", name) and not re.search(rf"\b(?:{EXCEPT})\b", name) for name in words]
    assumed = np.array(unwanted, bool)[codes] | table["model"].eq("wait").to_numpy()
    return np.where(table["goal"].isna(), assumed, table["goal"].eq("lower"))
