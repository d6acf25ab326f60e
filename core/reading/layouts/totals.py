"""Rows that only add up other rows, and names that are given once for a block."""

from dataclasses import dataclass

import numpy as np

from ..cells import repeats, total_in
from ..roles import ColumnRole
from ..vocabulary import NAMELESS, TOTAL, TOTAL_WORDS
from .draft import Scope
from .labels import Names, key_of

CERTAIN = r"grand total|gesamtergebnis|total: (?:account|all .*|filtered .*|campaigns|ad groups|ads|search|display)"
# Labels that a real variant or experiment might have too, so they count only where the sums agree.
POSSIBLE = rf"{TOTAL_WORDS}\b.*|.*\b{TOTAL_WORDS}\)?|all(?: \w+)?|overall|combined|both|alle"
COMPARISON = r"(?:relative |% )?(?:lift|uplift|difference|delta|improvement)|p.?value|z.?score|confidence|significance"

PEERS = (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.SEGMENT, ColumnRole.DATE)
# What a total over the variants may have in common with its parts.
OVER_VARIANTS: tuple[Scope, ...] = (
    PEERS,
    (ColumnRole.EXPERIMENT, ColumnRole.METRIC),
    (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.DATE),
    (ColumnRole.METRIC,),
    (ColumnRole.DATE,),
    (),
)
OVER_EXPERIMENTS = (ColumnRole.VARIANT, ColumnRole.METRIC, ColumnRole.DATE)
OVER_DAYS = (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.VARIANT)
ROUNDING = 0.002


def carry_down(names: Names, heading: np.ndarray) -> Names:
    """Fill in each column that is written as a pivot table is. `heading` marks the rows that only name a block."""
    carried = dict(names)
    for role, column in names.items():
        if not _is_written_once(carried, role, heading):
            continue
        if role == ColumnRole.EXPERIMENT:
            carried[role] = column.carried_down()
        elif finer := [~names[other].blank for other in names if other not in (role, ColumnRole.EXPERIMENT)]:
            # A row belongs to a block only if something finer names it.
            carried[role] = column.carried_down().where(np.any(finer, axis=0), column)
    return carried


def _is_written_once(names: Names, role: str, heading: np.ndarray) -> bool:
    """Whether a column has gaps, and no name that stands twice in a row."""
    blank, codes = names[role].blank, names[role].folded.codes
    twice = ~blank[1:] & (codes[1:] == codes[:-1]) & ~heading[:-1]
    if blank.all() or not blank.any() or twice.any():
        return False
    if role == ColumnRole.VARIANT:
        return bool(blank.mean() >= 0.4)
    if role == ColumnRole.SEGMENT:  # an empty one means overall, unless that leaves rows that cannot be told apart
        return not blank[0] and bool(repeats(key_of(names, *names))[blank].any())
    return True


def total_rows(written: Names, names: Names, labelled: np.ndarray, size: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The rows that are totals, or other figures worked out from the rest.

    Args:
        written: The names as the file gives them.
        names: The same, carried down.
        labelled: The rows without a variant that have a total's label in any column.
        size: Each row's visitors or other size, 0 where it has none.
        count: An outcome that adds up, or else the size.
    """
    search = TotalSearch(names, size, count, _by_label(written, names, labelled, size))
    variant = names[ColumnRole.VARIANT]
    search.named_total(variant.matches(TOTAL))
    search.worked_out(variant.matches(COMPARISON), variant.matches("average|mean"))
    for label in (TOTAL, POSSIBLE):
        search.sums(variant.matches(f"{NAMELESS}|{label}"), *OVER_VARIANTS)
        if ColumnRole.EXPERIMENT in names:
            search.sums(names[ColumnRole.EXPERIMENT].matches(f"|{label}"), OVER_EXPERIMENTS)
    if ColumnRole.DATE in names:
        search.sums(names[ColumnRole.DATE].blank, OVER_DAYS)
    return search.found


@dataclass(frozen=True)
class Parts:
    """For each row, the ordinary rows that it might add up."""

    number: np.ndarray
    size: np.ndarray
    count: np.ndarray


class TotalSearch:
    """Each method takes the rows that are suspect for their label, and finds those whose numbers bear it out."""

    def __init__(self, names: Names, size: np.ndarray, count: np.ndarray, found: np.ndarray):
        self.names, self.size, self.count, self.found = names, size, count, found

    def named_total(self, suspect: np.ndarray) -> None:
        """A variant called Total needs only to be about as large as the others together."""
        if not suspect.any():
            return
        parts = self._parts(suspect, PEERS)
        about = (parts.number > 1) & (self.size >= 0.75 * parts.size)
        equal = (self.size == parts.size) & (self.count == parts.count)
        self.found |= suspect & ((parts.number == 0) | (self.size == 0) | about | equal)

    def worked_out(self, comparison: np.ndarray, average: np.ndarray) -> None:
        """Rows that someone added under the variants."""
        if not (comparison | average).any():
            return
        parts = self._parts(comparison | average, PEERS)

        def is_average(own: np.ndarray, sums: np.ndarray) -> np.ndarray:
            return np.abs(own * parts.number - sums) <= parts.number / 2

        comparison = comparison & (4 * self.size * parts.number < parts.size)
        average = average & is_average(self.size, parts.size) & is_average(self.count, parts.count)
        self.found |= (parts.number > 1) & (comparison | average)

    def sums(self, suspect: np.ndarray, *scopes: Scope) -> None:
        """A total of people may be below the sum, since it counts someone in two rows once."""
        if not (suspect & ~self.found).any():
            return
        for parts in (self._parts(suspect, scope) for scope in scopes):
            counts_agree = np.abs(self.count - parts.count) <= ROUNDING * parts.count
            sizes_agree = (self.size <= (1 + ROUNDING) * parts.size) & (self.size * parts.number > parts.size)
            self.found |= suspect & (parts.number > 1) & counts_agree & sizes_agree

    def _parts(self, suspect: np.ndarray, scope: Scope) -> Parts:
        key, ordinary = key_of(self.names, *scope), ~suspect & ~self.found
        return Parts(*(total_in(key, ordinary * values) for values in (1, self.size, self.count)))


def _by_label(written: Names, names: Names, labelled: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The totals that need no adding up."""
    main = [written[role] for role in (ColumnRole.EXPERIMENT, ColumnRole.VARIANT) if role in written]
    worded = np.any([column.matches(POSSIBLE) for column in main], axis=0)
    total = labelled.copy()
    total |= worded & names[ColumnRole.VARIANT].matches(NAMELESS)
    total |= np.any([column.matches(CERTAIN) for role, column in written.items() if role != ColumnRole.SEGMENT], axis=0)
    if ColumnRole.DATE in written:
        total |= written[ColumnRole.DATE].matches(POSSIBLE)
    if ColumnRole.EXPERIMENT in written:  # the largest row, at either end, that names nothing at all
        unnamed = [column.matches(NAMELESS) for role, column in written.items() if role != ColumnRole.DATE]
        ends = [0, -1]
        total[ends] |= (np.all(unnamed, axis=0) & (size == size.max()))[ends]
    return total
