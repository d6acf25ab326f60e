"""The charts of one experiment. Each takes that experiment's `Results` and the metric to show."""

import numpy as np
import pandas as pd

from ... import wording
from ...analysis.results import Results
from ...models import MODELS
from ..counting import counted_as
from ..shown import shown
from .bars import bars
from .densities import densities
from .figure import Figure, variant_colours
from .intervals import intervals
from .lines import lines

MOST_FILLED = 4
MOST_DRAWN = 14
MOST_ROWS = 40


def of_metric(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    return table[table["metric"] == metric]


def drawn(one: Results, metric: str) -> list[str]:
    """Control, the winner and the variants likeliest to be best, as many as a chart can tell apart."""
    rows = of_metric(one.variants, metric)
    claim = rows["p_best"].fillna(0) + rows["is_control"] + rows["variant"].eq(rows["winner"])
    return rows.loc[claim.nlargest(MOST_DRAWN).index.sort_values(), "variant"].tolist()


def posterior_curves(one: Results, metric: str, *, height: int = 250, strips: bool = True) -> Figure | None:
    rows = of_metric(one.variants, metric)
    posteriors = one.posteriors(rows["experiment"].iloc[0], metric)
    posteriors = {name: posteriors[name] for name in drawn(one, metric) if name in posteriors}
    if not posteriors:
        return None
    model, goal = MODELS[rows["model"].iloc[0]], rows["goal"].iloc[0]
    main = rows.loc[
        rows["is_control"] | (rows["p_best"] >= min(rows["p_best"].max(), one.settings.rival)), "variant"
    ].head(MOST_FILLED)
    plain = metric.lower() in (model.default_metric, model.name, model.title.lower())
    what = model.title if plain else f"{wording.clipped(metric, 24)}: {model.title.lower()}"
    if counted := counted_as(one, rows[:1]).iloc[0]:
        what = f"{wording.clipped(metric, 24)} ({counted})"
    return densities(
        posteriors,
        variant_colours(rows),
        model,
        f"{what}, {goal} is better",
        interval=one.settings.interval,
        filled=set(main) if len(posteriors) > MOST_FILLED else None,
        height=height,
        strips=strips,
    )


def chances(one: Results, metric: str) -> Figure | None:
    rows = shown(of_metric(one.variants, metric))
    colours = variant_colours(rows)
    rows = rows.dropna(subset="p_best").sort_values("p_best", ascending=False, kind="stable").head(8)
    if rows.empty:
        return None
    names = [wording.clipped(name, 18) for name in rows["variant"]]
    texts = rows["p_best"].map(wording.chance)
    return bars(names, rows["p_best"], texts, "Chance of being best", colours=rows["variant"].map(colours), full=1)


def over_time(one: Results, history: pd.DataFrame, metric: str) -> dict[str, Figure]:
    """The estimate, the lift and the chance of being best, as each stood at the end of each day."""
    days, colours = of_metric(history, metric), variant_colours(one.variants)
    days = days[days["variant"].isin(drawn(one, metric))]
    if days.empty or days["estimate"].isna().all():
        return {}
    model, few = MODELS[days["model"].iloc[0]], days["variant"].nunique() <= MOST_FILLED
    days = days.assign(name=days["variant"], x=time_axis(days))

    def banded(
        title: str, column: str, rows: pd.DataFrame, texts: list[str], y_format: str, rule: float | None
    ) -> Figure:
        points = rows.assign(y=rows[column], text=texts)
        if few:
            points = points.assign(lower=rows[f"{column}_lower"], upper=rows[f"{column}_upper"])
        # The first days are so uncertain that they would set the scale, so the later ones do.
        later = rows[rows["day"] >= rows["day"].quantile(0.2)]
        low, high = later[f"{column}_lower"].min(), later[f"{column}_upper"].max()
        low, high = (low, high) if rule is None else (min(low, rule), max(high, rule))
        limits = (low - (high - low) / 8, high + (high - low) / 8) if high > low else None
        return lines(points, colours, "Day", title, y_format=y_format, rule=rule, limits=limits)

    values = [model.format(row.estimate, row.estimate_variance**0.5) for row in days.itertuples()]
    figures = {"Estimate": banded("Estimate", "estimate", days, values, model.axis_format, None)}
    if len(lifts := days[days["lift"].notna() & ~days["few_in_control"]]):
        texts = [
            f"{wording.lift(row.lift)} ({wording.span(row.lift_lower, row.lift_upper)})" for row in lifts.itertuples()
        ]
        figures["Lift over control"] = banded("Lift", "lift", lifts, texts, "+%", 0)
    best = days.assign(y=days["p_best"], text=days["p_best"].map(wording.chance))
    return figures | {"Chance of being best": lines(best, colours, "Day", "Chance", y_format="%", limits=(-0.02, 1.02))}


def time_axis(days: pd.DataFrame) -> pd.Series:
    return days["date"] if days["date"].notna().all() else days["day"]


def by_segment(one: Results, segments: pd.DataFrame, metric: str) -> Figure | None:
    """The overall lift, then the largest segments'."""
    parts = of_metric(segments, metric)
    parts = parts[parts["lift"].notna() & ~parts["few_in_control"]]
    if parts.empty:
        return None
    whole = shown(of_metric(one.variants, metric)).dropna(subset="lift").assign(segment="Everyone", stands_out=False)
    parts = parts.iloc[np.argsort(-parts.groupby("segment")["sample_size"].transform("sum").to_numpy(), kind="stable")]
    rows = pd.concat([whole.drop(columns="realistic_lift"), parts], ignore_index=True).head(MOST_ROWS)
    labels = rows["segment"] + (" · " + rows["variant"] if rows["variant"].nunique() > 1 else "")
    labels = labels.mask(rows["stands_out"].astype(bool), "★ " + labels)
    return intervals(rows, labels, rows["variant"], variant_colours(one.variants), "segment")
