"""A table with one row a person. Only sums over people leave this module."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain.counts import Counts
from ...domain.problem import Problem
from ...wording import plural
from ..cells import Column, Table, any_in, firsts, group
from ..corrections import Corrections
from ..problems import MAX_COUNTS, Refusal, limit, tabulate
from ..validation.checks import finish
from ..values.dates import parse_dates, without_times
from ..values.numbers import BLANK, Numbers, numeric, parse, truth
from ..vocabulary import NAMELESS, OVERALL, TOTAL
from . import frames
from .draft import Draft, Place
from .labels import UNASSIGNED, names_of, one_spelling, without_stray_stops
from .pieces import Piece
from .repeating import Repeats, repeated

ATTRIBUTES = ("control", "status", "owner", "description", "goal", "role", "allocation")
SUMS = ("visitors", "mean", "sd", "nonzero", "largest")


def from_aggregates(aggregates: pd.DataFrame, name: str = "table") -> Counts:
    """Counts from sums over people, wherever those were made.

    One row for each `metric` and `variant`, and optionally `experiment`, `date` and `segment`, with `visitors`, `mean`
    (empty if anyone's value is blank), `sd` (over n − 1), `nonzero`, `largest` and optionally `crossovers`.
    """
    try:
        return finish(_as_counts(aggregates, name))
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(name)]))


def _as_counts(aggregates: pd.DataFrame, name: str) -> Draft:
    """A metric in which everyone's value is 0 or 1 is a conversion rate."""
    if aggregates.empty:
        raise Refusal("The table has no people who belong to a variant.", "Check the variant column.")
    people, mean, sd, nonzero, largest = (aggregates[role].to_numpy(float, na_value=np.nan) for role in SUMS)
    roles = [role for role in ("experiment", "metric") if role in aggregates]
    metric = group(*(Column.of(aggregates[role]).folded.codes for role in roles))
    with np.errstate(all="ignore"):
        other = (largest > 1) | (np.abs(mean * people - nonzero) > 1e-9 * people)
    binary = ~any_in(metric, other & np.isfinite(mean))
    # Where most days have a blank, blanks are the rule, and the days without one are not typical.
    patchy = np.bincount(metric, np.isnan(mean) & (people > 0)) > 0.5 * np.bincount(metric)
    mean = np.where(patchy[metric] & np.isfinite(mean), np.nan, mean)
    counts = aggregates.assign(
        model=np.where(binary, "conversion", "mean"),
        conversions=np.where(np.isfinite(mean), nonzero, mean),
        mean=mean,
        sd=np.where((people <= 1) | ~np.isfinite(mean), 0, sd),
        nonzero=np.where(binary, np.nan, nonzero),
        largest=np.where(binary | ~np.isfinite(largest), np.nan, largest),
        cumulative=False,
    )
    return frames.draft(counts, name)


@dataclass(frozen=True)
class Groups:
    """Rows are first gathered by their labels as written, which is quick. Those few kinds are then named and merged."""

    kind: np.ndarray  # by row
    group: np.ndarray  # by kind, in order of appearance; -1 for rows that do not count
    first: np.ndarray  # by group, its first row
    labels: dict[str, pd.Index | np.ndarray]  # by group
    codes: dict[str, np.ndarray]  # by group, equal where the label is

    def of(self, rows: np.ndarray) -> np.ndarray:
        return self.group[self.kind[rows]]


def draft(piece: Piece, corrections: Corrections) -> Draft:
    table, roles = piece.table, piece.roles
    notes: list[str] = []
    problems: list[Problem] = []
    pa.default_memory_pool().release_unused()  # the file and all its cells are held, so this is the peak
    groups = _groups(piece, corrections, notes, problems)
    size, outcomes = len(groups.first), roles["outcome"]
    limit(size * len(outcomes), MAX_COUNTS, "rows of counts")
    shared = groups.labels | {role: table[roles[role][0]][groups.first].text for role in ATTRIBUTES if role in roles}
    again = _repeats(piece, groups, notes, problems) if "user" in roles else None
    if again:
        shared["crossovers"] = np.bincount(groups.of(again.rows[again.crosses]), minlength=size)

    parts, blamed = [], []
    for outcome in outcomes:
        sums, rows = _outcome(table, outcome, groups, again, corrections)
        metric = shared["metric"] + f": {outcome}" * (len(outcomes) > 1) if "metric" in shared else outcome
        parts.append(pd.DataFrame(shared | sums | {"metric": metric}))
        blamed.append(rows)
    audit, source = _as_counts(pd.concat(parts, ignore_index=True), piece.title), np.array(blamed)

    shifted = np.flatnonzero(table.overflow)
    if len(shifted := shifted[groups.of(shifted) >= 0][::-1]):
        audit["overflow"] = np.isin(audit["row"] % size, groups.of(shifted))
        source[:, groups.of(shifted)] = shifted

    def locate(row: int, _: int, role: str) -> Place:
        column, at = roles[role][0] if role in roles else outcomes[row // size], source.flat[row]
        return Place(table.file.at(at), int(table.lines[at]), column if role else None, table[column].at(at))

    audit.locate = locate
    audit.notes += notes
    audit.problems += problems
    return audit


def _groups(piece: Piece, corrections: Corrections, notes: list[str], problems: list[Problem]) -> Groups:
    table, roles = piece.table, piece.roles
    names = names_of(table, roles)
    if "segment" in names:
        names["segment"] = Column.join([table[name] for name in roles["segment"]])
    days, when, said = None, None, []
    if written := names.pop("date", None):
        written = without_times(written)
        each = Column(written.values, np.arange(len(written.values)))
        days, said = (
            parse_dates(each, corrections.dates, times=False) if "date" in roles else (np.floor(parse(each)), [])
        )
        when, days = pd.factorize(days, sort=True, use_na_sentinel=False)
        when = when.astype(np.min_scalar_type(-len(days) - 1))[written.codes]
    kind = group(*(column.codes for column in names.values()), *([] if when is None else [when]))
    people, first = np.bincount(kind), firsts(kind)

    kinds = np.flatnonzero(people)
    kinds = kinds[np.argsort(first[kinds])]
    kinds = kinds[_assigned(piece, first[kinds], people[kinds], notes, problems)]
    names = {role: column[first[kinds]] for role, column in names.items()}
    names["variant"] = without_stray_stops(names["variant"], people[kinds])
    if "segment" in names:  # neither may pass for the overall row
        values = names["segment"].values
        values = values.where(~values.str.fullmatch(OVERALL), values + " (segment)").where(values != "", "(not set)")
        names["segment"] = Column(values, names["segment"].codes)
    names = {role: one_spelling(column, weights=people[kinds]) for role, column in names.items()}
    codes = {role: column.codes for role, column in names.items()}
    if when is not None and days is not None:
        if np.isfinite(dated := days[when[first[kinds]]]).all():
            codes["when"] = when[first[kinds]]
            notes += said
        else:
            line = table.lines[first[kinds][np.argmin(np.isfinite(dated))]]
            notes.append(f"Dates are not used, since line {line:,} has none that can be read.")

    merged = np.full(len(people), -1)
    merged[kinds] = pd.factorize(group(*codes.values()))[0]
    heads = firsts(merged[kinds])
    labels = {role: column[heads].text for role, column in names.items()}
    if "when" in codes:
        labels["date" if "date" in roles else "day"] = dated[heads]
    return Groups(kind, merged, first[kinds][heads], labels, {role: each[heads] for role, each in codes.items()})


def _assigned(
    piece: Piece, rows: np.ndarray, people: np.ndarray, notes: list[str], problems: list[Problem]
) -> np.ndarray:
    """Which kinds of row are people in a variant, and not a total at either end or someone who took no part."""
    table, column = piece.table, piece.roles["variant"][0]
    variant = table[column][rows]
    outside, total = variant.matches(f"{NAMELESS}|{UNASSIGNED}"), np.zeros(len(rows), bool)
    alone = np.bincount(variant.folded.codes, people)[variant.folded.codes] == 1
    for at in np.flatnonzero(np.isin(rows, (0, len(table) - 1)) & (people == 1) & (outside | alone)):
        total[at] = Column.of([each.at(rows[at]) for each in table.columns.values()]).matches(TOTAL).any()
    if total.any():
        notes.append(f"{plural(total.sum(), 'total row')} ignored.")
    if (lost := outside & ~total).any():
        problem = f"{plural(people[lost].sum(), 'row has', 'rows have')} no variant, and cannot be counted."
        problems.append(table.problem(rows[lost][0], column, problem, "Fill in the variant if they took part."))
    if (outside | total).all():
        raise Refusal("No row names a variant.", "Check the variant column.", column=column)
    return ~(outside | total)


def _repeats(piece: Piece, groups: Groups, notes: list[str], problems: list[Problem]) -> Repeats:
    table, user = piece.table, piece.roles["user"][0]
    rows = repeated(table[user])
    rows = rows[groups.of(rows) >= 0]
    again = Repeats.among(table, user, rows, {role: codes[groups.of(rows)] for role, codes in groups.codes.items()})
    if again.returners:
        who = plural(again.returners, "person", "people")
        notes.append(f"Several rows count as one for {who}: any yes is a yes, and amounts are added up.")
    if again.crossers:
        problem = f"{plural(again.crossers, 'person was', 'people were')} seen in more than one variant, and left out."
        problems.append(table.problem(again.rows[again.crosses][0], user, problem, "Check how people are assigned."))
    return again


def _outcome(
    table: Table, name: str, groups: Groups, again: Repeats | None, corrections: Corrections
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """An outcome's sums by group, and the row to name for each: its worst cell, or its first."""
    column = table[name]
    kind, code, weight = _tally(groups, column)
    counts = groups.group[kind] >= 0
    key, code, weight = groups.group[kind[counts]], code[counts], weight[counts]
    meaning, binary = _meanings(table, name, np.bincount(code, weight, len(column.values)), corrections)
    values, blamed = meaning[code], groups.first.copy()
    if not np.isfinite(values).all():
        for wrong in (np.isnan(meaning), np.isinf(meaning)):
            rows = np.flatnonzero(wrong[column.codes] & (groups.group >= 0)[groups.kind])[::-1]
            blamed[groups.of(rows)] = rows
    if again and len(again.rows):  # their rows leave the tally, and each person enters it once
        gone = _tally(groups, column, again.rows)
        weight = weight.copy()
        weight[np.searchsorted(kind[counts] * len(column.values) + code, gone[0] * len(column.values) + gone[1])] -= (
            gone[2]
        )
        merged = again.merged(meaning[column.codes[again.rows]], binary)
        key, values = np.r_[key[weight > 0], groups.of(again.rows[again.leads])], np.r_[values[weight > 0], merged]
        weight = np.r_[weight[weight > 0], np.ones(len(merged))]
    return _sums(key, values, weight, len(groups.first)), blamed


def _tally(groups: Groups, column: Column, rows: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, ...]:
    """Each pair of a kind of row and a cell's code that occurs, in order, and how often."""
    pairs = groups.kind[rows].astype(np.int64)
    pairs *= len(column.values)
    pairs += column.codes[rows]
    if len(groups.group) * len(column.values) > max(len(pairs), 10_000):
        found, times = np.unique(pairs, return_counts=True)
    else:
        times = np.bincount(pairs)
        times = times[found := np.flatnonzero(times)]
    return *np.divmod(found, len(column.values)), times


def _meanings(table: Table, name: str, times: np.ndarray, corrections: Corrections) -> tuple[np.ndarray, bool]:
    """The number for each of a column's values, given how often each occurs, and whether it is a yes or a no."""
    used = np.flatnonzero(times)
    cells, times = Column(table[name].values.take(used), np.arange(len(used))), times[used]
    meaning = np.full(len(table[name].values), np.nan)
    if not np.isnan(truth(table.sample[name])).all() and len(used) < 1_000:
        answers, blank = truth(cells), cells.matches(BLANK)
        unclear = np.isnan(answers) & ~blank
        # Among words, anything else is a slip. Among ones and zeros, it makes the column an amount.
        if not unclear.any() or times[~np.isnan(answers) & ~numeric(cells)].sum() > 0.5 * times[~blank].sum():
            meaning[used] = np.where(unclear, np.inf, answers)
            return meaning, True
    meaning[used] = parse(cells, Numbers(table, [name], decimal=corrections.decimal).mark(name))
    return meaning, False


def _sums(key: np.ndarray, values: np.ndarray, weight: np.ndarray, groups: int) -> dict[str, np.ndarray]:
    with np.errstate(all="ignore"):
        people = np.bincount(key, weight, groups)
        mean = np.bincount(key, weight * values, groups) / people
        sd = np.sqrt(np.bincount(key, weight * (values - mean[key]) ** 2, groups) / (people - 1))
        largest = np.full(groups, -np.inf)
        np.maximum.at(largest, key, values)
    mean[key[np.isinf(values)]] = np.inf
    return dict(zip(SUMS, (people, mean, sd, np.bincount(key, weight * (values != 0), groups), largest), strict=True))
