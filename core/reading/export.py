"""The cleaned counts as a CSV that is safe in a spreadsheet and reads back the same."""

import pandas as pd

from ..domain.counts import Counts
from .cells import spell

# Text that a spreadsheet would run. Text already guarded gains one more apostrophe, so that removing one undoes it.
FORMULA = r"'*[=+\-@\t\r]"


def neutralise(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before every text that a spreadsheet would take for a formula."""
    safe = frame.copy()
    for name, column in frame.items():
        if pd.api.types.infer_dtype(column) in ("string", "categorical"):
            text = column.astype("str")
            safe[name] = text.mask(text.str.match(FORMULA), "'" + text)
    return safe


def restore(text: pd.Index) -> pd.Index:
    """Undo `neutralise`."""
    return text.where(~text.str.match("'" + FORMULA), text.str[1:])


def to_csv(counts: Counts) -> bytes:
    """The columns in use, in UTF-8 with the mark that Excel needs to see it as such."""
    table = counts.table
    used = {name: (column if column.dtype == bool else column.notna()).any() for name, column in table.items()}
    used |= dict.fromkeys(("experiment", "metric", "variant", "model"), True)
    used["cumulative"] = used["date"] or used["day"]
    used["mean"] = used["mean"] or (table["model"] == "mean").any()
    text = neutralise(table.loc[:, list(used.values())]).to_csv(index=False, lineterminator="\r\n", float_format=spell)
    return text.encode("utf-8-sig")
