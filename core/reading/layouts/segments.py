"""Whether a row with an empty segment is the overall row, or the people whose segment is not known."""

import numpy as np

from ..cells import Column, any_in, total_in
from ..corrections import BlankSegment
from ..roles import ColumnRole
from ..vocabulary import OVERALL
from .labels import Names, key_of

UNKNOWN = "(not set)"
# A total of people may be a little under the sum of its segments, since some people are in two.
SUM = (0.95, 1.02)
TOO_SMALL = 0.7


def one_segment(dimensions: list[Column]) -> tuple[Column, np.ndarray]:
    """Several dimensions as one, and the rows that add up only some of them."""
    worded = [each.matches(OVERALL) for each in dimensions]
    overall = np.all([word | each.blank for word, each in zip(worded, dimensions, strict=True)], axis=0)
    any_word = np.any(worded, axis=0)
    return Column.repeat("All", len(overall)).where(overall & any_word, Column.join(dimensions)), any_word & ~overall


def settle_blanks(
    names: Names, size: np.ndarray, count: np.ndarray, stated: BlankSegment | None, usual: BlankSegment | None
) -> tuple[Column, np.ndarray]:
    """The segments with a name for the unknown one, and the rows that could be either. Each experiment is on its own.

    Args:
        names: Each row's names.
        size: Its visitors or other size.
        count: An outcome that adds up, or else the size.
        stated: What the user says that a blank is.
        usual: What this kind of file means by one, for where the numbers allow both.
    """
    segment, experiment = names[ColumnRole.SEGMENT], key_of(names, ColumnRole.EXPERIMENT)
    key = key_of(names, *(role for role in names if role != ColumnRole.SEGMENT))
    worded = segment.matches(OVERALL)
    named = ~segment.blank & ~worded
    sizes, counts = (total_in(key, values * named) for values in (size, count))
    largest = np.zeros(int(key.max()) + 1)
    np.maximum.at(largest, key, size * named)

    def anywhere(rows: np.ndarray) -> np.ndarray:
        return segment.blank & any_in(experiment, rows & segment.blank & (size > 0) & (sizes > 0))

    below = size < largest[key] if usual == BlankSegment.TOTAL else (size < TOO_SMALL * sizes) | (size < largest[key])
    impossible = anywhere(below | any_in(key, worded) | (count + 3 < TOO_SMALL * counts) & (size >= SUM[0] * sizes))
    unequal = anywhere((size < SUM[0] * sizes) | (size > SUM[1] * sizes) | (np.abs(count - counts) > 1 + 0.05 * counts))
    if stated:
        unknown = anywhere(segment.blank) & (stated == BlankSegment.UNKNOWN)
    else:
        unknown = impossible | (unequal & (usual == BlankSegment.UNKNOWN))
    unclear = unequal & ~unknown & (stated is None and usual is None)
    return Column.repeat(UNKNOWN, len(size)).where(unknown, segment), unclear
