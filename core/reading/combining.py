"""Several readings as one. They never add up: a later one replaces an experiment's totals, or the days that overlap."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from ..domain.counts import COLUMNS, Counts
from ..wording import listed
from .cells import Column, any_in, fold, group, repeats, total_in
from .frames import check

# What a later file says about an experiment or a metric holds for its earlier days too.
OF_AN_EXPERIMENT = ("status", "control", "allocation", "prior_alpha", "prior_beta", "owner", "description")
OF_A_METRIC = ("goal", "role")


def combine(parts: Sequence[Counts]) -> Counts:
    """Put readings together.

    Args:
        parts: The earliest first. Where an experiment is in several, the later continues or replaces the earlier.
    """
    parts = [part for part in parts if len(part.table) or len(part.problems) or part.notes] or list(parts[:1])
    if len(parts) < 2:
        return parts[0] if parts else Counts()
    if _may_overlap(parts):
        return reduce(_update, parts)
    return Counts(
        pd.concat([part.table for part in parts], ignore_index=True),
        pd.concat([part.problems for part in parts], ignore_index=True),
        tuple(note for part in parts for note in part.notes),
    )


def _experiments(table: pd.DataFrame) -> pd.Index:
    return fold(pd.Index(table["experiment"].fillna("")))


def _dated(table: pd.DataFrame) -> pd.Series:
    return table["date"].notna() | table["day"].notna()


def _may_overlap(parts: Sequence[Counts]) -> bool:
    """Whether a later part may have an experiment that an earlier one has, or left out."""
    first, *others = (_experiments(part.table).unique() for part in parts)
    return not first.append(others).is_unique or any(part.problems["left_out"].any() for part in parts[:-1])


def _update(earlier: Counts, later: Counts) -> Counts:
    old, new = _experiments(earlier.table), _experiments(later.table)
    again = old.isin(new)
    joined = _histories(earlier.table[again], later.table[new.isin(old)])
    continued = _experiments(joined)
    table = pd.concat([earlier.table[~again], joined, later.table[~new.isin(continued)]], ignore_index=True)

    notes = []
    if len(replaced := earlier.table["experiment"][again & ~old.isin(continued)].unique()):
        notes.append(f"A later file replaces the earlier figures of {listed(replaced, 4)}.")
    if len(continued):
        names = listed(joined["experiment"].unique(), 4)
        notes.append(f"A later file continues {names}, and replaces any days that overlap.")
    about = _experiments(earlier.problems)
    outdated = about.isin(new) & (~about.isin(continued) | earlier.problems["left_out"])
    problems = pd.concat([earlier.problems[~outdated], later.problems], ignore_index=True)
    return Counts(table, problems, (*earlier.notes, *later.notes, *notes))


def _histories(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The whole history of each experiment whose later rows are of one kind with its earlier ones."""
    if not (_dated(old).any() and _dated(new).any()):
        return new[:0]
    overlay = Overlay(old, new)
    keep = overlay.continues() & overlay.is_current()
    if not keep.any():
        return new[:0]
    merged = check(overlay.with_later_statements()[keep])
    # Where the two do not make one sound table, the later stands alone.
    return merged.table[~_experiments(merged.table).isin(_experiments(merged.problems))]


class Overlay:
    """The earlier and the later rows of the same experiments, end to end. Each method answers for every row."""

    def __init__(self, old: pd.DataFrame, new: pd.DataFrame):
        self.rows = pd.concat([old, new], ignore_index=True)
        self.is_new = np.arange(len(self.rows)) >= len(old)
        self.experiment = Column.of(self.rows["experiment"]).folded.codes
        self.metric = group(self.experiment, Column.of(self.rows["metric"]).folded.codes)
        self.variant = group(self.experiment, Column.of(self.rows["variant"]).folded.codes)

    def continues(self) -> np.ndarray:
        """A variant may join or stop, but with fewer than two in common this is another experiment of the same name."""
        shared_metric = self._in_both(self.metric)
        shared_variants = total_in(self.experiment, self._in_both(self.variant) & ~repeats(self.variant))
        changed = any_in(self.experiment, shared_metric & ~self._is_of_one_kind())
        return any_in(self.experiment, shared_metric) & (shared_variants > 1) & ~changed

    def is_current(self) -> np.ndarray:
        """Later rows, and the earlier days that they lack of the metrics that they have."""
        day = self._metric_by(self.rows["date"], self.rows["day"])
        return self.is_new | (~any_in(day, self.is_new) & any_in(self.metric, self.is_new))

    def with_later_statements(self) -> pd.DataFrame:
        """The rows, without the earlier attributes that later rows give anew."""
        rows = self.rows.copy()
        for names, key in ((OF_AN_EXPERIMENT, self.experiment), (OF_A_METRIC, self.metric)):
            for name in names:
                is_flag = COLUMNS[name] == "bool"
                stated = (rows[name] if is_flag else rows[name].notna()).to_numpy()
                rows.loc[~self.is_new & any_in(key, stated & self.is_new), name] = False if is_flag else np.nan
        return rows

    def _is_of_one_kind(self) -> np.ndarray:
        """Whether both sides give a metric the same model, the same sort of dates, and overall rows or none."""
        rows = self.rows
        kind = self._metric_by(rows["model"], rows["cumulative"], rows["date"].isna(), _dated(rows))
        overall = rows["segment"].isna().to_numpy()
        overall_alike = any_in(self.metric, overall & self.is_new) == any_in(self.metric, overall & ~self.is_new)
        return self._in_both(kind) & overall_alike

    def _metric_by(self, *columns: pd.Series) -> np.ndarray:
        return group(self.metric, *(pd.factorize(column, use_na_sentinel=False)[0] for column in columns))

    def _in_both(self, key: np.ndarray) -> np.ndarray:
        return any_in(key, self.is_new) & any_in(key, ~self.is_new)
