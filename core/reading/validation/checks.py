"""The rules that every counts table obeys. A row that breaks one costs its day, metric or experiment, and no more."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain.counts import COLUMNS, Counts
from ...domain.problem import Problem
from ...models import MODELS
from ..cells import Column, any_in, firsts, group, how_many, repeats, total_in
from ..layouts.labels import one_spelling
from ..layouts.outcomes import CONVERSION, MEAN, RATE, WAIT
from ..problems import MAX_EXPERIMENTS, MAX_VARIANTS, limit, quote, tabulate
from ..vocabulary import OVERALL
from .attributes import check_attributes
from .audit import EXPERIMENT, METRIC, ROW, SERIES, VARIANT, Audit
from .periods import settle_periods

CORRECT = "Correct the cell."
MOST_COUNTED = 1e15  # beyond this a float no longer counts in ones
MOST_MEASURED = 1e45
AMOUNTS = ("visitors", "conversions", "events", "exposure", "total_time", "sd", "nonzero", "crossovers", "allocation")
NUMBERS = [name for name, dtype in COLUMNS.items() if dtype == "float64"]


def finish(audit: Audit, rows: str | None = None) -> Counts:
    """Apply every rule, and build the table from the rows that are left."""
    for step in (_names, _values, _dates, _duplicates, check_attributes, _gaps, _models):
        if audit.size:
            step(audit)
    if "when" not in audit:
        audit.pop("cumulative", None)
    elif audit.size:
        settle_periods(audit, _size(audit), np.fmax(audit.number("conversions"), audit.number("events")), rows)
    kept = set(audit["experiment"].compact().values) if audit.problems else set()
    problems: list[Problem] = [
        each._replace(left_out=each.left_out and each.experiment not in kept) for each in audit.problems
    ]
    return Counts(_table(audit), tabulate(problems), tuple(audit.notes))


def _names(audit: Audit) -> None:
    audit["experiment"] = one_spelling(audit["experiment"])
    for role in ("metric", "variant"):
        audit[role] = one_spelling(audit[role], audit["experiment"].codes)
    limit(how_many(audit["experiment"].codes), MAX_EXPERIMENTS, "experiments")
    if segment := audit.get("segment"):
        values = segment.values.where(~segment.values.str.fullmatch(OVERALL), "")
        audit["segment"] = one_spelling(Column(values, segment.codes), audit["experiment"].codes)
    if "overflow" in audit:
        fix = "Put quotes round any name or number that contains the separator."
        audit.report(audit["overflow"], "", "The line has more cells than the header, so they may have shifted.", fix)
    audit.report(audit["experiment"].blank, "experiment", "The row names no experiment.", "Fill in the name.")
    audit.report(audit["variant"].blank, "variant", "The row names no variant.", "Fill in the name, or delete the row.")


def _values(audit: Audit) -> None:
    for role in NUMBERS:
        if role in audit:
            audit.report(np.isinf(audit[role]), role, "{cell} is not a number.", CORRECT)
            most = MOST_COUNTED if role in ("visitors", "events") else MOST_MEASURED
            audit.report(np.abs(audit[role]) > most, role, "{cell} is too large to be true.", CORRECT)
            if role == "sd":
                audit.report(audit[role] < 0, role, "{cell} in {column} gives a spread below zero.", CORRECT)
            elif role in AMOUNTS:
                audit.report(audit[role] < 0, role, "{column} is {cell}, but cannot be negative.", CORRECT)
            elif role.startswith("prior"):
                audit.report(audit[role] <= 0, role, "{column} is {cell}, but a prior must be above zero.", CORRECT)
    if "visitors" in audit:
        fraction = np.abs(audit["visitors"] - np.round(audit["visitors"])) > 1e-6
        audit.report(fraction, "visitors", "{cell} is not a whole number of visitors.", CORRECT)
    if "conversions" in audit:

        def excess(row: int) -> str:
            conversions, visitors = audit["conversions"][row], audit["visitors"][row]
            return f"There are more conversions ({conversions:,.12g}) than visitors ({visitors:,.12g})."

        fix = "Correct the counts, or read them as events if one visitor can have several."
        audit.report(audit["conversions"] > audit["visitors"], "conversions", excess, fix)
    if "events" in audit:
        problem = "There are events, but no exposure or time in which they happened."
        audit.report((audit["events"] > 0) & (_size(audit) == 0), "events", problem, CORRECT)
    if "allocation" in audit:
        problem = "{variant} has traffic, but a planned share of zero."
        audit.report((audit["allocation"] == 0) & (_size(audit) > 0), "allocation", problem, CORRECT)


def _size(audit: Audit) -> np.ndarray:
    """Visitors, exposure or total time: each row has only its own model's."""
    return np.fmax.reduce([audit[role] for role in ("visitors", "exposure", "total_time") if role in audit])


