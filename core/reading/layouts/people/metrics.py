"""Sums over people as rows of counts: a model for each metric, and that model's columns."""

import numpy as np
import pandas as pd

from ....models.counted import Counted
from ....people.sums import Moments, Sums
from ....wording import plural, quoted
from ...cells import Column, any_in, firsts, group, total_in
from ...columns.people.headings import SESSION, is_id_of
from ...columns.people.measures import Measure
from ...roles import model_with
from ...vocabulary import reads
from .. import frames
from ..draft import METRIC, Draft, Place
from .origin import Origin


def draft_metrics(sums: Sums, origin: Origin) -> Draft:
    """One row for each group and outcome."""
    groups = sums.groups.assign(crossovers=sums.crossovers.rows if "user" in origin.roles else np.nan)
    if "date" in origin.roles and "day" in groups:
        groups["date"] = pd.to_datetime(groups.pop("day"))
    if _counts_sessions(origin):
        groups["size_unit"] = "sessions"
    labels = [Column.of(groups[role].astype("str")).codes for role in ("experiment", "metric") if role in groups]
    metric = group(np.zeros(len(groups), int), *labels)
    variant = group(metric, Column.of(groups["variant"].astype("str")).codes)

    parts = []
    for measure, moments in zip(origin.measures, sums.outcomes, strict=True):
        numbers = _rate(measure, moments, variant) if measure.size_role else _per_person(moments, metric)
        parts.append(groups.assign(metric=_metric_names(groups, measure, origin), **numbers))
    counts = pd.concat(parts, ignore_index=True)
    draft = frames.draft(counts, origin.title)
    draft["visitors"] = counts["visitors"].to_numpy()[draft["row"]]  # a rate's too: its sd is between them

    def locate(row: int, _: int, role: str) -> Place:
        outcome, at = divmod(row, len(groups))
        column = origin.column(role) or origin.measures[outcome].column
        return origin.place(sums.people.earliest(np.array([at])), column if role else None)

    draft.locate = locate
    _report_blanks(draft, np.tile(sums.people.rows, len(parts))[draft["row"]] - draft["visitors"])
    return draft


def _counts_sessions(origin: Origin) -> bool:
    """One person may have several, and nothing in the table says whose they are."""
    if person := origin.column("user"):
        return is_id_of(person, SESSION) or reads(person, SESSION)
    return any(is_id_of(name, SESSION) for name in origin.header)


def _metric_names(groups: pd.DataFrame, measure: Measure, origin: Origin) -> pd.Series | str:
    if "metric" not in groups:
        return measure.name
    return groups["metric"] + f": {measure.name}" if len(origin.measures) > 1 else groups["metric"]


def _per_person(moments: Moments, metric: np.ndarray) -> dict[str, np.ndarray]:
    """A metric in which everyone's value is 0 or 1 is a conversion rate."""
    binary = ~any_in(metric, moments.amounts > 0)
    return {
        "model": np.where(binary, "conversion", "mean"),
        "visitors": moments.people,
        "conversions": np.where(binary, moments.nonzero, np.nan),
        "mean": np.where(binary, np.nan, moments.mean),
        "sd": np.nan_to_num(moments.sd),
        "nonzero": np.where(binary, np.nan, moments.nonzero),
        "largest": np.where(binary, np.nan, moments.largest),
        "cumulative": np.zeros(len(metric), bool),
    }


def _rate(measure: Measure, moments: Moments, variant: np.ndarray) -> dict[str, np.ndarray]:
    """Events over exposure or time, with the sd that gives their total the variance seen between people."""
    assert measure.size_role and moments.per
    model = model_with(measure.size_role, "events")
    assert isinstance(model, Counted)
    numbers = {
        "visitors": moments.people,
        "events": _total(moments.people, moments.mean),
        measure.size_role: _total(moments.people, moments.per.mean),
    }
    with np.errstate(all="ignore"):
        at_unit_sd = model.variance_of_total(numbers | {"sd": np.ones(len(variant))})
        variance = total_in(variant, moments.residual_squares(variant)) / total_in(variant, np.nan_to_num(at_unit_sd))
    sd = np.sqrt(np.nan_to_num(variance, posinf=0))
    return numbers | {"model": np.full(len(sd), model.name), "sd": sd, "cumulative": np.zeros(len(sd), bool)}


def _total(people: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Whole counts stay whole, though their mean was rounded."""
    total = people * np.nan_to_num(mean)
    return np.where(np.isclose(total, total.round(), rtol=1e-13, atol=0), total.round(), total)


def _report_blanks(draft: Draft, unknown: np.ndarray) -> None:
    """`unknown` is, by row, the people whose value is blank and is not taken for zero."""
    variant, metric = draft.key(*METRIC, "variant"), draft.key(*METRIC)
    nobody = (total_in(variant, draft["visitors"]) == 0) & (total_in(variant, unknown) > 0)
    partial = ~any_in(metric, nobody) & (unknown > 0)
    names = draft["metric"].folded.codes[partial]
    for code, people in enumerate(np.bincount(names, unknown[partial])):
        if people:
            name = draft["metric"][partial].at(firsts(names)[code])
            who = plural(int(people), "person, who is", "people, who are")
            draft.notes.append(f"{quoted(name)} is blank for {who} left out of it.")

    def blank(row: int) -> str:
        names = quoted(draft["metric"].at(row)), quoted(draft["variant"].at(row))
        return "{} is blank for everyone in {}, so it is left out.".format(*names)

    draft.report(nobody, "mean", blank, "Fill in the numbers, with 0 for those who had none.", METRIC)
