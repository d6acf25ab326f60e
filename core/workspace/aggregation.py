"""Counting people inside a database, by the rules of `reading.people`, in SQL that the main warehouses share."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import pandas as pd
import sqlalchemy as sa
from sqlalchemy import func

from ..domain.counts import Counts
from ..domain.problem import Problem
from ..reading import from_aggregates
from ..reading.cells import Column
from ..reading.layouts.labels import UNASSIGNED
from ..reading.layouts.people import ATTRIBUTES
from ..reading.problems import MAX_COUNTS, tabulate
from ..reading.vocabulary import NAMELESS, OVERALL, meaning
from ..wording import plural, quoted
from .errors import TeamError

NAMES = ("experiment", "variant", "segment")
GUESSED = ("experiment", "variant", "user", "date", "metric", *ATTRIBUTES)
BLANKS = ("", "null", "none", "n/a", "na", "nan")
ZERO, ONE = sa.literal_column("0", sa.Integer), sa.literal_column("1", sa.Integer)
Sql = sa.ColumnElement[Any]


def aggregate(
    connection: sa.Connection, statement: sa.TextClause, mapping: Mapping[str, Sequence[str]], name: str
) -> Counts:
    """Two passes: a survey of the names and kinds of value, then the sums."""
    table = _Table(connection, statement, mapping)
    survey = table.survey()
    spellings = {role: _spellings(role, survey) for role in NAMES if role in table.roles}
    dated = "date" in table.roles and not survey["undated"].any()
    amounts = [bool(survey[f"amounts_{at}"].any()) for at in range(len(table.outcomes))]
    rows = table.rows(spellings, dated=dated)
    labels = [*spellings, *["date"] * dated]
    sums = table.fetch(_sums(_people(rows, labels, amounts), labels, len(amounts))).sort_values(labels)

    for role, spelling in spellings.items():
        survey[role] = survey[role].map(spelling)
    keys = [role for role in ("experiment", "variant") if role in spellings]
    if attributes := [role for role in ATTRIBUTES if role in table.roles]:
        sums = sums.merge(survey.groupby(keys, as_index=False)[attributes].min(), how="left", on=keys)
    if "user" not in table.roles:
        sums["crossovers"] = None
    if dated:
        sums["date"] = pd.to_datetime(sums["date"])
    counts = from_aggregates(_by_metric(sums, table.outcomes), name)

    roles = ", ".join(f"{role} {quoted(column)}" for role, column in table.roles.items())
    notes = [f"The database counted {plural(int(survey['size'].sum()), 'row')} of people, with {roles}."]
    if "date" in table.roles and not dated:
        notes.append("Dates are not used, since some rows have none.")
    problems = []
    if lost := int(survey["size"][survey["variant"].isna()].sum()):
        problem = f"{plural(lost, 'row has', 'rows have')} no variant, and cannot be counted."
        problems.append(Problem(name, None, table.roles["variant"], None, problem, "Fill in the variant."))
    if crossers := round(sums["crossers"].sum()):
        problem = f"{plural(crossers, 'person was', 'people were')} seen in more than one variant, and left out."
        problems.append(Problem(name, None, table.roles["user"], None, problem, "Check how people are assigned."))
    found = pd.concat([counts.problems.assign(line=pd.NA).astype({"line": "Int64"}), tabulate(problems)])
    return Counts(counts.table, found.reset_index(drop=True), (*notes, *counts.notes))


class _Table:
    """The deployer's table, with the column for each role."""

    def __init__(self, connection: sa.Connection, statement: sa.TextClause, mapping: Mapping[str, Sequence[str]]):
        self._connection = connection
        everything = sa.select(sa.text("*")).select_from(statement.columns().subquery("source"))
        header = list(self.fetch(everything, 0).columns)
        self._source = statement.columns(*map(sa.column, header)).subquery("source")
        given = {role: [_find(column, header) for column in columns] for role, columns in mapping.items()}
        unused = sorted(set(header).difference(*given.values()), key=lambda column: (meaning(column).rank, column))
        for column in unused:
            role = meaning(column).role
            if role in GUESSED and (role != "date" or isinstance(self._example(column), date)):
                given.setdefault(role, [column])
        self.outcomes = given.pop("outcome")
        given.pop("ignore", None)
        for role, columns in given.items():
            if role not in (*NAMES, "user", "date", *ATTRIBUTES) or len(columns) > 1:
                raise TeamError(f"The column {quoted(columns[-1])} cannot be the {role} in a table of people.")
        if "variant" not in given:
            raise TeamError("Its mapping must name the variant column.")
        self.roles = {role: columns[0] for role, columns in given.items()}
        self._values = [self._number(column) for column in self.outcomes]

    def fetch(self, query: sa.Select, most: int = MAX_COUNTS) -> pd.DataFrame:
        result = self._connection.execute(query.limit(most and most + 1))
        frame = pd.DataFrame(result.all(), columns=list(result.keys()))
        if len(frame) > most:
            raise TeamError(f"It makes more than {most:,} groups of people. Check which column is the segment.")
        return frame

    def survey(self) -> pd.DataFrame:
        """For each spelling of the names: its rows, those with no date, and those with values other than 0 and 1."""
        flags = {f"amounts_{at}": value.not_in([ZERO, ONE]) for at, value in enumerate(self._values)}
        if "date" in self.roles:
            flags["undated"] = self._column("date").is_(None)
        rows = sa.select(
            *(self._text(role).label(role) for role in (*NAMES, *ATTRIBUTES) if role in self.roles),
            *(_flag(condition).label(label) for label, condition in flags.items()),
        ).subquery()
        names = [rows.c[role] for role in NAMES if role in self.roles]
        return self.fetch(
            sa.select(
                *names,
                func.count().label("size"),
                *(func.min(rows.c[role]).label(role) for role in ATTRIBUTES if role in self.roles),
                *(func.max(rows.c[label]).label(label) for label in flags),
            ).group_by(*names)
        )

    def rows(self, spellings: dict[str, dict[str, str | None]], *, dated: bool) -> sa.Subquery:
        """The rows that have a variant, with one spelling for each name and a number for each outcome."""
        columns: dict[str, Sql] = {}
        for role, spelling in spellings.items():
            changes = {raw: name for raw, name in spelling.items() if raw != name}
            text = self._text(role)
            columns[role] = sa.case(changes, value=text, else_=text) if changes else text
        if dated:
            columns["date"] = sa.cast(self._column("date"), sa.Date)
        columns |= {f"value_{at}": value for at, value in enumerate(self._values)}
        if "user" in self.roles:
            person = self._column("user")
            if isinstance(self._example(self.roles["user"]), str):
                person = sa.case((func.lower(func.trim(person)).not_in(BLANKS), func.trim(person)))
            columns["person"] = person
            others = [column for column in self._source.c if column.name != self.roles["user"]]
            # PostgreSQL cannot compare some of its types, such as json, and Trino cannot turn some into text.
            as_text = self._connection.dialect.name == "postgresql"
            columns |= {f"cell_{at}": sa.cast(one, sa.String) if as_text else one for at, one in enumerate(others)}
        query = sa.select(*(column.label(label) for label, column in columns.items()))
        return query.where(columns["variant"].is_not(None)).subquery()

    def _column(self, role: str) -> Sql:
        return self._source.c[self.roles[role]]

    def _text(self, role: str) -> Sql:
        return func.coalesce(sa.cast(self._column(role), sa.String), "")

    def _example(self, name: str) -> object:
        """One cell, for its type: drivers have no common way to describe a query's columns."""
        column = self._source.c[name]
        return self._connection.scalar(sa.select(column).where(column.is_not(None)).limit(1))

    def _number(self, name: str) -> Sql:
        value: Sql = self._source.c[name]
        example = self._example(name)
        if example is None or isinstance(example, str):
            word = func.lower(func.trim(sa.cast(value, sa.String)))
            yes, no = word.in_(["true", "t", "yes", "y"]), word.in_(["false", "f", "no", "n"])
            value = sa.case((yes, "1"), (no, "0"), (word.not_in(BLANKS), word))
        elif isinstance(example, bool):
            value = sa.cast(value, sa.Integer)
        return sa.cast(value, sa.Double)


