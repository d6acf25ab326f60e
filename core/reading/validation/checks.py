"""The rules that every counts table obeys. A row that breaks one costs its day, metric or experiment, and no more."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain.counts import COLUMNS, Counts
from ...domain.problem import Problem
from ...models import MODELS
from ...wording import quoted
from ..cells import Column, any_in, firsts, group, how_many, repeats, total_in
from ..layouts.draft import EXPERIMENT, METRIC, ROW, SERIES, VARIANT, Draft
from ..layouts.labels import one_spelling
from ..layouts.outcomes import CONVERSION, MEAN, RATE, WAIT
from ..problems import MAX_EXPERIMENTS, MAX_VARIANTS, limit, tabulate
from ..vocabulary import OVERALL
from .attributes import check_attributes
from .periods import settle_periods

CORRECT = "Correct the cell."
MOST_COUNTED = 1e15  # beyond this a float no longer counts in ones
MOST_MEASURED = 1e45
AMOUNTS = ("visitors", "conversions", "events", "exposure", "total_time", "sd", "nonzero", "crossovers", "allocation")
NUMBERS = [name for name, dtype in COLUMNS.items() if dtype == "float64"]


def finish(draft: Draft, rows: str | None = None) -> Counts:
    """Apply every rule, and build the table from the rows that are left."""
    for step in (_names, _values, _dates, _duplicates, check_attributes, _gaps, _models):
        if draft.size:
            step(draft)
    if "when" not in draft:
        draft.pop("cumulative", None)
    elif draft.size:
        settle_periods(draft, _size(draft), np.fmax(draft.number("conversions"), draft.number("events")), rows)
    kept = set(draft["experiment"].compact().values) if draft.problems else set()
    problems: list[Problem] = [
        each._replace(left_out=each.left_out and each.experiment not in kept) for each in draft.problems
    ]
    return Counts(_table(draft), tabulate(problems), tuple(draft.notes))


def _names(draft: Draft) -> None:
    draft["experiment"] = one_spelling(draft["experiment"])
    for role in ("metric", "variant"):
        draft[role] = one_spelling(draft[role], draft["experiment"].codes)
    limit(how_many(draft["experiment"].codes), MAX_EXPERIMENTS, "experiments")
    if segment := draft.get("segment"):
        values = segment.values.where(~segment.values.str.fullmatch(OVERALL), "")
        draft["segment"] = one_spelling(Column(values, segment.codes), draft["experiment"].codes)
    if "overflow" in draft:
        fix = "Put quotes round any name or number that contains the separator."
        draft.report(draft["overflow"], "", "The line has more cells than the header, so they may have shifted.", fix)
    draft.report(draft["experiment"].blank, "experiment", "The row names no experiment.", "Fill in the name.")
    draft.report(draft["variant"].blank, "variant", "The row names no variant.", "Fill in the name, or delete the row.")


def _values(draft: Draft) -> None:
    for role in NUMBERS:
        if role in draft:
            draft.report(np.isinf(draft[role]), role, "{cell} is not a number.", CORRECT)
            most = MOST_COUNTED if role in ("visitors", "events") else MOST_MEASURED
            draft.report(np.abs(draft[role]) > most, role, "{cell} is too large to be true.", CORRECT)
            if role == "sd":
                draft.report(draft[role] < 0, role, "{cell} in {column} gives a spread below zero.", CORRECT)
            elif role in AMOUNTS:
                draft.report(draft[role] < 0, role, "{column} is {cell}, but cannot be negative.", CORRECT)
            elif role.startswith("prior"):
                draft.report(draft[role] <= 0, role, "{column} is {cell}, but a prior must be above zero.", CORRECT)
    if "visitors" in draft:
        fraction = np.abs(draft["visitors"] - np.round(draft["visitors"])) > 1e-6
        draft.report(fraction, "visitors", "{cell} is not a whole number of visitors.", CORRECT)
    if "conversions" in draft:

        def excess(row: int) -> str:
            conversions, visitors = draft["conversions"][row], draft["visitors"][row]
            return f"There are more conversions ({conversions:,.12g}) than visitors ({visitors:,.12g})."

        fix = "Correct the counts, or read them as events if one visitor can have several."
        draft.report(draft["conversions"] > draft["visitors"], "conversions", excess, fix)
    if "events" in draft:
        problem = "There are events, but no exposure or time in which they happened."
        draft.report((draft["events"] > 0) & (_size(draft) == 0), "events", problem, CORRECT)
    if "allocation" in draft:
        problem = "{variant} has traffic, but a planned share of zero."
        draft.report((draft["allocation"] == 0) & (_size(draft) > 0), "allocation", problem, CORRECT)


def _size(draft: Draft) -> np.ndarray:
    """Visitors, exposure or total time: each row has only its own model's."""
    return np.fmax.reduce([draft[role] for role in ("visitors", "exposure", "total_time") if role in draft])


