"""How each outcome is counted. It goes by roles and headings alone, so that files and warehouses agree."""

from collections.abc import Collection
from typing import NamedTuple

from ....domain.forms import Form
from ....people.kinds import Kind
from ...cells import Roles
from ...roles import ColumnRole, columns_of, models_of
from ...vocabulary import reads
from .headings import (
    MONEY,
    PERSON,
    is_assignment_time,
    is_event_time,
    is_id_of,
    is_place,
    kind_of,
    same_action,
    says,
    timed_action,
)

RATE_SIZES = tuple(model.size_column for model in models_of(ColumnRole.EVENTS))  # what events can be counted over
# Where a user names an outcome by one of these roles, the role says what the heading otherwise would.
STATED_KINDS = {
    ColumnRole.CONVERSIONS: Kind.UNKNOWN,
    ColumnRole.TOTAL: Kind.TOTAL,
    ColumnRole.MEAN: Kind.READING,
    ColumnRole.RATE: Kind.READING,
}
BUYING = r"(?:conver|purchas|order|transact)\w*|bought|paid"
BOUGHT = r"(?:(?:is|has|did|made) )?(?:converted|conversion|purchased?|bought|ordered|paid|donated|buyer)(?: flag)?"


class Measure(NamedTuple):
    """The columns that make one metric."""

    column: str
    kind: Kind
    size_role: str | None = None  # for a rate, the role of the column that it is counted over
    time: str | None = None  # the column that says when it happened, if the time of assignment is known too
    given: str | None = None  # for money, the column that says whether the person bought at all
    word: str | None = None  # in a column of words, the one that counts as a yes
    times: bool = False  # these three are as in a `Form`
    cap: float | None = None
    window_days: float | None = None

    @property
    def form(self) -> Form:
        return Form(self.word or self.column, self.times, self.cap, self.window_days)

    @property
    def name(self) -> str:
        return self.form.name

    @property
    def is_part(self) -> bool:
        return self.name != self.form.of

    @property
    def is_shown(self) -> bool:
        """Whether it is a metric with no set-up."""
        return not self.is_part and self.kind is not Kind.EARLIER


def may_date_an_outcome(name: str) -> bool:
    return bool(timed_action(name)) or is_event_time(name)


def measures(roles: Roles, header: Collection[str], times: Collection[str]) -> list[Measure]:
    """One for each column of outcomes or of history.

    Args:
        roles: The table's roles.
        header: All of its columns.
        times: Those that hold dates, and for which `may_date_an_outcome` holds.
    """
    kinds = {name: kind for role, kind in STATED_KINDS.items() for name in roles.get(role, [])}
    kinds |= {name: kind_of(name) for name in roles.get(ColumnRole.OUTCOME, [])}
    if any(map(is_place, roles.get(ColumnRole.USER, []))):  # a shop's weeks add up, but its customers are averaged
        has_people = any(is_id_of(name, PERSON) for name in header)
        kinds |= {name: Kind.AVERAGE for name, kind in kinds.items() if has_people or kind is not Kind.TOTAL}

    assigned = any(map(is_assignment_time, roles.get(ColumnRole.DATE, [])))
    usable = [name for name in times if assigned and name not in roles.get(ColumnRole.IGNORE, [])]
    bought = next((name for name in kinds if reads(name, BOUGHT)), None)
    size_role = next((role for role in RATE_SIZES if role in roles), None)
    rates = [Measure(name, Kind.TOTAL, size_role) for name in columns_of(roles, ColumnRole.EVENTS)]
    values = [
        Measure(name, kind, time=_time_of(name, usable), given=bought if _is_spent(name) and name != bought else None)
        for name, kind in kinds.items()
    ]
    return rates + values + [Measure(name, Kind.EARLIER) for name in columns_of(roles, ColumnRole.HISTORY)]


def _is_spent(name: str) -> bool:
    return says(name, f"{MONEY}|value") and kind_of(name) is not Kind.READING


def _time_of(outcome: str, times: list[str]) -> str | None:
    """`converted_at` dates `converted`, and also the money that came with it."""
    if outcome in times:
        return outcome
    actions = {name: action for name in times if (action := timed_action(name)) and not says(action, "first")}
    own = [name for name, action in actions.items() if same_action(action, outcome)]
    buying = [name for name, action in actions.items() if says(action, BUYING)]
    is_bought = says(outcome, MONEY) or reads(outcome, BOUGHT)
    bought_at = buying if is_bought and len(buying) == 1 else []
    return next(iter([*own, *bought_at, *filter(is_event_time, times)]), None)
