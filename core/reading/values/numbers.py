"""Numbers as people write them. A blank becomes NaN, and anything else that is not a number becomes infinity."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...wording import quoted
from ..cells import Column, Table, fold
from ..problems import Ambiguity
from ..questions import Unclear

BLANK = r"|[-–—.]+|n/?a|nan|nat|null|none|<na>|\\n|\(?(?:blank|empty|not set)\)?|#[a-z/0 ]+[!?]?"
TRUE = r"(?:true|t|yes|y|1|1[.,]0+|wahr|ja|vrai|oui|verdadero|si\pM?|sim|converted|success|✓|✔)\.?"
FALSE = r"(?:false|f|no|n|0|0[.,]0+|falsch|nein|faux|non|falso|na\pM?o|not[ _]converted|failure|✗|✘)\.?"
CURRENCY = r"(?:[a-z]{1,2}\$|\p{Sc}|usd|eur|gbp|chf|jpy|cad|aud|inr|brl|sek|nok|dkk|pln|czk|kr\.?|zł|円)"
# A mark with three digits after it, which may part thousands or decimals.
EITHER = r"-?[1-9][0-9]{0,2}[.,][0-9]{3}"
OTHER = {".": ",", ",": "."}


def _shape(decimal: str) -> str:
    point, mark = f"[{decimal}]", f"[{OTHER[decimal]} '’_]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{{3}}"
    return rf"-?(?:(?:[0-9]+|{grouped})(?:{point}[0-9]*)?|{point}[0-9]+)(?:e[-+]?[0-9]+)?"


def _bare(values: pd.Index) -> pd.Index:
    """Without signs of money or percent, and with a plain minus."""
    plain = values.str.fullmatch(r"[-0-9.,]*")
    if plain.all():
        return values
    if plain.any():
        mixed = values.array.copy()
        mixed[~plain] = _bare(values[~plain]).array
        return pd.Index(mixed)
    text = fold(values).str.replace("−", "-").str.replace(r"^(?:'|=\"|\+)|\"$|\s*\([0-9.,]+ ?%\)$", "", regex=True)
    text = text.str.replace(rf"^(\(?-?)\s*{CURRENCY}\s*", r"\1", regex=True)
    text = text.str.replace(rf"\s*(?:{CURRENCY}|%)$", "", regex=True)
    return text.str.replace(r"^\(([0-9].*)\)$", r"-\1", regex=True)


def numeric(column: Column) -> np.ndarray:
    """Which cells are numbers under either decimal mark."""
    return _bare(column.values).str.fullmatch(f"{_shape('.')}|{_shape(',')}")[column.codes]


def digits(column: Column) -> np.ndarray:
    """Whole numbers, whatever marks group their thousands."""
    return parse(Column(column.values.str.replace(r"[^0-9]", "", regex=True), column.codes))


def percent(column: Column) -> np.ndarray:
    return column.matches(r"[^(]*[%％]")


def truth(column: Column) -> np.ndarray:
    """1 for yes, 0 for no, and NaN for anything else."""
    words = fold(column.values)
    return np.select([words.str.fullmatch(TRUE), words.str.fullmatch(FALSE)], [1.0, 0.0], np.nan)[column.codes]


def parse(column: Column, decimal: str = ".") -> np.ndarray:
    values = _parse(column, decimal)
    return np.where(np.abs(values) > 1e100, np.inf, values)  # so that no sum or square overflows


def _parse(column: Column, decimal: str) -> np.ndarray:
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            return pa.array(column.text).cast(pa.float64()).to_numpy()
    text = _bare(column.values)
    valid = text.str.fullmatch(_shape(decimal))
    digits = text[valid]
    if digits.str.contains(r"[^-+0-9.e]" if decimal == "." else r"[^0-9]").any():
        digits = digits.str.replace(f"[{OTHER[decimal]} '’_]", "", regex=True).str.replace(",", ".")
    values = np.full(len(text), np.inf)
    values[valid] = pa.array(digits).cast(pa.float64()).to_numpy()
    values[np.flatnonzero(~valid)[fold(column.values[~valid]).str.fullmatch(BLANK)]] = np.nan
    values[column.values.str.endswith(("%", "％"))] /= 100
    return values[column.codes]


@dataclass(frozen=True)
class Evidence:
    """What a column's cells show about its decimal mark."""

    votes: int  # positive for a point, negative for a comma
    doubtful: Column  # the cells that could be read either way
    ungrouped: bool  # thousands are written without a mark

    @classmethod
    def of(cls, column: Column) -> "Evidence":
        column = column.compact()
        text = _bare(column.values)
        signed = column.values.str.endswith("%")
        either = text.str.fullmatch(EITHER)
        point, comma = (
            np.where(either, signed & text.str.contains(mark, regex=False), text.str.fullmatch(_shape(mark)))
            for mark in ".,"
        )
        doubtful = Column(text, column.codes[(either & ~signed)[column.codes]])
        votes = point[column.codes].sum() - comma[column.codes].sum()
        return cls(int(votes), doubtful, text.str.match(r"-?[0-9]{4}").any())

    @property
    def mark(self) -> str:
        """The usual mark in the doubtful cells."""
        return "." if self.doubtful.matches(r".*\..*").mean() > 0.5 else ","

    @property
    def groups_thousands(self) -> bool:
        """People come whole, so their mark parts thousands, unless the column is padded with decimal zeros."""
        padded = self.votes and self.ungrouped and self.doubtful.matches(".*000").all()
        return len(self.doubtful) > 0 and not padded


