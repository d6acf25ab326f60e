"""The people who have several rows. Each counts once, on their first day, unless seen in two variants."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..cells import Column, Table, any_in, firsts, group, how_many, repeats
from ..values.numbers import BLANK

STRIDE = 2**16  # rows at a time, which stay in the processor's cache
WIDEST = 40


@dataclass(frozen=True)
class Repeats:
    """Arrays by repeated row, in order of day."""

    rows: np.ndarray
    person: np.ndarray
    leads: np.ndarray  # the row under which its person counts
    crosses: np.ndarray  # a person's first row in each of several variants
    copies: np.ndarray  # the same as an earlier row in every column
    crossers: int
    returners: int

    @classmethod
    def among(cls, table: Table, user: str, rows: np.ndarray, codes: dict[str, np.ndarray]) -> "Repeats":
        """`codes` numbers the experiment, metric, variant and day of each of the rows."""
        order = np.argsort(codes["when"], kind="stable") if "when" in codes else np.arange(len(rows))
        rows = rows[order]
        experiment, metric, variant = (
            codes[role][order] if role in codes else np.zeros(len(rows), int)
            for role in ("experiment", "metric", "variant")
        )
        who = group(_exact(table[user][rows]), experiment)
        person = group(who, metric)
        crossing, again = any_in(who, variant != variant[firsts(who)[who]]), repeats(person)
        cells = (_exact(column[rows]) for name, column in table.columns.items() if name != user)
        crossers, returners = (how_many(who[each]) for each in (crossing, again & ~crossing))
        crosses = crossing & ~repeats(group(person, variant))
        return cls(rows, person, ~again & ~crossing, crosses, repeats(group(person, *cells)), crossers, returners)

    def merged(self, values: np.ndarray, binary: bool) -> np.ndarray:
        """One value for each leading row: any yes is a yes, and amounts add up."""
        with np.errstate(all="ignore"):
            total = np.bincount(self.person, np.where(self.copies, 0, values))[self.person[self.leads]]
        return np.where(binary & np.isfinite(total), total > 0, total)


def _exact(column: Column) -> np.ndarray:
    if len(column.values) < len(column):
        return pd.factorize(column.values)[0][column.codes]
    return pd.factorize(column.text)[0]


def repeated(ids: Column) -> np.ndarray:
    """The rows whose id may occur again. Sorting fingerprints takes a fraction of the memory of a table of all ids."""
    # With the row's number in the low bits, one plain sort both finds equal prints and says where they were.
    bits = np.uint64(len(ids).bit_length())
    values = pa.array(ids.values)
    longest = max(pc.max(pc.binary_length(values[at : at + STRIDE])).as_py() for at in range(0, len(values), STRIDE))
    prints = np.empty(len(ids), np.uint64)
    for start in range(0, len(ids), STRIDE):
        text = pa.array(ids[start : start + STRIDE].text)
        numbers = np.arange(start, start + len(text), dtype=np.uint64)
        prints[start : start + STRIDE] = (
            _fingerprints(text, min(max(longest - 1, 0) // 8 * 8 + 8, WIDEST)) << bits | numbers
        )
    prints.sort()
    parts = (prints[start : start + STRIDE + 1] >> bits for start in range(0, len(ids), STRIDE))
    pairs = np.flatnonzero(np.concatenate([part[1:] == part[:-1] for part in parts]))
    found = np.zeros(len(ids), bool)
    found[prints[np.r_[pairs, pairs + 1]] % (np.uint64(1) << bits)] = True
    rows = np.flatnonzero(found)
    return rows[~ids[rows].text.str.fullmatch(f"(?i:{BLANK})")]


def _fingerprints(text: pa.Array, width: int) -> np.ndarray:
    """Equal for equal texts: a mix of their last bytes, eight at a time."""
    if width == WIDEST:
        text = pc.binary_slice(text.view(pa.large_binary()), -width, 2**31).view(pa.large_string())
    words = np.frombuffer(pc.ascii_rpad(text, width).buffers()[2], np.uint64, width // 8 * len(text))
    mixed = np.zeros(len(text), np.uint64)
    for word in words.reshape(len(text), -1).T:
        mixed ^= word
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return mixed
