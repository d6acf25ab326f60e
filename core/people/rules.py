"""What a survey settles: who is left out, whether days are used, and how each outcome is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from .inputs import Naming, People
from .kinds import Kind
from .survey import Survey, Values

# Beside this many blanks for each zero, the zeros are free orders and the blanks are no orders.
BLANKS_PER_ZERO = 10


class Merge(Enum):
    """How one person's rows become one value."""

    ANY = auto()
    SUM = auto()
    MEAN = auto()


@dataclass(frozen=True)
class Scope:
    """The experiments in which a rule holds."""

    experiments: tuple[str, ...]
    everywhere: bool  # it holds wherever it could matter, so the query need not list them

    @classmethod
    def of(cls, holds: pd.Series) -> "Scope":
        """From a yes or a no for each experiment in which the rule could matter."""
        return cls(tuple(holds.index[holds]), bool(holds.all()))


@dataclass(frozen=True)
class OutcomeRules:
    merge: Merge
    blank_is_zero: Scope  # elsewhere a blank is not known, and its person is left out of the metric
    zeroed_blanks: int


@dataclass(frozen=True)
class Rules:
    respellings: Mapping[str, Mapping[str, str]]  # by role, only the texts that change
    outside: Mapping[str, Scope]  # by variant
    dated: bool
    drops_copies: bool
    outcomes: tuple[OutcomeRules, ...]


def settle(people: People, survey: Survey, naming: Naming) -> Rules:
    """Decide the rules for one table.

    Args:
        people: The table.
        survey: What it holds.
        naming: What the names in the survey stand for.
    """
    names = pd.DataFrame({role: survey.names[role].map(naming.spellings[role]) for role in people.names})
    experiment = names.get("experiment", pd.Series("", names.index))
    outside = pd.Series(naming.outside, names.index)
    inside = ~outside.to_numpy()
    suspects = names["variant"].isin(names["variant"][outside])
    outcomes = tuple(
        _outcome_rules(outcome.kind, _by_experiment(values, survey.everyone.rows, experiment, inside))
        for outcome, values in zip(people.outcomes, survey.values, strict=True)
    )
    # Two orders of 54.33 are a copy, but two sessions with one order each may well look alike.
    has_amounts = any(values.amounts[inside].any() for values in survey.values)
    return Rules(
        respellings={
            role: {text: name for text, name in spellings.items() if text != name}
            for role, spellings in naming.spellings.items()
        },
        outside={
            variant: Scope.of(rows.groupby(experiment[rows.index]).any())
            for variant, rows in outside[suspects].groupby(names["variant"])
        },
        dated=people.day is not None and not survey.undated.total(inside),
        drops_copies=people.stamped or has_amounts,
        outcomes=outcomes,
    )


def _by_experiment(values: Values, rows: np.ndarray, experiment: pd.Series, inside: np.ndarray) -> pd.DataFrame:
    cells = pd.DataFrame(vars(values) | {"filled": rows - values.blanks})
    return cells[inside].groupby(experiment[inside]).sum()


def _outcome_rules(kind: Kind, cells: pd.DataFrame) -> OutcomeRules:
    with_blanks = cells[cells["blanks"] > 0]
    is_zero = _blank_is_zero(kind, with_blanks)
    merge = _merge(kind, has_amounts=bool(cells["amounts"].any()))
    return OutcomeRules(merge, Scope.of(is_zero), int(with_blanks["blanks"][is_zero].sum()))


def _merge(kind: Kind, *, has_amounts: bool) -> Merge:
    if kind is Kind.READING and has_amounts:
        return Merge.MEAN
    return Merge.SUM if kind is Kind.TOTAL or has_amounts else Merge.ANY


def _blank_is_zero(kind: Kind, cells: pd.DataFrame) -> pd.Series:
    """By experiment. A left join writes no zeros, so where zeros are written a blank means something else."""
    measured = (cells["filled"] > 0) & (kind is not Kind.READING)
    only_yes = (cells["amounts"] == 0) & (cells["zeros"] == 0)
    if kind is not Kind.TOTAL:
        return measured & only_yes
    hardly_any_zeros = (cells["amounts"] > cells["zeros"]) & (cells["blanks"] > BLANKS_PER_ZERO * cells["zeros"])
    return measured & (only_yes | hardly_any_zeros)
