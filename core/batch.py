"""Typed records whose fields are arrays, so that a whole portfolio is worked on at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np
from typing_extensions import TypeAliasType

T = TypeVar("T")
# A field of a `Batch`: an array of T, or one T once a single row has been picked.
Each = TypeAliasType("Each", Any, type_params=(T,))


@dataclass(frozen=True, eq=False)
class Batch:
    """Equally long arrays, or other batches. `batch[rows]` picks rows, and `batch[3]` gives one row's plain values."""

    def _columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(**{name: column[rows] for name, column in self._columns().items()})

    @classmethod
    def merged(cls, parts: Sequence[Self], rows: Sequence[np.ndarray]) -> Self:
        """One batch in which each part stands at its own rows. Together, those are all the rows."""
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(rows))

        def column(name: str) -> Any:
            pieces = [getattr(part, name) for part in parts]
            if isinstance(pieces[0], Batch):
                return pieces[0].merged(pieces, rows)
            return np.concatenate(pieces)[order]

        return cls(**{field.name: column(field.name) for field in fields(cls)})
