"""Rows that only add up other rows, and names that are given once for a block."""

import numpy as np

from ..cells import Column, group, repeats, total_in
from ..vocabulary import NAMELESS, TOTAL, TOTAL_WORDS

Names = dict[str, Column]
CERTAIN = r"grand total|gesamtergebnis|total: (?:account|all .*|filtered .*|campaigns|ad groups|ads|search|display)"
# Labels that a real variant or experiment might have too, so they count only where the sums agree.
POSSIBLE = rf"{TOTAL_WORDS}\b.*|.*\b{TOTAL_WORDS}\)?|all(?: \w+)?|overall|combined|both|alle"
COMPARISON = r"(?:relative |% )?(?:lift|uplift|difference|delta|improvement)|p.?value|z.?score|confidence|significance"
PEERS = ("experiment", "metric", "segment", "date")


def carry_down(names: Names, heading: np.ndarray) -> Names:
    """Fill in each column that is written as a pivot table is: no name stands twice in a row."""
    carried = dict(names)
    for role, column in names.items():
        blank, codes = column.blank, column.folded.codes
        if blank.all() or not blank.any() or (~blank[1:] & (codes[1:] == codes[:-1]) & ~heading[:-1]).any():
            continue
        if role == "variant" and blank.mean() < 0.4:
            continue
        # An empty segment means overall, unless that leaves rows that cannot be told apart.
        if role == "segment" and (blank[0] or not repeats(_key(carried, *carried))[blank].any()):
            continue
        # A row belongs to a block only if something finer names it.
        finer = [~names[other].blank for other in names if other not in (role, "experiment")]
        member = np.any([np.full(len(blank), role == "experiment"), *finer], axis=0)
        carried[role] = column.carried_down().where(member, column)
    return carried


def total_rows(names: Names, carried: Names, labelled: np.ndarray, size: np.ndarray, count: np.ndarray) -> np.ndarray:
    """`labelled` marks rows with a total's label in any column. `count` is an outcome that adds up, or the size."""
    size, count = np.nan_to_num(size, posinf=0), np.nan_to_num(count, posinf=0)
    variant = carried["variant"]
    total = _by_label(names, variant, labelled, size)

    def others(suspect: np.ndarray, roles: tuple[str, ...]) -> tuple[np.ndarray, ...]:
        """The number, size and count of the ordinary rows that share these roles."""
        key, ordinary = _key(carried, *roles), ~suspect & ~total
        return tuple(total_in(key, ordinary * values) for values in (1, size, count))

    def add_up(suspect: np.ndarray, *scopes: tuple[str, ...]) -> np.ndarray:
        """A total of people may be below the sum, since it counts someone in two rows once."""
        found = np.zeros(len(size), bool)
        for roles in scopes if (suspect & ~total).any() else ():
            parts, sizes, counts = others(suspect, roles)
            close = (np.abs(count - counts) <= 0.002 * counts) & (size <= 1.002 * sizes) & (size * parts > sizes)
            found |= suspect & (parts > 1) & close
        return found

    if (suspect := variant.matches(TOTAL)).any():
        parts, sizes, counts = others(suspect, PEERS)
        about = (parts > 1) & (size >= 0.75 * sizes)
        total |= suspect & ((parts == 0) | (size == 0) | about | ((size == sizes) & (count == counts)))
    if (suspect := variant.matches(f"{COMPARISON}|average|mean")).any():  # worked out by hand under the variants
        parts, sizes, counts = others(suspect, PEERS)
        average = (np.abs(size * parts - sizes) <= parts / 2) & (np.abs(count * parts - counts) <= parts / 2)
        total |= suspect & (parts > 1) & np.where(variant.matches(COMPARISON), 4 * size * parts < sizes, average)
    for label in (TOTAL, POSSIBLE):
        scopes = (PEERS, PEERS[:2], (*PEERS[:2], "date"), ("metric",), ("date",), ())
        total |= add_up(variant.matches(f"{NAMELESS}|{label}"), *scopes)
        if "experiment" in names:
            total |= add_up(carried["experiment"].matches(f"|{label}"), ("variant", "metric", "date"))
    if "date" in names:
        total |= add_up(carried["date"].blank, ("experiment", "metric", "variant"))
    return total


def _by_label(names: Names, variant: Column, labelled: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The totals that need no adding up."""
    main = [names[role] for role in ("experiment", "variant") if role in names]
    worded = np.any([column.matches(POSSIBLE) for column in main], axis=0)
    total = (labelled & names["variant"].matches(NAMELESS)) | (worded & variant.matches(NAMELESS))
    total |= np.any([column.matches(CERTAIN) for role, column in names.items() if role != "segment"], axis=0)
    if "date" in names:
        total |= names["date"].matches(POSSIBLE)
    if "experiment" in names:  # the largest row, at either end, that names nothing at all
        unnamed = np.all([column.matches(NAMELESS) for role, column in names.items() if role != "date"], axis=0)
        total[[0, -1]] |= (unnamed & (size == size.max()))[[0, -1]]
    return total


def _key(names: Names, *roles: str) -> np.ndarray:
    return group(np.zeros(len(names["variant"]), int), *(names[role].folded.codes for role in roles if role in names))