def _find(column: str, header: list[str]) -> str:
    found = [name for name in header if name == column] or [name for name in header if name.lower() == column.lower()]
    if not found:
        raise TeamError(f"It has no column named {quoted(column)}.")
    return found[0]


def _flag(condition: Sql) -> Sql:
    return sa.case((condition, ONE), else_=ZERO)


def _spellings(role: str, survey: pd.DataFrame) -> dict[str, str | None]:
    """Each spelling's commonest form, whatever its case and outer spaces. None where it names no variant."""
    raw = survey.groupby(role)["size"].sum().sort_values(ascending=False, kind="stable").index
    column = Column.of(list(raw))
    names = pd.Series(list(column.text), raw, dtype=object).groupby(column.folded.codes).transform("first")
    if role == "variant":
        names = names.mask(column.matches(f"{NAMELESS}|{UNASSIGNED}"))
    elif role == "segment":
        names = names.mask(column.blank, "(not set)").mask(column.matches(OVERALL), names + " (segment)")
    return {spelling: None if pd.isna(name) else name for spelling, name in names.items()}


def _people(rows: sa.Subquery, labels: list[str], amounts: list[bool]) -> sa.Subquery:
    """One row for each person and variant, with the number of variants that the person was seen in."""
    values = [f"value_{at}" for at in range(len(amounts))]
    plain = sa.select(*(rows.c[name] for name in (*labels, *values)), ONE.label("variants"))
    if "person" not in rows.c:
        return plain.subquery()

    # Most people have one row. Finding the others first keeps the sorting and comparing small.
    who = [name for name in ("experiment", "person") if name in rows.c]
    again = rows.alias()
    repeated = sa.select(*again.c[*who]).group_by(*again.c[*who]).having(func.count() > ONE).subquery()
    same = sa.and_(*(rows.c[name] == repeated.c[name] for name in who))
    once = plain.select_from(rows.outerjoin(repeated, same)).where(repeated.c.person.is_(None))
    # A row that repeats another in every column is a copy, and not a second purchase.
    several = sa.select(rows).join(repeated, same)
    own = (several.distinct() if any(amounts) else several).subquery().c

    columns: dict[str, Sql] = {label: own[label] for label in labels}
    if "segment" in labels:
        columns["segment"] = func.min(own.segment)
    if "date" in labels:
        columns["date"] = func.min(own.date)
        if "segment" in labels:  # that of the first day, whose ten characters lead the comparison
            earliest = func.min(sa.cast(own.date, sa.String).concat(own.segment))
            columns["segment"] = func.substr(earliest, sa.literal_column("11"))
    for name, amount in zip(values, amounts, strict=True):
        total = func.sum(own[name]) if amount else func.max(own[name])
        columns[name] = sa.case((func.count(own[name]) == func.count(), total))
    columns["variants"] = func.count().over(partition_by=list(own[*who]))
    merged = sa.select(*(column.label(name) for name, column in columns.items())).group_by(*own[*who], own.variant)
    return sa.union_all(once, merged).subquery()


