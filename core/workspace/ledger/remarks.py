"""What a comparison found, in sentences that give its figures."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ...models import MODELS
from ...wording import count, day, listed, plural, quoted
from .likeness import STRAYING, Finding, Likeness, slices_of
from .pairing import Pairing

NOTICEABLE = 0.005  # a fall in traffic


def reason(finding: Finding) -> str:
    """Why a file's experiment may not be the saved one."""
    arm = finding.arm
    name, against = quoted(arm.experiment), f"{sized(arm.now, arm)} against {count(arm.was)} saved"
    match finding.likeness:
        case Likeness.SMALLER:
            return f"{name} has {against}. Updating would replace the saved figures."
        case Likeness.PARTLY_SMALLER:
            where = f"{quoted(arm.metric)} of {quoted(arm.label)}"
            return f"In {name}, {where} has {against}. Updating would replace the saved figures."
        case Likeness.OTHER_PAST:
            return f"On the days that both have, {name} has {against}. Updating would replace those days."
        case Likeness.LONG_AFTER:
            return f"{name} is from {_span(arm)}, and the saved days are from {_span(arm, '_was')}."
        case Likeness.OTHER_PERIODS:
            return (
                f"{name} has {_rows(arm.period)} from {_span(arm)}, and {_rows(arm.period_was)} are saved from "
                f"{_span(arm, '_was')}. Where they do not line up, some days could be lost or counted twice. "
                f"An export of the whole test would avoid that."
            )
        case Likeness.OVERLAPS:
            return (
                f"{name} is from {_span(arm)}, and the saved figures are from {_span(arm, '_was')}. "
                f"Periods that partly overlap cannot be added, so updating would drop the saved one. "
                f"An export of the whole test would avoid that."
            )
        case Likeness.MAY_OVERLAP:
            return (
                f"{name} has {_slices(arm)}, which would be added to the saved {_slices(arm, '_was')}. "
                f"That is right only if nobody is in both."
            )
        case Likeness.OTHER_SEGMENT:
            saved = "other segments" if slices_of(arm) == slices_of(arm, "_was") else _slices(arm, "_was")
            return (
                f"{name} has only {_slices(arm)}, which would replace the saved {saved}. "
                f"To add segments up, put them in one file."
            )
        case Likeness.OTHER_TOTALS | Likeness.OTHER_RATES:
            now, was = (f"{count(total)} in {sized(size, arm)}" for total, size in _outcomes(arm))
            return f"In {name}, {quoted(arm.metric)} of {quoted(arm.label)} is {now}, against {was} saved."
        case Likeness.NEARLY:
            return f"{name} has {against}. Its figures are close to the saved ones, but do not go on from them."
    return f"{name} has {against}, so it could be an update. No column names its test."


def cautions(pairing: Pairing) -> list[str]:
    """What saving loses or leaves open, for pairs that are one experiment. Each kind gets one sentence."""
    sentences = []
    for rows, marked, sentence in _cautions(pairing):
        if marked.any():
            arms = rows[marked]
            others = arms["experiment"].nunique() - 1
            also = f" The like holds for {plural(others, 'other experiment')}." if others else ""
            sentences.append(sentence(next(arms.itertuples())) + also)
    return sentences


def _cautions(pairing: Pairing) -> Iterator[tuple[pd.DataFrame, pd.Series, Callable[[Any], str]]]:
    replaces = pairing.replaces
    arms = pairing.arms.assign(when=replaces.map({True: "", False: " on some days"}))
    figures = ["size", "size_was", "total", "total_was"]
    shared = pairing.by_arm(pairing.shared_days[pairing.shared_days["is_whole"]])[figures]
    compared = shared.mask(replaces, arms[figures], axis="index").where(replaces | pairing.adds)
    whole = compared.groupby([arms["pair"], arms["metric"]]).transform("sum")
    fewer = whole["size"] < (1 - NOTICEABLE) * whole["size_was"]
    yield arms.assign(now=whole["size"], was=whole["size_was"]), fewer, _fewer
    fallen = ~fewer & (compared["total"] < (1 - STRAYING) * compared["total_was"] - 1)
    yield arms.assign(now=compared["total"], was=compared["total_was"]), fallen, _fallen

    one_by_one = (arms["first"] == arms["last"]) & (arms["first_was"] == arms["last_was"]) & ~pairing.has_periods
    yield arms, pairing.adds & (arms["first"] > arms["last_was"]) & (pairing.pause >= 1) & ~one_by_one, _gap
    yield arms, pairing.cuts_a_period, _cut
    yield arms, pairing.is_new_slice & pairing.keeps_other_slices, _new_slice
    other_kind = replaces & ~pairing.continues
    yield arms, other_kind & (arms["first_was"] + 1 < arms["end_was"]), _history
    yield arms, other_kind & arms["first_was"].isna() & arms["first"].notna() & ~arms["cumulative"], _totals

    variants, overlapping = pairing.saved_variants, arms["pair"][replaces | (pairing.pause < 0)]
    yield variants, ~variants["in_file"] & variants["pair"].isin(overlapping), _variant


def _fewer(arm: Any) -> str:
    return f"{quoted(arm.experiment)} has {sized(arm.now, arm)}{arm.when} in place of the {count(arm.was)} saved."


def _fallen(arm: Any) -> str:
    where = f"In {quoted(arm.experiment)}, {quoted(arm.metric)} of {quoted(arm.label)}"
    return f"{where} has {count(arm.now)}{arm.when} in place of the {count(arm.was)} saved."


def _totals(arm: Any) -> str:
    return f"The days of {quoted(arm.experiment)} from {_span(arm)} replace its saved totals, and do not add to them."


def _gap(arm: Any) -> str:
    start, end = moment(arm.end_was, arm), moment(arm.first - 1, arm)
    return f"{quoted(arm.experiment)} has no figures for {start if start == end else f'{start} to {end}'}."


def _cut(arm: Any) -> str:
    return (
        f"{quoted(arm.experiment)} was saved for {_span(arm, '_was')}. "
        f"The periods that overlap {_span(arm)} are replaced whole, so some days are lost."
    )


def _new_slice(arm: Any) -> str:
    return f"In {quoted(arm.experiment)}, {_slices(arm)} is added to the saved {_slices(arm, '_was')}."


def _history(arm: Any) -> str:
    return f"The figures of {quoted(arm.experiment)} are of another kind, and replace those from {_span(arm, '_was')}."


def _variant(row: Any) -> str:
    return f"This file replaces figures of {quoted(row.experiment)}, and has none for its variant {quoted(row.label)}."


def sized(size: float, arm: Any) -> str:
    """Such as "800 visitors"."""
    return f"{count(size)} {MODELS[arm.model].size_title.lower()}"


def moment(time: float, arm: Any) -> str:
    return day(pd.Timestamp(0) + pd.Timedelta(days=time)) if arm.by_date or arm.by_date_was else f"day {time:g}"


def _span(arm: Any, suffix: str = "") -> str:
    first, last = moment(getattr(arm, f"first{suffix}"), arm), moment(getattr(arm, f"end{suffix}") - 1, arm)
    return first if first == last else f"{first} to {last}"


def _slices(arm: Any, suffix: str = "") -> str:
    return listed(sorted(slices_of(arm, suffix)))


def _rows(period: int) -> str:
    return {1: "daily rows", 7: "weekly rows"}.get(period, "monthly rows")


def _outcomes(arm: Any) -> list[tuple[float, float]]:
    return [(arm.total, arm.size), (arm.total_was, arm.size_was)]
