"""What only many experiments together can tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...domain.settings import Prior
from ...inference.families import Beta, Gamma
from ...inference.priors import fit_beta, fit_gamma
from ..results import Results
from .realistic import ALL_PRIMARY

NARROWEST = 0.05  # an applied prior's standard deviation is at least this share of its mean
CALLS = ["ship", "keep_control", "no_difference"]
UNUSABLE = ["check_data", "too_early"]


def programme(results: Results, by: str | None = None) -> pd.DataFrame:
    """Win rate and the winners' impact, in one row or `by` "owner" or "month" (of an experiment's last data).

    `win_rate` is `winners` out of `usable`, the healthy experiments past too early, of which `open` still run. Winners
    are called sooner than the rest, so counting only decided experiments would flatter. `claimed` and `realistic` are
    the winners' average gains in each metric's good direction, and `false_winners` is how many are likely to be no
    better than control. Those three count only winners that have a realistic lift, and are empty if there are none.
    """
    table = results.experiments
    won = table["verdict"].eq("ship")
    judged = won & table["realistic_lift"].notna()
    sign = np.where(table["goal"] == "lower", -1, 1)
    parts = pd.DataFrame(
        {
            "usable": ~table["verdict"].isin(UNUSABLE),
            "open": table["verdict"].eq("keep_running"),
            "winners": won,
            "claimed": np.log1p(table["lift"].where(judged & ~table["few_in_control"]) * sign),
            "realistic": np.log1p(table["realistic_lift"].where(judged & ~table["few_in_control"]) * sign),
            "false_winners": table["p_no_better"].where(judged),
        }
    )
    keys = {None: pd.Series("All", table.index), "owner": table["owner"], "month": table["last_date"].dt.to_period("M")}
    groups = parts.groupby(keys[by].rename(by))
    totals = groups[["usable", "open", "winners", "false_winners"]].sum(min_count=1)
    totals = totals.join(np.expm1(groups[["claimed", "realistic"]].mean())).assign(experiments=groups.size())
    return totals.assign(win_rate=totals["winners"] / totals["usable"].replace(0, np.nan))


def true_lifts(results: Results) -> pd.DataFrame:
    """The share of variants by the size of their lift, up or down, as measured and as the fit says it truly is."""
    metric = fitted_metric(results)
    variants = results.variants
    pool = variants["role"].eq("primary") if metric == ALL_PRIMARY else variants["metric"].eq(metric)
    measured = variants.loc[pool & ~variants["verdict"].isin(UNUSABLE), "lift"].dropna()
    small = max(results.settings.min_lift, 0.001)
    large = min(max(round(measured.abs().quantile(0.7) * 20) / 20, 2.5 * small), (1 + small) / 2)
    edges, true = np.array([small, large]), results.spreads[metric].lifts
    within = true.cdf(np.log1p(edges)) - true.cdf(np.log1p(-edges))
    shares = np.histogram(measured.abs(), [0, *edges, np.inf])[0] / len(measured)
    return pd.DataFrame(
        {"lower": [0, *edges], "upper": [*edges, np.inf], "measured": shares, "true": np.diff([0, *within, 1])}
    )


def fitted_metric(results: Results) -> str:
    """The fit that speaks for the portfolio: that of all primary metrics, else of the commonest one."""
    primaries = results.experiments["metric"].value_counts().index
    return next(name for name in [ALL_PRIMARY, *primaries, *results.spreads] if name in results.spreads)


def waiting_costs(results: Results) -> pd.DataFrame:
    """Running conversion experiments, by the conversions lost to showing variants that are not the best.

    `daily_cost` is for each day at the last week's traffic, and needs dates. `cost_per_1000` visitors does not.
    """
    table, arms = results.experiments, results.arms[results.arms["primary"]]
    lost = (arms["size"] * arms["expected_loss"]).groupby(arms["e"]).sum()
    table = table.assign(cost_per_1000=1000 * lost / table["sample_size"])
    running = table["model"].eq("conversion") & table["status"].ne("ended") & ~table["verdict"].isin(UNUSABLE)
    running &= table["guardrail"] == ""  # a vetoed gain is not there to be had
    columns = ["experiment", "metric", "verdict", "daily_cost", "cost_per_1000"]
    return table.loc[running, columns].sort_values(["daily_cost", "cost_per_1000"], ascending=False)


def changes(before: Results, now: Results) -> pd.DataFrame:
    """The experiments with a new winner, a withdrawn call or newly broken data. `change` says which."""
    columns = ["experiment", "verdict", "winner"]
    both = now.experiments[columns].merge(before.experiments[columns], "left", "experiment", suffixes=("", "_before"))
    kinds = {
        "newly_broken": both["verdict"].eq("check_data") & both["verdict_before"].ne("check_data"),
        "new_winner": both["verdict"].eq("ship") & both["winner"].ne(both["winner_before"]),
        "withdrawn": both["verdict_before"].isin(CALLS) & both["verdict"].ne(both["verdict_before"]),
    }
    both["change"] = np.select(list(kinds.values()), list(kinds), "")
    return both[(both["change"] != "") & both["verdict_before"].notna()]


@dataclass(frozen=True)
class LearnedPrior:
    """A prior fitted to past results, and those results with their raw and their shrunken estimates."""

    posterior: Beta | Gamma
    past: pd.DataFrame

    @property
    def setting(self) -> Prior:
        """The prior as `Settings(priors=...)` takes it, weakened if it is so narrow that it would hide real lifts."""
        typical = float(self.posterior.mean)
        most = ((1 - typical) / typical if isinstance(self.posterior, Beta) else 1) / NARROWEST**2
        return Prior(typical, float(np.clip(self.strength, 0.01, max(most, 0.01))))

    @property
    def strength(self) -> float:
        """The visitors, or events, that the fit counts for."""
        fit = self.posterior
        return float(fit.a + fit.b if isinstance(fit, Beta) else fit.shape)

    def shrink(self, past: pd.DataFrame) -> pd.DataFrame:
        """Add each result's `raw` rate, and its `shrunken` estimate under this prior."""
        past = past[past["trials"] > 0]
        shrunken = self.posterior.update(past["successes"].to_numpy(), past["trials"].to_numpy()).mean
        return past.assign(raw=past["successes"] / past["trials"], shrunken=shrunken)


def learn_prior(past: pd.DataFrame, model: str = "conversion") -> LearnedPrior:
    """Fit to the columns `successes` and `trials`, which for the model "rate" are events and exposure."""
    prior = (fit_beta if model == "conversion" else fit_gamma)(past["successes"], past["trials"])
    return LearnedPrior(prior, LearnedPrior(prior, past).shrink(past))


def past_controls(results: Results) -> pd.DataFrame:
    """Every healthy control of a conversion or event rate, as `learn_prior` takes them."""
    arms = results.arms
    usable = arms["is_control"] & arms["model"].isin(["conversion", "rate"]) & (arms["size"] > 0)
    past = arms.loc[
        usable & ~results.variants["verdict"].isin(UNUSABLE), ["experiment", "metric", "model", "total", "size"]
    ]
    return past.rename(columns={"experiment": "name", "total": "successes", "size": "trials"})


def baselines(results: Results) -> pd.DataFrame:
    """By experiment, the `base_rate` and `daily_visitors` with which to plan a test like it."""
    arms = results.arms.assign(daily_visitors=results.arms.groupby("m")["pace"].transform("sum"))
    controls = arms.query("primary and is_control and model == 'conversion' and 0 < total < size")
    return controls.set_index("experiment").rename(columns={"observed": "base_rate"})[["base_rate", "daily_visitors"]]
