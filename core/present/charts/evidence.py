"""A small picture of what each health check saw."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ... import wording
from ...analysis.health.outlier import largest_values
from ...analysis.results import Results
from ...domain.verdict import Flag
from ..interactions import tangles
from .bars import bars
from .cells import cells
from .experiment import MOST_ROWS, of_metric, time_axis
from .figure import GREY, Figure, variant_colours
from .lines import lines

Captioned = tuple[str, Figure]


def evidence(one: Results, code: str, row: int) -> Captioned:
    """A caption and a chart for the check with this code, found at this row of the experiment's variants."""
    return PICTURES[Flag(code)](Scene(one, row))


def combination_charts(one: Results) -> list[Captioned]:
    """One for each experiment that it is tangled with, the most serious first."""
    return [(each.caption, cells(each.values, each.texts, each.caption)) for each in tangles(one)]


class Scene:
    """The arm on which a check failed, among its peers."""

    def __init__(self, one: Results, row: int) -> None:
        self.one, self.row, self.measured = one, row, one.measured
        self.arm = self.measured.arms[row]
        self.model = self.arm.metric.model
        self.peers = of_metric(one.variants, self.arm.metric.name).head(MOST_ROWS)
        self.colours = variant_colours(one.variants)

    def split(self) -> Captioned:
        split, size = self.one.splits.head(MOST_ROWS), self.peers["sample_size"]
        share = split["share"].fillna(size / size.sum())
        return self._by_variant("Share of traffic. The red mark is the plan.", share, "{:.1%}".format, split["planned"])

    def crossovers(self) -> Captioned:
        return self._by_variant("People left out", self.measured.totals.crossovers[self.peers.index], wording.count)

    def observed(self) -> Captioned:
        return self._by_variant("As observed", self.peers["observed"], self.model.format)

    def unadjusted(self) -> Captioned:
        about = "As observed. Some of the gap may be from before the test."
        return self._by_variant(about, self.peers["observed"], self.model.format)

    def combinations(self) -> Captioned:
        return combination_charts(self.one)[0]

    def like_for_like(self) -> Captioned:
        pooled, within = self.measured.comparison.effect.lift, self.measured.strata.like_for_like.lift
        lifts = {"In the totals": pooled[self.row], "Like for like": within[self.row]}
        return self._pair("Lift over control", lifts, wording.lift)

    def drift(self) -> Captioned:
        drift = self.measured.strata.drift[self.row]
        return self._pair("Lift over control", {"Early days": drift.early_lift, "Later": drift.late_lift}, wording.lift)

    def outlier(self) -> Captioned:
        average, largest = self.measured.comparison.observed[self.row], largest_values(self.measured)[self.row]
        return self._pair("Value for one person", {"Average": average, "Largest": largest}, wording.count)

    def daily_split(self) -> Captioned:
        days = self.one.history(self.arm.metric.name)
        share = days["added"] / days.groupby("day")["added"].transform("sum")
        return self._by_day("Share of each day's traffic", days, share, "{:.1%}".format, "%")

    def daily_values(self) -> Captioned:
        days, model = self.one.history(self.arm.metric.name), self.model
        return self._by_day("Each day on its own", days, days["observed_that_day"], model.format, model.axis_format)

    def daily_traffic(self) -> Captioned:
        days = self.one.history(self.arm.metric.name)
        return self._by_day(f"{self.model.size_title} each day", days, days["added"], wording.count, ",f")

    def _by_variant(self, about: str, values: Any, write: Callable[[float], str], ticks: Any = None) -> Captioned:
        names = self.peers["variant"]
        return about, bars(names, values, map(write, values), about, colours=names.map(self.colours), ticks=ticks)

    def _pair(self, about: str, values: dict[str, float], write: Callable[[float], str]) -> Captioned:
        colours = [GREY, self.colours[self.arm.variant.name]]
        return about, bars(values, values.values(), map(write, values.values()), about, colours=colours)

    def _by_day(
        self, about: str, days: pd.DataFrame, y: pd.Series, write: Callable[[float], str], axis: str
    ) -> Captioned:
        points = pd.DataFrame({"name": days["variant"], "x": time_axis(days), "y": y, "text": y.map(write)})
        return about, lines(points, self.colours, "Day", about, y_format=axis, height=190)


PICTURES: dict[Flag, Callable[[Scene], Captioned]] = {
    Flag.SRM: Scene.split,
    Flag.UNEVEN: Scene.split,
    Flag.SPLIT_CHANGED: Scene.daily_split,
    Flag.SIMPSON: Scene.like_for_like,
    Flag.NO_SPREAD: Scene.observed,
    Flag.OUTAGE: Scene.daily_values,
    Flag.REVERSED: Scene.drift,
    Flag.DRIFT: Scene.drift,
    Flag.OVERDISPERSED: Scene.daily_values,
    Flag.OUTLIER: Scene.outlier,
    Flag.CROSSOVER: Scene.crossovers,
    Flag.LARGE_LIFT: Scene.observed,
    Flag.INTERACTION: Scene.combinations,
    Flag.IMBALANCE: Scene.unadjusted,
    Flag.NOT_AS_DEFINED: Scene.observed,
    Flag.STALE: Scene.daily_traffic,
}
