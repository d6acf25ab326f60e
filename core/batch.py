"""Typed records whose fields are arrays, so that a whole portfolio is worked on at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np
from typing_extensions import TypeAliasType

T = TypeVar("T")
# A field of a `Batch`: an array of T, or one T once a single row has been picked.
Each = TypeAliasType("Each", Any, type_params=(T,))

NONE = -1  # in place of a row, where there is none


@dataclass(frozen=True, eq=False)
class Batch:
    """Equally long arrays, or other batches. `batch[rows]` picks rows, and `batch[3]` is one row's plain values."""

    @classmethod
    def blank(cls, length: int) -> Self:
        """Rows that hold each field's default."""
        columns: dict[str, Any] = {}
        for field in fields(cls):
            kind = field.type
            if isinstance(kind, type) and issubclass(kind, Batch):
                columns[field.name] = kind.blank(length)
            else:
                columns[field.name] = np.full(length, field.default)
        return cls(**columns)

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        """The rows of each in turn."""
        columns: dict[str, Any] = {}
        for name in cls.__dataclass_fields__:
            own = [getattr(part, name) for part in parts]
            columns[name] = own[0].joined(*own) if isinstance(own[0], Batch) else np.concatenate(own)
        return cls(**columns)

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self.__dataclass_fields__))))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(**{name: getattr(self, name)[rows] for name in self.__dataclass_fields__})

    def __setitem__(self, rows: Any, part: Self) -> None:
        """Fill in rows of a batch that is still being built."""
        for name in self.__dataclass_fields__:
            getattr(self, name)[rows] = getattr(part, name)


def choose(cases: Sequence[tuple[Any, T]], otherwise: T) -> Each[T]:
    """For each row, the value of the first case whose condition holds. Unlike `np.select`, it keeps enums."""
    conditions, values = zip(*cases, strict=True)
    return np.array([*values, otherwise], object)[np.select(conditions, range(len(values)), len(values))]
