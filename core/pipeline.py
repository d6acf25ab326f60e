"""`analyze`: the one path from counts to results, for the library, the command line and the screens."""

from dataclasses import replace

import pandas as pd

from .analysis.observations import Observation, observe
from .analysis.results import Results
from .analysis.run import run
from .domain.counts import Counts
from .domain.design import Design
from .domain.forms import forms_to_count
from .domain.jointly import overlaps_in
from .domain.settings import Settings
from .meaning.define import define
from .meaning.derived import derive, with_usual_caps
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
    if counts.recount and (forms := forms_to_count(settings)):
        counts = counts.recount(forms)
    if counts.table.empty:
        return empty_results(counts.problems, settings)

    derived = derive(counts.table, settings)
    rows = Numbering(derived.table)
    design = replace(define(rows, settings, derived.unshaped), overlaps=overlaps_in(counts.table))
    table = with_usual_caps(counts.table, settings)
    capped = None if table is None else _observed(Numbering(table), design)
    problems = [*derived.problems.values(), *unmatched(design, settings, derived.problems)]
    return tabulate(run(design, _observed(rows, design), settings, capped), counts.problems, problems, settings)


def _observed(rows: Numbering, design: Design) -> Observation:
    return observe(rows.table, rows.arm, rows.time, design.arms)
