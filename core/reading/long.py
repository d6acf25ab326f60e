"""A table with one row for each variant, and perhaps each metric, date and segment."""

import re
from typing import Any

import numpy as np

from .audit import Audit, Place
from .cells import Column, Roles, Table, any_in, group
from .corrections import OUTCOME_ROLES, Corrections
from .dates import parse_dates
from .export import restore
from .frames import SHARED_NUMBERS, TEXT
from .labels import UNASSIGNED, names_of, qualified, without_stray_stops
from .numbers import BLANK, Numbers, percent
from .outcomes import DEFAULT_NAMES, Outcome, unstack
from .pieces import Piece
from .problems import MAX_COUNTS, Problem, Refusal, counted, limit, quote
from .totals import carry_down, total_rows
from .vendors import CLEANED
from .words import AMOUNTS, NAMELESS, OVERALL, SPREADS, TOTAL, normal

STATISTIC = (
    r"\b(?:mean|avg|average|total|sum|of|squares?|squared|sq|sd|std|stdev|stddev|dev|standard|deviation|variance|var"
    r"|stderr|se|error|per|user|visitor|value)\b"
)


def draft(piece: Piece, corrections: Corrections) -> Audit:
    table, roles, tidy = piece.table, piece.roles, piece.layout is CLEANED
    limit(len(table), MAX_COUNTS, "rows of counts")
    notes: list[str] = []
    table, names = (table, names_of(table, roles)) if tidy else _data_rows(table, roles, corrections, notes)
    numbers = _numbers(table, roles, corrections)
    shared: dict[str, Any] = {role: table[roles[role][0]] for role in TEXT if role in roles}
    shared |= {role: numbers.read(roles[role][0]) for role in SHARED_NUMBERS if role in roles and role != "day"}
    shared |= {role: column for role, column in names.items() if role != "date"} | {"overflow": table.overflow}
    if "date" in roles:
        shared["date"], said = parse_dates(names["date"], corrections.dates)
        notes += said
    if "day" in roles:
        days = roles["day"][0]
        source = table if "date" in roles else table.having({days: names["date"]})
        shared["day"] = Numbers(source, [days], decimal=corrections.decimal).read(days) * (
            7 if "week" in normal(days) else 1
        )
    shared |= {role: Column(restore(shared[role].values), shared[role].codes) for role in TEXT if role in shared}
    if "date" in names and not tidy:
        shared["variant"] = without_stray_stops(shared["variant"])
    if (
        "date" in names
        and "cumulative" not in roles
        and re.search(r"\b(?:cum|cumulative|running total|to date)\b", normal(roles.get("visitors", [""])[0]))
    ):
        shared["cumulative"] = Column.repeat("true", len(table))

    problems: list[Problem] = []
    outcomes = _outcomes(table, roles, numbers, notes, problems)

    def locate(row: int, outcome: int, role: str) -> Place:
        role = role if role != "when" else "date" if "date" in roles else "day"
        column = outcomes[outcome].columns.get(role) or next(iter(roles.get(role, [])), None)
        shown = table.origins[column].at(row) if column in table.origins else column
        return Place(table.file.at(row), int(table.lines[row]), shown, table[column].at(row) if column else "")

    audit = Audit(unstack(shared, outcomes, piece.title), locate)
    audit.notes += notes
    audit.problems += problems
    if "conversions" in audit and not piece.layout.name:  # ad platforms share a conversion between ads
        fraction = np.isfinite(audit["conversions"]) & (np.abs(np.modf(audit["conversions"])[0]) > 1e-6)
        problem = "{cell} is read as a fractional number of conversions."
        audit.report(fraction, "conversions", problem, "Check that it is a count, and not a rate.", drop=())
    return audit


def _numbers(table: Table, roles: Roles, corrections: Corrections) -> Numbers:
    names = [name for role in (*AMOUNTS, *SHARED_NUMBERS) for name in roles.get(role, [])]
    # A rate that is not used still shows which mark is the decimal one.
    names += [name for name, column in table.sample.columns.items() if percent(column).mean() > 0.5]
    return Numbers(table, names, roles.get("visitors", []), corrections.decimal)


