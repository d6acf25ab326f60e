"""Sums over people as rows of counts: a model for each metric, and that model's columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ....domain.jointly import correlations_as_text, overlaps_as_text
from ....models.counted import Counted
from ....people.history import Adjustment, adjust
from ....people.moments import Moments
from ....people.sums import BlockSums, Sums
from ....wording import plural, quoted
from ...cells import any_in, firsts, total_in
from ...columns.people.headings import SESSION, is_id_of
from ...columns.people.measures import Measure
from ...roles import model_with
from ...vocabulary import reads
from .. import frames
from ..draft import METRIC, Draft, Place
from .origin import Origin

Numbers = dict[str, Any]  # columns of the counts table


def draft_metrics(sums: Sums, origin: Origin) -> Draft:
    """One row for each group and quantity, but for history. The groups' names are text."""
    groups = sums.groups.assign(crossovers=sums.crossovers.rows if "user" in origin.roles else np.nan)
    if "date" in origin.roles and "day" in groups:
        groups["date"] = groups.pop("day")
    if _counts_sessions(origin):
        groups["size_unit"] = "sessions"

    numbers = dict(sorted(each for block in sums.blocks for each in _numbers(block, sums, origin)))
    measures = [origin.measures[at] for at in numbers]
    parts = [
        groups.assign(metric=_metric_names(groups, measure, origin), is_part=measure.is_part, **own)
        for measure, own in zip(measures, numbers.values(), strict=True)
    ]
    counts = pd.concat(parts, ignore_index=True)
    if origin.visitors is not None and "user" not in origin.roles:  # one buyer's orders pass for several buyers
        is_share = counts["model"] == "conversion"
        counts = counts.assign(may_repeat=is_share, order_count=counts["nonzero"], sd=np.nan, correlations=None)
    if sums.cells is not None:
        counts["overlaps"] = _overlaps(counts, sums.cells, origin)
    draft = frames.draft(counts, origin.title)
    draft["visitors"] = counts["visitors"].to_numpy()[draft["row"]]  # a rate's too: its sd is between them

    def locate(row: int, _: int, role: str) -> Place:
        measure, at = divmod(row, len(groups))
        column = origin.column(role) or measures[measure].column
        is_own = role and column in origin.header
        return origin.place(sums.people.earliest(np.array([at])), column if is_own else None)

    draft.locate, draft.of_people = locate, True
    unknown = np.concatenate([(sums.people.rows - part["visitors"]) * ~part["is_part"] for part in parts])
    _report_blanks(draft, unknown[draft["row"]])
    return draft


def _counts_sessions(origin: Origin) -> bool:
    """One person may have several, and nothing in the table says whose they are."""
    if person := origin.column("user"):
        return is_id_of(person, SESSION) or reads(person, SESSION)
    return any(is_id_of(name, SESSION) for name in origin.header)


def _metric_names(groups: pd.DataFrame, measure: Measure, origin: Origin) -> pd.Series | str:
    if "metric" not in groups:
        return measure.name
    is_alone = sum(each.is_shown for each in origin.measures) == 1
    names = groups["metric"] if is_alone else groups["metric"] + f": {measure.form.of}"
    return names + measure.name.removeprefix(measure.form.of)


def _numbers(found: BlockSums, sums: Sums, origin: Origin) -> Iterator[tuple[int, Numbers]]:
    """For each of a block's quantities, its place and its columns."""
    block, metric, arm = (
        found.block,
        sums.numbered("experiment", "metric"),
        sums.numbered("experiment", "metric", "variant"),
    )
    measures = [origin.measures[at] for at in block.quantities]
    history, of_history = None, {}
    if block.history:
        history = adjust(found.moments, found.informative, metric, arm)
        names = np.array([origin.measures[at].name for at in block.history], object)
        of_history["unbalanced"] = np.where(
            history.unbalanced.any(axis=1), names[history.unbalanced.argmax(axis=1)], None
        )
    if block.is_rate:
        yield block.quantities[0], _rate(measures[0], found.moments, history, arm) | of_history
        return
    crossed = (
        [] if "metric" in sums.groups else [at for at, each in enumerate(measures) if not _has_times(each, origin)]
    )
    for at, measure in enumerate(measures):
        numbers = _per_person(found, at, metric, is_amount=measure.times or bool(measure.cap)) | of_history
        if history:
            shift = found.moments.people * (history.moments.mean[:, at] - found.moments.mean[:, at])
            numbers |= _after_history(history.applies[:, at], shift, history.moments.sd[:, at])
        left = history.moments if history else found.moments
        pairs = {
            measures[other].name: (found.moments.correlation(at, other), left.correlation(at, other))
            for other in crossed
            if at in crossed and other != at and measures[other].window_days == measure.window_days
        }
        numbers["correlations"] = correlations_as_text(len(metric), pairs)  # even with none, it marks people's rows
        yield block.quantities[at], numbers


