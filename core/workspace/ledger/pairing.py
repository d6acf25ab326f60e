"""A file's arms beside the saved ones that they might be, and what saving would do to each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...reading.combining.periods import WEEK
from ...reading.combining.uniform import can_share_a_history
from .outline import ARM, Outline

PAIR = ["experiment", "candidate"]
LONGEST_PAUSE = 31  # days


@dataclass(frozen=True, eq=False)
class Pairing:
    """Each Series has one value for each of `arms`."""

    saved: Outline
    file: Outline
    pairs: pd.DataFrame  # a file's `experiment`, and the id of a saved `candidate` as text
    divided: frozenset[str] = frozenset()  # the candidates that have other slices, which are left out of `saved`

    @classmethod
    def of(cls, saved: Outline, file: Outline, pairs: Iterable[tuple[str, int]]) -> "Pairing":
        """A file of one slice is compared with that slice alone, where it is saved."""
        whole = cls(saved, file, pd.DataFrame([(name, str(id)) for name, id in pairs], columns=PAIR, dtype="str"))
        slices = {
            arm.candidate: arm.slices.removesuffix("\n")
            for arm in whole.arms[whole.is_new_slice].itertuples()
            if arm.slices in arm.slices_was.splitlines(keepends=True)
        }
        return cls(saved.within(slices), file, whole.pairs, frozenset(slices)) if slices else whole

    @cached_property
    def arms(self) -> pd.DataFrame:
        """Those that both have, by `pair`. The file's columns keep their names, and the saved ones end in _was."""
        saved = self.saved.arms.rename(columns={"experiment": "candidate"})
        own = self.pairs.reset_index(names="pair").merge(self.file.arms)
        return own.merge(saved, on=["candidate", "metric", "variant"], suffixes=("", "_was"))

    @cached_property
    def saved_variants(self) -> pd.DataFrame:
        """Each pair's, with its `label` and whether it is `in_file`."""
        saved = self.saved.arms[["experiment", "variant", "label"]].drop_duplicates(["experiment", "variant"])
        saved = saved.rename(columns={"experiment": "candidate"})
        own = self.file.arms[["experiment", "variant"]].drop_duplicates().assign(in_file=True)
        both = self.pairs.reset_index(names="pair").merge(saved).merge(own, how="left")
        return both.assign(in_file=both["in_file"].notna())

    @cached_property
    def is_new_slice(self) -> pd.Series:
        """The file has one slice, and others are saved under its heading."""
        arm = self.arms
        differs = (arm["sliced_by"] == arm["sliced_by_was"]) & (arm["slices"] != arm["slices_was"])
        return differs & (arm["slices"].str.count("\n") == 1)

    @cached_property
    def keeps_other_slices(self) -> pd.Series:
        """They stay only beside figures of their own kind."""
        arm = self.arms
        totals = arm["first"].isna() & arm["first_was"].isna() & can_share_a_history(arm["model"], arm["model_was"])
        return totals | self.continues

    @cached_property
    def dated(self) -> pd.Series:
        """Both have times of one kind, and figures that can be days of one history."""
        arm = self.arms
        timed = arm["first"].notna() & arm["first_was"].notna() & (arm["by_date"] == arm["by_date_was"])
        return timed & can_share_a_history(arm["model"], arm["model_was"])

    @cached_property
    def continues(self) -> pd.Series:
        """The saved days that the file lacks would stay."""
        arm = self.arms
        lone = (arm["first_was"] == arm["last_was"]) & (arm["last_was"] < arm["first"]) & ~arm["has_periods_was"]
        return self.dated & ((arm["cumulative"] == arm["cumulative_was"]) | lone)

    @cached_property
    def adds(self) -> pd.Series:
        """The file's days would be added up with those."""
        in_place = self.other_periods & self.spans_the_saved_days
        return self.continues & ~self.arms["cumulative"] & ~in_place & ~self.is_new_slice

    @cached_property
    def replaces(self) -> pd.Series:
        """The file's total would stand in place of the saved one."""
        is_older_total = self.continues & self.arms["cumulative"] & (self.arms["last"] < self.arms["last_was"])
        return ~self.adds & ~is_older_total & ~self.is_new_slice

    @cached_property
    def pause(self) -> pd.Series:
        """The days between the one's end and the other's start, which are negative if they overlap."""
        arm = self.arms
        return np.fmax(arm["first"] - arm["end_was"], arm["first_was"] - arm["end"])

    @cached_property
    def other_periods(self) -> pd.Series:
        """They overlap, but not row for row: days against weeks, or weeks that start on different days."""
        arm = self.arms
        longest, shortest = np.fmax(arm["period"], arm["period_was"]), np.fmin(arm["period"], arm["period_was"])
        offset = (arm["first"] - arm["first_was"]) % WEEK
        alike = (longest == shortest) | (arm["first"] == arm["last"])
        in_step = (longest == 1) | (shortest > WEEK) | (alike & ((offset == 0) | (longest > WEEK)))
        in_step = in_step.mask(self.has_periods, ~self.spans_the_saved_days & ~self.cuts_a_period)
        return self._overlaps & ~in_step

    @cached_property
    def has_periods(self) -> pd.Series:
        return self.arms["has_periods"] | self.arms["has_periods_was"]

    @cached_property
    def cuts_a_period(self) -> pd.Series:
        """The file starts or ends inside a saved period, which would go whole."""
        arm = self.arms
        start = arm["first_was"].where(self.has_periods & self._overlaps & ~self.spans_the_saved_days)
        rows = self.saved.rows_of(self._saved_arms, start, arm["end"])
        edges = (arm[name].to_numpy()[rows["place"]] for name in ("first", "end"))
        is_cut = np.any([(rows["time"] < edge) & (edge < rows["time"] + rows["length"]) for edge in edges], axis=0)
        return pd.Series(arm.index.isin(rows["place"][is_cut]), arm.index)

    @cached_property
    def shared_days(self) -> pd.DataFrame:
        """Both sizes and totals, for each `place` among the arms and each `time` that both have.

        One `is_past` if it is before the last saved day, which may have been caught half over. So may the file's own
        first and last, so they do not count as `is_whole` if there are days between them to go by.
        """
        arm = self.arms
        start = np.fmax(arm["first"], arm["first_was"])
        end = np.fmin(arm["last"], arm["last_was"]).where(self.continues & ~self.other_periods & ~self.is_new_slice)
        now, before = self.file.rows_of(arm, start, end), self.saved.rows_of(self._saved_arms, start, end)
        days = now.merge(before, on=["place", "time"], suffixes=("", "_was"))
        days = days[(days["length"] == days["length_was"]) | ~self.has_periods.to_numpy()[days["place"]]]
        first, last, last_was = (arm[name].to_numpy()[days["place"]] for name in ("first", "last", "last_was"))
        is_end = (days["time"] == first) | (days["time"] == last)
        days = days.assign(is_past=days["time"] < last_was)
        has_middle = (~is_end & days["is_past"]).groupby(days["place"]).transform("any")
        return days.assign(is_whole=~(is_end & has_middle))

    def by_arm(self, days: pd.DataFrame) -> pd.DataFrame:
        """Some of `shared_days`, added up. Running totals do not add, so the last of them stands for all."""
        if days.empty:
            return pd.DataFrame(0.0, self.arms.index, days.columns)
        is_last = ~days["place"].duplicated(keep="last")
        counted = days[is_last | ~self.arms["cumulative"].to_numpy()[days["place"]]]
        return counted.groupby("place").sum().reindex(self.arms.index, fill_value=0)

    @cached_property
    def spans_the_saved_days(self) -> pd.Series:
        """A saved total may have had its planned end as its period, and then the traffic shows which is the later."""
        arm = self.arms
        is_grown = arm["has_periods_was"] & (arm["first_was"] == arm["last_was"]) & (arm["size"] >= arm["size_was"])
        reaches = (arm["end"] > arm["last_was"]).mask(self.has_periods, (arm["end"] >= arm["end_was"]))
        return ((arm["first"] <= arm["first_was"]) & reaches) | ((arm["first"] == arm["first_was"]) & is_grown)

    @property
    def _overlaps(self) -> pd.Series:
        return self.continues & ~self.arms["cumulative"] & (self.pause < 0) & ~self.is_new_slice

    @property
    def _saved_arms(self) -> pd.DataFrame:
        return self.arms[ARM].assign(experiment=self.arms["candidate"])
