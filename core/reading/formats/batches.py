"""A column that arrives in batches, stored in whichever way takes less room."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..cells import Column
from ..cells.text import trim
from ..cells.typed import TypedColumn

MOSTLY_DIFFERENT = 0.6
ENOUGH_TO_TELL = 5_000
WHOLE_NUMBER = r"^(?:0|[1-9]\d{0,17})$"  # so it is spelled again just as it was
MOST_WORDS = 100  # in a batch of whole numbers


class ColumnBuilder:
    """Stores each value once, unless values hardly repeat, as with ids: looking those up only costs time.

    Ids that are whole numbers are kept as numbers, in half the room.
    """

    def __init__(self) -> None:
        self._coded = [Column.encode(pa.array([], pa.large_string()))]
        self._plain: list[pa.Array] = []
        self._numbers: list[TypedColumn] = []

    def add(self, cells: pa.Array) -> None:
        if self._plain or self._numbers:
            self._add_different(cells)
            return
        self._coded.append(column := Column.encode(cells))
        if len(column.values) > max(MOSTLY_DIFFERENT * len(column), ENOUGH_TO_TELL):
            for part in self._coded[1:]:
                self._add_different(pa.array(part.text))
            self._coded = []

    def finish(self) -> Column:
        if self._numbers:
            return self._numbers[0].followed_by(*self._numbers[1:])
        return Column.plain(self._plain) if self._plain else Column.merge(self._coded)

    def _add_different(self, cells: pa.Array) -> None:
        cells = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
        if not self._plain and (numbers := _whole_numbers(cells)) is not None:
            self._numbers.append(numbers)
            return
        self._plain += [*(pa.array(part.text) for part in self._numbers), trim(cells)]
        self._numbers = []


def _whole_numbers(cells: pa.Array) -> TypedColumn | None:
    def kept(numbers: pa.Array) -> pa.ChunkedArray:
        return pa.chunked_array([pc.cast(numbers, pa.int64(), memory_pool=pa.system_memory_pool())])

    with suppress(pa.ArrowInvalid):
        if (pc.min(cells).as_py() or "") >= "1":  # nothing starts with a zero, a sign or a space
            return TypedColumn(kept(cells))
    cells = trim(cells)
    is_number = pc.match_substring_regex(cells, WHOLE_NUMBER)
    rows = np.flatnonzero(pc.and_not(pc.not_equal(cells, ""), is_number))
    if len(rows) > MOST_WORDS:
        return None
    return TypedColumn(kept(pc.if_else(is_number, cells, None)), pd.Series(cells.take(rows).to_pylist(), rows, "str"))