def _dates(audit: Audit) -> None:
    """Add `when`: the rank of each row's date or day, and 0 where it has none."""
    if "date" not in audit and "day" not in audit:
        return
    when = audit.number("day")
    if "date" in audit:
        dated, days = ~np.isnat(audit["date"]), audit["date"].astype("datetime64[D]")
        series = audit.key(*SERIES)
        by_time, by_day = (group(series, pd.factorize(each.view(np.int64))[0]) for each in (audit["date"], days))
        if repeats(by_time).sum() == repeats(by_day).sum():  # a time of day matters only where it tells rows apart
            audit["date"] = days
        audit["date"] = audit["date"].astype(COLUMNS["date"])
        dated = any_in(audit.key(*METRIC), dated)
        if "day" in audit:
            audit["day"] = np.where(dated, np.nan, when)
        when = np.where(dated, np.where(np.isnat(audit["date"]), np.nan, audit["date"].view(np.int64)), when)
    audit["when"] = pd.factorize(when, sort=True)[0] + 1

    def undated(row: int) -> str:
        cell = audit.place(row, "when").cell
        return f"{quote(cell)} is not a date." if cell else "The row has no date, though others of its metric do."

    wrong = (audit["when"] == 0) & any_in(audit.key(*METRIC), audit["when"] > 0)
    audit.report(wrong, "when", undated, "Write the date as 2026-03-01, or delete the row.")


def _duplicates(audit: Audit) -> None:
    key = audit.key(*ROW)
    if np.bincount(key).max() == 1:
        return
    first, same = firsts(key)[key], repeats(key)
    for role in NUMBERS:
        if role in audit:
            same &= (audit[role] == audit[role][first]) | (np.isnan(audit[role]) & np.isnan(audit[role][first]))
    audit.report(same, "variant", "The row repeats an earlier one, and is counted once.", "Delete the copy.", drop=())
    audit.keep(~same)

    key = audit.key(*ROW)
    first = firsts(key)[key]

    def conflict(row: int) -> str:
        line = audit.place(first[row], "variant").line
        return f"{quote(audit['variant'].at(row))} appears twice with different counts, here and on line {line}."

    fix = "Keep one row, or add a date, metric or segment column that tells them apart."
    audit.report(repeats(key), "variant", conflict, fix)


def _gaps(audit: Audit) -> None:
    """Leave out what is incomplete. Without its primary metric or a guardrail, an experiment could ship wrongly."""

    def deciding() -> np.ndarray:
        marked = audit["role"].matches("primary|guardrail") & ~repeats(audit.key(*METRIC))
        return total_in(audit.key(*EXPERIMENT), marked)

    if "role" in audit:
        audit["deciding"] = deciding()
    for step in (_blanks, _variants):
        if audit.size:
            step(audit)
    if "role" in audit and audit.size:
        problem = "The primary metric or a guardrail is incomplete, and no verdict is safe without it."
        audit.report(deciding() < audit["deciding"], "", problem, "Complete that metric, or mark it as secondary.")


def _blanks(audit: Audit) -> None:
    """A blank is never a zero: it takes the same day, segment or metric away from every variant."""
    nobody = _size(audit) == 0
    for role, model in (
        ("conversions", audit["model"] == CONVERSION),
        ("events", np.isin(audit["model"], (RATE, WAIT))),
    ):
        if role in audit and nobody.any():
            audit[role] = np.where(nobody & model & np.isnan(audit[role]), 0, audit[role])
    if "sd" in audit:
        audit["sd"] = np.where(audit["model"] == CONVERSION, np.nan, audit["sd"])
        audit["spread"] = (audit["model"] == MEAN) & any_in(audit.key(*METRIC), ~np.isnan(audit["sd"]))
        audit["sd"] = np.where(audit["spread"] & (_size(audit) <= 1) & np.isnan(audit["sd"]), 0, audit["sd"])

    for role in dict.fromkeys([*(role for model in MODELS.values() for role in model.columns), "sd"]):
        if role not in audit or not np.isnan(audit[role]).any():
            continue
        for scope, lost in ((("segment",), "that segment of "), (("when",), "that day of "), ((), "")):
            if not all(part in audit for part in scope):
                continue
            needed = (
                audit["spread"]
                if role == "sd"
                else np.array([role in each.columns for each in MODELS.values()])[audit["model"]]
            )
            wrong = needed & np.isnan(audit[role]) & ((_size(audit) != 0) | (role != "mean"))
            if scope == ("segment",):  # segments can be spared only where overall rows stand without them
                wrong &= ~audit["segment"].blank & any_in(audit.key(*METRIC), audit["segment"].blank)
            elif scope:
                wrong &= audit["when"] > 0
            problem = f"{{column}} is blank for {{variant}}, so {lost}{{metric}} is left out for every variant."
            fix = (
                "Fill in the spread from the source."
                if role == "sd"
                else "Fill in the number, with 0 if there were none."
            )
            audit.report(wrong, role, problem, fix, (*METRIC, *scope))


