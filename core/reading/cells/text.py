"""The spelling of cells: their padding, their case, and typed values as text."""

import unicodedata
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...meaning import statements

# White space, and the invisible characters that exports leave round a cell.
PADDING = " \t\r\n\v\f\0\x1a\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"


def as_index(text: pa.Array | pa.ChunkedArray) -> pd.Index:
    return pd.Index(pd.array(text, "str"), copy=False)


def is_ascii(text: pd.Index) -> bool:
    return bool(text.str.isascii().all())


def trim(values: pa.Array) -> pa.Array:
    # Trimmed text is kept for long, and in Arrow's own pool it would pin the pages of what is freed around it.
    return pc.utf8_trim(values.cast(pa.large_string()).fill_null(""), PADDING, memory_pool=pa.system_memory_pool())


def fold(values: pd.Index) -> pd.Index:
    """`statements.fold` for trimmed cells, with accents apart from their letters so that patterns can drop them."""
    text = pa.array(values)
    folded = as_index(pc.ascii_lower(text))
    if is_ascii(values):
        return folded
    foreign = ~values.str.isascii()
    texts = folded.array.copy()
    texts[foreign] = [unicodedata.normalize("NFD", statements.fold(name)) for name in values[foreign].tolist()]
    return pd.Index(texts)


def spell(value: object) -> str:
    """A typed cell as text. Three decimals gain a fourth, lest 1.234 be taken for a thousand and more."""
    if not isinstance(value, float):
        return str(value)
    text = repr(float(value)).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text


def unique_names(names: Iterable[str]) -> list[str]:
    seen: dict[str, None] = {}
    for name in names:
        copy, number = name, 1
        while copy in seen:
            copy = f"{name} ({(number := number + 1)})"
        seen[copy] = None
    return list(seen)