def _data_rows(
    table: Table, roles: Roles, corrections: Corrections, notes: list[str]
) -> tuple[Table, dict[str, Column]]:
    """Without totals, headings and the traffic that took no part, and with every row named."""
    numbers, names = _numbers(table, roles, corrections), names_of(table, roles)
    empty = np.all([table[name].matches(BLANK) for role in AMOUNTS for name in roles.get(role, [])], axis=0)
    heading = empty & names["variant"].matches(NAMELESS) & ~table.overflow
    carried = carry_down(names, heading)
    size, count = (
        numbers.read(next(roles[role][0] for role in order if role in roles), count=True)
        for order in (("visitors", "exposure", "total_time", "failures"), ("conversions", "events", "visitors"))
    )
    labelled = np.any(
        [
            column.matches(TOTAL)
            for name, column in table.columns.items()
            if name not in roles.get("segment", []) + roles.get("metric", [])
        ],
        axis=0,
    )
    total = total_rows(names, carried, labelled, size, count) & ~heading
    if len(segments := [table[name] for name in roles.get("segment", [])]) > 1:
        overall = np.array([segment.matches(f"|{OVERALL}") for segment in segments])
        total |= (
            overall.any(axis=0)
            & ~overall.all(axis=0)
            & np.any([segment.matches(OVERALL) for segment in segments], axis=0)
        )
        carried["segment"] = Column.repeat("", len(table)).where(np.asarray(overall.all(axis=0)), Column.join(segments))
    outside = carried["variant"].matches(UNASSIGNED) & ~total
    if total.any():
        notes.append(f"{counted(total.sum(), 'total row')} ignored.")
    if outside.any():
        notes.append(f"{counted(outside.sum(), 'row')} of traffic outside the variants ignored.")

    keep = ~(total | outside | heading)
    if not keep.any():
        raise Refusal("The table has no rows of counts, only totals or empty lines.")
    table, carried = table.take(keep), {role: column[keep] for role, column in carried.items()}
    if "segment" in carried:
        carried["segment"] = _unknown_segment(carried, size[keep])
    return table, qualified(carried, table, roles)


def _unknown_segment(names: dict[str, Column], size: np.ndarray) -> Column:
    """An empty segment is the overall row, unless it is plainly smaller than the others together."""
    segment = names["segment"]
    key = group(*(column.folded.codes for role, column in names.items() if role != "segment"))
    size, part = np.nan_to_num(size, posinf=0), ~segment.matches(f"|{OVERALL}")
    largest = np.zeros(key.max() + 1)
    np.maximum.at(largest, key, size * part)
    small = segment.blank & (size > 0) & (size < largest[key])
    experiment = names["experiment"].folded.codes if "experiment" in names else np.zeros(len(size), int)
    return Column.repeat("(not set)", len(size)).where(segment.blank & any_in(experiment, small), segment)


def _outcomes(table: Table, roles: Roles, numbers: Numbers, notes: list[str], problems: list[Problem]) -> list[Outcome]:
    def outcome(model: str, title: str, **columns: str) -> Outcome:
        values = {
            role: numbers.read(name, count=role in ("visitors", "conversions", "events"))
            for role, name in columns.items()
        }
        return Outcome(_title(title, model), model, values, columns)

    visitors = roles.get("visitors", roles.get("failures", [""]))[0]
    found: dict[tuple[str, str], Outcome] = {}
    for name in roles.get("conversions", []):
        each = found[name, "conversion"] = outcome("conversion", name, visitors=visitors, conversions=name)
        if "visitors" not in roles:
            each.values["visitors"] = each.values["visitors"] + each.values["conversions"]
        elif (
            len(roles["conversions"]) > 1
            and normal(name) != "conversions"
            and (each.values["conversions"] > each.values["visitors"]).mean() > 0.5
        ):
            found[name, "conversion"] = outcome("rate", name, exposure=visitors, events=name)
            notes.append(f"{quote(name)} is more than one a visitor, so it is read as events per visitor.")
    for name in roles.get("rate", []):
        each = found[name, "conversion"] = outcome("conversion", name, visitors=visitors)
        each.values["conversions"] = _from_rate(
            table, name, numbers.read(name), each.values["visitors"], notes, problems
        )
        each.columns["conversions"] = name
    sizes = [
        (model, size, roles[size][0]) for model, size in (("rate", "exposure"), ("wait", "total_time")) if size in roles
    ]
    for name in roles.get("events", []):
        for model, size, column in sizes or [("rate", "exposure", visitors)]:
            spreads = _partners(
                name,
                roles,
                [role for role in SPREADS if role != "sum_squares"],
                len(roles["events"]) == 1
                and not _means(roles)[1:]
                and ("metric" in roles or "model" in roles or not _means(roles)),
            )
            found[name, model] = outcome(model, name, **{size: column}, events=name, **spreads)
    for role, name in _means(roles):
        partners = _partners(name, roles, [*SPREADS, "total"], len(_means(roles)) == 1)
        found[name, "mean"] = outcome("mean", name, visitors=visitors, **partners | {role: name})
    order = list(table.columns)
    return [found[key] for key in sorted(found, key=lambda key: order.index(key[0]))]


