"""The way in for a data frame, which needs no finding of tables and no guessing of roles."""

import pandas as pd

from ..domain.counts import Counts
from .layouts import frames
from .problems import Refusal, tabulate
from .validation.checks import finish


def check(frame: pd.DataFrame, name: str = "table") -> Counts:
    """Check a table that uses the counts table's own column names.

    Args:
        frame: The counts. In problems, its lines are numbered as if it were saved under a header.
        name: What problems call the table, and the experiment's name if no column gives one.

    Raises:
        ValueError: `frame` is not a data frame.
    """
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(f"The counts must be a pandas DataFrame, not {type(frame).__name__}.")
    try:
        return finish(frames.draft(frame, name))
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(name)]))
