"""What people's rows show of two metrics or two experiments together, as text in two columns of the counts table.

Kept in a metric's own rows, it is replaced, saved and exported with them.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

CELL_COLUMNS = ["experiment", "metric", "variant", "other", "other_variant", "people", "mean", "sd"]


def correlations_as_text(rows: int, by_metric: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> pd.Series:
    """For each row, JSON with its correlation with each other metric, before and after adjusting for history."""
    text = pd.Series([""] * rows, dtype="str")
    for name, pair in by_metric.items():
        before, after = (pd.array(pa.array(each).cast(pa.string()), "str") for each in pair)
        text = text + f",{json.dumps(name)}:[" + before + "," + after + "]"
    return "{" + text.str[1:] + "}"


def correlations_with(texts: pd.Series, metric: str) -> np.ndarray:
    """A row for each text, with the two correlations. NaN where it has none for this metric."""
    pairs = (_parsed(text).get(metric) for text in texts.tolist())
    return np.array([pair if _are_numbers(pair, 2) else [np.nan] * 2 for pair in pairs], float).reshape(-1, 2)


def overlaps_as_text(cells: pd.DataFrame) -> pd.Series:
    """By experiment, metric and variant: JSON with its people by their variant in each other experiment.

    Experiments can be renamed, so each text has its own name as the others know it, and a mark of this reading.
    """
    reading = f"{pd.util.hash_pandas_object(cells, index=False).sum():x}"
    texts: dict[tuple[str, ...], list] = {}
    for row in cells[CELL_COLUMNS].itertuples(index=False, name=None):
        texts.setdefault(row[:3], []).append(row[3:])
    return pd.Series({key: json.dumps({"reading": reading, "as": key[0], "with": own}) for key, own in texts.items()})


def overlaps_in(table: pd.DataFrame) -> pd.DataFrame | None:
    """The `CELL_COLUMNS`, with each experiment under the name that it has now. None if the table has none."""
    if not (has_some := table["overlaps"].notna()).any():
        return None
    rows = table.loc[has_some, [*CELL_COLUMNS[:3], "overlaps"]]
    stored = [(key, _parsed(text)) for *key, text in rows.itertuples(index=False, name=None)]
    renamed = {(str(each.get("reading")), str(each.get("as"))): key[0] for key, each in stored}
    cells = [
        (*key, renamed.get((str(each.get("reading")), str(cell[0])), str(cell[0])), str(cell[1]), *cell[2:])
        for key, each in stored
        if isinstance(each.get("with"), list)
        for cell in each["with"]
        if isinstance(cell, list) and _are_numbers(cell[2:], 3)
    ]
    return pd.DataFrame(cells, columns=CELL_COLUMNS)


def _parsed(text: object) -> dict[str, Any]:
    """An exported table can be edited, so what is not as it was written counts as absent."""
    try:
        found = json.loads(text) if isinstance(text, str) else {}
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _are_numbers(values: object, length: int) -> bool:
    return isinstance(values, list) and len(values) == length and all(isinstance(each, int | float) for each in values)
