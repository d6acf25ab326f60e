"""What a table says about a whole experiment, metric or variant: read from any one row, then given to all."""

import numpy as np

from ..cells import Column, any_in, firsts
from ..layouts.draft import EXPERIMENT, METRIC, VARIANT, Draft, Scope
from ..values.numbers import TRUE
from ..values.words import FLAGGED, NO_MEANING, UNFLAGGED, WORDS, meanings

# What each attribute describes. A flag holds if any row raises it, and a text or a number is the first that is given.
FLAGS = {"any_split": EXPERIMENT, "may_repeat": METRIC, "outdated": METRIC, "is_part": METRIC}
TEXTS = {"owner": EXPERIMENT, "description": EXPERIMENT}
NUMBERS = {"allocation": VARIANT, "prior_alpha": (*METRIC, "variant"), "prior_beta": (*METRIC, "variant")}


def check_attributes(draft: Draft) -> None:
    for role in ("goal", "role", "size_unit"):
        if role in draft:
            _check_word(draft, role)
    if "status" in draft:
        _settle_status(draft)
    if "control" in draft:
        _check_control(draft)
    _share_out(draft)
    if "allocation" in draft:
        blank = np.isnan(draft["allocation"])
        lacking = blank & any_in(draft.key(*EXPERIMENT), ~blank)
        fix = "Give every variant its planned share, or none."
        draft.report(lacking, "allocation", "{variant} has no planned share.", fix)


def _share_out(draft: Draft) -> None:
    for role, scope in FLAGS.items():
        if role in draft:
            draft[role] = any_in(draft.key(*scope), draft[role].folded.matches(TRUE))
    for role, scope in TEXTS.items():
        if role in draft:
            draft[role] = draft[role][_first_given(draft, ~draft[role].blank, scope)]
    for role, scope in NUMBERS.items():
        if role in draft:
            given = ~np.isnan(draft[role])
            draft[role] = np.where(given, draft[role], draft[role][_first_given(draft, given, scope)])


def _first_given(draft: Draft, given: np.ndarray, scope: Scope) -> np.ndarray:
    """For each row, the first row of its group with a value, or else its group's first."""
    return _first_in(draft.key(*scope), np.argsort(~given, kind="stable"))


def _first_in(key: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each row, the row of its group that comes first in this order."""
    return order[firsts(key[order])[key]]


def _check_word(draft: Draft, role: str) -> None:
    fix = f"Write {' or '.join(WORDS[role])}."
    draft[role] = meanings(draft[role], role)
    draft.report(draft[role].spread(draft[role].values == NO_MEANING), role, f"{{cell}} is not a {role}.", fix)
    own = draft[role]
    draft[role] = own[_first_given(draft, ~own.blank, METRIC)]
    disagrees = ~own.blank & (own.codes != draft[role].codes)
    draft.report(disagrees, role, f"{{cell}} disagrees with the {role} that an earlier row gives {{metric}}.", fix)


def _settle_status(draft: Draft) -> None:
    """The latest word counts, and an experiment runs for as long as any of its variants does."""
    status = meanings(draft["status"], "status")
    unknown = status.spread(status.values == NO_MEANING)
    if unknown.any():
        draft.notes.append("A status that means neither running nor ended is taken as not given.")
    status = Column.repeat("", draft.row_count).where(unknown, status)
    when = draft.get("when", np.zeros(draft.row_count))
    draft["status"] = status[
        _first_in(draft.key(*EXPERIMENT), np.lexsort((status.matches("ended"), -when, status.blank)))
    ]


def _check_control(draft: Draft) -> None:
    """The column holds a flag, or the control's name in every row."""
    cell, experiment = draft["control"].folded, draft.key(*EXPERIMENT)
    named = np.asarray(cell.text == draft["variant"].folded.text)
    by_name = any_in(experiment, named) & ~any_in(experiment, draft.differs(cell.codes, *EXPERIMENT))
    draft["control"] = any_in(draft.key(*VARIANT), np.where(by_name, named, cell.matches(FLAGGED)))
    unclear = ~by_name & ~cell.matches(f"{FLAGGED}|{UNFLAGGED}")
    draft.report(unclear, "control", "{cell} does not say whether this is the control.", "Write true or false.")

    flagged, variant = draft["control"], draft["variant"].codes
    second = flagged & (variant != variant[_first_given(draft, flagged, EXPERIMENT)])
    draft.report(second, "control", "{variant} is a second control.", "Mark one variant as the control.")
