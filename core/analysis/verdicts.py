"""The decision rule. The analysis and the planner both call `decide`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..domain.settings import Settings
from ..domain.verdict import Verdict
from ..inference.groups import Array, Groups
from .models import is_model, variance
from .sums import control_rows, extended

CODES = np.array(list(Verdict))
SHIP, CHECK_DATA, KEEP_CONTROL, NO_DIFFERENCE, KEEP_RUNNING, TOO_EARLY, INCONCLUSIVE = range(len(CODES))


@dataclass(frozen=True)
class Evidence:
    """What the rule needs to know of each variant, on the primary metric. Control is not among them."""

    better: Array  # at the bar
    worse: Array
    rank: Array  # highest for the leading variant
    gain_low: Array
    gain_high: Array
    fails_guardrail: Array | np.bool = np.False_
    harms_guardrail: Array | np.bool = np.False_


def bar_for(variants: Array | int, settings: Settings) -> Array:
    """The chance of beating control that a call needs. Each further variant is one more chance of a fluke."""
    return 1 - (1 - settings.bar) / np.maximum(variants - 1, 1)


def decide(seen: Evidence, groups: Groups, settings: Settings, *, early: Array, waiting: Array) -> tuple[Array, Array]:
    """Each running, healthy experiment's verdict, and the row of its winner or else its leading variant."""
    ships = seen.better & ~seen.fails_guardrail
    vetoed = seen.harms_guardrail | (seen.better & seen.fails_guardrail)
    futile = seen.gain_high < settings.min_lift
    any_ships = groups.any(ships)
    chosen = groups.argmax(np.where(ships | ~any_ships[groups.of], seen.rank, np.nan))
    level = groups.all(futile) & ((seen.gain_low > -settings.min_lift) & ~vetoed)[chosen]
    conditions = [
        early,
        waiting & groups.all(seen.worse | seen.harms_guardrail),
        waiting,
        any_ships,
        level,
        groups.all(seen.worse | vetoed | futile),
    ]
    calls = [TOO_EARLY, KEEP_CONTROL, KEEP_RUNNING, SHIP, NO_DIFFERENCE, KEEP_CONTROL]
    return np.select(conditions, calls, KEEP_RUNNING), chosen


def too_little(total: Array, fewest_visitors: Array, settings: Settings) -> tuple[Array, Array]:
    """Whether there are too few conversions or events in all, and whether the smallest arm has too few visitors."""
    return total < settings.min_events, fewest_visitors < settings.min_visitors


