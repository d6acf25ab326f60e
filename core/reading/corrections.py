"""What a user can say about a file, where the file does not say it or was read wrongly."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..domain.counts import COLUMNS

# Counts columns, the other ways to give a mean or a count, and the roles of a file with one row a person.
ROLES = (*COLUMNS, "variance", "stderr", "total", "sum_squares", "rate", "failures", "user", "outcome", "ignore")
OUTCOME_ROLES = ("conversions", "rate", "events", "mean", "total", "outcome")
REPEATABLE = (
    *OUTCOME_ROLES,
    "sd",
    "variance",
    "stderr",
    "sum_squares",
    "experiment",
    "metric",
    "variant",
    "segment",
    "ignore",
)
CHOICES = {
    "rows": ("daily", "cumulative"),
    "decimal": (".", ","),
    "dates": ("day-first", "month-first"),
    "ended": (True, False),
}
SHARE = r"\s*\d{1,9}(?:\.\d{1,9})?\s*%?\s*"


@dataclass(frozen=True)
class Corrections:
    """The options of `read`. Whatever is left empty is worked out from the file."""

    mapping: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    control: str | None = None
    rows: str | None = None
    split: str | None = None
    goal: str | Mapping[str, str] | None = None  # for all metrics but guardrails, or by metric
    ended: bool | None = None
    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "mapping", _tidy(self.mapping or {}))
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise ValueError(f"{name} must be {allowed[0]!r} or {allowed[1]!r}, not {value!r}.")
        if isinstance(self.goal, Mapping):
            object.__setattr__(self, "goal", dict(self.goal) or None)
        for goal in self.goal.values() if isinstance(self.goal, Mapping) else [self.goal]:
            if goal not in (None, "higher", "lower"):
                raise ValueError(f"goal must be 'higher' or 'lower', not {goal!r}.")
        if self.control is not None and not (isinstance(self.control, str) and self.control.strip()):
            raise ValueError(f"control must be the name of a variant, not {self.control!r}.")
        if self.split not in (None, "any") and not (self.shares and all(self.shares)):
            raise ValueError(f"split must be 'any' or positive shares such as 90/10, not {self.split!r}.")

    def __hash__(self) -> int:
        return hash(self.to_json())

    @property
    def shares(self) -> tuple[float, ...]:
        """The planned split as numbers, the control's first."""
        if not isinstance(self.split, str) or not re.fullmatch(f"{SHARE}(?:[/:]{SHARE})+", self.split):
            return ()
        return tuple(map(float, re.findall(r"[\d.]+", self.split)))

    def updated(self, changes: Mapping[str, Any]) -> "Corrections":
        return replace(self, **changes)

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> "Corrections":
        return cls(**json.loads(text))


def _tidy(mapping: Mapping[str, str | Sequence[str]]) -> dict[str, tuple[str, ...]]:
    if not isinstance(mapping, Mapping):
        raise ValueError("mapping must be a dictionary of roles and columns, such as {'variant': 'Group'}.")
    tidy = {}
    for role, given in mapping.items():
        columns = tuple(given) if isinstance(given, list | tuple) else (given,)
        if role not in ROLES:
            raise ValueError(f"{role!r} is not a role. Use one of: {', '.join(ROLES)}.")
        if not all(isinstance(column, str) and column.strip() for column in columns):
            raise ValueError(f"The role {role} needs the name of a column, not {given!r}.")
        if len(columns) > 1 and role not in REPEATABLE:
            raise ValueError(f"Only one column can be the {role}.")
        if columns:
            tidy[role] = columns
    return tidy
