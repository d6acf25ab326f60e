"""Several readings as one. They never add up: a later one replaces an experiment's totals, or the days that overlap."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from ..domain.counts import COLUMNS, Counts
from ..wording import listed
from .cells import Column, any_in, fold, group, repeats
from .frames import check

# What a later file says about an experiment holds for its earlier days too.
STATEMENTS = ("status", "control", "goal", "role", "allocation", "prior_alpha", "prior_beta", "owner", "description")


def combine(parts: Sequence[Counts]) -> Counts:
    parts = [part for part in parts if len(part.table) or len(part.problems) or part.notes] or list(parts[:1])
    if len(parts) < 2:
        return parts[0] if parts else Counts()
    names = [_experiments(part.table).unique() for part in parts]
    if names[0].append(names[1:]).is_unique and not any(part.problems["left_out"].any() for part in parts[:-1]):
        tables, problems = (
            pd.concat([getattr(part, what) for part in parts], ignore_index=True) for what in ("table", "problems")
        )
        return Counts(tables, problems, tuple(note for part in parts for note in part.notes))
    return reduce(_update, parts)


def _experiments(table: pd.DataFrame) -> pd.Index:
    return fold(pd.Index(table["experiment"].fillna("")))


def _dated(table: pd.DataFrame) -> pd.Series:
    return table["date"].notna() | table["day"].notna()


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
        notes.append(
            f"A later file continues {listed(joined['experiment'].unique(), 4)}, and replaces any days that overlap."
        )
    about = _experiments(earlier.problems)
    outdated = about.isin(new) & (~about.isin(continued) | earlier.problems["left_out"])
    problems = pd.concat([earlier.problems[~outdated], later.problems], ignore_index=True)
    return Counts(table, problems, (*earlier.notes, *later.notes, *notes))


def _histories(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The whole history of each experiment whose later rows are of one kind with its earlier ones."""
    if not (_dated(old).any() and _dated(new).any()):
        return new[:0]
    both = pd.concat([old, new], ignore_index=True)
    is_new = np.arange(len(both)) >= len(old)
    experiment, metric, variant = (Column.of(both[role]).folded.codes for role in ("experiment", "metric", "variant"))
    metric, variant = group(experiment, metric), group(experiment, variant)
    kind = group(
        metric,
        *(pd.factorize(each)[0] for each in (both["model"], both["cumulative"], both["date"].isna(), _dated(both))),
    )

    def in_both(key: np.ndarray) -> np.ndarray:
        return any_in(key, is_new) & any_in(key, ~is_new)

    overall = both["segment"].isna().to_numpy()
    unlike = in_both(metric) & (
        ~in_both(kind)
        | (any_in(metric, overall) & ~(any_in(metric, overall & is_new) & any_in(metric, overall & ~is_new)))
    )
    # A variant may join or stop, but with fewer than two in common this is another experiment under the same name.
    common = np.bincount(experiment, in_both(variant) & ~repeats(variant))[experiment]
    fits = ~any_in(experiment, unlike) & any_in(experiment, in_both(metric)) & (common > 1)
    day = group(metric, *(pd.factorize(both[role], use_na_sentinel=False)[0] for role in ("date", "day")))
    keep = fits & (is_new | (~any_in(day, is_new) & any_in(metric, is_new)))
    if not keep.any():
        return new[:0]

    for role in STATEMENTS:
        blank = False if COLUMNS[role] == "bool" else np.nan
        stated = (both[role] if blank is False else both[role].notna()).to_numpy()
        both.loc[~is_new & any_in(metric if role in ("goal", "role") else experiment, stated & is_new), role] = blank
    merged = check(both[keep])
    # Where the two do not make one sound table, the later stands alone.
    return merged.table[~_experiments(merged.table).isin(_experiments(merged.problems))]
