"""Cells as text. A column stores its values apart from its rows, so work is done once a value, not once a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..domain.problem import Problem

# White space, and the invisible characters that exports leave round a cell.
PADDING = " \t\r\n\v\f\0\x1a\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"


Roles = dict[str, list[str]]  # the columns that play each role


def raw(text: pd.Index | pa.Array) -> np.ndarray:
    """All the bytes of some texts, for a glance that can spare a pass over each of them."""
    return np.frombuffer(_array(text).buffers()[2] or b"", np.uint8)


def _array(text: pd.Index | pd.Series | pa.Array) -> pa.Array:
    array = pa.array(text) if isinstance(text, pd.Index | pd.Series) else text
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def is_ascii(text: pd.Index | pa.Array) -> bool:
    return raw(text).max(initial=0) < 128


def as_index(text: pa.Array) -> pd.Index:
    return pd.Index(pd.array(text, "str"), copy=False)


def trim(values: pa.Array) -> pa.Array:
    text = values.cast(pa.large_string()).fill_null("")
    if len(letters := raw(text).view(np.int8)) and letters.min() <= ord(" "):
        bounds = np.frombuffer(text.buffers()[1], np.int64)
        if min(letters.take(bounds, mode="clip").min(), letters.take(bounds - 1, mode="clip").min()) <= ord(" "):
            return pc.utf8_trim(text, PADDING)
    return text


def fold(values: pd.Index) -> pd.Index:
    """The form in which two spellings of one name are equal."""
    text = pa.array(values)
    if not is_ascii(text):
        # Decomposed, since Arrow does not compose accents again.
        text = pc.utf8_normalize(text, "NFKD")
    return as_index(pc.utf8_lower(text))


def spell(value: object) -> str:
    """A typed cell as text. Three decimals gain a fourth, lest 1.234 be taken for a thousand and more."""
    if not isinstance(value, float):
        return str(value)
    text = repr(float(value)).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Index  # trimmed text, "" where blank; may hold repeats and values that no row uses
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Sequence[object] | pd.Series | np.ndarray) -> "Column":
        series = cells if isinstance(cells, pd.Series) else pd.Series(cells, dtype=object)
        if isinstance(series.dtype, pd.StringDtype):
            return cls.encode(_array(series))
        if series.dtype == object:
            return cls.encode(pa.array([spell(cell) for cell in series.fillna("")], pa.string()))
        codes, values = pd.factorize(series)
        text = pa.array([*map(spell, values.tolist()), ""])
        return cls(as_index(trim(text)), np.where(codes < 0, len(values), codes))

    @classmethod
    def encode(cls, text: pa.Array) -> "Column":
        coded = text if pa.types.is_dictionary(text.type) else text.dictionary_encode(null_encoding="encode")
        codes = coded.indices.to_numpy().astype(np.min_scalar_type(-len(coded.dictionary) - 1))
        return cls(as_index(trim(coded.dictionary)), codes)

    @classmethod
    def repeat(cls, value: str, rows: int) -> "Column":
        return cls(pd.Index([value], dtype="str"), np.broadcast_to(np.int32(0), rows))

    @classmethod
    def concat(cls, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
        values = pa.concat_arrays([_array(part.values) for part in parts])
        codes = np.concatenate([part.codes + np.int32(start) for part, start in zip(parts, starts, strict=False)])
        return cls(as_index(values), codes)

    @classmethod
    def merge(cls, parts: Sequence["Column"]) -> "Column":
        """As `concat`, with each value once."""
        shared = cls.encode(pa.concat_arrays([_array(part.values) for part in parts]))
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
        return self.values.take(self.codes)

    @property
    def blank(self) -> np.ndarray:
        return self.spread(self.values == "")

    def matches(self, pattern: str) -> np.ndarray:
        return self.spread(self.values.str.fullmatch(f"(?is:{pattern})"))

    def spread(self, chosen: np.ndarray) -> np.ndarray:
        """From some of the values to the rows that hold them."""
        return chosen[self.codes] if chosen.any() else np.zeros(len(self), bool)

    def where(self, keep: np.ndarray, other: "Column") -> "Column":
        both = Column.concat([self, other])
        return Column(both.values, np.where(keep, both.codes[: len(self)], both.codes[len(self) :]))

    def compact(self) -> "Column":
        """The same cells, without unused values."""
        codes, used = pd.factorize(self.codes)
        return Column(self.values.take(used), codes.astype(np.int32))

    @cached_property
    def folded(self) -> "Column":
        """The cells as names: equal codes where they differ only in case."""
        codes, values = pd.factorize(fold(self.values))
        return Column(values, codes.astype(np.int32)[self.codes])

    @property
    def distinct(self) -> int:
        return len(pd.unique(self.folded.codes[~self.blank]))


@dataclass(frozen=True, eq=False)
class Grid:
    """A file or a sheet as it was saved, before anything is known about its header."""

    columns: list[Column]
    lines: np.ndarray
    widths: np.ndarray  # the fields on each line
    separator: str = ""  # empty where cells were typed, as in a workbook
    sheet: str = ""

    def row(self, row: int) -> list[str]:
        return [column.at(row) for column in self.columns]


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, and where each row came from."""

    columns: dict[str, Column]
    file: Column
    lines: np.ndarray
    overflow: np.ndarray  # the line has more cells than the header
    separator: str = ""
    origins: dict[str, Column] = field(default_factory=dict)  # for a column made of several, each cell's own
    funnel: list[str] = field(default_factory=list)  # columns known by the table's shape to be outcomes

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def take(self, rows: np.ndarray | slice) -> "Table":
        columns, origins = (
            {name: part[rows] for name, part in parts.items()} for parts in (self.columns, self.origins)
        )
        return Table(
            columns, self.file[rows], self.lines[rows], self.overflow[rows], self.separator, origins, self.funnel
        )

    def problem(self, row: int | np.integer, column: str, problem: str, fix: str) -> Problem:
        """One that costs no experiment."""
        return Problem(self.file.at(row), int(self.lines[row]), column, None, problem, fix)

    def without(self, rows: np.ndarray) -> "Table":
        return self.take(~rows) if rows.any() else self

    def having(self, columns: dict[str, Column]) -> "Table":
        return replace(self, columns=self.columns | columns)

    @cached_property
    def sample(self) -> "Table":
        """Enough rows, from all over the table, to tell what each column holds."""
        size = 4_000
        rows = np.arange(len(self)) if len(self) <= size else np.unique(np.arange(size) * 2_654_435_761 % len(self))
        sample = self.take(rows)
        return sample.having({name: column.compact() for name, column in sample.columns.items()})

    @classmethod
    def concat(cls, parts: Sequence["Table"]) -> "Table":
        """The columns that all parts share, end to end."""
        names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        origins = [name for name in names if all(name in part.origins for part in parts)]
        return cls(
            {name: Column.concat([part[name] for part in parts]) for name in names},
            Column.concat([part.file for part in parts]),
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.overflow for part in parts]),
            parts[0].separator,
            {name: Column.concat([part.origins[name] for part in parts]) for name in origins},
        )


