"""The outcomes that a table's columns of numbers make up: which column goes with which, and in what unit."""

import re

import numpy as np

from ...domain.problem import Problem
from ...wording import quoted
from ..cells import Roles, Table
from ..roles import SPREADS
from ..values.numbers import Numbers, percent
from ..vocabulary import normal
from .outcomes import DEFAULT_NAMES, Outcome

STATISTIC = (
    r"\b(?:mean|avg|average|total|sum|of|squares?|squared|sq|sd|std|stdev|stddev|dev|standard|deviation|variance|var"
    r"|stderr|se|error|per|user|visitor|value)\b"
)


class Measures:
    def __init__(self, table: Table, roles: Roles, numbers: Numbers):
        self.table, self.roles, self.numbers = table, roles, numbers
        self.notes: list[str] = []
        self.problems: list[Problem] = []
        self.visitors = roles.get("visitors", roles.get("failures", [""]))[0]
        self.means = self._means()

    def outcomes(self) -> list[Outcome]:
        """In the order of their columns, since the first conversion metric is taken as the primary one."""
        roles = self.roles
        found = [(name, self._conversions(name)) for name in roles.get("conversions", [])]
        found += [(name, self._from_rate(name)) for name in roles.get("rate", [])]
        found += [(name, outcome) for name in roles.get("events", []) for outcome in self._events(name)]
        found += [(name, self._mean(name, columns)) for name, columns in self.means.items()]
        order = list(self.table.columns)
        return [outcome for _, outcome in sorted(found, key=lambda pair: order.index(pair[0]))]

    def _outcome(self, model: str, title: str, **columns: str) -> Outcome:
        counts = ("visitors", "conversions", "events")
        values = {role: self.numbers.read(name, count=role in counts) for role, name in columns.items()}
        plain = normal(title) in ("conversions", "events", "mean", "total")
        name = re.sub(r"(?i)^(?:(?:#|number|no\.?|sum|count) of |# ?)(?=\S)", "", title)
        return Outcome(DEFAULT_NAMES[model] if plain else name, model, values, columns)

    def _conversions(self, name: str) -> Outcome:
        outcome = self._outcome("conversion", name, visitors=self.visitors, conversions=name)
        values = outcome.values
        if "visitors" not in self.roles:  # those who converted, and those who did not
            values["visitors"] = values["visitors"] + values["conversions"]
        one_of_several = len(self.roles["conversions"]) > 1 and normal(name) != "conversions"
        if one_of_several and (values["conversions"] > values["visitors"]).mean() > 0.5:
            self.notes.append(f"{quoted(name)} is more than one a visitor, so it is read as events per visitor.")
            return self._outcome("rate", name, exposure=self.visitors, events=name)
        return outcome

    def _events(self, name: str) -> list[Outcome]:
        roles = self.roles
        # Where rows name their metric, one column of spreads serves them all.
        alone = len(roles["events"]) == 1 and (not self.means or "metric" in roles or "model" in roles)
        spreads = self._spreads(name, alone)
        spreads.pop("sum_squares", None)
        sizes = {size: roles[size][0] for size in ("exposure", "total_time") if size in roles}
        return [
            self._outcome("rate" if size == "exposure" else "wait", name, **{size: column}, events=name, **spreads)
            for size, column in (sizes or {"exposure": self.visitors}).items()
        ]

    def _means(self) -> dict[str, dict[str, str]]:
        """Each mean with the total of the same thing, and then the other totals."""
        means = {name: {"mean": name} for name in self.roles.get("mean", [])}
        for total in self.roles.get("total", []):
            same = (name for name, own in means.items() if "total" not in own and _subject(name) == _subject(total))
            means.setdefault(next(same, total), {})["total"] = total
        return means

    def _mean(self, name: str, columns: dict[str, str]) -> Outcome:
        return self._outcome(
            "mean", name, visitors=self.visitors, **columns, **self._spreads(name, len(self.means) == 1)
        )

    def _spreads(self, name: str, alone: bool) -> dict[str, str]:
        """The columns with this outcome's spread: those that name it, or name nothing where it has no rival."""
        own = _subject(name)
        found: dict[str, str] = {}
        for kind in SPREADS:
            # Beside conversions, a bare standard error is theirs.
            contested = kind == "stderr" and bool(self.roles.keys() & {"conversions", "rate"})
            for column in self.roles.get(kind, []):
                subject = _subject(column)
                rival = any(_akin(subject, _subject(other)) for other in self.roles.get("conversions", []))
                unclaimed = alone and not contested and not rival and (not subject or not own or kind == "sum_squares")
                if subject == own or (alone and _akin(subject, own)) or unclaimed:
                    found.setdefault(kind, column)
        return found

    def _from_rate(self, name: str) -> Outcome:
        column, rate = self.table[name], self.numbers.read(name)
        bare = np.isfinite(rate) & ~percent(column)
        # A workbook keeps a cell shown as 5% as 0.05, whatever its header says.
        headed = bool(self.table.separator and re.search(r"\b(?:pct|percent|percentage)\b", normal(name)))
        in_percent = headed or percent(column).any() or (rate[bare] > 1).sum() > 0.1 * bare.sum()
        rate = np.where(bare & in_percent, rate / 100, rate)

        outcome = self._outcome("conversion", name, visitors=self.visitors)
        visitors, outcome.columns["conversions"] = outcome.values["visitors"], name
        with np.errstate(all="ignore"):
            outcome.values["conversions"] = np.where(np.isinf(rate), np.inf, np.round(rate * visitors))
        if (known := np.flatnonzero(np.isfinite(rate))).size:
            example = f"{quoted(column.at(known[0]))} is read as {100 * rate[known[0]]:.6g}%"
            self.notes.append(f"Conversions are worked out from {quoted(name)}, where {example}.")
            decimals = column[known].compact().values.str.replace(r"^[^.,]*[.,]?|\D.*$", "", regex=True).str.len().max()
            self._check_rounding(name, rate, visitors, 10.0**-decimals / (100 if in_percent else 1))
        return outcome

    def _check_rounding(self, name: str, rate: np.ndarray, visitors: np.ndarray, step: float) -> None:
        with np.errstate(all="ignore"):
            coarse = np.flatnonzero(step**2 * visitors > 4 * rate * (1 - rate) + 1 / visitors)
        if len(coarse):
            problem = "The rate is rounded by more than chance would move it, so the odds may be off."
            fix = "Export the conversions themselves, or the rate with more decimals."
            self.problems.append(self.table.problem(coarse[0], name, problem, fix))


def _subject(name: str) -> str:
    """What a statistic is about: "revenue" for both revenue_mean and "SD of revenue"."""
    return " ".join(re.sub(STATISTIC, "", normal(name)).split())


def _akin(one: str, other: str) -> bool:
    return bool(one and other) and (one.startswith(other) or other.startswith(one))
