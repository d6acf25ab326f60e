"""GrowthBook's results, which write a zero as a blank, and with CUPED adjust the spread but not the mean."""

import numpy as np

from ...cells import Column, Table, firsts, group
from ...roles import ColumnRole
from ...values.numbers import Numbers
from ...vocabulary import reads
from .layout import Adjusted, Layout, blanks_as_zero, find

USERS, TOTAL, LIFT = "users", "total ?value", "percent ?change"
MEAN, SD = "per ?user ?value", "per ?user ?value ?std ?dev"
FIGURES = f"variation.*|{USERS}|{TOTAL}|per ?user.*|percent.*|risk.*|chance.*|p ?value.*|ci ?(?:lower|upper).*"
ROUNDING = 0.001  # of a lift, in a file that a spreadsheet has saved


def _completed(table: Table) -> Adjusted:
    names = {pattern: name for pattern in (USERS, TOTAL, MEAN, SD, LIFT) if (name := find(table, pattern))}
    if MEAN not in names or SD not in names:
        return table, []
    numbers = Numbers(table, names.values(), [names[USERS]])
    users, mean, sd = (numbers.read(names[pattern]) for pattern in (USERS, MEAN, SD))
    table = blanks_as_zero(table, SD, among=np.isin(mean, (0, 1)))
    if LIFT not in names:
        return table, []

    adjusted = _adjusted_means(table, mean, sd, numbers.read(names[LIFT]))
    if not (changed := np.isfinite(adjusted)).any():
        return table, []
    for pattern, values in ((MEAN, adjusted), (TOTAL, adjusted * users)):
        written = Column.of([f"{value:.12e}".replace(".", numbers.mark(names[pattern])) for value in values])
        table = table.having({names[pattern]: written.where(changed, table[names[pattern]])})
    note = "Where GrowthBook adjusted a lift, as CUPED does, the mean is worked out from the control's and that lift."
    return table, [note]


def _adjusted_means(table: Table, mean: np.ndarray, sd: np.ndarray, lift: np.ndarray) -> np.ndarray:
    """NaN where the means agree with the lift. The control is the first row of a metric to have no lift."""
    # All but the dimension's are GrowthBook's own headings.
    naming = [name for name in table.columns if not reads(name, FIGURES)]
    key = group(*(table[name].folded.codes for name in naming))
    without_lift_first = np.argsort(np.nan_to_num(lift) != 0, kind="stable")
    control = without_lift_first[firsts(key[without_lift_first])[key]]
    with np.errstate(all="ignore"):
        disagrees = np.abs((mean - mean[control]) / np.abs(mean[control]) - lift) > ROUNDING
        # The spread of ones and zeros shows that nothing was adjusted: such a lift was only shrunk by a prior.
        is_plain = np.abs(sd / np.sqrt(mean * (1 - mean)) - 1) < 0.005
        return np.where(disagrees & ~is_plain, mean[control] + np.abs(mean[control]) * lift, np.nan)


LAYOUT = Layout(
    "GrowthBook export",
    signature=("metric", "variation", USERS, TOTAL),
    roles={
        ColumnRole.VISITORS: (USERS,),
        ColumnRole.TOTAL: (TOTAL,),
        ColumnRole.MEAN: (MEAN,),
        ColumnRole.SD: (SD,),
    },
    adjust=_completed,
)
