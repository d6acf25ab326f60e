"""What was shipped, and what it is worth: as claimed from the measured lifts, and realistically."""

from enum import StrEnum, auto

import numpy as np
import pandas as pd

from ...batch import choose
from ...domain.verdict import Verdict
from ...meaning.statements import fold
from ..results import Results

OF_VARIANT = ["lift", "realistic_lift", "difference", "few_in_control", "too_little", "model", "is_control"]
MONEY = ["yearly_claimed", "yearly_value", "yearly_lower", "yearly_upper"]


class Unvalued(StrEnum):
    """Why an entry has no value."""

    ABSENT = auto()  # its experiment or its variant is archived, or has left the data
    CONTROL = auto()
    BROKEN = auto()
    TOO_LITTLE = auto()
    NO_WORTH = auto()
    NO_DAYS = auto()
    NO_ODDS = auto()


def ledger(results: Results, shipped: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row for each variant that was shipped, the most valuable first.

    Args:
        results: What `analyze` returned.
        shipped: Each one's `experiment`, `variant`, and the time `at` which it was shipped. By default, the winners
            on which no decision is recorded, at the date of their last data.

    Returns:
        Its `owner` and `quarter`, the `metric` that values it with its `lift` and `realistic_lift`, `yearly_claimed`
        from the first, and `yearly_value` from the second where there is one. Otherwise `unvalued` says why not.
    """
    experiments = results.experiments
    if shipped is None:
        winners = experiments[experiments["verdict"].eq(Verdict.SHIP) & experiments["decision"].isna()]
        shipped = winners[["experiment", "winner", "last_date"]].set_axis(["experiment", "variant", "at"], axis=1)
    about = experiments.set_index(experiments["experiment"].map(fold)).reindex(shipped["experiment"].map(fold))
    rows = pd.DataFrame(
        {
            "experiment": about["experiment"].fillna(shipped["experiment"].set_axis(about.index)).array,
            "variant": shipped["variant"].array,
            "quarter": pd.DatetimeIndex(shipped["at"]).tz_localize(None).to_period("Q"),
            "metric": about["valued_metric"].fillna(about["metric"]).array,
            **{name: about[name].array for name in ("owner", "verdict", "valued_metric", "days")},
        }
    )
    keys = ["experiment", "metric", "variant"]
    rows = rows.merge(results.variants[[*keys, *OF_VARIANT, *MONEY]], "left", keys)
    causes = [
        (rows["yearly_value"].notna(), None),
        (rows["is_control"].isna(), Unvalued.ABSENT),
        (rows["is_control"].eq(True), Unvalued.CONTROL),
        (rows["verdict"].eq(Verdict.CHECK_DATA), Unvalued.BROKEN),
        (rows["too_little"].eq(True), Unvalued.TOO_LITTLE),
        (rows["valued_metric"].isna(), Unvalued.NO_WORTH),
        (rows["days"].isna(), Unvalued.NO_DAYS),
    ]
    rows = rows.assign(unvalued=choose(causes, Unvalued.NO_ODDS)).drop(columns=["valued_metric", "days", "is_control"])
    return rows.sort_values("yearly_value", ascending=False, kind="stable", ignore_index=True)


def ledger_totals(entries: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """The sums of a ledger's money, with how many `entries` there are and how many of them are `valued`.

    Args:
        entries: What `ledger` returned.
        by: One of its columns, such as "owner" or "quarter". Entries that have none form a group of their own.

    Returns:
        The range of a sum takes the experiments' errors as independent, and so adds their squares.
    """
    value = entries["yearly_value"]
    parts = entries[MONEY].astype(float)
    parts[["yearly_lower", "yearly_upper"]] = parts[["yearly_lower", "yearly_upper"]].sub(value, axis=0) ** 2
    groups = parts.groupby(entries[by] if by else pd.Series("All", entries.index), dropna=False)
    totals = groups.sum(min_count=1)
    return totals.assign(
        yearly_lower=totals["yearly_value"] - np.sqrt(totals["yearly_lower"]),
        yearly_upper=totals["yearly_value"] + np.sqrt(totals["yearly_upper"]),
        entries=groups.size(),
        valued=groups["yearly_value"].count(),
    )
