import pandas as pd

from ..counts import Counts


def combine(parts: list[Counts]) -> Counts:
    if len(parts) < 2:
        return parts[0] if parts else Counts()
    earlier, later = combine(parts[:-1]), parts[-1]
    kept = earlier.table[~earlier.table["experiment"].isin(later.table["experiment"])]
    problems = pd.concat([earlier.problems, later.problems], ignore_index=True)
    return Counts(pd.concat([kept, later.table], ignore_index=True), problems, earlier.notes + later.notes)
