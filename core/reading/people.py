"""A table with one row a person. Only sums over people leave this module."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..counts import Counts
from . import frames
from .audit import Audit, Place
from .cells import Column, Table, any_in, firsts, group, repeats
from .checks import finish
from .corrections import Corrections
from .dates import parse_dates
from .labels import UNASSIGNED, names_of, without_stray_stops
from .numbers import BLANK, Numbers, numeric, parse, truth
from .pieces import Piece
from .problems import MAX_COUNTS, Problem, Refusal, counted, limit, tabulate
from .vendors import Roles
from .words import NAMELESS, OVERALL, TOTAL

ATTRIBUTES = ("control", "status", "owner", "description", "goal", "role", "allocation")


def from_aggregates(aggregates: pd.DataFrame, name: str = "table") -> Counts:
    """Counts from sums over people, wherever those were made.

    One row for each `metric` and `variant`, and optionally `experiment`, `date` and `segment`, with `visitors`, `mean`
    (empty if anyone's value is blank), `sd` (over n − 1), `nonzero`, `largest` and optionally `crossovers`.
    """
    try:
        return finish(_as_counts(aggregates, name))
    except Refusal as refusal:
        return Counts(problems=tabulate([refusal.of(name)]))


def _as_counts(aggregates: pd.DataFrame, name: str) -> Audit:
    """A metric in which everyone's value is 0 or 1 is a conversion rate."""
    if aggregates.empty:
        raise Refusal("The table has no people who belong to a variant.")
    people, mean, sd, nonzero, largest = (
        aggregates[role].to_numpy(float, na_value=np.nan) for role in ("visitors", "mean", "sd", "nonzero", "largest")
    )
    metric = group(
        *(Column.of(aggregates[role]).folded.codes for role in ("experiment", "metric") if role in aggregates)
    )
    blank = np.isnan(mean) & (people > 0)
    with np.errstate(all="ignore"):
        binary = ~any_in(
            metric, np.isfinite(mean) & ((largest > 1) | (np.abs(mean * people - nonzero) > 1e-9 * people))
        )
    # Where most days have a blank, blanks are the rule, and the days without one are not typical.
    mean = np.where(
        (np.bincount(metric, blank) > 0.5 * np.bincount(metric))[metric] & ~np.isinf(mean) & (people > 0), np.nan, mean
    )
    counts = aggregates.assign(
        model=np.where(binary, "conversion", "mean"),
        conversions=np.where(np.isfinite(mean), nonzero, mean),
        mean=mean,
        sd=np.where((people <= 1) | ~np.isfinite(mean), 0, sd),
        nonzero=np.where(binary, np.nan, nonzero),
        largest=np.where(binary | ~np.isfinite(largest), np.nan, largest),
    )
    audit = frames.draft(counts, name)
    audit["cumulative"] = Column.repeat("false", audit.size)
    return audit


def draft(piece: Piece, corrections: Corrections) -> Audit:
    table, roles, name = piece.table, piece.roles, piece.title
    notes: list[str] = []
    problems: list[Problem] = []
    table = _assigned(table, roles, notes, problems)
    labels, key = _groups(table, roles, corrections, notes)
    person = Repeats(table, roles, labels["when"] if "when" in labels else None)
    sums, trouble = [], []
    first = firsts(key)
    limit(len(first) * len(roles["outcome"]), MAX_COUNTS, "rows of counts")
    shared = {
        role: column[first].text if isinstance(column, Column) else column[first]
        for role, column in labels.items()
        if role != "when"
    }
    shared |= {role: table[roles[role][0]][first].text for role in ATTRIBUTES if role in roles}
    shared["crossovers"] = np.bincount(key[person.crossed], minlength=len(first)) if "user" in roles else np.nan
    for outcome in roles["outcome"]:
        values, binary = _values(table, outcome, corrections)
        bad = np.flatnonzero(~np.isfinite(values))
        bad = bad[np.argsort(np.isinf(values[bad]), kind="stable")]
        rows = first.copy()
        rows[key[bad[::-1]]] = bad[::-1]
        rows[key[bad[np.isinf(values[bad])]]] = bad[np.isinf(values[bad])]
        metric = (
            outcome
            if "metric" not in shared
            else shared["metric"] + (f": {outcome}" if len(roles["outcome"]) > 1 else "")
        )
        sums.append(pd.DataFrame(shared | {"metric": metric} | _sums(*person.once(key, values, binary), len(first))))
        trouble.append(rows)
    where = np.concatenate(trouble)

    def locate(row: int, _: int, role: str) -> Place:
        role = role if role != "when" else "date" if "date" in roles else "day"
        column = roles[role][0] if role in roles else roles["outcome"][row // len(first)]
        return Place(table.file.at(where[row]), int(table.lines[where[row]]), column, table[column].at(where[row]))

    audit = _as_counts(pd.concat(sums, ignore_index=True), name)
    audit.locate = locate
    if table.overflow.any():
        audit["overflow"] = (np.bincount(key, table.overflow) > 0)[audit["row"] % len(first)]
        where[np.add.outer(np.arange(len(sums)) * len(first), key[table.overflow])] = np.flatnonzero(table.overflow)
    audit.notes += [*notes, *person.notes]
    audit.problems += problems
    if len(person.crossed):
        problem = (
            f"{counted(person.crossers, 'person was', 'people were')} seen in more than one variant, and left out."
        )
        row = person.crossed[0]
        audit.problems.append(
            Problem(
                table.file.at(row),
                int(table.lines[row]),
                roles["user"][0],
                None,
                problem,
                "Check how people are assigned.",
            )
        )
    return audit


def _assigned(table: Table, roles: Roles, notes: list[str], problems: list[Problem]) -> Table:
    """Without a total at either end, and without people who have no variant."""
    variant = table[roles["variant"][0]]
    outside = variant.matches(f"{NAMELESS}|{UNASSIGNED}")
    total = np.zeros(len(table), bool)
    for row in {0, len(table) - 1}:
        cells = Column.of([column.at(row) for column in table.columns.values()])
        alone = np.count_nonzero(variant.folded.codes == variant.folded.codes[row]) == 1
        total[row] = (outside[row] or alone) and cells.matches(TOTAL).any()
    if total.any():
        notes.append(f"{counted(total.sum(), 'total row')} ignored.")
    if (rows := np.flatnonzero(outside & ~total)).size:
        problem = f"{counted(len(rows), 'row has', 'rows have')} no variant, and cannot be counted."
        fix = "Fill in the variant if those people took part."
        problems.append(
            Problem(table.file.at(rows[0]), int(table.lines[rows[0]]), roles["variant"][0], None, problem, fix)
        )
    if (outside | total).all():
        raise Refusal("No row names a variant.", "Check the variant column.", column=roles["variant"][0])
    return table.without(outside | total)


def _groups(table: Table, roles: Roles, corrections: Corrections, notes: list[str]) -> tuple[dict, np.ndarray]:
    """The labels of each row, and the number of its group in order of appearance."""
    labels: dict = names_of(table, roles)
    labels["variant"] = without_stray_stops(labels["variant"])
    if "segment" in labels:
        segment = Column.join([table[name] for name in roles["segment"]])
        values = segment.values.where(segment.values != "", "(not set)")
        labels["segment"] = Column(values.where(~values.str.fullmatch(OVERALL), values + " (segment)"), segment.codes)
    when = labels.pop("date", None)
    codes = [column.folded.codes for column in labels.values()]
    if when is not None:
        days, said = (
            parse_dates(when, corrections.dates, times=False) if "date" in roles else (np.floor(parse(when)), [])
        )
        if np.isfinite(days).all():
            labels["date" if "date" in roles else "day"] = days
            labels["when"] = pd.factorize(days, sort=True)[0].astype(np.int32)
            codes.append(labels["when"])
            notes += said
        else:
            notes.append(
                f"Dates are not used, since line {table.lines[np.argmin(np.isfinite(days))]:,} has none that can be read."
            )
    key = pd.factorize(group(*codes))[0]
    for role in ("experiment", "variant"):
        if role in labels:
            labels[role] = _commonest(labels[role], key)
    return labels, key


def _commonest(column: Column, key: np.ndarray) -> Column:
    """Each name in the spelling that most rows have."""
    spelling, spellings = pd.factorize(column.values)
    if len(spellings) == len(column.folded.values):
        return column
    order = np.argsort(-np.bincount(spelling[column.codes], minlength=len(spellings)), kind="stable")
    name = Column(spellings, order).folded.codes
    return Column(spellings, order[firsts(name)][Column(spellings, spelling).folded.codes][column.codes])


def _values(table: Table, name: str, corrections: Corrections) -> tuple[np.ndarray, bool]:
    """An outcome's values, and whether it is a yes or a no."""
    column, sample = table[name], table.sample[name]
    answered = ~np.isnan(truth(sample))
    if answered.any() and answered.sum() >= 0.5 * (~sample.matches(BLANK)).sum():
        values = truth(column)
        unclear = np.isnan(values) & ~column.matches(BLANK)
        if not unclear.any() or (answered & ~numeric(sample)).sum() > 0.5 * answered.sum():
            return np.where(unclear, np.inf, values), True
    return Numbers(table, [name], decimal=corrections.decimal).read(name), False


def _sums(key: np.ndarray, values: np.ndarray, groups: int) -> dict[str, np.ndarray]:
    with np.errstate(all="ignore"):
        people = np.bincount(key, minlength=groups)
        mean = np.bincount(key, values, groups) / people
        gaps = mean[key]
        gaps -= values
        gaps *= gaps
        sd = np.sqrt(np.bincount(key, gaps, groups) / (people - 1))
        largest = np.full(groups, -np.inf)
        np.maximum.at(largest, key, values)
    mean[key[np.isinf(values)]] = np.inf
    return {
        "visitors": people,
        "mean": mean,
        "sd": sd,
        "nonzero": np.bincount(key[values != 0], minlength=groups),
        "largest": largest,
    }


class Repeats:
    """The people who have several rows. Each counts once, on their first day, unless seen in two variants."""

    def __init__(self, table: Table, roles: Roles, when: np.ndarray | None):
        self.notes: list[str] = []
        self.rows = _repeated(table[roles["user"][0]]) if "user" in roles else np.arange(0)
        self.crossed, self.crossers = self.rows, 0
        if not len(self.rows):
            return
        if when is not None:
            self.rows = self.rows[np.argsort(when[self.rows], kind="stable")]
        names = names_of(table, roles)
        names["variant"] = without_stray_stops(names["variant"])
        experiment, metric, variant = (
            names[role].folded.codes[self.rows] if role in names else np.zeros(len(self.rows), int)
            for role in ("experiment", "metric", "variant")
        )
        who = group(_exact(table[roles["user"][0]][self.rows]), experiment)
        self.person = group(who, metric)
        self.leader = ~repeats(self.person)
        crossing = any_in(who, variant != variant[firsts(who)[who]])
        self.crossed = self.rows[crossing & ~repeats(group(self.person, variant))]
        self.crossers = len(np.unique(who[crossing]))
        self.copy = repeats(
            group(
                self.person,
                *(_exact(column[self.rows]) for name, column in table.columns.items() if name != roles["user"][0]),
            )
        )
        self.counted = np.ones(len(table), bool)
        self.counted[self.rows[crossing | ~self.leader]] = False
        if again := len(np.unique(who[~crossing & ~self.leader])):
            self.notes.append(
                f"{counted(again, 'person has', 'people have')} several rows and count once: any yes is a yes, and amounts are added up."
            )

    def once(self, key: np.ndarray, values: np.ndarray, binary: bool) -> tuple[np.ndarray, np.ndarray]:
        """The groups and values of the people who count. Overwrites `values`."""
        if not len(self.rows):
            return key, values
        with np.errstate(all="ignore"):
            total = np.bincount(self.person, np.where(self.copy, 0, values[self.rows]))[self.person]
        values[self.rows] = np.where(binary & np.isfinite(total), total > 0, total)
        return key[self.counted], values[self.counted]


def _exact(column: Column) -> np.ndarray:
    column = column.compact()
    return pd.factorize(column.values)[0][column.codes]


def _repeated(ids: Column) -> np.ndarray:
    """The rows whose id may occur again. Sorting fingerprints takes a fraction of the memory of a table of all ids."""
    prints = np.concatenate(
        [_fingerprints(ids.values[start : start + 2**17]) for start in range(0, len(ids.values), 2**17)]
    )[ids.codes]
    ordered = np.sort(prints)
    again = ordered[1:][ordered[1:] == ordered[:-1]]
    rows = np.flatnonzero(pd.Series(prints, copy=False).isin(again))
    return rows[~ids[rows].compact().matches(BLANK)]


def _fingerprints(values: pd.Index) -> np.ndarray:
    """Equal for equal texts: a mix of their last 32 bytes, eight at a time."""
    tails = pc.binary_slice(pa.chunked_array(pa.array(values)).chunk(0).cast(pa.large_binary()), -32, 2**31)
    padded = pc.ascii_rpad(tails.view(pa.large_string()), 32)
    mixed = np.zeros(len(values), np.uint64)
    for word in np.frombuffer(padded.buffers()[2], np.uint64, 4 * len(values)).reshape(-1, 4).T:
        mixed = (mixed ^ word) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return mixed
