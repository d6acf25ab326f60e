"""Which of a board's experiments the Portfolio lists, and in what order."""

import pandas as pd

from ..present import tables
from ..present.labels import VERDICTS
from .board import Board

DECIDED = "decided"  # offered beside the verdicts: a decided experiment is listed under no other
USUAL_ORDER = next(iter(tables.ORDERS))


def tally(board: Board) -> dict[str, int]:
    """How many experiments each verdict, and DECIDED, would list."""
    found = board.undecided["verdict"].value_counts()
    counts = {str(verdict): int(found.get(verdict, 0)) for verdict in VERDICTS}
    counts[DECIDED] = len(board.experiments) - len(board.undecided)
    return counts


def select(
    board: Board, *, verdict: str | None = None, search: str = "", owner: str | None = None, order: str = USUAL_ORDER
) -> pd.DataFrame:
    """The rows of the experiments table that pass every filter.

    Args:
        board: All the experiments.
        verdict: A verdict's code, DECIDED, or None for all that await a decision.
        search: Words that must all be in an experiment's name, owner, description, metric, variants or health.
        owner: One owner, or None for any.
        order: A key of `tables.ORDERS`.
    """
    rows = board.search(search)
    if verdict == DECIDED:
        rows = rows[rows["decision"].notna()]
    else:
        rows = rows[rows["decision"].isna()]
        if verdict:
            rows = rows[rows["verdict"] == verdict]
    if owner:
        rows = rows[rows["owner"] == owner]
    return tables.ORDERS[order](rows)
