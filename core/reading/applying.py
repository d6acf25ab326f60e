"""The corrections that concern a finished table: control, planned split, goal and status."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..domain.counts import Counts
from ..domain.problem import Problem
from ..meaning.controls import choose_controls
from ..wording import plural, quoted
from .cells import Column, any_in, firsts, fold, group, repeats, total_in
from .corrections import Corrections
from .problems import tabulate


def correct(counts: Counts, corrections: Corrections, name: str = "table") -> Counts:
    if counts.table.empty or corrections == Corrections():
        return counts
    table, notes, problems = counts.table.copy(), list(counts.notes), []
    experiment = pd.factorize(table["experiment"])[0]

    def named(role: str, wanted: str) -> np.ndarray:
        found = np.asarray(fold(pd.Index(table[role])) == Column.of([wanted]).folded.at(0))
        if not found.any():
            problems.append(
                Problem(name, None, None, None, f"No {role} is named {quoted(wanted)}.", "Check its spelling.")
            )
        return found

    if corrections.control:
        control = named("variant", corrections.control)
        table["control"] = np.where(any_in(experiment, control), control, table["control"])
    if isinstance(corrections.goal, Mapping):
        for metric, goal in corrections.goal.items():
            table.loc[named("metric", metric), "goal"] = goal
    elif corrections.goal:
        table.loc[table["role"] != "guardrail", "goal"] = corrections.goal
        notes.append(f"{corrections.goal.title()} is better.")
    if corrections.ended is not None:
        table.loc[:, "status"] = "ended" if corrections.ended else "running"
        notes.append(f"The experiments {'have ended' if corrections.ended else 'are still running'}.")
    if corrections.split == "any":
        table["any_split"], table["allocation"] = True, np.nan
        notes.append("Traffic was not meant to be split evenly.")
    elif shares := corrections.shares:
        place, variants = _places(table, experiment)
        fits = variants == len(shares)
        table.loc[fits, "allocation"] = np.array(shares)[place[fits]]
        table.loc[fits, "any_split"] = False
        notes += [f"The planned split is {corrections.split}, the control first."] * bool(fits.any())
        if others := len(np.unique(experiment[~fits])):
            which = plural(others, "experiment")
            problem = f"The split {corrections.split} is not applied to {which} with another number of variants."
            problems.append(
                Problem(
                    name, None, None, None, problem, "Give one share for each variant, or add an allocation column."
                )
            )
    return Counts(table, pd.concat([counts.problems, tabulate(problems)], ignore_index=True), tuple(notes))


def _places(table: pd.DataFrame, experiment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its variant's place (the control first, then as listed) and its experiment's number of variants."""
    control = choose_controls(table)[0]
    variant = group(experiment, pd.factorize(table["variant"])[0])
    first = ~repeats(variant)
    place = pd.Series(first & ~control).groupby(experiment).cumsum().to_numpy()
    return np.where(control, 0, place[firsts(variant)[variant]]), total_in(experiment, first)