def with_calls(arms: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Mark each metric's role and what it still lacks, and each variant that is better or worse at the bar."""
    metrics = Groups(arms["m"].to_numpy())
    control = control_rows(arms, metrics)
    size, seen, spread = arms["size"].to_numpy(), arms["observed"].to_numpy(), variance(arms)
    live, mean = size > 0, is_model(arms, "mean")
    total = np.where(mean, np.inf, arms["total"])
    fewest = metrics.min(np.where(live | arms["is_control"], arms["visitors"], np.nan))
    few_events, few_visitors = too_little(metrics.sum(total), fewest, settings)
    with np.errstate(all="ignore"):
        # A few large orders make a mean look surer than it is. Values that can be negative are not of that kind.
        buyers = np.fmax(np.nan_to_num(size * seen**2 / spread), arms["nonzero"].to_numpy() / 20)
        # A spread taken from a few days may be far too low, so allow for the highest that is plausible.
        from_days = arms["daily_variance"].notna().to_numpy()
        freedom = arms["daily_freedom"].to_numpy()[from_days]
        buyers[from_days] *= special.chdtri(freedom, 0.99) / freedom
        skewed = mean & live & ~(buyers >= settings.min_buyers) & ~metrics.any(seen < 0)[metrics.of]
        # Such an arm's own sd is low just when its mean is, so a call must also hold on the pooled sd.
        pooled = (spread / size[control] + spread[control] / size) / (spread / size + spread[control] / size[control])
    no_spread = metrics.any(mean & (size > 1) & np.isnan(spread))
    no_odds = metrics.any(live & arms["p_best"].isna().to_numpy()) | ~metrics.any(
        arms["p_beat_control"].notna().to_numpy()
    )
    lacks = np.select([no_spread, few_visitors, few_events, metrics.any(skewed), no_odds], [1, 2, 3, 4, 5], 0)[
        metrics.of
    ]

    bar = bar_for(metrics.sum(live), settings)
    doubt = arms["doubt"].to_numpy() * np.where(mean, np.fmax(pooled, 1), 1)
    score, beats = arms["score"].to_numpy(), arms["p_beat_control"].to_numpy()
    firm = (doubt <= 1) | (np.abs(score) >= special.ndtri(bar)[metrics.of] * np.sqrt(doubt))
    with np.errstate(all="ignore"):  # a flat prior alone can favour a tiny arm, so the counts must point the same way
        rate = arms["total"].to_numpy() / size * np.where(is_model(arms, "wait"), -1, 1) * arms["sign"].to_numpy()
    bar = bar[metrics.of]
    return extended(
        arms,
        **_roles(arms, metrics, lacks == 1, settings),
        lacks=lacks,
        bar=bar,
        better=firm & (beats >= bar) & (rate > rate[control]),
        worse=firm & (beats <= 1 - bar) & (rate < rate[control]),
    )


LACKS = ("nothing", "spread", "visitors", "events", "buyers", "odds")  # what the numbers in `lacks` stand for


def _roles(arms: pd.DataFrame, metrics: Groups, no_spread: Array, settings: Settings) -> dict[str, Array]:
    experiments = Groups(arms["e"].to_numpy())
    guardrail = arms["role"].eq("guardrail").to_numpy()
    claim = (
        128 * (arms["metric"].eq(arms["experiment"].map(settings.primary_of)).to_numpy() if settings.primary_of else 0)
        + 64 * arms["metric"].eq(settings.primary).to_numpy()
        + 32 * arms["role"].eq("primary").to_numpy()
        + 8 * ~guardrail
        + 4 * arms["role"].isna().to_numpy()
        + 2 * is_model(arms, "conversion")
        + ~no_spread
    )
    first = experiments.argmax(claim.astype(float))[experiments.of]
    primary = metrics.of == metrics.of[first]
    several = (metrics.of[experiments.first] != metrics.of[experiments.last])[experiments.of]
    return {"primary": primary, "guardrail": guardrail & ~primary, "metric_assumed": several & (claim[first] < 32)}


def judge(arms: pd.DataFrame, broken: Array, settings: Settings) -> tuple[Array, Array, Array]:
    """Each experiment's verdict and chosen variant's row, and for each arm the row of a guardrail that it fails."""
    v, guardrail, worse = (arms[name].to_numpy() for name in ("v", "guardrail", "worse"))
    harm = np.where(guardrail, 1 - arms["p_beat_control"].to_numpy(), np.nan)
    failing = np.flatnonzero((harm >= settings.guardrail_bar) | (guardrail & worse))
    failing = failing[np.argsort(harm[failing])]
    failed = np.full(v.max() + 1, -1)
    failed[v[failing]] = failing
    harms = np.bincount(v, guardrail & worse) > 0

    experiments, live = Groups(arms["e"].to_numpy()), arms["size"].to_numpy() > 0
    candidates = (arms["primary"] & ~arms["is_control"]).to_numpy()
    at = np.flatnonzero(candidates & (live | ~experiments.any(candidates & live)[experiments.of]))
    groups = Groups(experiments.of[at])
    # Expected losses differ as the posterior means do, and the means keep their digits.
    rank = (arms["sign"] * arms["estimate"].fillna(np.inf)).to_numpy()  # a wait with no events has no finite mean
    seen = Evidence(
        better=arms["better"].to_numpy()[at],
        worse=worse[at],
        rank=rank[at],
        gain_low=arms["gain_low"].to_numpy()[at],
        gain_high=arms["gain_high"].to_numpy()[at],
        fails_guardrail=failed[v[at]] >= 0,
        harms_guardrail=harms[v[at]],
    )
    first = at[groups.first]
    ended = arms["status"].eq("ended").to_numpy()[first]
    waiting = ~ended & (arms["days"].to_numpy()[first] < settings.min_days)
    verdict, chosen = decide(seen, groups, settings, early=arms["lacks"].to_numpy()[first] > 0, waiting=waiting)
    verdict[ended & np.isin(verdict, [TOO_EARLY, KEEP_RUNNING])] = INCONCLUSIVE
    verdict[broken] = CHECK_DATA
    return verdict, at[chosen], failed[v]