def _variants(audit: Audit) -> None:
    if "segment" in audit:
        overall = audit["segment"].blank
        lacking = any_in(audit.key(*METRIC), overall) & ~any_in(audit.key(*METRIC, "variant"), overall)
        problem = "{variant} has no overall row for {metric}, though another variant does."
        audit.report(lacking, "segment", problem, "Give every variant an overall row, or none.", METRIC)

    variants = total_in(audit.key(*EXPERIMENT), ~repeats(audit.key(*VARIANT)))
    if len(audit["metric"].values) > 1:
        audit["variants"] = variants
        fewer = total_in(audit.key(*METRIC), ~repeats(audit.key(*METRIC, "variant"))) < variants

        def lacks(row: int) -> str:
            return f"{quote(audit['metric'].at(row))} is not given for every variant, so it is left out."

        audit.report(fewer, "metric", lacks, "Give each metric a row for every variant.", METRIC)
        variants = audit.pop("variants")

    def wrong_number(row: int) -> str:
        if variants[row] > 1:
            return f"There are {variants[row]:,.0f} variants, and the limit is {MAX_VARIANTS}."
        return f"{quote(audit['variant'].at(row))} is the only variant, so there is nothing to compare it with."

    fix = "Check the experiment and variant columns, and the spelling of their names."
    audit.report((variants < 2) | (variants > MAX_VARIANTS), "variant", wrong_number, fix)


def _models(audit: Audit) -> None:
    mixed = audit.differs(audit["model"], *METRIC) if np.ptp(audit["model"]) else np.zeros(audit.size, bool)
    audit.report(mixed, "metric", "{metric} is measured in two different ways.", "Give each its own metric name.")
    if "sd" not in audit or "stated" in audit or not audit.size:
        return
    # A mean of ones and zeros gives itself away by its spread, taken over either n or n − 1.
    people, mean, sd = audit.number("visitors"), audit.number("mean"), audit["sd"]
    with np.errstate(all="ignore"):
        total, spread = mean * people, np.sqrt(mean * (1 - mean))
        fits = (sd >= 0.995 * spread) & (sd <= 1.005 * spread * np.sqrt(people / np.maximum(people - 1, 1)))
    binary = (audit["model"] == MEAN) & ((people == 0) | (fits & (np.abs(total - np.round(total)) < 0.01)))
    if (binary := ~any_in(audit.key(*METRIC), ~binary)).any():
        audit["model"] = np.where(binary, CONVERSION, audit["model"])
        audit["conversions"] = np.where(binary, np.round(np.nan_to_num(total)), audit.number("conversions"))
        audit.update({role: np.where(binary, np.nan, audit[role]) for role in ("mean", "sd")})
        audit.notes.append("A mean of yes-or-no outcomes is read as a conversion rate.")


def _table(audit: Audit) -> pd.DataFrame:
    audit["model"] = Column(pd.Index(list(MODELS), dtype="str"), audit["model"])
    no_text = pd.array(pa.nulls(audit.size, pa.large_string()), "str")
    columns = {}
    for name, dtype in COLUMNS.items():
        values = audit.get(name) if audit.size else None
        if dtype == "str":
            columns[name] = (
                no_text.copy() if values is None else values.values.where(values.values != "").array.take(values.codes)
            )
        elif values is None:
            columns[name] = np.full(audit.size, {"bool": False, "float64": np.nan}.get(dtype, "NaT"), dtype)
        else:
            columns[name] = np.array(values, dtype)
    return pd.DataFrame(columns, copy=False)
