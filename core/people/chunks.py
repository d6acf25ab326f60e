"""Rows of a large Arrow column. Arrow's own `take` would first copy all of its chunks into one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def rows_of(column: pa.ChunkedArray, positions: np.ndarray) -> pa.ChunkedArray:
    """The `positions` must not fall. The copy is in memory that goes back to the system as soon as it is freed."""
    starts = np.cumsum([0, *map(len, column.chunks)])
    parts = np.split(positions, np.searchsorted(positions, starts[1:-1]))
    pool = pa.system_memory_pool()
    taken = (
        pc.take(chunk, own - start, memory_pool=pool)
        for chunk, own, start in zip(column.chunks, parts, starts, strict=False)
    )
    return pa.chunked_array(taken, column.type)


def any_rows_of(column: pa.ChunkedArray, positions: np.ndarray) -> pa.ChunkedArray:
    """The same in any order, for positions that are few beside the column's length."""
    if len(column) <= 2 * len(positions) or column.num_chunks < 2:
        return column.take(positions)
    wanted, order = np.unique(positions, return_inverse=True)
    return rows_of(column, wanted.astype(np.int64)).take(order)
