"""From a table's rows to one row for each person, a step at a time.

    rows in the test ─┬─ people with one row ──────────────────────────────┬─ people
                      └─ people with several ─ without copies ─ merged ────┘

Most people have one row. Finding the others first keeps the sorting and comparing small.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa
from sqlalchemy import func

from .inputs import People, Sql
from .rules import Merge, OutcomeRules, Rules
from .sql import ONE, ZERO, Columns, days_after, flag, is_real, midnight, no_position, select

AGGREGATES: dict[Merge, Callable[[Sql], Sql]] = {
    Merge.MAX: func.max,
    Merge.MIN: func.min,
    Merge.SUM: func.sum,
    Merge.MEAN: func.avg,
}


@dataclass(frozen=True)
class Plan:
    """The steps for one table. Outcome i is in the columns `value_i`, `per_i` and `time_i`."""

    table: People
    rules: Rules

    @cached_property
    def labels(self) -> list[str]:
        """The columns under which sums are kept apart."""
        return [*self.table.names, "day"] if self.rules.dated.experiments else list(self.table.names)

    @cached_property
    def identity(self) -> list[str]:
        """The columns that say who a row is about. Each experiment counts a person afresh."""
        return ["experiment", "person"] if "experiment" in self.table.names else ["person"]

    @cached_property
    def measures(self) -> dict[str, OutcomeRules]:
        """The columns of numbers, and the rules of the outcome that each belongs to."""
        return {
            f"{part}_{at}": rules
            for at, (outcome, rules) in enumerate(zip(self.table.outcomes, self.rules.outcomes, strict=True))
            for part in (("value",) if outcome.per is None else ("value", "per"))
        }

    def people(self) -> sa.Subquery:
        """One row for each person and variant, with its labels, attributes and measures, and:

        - `row_no`: the position of their first row;
        - `early`: 1 if something that they did before their assignment was not counted;
        - `returned` and `crossed`: 1 if they have several rows, and if they are in several variants;
        - `share`: the part of a person that the row stands for, since one may have several;
        - `person` and `assigned_at`, where other tables or experiments are to be matched with them.
        """
        if self.table.person is None:
            return self._as_they_are(self._rows_in_test()).subquery()
        once, several = self._parted()
        merged = self._merged(self._from_first_day(self._without_copies(several)))
        return sa.union_all(self._as_they_are(once), self._with_crossovers(merged)).subquery()

    def _parted(self) -> tuple[sa.Subquery, sa.Subquery]:
        """The rows that are one person each, and those that need merging."""
        rows = self._rows_in_test()
        if self.table.mostly_repeated:
            real = flag(is_real(rows.c.person))
            return sa.select(rows).where(real == ZERO).subquery(), sa.select(rows).where(real == ONE).subquery()
        who = self._rows_in_test().c[*self.identity]
        counted = sa.select(*who).group_by(*who).having(func.count() > ONE).subquery()
        repeated = sa.select(counted).where(is_real(counted.c.person)).cte()
        same = sa.and_(*(rows.c[name] == repeated.c[name] for name in self.identity))
        once = sa.select(rows).outerjoin(repeated, same).where(repeated.c.person.is_(None))
        return once.subquery(), sa.select(rows).join(repeated, same).subquery()

    def _rows_in_test(self) -> sa.Subquery:
        """The rows that have a variant, with one spelling for each name and zeros for the blanks that mean it."""
        table = self.table
        names = {role: self.respelled(role, name) for role, name in table.names.items()}
        columns: Columns = {**names, **table.attributes}
        columns["row_no"] = no_position() if table.position is None else table.position
        optional = {"person": table.person, "assigned_at": table.assigned_at}
        if "day" in self.labels:
            optional["day"] = sa.case((self.rules.dated.holds(names), table.day))
        for at, (outcome, rules) in enumerate(zip(table.outcomes, self.rules.outcomes, strict=True)):
            value = outcome.value
            if rules.zeroed_blanks:
                value = func.coalesce(value, sa.case((rules.blank_is_zero.holds(names), ZERO)))
            if outcome.per is not None:  # either is of no use without the other
                optional[f"per_{at}"] = sa.case((value.is_not(None), outcome.per))
                value = sa.case((outcome.per.is_not(None), value))
            optional |= {f"value_{at}": value, f"time_{at}": outcome.time}
        columns |= {name: column for name, column in optional.items() if column is not None}
        columns |= {f"cell_{at}": cell for at, cell in enumerate(table.other_cells)}

        outside = (
            sa.and_(names["variant"] == variant, scope.holds(names)) for variant, scope in self.rules.outside.items()
        )
        return select(columns).where(*map(sa.not_, outside)).subquery()

    def respelled(self, role: str, name: Sql) -> Sql:
        changes = dict(self.rules.respellings[role])
        return sa.case(changes, value=name, else_=name) if changes else name

    def _as_they_are(self, rows: sa.Subquery) -> sa.Select:
        """Each row as a person."""
        own = self._since_assignment(dict(rows.c.items()))
        marks = {"returned": ZERO, "crossed": ZERO, "share": sa.cast(ONE, sa.Double)}
        return select({name: own[name] for name in self._kept} | marks)

    @cached_property
    def _kept(self) -> list[str]:
        is_matched = self.table.events or self.rules.paired.experiments
        keys = {"person": self.table.person, "assigned_at": self.table.assigned_at} if is_matched else {}
        kept = [name for name, column in keys.items() if column is not None]
        return [*self.labels, *self.table.attributes, *self.measures, *kept, "row_no", "early"]

    def _since_assignment(self, columns: Columns) -> Columns:
        """What happened before the assignment counts as nothing. A time of midnight is a whole day.

        So does what happened after a window, and nothing is known of someone whose window is still open.
        """
        changed: Columns = {}
        discarded = []
        for at, outcome in enumerate(self.table.outcomes):
            if outcome.time is not None and self.table.assigned_at is not None:
                value, time, start = columns[f"value_{at}"], columns[f"time_{at}"], columns["assigned_at"]
                early = sa.or_(time < midnight(start), sa.and_(time < start, time > midnight(time)))
                discarded.append(sa.and_(early, value != ZERO))
                value = sa.case((early, ZERO), else_=value)
                if outcome.period.is_window:
                    value = sa.case((time >= days_after(start, outcome.period.end), ZERO), else_=value)
                    value = sa.case((self.rules.is_closed(start, outcome.period), value))
                changed[f"value_{at}"] = value
        return columns | changed | {"early": flag(sa.or_(*discarded)) if discarded else ZERO}

    def _without_copies(self, rows: sa.Subquery) -> sa.Subquery:
        """A row that repeats another in every column is a copy, and not a second purchase."""
        if not self.rules.drops_copies or all(rules.merges <= {Merge.MAX, Merge.MIN} for rules in self.rules.outcomes):
            return rows
        cells = [column for column in rows.c if column is not rows.c.row_no]
        return sa.select(*cells, func.min(rows.c.row_no).label("row_no")).group_by(*cells).subquery()

    def _from_first_day(self, rows: sa.Subquery) -> sa.Subquery:
        """Each of a person's rows gets their first segment, and counts from their first assignment."""
        columns: Columns = dict(rows.c.items())
        if "segment" in columns:
            order = [columns[name] for name in ("day", "row_no", "segment") if name in columns]
            who = [columns[name] for name in self._one_person]
            columns["segment"] = func.first_value(rows.c.segment).over(partition_by=who, order_by=order)
        if "assigned_at" in columns:
            who = [columns[name] for name in self.identity]
            columns["assigned_at"] = func.min(rows.c.assigned_at).over(partition_by=who)
        return select(self._since_assignment(dict(select(columns).subquery().c.items()))).subquery()

    @cached_property
    def _one_person(self) -> list[str]:
        return [*self.identity, *(role for role in ("metric", "variant") if role in self.table.names)]

    def _merged(self, rows: sa.Subquery) -> sa.Subquery:
        """One row for each person and variant, on their first day."""
        keys: Columns = {name: rows.c[name] for name in self._one_person}
        columns: Columns = {name: func.min(rows.c[name]) for name in self._kept}
        columns |= {name: func.max(rows.c[name]) for name in (*self.table.attributes, "early")}
        columns |= {name: _merge(rows.c[name], rules, keys) for name, rules in self.measures.items()}
        columns["returned"] = flag(func.count() > ONE)
        return select(columns | keys).group_by(*keys.values()).subquery()

    def _with_crossovers(self, merged: sa.Subquery) -> sa.Select:
        """Marks the people who were seen in more than one variant."""
        who = list(merged.c[*self.identity])
        rows = func.count().over(partition_by=who)
        marks = {"returned": merged.c.returned, "crossed": flag(rows > ONE), "share": sa.cast(ONE, sa.Double) / rows}
        if "metric" in self.table.names:  # even in one variant, a person then has several rows
            first, last = (extreme(merged.c.variant).over(partition_by=who) for extreme in (func.min, func.max))
            marks |= {"returned": func.max(merged.c.returned).over(partition_by=who), "crossed": flag(first != last)}
        return select({name: merged.c[name] for name in self._kept} | marks)


def _merge(value: Sql, rules: OutcomeRules, names: Columns) -> Sql:
    if len(rules.merges) == 1:
        return AGGREGATES[rules.merges.pop()](value)
    of_amounts, of_flags = (AGGREGATES[merge](value) for merge in (rules.merge, rules.merge_of_flags))
    return sa.case((rules.has_amounts.holds(names), of_amounts), else_=of_flags)
