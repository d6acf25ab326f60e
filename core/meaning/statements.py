"""What has been said of each metric, and by whom. The order of precedence is written here alone."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

from ..domain.definitions import ExperimentDefinition, MetricDefinition
from ..domain.metric import Source
from ..domain.settings import Settings
from ..inference.groups import Array, Groups

T = TypeVar("T")
PRECEDENCE = (Source.WHAT_IF, Source.EXPERIMENT, Source.FILE, Source.METRIC)


def fold(name: str) -> str:
    """The form in which a definition's name matches one in the data."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


class Names:
    """Finds the rows that bear a name."""

    def __init__(self, names: Array) -> None:
        self._names = names

    def matches(self, by_name: Mapping[str, T]) -> Iterator[tuple[Array, T]]:
        """For each entry whose name is there: the rows that bear it, and its value."""
        if not by_name:
            return
        codes, distinct = pd.factorize(self._names)
        rows = pd.Series(codes).groupby(np.array([fold(name) for name in distinct], object)[codes]).indices
        yield from ((rows[fold(name)], value) for name, value in by_name.items() if fold(name) in rows)


class Statements:
    """Each array that it takes or gives has one value for each metric of each experiment."""

    def __init__(self, experiment_names: Array, experiments: Groups, names: Array, settings: Settings) -> None:
        self._experiment_names, self._experiments, self._names = Names(experiment_names), experiments, names
        self._said: dict[tuple[Source, str], Array] = {}
        for rows, definition in Names(names).matches(settings.metrics):
            self._note(Source.METRIC, rows, definition)
        self._note_by_experiment(Source.EXPERIMENT, settings.experiments)
        what_ifs = {
            experiment: ExperimentDefinition(
                metrics={name: MetricDefinition(goal=goal) for name, goal in goals.items()}
            )
            for experiment, goals in settings.goal_of.items()
        }
        self._note_by_experiment(Source.WHAT_IF, what_ifs)

    def from_file(self, field: str, values: Array) -> None:
        self._said[Source.FILE, field] = values

    def by(self, source: Source, field: str) -> Array:
        """What one source says, with None where it says nothing."""
        return self._said.setdefault((source, field), np.full(len(self._names), None))

    def settled(self, field: str) -> tuple[Array, Array]:
        """The value that takes precedence, and its source. Where nothing is said: None, and a guess."""
        values, sources = np.full(len(self._names), None), np.empty(len(self._names), object)
        sources.fill(Source.GUESS)
        for source in reversed(PRECEDENCE):
            if (source, field) in self._said:
                said = pd.notna(self._said[source, field])
                values[said], sources[said] = self._said[source, field][said], source
        return values, sources

    def named(self, metric_of: Mapping[str, str]) -> Array:
        """Marks, in each of these experiments, the metric that is given for it."""
        marked = np.zeros(len(self._names), bool)
        for experiments, metric in self._experiment_names.matches(metric_of):
            marked[self._rows(experiments, metric)] = True
        return marked

    def _rows(self, experiments: Array, metric: str) -> list[int]:
        rows = self._experiments.rows_of(experiments).tolist()
        return [row for row in rows if fold(self._names[row]) == fold(metric)]

    def _note_by_experiment(self, source: Source, definitions: Mapping[str, ExperimentDefinition]) -> None:
        for experiments, definition in self._experiment_names.matches(definitions):
            for metric, own in definition.metrics.items():
                self._note(source, self._rows(experiments, metric), own)

    def _note(self, source: Source, rows: Array | list[int], definition: MetricDefinition) -> None:
        for field, value in definition:
            if value is not None:
                self.by(source, field)[rows] = value