def _dates(draft: Draft) -> None:
    """Add `when`: the rank of each row's date or day, and 0 where it has none."""
    if "date" not in draft and "day" not in draft:
        return
    when = draft.number("day")
    if "date" in draft:
        dated, days = ~np.isnat(draft["date"]), draft["date"].astype("datetime64[D]")
        series = draft.key(*SERIES)
        by_time, by_day = (group(series, pd.factorize(each.view(np.int64))[0]) for each in (draft["date"], days))
        if repeats(by_time).sum() == repeats(by_day).sum():  # a time of day matters only where it tells rows apart
            draft["date"] = days
        draft["date"] = draft["date"].astype(COLUMNS["date"])
        dated = any_in(draft.key(*METRIC), dated)
        if "day" in draft:
            draft["day"] = np.where(dated, np.nan, when)
        when = np.where(dated, np.where(np.isnat(draft["date"]), np.nan, draft["date"].view(np.int64)), when)
    draft["when"] = pd.factorize(when, sort=True)[0] + 1

    def undated(row: int) -> str:
        cell = draft.place(row, "when").cell
        return f"{quoted(cell)} is not a date." if cell else "The row has no date, though others of its metric do."

    wrong = (draft["when"] == 0) & any_in(draft.key(*METRIC), draft["when"] > 0)
    draft.report(wrong, "when", undated, "Write the date as 2026-03-01, or delete the row.")


def _duplicates(draft: Draft) -> None:
    key = draft.key(*ROW)
    if np.bincount(key).max() == 1:
        return
    first, same = firsts(key)[key], repeats(key)
    for role in NUMBERS:
        if role in draft:
            same &= (draft[role] == draft[role][first]) | (np.isnan(draft[role]) & np.isnan(draft[role][first]))
    draft.report(same, "variant", "The row repeats an earlier one, and is counted once.", "Delete the copy.", drop=())
    draft.keep(~same)

    key = draft.key(*ROW)
    first = firsts(key)[key]

    def conflict(row: int) -> str:
        line = draft.place(first[row], "variant").line
        return f"{quoted(draft['variant'].at(row))} appears twice with different counts, here and on line {line}."

    fix = "Keep one row, or add a date, metric or segment column that tells them apart."
    draft.report(repeats(key), "variant", conflict, fix)


def _gaps(draft: Draft) -> None:
    """Leave out what is incomplete. Without its primary metric or a guardrail, an experiment could ship wrongly."""

    def deciding() -> np.ndarray:
        marked = draft["role"].matches("primary|guardrail") & ~repeats(draft.key(*METRIC))
        return total_in(draft.key(*EXPERIMENT), marked)

    if "role" in draft:
        draft["deciding"] = deciding()
    for step in (_blanks, _variants):
        if draft.size:
            step(draft)
    if "role" in draft and draft.size:
        problem = "The primary metric or a guardrail is incomplete, and no verdict is safe without it."
        draft.report(deciding() < draft["deciding"], "", problem, "Complete that metric, or mark it as secondary.")


def _blanks(draft: Draft) -> None:
    """A blank is never a zero: it takes the same day, segment or metric away from every variant."""
    nobody = _size(draft) == 0
    for role, model in (
        ("conversions", draft["model"] == CONVERSION),
        ("events", np.isin(draft["model"], (RATE, WAIT))),
    ):
        if role in draft and nobody.any():
            draft[role] = np.where(nobody & model & np.isnan(draft[role]), 0, draft[role])
    if "sd" in draft:
        draft["sd"] = np.where(draft["model"] == CONVERSION, np.nan, draft["sd"])
        draft["spread"] = (draft["model"] == MEAN) & any_in(draft.key(*METRIC), ~np.isnan(draft["sd"]))
        draft["sd"] = np.where(draft["spread"] & (_size(draft) <= 1) & np.isnan(draft["sd"]), 0, draft["sd"])

    for role in dict.fromkeys([*(role for model in MODELS.values() for role in model.columns), "sd"]):
        if role not in draft or not np.isnan(draft[role]).any():
            continue
        for scope, lost in ((("segment",), "that segment of "), (("when",), "that day of "), ((), "")):
            if not all(part in draft for part in scope):
                continue
            needed = (
                draft["spread"]
                if role == "sd"
                else np.array([role in each.columns for each in MODELS.values()])[draft["model"]]
            )
            wrong = needed & np.isnan(draft[role]) & ((_size(draft) != 0) | (role != "mean"))
            if scope == ("segment",):  # segments can be spared only where overall rows stand without them
                wrong &= ~draft["segment"].blank & any_in(draft.key(*METRIC), draft["segment"].blank)
            elif scope:
                wrong &= draft["when"] > 0
            problem = f"{{column}} is blank for {{variant}}, so {lost}{{metric}} is left out for every variant."
            fix = (
                "Fill in the spread from the source."
                if role == "sd"
                else "Fill in the number, with 0 if there were none."
            )
            draft.report(wrong, role, problem, fix, (*METRIC, *scope))


