"""What `analyze` returns."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..domain.settings import Settings
from ..inference.groups import Array
from ..inference.posterior import Posterior
from ..inference.ratio import difference_quantiles
from ..inference.shrinkage import Spread
from . import breakdown, interactions
from .comparison import posteriors
from .measurement import Measurement
from .observations import Observation
from .run import Analysis

SPLITS = ["experiment", "variant", "share", "planned", "suggested", "usual", "any_split"]
METRICS = [
    *("experiment", "metric", "model", "role", "goal", "margin", "role_source", "goal_source"),
    *("may_repeat", "repeats", "may_return", "returning"),
]


@dataclass(frozen=True, eq=False)
class Results:
    """The verdicts, and all that they rest on. docs/library.md describes each table's columns.

    Attributes:
        variants: One row for each experiment, metric and variant.
        experiments: One row for each experiment.
        checks: The health checks that failed.
        questions: Each open question, with its answers and the verdict under each.
        problems: What was left out of the input, and why.
        settings: Those that were used.
        source: What a report says its data is.
        defaults: The team's settings, which a report does not announce as changed.
        analysis: The typed result of each step, for the whole portfolio. The index of `variants` and of `checks`
            holds rows of its arms, and that of `experiments` rows of its experiments. None if there was no data.
    """

    variants: pd.DataFrame
    experiments: pd.DataFrame
    checks: pd.DataFrame
    questions: pd.DataFrame
    problems: pd.DataFrame
    settings: Settings
    source: str = ""
    defaults: Settings | None = None
    analysis: Analysis | None = field(default=None, repr=False)

    @property
    def measured(self) -> Measurement:
        if self.analysis is None:
            raise ValueError("There is no experiment in these results.")
        return self.analysis.measured

    @property
    def spreads(self) -> dict[str, Spread]:
        """Each metric's fitted distribution of true lifts, and under "" that of all primary metrics."""
        return self.analysis.lift_distributions if self.analysis else {}

    @property
    def splits(self) -> pd.DataFrame:
        """Each variant's `share` of traffic, its `planned` one, and for a split that is off plan a `suggested` one."""
        if self.analysis is None:
            return pd.DataFrame(columns=SPLITS)
        measured = self.measured
        traffic = measured.traffic[np.isin(measured.traffic.arm, self.variants.index)]
        return self.variants.loc[traffic.arm, ["experiment", "variant"]].assign(
            share=traffic.share,
            planned=traffic.planned,
            suggested=traffic.suggested,
            usual=traffic.usual,
            any_split=measured.experiments.any_split[measured.arms.metric.experiment_id[traffic.arm]],
        )

    @property
    def metrics(self) -> pd.DataFrame:
        """One row for each experiment and metric: how it is defined, and where each definition came from."""
        if self.analysis is None:
            return pd.DataFrame(columns=METRICS)
        rows = self.variants[self.variants["is_control"]]
        metric = self.measured.arms.metric[rows.index]
        repeats, may_repeat = metric.repeats, metric.repeats.of_outcome | metric.repeats.of_size
        return rows[["experiment", "metric", "model", "role", "goal"]].assign(
            margin=metric.margin,
            role_source=pd.array(metric.role_source, "str"),
            goal_source=pd.array(metric.goal_source, "str"),
            may_repeat=may_repeat,
            repeats=pd.Series(repeats.allowed_for, rows.index, object).where(may_repeat & ~repeats.is_open, None),
            may_return=repeats.may_return,
            returning=pd.Series(repeats.same_people_return, rows.index, object).where(
                repeats.may_return & ~repeats.returning_is_open, None
            ),
        )

    @property
    def interactions(self) -> pd.DataFrame:
        """For each pair of experiments that share people, both ways round, a row for each combination of variants.

        Only people's own rows show who is in both, so a pair that is not here is not known to be free of one.
        """
        if self.analysis is None or self.measured.interactions is None:
            return pd.DataFrame(columns=interactions.COLUMNS)
        cells = self.measured.interactions.cells
        return cells[cells["experiment"].isin(self.experiments["experiment"])]

    def only(self, *experiments: str) -> "Results":
        """The results of some experiments alone, unchanged.

        Args:
            *experiments: Their names. One that matches nothing is passed over.
        """

        def theirs(table: pd.DataFrame) -> pd.DataFrame:
            return table[table["experiment"].isin(experiments)]

        return replace(
            self,
            variants=theirs(self.variants),
            experiments=theirs(self.experiments),
            checks=theirs(self.checks),
            questions=theirs(self.questions),
            problems=theirs(self.problems),
        )

    def history(self, metric: str | None = None) -> pd.DataFrame:
        """Each variant's figures at the end of each day, for the experiments that have days.

        Args:
            metric: Only this metric. By default, all.
        """
        if self.analysis is None:
            return pd.DataFrame(columns=breakdown.HISTORY)
        return breakdown.history(self.measured, self._observations(metric), self.settings)

    def segments(self, metric: str | None = None) -> pd.DataFrame:
        """Each variant's figures in each segment, for the experiments that have segments.

        Args:
            metric: Only this metric. By default, all.
        """
        if self.analysis is None:
            return pd.DataFrame(columns=breakdown.SEGMENTS)
        return breakdown.segments(self.measured, self._observations(metric), self.settings)

    def has_history(self, metric: str) -> bool:
        return len(np.unique(self._observations(metric).daily().time)) > 1

    def has_segments(self, metric: str) -> bool:
        return bool(self._observations(metric).in_segment.any())

    def posteriors(self, experiment: str, metric: str) -> dict[str, Posterior]:
        """The posterior of each variant that has one, by its name.

        Args:
            experiment: An experiment's name.
            metric: The name of one of its metrics.
        """
        wanted = self.variants["experiment"].eq(experiment) & self.variants["metric"].eq(metric)
        measured, own = self.measured, self.variants.index[wanted].to_numpy()
        arms = measured.arms[own]
        batches = posteriors(arms, measured.totals[own], measured.dispersion[own])
        return {name: batch[i] for rows, batch in batches for i, name in enumerate(arms.variant.name[rows])}

    def difference_interval(self, row: int) -> Array:
        """The interval of variant − control, for the variant under this label in the index of `variants`."""
        arms, tail = self.measured.arms, (1 - self.settings.interval) / 2
        own = self.posteriors(*self.variants.loc[row, ["experiment", "metric"]])
        variant, control = arms.variant.name[[row, arms.control[row]]]
        return difference_quantiles(own[variant], own[control], np.array([tail, 1 - tail]))

    def _observations(self, metric: str | None) -> Observation:
        wanted = self.variants if metric is None else self.variants[self.variants["metric"] == metric]
        observations = self.measured.observations
        return observations[np.isin(observations.arm, wanted.index)]
