"""What is incomplete is left out for every variant alike."""

import numpy as np

from ...domain.metric import Role
from ...models import MODELS
from ...wording import quoted
from ..cells import any_in, repeats, total_in
from ..layouts.draft import EXPERIMENT, METRIC, VARIANT, Draft
from ..problems import MAX_VARIANTS

MODEL_COLUMNS = tuple(dict.fromkeys(role for model in MODELS.values() for role in model.columns))
FILL_IN = "Fill in the number, with 0 if there were none."
FILL_IN_SD = "Fill in the spread from the source."


def check_gaps(draft: Draft) -> None:
    """Without its primary metric or a guardrail, an experiment could ship wrongly, so it goes with them."""
    if "role" in draft:
        draft["deciding"] = _deciding_metrics(draft)
    for check in (_check_blanks, _check_overall_rows, _check_variants):
        if draft.row_count:
            check(draft)
    if "role" in draft and draft.row_count:
        problem = "The primary metric or a guardrail is incomplete, and no verdict is safe without it."
        fix = "Complete that metric, or mark it as secondary."
        draft.report(_deciding_metrics(draft) < draft["deciding"], "", problem, fix)


def _deciding_metrics(draft: Draft) -> np.ndarray:
    marked = draft["role"].matches(f"{Role.PRIMARY}|{Role.GUARDRAIL}") & ~repeats(draft.key(*METRIC))
    return total_in(draft.key(*EXPERIMENT), marked)


def _check_blanks(draft: Draft) -> None:
    """A blank is not a zero: it takes the same segment, day or metric away from every variant, whichever is least."""
    _fill_what_must_be_zero(draft)
    for role in (*MODEL_COLUMNS, "sd"):
        if role not in draft or not np.isnan(draft[role]).any():
            continue
        if "segment" in draft:  # segments can be spared only where overall rows stand without them
            overall = draft["segment"].blank
            _drop_blanks(draft, role, ~overall & any_in(draft.key(*METRIC), overall), "that segment of ", "segment")
        if "when" in draft:
            _drop_blanks(draft, role, draft["when"] > 0, "that day of ", "when")
        _drop_blanks(draft, role, np.ones(draft.row_count, bool), "")


def _fill_what_must_be_zero(draft: Draft) -> None:
    """Nobody has no conversions, and there is no spread in one person, nor among people who all have nothing."""
    size = draft.sizes()
    for model in MODELS.values():
        if (role := model.value_column) in draft and not model.is_average:
            draft[role] = np.where(draft.is_of(model) & (size == 0) & np.isnan(draft[role]), 0, draft[role])
    if "sd" in draft:
        sd = np.where(draft.has_model(lambda model: model.uses_sd), draft["sd"], np.nan)
        draft["needs_sd"] = draft.has_model(lambda model: model.is_average) & any_in(draft.key(*METRIC), ~np.isnan(sd))
        all_alike = (size <= 1) | (draft.number("mean") == 0)
        draft["sd"] = np.where(draft["needs_sd"] & all_alike & np.isnan(sd), 0, sd)


def _drop_blanks(draft: Draft, role: str, among: np.ndarray, lost: str, *part: str) -> None:
    if role == "sd":
        needed = draft["needs_sd"]
    else:
        has_value = draft.has_model(lambda model: role == model.value_column) & (draft.sizes() != 0)
        needed = has_value | draft.has_model(lambda model: role == model.size_column)
    problem = f"{{column}} {{holds}} for {{variant}}, so {lost}{{metric}} is left out for every variant."
    fix = FILL_IN_SD if role == "sd" else FILL_IN
    draft.report(among & needed & np.isnan(draft[role]), role, problem, fix, (*METRIC, *part))


def _check_overall_rows(draft: Draft) -> None:
    if "segment" in draft:
        overall = draft["segment"].blank
        lacking = any_in(draft.key(*METRIC), overall) & ~any_in(draft.key(*METRIC, "variant"), overall)
        problem = "{variant} has no overall row for {metric}, though another variant does."
        draft.report(lacking, "segment", problem, "Give every variant an overall row, or none.", METRIC)


def _check_variants(draft: Draft) -> None:
    def lacks(row: int) -> str:
        return f"{quoted(draft['metric'].at(row))} is not given for every variant, so it is left out."

    def wrong_number(row: int) -> str:
        if draft["variants"][row] > 1:
            return f"There are {draft['variants'][row]:,.0f} variants, and the limit is {MAX_VARIANTS}."
        return f"{quoted(draft['variant'].at(row))} is the only variant, so there is nothing to compare it with."

    draft["variants"] = total_in(draft.key(*EXPERIMENT), ~repeats(draft.key(*VARIANT)))
    if len(draft["metric"].values) > 1:
        own = total_in(draft.key(*METRIC), ~repeats(draft.key(*METRIC, "variant")))
        draft.report(own < draft["variants"], "metric", lacks, "Give each metric a row for every variant.", METRIC)
    fix = "Check the experiment and variant columns, and the spelling of their names."
    draft.report((draft["variants"] < 2) | (draft["variants"] > MAX_VARIANTS), "variant", wrong_number, fix)
