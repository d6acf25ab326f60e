"""The cleaned counts as a CSV that is safe in a spreadsheet and reads back the same."""

import pandas as pd

from ..domain.counts import Counts
from ..models import MODELS
from .cells import spell

# Text that a spreadsheet would run. Text already guarded gains one more apostrophe, so that removing one undoes it.
FORMULA = r"'*[=+\-@\t\r]"


def neutralise(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before every text that a spreadsheet would take for a formula.

    Args:
        frame: Any table. It is left as it is, and a copy is returned.
    """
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
    """The columns in use, in UTF-8 with the mark that Excel needs to see it as such.

    Args:
        counts: What `read` returned. Their problems and notes are not written.
    """
    safe = neutralise(counts.table[_columns_in_use(counts.table)])
    return safe.to_csv(index=False, lineterminator="\r\n", float_format=spell).encode("utf-8-sig")


def _columns_in_use(table: pd.DataFrame) -> list[str]:
    used = {name for name, column in table.items() if (column if column.dtype == bool else column.notna()).any()}
    used.discard("outdated")
    used.update(("experiment", "metric", "variant", "model"))
    used.update(name for model in table["model"].unique() for name in MODELS[model].columns)
    if used & {"date", "day"}:
        used.add("cumulative")
    return [name for name in table.columns if name in used]
