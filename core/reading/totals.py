"""Rows that only add up other rows, and names that are given once for a block."""

import numpy as np

from .cells import Column, group, repeats, total_in
from .words import NAMELESS, TOTAL, TOTAL_WORDS

Names = dict[str, Column]
# Labels that a real variant or experiment might have too, so they count only where the sums agree.
MAYBE_TOTAL = rf"{TOTAL_WORDS}\b.*|.*\b{TOTAL_WORDS}\)?|all(?: \w+)?|overall|combined|both|alle"
CERTAIN_TOTAL = r"grand total|gesamtergebnis"


def carry_down(names: Names, heading: np.ndarray) -> Names:
    """Fill in each column that is written as a pivot table is: no name stands twice in a row."""
    carried = dict(names)
    for role, column in names.items():
        blank, codes = column.blank, column.folded.codes
        if blank.all() or not blank.any():
            continue
        others = [name for name in names if name not in (role, "experiment")]
        repeated = (~blank[1:] & (codes[1:] == codes[:-1]) & ~heading[:-1]).any()
        # A row is one of its block only if something finer names it.
        member = np.any([~names[name].blank for name in others], axis=0) if others else np.zeros(len(blank), bool)
        if role == "segment":  # an empty segment means overall, unless that leaves rows that cannot be told apart
            repeated |= blank[0] or not repeats(group(*(each.folded.codes for each in carried.values())))[blank].any()
        if not repeated and role != "variant" or (not repeated and blank.mean() >= 0.4):
            carried[role] = column.carried_down().where(member | (role == "experiment"), column)
    return carried


def total_rows(names: Names, carried: Names, labelled: np.ndarray, size: np.ndarray, count: np.ndarray) -> np.ndarray:
    """`labelled` marks rows with a total's label in any column. `count` is an outcome that adds up, or the size."""
    variant = carried["variant"]
    nameless = variant.matches(NAMELESS)
    worded = np.any(
        [column.matches(MAYBE_TOTAL) for role, column in names.items() if role in ("experiment", "variant")], axis=0
    )
    total = (labelled | worded) & names["variant"].matches(NAMELESS) & (nameless | labelled)
    total |= np.any([column.matches(CERTAIN_TOTAL) for role, column in names.items() if role != "segment"], axis=0)
    total |= variant.matches(
        r"total: (?:account|all .*|filtered .*|campaigns|ad groups|ads|search|display|video|shopping|experiments?)"
    )
    if "date" in names:
        total |= names["date"].matches(MAYBE_TOTAL)
    size, count = np.nan_to_num(size, posinf=0), np.nan_to_num(count, posinf=0)

    def sums(suspect: np.ndarray, *roles: str, strict: bool = True) -> np.ndarray:
        """The suspects that add up the other rows sharing these roles. People in two rows may be counted once."""
        key = group(np.zeros(len(size), int), *(carried[role].folded.codes for role in roles if role in carried))
        part = ~suspect & ~total
        parts, sizes, counts = (total_in(key, part * values) for values in (1, size, count))
        if not strict:
            return suspect & (
                (parts == 0)
                | ((parts > 1) & (size >= 0.75 * sizes))
                | ((size == sizes) & (count == counts))
                | (size == 0)
            )
        close = (np.abs(count - counts) <= 0.002 * counts) & (size <= 1.002 * sizes) & (size * parts > sizes)
        return suspect & (parts > 1) & close

    within = ("experiment", "metric", "segment", "date")
    if (suspect := variant.matches(TOTAL) & ~total).any():
        total |= sums(suspect, *within, strict=False)
    if (suspect := (nameless | variant.matches(MAYBE_TOTAL)) & ~total).any():
        for roles in (within, within[:2], ("metric",), (), (*within[:2], "date"), ("date",)):
            total |= sums(suspect, *roles)
    if (
        "experiment" in names
        and (suspect := (carried["experiment"].matches(MAYBE_TOTAL) | carried["experiment"].blank) & ~total).any()
    ):
        total |= sums(suspect, "variant", "metric", "date")
    if "date" in names and (suspect := carried["date"].blank & ~total).any():
        total |= sums(suspect, "experiment", "metric", "variant")
    return total
