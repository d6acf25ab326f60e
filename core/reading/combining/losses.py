"""Files that are read together cannot be asked about, so what one pushes out of another is reported."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ...domain.counts import Counts
from ...domain.problem import Problem
from ...wording import day, listed, quoted
from ..cells import fold
from ..problems import tabulate
from . import combine


def read_together(parts: Sequence[Counts], files: Sequence[str], *, kinds_are_sure: bool) -> Counts:
    """`combine`, where totals of periods go in the order of their last days. Each part came from one of the `files`."""
    named = list(zip(files, parts, strict=True))
    ends = {id(part): part.table["period_end"].max() for part in parts if len(part.table)}
    if len(ends) < 2:
        return combine(parts, kinds_are_sure=kinds_are_sure)
    if all(map(pd.notna, ends.values())):
        named.sort(key=lambda pair: ends.get(id(pair[1]), pd.Timestamp.max))
    counts = combine([part for _, part in named], kinds_are_sure=kinds_are_sure)
    scopes = pd.concat(_scopes(part.table).assign(file=file, part=at) for at, (file, part) in enumerate(named))
    losses = tabulate([*_overlapped(scopes), *_replaced(scopes, _scopes(counts.table))])
    return Counts(counts.table, pd.concat([counts.problems, losses], ignore_index=True), counts.notes)


def _scopes(table: pd.DataFrame) -> pd.DataFrame:
    start, end = (table[name].fillna(table["date"]) for name in ("period_start", "period_end"))
    rows = table[["experiment", "sliced_by", "slice"]].assign(start=start, end=end).drop_duplicates()
    keys = {f"{name}_key": fold(pd.Index(rows[name].fillna(""))) for name in ("experiment", "slice")}
    return rows.assign(**keys)


def _overlapped(scopes: pd.DataFrame) -> Iterator[Problem]:
    """Periods that a later file covers only in part."""
    keys = ["experiment_key", "slice_key"]
    spans = scopes.groupby([*keys, "part"], as_index=False).agg(since=("start", "min"), until=("end", "max"))
    pairs = scopes[scopes["end"] > scopes["start"]].merge(spans, on=keys, suffixes=("", "_later"))
    overlapping = pairs.query("part < part_later and since <= end and start <= until")
    for row in overlapping.query("start < since or until < end").drop_duplicates(["experiment", "part"]).itertuples():
        problem = (
            f"The figures of {quoted(row.experiment)} for {day(row.start)} to {day(row.end)} are left out, since "
            f"they partly overlap those for {day(row.since)} to {day(row.until)}."
        )
        fix = "Export the whole test as one period, or periods that do not overlap."
        yield Problem(row.file, None, None, row.experiment, problem, fix)


def _replaced(scopes: pd.DataFrame, kept: pd.DataFrame) -> Iterator[Problem]:
    """Slices that gave way to other slices, unless those are the same people divided in another way."""
    keys = ["experiment_key", "slice_key"]
    given, kept = (rows.dropna(subset="slice").drop_duplicates(keys) for rows in (scopes, kept))
    gone = given[~given.set_index(keys).index.isin(kept.set_index(keys).index)]
    for (key, file), lost in gone[gone["experiment_key"].isin(kept["experiment_key"])].groupby([keys[0], "file"]):
        others, name = kept[kept["experiment_key"] == key], lost["experiment"].iloc[0]
        if min(len(lost), len(others)) == 1 or lost["sliced_by"].iloc[0] == others["sliced_by"].iloc[0]:
            problem = f"In {quoted(name)}, {listed(others['slice'])} took the place of {listed(lost['slice'])}."
            yield Problem(file, None, None, name, problem, "To add segments up, put them in one file.")
