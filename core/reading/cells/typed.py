"""A column of numbers or times that came with its type, as in Parquet. It becomes text only if text is asked for."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .column import Column


class TypedColumn(Column):
    """Spelling out millions of ids and times, only to parse them again, would take longer than counting them."""

    typed: pa.ChunkedArray

    def __init__(self, typed: pa.ChunkedArray) -> None:
        object.__setattr__(self, "typed", typed)

    @cached_property
    def _spelled(self) -> Column:
        coded = self.typed.combine_chunks().dictionary_encode(null_encoding="encode")
        text = coded.dictionary.cast(pa.string())
        if pa.types.is_floating(self.typed.type) or pa.types.is_decimal(self.typed.type):
            text = pc.replace_substring_regex(text, r"\.\d{3}$", r"\00")  # as `spell` does
        return Column.encode(pa.DictionaryArray.from_arrays(coded.indices, text))

    @property
    def values(self) -> pd.Index:
        return self._spelled.values

    @property
    def codes(self) -> np.ndarray:
        return self._spelled.codes

    def followed_by(self, *others: Column) -> Column:
        """Still typed, if all have one type."""
        typed = [each.typed for each in (self, *others) if isinstance(each, TypedColumn)]
        if len(typed) <= len(others) or len({each.type for each in typed}) > 1:
            return super().followed_by(*others)
        return TypedColumn(pa.chunked_array(chunk for each in typed for chunk in each.chunks))

    def hashes(self) -> np.ndarray:
        return pd.util.hash_array(self.typed.to_numpy())

    def __len__(self) -> int:
        return len(self.typed)

    def __getitem__(self, rows: np.ndarray | slice) -> Column:
        if "_spelled" in vars(self):
            return self._spelled[rows]
        if isinstance(rows, slice):
            return TypedColumn(self.typed[rows])
        return TypedColumn(self.typed.filter(rows) if rows.dtype == bool else self.typed.take(rows))

    def at(self, row: int | np.integer) -> str:
        return self._spelled.at(row) if "_spelled" in vars(self) else self[int(row) :][:1].text[0]

    @property
    def blank(self) -> np.ndarray:
        return self.typed.is_null().to_numpy()
