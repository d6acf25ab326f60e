"""`analyze`: the one path from counts to results, for the library, the command line and the screens."""

import pandas as pd

from .analysis.observations import observe
from .analysis.results import Results
from .analysis.run import run
from .domain.counts import Counts
from .domain.settings import Settings
from .meaning.define import define
from .meaning.numbering import Numbering
from .meaning.unmatched import unmatched
from .present.results import empty_results, tabulate
from .reading import check


def analyze(counts: Counts | pd.DataFrame, settings: Settings | None = None) -> Results:
    """Posteriors, health checks and a verdict for every experiment.

    Args:
        counts: What `read` returned, or a data frame with the counts table's column names.
        settings: Thresholds and definitions. By default, Betaboard's own.

    Returns:
        The results. Bad data never raises: it goes to their `problems`.

    Raises:
        ValueError: A setting cannot apply, such as a prior of 5 for a conversion rate.
    """
    counts = counts if isinstance(counts, Counts) else check(counts)
    settings = settings or Settings()
    if counts.table.empty:
        return empty_results(counts.problems, settings)

    rows = Numbering(counts.table)
    design = define(rows, settings)
    observations = observe(counts.table, rows.arm, rows.time, design.arms)
    return tabulate(run(design, observations, settings), counts.problems, unmatched(design, settings), settings)
