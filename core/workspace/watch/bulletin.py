"""All that holds now, of experiments and of live sources, and which of it is news to someone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pandas as pd

from ...analysis.portfolio.news import CALLS, FACT, RECENT, Change, among, facts, news
from ...analysis.results import Results
from ...domain.counts import Counts
from ...meaning.statements import fold
from ...present.news import Item, items
from ..feed import Fetched
from .sources import stale_sources, subject_of


@dataclass(frozen=True, eq=False)
class Bulletin:
    results: Results  # with their decisions
    live: Mapping[str, Fetched[Counts]]
    today: date

    @cached_property
    def facts(self) -> pd.DataFrame:
        of_sources = pd.DataFrame([(it.subject, str(it.change), "") for it in self._stale], columns=FACT)
        return pd.concat([of_sources, self._of_experiments[FACT]], ignore_index=True)

    def news_to(self, known: pd.DataFrame) -> list[Item]:
        """For someone who knows these facts, the most urgent first."""
        if self._is_partial:  # a call may only seem to have gone
            known = known[~known["change"].isin(CALLS) | among(known, self.facts)]
        sources = [it for it in self._stale if it.subject not in set(known["subject"])]
        return sources + items(news(known, self._of_experiments, self.results), self.results)

    def news_since(self, before: Results, posted: pd.DataFrame) -> list[Item]:
        """What has changed since the results `before`, with whatever was `posted` of late and still holds."""
        known = facts(before, self.today - RECENT)
        withdrawn = posted[posted["change"] == Change.WITHDRAWN].assign(change=str(Change.NEW_WINNER))
        return self.news_to(pd.concat([known[~among(known, posted)], withdrawn[FACT]]))

    def to_remember(self, known: pd.DataFrame, told: Collection[Item]) -> pd.DataFrame:
        """The facts that are known once these items are `told`, and all that is no news has been let go.

        Nothing is let go of an experiment that is decided or out of sight, or it would be news on its return.
        """
        subjects = [it.subject for it in told]
        withdrawn = [(it.subject, str(Change.WITHDRAWN), "") for it in told if it.change == Change.WITHDRAWN]
        added = pd.concat([self.facts[self.facts["subject"].isin(subjects)], pd.DataFrame(withdrawn, columns=FACT)])

        rows = self.results.experiments
        in_sight = [] if self._is_partial else list(map(fold, rows["experiment"][rows["decision"].isna()]))
        may_go = known["subject"].isin([*in_sight, *subjects, *map(subject_of, self.live)])
        # A loss that has eased would otherwise be news each time that it wavered across a step.
        is_harm = (known["change"] == Change.HARMING) & among(known, self.facts, FACT[:2])
        awaits_telling = known["change"].isin([*CALLS, Change.WITHDRAWN]) & ~known["subject"].isin(subjects)
        kept = known[~may_go | among(known, self.facts) | is_harm | awaits_telling]
        return pd.concat([kept[FACT], added]).drop_duplicates()

    @property
    def _is_partial(self) -> bool:
        """Older saved figures may be standing in for those of a live source."""
        return any(source.value is None for source in self.live.values())

    @cached_property
    def _stale(self) -> list[Item]:
        return list(stale_sources(self.live, self.results, self.today))

    @cached_property
    def _of_experiments(self) -> pd.DataFrame:
        return facts(self.results, self.today)
