"""A column of numbers or times, as from Parquet or a long run of ids. It becomes text only if text is asked for."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...people.chunks import any_rows_of
from .column import LARGE, Column
from .text import trim

NO_WORDS = pd.Series([], pd.Index([], int), "str")


class TypedColumn(Column):
    """Spelling out millions of ids and times, only to parse them again, would take longer than counting them.

    Attributes:
        typed: Null where a cell is blank, or is one of the `words`.
        words: By row, the few cells of text among them, such as a heading.
    """

    typed: pa.ChunkedArray
    words: pd.Series

    def __init__(self, typed: pa.ChunkedArray, words: pd.Series = NO_WORDS) -> None:
        vars(self).update(typed=typed, words=words)

    @cached_property
    def _spelled(self) -> Column:
        some = self.typed[:LARGE]
        if len(self) > LARGE and pc.count_distinct(some).as_py() > len(some) / 2:  # looking them up would only cost
            spelled = Column.plain([trim(_as_text(chunk)) for chunk in self.typed.chunks])
        else:
            coded = self.typed.combine_chunks().dictionary_encode(null_encoding="encode")
            spelled = Column.encode(pa.DictionaryArray.from_arrays(coded.indices, _as_text(coded.dictionary)))
        if self.words.empty:
            return spelled
        codes = spelled.codes.astype(np.int32)
        codes[self.words.index] = len(spelled.values) + np.arange(len(self.words))
        return Column(spelled.values.append(pd.Index(self.words)), codes)

    @property
    def values(self) -> pd.Index:
        return self._spelled.values

    @property
    def codes(self) -> np.ndarray:
        return self._spelled.codes

    def followed_by(self, *others: Column) -> Column:
        """Still typed, if all have one type."""
        parts = [each for each in (self, *others) if isinstance(each, TypedColumn)]
        if len(parts) <= len(others) or len({each.typed.type for each in parts}) > 1:
            return super().followed_by(*others)
        starts = np.cumsum([0, *map(len, parts)])
        words = (each.words.set_axis(each.words.index + start) for each, start in zip(parts, starts, strict=False))
        return TypedColumn(pa.chunked_array(chunk for each in parts for chunk in each.typed.chunks), pd.concat(words))

    def hashes(self) -> np.ndarray:
        return pd.util.hash_array(self.typed.to_numpy()) if self.words.empty else super().hashes()

    def __len__(self) -> int:
        return len(self.typed)

    def __getitem__(self, rows: np.ndarray | slice) -> Column:
        if "_spelled" in vars(self):
            return self._spelled[rows]
        if isinstance(rows, slice) and rows.step is None:
            start, stop, _ = rows.indices(len(self))
            words = self.words.loc[start : stop - 1]
            return TypedColumn(self.typed[rows], words.set_axis(words.index - start))
        positions = np.arange(len(self))[rows] if isinstance(rows, slice) or rows.dtype == bool else rows
        words = self.words.reindex(positions).reset_index(drop=True).dropna() if len(self.words) else NO_WORDS
        return TypedColumn(any_rows_of(self.typed, positions), words)

    def at(self, row: int | np.integer) -> str:
        return self._spelled.at(row) if "_spelled" in vars(self) else self[int(row) :][:1].text[0]

    @property
    def blank(self) -> np.ndarray:
        blank = self.typed.is_null().to_numpy().copy()
        blank[self.words.index] = False
        return blank

    def words_that(self, test: Callable[[pd.Index], np.ndarray]) -> np.ndarray:
        found = np.zeros(len(self), bool)
        found[self.words.index] = test(pd.Index(self.words))
        return found


def _as_text(values: pa.Array) -> pa.Array:
    text = values.cast(pa.string())
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        return pc.replace_substring_regex(text, r"\.\d{3}$", r"\00")  # as `spell` does
    return text
