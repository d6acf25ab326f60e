"""A column that arrives in batches, stored in whichever way takes less room."""

import pyarrow as pa

from ..cells import Column
from ..cells.text import trim

MOSTLY_DIFFERENT = 0.6
ENOUGH_TO_TELL = 5_000


class ColumnBuilder:
    """Stores each value once, unless values hardly repeat, as with ids: looking those up only costs time."""

    def __init__(self) -> None:
        self._coded = [Column.encode(pa.array([], pa.large_string()))]
        self._plain: list[pa.Array] = []

    def add(self, cells: pa.Array) -> None:
        if self._plain:
            self._plain.append(trim(cells))
            return
        column = Column.encode(cells)
        if len(column.values) > max(MOSTLY_DIFFERENT * len(column), ENOUGH_TO_TELL):
            self._plain = [pa.array(part.text) for part in (*self._coded, column)]
        else:
            self._coded.append(column)

    def finish(self) -> Column:
        return Column.plain(self._plain) if self._plain else Column.merge(self._coded)
