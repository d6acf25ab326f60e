"""The corrections that concern a finished table: control, planned split, goal and status."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..domain.counts import Counts
from ..domain.metric import Goal, Role
from ..domain.problem import Problem
from ..domain.split import ANY_SPLIT
from ..meaning.controls import choose_controls
from ..wording import plural, quoted
from .cells import Column, any_in, firsts, fold, group, repeats, total_in
from .corrections import Corrections
from .problems import tabulate


def correct(counts: Counts, corrections: Corrections, name: str = "table") -> Counts:
    """Apply the corrections that need no new reading.

    Args:
        counts: They are left as they are.
        corrections: Its control, goal, ended and split are used.
        name: What a problem calls the source, if a correction does not fit.
    """
    if counts.table.empty or corrections == Corrections():
        return counts
    editor = Editor(counts.table.copy(), name)
    if corrections.control:
        editor.set_control(corrections.control)
    if corrections.goal:
        editor.set_goal(corrections.goal)
    if corrections.ended is not None:
        editor.set_status(ended=corrections.ended)
    if corrections.split == ANY_SPLIT:
        editor.allow_any_split()
    elif corrections.split:
        editor.set_split(corrections.split, corrections.shares)
    problems = pd.concat([counts.problems, tabulate(editor.problems)], ignore_index=True)
    return Counts(editor.table, problems, (*counts.notes, *editor.notes))


class Editor:
    """Changes a counts table in place, and records what it did and could not do."""

    def __init__(self, table: pd.DataFrame, name: str):
        self.table, self.name = table, name
        self.experiment = pd.factorize(table["experiment"])[0]
        self.notes: list[str] = []
        self.problems: list[Problem] = []

    def set_control(self, variant: str) -> None:
        control = self._named("variant", variant)
        self.table["control"] = np.where(any_in(self.experiment, control), control, self.table["control"])

    def set_goal(self, goal: Goal | Mapping[str, Goal]) -> None:
        if isinstance(goal, Mapping):
            for metric, own in goal.items():
                self.table.loc[self._named("metric", metric), "goal"] = own.value
        else:
            self.table.loc[self.table["role"] != Role.GUARDRAIL.value, "goal"] = goal.value
            self.notes.append(f"{goal.title()} is better.")

    def set_status(self, *, ended: bool) -> None:
        self.table.loc[:, "status"] = "ended" if ended else "running"
        self.notes.append("The experiments have ended." if ended else "The experiments are still running.")

    def allow_any_split(self) -> None:
        self.table["any_split"], self.table["allocation"] = True, np.nan
        self.notes.append("Traffic was not meant to be split evenly.")

    def set_split(self, split: str, shares: tuple[float, ...]) -> None:
        place, variants = self._places()
        fits = variants == len(shares)
        self.table.loc[fits, "allocation"] = np.array(shares)[place[fits]]
        self.table.loc[fits, "any_split"] = False
        if fits.any():
            self.notes.append(f"The planned split is {split}, the control first.")
        if not fits.all():
            others = plural(len(np.unique(self.experiment[~fits])), "experiment")
            problem = f"The split {split} is not applied to {others} with another number of variants."
            self._report(problem, "Give one share for each variant, or add an allocation column.")

    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, its variant's place (the control first, then as listed) and the number of variants."""
        is_control, _ = choose_controls(self.table)
        variant = group(self.experiment, pd.factorize(self.table["variant"])[0])
        first = ~repeats(variant)
        place = pd.Series(first & ~is_control).groupby(self.experiment).cumsum().to_numpy()
        return np.where(is_control, 0, place[firsts(variant)[variant]]), total_in(self.experiment, first)

    def _named(self, column: str, name: str) -> np.ndarray:
        found = np.asarray(fold(pd.Index(self.table[column])) == Column.of([name]).folded.at(0))
        if not found.any():
            self._report(f"No {column} is named {quoted(name)}.", "Check its spelling.")
        return found

    def _report(self, problem: str, fix: str) -> None:
        self.problems.append(Problem(self.name, None, None, None, problem, fix))