class Numbers:
    """Reads a table's numbers, settling each column's decimal mark from the column, or else from its neighbours."""

    def __init__(self, table: Table, names: Collection[str], people: Collection[str] = (), decimal: str | None = None):
        """`names` are the columns that hold numbers, and `people` those of them that count whole people."""
        self.table, self.people, self.decimal = table, people, decimal
        seen = table if len(table) < 100_000 else table.sample
        self.evidence = {name: Evidence.of(seen[name]) for name in {*names, *people}}

    def read(self, name: str, *, count: bool = False) -> np.ndarray:
        column = self.table[name]
        values = parse(column, self.mark(name, count=count))
        return np.where(percent(column), np.inf, values) if count else values

    def mark(self, name: str, *, count: bool = False) -> str:
        """The column's decimal mark."""
        if self.decimal:
            return self.decimal
        own = self.evidence[name]
        if own.votes and not (count and len(own.doubtful)):
            return _favoured(own.votes)
        mark = self._by_people(name) or self._by_neighbours() or self._by_custom(own, count=count)
        if not mark:
            raise self._ambiguity(name)
        return mark

    def _by_people(self, name: str) -> str | None:
        """Whichever mark does not part the thousands in a count of people."""
        grouped = self._grouped_people()
        if not grouped:
            return None
        first = self.evidence[grouped[0]]
        if self.table.separator == "," and first.doubtful.matches(r".*\.000").all():
            return None
        return OTHER[(self.evidence[name] if name in grouped else first).mark]

    def _by_neighbours(self) -> str | None:
        votes = sum(each.votes for each in self.evidence.values())
        is_a_slip = votes == -1 and self.table.separator == ","
        return _favoured(votes) if votes and not is_a_slip else None

    def _by_custom(self, own: Evidence, *, count: bool) -> str | None:
        """Counts are whole, and a file parted by semicolons has decimal commas."""
        if not len(own.doubtful):
            return "."
        usual = "," if self.table.separator == ";" else "."
        ungrouped = any(each.ungrouped for each in self.evidence.values())
        if count:
            parts_thousands = not self._grouped_people() and (own.mark != usual or not ungrouped)
            return OTHER[own.mark] if parts_thousands else None
        if self.table.separator in (",", "") or own.mark == usual:
            return usual
        return "." if ungrouped and own.mark == "." else None

    def _ambiguity(self, name: str) -> Ambiguity:
        cell = self.evidence[name].doubtful.at(0)
        line = int(self.table.lines[np.argmax(self.table[name].matches(f".*{cell}.*"))])
        thousands = cell.replace(".", "").replace(",", "")
        problem = f"{quoted(cell)} could mean {thousands}, or a number with three decimals."
        return Ambiguity(problem, Unclear.DECIMAL, line, name)

    def _grouped_people(self) -> list[str]:
        return [name for name in self.people if self.evidence[name].groups_thousands]


def _favoured(votes: int) -> str:
    return "." if votes > 0 else ","
