"""`analyze`: the one path from counts to results."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..domain.counts import PROBLEM_COLUMNS, Counts, conform
from ..domain.settings import Settings
from ..inference.groups import Array
from ..inference.posterior import Posterior
from ..inference.ratio import difference_quantiles
from ..inference.shrinkage import Spread
from ..reading import check
from ..wording import quoted
from . import breakdown, summary
from .health import run_checks
from .models import posteriors, with_goals, with_priors
from .odds import ESTIMATES, LIFTS, with_odds
from .portfolio import realistic
from .split import traffic
from .strata import with_strata
from .sums import extended, tabulate
from .verdicts import judge, with_calls

VARIANTS = ["experiment", "metric", "variant", "is_control", "sample_size", "observed", *ESTIMATES, "p_best"]
VARIANTS += ["p_beat_control", "expected_loss", *LIFTS, "difference", *realistic.COLUMNS, "model", "goal", "role"]
VARIANTS += ["verdict", "winner", "flags"]
CHECKS = ["experiment", "code", "blocks", "message", "fix"]


@dataclass(frozen=True, eq=False)
class Results:
    """What `analyze` found. docs/library.md describes the tables; the fields after `source` are working data."""

    variants: pd.DataFrame
    experiments: pd.DataFrame
    checks: pd.DataFrame
    problems: pd.DataFrame
    settings: Settings
    source: str = ""  # what a report says its data is
    arms: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    split: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    spreads: dict[str, Spread] = field(default_factory=dict, repr=False)

    def only(self, *experiments: str) -> "Results":
        """The results of these experiments alone, unchanged."""
        kept = self.experiments[self.experiments["experiment"].isin(experiments)]
        arms = self.arms[self.arms["e"].isin(kept.index)]
        return replace(
            self,
            variants=self.variants.loc[arms.index],
            experiments=kept,
            checks=self.checks[self.checks["experiment"].isin(experiments)],
            problems=self.problems[self.problems["experiment"].isin(experiments)],
            arms=arms,
            rows=self.rows[self.rows["arm"].isin(arms.index)],
            split=self.split[self.split["e"].isin(kept.index)],
        )

    @property
    def splits(self) -> pd.DataFrame:
        """Each variant's `share` of traffic, its `planned` one, and for a split that is off plan a `suggested` one."""
        table = self.split.assign(experiment=self.arms.loc[self.split.index, "experiment"])
        return table[["experiment", "variant", "share", "planned", "suggested", "usual", "any_split"]]

    def has_history(self, metric: str) -> bool:
        return self._rows_of(metric)["time"].nunique() > 1

    def has_segments(self, metric: str) -> bool:
        return bool(self._rows_of(metric)["segment"].notna().any())

    def history(self, metric: str | None = None) -> pd.DataFrame:
        """Each variant's figures at the end of each day, for the experiments that have dates."""
        return breakdown.history(self.arms, self._rows_of(metric), self.settings)

    def segments(self, metric: str | None = None) -> pd.DataFrame:
        """Each variant's figures in each segment, for the experiments that have segments."""
        return breakdown.segments(self.arms, self._rows_of(metric), self.settings)

    def _rows_of(self, metric: str | None) -> pd.DataFrame:
        return self.rows[self.rows["arm"].isin(self.arms.index[self.arms["metric"] == metric])] if metric else self.rows

    def posteriors(self, experiment: str, metric: str) -> dict[str, Posterior]:
        """The posterior of each variant that has one."""
        arms = self.arms[self.arms["experiment"].eq(experiment) & self.arms["metric"].eq(metric)]
        return {arms["variant"].iloc[row]: batch[i] for at, batch in posteriors(arms) for i, row in enumerate(at)}

    def difference_interval(self, row: int) -> Array:
        """The interval of variant − control, for the variant in this row of `variants`."""
        arm, tail = self.arms.loc[row], (1 - self.settings.interval) / 2
        own = self.posteriors(arm["experiment"], arm["metric"])
        control = self.experiments.loc[arm["e"], "control"]
        return difference_quantiles(own[arm["variant"]], own[control], np.array([tail, 1 - tail]))


def analyze(counts: Counts | pd.DataFrame, settings: Settings | None = None) -> Results:
    """Posteriors, health checks and a verdict for every experiment in what `read` returned, or in a counts table."""
    counts = counts if isinstance(counts, Counts) else check(counts)
    settings = settings or Settings()
    if counts.table.empty:
        empty = (pd.DataFrame(columns=columns) for columns in (VARIANTS, summary.COLUMNS, CHECKS))
        working = pd.DataFrame(columns=["e", "arm", "overall", "time", "segment"])
        return Results(next(empty), next(empty), next(empty), counts.problems, settings, "", working, working, working)

    arms, rows = tabulate(counts.table)
    arms = with_strata(with_priors(with_goals(arms, settings), settings), rows, settings)
    arms = with_calls(with_odds(arms, settings), settings)
    split = traffic(arms, settings)
    checks = run_checks(arms, split, settings)

    e = arms["e"].to_numpy()
    broken = np.bincount(checks["e"], checks["blocks"], e[-1] + 1) > 0
    verdict, chosen, failed = judge(arms, broken, settings)
    shrunk, spreads = realistic.realistic_lifts(arms, ~broken[e], settings)
    arms = extended(arms, **shrunk)
    experiments = summary.summarise(arms, checks, verdict, chosen, failed, settings)

    variants = extended(
        arms[[name for name in VARIANTS if name in arms and name not in ("goal", "role")]],
        sample_size=arms["size"],
        goal=pd.array(["higher", "lower"], "str").take((arms["sign"] < 0).to_numpy(int)),
        role=pd.array(["secondary", "guardrail", "primary"], "str").take(
            (2 * arms["primary"] + arms["guardrail"]).to_numpy()
        ),
        **{name: experiments[name].array.take(e) for name in ("verdict", "winner", "flags")},
    )
    checks = checks.assign(experiment=experiments["experiment"].array.take(checks["e"])).set_index("arm")[CHECKS]
    problems = pd.concat([counts.problems, _problems(arms, checks)], ignore_index=True)
    return Results(variants[VARIANTS], experiments, checks, problems, settings, "", arms, rows, split, spreads)


def _problems(arms: pd.DataFrame, checks: pd.DataFrame) -> pd.DataFrame | None:
    """What the analysis itself could not use."""
    if not (arms["impossible_prior"].any() or checks["code"].eq("no_spread").any()):
        return None
    spreadless = checks[checks["code"] == "no_spread"].rename(columns={"message": "problem"}).assign(column="sd")
    metrics = arms.loc[arms["impossible_prior"], "metric"].unique()
    priors = pd.DataFrame(
        {
            "problem": [
                f"The prior for {quoted(metric)} is not a possible value, so it was not used." for metric in metrics
            ],
            "fix": "Give a typical value above 0, and for a conversion rate below 1: 0.05 is 5%.",
        }
    )
    return conform(pd.concat([spreadless, priors], ignore_index=True), PROBLEM_COLUMNS)