def _has_times(measure: Measure, origin: Origin) -> bool:
    """In a ratio, an event stands for how many times it happened, and never for whether it did."""
    return not measure.times and any(each.times and each.form.of == measure.form.of for each in origin.measures)


def _per_person(found: BlockSums, at: int, metric: np.ndarray, *, is_amount: bool) -> Numbers:
    """A metric in which everyone's value is 0 or 1 is a conversion rate."""
    binary = ~any_in(metric, found.amounts[:, at] > 0) & (not is_amount)
    return {
        "model": np.where(binary, "conversion", "mean"),
        "visitors": found.moments.people,
        "conversions": np.where(binary, found.nonzero[:, at], np.nan),
        "mean": np.where(binary | (found.moments.people == 0), np.nan, found.moments.mean[:, at]),
        "sd": found.moments.sd[:, at],
        "nonzero": np.where(binary, np.nan, found.nonzero[:, at]),
        "largest": np.where(binary, np.nan, found.largest[:, at]),
        "cumulative": np.zeros(len(metric), bool),
    }


def _after_history(applies: np.ndarray, shift: np.ndarray, sd: np.ndarray) -> Numbers:
    return {"history_shift": np.where(applies, shift, np.nan), "sd_after_history": np.where(applies, sd, np.nan)}


def _rate(measure: Measure, moments: Moments, history: Adjustment | None, arm: np.ndarray) -> Numbers:
    """Events over exposure or time, with the sd that gives their total the variance seen between people."""
    assert measure.size_role
    model = model_with(measure.size_role, "events")
    assert isinstance(model, Counted)
    events, exposure = (_total(moments.people, moments.mean[:, at]) for at in (0, 1))
    numbers = {"visitors": moments.people, "events": events, measure.size_role: exposure}
    with np.errstate(all="ignore"):
        rate = np.nan_to_num(total_in(arm, events) / total_in(arm, exposure), posinf=0)
        at_unit_sd = total_in(arm, np.nan_to_num(model.variance_of_total(numbers | {"sd": np.ones(len(arm))})))

    def residuals(of: Moments) -> Moments:
        """Of y − Rx, whose variance is that of Σy given Σx, by the delta method."""
        weights = np.zeros((len(arm), 1, of.mean.shape[1]))
        weights[:, 0, 0], weights[:, 0, 1] = 1, -rate
        return of.combined(weights)

    def sd(of: Moments) -> np.ndarray:
        arms = residuals(of).pooled(arm)
        variance = (arms.people * arms.sd[:, 0] ** 2)[arm]
        return np.sqrt(np.divide(variance, at_unit_sd, out=np.zeros(len(arm)), where=at_unit_sd > 0))

    if history:
        shift = moments.people * (residuals(history.moments).mean - residuals(moments).mean)[:, 0]
        numbers |= _after_history(history.applies[:, 0] | history.applies[:, 1], shift, sd(history.moments))
    return numbers | {"model": np.full(len(arm), model.name), "sd": sd(moments), "cumulative": np.zeros(len(arm), bool)}


def _total(people: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Whole counts stay whole, though their mean was rounded."""
    total = people * mean
    return np.where(np.isclose(total, total.round(), rtol=1e-13, atol=0), total.round(), total)


def _overlaps(counts: pd.DataFrame, cells: pd.DataFrame, origin: Origin) -> pd.Series:
    """On each arm's last day, which any later export of the same people replaces."""
    keys = ["experiment", "metric", "variant"]
    texts = overlaps_as_text(cells.assign(metric=[origin.measures[at].name for at in cells["quantity"]]))
    in_order = counts.sort_values([name for name in ("date", "day") if name in counts], kind="stable")
    last = in_order[in_order["visitors"] > 0].drop_duplicates(keys, keep="last")
    return pd.Series(texts.reindex(pd.MultiIndex.from_frame(last[keys])).to_numpy(), last.index, "str")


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
