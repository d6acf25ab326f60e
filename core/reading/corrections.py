"""What a user can say about a file, where the file does not say it or was read wrongly."""

import json
from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Any, Literal, Self

from pydantic import Field, StrictBool, field_validator

from ..domain.metric import Goal
from ..domain.split import ANY_SPLIT, shares_in
from ..domain.validation import Checked
from ..wording import quoted
from .roles import REPEATABLE, ROLES


class Rows(StrEnum):
    """What a dated row holds."""

    DAILY = auto()
    CUMULATIVE = auto()


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class BlankSegment(StrEnum):
    """What a row with an empty segment holds."""

    TOTAL = auto()
    UNKNOWN = auto()


class Ids(StrEnum):
    """How the ids of two tables are matched."""

    LOOSE = auto()  # 007 is 7
    EXACT = auto()


class Corrections(Checked):
    """The options of `read`, which documents them. Whatever is left empty is worked out from the file.

    `parse`, `updated` and `from_json` raise a ValueError whose message is fit to show a user.
    """

    mapping: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    control: str | None = None
    rows: Rows | None = None
    split: str | None = None
    goal: Goal | dict[str, Goal] | None = None  # for all metrics but guardrails, or by metric
    ended: StrictBool | None = None
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None
    blank_segment: BlankSegment | None = None
    ids: Ids | None = None

    @property
    def shares(self) -> tuple[float, ...]:
        """The planned split as numbers, the control's first."""
        return shares_in(self.split or ANY_SPLIT)

    def to_json(self) -> str:
        """The form in which they are stored."""
        unsaid = {name for name in ("blank_segment", "ids") if getattr(self, name) is None}
        return json.dumps(self.model_dump(mode="json", exclude=unsaid), sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.parse(json.loads(text))

    @field_validator("mapping", mode="before")
    @classmethod
    def _check_mapping(cls, mapping: Any) -> dict[str, tuple[str, ...]]:
        if not isinstance(mapping, Mapping | None):
            raise ValueError("The mapping must give a column for each role, such as {'variant': 'Group'}.")
        checked = {str(role): _columns(role, given) for role, given in (mapping or {}).items()}
        return {role: columns for role, columns in checked.items() if columns}

    @field_validator("control", mode="before")
    @classmethod
    def _check_control(cls, control: Any) -> Any:
        if control is not None and not _is_name(control):
            raise ValueError("The control must be the name of a variant.")
        return control

    @field_validator("split", mode="before")
    @classmethod
    def _check_split(cls, split: Any) -> Any:
        if split is not None:
            shares_in(str(split))
        return split

    @field_validator("goal", mode="before")
    @classmethod
    def _check_goal(cls, goal: Any) -> Any:
        if goal is None or goal == {}:
            return None
        goals = goal.values() if isinstance(goal, Mapping) else [goal]
        if not all(each in list(Goal) for each in goals):
            raise ValueError("The goal must be higher or lower.")
        return goal


def _columns(role: object, given: object) -> tuple[str, ...]:
    columns = tuple(given) if isinstance(given, list | tuple) else (given,)
    if role not in ROLES:
        raise ValueError(f"{quoted(str(role))} is not a role. Use one of: {', '.join(ROLES)}.")
    if not all(map(_is_name, columns)):
        raise ValueError(f"The role {role} needs the name of a column.")
    if len(columns) > 1 and role not in REPEATABLE:
        raise ValueError(f"Only one column can be the {role}.")
    return columns


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
