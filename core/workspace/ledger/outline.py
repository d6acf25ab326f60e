"""Whether a file's figures continue a saved experiment's, judged on a few numbers for each arm."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from ...batch import choose
from ...meaning.numbering import Numbering
from ...meaning.statements import fold
from ...models import MODELS
from ...reading.corrections import Rows

SHRINKAGE = 0.1  # of the traffic, that a corrected export may lose, as when bots are taken out
RESTATEMENT = 0.25  # by which a corrected export may differ on the days that were saved before
STRAYING = 0.05  # the same, where only the figures can tell that it is the same test
LONGEST_PAUSE = 28  # days


class Outline:
    """A counts table's arms. `size` and `total` are for all of an arm's days, and `last_size` for its last row."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The rows that count towards the totals."""
        table, numbering = self._table, Numbering(self._table)
        overall = table["segment"].isna().to_numpy()
        has_overall = (np.bincount(numbering.metric, overall) > 0)[numbering.metric]
        size, total = np.zeros((2, len(table)))
        for name in table["model"].unique():
            model, own = MODELS[name], table["model"].eq(name).to_numpy()
            size[own], values = (table[column].fillna(0).to_numpy()[own] for column in model.columns)
            total[own] = np.nan if model.is_average else values
        columns = {"arm": numbering.arm, "time": numbering.time, "size": size, "total": total, "overall": has_overall}
        return pd.DataFrame(columns)[overall | ~has_overall]

    @cached_property
    def arms(self) -> pd.DataFrame:
        rows = self._rows
        by_arm = rows.groupby("arm")
        first, last = by_arm["time"].min(), by_arm["time"].max()
        final = rows[~(rows["time"].to_numpy() < last.to_numpy()[rows["arm"]])].groupby("arm")[["size", "total"]]
        final, added = final.sum(min_count=1), by_arm[["size", "total"]].sum(min_count=1)
        example = rows["arm"].drop_duplicates().sort_values().index
        names = self._table.take(example).set_index(first.index)
        return (
            added.mask(names["cumulative"], final, axis="index")
            .assign(
                experiment=names["experiment"],
                metric=names["metric"].map(fold),
                variant=names["variant"].map(fold),
                shape=names["model"] + names["date"].isna().astype("str") + by_arm["overall"].first().astype("str"),
                cumulative=names["cumulative"],
                first=first,
                last=last,
                last_size=final["size"],
            )
            .reset_index()
        )

    def days_of(self, arms: pd.Series, start: pd.Series, end: pd.Series) -> pd.DataFrame:
        """The `size` and `total` of each of these arms, by its `place` among them and the `time` between its bounds."""
        rows = self._rows[self._rows["time"].between(start.min(), end.max())]
        spans = pd.DataFrame({"arm": arms, "start": start, "end": end, "place": np.arange(len(arms))})
        return rows.merge(spans).query("start <= time <= end").groupby(["place", "time"])[["size", "total"]].sum()


class Likeness(Enum):
    """How a file's experiment stands to a saved one."""

    CONTINUES = auto()
    OTHER_VARIANTS = auto()
    OTHER_METRICS = auto()
    SMALLER = auto()  # saving it would lose traffic
    OTHER_PAST = auto()  # the days that both have disagree
    LONG_AFTER = auto()
    OTHER_TOTALS = auto()  # these totals are not the saved ones with more added
    OTHER_RATES = auto()  # its days follow on, but at a far different rate


