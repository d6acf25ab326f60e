"""What a survey settles: who is left out, whether days are used, and how each outcome is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd
import sqlalchemy as sa

from .events import Clock
from .inputs import Name, Naming, People, Sql
from .kinds import Kind, Period
from .sql import days_after, midnight, whole
from .survey import Survey, Values

# Beside this many blanks for each zero, the zeros are free orders and the blanks are no orders.
BLANKS_PER_ZERO = 10
EXPLAINED = 0.9  # if this share of the blanks are people who did not buy, a blank is how the table says so
MOST_PAIRED = 100  # experiments, which make 4,950 pairs


class Merge(Enum):
    """How one person's rows become one value."""

    MAX = auto()  # of ones and zeros, whether any is a one
    SUM = auto()
    MEAN = auto()
    MIN = auto()  # if history changes from row to row, it is likeliest to have grown during the test


@dataclass(frozen=True)
class Scope:
    """The experiments in which a rule holds."""

    experiments: tuple[Name, ...]
    everywhere: bool  # it holds wherever it could matter, so the query need not list them

    @classmethod
    def of(cls, holds: pd.Series) -> "Scope":
        """From a yes or a no for each experiment in which the rule could matter."""
        return cls(tuple(holds.index[holds].tolist()), bool(holds.all()))

    def holds(self, names: Mapping[str, Sql]) -> Sql:
        """For a row with these names."""
        return sa.true() if self.everywhere else names["experiment"].in_(self.experiments)


@dataclass(frozen=True)
class OutcomeRules:
    merge: Merge  # in the experiments where it has amounts
    merge_of_flags: Merge  # in the others, where it is all ones and zeros
    has_amounts: Scope
    blank_is_zero: Scope  # elsewhere a blank is not known, and its person is left out of the metric
    zeroed_blanks: int
    unknown_blanks: int

    @property
    def merges(self) -> set[Merge]:
        """Those that some experiment needs."""
        of_amounts = {self.merge} if self.has_amounts.experiments else set()
        return of_amounts if self.has_amounts.everywhere else of_amounts | {self.merge_of_flags}


@dataclass(frozen=True)
class Rules:
    respellings: Mapping[str, Mapping[Name, Name]]  # by role, only the names that change
    outside: Mapping[Name, Scope]  # by variant
    dated: Scope  # where every row has a day
    drops_copies: bool
    outcomes: tuple[OutcomeRules, ...]
    latest: float  # a window that ends after this time is still open
    clocks: tuple[Clock, ...]  # by table of events
    paired: Scope  # where interactions are looked for

    def is_closed(self, assigned_at: Sql, window: Period) -> Sql:
        """It is one rule for all tables, so that the two sides of a ratio have the same people."""
        by_day = bool(self.clocks) and all(clock.by_day for clock in self.clocks)
        return days_after(midnight(assigned_at) if by_day else assigned_at, window.end) <= whole(self.latest)


def settle(people: People, survey: Survey, naming: Naming, clocks: Sequence[Clock] = ()) -> Rules:
    """Decide the rules for one table.

    Args:
        people: The table.
        survey: What it holds.
        naming: What the names in the survey stand for.
        clocks: What a survey of each table of events found of its times.
    """
    names = pd.DataFrame({role: survey.names[role].map(naming.spellings[role]) for role in people.names})
    experiment = names.get("experiment", pd.Series("", names.index))
    outside = pd.Series(naming.outside, names.index)
    inside = ~outside.to_numpy()
    outcomes = tuple(
        _outcome_rules(outcome.kind, _by_experiment(values, survey.everyone.rows, experiment, inside))
        for outcome, values in zip(people.outcomes, survey.values, strict=True)
    )
    # Two orders of 54.33 are a copy, but two sessions with one order each may well look alike.
    has_amounts = any(values.amounts[inside].any() for values in survey.values)
    averaged = any(outcome.kind is Kind.AVERAGE for outcome in people.outcomes)  # its equal rows are different people
    undated = pd.Series(survey.undated.rows)[inside].groupby(experiment[inside]).sum()
    return Rules(
        respellings={
            role: {text: name for text, name in spellings.items() if text != name}
            for role, spellings in naming.spellings.items()
        },
        outside={
            variant: Scope.of(outside[rows].groupby(experiment[rows]).any())
            for variant in names["variant"][outside].unique().tolist()
            for rows in [names["variant"] == variant]
        },
        dated=Scope.of((undated == 0) & (people.day is not None)),
        drops_copies=(people.stamped or has_amounts) and not averaged,
        outcomes=outcomes,
        latest=max([survey.latest, *(clock.latest for clock in clocks)]),
        clocks=tuple(clocks),
        paired=_paired(people, pd.Series(survey.everyone.rows)[inside].groupby(experiment[inside]).sum()),
    )


def _paired(people: People, rows: pd.Series) -> Scope:
    """The largest experiments, since the work grows with the square of those that a person is in."""
    if len(rows) < 2 or people.person is None or "metric" in people.names:
        return Scope((), everywhere=False)
    return Scope.of(rows.rank(method="first", ascending=False) <= MOST_PAIRED)


def _by_experiment(values: Values, rows: np.ndarray, experiment: pd.Series, inside: np.ndarray) -> pd.DataFrame:
    cells = pd.DataFrame(vars(values) | {"filled": rows - values.blanks})
    return cells[inside].groupby(experiment[inside]).sum()


def _outcome_rules(kind: Kind, cells: pd.DataFrame) -> OutcomeRules:
    with_blanks = cells[cells["blanks"] > 0]
    is_zero = _blank_is_zero(kind, with_blanks)
    merges = _merge(kind, has_amounts=True), _merge(kind, has_amounts=False)
    zeroed = int(with_blanks["blanks"][is_zero].sum())
    unknown = int(with_blanks["blanks"].sum()) - zeroed
    return OutcomeRules(*merges, Scope.of(cells["amounts"] > 0), Scope.of(is_zero), zeroed, unknown)


def _merge(kind: Kind, *, has_amounts: bool) -> Merge:
    if kind is Kind.AVERAGE or (kind is Kind.READING and has_amounts):
        return Merge.MEAN
    if kind is Kind.HIGHEST:
        return Merge.MAX
    if kind is Kind.EARLIER:
        return Merge.MIN
    return Merge.SUM if kind is Kind.TOTAL or has_amounts else Merge.MAX


def _blank_is_zero(kind: Kind, cells: pd.DataFrame) -> pd.Series:
    """By experiment. A left join writes no zeros, so where zeros are written a blank means something else."""
    if kind is Kind.EARLIER:  # any rule that ignores the variant keeps the adjustment fair
        return pd.Series(True, cells.index)
    measured = (cells["filled"] > 0) & (kind is not Kind.READING)
    only_yes = (cells["amounts"] == 0) & (cells["zeros"] == 0)
    explained = cells["explained"] >= EXPLAINED * cells["blanks"]
    if kind not in (Kind.TOTAL, Kind.HIGHEST):
        return measured & (only_yes | explained)
    no_zeros = cells["zeros"] == 0
    hardly_any_zeros = (cells["amounts"] > cells["zeros"]) & (cells["blanks"] > BLANKS_PER_ZERO * cells["zeros"])
    return measured & (no_zeros | explained | hardly_any_zeros)
