"""What a table says about a whole experiment, metric or variant: read from any one row, then given to all."""

import numpy as np

from ..cells import Column, any_in, firsts
from ..layouts.draft import EXPERIMENT, METRIC, VARIANT, Draft
from ..values.numbers import TRUE
from ..values.words import FLAGGED, UNFLAGGED, WORDS, meanings


def check_attributes(draft: Draft) -> None:
    for role in ("goal", "role"):
        if role in draft:
            _words(draft, role)
    if "status" in draft:
        _status(draft)
    if "control" in draft:
        _control(draft)
    if "any_split" in draft:
        draft["any_split"] = any_in(draft.key(*EXPERIMENT), draft["any_split"].folded.matches(TRUE))
    if "may_repeat" in draft:
        draft["may_repeat"] = any_in(draft.key(*METRIC), draft["may_repeat"].folded.matches(TRUE))
    for role in ("owner", "description"):
        if role in draft:
            draft[role] = draft[role][_first_given(draft, ~draft[role].blank, EXPERIMENT)]
    for role, scope in (
        ("allocation", VARIANT),
        ("prior_alpha", (*METRIC, "variant")),
        ("prior_beta", (*METRIC, "variant")),
    ):
        if role in draft:
            given = ~np.isnan(draft[role])
            draft[role] = np.where(given, draft[role], draft[role][_first_given(draft, given, scope)])
    if "allocation" in draft:
        blank = np.isnan(draft["allocation"])
        fix = "Give every variant its planned share, or none."
        draft.report(
            blank & any_in(draft.key(*EXPERIMENT), ~blank), "allocation", "{variant} has no planned share.", fix
        )


def _first_given(draft: Draft, given: np.ndarray, scope: tuple[str, ...]) -> np.ndarray:
    """For each row, the first row of its group with a value, or itself."""
    key, order = draft.key(*scope), np.argsort(~given, kind="stable")
    return order[firsts(key[order])[key]]


def _words(draft: Draft, role: str) -> None:
    draft[role] = meanings(draft[role], role)
    fix = f"Write {' or '.join(WORDS[role])}."
    draft.report(draft[role].matches(r"\?"), role, f"{{cell}} is not a {role}.", fix)
    own = draft[role]
    draft[role] = own[_first_given(draft, ~own.blank, METRIC)]
    disagrees = ~own.blank & (own.codes != draft[role].codes)
    draft.report(disagrees, role, f"{{cell}} disagrees with the {role} that an earlier row gives {{metric}}.", fix)


def _status(draft: Draft) -> None:
    """The latest word counts, and an experiment runs for as long as any of its variants does."""
    status = meanings(draft["status"], "status")
    unknown = status.matches(r"\?")
    if unknown.any():
        draft.notes.append("A status that means neither running nor ended is taken as not given.")
    status = Column.repeat("", draft.size).where(unknown, status)
    order = np.lexsort((status.codes, -draft.get("when", np.zeros(draft.size)), status.blank))
    key = draft.key(*EXPERIMENT)
    draft["status"] = status[order[firsts(key[order])[key]]]


def _control(draft: Draft) -> None:
    """A flag, or the name of the control."""
    cell, variant = draft["control"].folded, draft["variant"].folded
    named = np.asarray(cell.text == variant.text)
    names_one = any_in(draft.key(*EXPERIMENT), named) & ~any_in(
        draft.key(*EXPERIMENT), draft.differs(cell.codes, *EXPERIMENT)
    )
    draft["control"] = any_in(draft.key(*VARIANT), np.where(names_one, named, cell.matches(FLAGGED)))
    unclear = ~names_one & ~cell.matches(f"{FLAGGED}|{UNFLAGGED}")
    draft.report(unclear, "control", "{cell} does not say whether this is the control.", "Write true or false.")

    flagged, codes = draft["control"], draft["variant"].codes
    second = flagged & (codes != codes[_first_given(draft, flagged, EXPERIMENT)])
    draft.report(second, "control", "{variant} is a second control.", "Mark one variant as the control.")
