"""Saved data sets as the app holds them, and how a newer file is laid over an older one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property

import pandas as pd

from ..domain.counts import Counts, conform
from ..domain.definitions import Definitions
from ..reading import combine

DECISION_COLUMNS = {
    "experiment": "str",
    "decision": "str",
    "variant": "str",
    "note": "str",
    "by": "str",
    "at": "datetime64[us, UTC]",
}
Split = tuple[str, str, float]  # experiment, variant, allocation


class Decision(StrEnum):
    """What was done about an experiment. The values are stored."""

    SHIPPED = auto()
    STOPPED = auto()


@dataclass(frozen=True)
class Version:
    id: int
    number: int
    action: str
    by: str
    at: datetime
    experiments: int
    source: str
    corrections: str


@dataclass(frozen=True, eq=False)
class Content:
    """What a version holds: the counts of each upload that still matters, by the microsecond at which it arrived."""

    layers: dict[int, Counts] = field(default_factory=dict)
    splits: tuple[Split, ...] = ()

    @cached_property
    def experiments(self) -> set[str]:
        return {name for layer in self.layers.values() for name in layer.table["experiment"].unique()}


@dataclass(frozen=True, eq=False)
class DataSet:
    """Everything saved under one file name. `previous` is the last version that came from another file."""

    name: str
    versions: tuple[Version, ...]  # newest first
    content: Content
    previous: Content | None

    @property
    def latest(self) -> Version:
        return self.versions[0]

    @property
    def newest_file(self) -> Counts:
        """What the last upload gave, with its notes and problems."""
        layers = self.content.layers
        return layers[max(layers)] if layers else Counts()

    @property
    def builds_on_earlier_files(self) -> bool:
        return len(self.content.layers) > 1

    def counts(self) -> Counts:
        return together([self.content])


@dataclass(frozen=True, eq=False)
class Saved:
    """The whole store at one moment."""

    revision: int = -1
    data_sets: dict[str, DataSet] = field(default_factory=dict)
    decisions: pd.DataFrame = field(default_factory=lambda: conform(pd.DataFrame(), DECISION_COLUMNS))
    corrections: dict[str, str] = field(default_factory=dict)  # JSON, by the fingerprint of a header
    contents: dict[int, Content] = field(default_factory=dict)  # by version, so that each is fetched once
    definitions: Definitions = field(default_factory=Definitions)


def laid_over(layers: dict[int, Counts], upload: int, counts: Counts) -> dict[int, Counts]:
    """Add a file, and keep of the earlier ones the rows that it does not repeat: other experiments, other days."""
    keys = ["experiment", "metric", "date", "day"]
    fresh = counts.table[keys].drop_duplicates()
    kept = {
        earlier: layer.table[layer.table[keys].merge(fresh, how="left", indicator=True)["_merge"].ne("both").to_numpy()]
        for earlier, layer in layers.items()
    }
    return {earlier: Counts(conform(table)) for earlier, table in kept.items() if len(table)} | {upload: counts}


def compacted(layers: dict[int, Counts], contested: set[str]) -> dict[int, Counts]:
    """Merge layers into the newest of them. Experiments that another data set also holds keep their place in time."""
    order = sorted(layers)
    tables = {upload: layers[upload].table for upload in order}
    apart = {upload: table[table["experiment"].isin(contested)] for upload, table in tables.items()}
    merged = combine([Counts(conform(tables[upload].drop(index=apart[upload].index))) for upload in order])
    apart[order[-1]] = pd.concat([merged.table, apart[order[-1]]])
    return {upload: Counts(conform(table)) for upload, table in apart.items() if len(table)}


def together(contents: Sequence[Content]) -> Counts:
    """Combine data sets in the order that their rows were uploaded, whatever was edited since."""
    layers = sorted((layer for content in contents for layer in content.layers.items()), key=lambda layer: layer[0])
    counts = combine([counts for _, counts in layers])
    return with_splits(counts, [split for content in contents for split in content.splits], overrule=False)


def as_before(data_sets: Iterable[DataSet]) -> list[Content]:
    """Each data set's previous version, and the experiments that a newer file of another name has taken over."""
    before, newer = [], set[str]()
    for data_set in sorted(data_sets, key=lambda one: max(one.content.layers, default=0), reverse=True):
        content = data_set.content
        if data_set.previous:
            before.append(data_set.previous)
        if taken := content.experiments & newer:
            before.append(Content({upload: only(layer, taken) for upload, layer in content.layers.items()}))
        newer |= content.experiments
    return before


def only(counts: Counts, experiments: set[str]) -> Counts:
    return Counts(conform(counts.table[counts.table["experiment"].isin(experiments)]))


def with_splits(counts: Counts, splits: Iterable[Split], *, overrule: bool) -> Counts:
    """Give experiments their confirmed split, if it names every variant that they have."""
    keys = ["experiment", "variant"]
    plan = pd.DataFrame(list(splits), columns=[*keys, "allocation"]).drop_duplicates(keys, keep="last")
    if plan.empty or counts.table.empty:
        return counts
    table = counts.table
    shares = table[keys].merge(plan, how="left")["allocation"].set_axis(table.index)
    unfit = shares.isna() if overrule else shares.isna() | table["allocation"].notna()
    fits = ~unfit.groupby(table["experiment"]).transform("any")
    return Counts(table.assign(allocation=table["allocation"].mask(fits, shares)), counts.problems, counts.notes)
