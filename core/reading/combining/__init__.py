"""Several readings as one. Nobody counts twice: a later one replaces what it has of the same days and people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...domain.counts import Counts
from ...wording import listed
from ..cells import any_in, fold
from .gaps import evened_out, left_behind
from .periods import with_lone_periods_undated
from .pile import Pile
from .single_days import with_single_days_settled
from .slices import with_slices_as_segments
from .standing import standing_rows
from .statements import latest_statements
from .uniform import with_one_model, with_overall_rows


def combine(parts: Sequence[Counts], *, kinds_are_sure: bool = False) -> Counts:
    """Put readings together.

    What a later one lacks is kept: other experiments, other metrics, days and slices, and what was stated of them.

    Args:
        parts: The earliest first.
        kinds_are_sure: Whether a part of one date is known to be daily or cumulative. If not, its history tells.
    """
    parts = [part for part in parts if len(part.table) or len(part.problems) or part.notes] or list(parts[:1])
    if len(parts) < 2:
        return parts[0] if parts else Counts()
    table = pd.concat([part.table for part in parts], ignore_index=True)
    problems = pd.concat([part.problems for part in parts], ignore_index=True)
    notes = tuple(note for part in parts for note in part.notes)
    if table.empty or not _may_overlap(parts):
        return Counts(table, problems, notes)

    pile = Pile.of(table, _part_of_each_row([part.table for part in parts])).without_namesakes()
    pile = pile if kinds_are_sure else with_single_days_settled(pile)
    stands = standing_rows(pile)
    problems, lost = _standing_problems(pile, stands, problems, _part_of_each_row([part.problems for part in parts]))
    pile, stands = with_slices_as_segments(pile, stands)
    rows, variant = evened_out(pile, stands)
    merged = latest_statements(pile, rows, variant).assign(outdated=(left_behind(pile) | lost)[rows])
    merged = with_lone_periods_undated(merged, pile.metric[rows])
    merged = with_overall_rows(with_one_model(merged, pile.metric[rows]), pile, rows, variant)
    return Counts(merged, problems, (*notes, *_notes(pile, stands)))


def _part_of_each_row(tables: Sequence[pd.DataFrame]) -> np.ndarray:
    return np.repeat(np.arange(len(tables)), [len(table) for table in tables])


def _may_overlap(parts: Sequence[Counts]) -> bool:
    """Whether two parts speak of one experiment."""
    named = [pd.concat([part.table["experiment"].drop_duplicates(), part.problems["experiment"]]) for part in parts]
    first, *others = (fold(pd.Index(names.dropna())).unique() for names in named)
    return not first.append(others).is_unique


def _standing_problems(
    pile: Pile, stands: np.ndarray, problems: pd.DataFrame, part: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The problems that no later part has overtaken, and the rows of each experiment that a later part left out."""
    experiment = pile.experiment_named(problems["experiment"])
    known, left_out = experiment > 0, problems["left_out"].to_numpy()
    last_part = np.zeros(pile.experiment.max() + 1, int)
    last_part[pile.experiment] = pile.part
    later = known & (part > last_part[experiment])

    step = part.max(initial=pile.part[-1]) + 1
    has_rows = np.isin(experiment * step + part, (pile.experiment * step + pile.part)[stands])
    lost = np.isin(pile.experiment, experiment[later & left_out])
    return problems[~known | later | (has_rows & ~left_out)].reset_index(drop=True), lost


def _notes(pile: Pile, stands: np.ndarray) -> list[str]:
    earlier, names = ~pile.is_latest(pile.experiment), pile.table["experiment"]
    continued = any_in(pile.experiment, earlier & stands)
    notes = {
        "A later file replaces the earlier figures of {}.": earlier & ~continued,
        "A later file continues {}, and replaces what overlaps.": earlier & continued,
    }
    return [note.format(listed(names[rows].unique(), 4)) for note, rows in notes.items() if rows.any()]
