"""What is worth saying of each experiment, and which of that has not been said."""

from collections import defaultdict
from datetime import date, timedelta
from enum import StrEnum, auto

import numpy as np
import pandas as pd

from ...batch import NONE
from ...domain.experiment import Status
from ...domain.verdict import Flag, Verdict
from ...meaning.statements import fold
from ..decision.guardrails import check_guardrails
from ..results import Results


class Change(StrEnum):
    """Of several in one experiment, the first here heads its news. The values are stored."""

    STALE_SOURCE = auto()
    NEWLY_BROKEN = auto()
    NEW_WINNER = auto()
    HARMING = auto()
    WITHDRAWN = auto()
    NEW_STOP = auto()
    NEEDS_ANSWER = auto()
    STALE = auto()
    OVERDUE = auto()


FACT = ["subject", "change", "detail"]  # a folded name, and what tells two facts of one kind apart
STOPS = [Verdict.KEEP_CONTROL, Verdict.NO_DIFFERENCE, Verdict.INCONCLUSIVE]
OPEN = [Verdict.KEEP_RUNNING, Verdict.TOO_EARLY]
CALLS = [Change.NEW_WINNER, Change.NEW_STOP]
LOSSES = (0, 0.2, 0.4)  # a harm is news again when it passes each of these
RECENT = timedelta(days=7)


def changes(before: Results, now: Results) -> pd.DataFrame:
    """The undecided experiments that have news, the most urgent first.

    Args:
        before: The results of earlier data.
        now: Those of the latest.

    Returns:
        Each `experiment` with its `change`, and its `verdict` and `winner` now and before (`verdict_before`).
    """
    today, columns = date.today(), ["experiment", "verdict", "winner"]
    found = news(facts(before, today - RECENT), facts(now, today), now)
    both = now.experiments[columns].merge(before.experiments[columns], "left", "experiment", suffixes=("", "_before"))
    return found[["experiment", "change"]].merge(both)


def facts(results: Results, today: date) -> pd.DataFrame:
    """All that would be news to someone who knew nothing: `FACT`, and for a harm its `arm`, a row of the variants."""
    rows = results.experiments
    if rows.empty:
        return pd.DataFrame(columns=[*FACT, "arm"])
    verdict, is_running = rows["verdict"], rows["status"].ne(Status.ENDED)

    def flagged(flag: Flag) -> pd.Series:
        return rows["experiment"].isin(results.checks["experiment"][results.checks["code"] == flag])

    holds = {
        Change.NEWLY_BROKEN: verdict == Verdict.CHECK_DATA,
        Change.NEW_WINNER: verdict == Verdict.SHIP,
        Change.NEW_STOP: verdict.isin(STOPS),
        Change.NEEDS_ANSWER: verdict == Verdict.NEEDS_ANSWER,
        Change.STALE: is_running & (flagged(Flag.OUTDATED) | (flagged(Flag.STALE) & verdict.isin(OPEN))),
        Change.OVERDUE: is_running & (rows["planned_end"] < pd.Timestamp(today)),
    }
    details = {
        Change.NEW_WINNER: rows["winner"].map(fold, na_action="ignore"),
        Change.OVERDUE: rows["planned_end"].astype("str"),
    }
    named = rows[["experiment"]]
    found = [named.assign(change=str(kind), detail=details.get(kind, ""), arm=NONE)[own] for kind, own in holds.items()]
    is_trusted = is_running & ~verdict.isin([Verdict.CHECK_DATA, Verdict.NEEDS_ANSWER])
    every = pd.concat([*found, *_harms(results, rows["experiment"][is_trusted])], ignore_index=True)
    return every.assign(subject=every["experiment"].map(fold))[[*FACT, "arm"]]


def news(known: pd.DataFrame, standing: pd.DataFrame, now: Results) -> pd.DataFrame:
    """One row for each undecided experiment with a fact that is not `known`, or with a call that no longer stands.

    Args:
        known: The facts that were told before.
        standing: The facts of `now`.
        now: The latest results.

    Returns:
        Its row of the experiments table, with its `subject`, its `change`, all its `changes`, and the `harms` that
        are new, as rows of the variants table.
    """
    rows = now.experiments[now.experiments["decision"].isna()]
    rows = rows.assign(subject=rows["experiment"].map(fold))
    fresh = standing[~among(standing, known)]
    called = known[known["change"].isin(CALLS)]
    overtaken = standing["subject"][standing["change"].isin([Change.NEWLY_BROKEN, Change.NEW_WINNER])]
    withdrawn = called[~among(called, standing, FACT[:2]) & ~called["subject"].isin(overtaken)]
    every = pd.concat([fresh, withdrawn[["subject"]].assign(change=str(Change.WITHDRAWN), arm=NONE)])
    every = every[every["subject"].isin(rows["subject"])].drop_duplicates(["subject", "change", "arm"])
    every = every.sort_values("change", key=lambda kinds: kinds.map(list(Change).index), kind="stable")
    kinds, harms = defaultdict[str, list[str]](list), defaultdict[str, list[int]](list)
    for subject, change, arm in every[["subject", "change", "arm"]].itertuples(index=False):
        kinds[subject].append(change)
        harms[subject] += [] if arm == NONE else [arm]
    found = pd.DataFrame({"subject": pd.array(list(kinds), "str"), "changes": kinds.values(), "harms": harms.values()})
    return found.assign(change=[own[0] for own in kinds.values()]).merge(rows.astype({"subject": "str"}))


def among(these: pd.DataFrame, those: pd.DataFrame, columns: list[str] = FACT) -> np.ndarray:
    """Marks the facts of `these` that `those` have too."""
    return pd.MultiIndex.from_frame(these[columns]).isin(pd.MultiIndex.from_frame(those[columns]))


def _harms(results: Results, experiments: pd.Series) -> list[pd.DataFrame]:
    """The variants that are worse than control at the bar, on the deciding metric or beyond a guardrail's margin."""
    measured = results.measured
    is_harm = measured.arms.metric.is_primary & measured.significance.worse
    harmed = check_guardrails(measured, results.settings).harmed
    is_harm[harmed[harmed != NONE]] = True
    rows = results.variants[(is_harm & measured.significance.enough_data)[results.variants.index]]
    rows = rows[rows["experiment"].isin(experiments)]
    names = (rows["metric"] + "\n" + rows["variant"]).map(fold).astype("str")
    found = rows[["experiment"]].assign(change=str(Change.HARMING), arm=rows.index)
    return [found.assign(detail=names + f"\n{loss}")[rows["lift"].abs().fillna(0) >= loss] for loss in LOSSES]
