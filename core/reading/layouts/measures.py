"""The outcomes that a table's columns of numbers make up: which column goes with which, and in what unit."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from ...domain.problem import Problem
from ...models import Model
from ...wording import quoted
from ..cells import Roles, Table
from ..nouns import is_money, is_per_order, orders_among
from ..roles import COUNTED, SPREADS, VALUE_ROLES, ColumnRole, columns_of, model_with, models_of
from ..values.numbers import Numbers, percent
from ..vocabulary import has, normal, reads, subject
from .advertising import cost_per, paid_for
from .outcomes import Outcome, Values

BARE = "total|sum|numerator|yes|true|1"  # headings that say nothing of what was measured
COUNT_OF = r"(?i)^(?:(?:#|number|no\.?|sum|count) of |# ?)(?=\S)"
Columns = dict[str, str]  # one outcome's, by role


class Measures:
    def __init__(self, table: Table, roles: Roles, numbers: Numbers, mapped: Collection[str] = ()):
        """`mapped` holds the roles that the user gave."""
        self.table, self.roles, self.numbers, self.mapped = table, roles, numbers, mapped
        self.notes: list[str] = []
        self.problems: list[Problem] = []
        self.visitors = next(iter(self._given(ColumnRole.VISITORS, ColumnRole.FAILURES)), "")
        self.orders = orders_among(self._given(ColumnRole.CONVERSIONS))
        self.means = self._means()

    def outcomes(self) -> list[Outcome]:
        """In the order of their columns, and then those that are worked out from several."""
        found = [(name, self._conversions(name)) for name in self._given(ColumnRole.CONVERSIONS) if self.visitors]
        found += [(name, self._from_rate(name)) for name in self._given(ColumnRole.RATE)]
        for role in VALUE_ROLES:
            if role not in (ColumnRole.CONVERSIONS, ColumnRole.MEAN):
                found += [(name, each) for name in self._given(role) for each in self._over_each_size(role, name)]
        found += [(name, self._mean(name, columns)) for name, columns in self.means.items()]
        order = list(self.table.columns)
        found.sort(key=lambda pair: order.index(pair[0]))
        return [*(outcome for _, outcome in found), *self._revenue(), *self._against_cost()]

    def _given(self, *roles: str) -> list[str]:
        return columns_of(self.roles, *roles)

    def _outcome(self, model: Model, heading: str, columns: Columns) -> Outcome:
        values = {role: self.numbers.read(name, count=role in COUNTED) for role, name in columns.items()}
        is_bare = normal(heading) == normal(model.value_column) or reads(heading, BARE)
        return Outcome(model.default_metric if is_bare else re.sub(COUNT_OF, "", heading), model, values, columns)

    def _conversions(self, name: str) -> Outcome:
        columns: Columns = {ColumnRole.VISITORS: self.visitors, ColumnRole.CONVERSIONS: name}
        outcome = self._outcome(model_with(*columns), name, columns)
        values = outcome.values
        if ColumnRole.VISITORS not in self.roles:  # those who converted, and those who did not
            values[ColumnRole.VISITORS] = values[ColumnRole.VISITORS] + values[ColumnRole.CONVERSIONS]
            outcome.is_tally = True
        return outcome

    def _over_each_size(self, role: str, name: str) -> Iterator[Outcome]:
        """One outcome for each model that has this value and finds its size. Events with none are per visitor."""
        # Where rows name their metric, one column of spreads serves them all.
        by_row = bool(self._given(ColumnRole.METRIC, ColumnRole.MODEL))
        spreads = self._spreads(name, alone=len(self.roles[role]) == 1 and (by_row or not self.means))
        spreads.pop(ColumnRole.SUM_SQUARES, None)
        sizes = {size: self.roles[size][0] for model in models_of(role) if (size := model.size_column) in self.roles}
        # A cleaned table keeps the people behind a rate, since its sd is between them.
        keeps_people = self.visitors and self._given(ColumnRole.MODEL)
        people: Columns = {ColumnRole.VISITORS: self.visitors} if keeps_people else {}
        for size, column in (sizes or {ColumnRole.EXPOSURE: self.visitors}).items():
            outcome = self._outcome(model_with(size, role), name, {size: column, role: name, **people} | spreads)
            outcome.per_visitor = column == self.visitors
            yield outcome

    def _means(self) -> dict[str, Columns]:
        """Each mean with the total of the same thing, and then the other totals."""
        means: dict[str, Columns] = {name: {ColumnRole.MEAN: name} for name in self._given(ColumnRole.MEAN)}
        for total in self._given(ColumnRole.TOTAL):
            unpaired = (name for name, columns in means.items() if ColumnRole.TOTAL not in columns)
            mean = next((name for name in unpaired if subject(name) == subject(total)), total)
            means.setdefault(mean, {})[ColumnRole.TOTAL] = total
        return means

    def _mean(self, name: str, columns: Columns) -> Outcome:
        size = (is_per_order(name) and self.orders) or self.visitors
        if size != self.visitors:
            self.notes.append(f"{quoted(name)} is an average over {quoted(size)}, and not over all visitors.")
        columns = {ColumnRole.VISITORS: size, **columns, **self._spreads(name, alone=len(self.means) == 1)}
        return self._outcome(model_with(ColumnRole.VISITORS, ColumnRole.MEAN), name, columns)

    def _revenue(self) -> Iterator[Outcome]:
        """More orders may be smaller ones, so where only their average is given it is multiplied out."""
        average = next(filter(is_per_order, self.means), None)
        if not average or not self.orders or reads(average, has("size|items|units")) or any(map(is_money, self.means)):
            return
        orders = self.numbers.read(self.orders, count=True)
        with np.errstate(all="ignore"):
            total = np.where(orders == 0, 0, orders * self.numbers.read(average))
        values: Values = {ColumnRole.VISITORS: self.numbers.read(self.visitors, count=True), ColumnRole.TOTAL: total}
        columns: Columns = {ColumnRole.VISITORS: self.visitors, ColumnRole.TOTAL: average}
        self.notes.append(f"Revenue is worked out as {quoted(self.orders)} times {quoted(average)}.")
        model = model_with(ColumnRole.VISITORS, ColumnRole.MEAN)
        yield Outcome("Revenue per visitor", model, values, columns, is_derived=True)

    def _against_cost(self) -> Iterator[Outcome]:
        """The cost of the outcome that is nearest the money, and the return on that cost."""
        for cost in self._given(ColumnRole.COST):
            counts = paid_for(self._given(ColumnRole.CONVERSIONS))
            values = {ColumnRole.CONVERSIONS: [counts] if counts else []}
            values[ColumnRole.CONVERSION_VALUE] = self._given(ColumnRole.CONVERSION_VALUE)
            for role, name in ((role, name) for role, names in values.items() for name in names):
                model = model_with(ColumnRole.COST, role)
                outcome = self._outcome(model, name, {ColumnRole.COST: cost, role: name})
                outcome.name = cost_per(name) if model.measures_cost else model.default_metric
                outcome.is_derived = True
                yield outcome

    def _spreads(self, name: str, *, alone: bool) -> Columns:
        """The columns with this outcome's spread. `alone` says that no other outcome of its kind could claim them."""
        found: Columns = {}
        for role in SPREADS:
            for column in self._given(role):
                if _describes(column, name) or (alone and self._may_describe(role, column, name)):
                    found.setdefault(role, column)
        return found

    def _may_describe(self, role: str, spread: str, outcome: str) -> bool:
        about, own = subject(spread), subject(outcome)
        if _akin(about, own) or (role in self.mapped and len(self.roles[role]) == 1):
            return True
        if role == ColumnRole.STDERR and self._given(ColumnRole.CONVERSIONS, ColumnRole.RATE):
            return False  # beside conversions, a bare standard error is theirs
        if any(_akin(about, subject(other)) for other in self._given(ColumnRole.CONVERSIONS)):
            return False
        return not about or not own or role == ColumnRole.SUM_SQUARES

    def _from_rate(self, name: str) -> Outcome:
        cells, rate = self.table[name], self.numbers.read(name)
        in_percent = self._is_in_percent(name, rate)
        if in_percent:
            rate = np.where(percent(cells), rate, rate / 100)

        model = model_with(ColumnRole.VISITORS, ColumnRole.CONVERSIONS)
        outcome = self._outcome(model, name, {ColumnRole.VISITORS: self.visitors})
        visitors = outcome.values[ColumnRole.VISITORS]
        outcome.columns[ColumnRole.CONVERSIONS] = name
        with np.errstate(all="ignore"):
            outcome.values[ColumnRole.CONVERSIONS] = np.where(np.isinf(rate), np.inf, np.round(rate * visitors))

        if len(known := np.flatnonzero(np.isfinite(rate))):
            example = f"{quoted(cells.at(known[0]))} is read as {100 * rate[known[0]]:.6g}%"
            self.notes.append(f"Conversions are worked out from {quoted(name)}, where {example}.")
            decimals = cells[known].compact().values.str.replace(r"^[^.,]*[.,]?|\D.*$", "", regex=True).str.len().max()
            self._check_rounding(name, rate, visitors, step=10.0**-decimals / (100 if in_percent else 1))
        return outcome

    def _is_in_percent(self, name: str, rate: np.ndarray) -> bool:
        # A workbook keeps a cell shown as 5% as 0.05, whatever its header says.
        if self.table.separator and reads(name, has("pct|percent|percentage")):
            return True
        finite = rate[np.isfinite(rate)]
        return bool(percent(self.table[name]).any() or (finite > 1).sum() > 0.1 * len(finite))

    def _check_rounding(self, name: str, rate: np.ndarray, visitors: np.ndarray, step: float) -> None:
        """Report a rate whose last digit is worth more than twice its standard error."""
        with np.errstate(all="ignore"):
            coarse = np.flatnonzero(step**2 * visitors > 4 * rate * (1 - rate) + 1 / visitors)
        if len(coarse):
            problem = "The rate is rounded by more than chance would move it, so the odds may be off."
            fix = "Export the conversions themselves, or the rate with more decimals."
            self.problems.append(self.table.problem(coarse[0], name, problem, fix))


def _describes(spread: str, outcome: str) -> bool:
    return subject(spread) == subject(outcome) or (is_per_order(outcome) and is_per_order(f"mean {subject(spread)}"))


def _akin(one: str, other: str) -> bool:
    return bool(one and other) and (one.startswith(other) or other.startswith(one))
