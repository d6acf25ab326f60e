"""Several files, each read by itself unless it is joined to others, and none parsed twice."""

from collections.abc import Sequence

from ..domain.forms import Form
from .corrections import Corrections
from .formats.files import Source
from .layouts.joins import find_joins, may_join
from .reader import Found, Reading, examine_found, gather
from .roles import ColumnRole


def examine_apart(
    sources: Sequence[Source], corrections: Corrections, forms: frozenset[Form]
) -> list[tuple[list[int], Reading]]:
    """Each reading with the positions of its sources, in their order. The arguments are those of `examine`."""
    readings, undecided = [], dict[int, Found]()
    for at, found in enumerate(gather(sources, corrections)):
        if any(may_join(piece) or ColumnRole.OUTCOME in piece.roles for piece in found.pieces):
            undecided[at] = found
        else:
            readings.append(([at], examine_found(found, corrections, forms)))
    if together := _joined(undecided, corrections):
        whole = Found.together(map(undecided.pop, together))
        readings.append((together, examine_found(whole, corrections, forms)))
    readings += [([at], examine_found(undecided.pop(at), corrections, forms)) for at in list(undecided)]
    return sorted(readings, key=lambda each: each[0])


def _joined(found: dict[int, Found], corrections: Corrections) -> list[int]:
    if len(found) < 2:
        return []
    joins = find_joins([piece for each in found.values() for piece in each.pieces], corrections)
    used = {id(part) for _, parts in joins for part in parts}
    return [at for at, each in found.items() if used.intersection(map(id, each.pieces))]
