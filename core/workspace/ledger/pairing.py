"""A file's arms beside the saved ones that they might be, and what saving would do to each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...reading.combining.periods import WEEK
from ...reading.combining.uniform import can_share_a_history
from .outline import Outline

PAIR = ["experiment", "candidate"]
SHRINKAGE = 0.1  # of the traffic, that a corrected export may lose, as when bots are taken out
LONGEST_PAUSE = 31  # days


@dataclass(frozen=True, eq=False)
class Pairing:
    """Each Series has one value for each of `arms`."""

    saved: Outline
    file: Outline
    pairs: pd.DataFrame  # a file's `experiment`, and the id of a saved `candidate` as text

    @classmethod
    def of(cls, saved: Outline, file: Outline, pairs: Iterable[tuple[str, int]]) -> "Pairing":
        return cls(saved, file, pd.DataFrame([(name, str(id)) for name, id in pairs], columns=PAIR, dtype="str"))

    @cached_property
    def arms(self) -> pd.DataFrame:
        """Those that both have. The file's columns keep their names, and the saved ones end in _was."""
        saved = self.saved.arms.rename(columns={"experiment": "candidate"})
        own = self.pairs.merge(self.file.arms)
        return own.merge(saved, on=["candidate", "metric", "variant"], suffixes=("", "_was"))

    @cached_property
    def saved_variants(self) -> pd.DataFrame:
        """Each pair's, with its `label` and whether it is `in_file`."""
        saved = self.saved.arms.drop_duplicates(["experiment", "variant"]).rename(columns={"experiment": "candidate"})
        own = self.file.arms[["experiment", "variant"]].drop_duplicates().assign(in_file=True)
        both = self.pairs.merge(saved[["candidate", "variant", "label"]]).merge(own, how="left")
        return both.assign(in_file=both["in_file"].notna())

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
        lone = (arm["first_was"] == arm["last_was"]) & (arm["last_was"] < arm["first"])
        return self.dated & ((arm["cumulative"] == arm["cumulative_was"]) | lone)

    @cached_property
    def adds(self) -> pd.Series:
        """The file's days would be added up with those."""
        return self.continues & ~self.arms["cumulative"] & ~(self.other_periods & self._spans_the_saved_days)

    @cached_property
    def replaces(self) -> pd.Series:
        """The file's total would stand in place of the saved one."""
        is_older_total = self.continues & self.arms["cumulative"] & (self.arms["last"] < self.arms["last_was"])
        return ~self.adds & ~is_older_total

    @cached_property
    def pause(self) -> pd.Series:
        """The days between the one's end and the other's start, which are negative if they overlap."""
        arm = self.arms
        after, before = arm["first"] - arm["last_was"], arm["first_was"] - arm["last"]
        return np.fmax(after - arm["period_was"], before - arm["period"])

    @cached_property
    def other_periods(self) -> pd.Series:
        """They overlap, but not row for row: days against weeks, or weeks that start on different days."""
        arm = self.arms
        longest, shortest = np.fmax(arm["period"], arm["period_was"]), np.fmin(arm["period"], arm["period_was"])
        offset = (arm["first"] - arm["first_was"]) % WEEK
        alike = (longest == shortest) | (arm["first"] == arm["last"])
        in_step = (longest == 1) | (shortest > WEEK) | (alike & ((offset == 0) | (longest > WEEK)))
        return self.continues & ~arm["cumulative"] & (self.pause < 0) & ~in_step

    @cached_property
    def shared_days(self) -> pd.DataFrame:
        """Both sizes and totals, for each `place` among the arms and each `time` that both have.

        One `is_past` if it is before the last saved day, which may have been caught half over. So may the file's own
        first and last, so they do not count as `is_whole` if there are days between them to go by.
        """
        arm = self.arms
        start = np.fmax(arm["first"], arm["first_was"])
        end = np.fmin(arm["last"], arm["last_was"]).where(self.continues & ~self.other_periods)
        now, before = self.file.days_of(arm["arm"], start, end), self.saved.days_of(arm["arm_was"], start, end)
        days = now.join(before.add_suffix("_was"), how="inner").reset_index()
        first, last, last_was = (arm[name].to_numpy()[days["place"]] for name in ("first", "last", "last_was"))
        is_end = (days["time"] == first) | (days["time"] == last)
        days["is_past"] = days["time"] < last_was
        has_middle = (~is_end & days["is_past"]).groupby(days["place"]).transform("any")
        return days.assign(is_whole=~(is_end & has_middle))

    def by_arm(self, days: pd.DataFrame) -> pd.DataFrame:
        """Some of `shared_days`, added up. Running totals do not add, so the last of them stands for all."""
        is_last = ~days["place"].duplicated(keep="last")
        counted = days[is_last | ~self.arms["cumulative"].to_numpy()[days["place"]]]
        return counted.groupby("place").sum().reindex(self.arms.index, fill_value=0)

    @property
    def _spans_the_saved_days(self) -> pd.Series:
        arm = self.arms
        return (arm["first"] <= arm["first_was"]) & (arm["last"] + arm["period"] > arm["last_was"])
