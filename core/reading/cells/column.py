"""A column stores its values apart from its rows, so work is done once a value, not once a row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...people.chunks import any_rows_of
from .grouping import firsts, group
from .text import as_index, fold, is_ascii, spell, trim

LARGE = 2**17  # values
LOOKAROUND = re.compile(r"\(\?<?[!=]")  # which Arrow's patterns lack

_SERIAL_NUMBERS: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


def serial_numbers(rows: int) -> np.ndarray:
    """From 0 to `rows` + 1. A large file's ids, times and line numbers share one such array."""
    if (numbers := _SERIAL_NUMBERS.get(rows)) is None:
        numbers = _SERIAL_NUMBERS[rows] = np.arange(rows + 2, dtype=np.int32)
        numbers.flags.writeable = False
    return numbers


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Index  # trimmed text, "" where blank; may hold repeats and values that no row uses
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Sequence[object] | pd.Series | np.ndarray) -> "Column":
        series = cells if isinstance(cells, pd.Series) else pd.Series(cells, dtype=object)
        if isinstance(series.dtype, pd.StringDtype):
            return cls.encode(pa.array(series))
        if series.dtype == object:
            return cls.encode(pa.array([spell(cell) for cell in series.fillna("")], pa.string()))
        codes, values = pd.factorize(series)
        text = pa.array([*map(spell, values.tolist()), ""])
        return cls(as_index(trim(text)), np.where(codes < 0, len(values), codes))

    @classmethod
    def encode(cls, text: pa.Array | pa.ChunkedArray) -> "Column":
        """Each different text is stored once."""
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        coded = text if pa.types.is_dictionary(text.type) else text.dictionary_encode(null_encoding="encode")
        codes = coded.indices.to_numpy().astype(np.min_scalar_type(-len(coded.dictionary) - 1))
        return cls(as_index(trim(coded.dictionary)), codes)

    @classmethod
    def plain(cls, chunks: Sequence[pa.Array]) -> "Column":
        """Trimmed texts as they are, one value a row."""
        values = as_index(pa.chunked_array(chunks, pa.large_string()))
        return cls(values, serial_numbers(len(values))[: len(values)])

    @classmethod
    def repeat(cls, value: str, rows: int) -> "Column":
        return cls(pd.Index([value], dtype="str"), np.broadcast_to(np.int32(0), rows))

    @classmethod
    def concat(cls, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
        codes = np.concatenate([part.codes + np.int32(start) for part, start in zip(parts, starts, strict=False)])
        return cls(as_index(_all_values(parts)), codes)

    @classmethod
    def merge(cls, parts: Sequence["Column"]) -> "Column":
        """As `concat`, with each value once."""
        shared = cls.encode(_all_values(parts))
        recodings = np.split(shared.codes, np.cumsum([len(part.values) for part in parts]))
        return cls(
            shared.values, np.concatenate([new.take(part.codes) for new, part in zip(recodings, parts, strict=False)])
        )

    @classmethod
    def join(cls, parts: Sequence["Column"], between: str = " · ") -> "Column":
        """Several columns read as one name."""
        if len(parts) == 1:
            return parts[0]
        key = group(*(part.folded.codes for part in parts))
        rows = firsts(key)
        names = zip(*(part[rows].text for part in parts), strict=True)
        return cls.of([between.join(filter(None, name)) for name in names])[key]

    def followed_by(self, *others: "Column") -> "Column":
        return Column.concat([self, *others])

    def hashes(self) -> np.ndarray:
        """Equal for equal cells."""
        return pd.util.hash_array(self.values.to_numpy(object))[self.codes]

    def carried_down(self) -> "Column":
        return self[np.maximum.accumulate(np.where(self.blank, 0, np.arange(len(self))))]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> "Column":
        return Column(self.values, self.codes[rows])

    def at(self, row: int | np.integer) -> str:
        return self.values[self.codes[row]]

    @property
    def text(self) -> pd.Index:
        return _take(self.values, self.codes)

    def to_arrow(self) -> pa.Array | pa.ChunkedArray:
        """The cells, without a copy of their text where they are in order or repeat a few values."""
        values = pa.array(self.values)
        blocks = (self.codes[start : start + LARGE + 1] for start in range(0, len(self), LARGE))
        if len(self) and all((block[1:] - 1 == block[:-1]).all() for block in blocks):
            return values.slice(self.codes[0], len(self))
        if len(values) > LARGE:
            return pc.take(values, self.codes, memory_pool=pa.system_memory_pool())
        values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
        return pa.DictionaryArray.from_arrays(self.codes, values)

    @property
    def blank(self) -> np.ndarray:
        return self.spread(self.values == "")

    def matches(self, pattern: str) -> np.ndarray:
        """The rows whose whole text fits a pattern, in either case."""
        if is_ascii(self.values) and not LOOKAROUND.search(pattern):
            # pandas would parse the pattern on every call, to see whether Arrow reads it alike. For ASCII it does.
            found = pc.match_substring_regex(pa.array(self.values), f"^(?is:{pattern})$")
            return self.spread(np.asarray(found))
        return self.spread(self.values.str.fullmatch(f"(?is:{pattern})"))

    def holds(self, test: Callable[[str], bool]) -> np.ndarray:
        """The rows whose text passes a test, which is made once a value."""
        return self.spread(np.array([test(value) for value in self.values.tolist()], bool))

    def words_that(self, test: Callable[[pd.Index], np.ndarray]) -> np.ndarray:
        """The rows whose text passes a test that no number or time could."""
        return self.spread(test(self.values))

    def spread(self, chosen: np.ndarray) -> np.ndarray:
        """From some of the values to the rows that hold them."""
        return chosen[self.codes] if chosen.any() else np.zeros(len(self), bool)

    def where(self, keep: np.ndarray, other: "Column") -> "Column":
        both = Column.concat([self, other])
        return Column(both.values, np.where(keep, both.codes[: len(self)], both.codes[len(self) :]))

    def compact(self) -> "Column":
        """The same cells, without unused values."""
        codes, used = pd.factorize(self.codes)
        return Column(_take(self.values, used), codes.astype(np.int32))

    @cached_property
    def folded(self) -> "Column":
        """The cells as names: equal codes where they differ only in case."""
        codes, values = pd.factorize(fold(self.values))
        return Column(values, codes.astype(np.int32)[self.codes])

    @property
    def distinct(self) -> int:
        return len(pd.unique(self.folded.codes[~self.blank]))


def _all_values(parts: Sequence[Column]) -> pa.ChunkedArray:
    """End to end, without a copy."""
    chunks = (chunk for part in parts for chunk in pa.chunked_array(pa.array(part.values)).chunks)
    return pa.chunked_array(chunks, pa.large_string())


def _take(values: pd.Index, positions: np.ndarray) -> pd.Index:
    if len(values) <= LARGE:
        return values.take(positions)
    return as_index(any_rows_of(pa.chunked_array(pa.array(values)), positions))
