"""What a table says about a whole experiment, metric or variant: read from any one row, then given to all."""

import numpy as np
import pandas as pd

from ..cells import Column, any_in, firsts
from ..values.numbers import BLANK, FALSE, TRUE
from .audit import EXPERIMENT, METRIC, VARIANT, Audit

WORDS = {
    "status": {
        "running": r"running|active|live|enabled|on|open|ongoing|started|in[ _]progress",
        "ended": r"ended|end|complete|completed|finished|stopped|done|closed|concluded|archived|paused|off|inactive",
    },
    "goal": {
        "higher": r"(?:higher|high|more|up|bigger)(?:[ _]is[ _]better)?|increas(?:e|ing)|max(?:imi[sz]e)?|↑",
        "lower": r"(?:lower|low|less|fewer|down|smaller)(?:[ _]is[ _]better)?|decreas(?:e|ing)|min(?:imi[sz]e)?|↓",
    },
    "role": {
        "primary": r"(?:primary|main|key)(?: metric)?",
        "guardrail": r"guard[ _-]?rail(?: metric)?",
        "secondary": r"(?:secondary|supporting|monitoring|diagnostic|other)(?: metric)?",
    },
}
FLAGGED = rf"{TRUE}|x|control|baseline"
UNFLAGGED = rf"{FALSE}|{BLANK}|treatment|test|variant"


def meanings(column: Column, role: str) -> Column:
    """The listed word for each cell: "" where blank, and "?" where it has none."""
    words = WORDS[role] | {"": BLANK}
    codes = np.select([column.matches(rf"(?:{word})\.?") for word in words.values()], range(len(words)), len(words))
    return Column(pd.Index([*words, "?"], dtype="str"), codes)


def check_attributes(audit: Audit) -> None:
    for role in ("goal", "role"):
        if role in audit:
            _words(audit, role)
    if "status" in audit:
        _status(audit)
    if "control" in audit:
        _control(audit)
    if "any_split" in audit:
        audit["any_split"] = any_in(audit.key(*EXPERIMENT), audit["any_split"].folded.matches(TRUE))
    if "may_repeat" in audit:
        audit["may_repeat"] = any_in(audit.key(*METRIC), audit["may_repeat"].folded.matches(TRUE))
    for role in ("owner", "description"):
        if role in audit:
            audit[role] = audit[role][_first_given(audit, ~audit[role].blank, EXPERIMENT)]
    for role, scope in (
        ("allocation", VARIANT),
        ("prior_alpha", (*METRIC, "variant")),
        ("prior_beta", (*METRIC, "variant")),
    ):
        if role in audit:
            given = ~np.isnan(audit[role])
            audit[role] = np.where(given, audit[role], audit[role][_first_given(audit, given, scope)])
    if "allocation" in audit:
        blank = np.isnan(audit["allocation"])
        fix = "Give every variant its planned share, or none."
        audit.report(
            blank & any_in(audit.key(*EXPERIMENT), ~blank), "allocation", "{variant} has no planned share.", fix
        )


def _first_given(audit: Audit, given: np.ndarray, scope: tuple[str, ...]) -> np.ndarray:
    """For each row, the first row of its group with a value, or itself."""
    key, order = audit.key(*scope), np.argsort(~given, kind="stable")
    return order[firsts(key[order])[key]]


def _words(audit: Audit, role: str) -> None:
    audit[role] = meanings(audit[role], role)
    fix = f"Write {' or '.join(WORDS[role])}."
    audit.report(audit[role].matches(r"\?"), role, f"{{cell}} is not a {role}.", fix)
    own = audit[role]
    audit[role] = own[_first_given(audit, ~own.blank, METRIC)]
    disagrees = ~own.blank & (own.codes != audit[role].codes)
    audit.report(disagrees, role, f"{{cell}} disagrees with the {role} that an earlier row gives {{metric}}.", fix)


def _status(audit: Audit) -> None:
    """The latest word counts, and an experiment runs for as long as any of its variants does."""
    status = meanings(audit["status"], "status")
    unknown = status.matches(r"\?")
    if unknown.any():
        audit.notes.append("A status that means neither running nor ended is taken as not given.")
    status = Column.repeat("", audit.size).where(unknown, status)
    order = np.lexsort((status.codes, -audit.get("when", np.zeros(audit.size)), status.blank))
    key = audit.key(*EXPERIMENT)
    audit["status"] = status[order[firsts(key[order])[key]]]


def _control(audit: Audit) -> None:
    """A flag, or the name of the control."""
    cell, variant = audit["control"].folded, audit["variant"].folded
    named = np.asarray(cell.text == variant.text)
    names_one = any_in(audit.key(*EXPERIMENT), named) & ~any_in(
        audit.key(*EXPERIMENT), audit.differs(cell.codes, *EXPERIMENT)
    )
    audit["control"] = any_in(audit.key(*VARIANT), np.where(names_one, named, cell.matches(FLAGGED)))
    unclear = ~names_one & ~cell.matches(f"{FLAGGED}|{UNFLAGGED}")
    audit.report(unclear, "control", "{cell} does not say whether this is the control.", "Write true or false.")

    flagged, codes = audit["control"], audit["variant"].codes
    second = flagged & (codes != codes[_first_given(audit, flagged, EXPERIMENT)])
    audit.report(second, "control", "{variant} is a second control.", "Mark one variant as the control.")
