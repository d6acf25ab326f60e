"""People's ids, in the form in which they are joined."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....people.local import Array
from ....people.sql import LOOSE_PARTS
from ...cells import Column
from .cells import as_it_came, typed

HABITS = (r"0.+", r".+\.0+", r".*(?-i:[A-Z]).*")  # a leading zero, a decimal zero, capitals


def of_one_type(columns: Sequence[Column], *, loosely: bool = False) -> list[Array]:
    """Whole numbers where each is written as just that, since those join faster, and else text.

    To match them `loosely` is to drop what spreadsheets and data frames do to an id: zeros at either end, and case.
    """
    if loosely:
        columns = [Column(_loose(column.values), column.codes) for column in columns]
    if all(map(_look_whole, columns)):
        with suppress(pa.ArrowInvalid):
            return [as_it_came(column).cast(pa.int64()) for column in columns]
    return [column.to_arrow() for column in columns]


def differ_in_habits(samples: Sequence[Column]) -> bool:
    """Whether one table may write an id in another way than the next does."""
    shares = [[sample.matches(habit).mean() for sample in samples] for habit in HABITS]
    return any(max(own) > 2 * min(own) or max(own) - min(own) > 0.05 for own in shares)


def _loose(ids: pd.Index) -> pd.Index:
    bare = ids.str.lower().str.replace("|".join(LOOSE_PARTS), "", regex=True)
    return bare.where((bare != "") | (ids == ""), "0")


def _look_whole(column: Column) -> bool:
    if typed(column, pa.types.is_integer) is not None:
        return True
    if typed(column, pa.types.is_primitive) is not None or not column[:100].compact().matches(r"\d+").all():
        return False
    text = pa.array(column.values)
    return not pc.any(pc.and_(pc.starts_with(text, "0"), pc.not_equal(text, "0"))).as_py()