def _variants(draft: Draft) -> None:
    if "segment" in draft:
        overall = draft["segment"].blank
        lacking = any_in(draft.key(*METRIC), overall) & ~any_in(draft.key(*METRIC, "variant"), overall)
        problem = "{variant} has no overall row for {metric}, though another variant does."
        draft.report(lacking, "segment", problem, "Give every variant an overall row, or none.", METRIC)

    variants = total_in(draft.key(*EXPERIMENT), ~repeats(draft.key(*VARIANT)))
    if len(draft["metric"].values) > 1:
        draft["variants"] = variants
        fewer = total_in(draft.key(*METRIC), ~repeats(draft.key(*METRIC, "variant"))) < variants

        def lacks(row: int) -> str:
            return f"{quoted(draft['metric'].at(row))} is not given for every variant, so it is left out."

        draft.report(fewer, "metric", lacks, "Give each metric a row for every variant.", METRIC)
        variants = draft.pop("variants")

    def wrong_number(row: int) -> str:
        if variants[row] > 1:
            return f"There are {variants[row]:,.0f} variants, and the limit is {MAX_VARIANTS}."
        return f"{quoted(draft['variant'].at(row))} is the only variant, so there is nothing to compare it with."

    fix = "Check the experiment and variant columns, and the spelling of their names."
    draft.report((variants < 2) | (variants > MAX_VARIANTS), "variant", wrong_number, fix)


def _models(draft: Draft) -> None:
    mixed = draft.differs(draft["model"], *METRIC) if np.ptp(draft["model"]) else np.zeros(draft.size, bool)
    draft.report(mixed, "metric", "{metric} is measured in two different ways.", "Give each its own metric name.")
    if "sd" not in draft or "stated" in draft or not draft.size:
        return
    # A mean of ones and zeros gives itself away by its spread, taken over either n or n − 1.
    people, mean, sd = draft.number("visitors"), draft.number("mean"), draft["sd"]
    with np.errstate(all="ignore"):
        total, spread = mean * people, np.sqrt(mean * (1 - mean))
        fits = (sd >= 0.995 * spread) & (sd <= 1.005 * spread * np.sqrt(people / np.maximum(people - 1, 1)))
    binary = (draft["model"] == MEAN) & ((people == 0) | (fits & (np.abs(total - np.round(total)) < 0.01)))
    if (binary := ~any_in(draft.key(*METRIC), ~binary)).any():
        draft["model"] = np.where(binary, CONVERSION, draft["model"])
        draft["conversions"] = np.where(binary, np.round(np.nan_to_num(total)), draft.number("conversions"))
        draft.update({role: np.where(binary, np.nan, draft[role]) for role in ("mean", "sd")})
        draft.notes.append("A mean of yes-or-no outcomes is read as a conversion rate.")


def _table(draft: Draft) -> pd.DataFrame:
    draft["model"] = Column(pd.Index(list(MODELS), dtype="str"), draft["model"])
    no_text = pd.array(pa.nulls(draft.size, pa.large_string()), "str")
    columns = {}
    for name, dtype in COLUMNS.items():
        values = draft.get(name) if draft.size else None
        if dtype == "str":
            columns[name] = (
                no_text.copy() if values is None else values.values.where(values.values != "").array.take(values.codes)
            )
        elif values is None:
            columns[name] = np.full(draft.size, {"bool": False, "float64": np.nan}.get(dtype, "NaT"), dtype)
        else:
            columns[name] = np.array(values, dtype)
    return pd.DataFrame(columns, copy=False)
