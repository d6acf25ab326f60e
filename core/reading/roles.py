"""Which column plays which role, judged by its name and then by its values."""

import re
from collections.abc import Callable

import numpy as np

from .attributes import FLAGGED, UNFLAGGED, meanings
from .cells import Column, Table, group, repeats
from .controls import likeness
from .corrections import OUTCOME_ROLES
from .dates import dated
from .numbers import BLANK, numeric, parse, percent, truth
from .outcomes import SPREADS
from .problems import MAX_VARIANTS, QUESTIONS, Refusal, listed, quote
from .tables import BLOCK
from .vendors import Roles
from .words import SIZES, TOTAL, has, meaning, normal

KEYS = ("experiment", "metric", "variant", "segment", "date", "day")
SIZE_ROLES = ("visitors", "exposure", "total_time")
AS_NAMED = (
    "model",
    "cumulative",
    "any_split",
    "status",
    "owner",
    "description",
    "nonzero",
    "largest",
    "crossovers",
    "prior_alpha",
    "prior_beta",
)
# Facts about a person that were true before the experiment.
TRAITS = has(
    r"age|sex|male|female|mobile|desktop|new|returning|zip|postcode|lat|lon|tenure|day|version|number|no \w+|exposed|treated|is \w+ user"
)


class Guess:
    """Fills in the roles that the user and the layout left open. `doubt` is set if they are not enough."""

    def __init__(self, table: Table, given: Roles):
        self.table, self.roles = table, {role: list(names) for role, names in given.items()}
        self.doubt: Refusal | None = None
        sample = table.sample
        totals = np.any([column.matches(TOTAL) for column in sample.columns.values()], axis=0)
        self.sample = sample.without(totals) if totals.mean() < 0.2 or len(sample) < 20 and not totals.all() else sample
        self.outcomes_given = any(role in given for role in OUTCOME_ROLES)

        self._names()
        self.people = self._is_people()
        if self.people:
            self._person_columns()
        else:
            self._amounts()
            self._other_keys()
        self._attributes()
        self.doubt = self._missing() or self.doubt

    def free(self, *roles: str) -> list[str]:
        """Columns that have no role yet and whose names suggest one of these, in the file's order."""
        used = {name for names in self.roles.values() for name in names}
        return [name for name in self.table.columns if name not in used and (not roles or meaning(name).role in roles)]

    def best(self, *roles: str) -> list[str]:
        """The same, without empty columns, and the likeliest first."""
        names = (name for name in self.free(*roles) if not self.table[name].blank.all())
        return sorted(names, key=lambda name: meaning(name).rank)

    def give(self, role: str, names: list[str]) -> None:
        if names and role not in self.roles:
            self.roles[role] = names

    def share(self, name: str, test: Callable[[Column], np.ndarray]) -> float:
        """Of a column's filled cells, the share that pass a test."""
        column = self.sample[name]
        filled = ~column.matches(BLANK)
        return float(test(column)[filled].mean()) if filled.any() else 0.0

    def is_number(self, name: str) -> bool:
        return self.share(name, numeric) >= 0.5

    def is_binary(self, name: str) -> bool:
        return self.share(name, lambda column: ~np.isnan(truth(column))) >= 0.98

    def is_date(self, name: str) -> bool:
        """Bare numbers are dates only in a column that is named like one."""
        named = meaning(name).role in ("date", "day", "period") or "date" in normal(name).split()
        return (named or not self.is_number(name)) and self.share(name, dated) >= 0.5

    def has_control(self, name: str) -> bool:
        column = self.sample[name].compact()
        return 1 < column.distinct <= MAX_VARIANTS and likeness(column.values).any()

    def _names(self) -> None:
        named = self.best("variant") or [name for name in self.free("variant") if meaning(name).rank == 0]
        named.sort(key=lambda name: meaning(name).rank > 0 and self.sample[name].distinct < 2)
        if named and meaning(named[0]).rank >= meaning("group").rank:
            named.sort(key=lambda name: not self.has_control(name))
        self.give("variant", named[:1])
        if "variant" not in self.roles:
            text = [
                name
                for name in self.best("", "label", "either")
                if not self.is_number(name) and not self.is_date(name) and not self.is_binary(name)
            ]
            likely = [
                name
                for name in (*self.best("experiment", "control"), *text, *self.best("segment"))
                if self.has_control(name)
            ]
            labels = self.best("label") or self.best("either")
            self.give("variant", (likely or labels or (text if len(text) == 1 else []))[:1])
        self.give(
            "experiment",
            (self.best("experiment") or [name for name in self.best("either") if name != BLOCK] or self.best("either"))[
                :1
            ],
        )
        self.give(
            "metric",
            [
                name
                for name in self.best("metric")
                if meaning(name).rank == 0 or "id" in normal(name) or not self.is_number(name)
            ][:1],
        )
        for name in self.best("date", "day"):
            if self.is_date(name) or (normal(name) == "date" and not self.is_number(name)):
                self.give("date", [name])
            elif self.is_number(name) and (meaning(name).role == "day" or normal(name) == "date"):
                self.give("day", [name])

    def _is_people(self) -> bool:
        if "user" in self.roles:
            return True
        if any(role in self.roles for role in SIZE_ROLES):
            return False
        sizes = [name for name in self.best(*SIZE_ROLES) if self.is_number(name)]
        if any(
            meaning(name).rank <= meaning("users").rank and not self.is_binary(name)
            for name in sizes
            if meaning(name).role == "visitors"
        ):
            return False
        key = self._key(self.sample, ("experiment", "metric", "variant"))
        rows_each = len(key) / len(np.unique(key))
        ids = self.best("user")
        if rows_each >= 2 and any(
            meaning(name).rank < meaning("id").rank and self.sample[name].distinct > 0.2 * len(key) for name in ids
        ):
            return True
        outcomes = [name for role in OUTCOME_ROLES for name in self.roles.get(role, [])] or self.best(
            "conversions", "total", ""
        )
        crowded = (
            len(key) / len(np.unique(self._key(self.sample, KEYS))) >= (10 if sizes else 2) or len(self.table) > 100_000
        )
        if any(self.is_binary(name) for name in outcomes):
            return (
                crowded
                or (not sizes and rows_each >= 2 and not all(map(self.is_number, outcomes)))
                or (bool(ids) and not sizes)
            )
        many = len(key) / len(np.unique(self._key(self.sample, KEYS))) >= 10 or len(self.table) > 100_000
        numbers = [name for name in outcomes if self.is_number(name)]
        return not sizes and (
            "outcome" in self.roles
            or bool(ids)
            or (many and (len(numbers) == 1 or any(meaning(name).role == "total" for name in numbers)))
        )

    def _person_columns(self) -> None:
        self.give("user", self.best("user")[:1])
        given = [name for role in OUTCOME_ROLES for name in self.roles.pop(role, [])]
        self.give("outcome", given)
        found = [
            name
            for name in self.free(
                "conversions", "total", "events", "mean", "visitors", "exposure", "total_time", "date", ""
            )
            if (self.is_binary(name) or self.is_number(name))
            and not self.is_date(name)
            and not self._counts_rows(name)
            and (meaning(name).role == "conversions" or not re.fullmatch(TRAITS, normal(name)))
        ]
        self.give("outcome", sorted(found, key=lambda name: meaning(name).role != "conversions"))
        few = (name for name in self.best("segment") if meaning(name).rank == 0 or not self.is_number(name))
        self.give("segment", [name for name in few if 1 < self.sample[name].distinct <= 12][:1])

    def _counts_rows(self, name: str) -> bool:
        """An index or an id under a name that does not say so: whole numbers that never repeat, in a tight range."""
        values = parse(self.sample[name])
        if meaning(name).role or not np.isfinite(values).all() or (values % 1).any():
            return False
        return len(np.unique(values)) == len(values) > 5 and (
            np.ptp(values) < 2 * len(self.table) or len(values) > 1000
        )

    def _amounts(self) -> None:
        def amounts(*roles: str) -> list[str]:
            return [name for name in self.free(*roles) if meaning(name).rank == 0 or self.is_number(name)]

        roles = self.roles
        if "outcome" in roles:
            roles["conversions"] = [*roles.get("conversions", []), *roles.pop("outcome")]
        for role in SIZE_ROLES:
            self.give(
                role, sorted(amounts(role), key=lambda name: (self.sample[name].blank.all(), meaning(name).rank))[:1]
            )
        if not any(role in roles for role in SIZE_ROLES):
            self.give("failures", amounts("failures")[:1])
            mixed = [name for name in amounts("conversions") if re.fullmatch(has("|".join(SIZES)), normal(name))]
            if "failures" not in roles:
                self.give(
                    "visitors",
                    (
                        mixed
                        or [name for name in amounts("total", "user") if normal(name) in ("total", "user", "visitor")]
                    )[:1],
                )
        for role in SPREADS:
            self.give(role, amounts(role))
        spread = any(role in roles for role in SPREADS)
        if self.outcomes_given:
            return
        counts = [name for name in amounts("conversions", "events") if name not in self.table.funnel]
        rates = [name for name in counts if self.share(name, percent) > 0.5]
        counts = [name for name in counts if name not in rates] + [
            name for name in self.table.funnel if name in self.free()
        ]
        per_person = "visitors" in roles or "failures" in roles
        self.give("conversions", [name for name in counts if per_person and meaning(name).role != "events"])
        self.give("events", [name for name in counts if name in self.free()])
        if "visitors" not in roles:
            return
        self.give("total", amounts("total"))
        self.give("mean", [name for name in amounts("mean") if spread or meaning(name).rank == 0])
        if not counts:
            self.give("rate", [name for name in self.free() if name in rates or name in amounts("rate")])
        if not any(role in roles for role in OUTCOME_ROLES):
            self.give("mean", amounts("mean"))
        if not any(role in roles for role in OUTCOME_ROLES):
            unknown = [name for name in amounts("", "visitors") if not re.fullmatch(r"column \d+", normal(name))]
            self.give(
                "mean" if spread else "conversions", [name for name in unknown if spread or self._within_visitors(name)]
            )

    def _within_visitors(self, name: str) -> bool:
        """Whole numbers, below the visitors. Marks are dropped, since the decimal mark is not settled yet."""
        column, visitors = self.sample[name], self.sample[self.roles["visitors"][0]]
        if meaning(name).role or self._counts_rows(name) or column.matches(r".*(?:[.,]\d\d?|%)").any():
            return False
        own, most = (
            parse(Column(each.values.str.replace(r"\D", "", regex=True), each.codes)) for each in (column, visitors)
        )
        return (own > most).mean() < 0.1

    def _key(self, table: Table, roles: tuple[str, ...], *more: str) -> np.ndarray:
        names = [*(name for role in roles for name in self.roles.get(role, [])), *more]
        return group(np.zeros(len(table), int), *(table[name].carried_down().folded.codes for name in names))

    def _other_keys(self) -> None:
        """Where a variant has several rows, find the columns that tell them apart."""
        self.give("segment", [name for name in self.best("segment") if meaning(name).rank == 0])
        if "variant" not in self.roles and "date" not in self.roles:
            return
        clashes = int(repeats(self._key(self.table, KEYS)).sum())
        others = [
            name
            for name in self.best()
            if meaning(name).role in ("segment", "period")
            or "id" in normal(name).split()
            or not self.is_number(name)
            or self.is_date(name)
        ]
        for name in sorted(others, key=lambda name: not self.is_date(name))[:30]:
            if not clashes:
                return
            left = int(repeats(self._key(self.table, KEYS, name)).sum())
            if left < clashes and (role := self._telling_role(name, (clashes - left) / len(self.table))):
                self.roles.setdefault(role, []).append(name)
                clashes = left

    def _telling_role(self, name: str, share: float) -> str | None:
        """The role of a column that tells apart this share of the rows."""
        role, words = meaning(name).role, normal(name).split()
        undated = "date" not in self.roles and "day" not in self.roles
        if self.is_date(name):
            return "date" if undated else None
        if role in ("variant", "experiment") and "id" in words:
            return role
        if role == "segment" or "hour" in words:
            return "segment"
        if "week" in words and undated and self.is_number(name):
            return "day"
        others = tuple(role for role in KEYS if role != "variant")
        if share < 0.25 or len(np.unique(self._key(self.table, others, name))) > 0.75 * len(self.table):
            return None
        if role == "goal" or words in (["event"], ["outcome"], ["action"]):
            return "metric"
        if (
            "experiment" not in self.roles
            and role != "period"
            and self.table.columns.keys().isdisjoint(("perUserValue",))
        ):
            return "experiment"
        problem = f"Each variant has several rows, told apart by {quote(name)}. It could be a segment, a metric or part of the experiment's name."
        self.doubt = Refusal(problem, QUESTIONS["mapping"], column=name)
        return "segment"

    def _attributes(self) -> None:
        for role in AS_NAMED:
            self.give(role, self.best(role)[:1])
        for role in ("goal", "role"):
            known = (
                name
                for name in self.best(role)
                if self.share(name, lambda column, role=role: ~meanings(column, role).matches(r"\?")) > 0
            )
            self.give(role, list(known)[:1])
        self.give(
            "metric",
            [
                name
                for name in self.best("goal")
                if normal(name) == "goal" and not self.people and not self.is_number(name)
            ],
        )
        self.give(
            "control",
            [
                name
                for name in self.best("control")
                if meaning(name).rank == 0
                or self.share(name, lambda column: column.matches(f"{FLAGGED}|{UNFLAGGED}")) > 0.5
            ][:1],
        )
        self.give(
            "allocation",
            [
                name
                for name in self.best("allocation")
                if meaning(name).rank == 0 or (self.is_number(name) and not self.people)
            ][:1],
        )

    def _missing(self) -> Refusal | None:
        roles = self.roles
        for name in (name for role, names in roles.items() if role in (*KEYS, *SIZE_ROLES) for name in names):
            if (twin := f"{name} (2)") in self.free() and not self.table[twin].text.equals(self.table[name].text):
                return Refusal(
                    f"Two columns are named {quote(name)}, and they differ.", QUESTIONS["mapping"], column=name
                )
        sized = self.people or any(role in roles for role in (*SIZE_ROLES, "failures"))
        lacking = [
            *(
                ["the visitors"]
                if not sized
                or (
                    "visitors" not in roles
                    and "failures" not in roles
                    and not self.people
                    and "events" not in roles
                    and any(role in roles for role in OUTCOME_ROLES)
                )
                else []
            ),
            *([] if any(role in roles for role in OUTCOME_ROLES) else ["the conversions or another outcome"]),
        ]
        return lacks(self.table, ["the variant"] * ("variant" not in roles) + lacking) if lacking else None


def lacks(table: Table, things: list[str]) -> Refusal:
    wanted = ", nor for ".join(things)
    return Refusal(
        f"No column was recognised for {wanted}. The columns are {listed(table.columns, 12)}.", QUESTIONS["mapping"]
    )
