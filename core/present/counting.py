"""How a metric was counted from people's rows, in words: its ratio, cap and window, and what history bought."""

import numpy as np
import pandas as pd

from ..analysis.results import Results
from ..domain.definitions import Definitions
from ..domain.forms import Recipe, recipes
from ..meaning.statements import fold
from ..wording import clipped, lift, percent, plural, quoted
from .shown import shown

WORTH_TELLING = 0.005  # more visitors


class Countings:
    """What the definitions make of each metric, such as "revenue per order, first 7 days"."""

    def __init__(self, definitions: Definitions) -> None:
        self._recipes = {
            (each.experiment and fold(each.experiment), fold(each.metric)): each for each in recipes(definitions)
        }

    def recipe(self, metric: str, experiment: str | None = None) -> Recipe | None:
        shared = self._recipes.get((None, fold(metric)))
        return self._recipes.get((fold(experiment), fold(metric)), shared) if experiment else shared

    def phrase(self, metric: str, experiment: str | None = None, *, in_full: bool = False) -> str:
        """Empty for a plain metric. One that is counted `in_full` lacks its cap and window."""
        if not (recipe := self.recipe(metric, experiment)):
            return ""
        top, parts = recipe.top, []
        if recipe.base:
            parts.append(f"{clipped(top.of, 30)} per {clipped(recipe.base.of, 30)}")
        elif top.times:
            parts.append(f"{clipped(top.of, 30)} per person")
        if top.window_days and not in_full:
            parts.append(f"first {plural(top.window_days, 'day')}")
        if top.cap and not in_full:
            parts.append(f"top {percent(1 - top.cap)} capped")
        return ", ".join(parts)


def counted_as(results: Results, rows: pd.DataFrame) -> pd.Series:
    """For these rows of its variants, how each was in fact counted."""
    countings, lacks = Countings(results.settings), results.measured.arms.metric.lacks[rows.index]
    each = zip(rows["metric"], rows["experiment"], pd.notna(lacks), strict=True)
    phrases = [countings.phrase(metric, experiment, in_full=in_full) for metric, experiment, in_full in each]
    return pd.Series(phrases, rows.index, "str")


def metric_titles(one: Results) -> dict[str, str]:
    """Each metric of one experiment, with how it was counted if that is not plainly."""
    rows = one.variants.drop_duplicates("metric")
    phrases = zip(rows["metric"], counted_as(one, rows), strict=True)
    return {name: f"{name} ({phrase})" if phrase else name for name, phrase in phrases}


def history_gain(rows: pd.DataFrame) -> pd.Series:
    """For rows of the variants table, the share of more visitors that would make their metric as sure without it."""
    metric, variance = [rows["experiment"], rows["metric"]], rows["estimate_variance"].replace(np.inf, np.nan)
    before, after = (each.groupby(metric).transform("sum") for each in (variance / rows["variance_left"], variance))
    gain = before / after - 1
    return gain.where(gain >= WORTH_TELLING)


def counting_notes(one: Results, metric: str) -> list[str]:
    rows = one.variants[one.variants["metric"] == metric]
    phrase = counted_as(one, rows[:1]).iloc[0]
    return [*([f"{quoted(metric)} is counted as: {phrase}."] if phrase else []), *history_note(one, metric)]


def history_note(one: Results, metric: str) -> list[str]:
    """What it bought, and the lift as it was counted. Empty without history."""
    rows = one.variants[one.variants["metric"] == metric]
    if pd.isna(gain := history_gain(rows).iloc[0]):
        return []
    note = f"Allowing for what people did before the test makes this as sure as with {gain:.0%} more visitors."
    arm = next(shown(rows[rows["variant"] == one.experiments["challenger"].iloc[0]]).itertuples())
    control = rows.loc[rows["is_control"], "observed"].iloc[0]
    if pd.isna(arm.lift) or not control > 0:
        return [note]
    return [f"{note} Without that, the lift of {quoted(arm.variant)} is {lift(arm.observed / control - 1)}."]


def about_days(one: Results) -> str:
    """What a day means in its charts over time."""
    if is_of_people(one):
        return "Each day adds the people who entered the test on it, with all that they have done since."
    return "How the figures stood at the end of each day, counting all the days up to it."


def is_of_people(one: Results) -> bool:
    return bool(one.measured.arms.metric.of_people[one.variants.index].any())
