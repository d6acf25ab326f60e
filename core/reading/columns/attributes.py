"""The columns that describe an experiment, a metric or a variant."""

from ...models import MODELS
from ..roles import ColumnRole
from ..values.words import FLAGGED, UNFLAGGED, meanings
from ..vocabulary import is_exact
from .profiles import Profile

# Roles that go by the heading alone.
AS_NAMED = (
    ColumnRole.CUMULATIVE,
    "any_split",
    ColumnRole.STATUS,
    ColumnRole.OWNER,
    ColumnRole.DESCRIPTION,
    "nonzero",
    "largest",
    "crossovers",
    "order_count",
    "size_unit",
    "may_repeat",
    "prior_alpha",
    "prior_beta",
)


def find_attributes(profile: Profile, *, people: bool) -> None:
    for role in AS_NAMED:
        profile.give(role, profile.best(role), 1)
    cells = profile.sample

    models = (name for name in profile.best(ColumnRole.MODEL) if cells[name].matches("|".join(MODELS)).any())
    profile.give(ColumnRole.MODEL, models)
    for role in (ColumnRole.GOAL, ColumnRole.ROLE):
        profile.give(
            role, (name for name in profile.best(role) if meanings(cells[name], role).matches(r"\w+").any()), 1
        )
    if not people:  # where "Goal" gives no direction, it names the metric
        profile.give(ColumnRole.METRIC, filter(profile.is_text, filter(is_exact, profile.best(ColumnRole.GOAL))))

    def is_flag(name: str) -> bool:
        return is_exact(name) or bool(cells[name].matches(f"{FLAGGED}|{UNFLAGGED}").all())

    def is_share(name: str) -> bool:
        return is_exact(name) or (profile.is_number(name) and not people)  # a person's weight is no share of traffic

    profile.give(ColumnRole.CONTROL, filter(is_flag, profile.best(ColumnRole.CONTROL)), 1)
    profile.give(ColumnRole.ALLOCATION, filter(is_share, profile.best(ColumnRole.ALLOCATION)), 1)
