"""A small picture of what each health check saw."""

import pandas as pd

from ... import wording
from ...analysis.results import Results
from .bars import bars
from .experiment import MOST_ROWS, of_metric, time_axis
from .figure import GREY, Figure, variant_colours
from .lines import lines


def evidence(one: Results, code: str, row: int) -> tuple[str, Figure]:
    """A caption and a chart for the check with this code, found at this row of the experiment's arms."""
    arm, colours = one.arms.loc[row], variant_colours(one.variants)
    peers = of_metric(one.arms, arm["metric"]).head(MOST_ROWS)

    def by_variant(
        about: str, values: pd.Series, texts: pd.Series, ticks: pd.Series | None = None
    ) -> tuple[str, Figure]:
        shades = peers["variant"].map(colours)
        return about, bars(peers["variant"], values, texts, about, colours=shades, ticks=ticks)

    def pair(about: str, values: dict[str, float], word: object) -> tuple[str, Figure]:
        texts = pd.Series(values).map(word)
        return about, bars(values, values.values(), texts, about, colours=[GREY, colours[arm["variant"]]])

    if code in ("srm", "uneven"):
        split = one.split.head(MOST_ROWS)
        share = split["share"].fillna(split["size"] / split["size"].sum())
        return by_variant(
            "Share of traffic. The red mark is the plan.", share, share.map("{:.1%}".format), split["planned"]
        )
    if code == "simpson":
        return pair(
            "Lift over control", {"In the totals": arm["lift"], "Like for like": arm["stratified_lift"]}, wording.lift
        )
    if code == "drift":
        return pair("Lift over control", {"Early days": arm["early_lift"], "Later": arm["late_lift"]}, wording.lift)
    if code == "outlier":
        return pair("Value for one person", {"Average": arm["observed"], "Largest": arm["largest"]}, wording.count)
    if code == "crossover":
        return by_variant("People left out", peers["crossovers"], peers["crossovers"].map(wording.count))
    if code in ("large_lift", "no_spread"):
        return by_variant(
            "As observed", peers["observed"], peers["observed"].map(lambda x: wording.amount(x, arm["model"]))
        )

    days = one.history(arm["metric"])
    if code == "split_changed":
        about, y_format, y = (
            "Share of each day's traffic",
            "%",
            days["added"] / days.groupby("day")["added"].transform("sum"),
        )
        texts = y.map("{:.1%}".format)
    elif code == "overdispersed":
        about, y_format, y = (
            "Each day on its own",
            "%" if arm["model"] == "conversion" else ",f",
            days["observed_that_day"],
        )
        texts = y.map(lambda value: wording.amount(value, arm["model"]))
    else:
        about, y_format, y = f"{wording.SIZES[arm['model']]} each day", ",f", days["added"]
        texts = y.map(wording.count)
    points = pd.DataFrame({"name": days["variant"], "x": time_axis(days), "y": y, "text": texts})
    return about, lines(points, colours, "Day", about, y_format=y_format, height=190)
