"""Which column plays which role, judged by its name and then by its values."""

import re

import numpy as np

from ...models import MODELS
from ...wording import listed, quoted
from ..cells import Roles, Table
from ..problems import Ambiguity, Refusal
from ..questions import Unclear
from ..roles import AMOUNTS, KEYS, OUTCOME_ROLES, SIZE_ROLES, SPREADS
from ..tables.finding import BLOCK
from ..values.numbers import digits, percent
from ..values.words import FLAGGED, UNFLAGGED, meanings
from ..vocabulary import SIZES, has, is_exact, meaning, normal
from .keys import find_experiments, find_keys
from .people import is_people, person_columns
from .profiles import Profile

AS_NAMED = (
    *("cumulative", "any_split", "status", "owner", "description"),
    *("nonzero", "largest", "crossovers", "prior_alpha", "prior_beta"),
)


def guess(table: Table, given: Roles, *, vendor: bool = False) -> tuple[Roles, Refusal | None]:
    """Fill in the roles that the user and the layout left open, and say if they are not enough.

    A table of people has the role `outcome`. A lone table needs a `variant`, but one of several may do without.
    """
    profile, doubt = Profile(table, given), None
    _names(profile)
    if people := is_people(profile):
        person_columns(profile)
    else:
        _sizes(profile)
        _outcomes(profile)
        doubt = find_keys(profile, vendor) or (None if vendor else find_experiments(profile))
    _attributes(profile, people)
    return profile.roles, _missing(profile, people) or doubt


def hunches(table: Table, roles: Roles) -> Roles:
    """Something for a user to start from: the first names are variants, and the largest counts are visitors."""
    profile = Profile(table, roles)
    profile.give("variant", filter(profile.is_text, profile.best()), 1)
    numbers = filter(profile.is_number, profile.best("", *AMOUNTS))
    numbers_by_size = sorted(
        numbers, key=lambda name: -np.median(np.nan_to_num(digits(profile.sample[name]), posinf=0))
    )
    if not profile.has("user", "outcome", *SIZE_ROLES):
        profile.give("visitors", numbers_by_size, 1)
    if not profile.has(*OUTCOME_ROLES):
        role = "outcome" if profile.has("user") else "conversions"
        profile.give(role, (name for name in numbers_by_size if name in profile.free()), 1)
    return profile.roles


def lacks(table: Table, things: list[str]) -> Refusal:
    problem = f"No column was recognised for {', nor for '.join(things)}. The columns are {listed(table.columns, 12)}."
    return Ambiguity(problem, Unclear.MAPPING)


def _names(profile: Profile) -> None:
    named = profile.best("variant") or list(filter(is_exact, profile.free("variant")))
    named.sort(key=lambda name: not is_exact(name) and profile.sample[name].distinct < 2)
    if named and meaning(named[0]).rank >= meaning("group").rank:
        named.sort(key=lambda name: not profile.has_control(name))
    profile.give("variant", named, 1)
    if not profile.has("variant"):
        text = list(filter(profile.is_text, profile.best("", "label", "either")))
        others = (*profile.best("experiment", "control"), *text, *profile.best("segment"))
        profile.give("variant", filter(profile.has_control, others), 1)
        profile.give("variant", profile.best("label") or profile.best("either") or text * (len(text) == 1), 1)

    either = sorted(profile.best("either"), key=lambda name: name == BLOCK)
    profile.give("experiment", profile.best("experiment") or either, 1)
    metrics = profile.best("metric")
    profile.give("metric", (name for name in metrics if "metric" in normal(name) or profile.is_text(name)), 1)
    for name in profile.best("date", "day"):
        if profile.is_date(name) or (normal(name) == "date" and not profile.is_number(name)):
            profile.give("date", [name])
        elif profile.is_numbered(name) and (meaning(name).role == "day" or normal(name) == "date"):
            profile.give("day", [name])


def _amounts(profile: Profile, *roles: str) -> list[str]:
    """A column under the contract's own name counts even if its cells are wrong, so that they are reported."""
    return [name for name in profile.free(*roles) if is_exact(name) or profile.is_number(name)]


def _sizes(profile: Profile) -> None:
    for role in SIZE_ROLES:
        profile.give(role, (name for name in profile.best(role) if name in _amounts(profile, role)), 1)
    if not profile.has(*SIZE_ROLES):
        profile.give("failures", _amounts(profile, "failures"), 1)
    if not profile.has(*SIZE_ROLES, "failures"):
        mixed = [name for name in _amounts(profile, "conversions") if re.fullmatch(has("|".join(SIZES)), normal(name))]
        bare = [name for name in _amounts(profile, "total", "user") if normal(name) in ("total", "user", "visitor")]
        profile.give("visitors", [*mixed, *bare, *_amounts(profile, "visitors")], 1)
        steps = _amounts(profile, "conversions")
        clicks = [name for name in steps if "clicks" in normal(name)]
        if len(clicks) == 1 and any("conver" in normal(name) for name in steps):  # the visitors of an ad's page
            profile.give("visitors", clicks)


