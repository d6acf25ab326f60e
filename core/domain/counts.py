"""The counts table: what every file, query and form becomes, and all that the analysis sees."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..models import MODELS
from .forms import Form

COLUMNS = {
    "experiment": "str",
    "metric": "str",
    "variant": "str",
    "model": "str",  # a key of MODELS
    "segment": "str",  # empty on overall rows; a metric without any is the sum of its segments
    "date": "datetime64[us]",
    "day": "float64",  # days since the start, for data without dates
    "period_start": "datetime64[us]",  # the first day that the row's own counts cover, where the file says so
    "period_end": "datetime64[us]",  # and the last. A metric with one period of several days has no `date`.
    "slice": "str",  # the people whom the row is limited to, such as mobile, where no row of its file has them all
    "sliced_by": "str",  # the heading over `slice`. Different slices under one heading are different people.
    "cumulative": "bool",  # dated rows hold running totals
    "visitors": "float64",
    "conversions": "float64",
    "events": "float64",
    "exposure": "float64",
    "total_time": "float64",
    "mean": "float64",
    "sd": "float64",  # between people, units of exposure or waits; a mean without it gets no odds
    "nonzero": "float64",  # people whose value is not zero
    "largest": "float64",  # the largest value of one person
    "crossovers": "float64",  # people seen in this variant and another, and left out
    "order_count": "float64",  # the orders behind a total of money that came without an sd
    "history_shift": "float64",  # what allowing for people's history adds to the row's total
    "sd_after_history": "float64",
    "unbalanced": "str",  # history that differs between the variants, and is not allowed for
    "correlations": "str",  # with other metrics of the same people, as `jointly.py` writes them
    "overlaps": "str",  # the variant's people by their variant in other experiments, likewise
    "is_part": "bool",  # it is a `Form` of a metric, and is seen only through a definition that asks for it
    "size_unit": "str",  # what the size counts: people, or sessions (also impressions); empty is taken at its word
    "may_repeat": "bool",  # the outcome's heading lets one person count several times, as with clicks or orders
    "outdated": "bool",  # a later file had the experiment, but not these figures
    "status": "str",  # running, ended
    "control": "bool",  # flagged by the file or the user; the analysis picks one when none is
    "goal": "str",  # higher, lower
    "role": "str",  # primary, guardrail, secondary
    "allocation": "float64",  # planned share of traffic, on any scale
    "any_split": "bool",  # traffic was never meant to follow a plan, as on ad platforms
    "prior_alpha": "float64",
    "prior_beta": "float64",
    "owner": "str",
    "description": "str",
}
COLUMNS |= {name: "float64" for model in MODELS.values() for name in model.columns}

# The fields of a `Problem`.
PROBLEM_COLUMNS = {
    "file": "str",
    "line": "Int64",
    "column": "str",
    "experiment": "str",
    "problem": "str",
    "fix": "str",
    "left_out": "bool",
    "question": "str",
}


def conform(table: pd.DataFrame, columns: dict[str, str] = COLUMNS) -> pd.DataFrame:
    """Give a table exactly these columns and types. An absent column is empty, or false."""
    index = pd.RangeIndex(len(table))
    return pd.DataFrame(
        {
            name: table[name].astype(dtype).array
            if name in table
            else pd.Series(False if dtype == "bool" else None, index, dtype).array
            for name, dtype in columns.items()
        },
        index,
        copy=False,
    )


def in_days(dates: pd.Series) -> pd.Series:
    """Since 1970."""
    return (dates - pd.Timestamp(0)) / pd.Timedelta(days=1)


def times(table: pd.DataFrame) -> np.ndarray:
    """Each row's `day`, or else its date in days, or NaN."""
    return table["day"].fillna(in_days(table["date"])).to_numpy()


def stated_lengths(table: pd.DataFrame) -> np.ndarray:
    """The days in each row's period, or NaN."""
    if table["period_end"].isna().all():
        return np.full(len(table), np.nan)
    return ((table["period_end"] - table["period_start"]).dt.days + 1).to_numpy(float)


@dataclass(frozen=True, eq=False)
class Counts:
    """A checked counts table, with what was left out of it and how it was read.

    In `table`, rows keep the order of their source and:

    - experiment, metric and variant are filled, and with segment and date (or day) they are unique;
    - a metric of an experiment has one model, is dated in every row or in none, and is cumulative in all or none;
    - every metric of an experiment has the same variants, two or more, and at most one is flagged as control;
    - the model's own columns hold possible values, except that a mean may be empty where there are no visitors;
    - status, goal and role hold their listed words or nothing, and never disagree within what they describe;
    - allocation is given for all of an experiment's variants or for none.

    Attributes:
        table: One row for each experiment, metric, variant, segment and day, with the columns in `COLUMNS`.
        problems: What was left out, and why.
        notes: Sentences on how it was read.
        recount: Reads the same people's rows again, with these caps and windows. Only `read` gives one.
    """

    table: pd.DataFrame = field(default_factory=lambda: conform(pd.DataFrame()))
    problems: pd.DataFrame = field(default_factory=lambda: conform(pd.DataFrame(), PROBLEM_COLUMNS))
    notes: tuple[str, ...] = ()
    recount: Callable[[frozenset[Form]], "Counts"] | None = field(default=None, repr=False)

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the whole content, for use as a cache key."""
        rows = (pd.util.hash_pandas_object(part, index=False).to_numpy() for part in (self.table, self.problems))
        return hashlib.sha256(b"".join(part.tobytes() for part in rows)).hexdigest()