def _subject(name: str) -> str:
    """What a statistic is about: "revenue" for both revenue_mean and "SD of revenue"."""
    return " ".join(re.sub(STATISTIC, "", normal(name)).split())


def _means(roles: Roles) -> list[tuple[str, str]]:
    """Each mean, and each total that is not the same thing as a mean."""
    means = roles.get("mean", [])
    subjects = {_subject(name) for name in means}
    totals = [
        name
        for name in roles.get("total", [])
        if _subject(name) not in subjects
        and not (means and "" in (*subjects, _subject(name)) and len(roles["total"]) == 1)
    ]
    return [*(("mean", name) for name in means), *(("total", name) for name in totals)]


def _partners(name: str, roles: Roles, kinds: list[str], alone: bool) -> dict[str, str]:
    """The columns that describe the same thing as this one. A lone outcome takes those that name no other."""
    others = {
        _subject(other) for role in OUTCOME_ROLES for other in roles.get(role, []) if other != name and role != "total"
    } - {""}
    pairs = ((kind, column) for kind in kinds for column in reversed(roles.get(kind, [])))
    return {
        kind: column
        for kind, column in pairs
        if _subject(column) == _subject(name)
        or (alone and len(roles[kind]) == 1 and _subject(column) not in others and kind != "total")
    }


def _title(column: str, model: str) -> str:
    """A metric is named after its column, without the words that only say it is a count."""
    if normal(column) in ("conversions", "events", "mean", "total"):
        return DEFAULT_NAMES[model]
    return re.sub(r"(?i)^(?:(?:#|number|no\.?|sum|count) of |# ?)(?=\S)", "", column)


def _from_rate(
    table: Table, name: str, rate: np.ndarray, visitors: np.ndarray, notes: list[str], problems: list[Problem]
) -> np.ndarray:
    column = table[name]
    bare = np.isfinite(rate) & ~percent(column)
    # A workbook keeps a cell shown as 5% as 0.05, whatever its header says.
    headed = table.separator and re.search(r"\b(?:pct|percent|percentage)\b", normal(name))
    in_percent = bare & bool(headed or (rate[bare] > 1).mean() > 0.1 or percent(column).any()) if bare.any() else bare
    rate = np.where(in_percent, rate / 100, rate)
    if (known := np.flatnonzero(np.isfinite(rate))).size:
        example = f"{quote(column.at(known[0]))} is read as {100 * rate[known[0]]:.6g}%"
        notes.append(f"Conversions are worked out from {quote(name)}, where {example}.")
        decimals = column[known].compact().values.str.replace(r"^[^.,]*[.,]?|\D.*$", "", regex=True).str.len().max()
        step = 10.0**-decimals / np.where(bare & ~in_percent, 1, 100)
        with np.errstate(all="ignore"):
            coarse = np.flatnonzero(step**2 * visitors > 4 * rate * (1 - rate) + 1 / visitors)
        if len(coarse):
            problem = "The rate is rounded by more than chance would move it, so the odds may be off."
            fix = "Export the conversions themselves, or the rate with more decimals."
            problems.append(Problem(table.file.at(coarse[0]), int(table.lines[coarse[0]]), name, None, problem, fix))
    with np.errstate(all="ignore"):
        return np.where(np.isinf(rate), np.inf, np.round(rate * visitors))