def _sums(people: sa.Subquery, labels: list[str], outcomes: int) -> sa.Select:
    counts = people.c.variants == ONE
    columns: dict[str, Sql] = {
        "visitors": func.count(sa.case((counts, ONE))),
        "crossovers": func.count(sa.case((~counts, ONE))),
        "crossers": func.sum(sa.case((~counts, sa.cast(ONE, sa.Double) / people.c.variants), else_=ZERO)),
    }
    for at in range(outcomes):
        value = sa.case((counts, people.c[f"value_{at}"]))
        columns |= {
            f"filled_{at}": func.count(value),
            f"mean_{at}": func.avg(value),
            f"sd_{at}": func.stddev_samp(value),
            f"nonzero_{at}": func.count(sa.case((value != ZERO, ONE))),
            f"largest_{at}": func.max(value),
        }
    groups = people.c[*labels]
    return sa.select(*groups, *(column.label(name) for name, column in columns.items())).group_by(*groups)


def _by_metric(sums: pd.DataFrame, outcomes: Sequence[str]) -> pd.DataFrame:
    shared = sums.drop(columns="crossers").filter(regex=r"\D$")
    parts = []
    for at, outcome in enumerate(outcomes):
        own = {role: sums[f"{role}_{at}"].astype(float) for role in ("mean", "sd", "nonzero", "largest")}
        own["mean"] = own["mean"].where(sums[f"filled_{at}"] == sums["visitors"])  # a blank is never a zero
        parts.append(shared.assign(metric=outcome, **own))
    return pd.concat(parts, ignore_index=True)
