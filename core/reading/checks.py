import numpy as np
import pandas as pd

from ..counts import MODELS, Counts, conform


def check(frame: pd.DataFrame, name: str = "table") -> Counts:
    table = conform(frame)
    found = [table[list(columns)].notna().all(axis=1) for columns in MODELS.values()]
    table["model"] = np.select(found, list(MODELS), "conversion")
    table = table.fillna({"experiment": name, "metric": "conversions"})
    return Counts(conform(table))