def group(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """One small whole number for each combination of codes."""
    key = first
    for codes in others:
        if (size := int(codes.max(initial=0)) + 1) > 1:
            key = key.astype(np.int32 if (int(key.max()) + 1) * size < 2**31 else np.int64)
            key *= size
            key += codes
            if key.max(initial=0) > 4 * len(key):
                key = pd.factorize(key)[0]
    return key


def firsts(key: np.ndarray) -> np.ndarray:
    """The first row of each group. A number that no row has gets the last row."""
    first = np.full(int(key.max(initial=-1)) + 1, len(key) - 1)
    for start in range(0, len(key), 2**16):
        part = key[start : start + 2**16]
        np.minimum.at(first, part, np.arange(start, start + len(part)))
    return first


def how_many(key: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(key)))


def total_in(key: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the sum over its group."""
    return np.bincount(key, values)[key]


def any_in(key: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return total_in(key, mask) > 0 if mask.any() else mask


def repeats(key: np.ndarray) -> np.ndarray:
    """The rows whose group has appeared before."""
    return firsts(key)[key] != np.arange(len(key))


def unique_names(names: Iterable[str]) -> list[str]:
    seen: dict[str, None] = {}
    for name in names:
        copy, number = name, 1
        while copy in seen:
            copy = f"{name} ({(number := number + 1)})"
        seen[copy] = None
    return list(seen)
