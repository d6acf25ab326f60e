"""Health checks. Each finds the arms that show its fault, and words it for the first one in each experiment."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from .. import wording
from ..domain.counts import conform
from ..domain.settings import Settings
from ..inference.groups import Groups
from ..wording import lift, plural, quoted
from .models import is_model, own_variance
from .verdicts import LACKS

# code: (title, whether it blocks a verdict, what to do)
CHECKS = {
    "srm": (
        "Split off plan",
        True,
        "If the split was planned, confirm it. If not, look for visitors lost to redirects or tracking, and rerun.",
    ),
    "simpson": (
        "Totals mislead",
        True,
        "Go by the like-for-like comparison, or upload only days and segments that had the same split.",
    ),
    "no_spread": (
        "No spread given",
        True,
        "Add an sd column, upload a week of daily rows, or upload one row a person.",
    ),
    "uneven": (
        "Uneven delivery",
        False,
        "Variants may have reached different audiences, so treat small gaps with care.",
    ),
    "split_changed": (
        "Split changed",
        False,
        "Nothing, if this was a planned ramp-up. The latest split is the one checked.",
    ),
    "drift": ("Lift drifts", False, "The odds assume a steady lift. Run on, or go by the recent days."),
    "overdispersed": ("Noisy days", False, "Nothing. The odds have been widened to allow for it."),
    "outlier": ("One person dominates", False, "Cap or remove extreme values, and see whether the result holds."),
    "crossover": (
        "People in two variants",
        False,
        "Check that assignment sticks to a person across visits and devices.",
    ),
    "large_lift": ("Implausible lift", False, "Check that both variants record the outcome in the same way."),
    "stale": ("Data stops early", False, "Mark it as ended if it has, or check the export."),
}
COLUMNS = {"e": "int64", "arm": "int64", "code": "str", "blocks": "bool", "message": "str", "fix": "str"}

Finding = tuple[str, pd.DataFrame, Callable[[Any], str]]


def run_checks(arms: pd.DataFrame, split: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """One row for each check that each experiment fails, blocking ones first. `arm` is where it shows."""
    found = [pd.DataFrame(columns=list(COLUMNS))]
    for code, showing, word in [*_of_split(split), *_of_arms(arms, settings)]:
        if len(showing):
            if "primary" in showing:
                showing = showing.sort_values("primary", ascending=False, kind="stable")
            showing = showing.drop_duplicates("e")
            _, blocks, fix = CHECKS[code]
            columns = {
                "e": showing["e"],
                "arm": showing.index,
                "code": code,
                "blocks": blocks & showing.get("primary", True),
            }
            found.append(pd.DataFrame(columns | {"message": [word(arm) for arm in showing.itertuples()], "fix": fix}))
    checks = conform(pd.concat(found), COLUMNS)
    return checks.sort_values(["e", "blocks"], ascending=[True, False], kind="stable", ignore_index=True)


def _of_split(split: pd.DataFrame) -> Iterator[Finding]:
    off = split[split["off_plan"]]
    if len(off):
        groups = Groups(off["e"].to_numpy())
        plans = off[off["usual"]].groupby("e")["suggested"].agg(wording.plan)
        worst = off.iloc[
            groups.argmax(off["starved"] * 2.0 + (off["share"] - off["planned"]).abs().fillna(0).to_numpy())
        ]
        worst = worst.assign(plan=worst["e"].map(plans))
        yield "srm", worst[~worst["any_split"]], _off_plan
        yield "uneven", worst[worst["any_split"]], lambda arm: f"{_share(arm)}. No even split was expected."
    changed = split[split["split_changed"] & ~split["any_split"]]
    yield "split_changed", changed, lambda _: "The traffic split changed while the experiment ran."


def _digits(arm: Any) -> int:
    """Enough to show the gap, which at millions of visitors can be slight."""
    return 1 if not 0 < (gap := abs(arm.share - arm.planned)) < 0.002 else 2 if gap > 0.0002 else 4


def _share(arm: Any) -> str:
    got = "no traffic" if arm.starved else f"{arm.share:.{_digits(arm)}%} of {'recent ' * arm.split_changed}visitors"
    return f"{quoted(arm.variant)} got {got}"


def _off_plan(arm: Any) -> str:
    if arm.starved:
        return f"{_share(arm)}."
    plan = "the plan" if arm.allocation == arm.allocation else "an even split"
    hint = f"It looks like a {arm.plan} plan." if arm.usual else "It matches no usual plan."
    return f"{_share(arm)}, where {plan} gives {arm.planned:.{_digits(arm)}%}. Chance cannot explain that. {hint}"


def _of_arms(arms: pd.DataFrame, settings: Settings) -> Iterator[Finding]:
    def showing(fault: Any) -> pd.DataFrame:
        return arms[fault] if fault.any() else pd.DataFrame()

    def on(arm: Any) -> str:
        return f"{quoted(arm.variant)} on {wording.clipped(arm.metric)}"

    metrics = Groups(arms["m"].to_numpy())
    pooled, within = arms["score"].to_numpy(), arms["stratified_score"].to_numpy()
    decisive = special.ndtri(arms["bar"].to_numpy()[metrics.first])[metrics.of]
    opposed = (pooled * within < 0) & (np.fmax(np.abs(pooled), np.abs(within)) >= decisive)
    unearned = (np.abs(pooled) >= decisive) & (np.abs(within) < decisive) & (arms["stratified_gap"].to_numpy() > 1)
    yield (
        "simpson",
        showing((opposed | unearned) & (arms["primary"] | arms["guardrail"]).to_numpy()).assign(primary=True),
        lambda arm: (
            f"{'The variants got different mixes of segments' if arm.by_segment else 'The split changed over time'}. "
            f"{on(arm)} shows {lift(arm.lift)} in the totals, but {lift(arm.stratified_lift)} compared "
            f"{'within segments' if arm.by_segment else 'day by day'}."
        ),
    )
    yield (
        "no_spread",
        showing(arms["lacks"].to_numpy() == LACKS.index("spread")),
        lambda arm: f"{quoted(arm.metric)} has no sd column, and without a spread there are no honest odds.",
    )
    yield (
        "drift",
        showing(arms["drift"].to_numpy()),
        lambda arm: (
            f"The lift of {on(arm)} went from {lift(arm.early_lift)} in the early days to {lift(arm.late_lift)} later."
        ),
    )
    yield (
        "overdispersed",
        showing(arms["widening"].to_numpy() > 1),
        lambda arm: (
            f"Daily gaps in {quoted(arm.metric)} swing {arm.widening**0.5:.1f} times as much as chance explains."
        ),
    )
    size = arms["size"].to_numpy()
    with np.errstate(all="ignore"):
        share = (arms["largest"] - arms["observed"]).to_numpy() ** 2 / (own_variance(arms) * (size - 1))
    yield (
        "outlier",
        showing(is_model(arms, "mean") & (size >= 100) & (share > settings.outlier_share)),
        lambda arm: (
            f"One person in {on(arm)} has {wording.count(arm.largest)}, against an average of "
            f"{wording.number(arm.observed)}, and causes {min(share[arm.Index], 0.99):.0%} of the spread."
        ),
    )
    crossed = arms["crossovers"].to_numpy()
    crossed_in_all = np.fmax(metrics.sum(crossed) / 2, metrics.max(crossed))[metrics.of]
    yield (
        "crossover",
        showing(crossed > 0),
        lambda arm: (
            f"About {plural(crossed_in_all[arm.Index], 'visitor')} saw more than one variant, and none is counted."
        ),
    )
    limit = 1 + settings.large_lift
    huge = (arms["lift_lower"] + 1 > limit) | (arms["lift_upper"] + 1 < 1 / limit)
    yield (
        "large_lift",
        showing((huge & arms["primary"] & (arms["lacks"] == 0)).to_numpy()),
        lambda arm: (
            f"{on(arm)} shows {wording.change(np.nan if arm.few_in_control else arm.lift, arm.difference, arm.model)}. "
            "Changes this large are more often a tracking fault."
        ),
    )
    experiments, last = Groups(arms["e"].to_numpy()), np.where(arms["dated"], arms["last_time"], np.nan)
    behind = np.fmax.reduce(last) - experiments.max(last)[experiments.of]
    yield (
        "stale",
        showing((behind > settings.stale_days) & arms["status"].ne("ended").to_numpy()),
        lambda arm: f"Its data stops {plural(behind[arm.Index], 'day')} before the newest experiment's.",
    )