@dataclass(frozen=True, eq=False)
class Pairing:
    """The arms that a file's experiments share with the saved ones that they might be."""

    saved: Outline
    file: Outline
    pairs: pd.DataFrame  # a file's `experiment`, and the `candidate`

    @classmethod
    def of(cls, saved: Outline, file: Outline, pairs: Iterable[tuple[str, int]]) -> "Pairing":
        listed = [(name, str(number)) for name, number in pairs]
        return cls(saved, file, pd.DataFrame(listed, columns=["experiment", "candidate"], dtype="str"))

    @cached_property
    def _arms(self) -> pd.DataFrame:
        """The file's columns keep their names, and the saved ones end in _was."""
        saved = self.saved.arms.rename(columns={"experiment": "candidate"})
        return self.pairs.merge(self.file.arms).merge(
            saved, on=["candidate", "metric", "variant"], suffixes=("", "_was")
        )

    def likeness(self, *, by_figures: bool) -> dict[tuple[str, int], Likeness]:
        """For each pair. `by_figures` is for a name that only a file's name gives, and so says little."""
        keys, arms = ["experiment", "candidate"], self._arms
        signs = pd.DataFrame(self._signs(by_figures), dtype=float).groupby([arms[key] for key in keys]).mean() >= 0.5
        gravest = choose([(signs[sign].to_numpy(), sign) for sign in signs], Likeness.CONTINUES)
        found = dict(zip(signs.index, gravest, strict=True))

        variants = self.pairs.merge(self.file.arms[["experiment", "variant"]].drop_duplicates())
        theirs = (
            self.saved.arms[["experiment", "variant"]].drop_duplicates().rename(columns={"experiment": "candidate"})
        )
        shared = variants.merge(theirs).groupby(keys).size().to_dict()
        return {
            (name, int(number)): found.get((name, number), Likeness.OTHER_METRICS)
            if shared.get((name, number), 0) > 1
            else Likeness.OTHER_VARIANTS
            for name, number in self.pairs.itertuples(index=False)
        }

    def _signs(self, by_figures: bool) -> dict[Likeness, pd.Series]:
        """For each shared arm, the signs that it belongs to another test. The gravest comes first."""
        arm = self._arms
        lone = (arm["first_was"] == arm["last_was"]) & (arm["last_was"] < arm["first"])
        dated = arm["first"].notna() & arm["first_was"].notna() & (arm["shape"] == arm["shape_was"])
        continues = dated & ((arm["cumulative"] == arm["cumulative_was"]) | lone)
        adds = continues & ~arm["cumulative"]
        replaces = ~adds & ~(continues & (arm["last"] < arm["last_was"]))

        pause = np.fmax(arm["first"] - arm["last_was"], arm["first_was"] - arm["last"])
        signs = {
            Likeness.SMALLER: replaces & (arm["size"] < (1 - (0 if by_figures else SHRINKAGE)) * arm["size_was"]),
            Likeness.OTHER_PAST: self._disagree_on_the_past(continues, by_figures),
            Likeness.LONG_AFTER: adds & (pause > LONGEST_PAUSE + 3),
        }
        if by_figures:
            rate = arm["total_was"] / arm["size_was"]
            expected = rate * (arm["size"] - arm["size_was"]).clip(lower=0)
            signs[Likeness.OTHER_TOTALS] = replaces & _surprising(
                arm["total"] - arm["total_was"], expected, arm["total_was"]
            )
            signs[Likeness.OTHER_RATES] = adds & (pause > 0) & _surprising(arm["total"], rate * arm["size"], 0)
        return signs

    def _disagree_on_the_past(self, among: pd.Series, by_figures: bool) -> pd.Series:
        """On the days that both have, but for the last saved one, which may have been caught half over."""
        arm = self._arms
        start, end = np.fmax(arm["first"], arm["first_was"]), np.fmin(arm["last"], arm["last_was"] - 1e-6).where(among)
        now, before = self.file.days_of(arm["arm"], start, end), self.saved.days_of(arm["arm_was"], start, end)
        days = now.join(before.add_suffix("_was"), how="inner")
        both = days.groupby("place").sum().reindex(arm.index, fill_value=0)
        allowed = (STRAYING if by_figures else RESTATEMENT) * np.fmax(both["size"], both["size_was"])
        other_events = _surprising(both["total"], both["total_was"], both["total_was"])
        return ((both["size"] - both["size_was"]).abs() > allowed) | (other_events & by_figures)

    def kinds_of_rows(self) -> set[Rows]:
        """The kinds of which the file's dated rows could be, going by the saved days that they follow."""
        arms = self._arms.query("first > first_was and first - last_was <= @LONGEST_PAUSE + 3")
        settled = arms["first_was"] < arms["last_was"]
        arms = arms[settled] if settled.any() else arms
        last_row, so_far = arms["last_size"].sum(), arms["size_was"].sum()
        could_be_total = last_row >= (1 - SHRINKAGE) * so_far
        if arms.empty:
            return set()
        if settled.any() and arms["cumulative_was"].mean() > 0.5:
            return {Rows.CUMULATIVE} if could_be_total or (arms["last"] < arms["last_was"]).all() else set()
        usual_day = settled.any() and last_row <= 3 * arms["last_size_was"].sum()
        return {Rows.DAILY} if usual_day or not could_be_total else set(Rows)


def _surprising(events: pd.Series, expected: pd.Series, before: pd.Series | float) -> pd.Series:
    """Far more or fewer than a change of season, chance and the late events of `before` could explain."""
    leeway = expected / 2 + 4 * np.sqrt(expected)
    return (events > expected + leeway + before / 5) | (events < expected - leeway - before / 50)
