"""The last step: from one row a person to moments for each variant, day and segment."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from .inputs import Database, People, Slice, Sql
from .plan import Plan
from .pooling import pooled
from .rules import Rules
from .sql import ONE, ZERO, count_where, select
from .survey import Tally


@dataclass(frozen=True)
class Exposure:
    """The moments of a rate's denominator, by group."""

    mean: np.ndarray
    sd: np.ndarray
    covariance: np.ndarray  # with the outcome


@dataclass(frozen=True)
class Moments:
    """One outcome by group, over the people whose value is known. Spreads are over n − 1, or else NaN."""

    people: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    nonzero: np.ndarray
    amounts: np.ndarray  # the people whose value is neither 0 nor 1
    largest: np.ndarray
    per: Exposure | None

    def residual_squares(self, variant: np.ndarray) -> np.ndarray:
        """Σ(y − Rx)² by group, where R is the variant's rate: the delta method's variance of Σy, given Σx.

        Args:
            variant: For each group, a whole number that is equal within one variant of one experiment.
        """
        assert self.per is not None
        y, x, sd_y, sd_x, covariance = np.nan_to_num(
            [self.mean, self.per.mean, self.sd, self.per.sd, self.per.covariance]
        )
        events, exposure = (np.bincount(variant, self.people * mean)[variant] for mean in (y, x))
        rate = np.divide(events, exposure, out=np.zeros(len(y)), where=exposure > 0)
        within = (self.people - 1) * (sd_y**2 - 2 * rate * covariance + rate**2 * sd_x**2)
        between = self.people * (y - rate * x) ** 2
        everyone = np.bincount(variant, self.people)[variant]
        return np.maximum(within + between, 0) * everyone / np.maximum(everyone - 1, 1)


@dataclass(frozen=True)
class Sums:
    """One row for each group of people, in order of appearance or else of their labels."""

    groups: pd.DataFrame  # the labels and attributes
    people: Tally  # those who count
    crossovers: Tally  # those who are left out, because another variant has them too
    outcomes: tuple[Moments, ...]
    crossers: int  # different people among the crossovers
    returners: int  # people whose several rows were merged
    early: int  # people with something from before their assignment


def add_up(database: Database, people: People, rules: Rules, most: int) -> Sums:
    """Run the plan on each slice of people, and pool the results.

    Args:
        database: Where the table is.
        people: The table.
        rules: As `settle` gives them.
        most: No slice gives more groups than this, so a result of this size may be cut short.
    """

    def run(part: Slice) -> pd.DataFrame:
        return part.fetch(_query(Plan(part.people, rules)).limit(most))

    plan = Plan(people, rules)
    with ThreadPoolExecutor(database.workers) as pool:
        parts = list(pool.map(run, database.slices(people)))
    found = parts[0] if len(parts) == 1 else pooled(pd.concat(parts, ignore_index=True), plan)
    found = found.sort_values(["first_row", *plan.labels], ignore_index=True)

    def numbers(name: str) -> np.ndarray:
        return found[name].to_numpy(float, na_value=np.nan)

    def moments(at: int) -> Moments:
        per = None
        if people.outcomes[at].per is not None:
            per = Exposure(numbers(f"per_mean_{at}"), numbers(f"per_sd_{at}"), numbers(f"covariance_{at}"))
        own = {name: numbers(f"{name}_{at}") for name in ("people", "mean", "sd", "nonzero", "amounts", "largest")}
        return Moments(**own, per=per)

    def total(name: str) -> int:
        return round(np.nansum(numbers(name)))

    return Sums(
        groups=found[[*plan.labels, *people.attributes]],
        people=Tally(numbers("people"), numbers("first_row")),
        crossovers=Tally(numbers("crossovers"), numbers("first_crossover")),
        outcomes=tuple(map(moments, range(len(people.outcomes)))),
        crossers=total("crossers"),
        returners=total("returners"),
        early=total("early"),
    )


def _query(plan: Plan) -> sa.Select:
    person = plan.people().c
    counts, crossed = person.crossed == ZERO, person.crossed == ONE
    labels: dict[str, Sql] = {name: person[name] for name in plan.labels}
    columns: dict[str, Sql] = {
        **{name: func.max(person[name]) for name in plan.table.attributes},
        "people": count_where(counts),
        "first_row": func.min(person.row_no),
        "crossovers": count_where(crossed),
        "first_crossover": func.min(sa.case((crossed, person.row_no))),
        "crossers": func.sum(sa.case((crossed, person.share))),
        "returners": func.sum(sa.case((counts & (person.returned == ONE), person.share))),
        "early": count_where(counts & (person.early == ONE)),
    }
    for at, outcome in enumerate(plan.table.outcomes):
        value = sa.case((counts, person[f"value_{at}"]))
        columns |= {
            f"people_{at}": func.count(value),
            f"mean_{at}": func.avg(value),
            f"sd_{at}": func.stddev_samp(value),
            f"nonzero_{at}": count_where(value != ZERO),
            f"amounts_{at}": count_where((value != ZERO) & (value != ONE)),
            f"largest_{at}": func.max(value),
        }
        if outcome.per is not None:
            per = sa.case((counts, person[f"per_{at}"]))
            columns |= {
                f"per_mean_{at}": func.avg(per),
                f"per_sd_{at}": func.stddev_samp(per),
                f"covariance_{at}": func.covar_samp(value, per),
            }
    return select(labels | columns).group_by(*labels.values())