def _outcomes(profile: Profile) -> None:
    """Counts come first. A rate, a bare mean or a column of unknown name is used only for want of them."""
    if profile.has("outcome"):
        profile.roles["conversions"] = [*profile.given("conversions"), *profile.roles.pop("outcome")]
    for role in SPREADS:
        profile.give(role, _amounts(profile, role))
    if profile.has(*OUTCOME_ROLES):
        return
    named = [name for name in profile.free() if name in profile.table.funnel] or _amounts(
        profile, "conversions", "events"
    )
    rates = [name for name in named if _is_rate(profile, name)]
    counts = [name for name in named if name not in rates]
    if profile.has("visitors", "failures"):
        profile.give("conversions", (name for name in counts if meaning(name).role != "events"))
    profile.give("events", (name for name in counts if name in profile.free()))
    if not profile.has("visitors"):
        return

    spread = profile.has(*SPREADS)
    profile.give("total", _amounts(profile, "total"))
    profile.give("mean", (name for name in _amounts(profile, "mean") if spread or is_exact(name)))
    if all(profile.table[name].blank.all() for name in counts):
        profile.give("rate", (name for name in profile.free() if name in rates or name in _amounts(profile, "rate")))
    if not profile.has(*OUTCOME_ROLES):
        profile.give("mean", _amounts(profile, "mean"))
    if not profile.has(*OUTCOME_ROLES):
        unknown = [name for name in _amounts(profile, "") if not re.fullmatch(r"column \d+", normal(name))]
        profile.give(
            "mean" if spread else "conversions", (name for name in unknown if spread or _is_count(profile, name))
        )


def _is_rate(profile: Profile, name: str) -> bool:
    """An outcome's name over cells such as 4.9% or 0.049, or "Conversion" over 4.9."""
    fraction = r"0?[.,]\d*[1-9]\d*|0" if normal(name) != "conversion" else r"\d*[.,](?:\d\d?|\d{4,})|0[.,]\d+"
    cells = profile.sample[name]
    return profile.share(name, percent) > 0.5 or bool(
        cells.matches(f"|{fraction}").all() and cells.matches(r".*[.,]0*[1-9].*").any()
    )


def _is_count(profile: Profile, name: str) -> bool:
    column, visitors = profile.sample[name], profile.sample[profile.roles["visitors"][0]]
    whole = not column.matches(r".*(?:[.,]\d\d?|[.,]\d{4,}|%)|0[.,].*").any()
    return whole and not profile.is_serial(name) and float((digits(column) > digits(visitors)).mean()) < 0.1


def _attributes(profile: Profile, people: bool) -> None:
    for role in AS_NAMED:
        profile.give(role, profile.best(role), 1)
    profile.give(
        "model", (name for name in profile.best("model") if profile.sample[name].matches("|".join(MODELS)).any())
    )
    for role in ("goal", "role"):
        worded = (name for name in profile.best(role) if meanings(profile.sample[name], role).matches(r"\w+").any())
        profile.give(role, worded, 1)
    if not people:  # where "Goal" gives no direction, it names the metric
        profile.give("metric", (name for name in profile.best("goal") if is_exact(name) and profile.is_text(name)))
    flags = f"{FLAGGED}|{UNFLAGGED}"
    profile.give(
        "control",
        (name for name in profile.best("control") if is_exact(name) or profile.sample[name].matches(flags).all()),
        1,
    )
    shares = (name for name in profile.best("allocation") if is_exact(name) or (profile.is_number(name) and not people))
    profile.give("allocation", shares, 1)


def _missing(profile: Profile, people: bool) -> Refusal | None:
    table = profile.table
    for name in profile.given(*KEYS, *SIZE_ROLES, *OUTCOME_ROLES):
        if (twin := f"{name} (2)") in profile.stated:
            continue
        if twin in table.columns and not table[twin].text.equals(table[name].text):
            return Ambiguity(f"Two columns are named {quoted(name)}, and they differ.", Unclear.MAPPING, column=name)
    needs = {"conversions": ("visitors", "failures"), "events": SIZE_ROLES, "outcome": OUTCOME_ROLES}
    sized = all(profile.has(*needs.get(role, ("visitors",))) for role in OUTCOME_ROLES if profile.has(role))
    lacking = {
        "the visitors": not people and not (sized and profile.has(*SIZE_ROLES, "failures")),
        "the conversions or another outcome": not profile.has(*OUTCOME_ROLES),
    }
    things = [thing for thing, lacked in lacking.items() if lacked]
    return lacks(table, ["the variant"] * (not profile.has("variant")) + things) if things else None
