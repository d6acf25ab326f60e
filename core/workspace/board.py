"""Results as screens and commands show them: with the team's decisions, in order of urgency, and searchable."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from ..analysis.results import Results
from ..domain.counts import Counts
from ..domain.verdict import Verdict
from ..meaning.statements import fold
from ..pipeline import analyze
from ..present import tables
from ..present.news import Item
from ..present.questions import Asked, gathered
from ..present.record import note_line
from .cache import Cache
from .catalogue import catalogue
from .definitions import Layers
from .ratios import Sums
from .search import having

SEARCHED = ["experiment", "owner", "description", "metric", "leader", "challenger"]
SEARCHED += ["hypothesis", "tags", "decision", "shipped", "decision_note", "decided_by", "notes"]
QUESTION = ["cause", "metric"]  # one question stands for all the experiments that share these
MOST_ASKED = 3


@dataclass(frozen=True, eq=False)
class Board:
    """Results, with what is derived from them worked out once. `is_sample` marks the simulated sample."""

    results: Results
    counts: Counts
    is_sample: bool = False
    news: Cache[list[Item]] = field(default_factory=Cache, repr=False)

    @cached_property
    def experiments(self) -> pd.DataFrame:
        """Those that need a decision come first."""
        return tables.decisions_first(self.results.experiments)

    @cached_property
    def undecided(self) -> pd.DataFrame:
        return self.experiments[self.experiments["decision"].isna()]

    @cached_property
    def names(self) -> list[str]:
        return self.experiments["experiment"].tolist()

    @cached_property
    def owners(self) -> list[str]:
        return sorted(self.experiments["owner"].dropna().unique())

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return catalogue(self.results)

    @cached_property
    def sums(self) -> Sums:
        return Sums(self.counts.table)

    def metric(self, name: str) -> pd.Series:
        return self.metrics.loc[fold(name)]

    @cached_property
    def defined_experiments(self) -> list[str]:
        """Those that have definitions of their own."""
        defined = set(map(fold, self.results.settings.experiments))
        return [name for name in self.names if fold(name) in defined]

    @cached_property
    def questions(self) -> list[Asked]:
        """The few questions that hold up the most undecided experiments. Putting all in words could take seconds."""
        rows = self._open_questions
        waiting = self.undecided.loc[self.undecided["verdict"] == Verdict.NEEDS_ANSWER, "experiment"]
        touched = rows.drop_duplicates([*QUESTION, "experiment"])
        sizes = touched["experiment"].isin(waiting).groupby([touched[name] for name in QUESTION]).agg(["any", "size"])
        first = sizes.sort_values(["any", "size"], ascending=False, kind="stable").index[:MOST_ASKED]
        return gathered(replace(self.results, questions=rows[rows.set_index(QUESTION).index.isin(first)]))

    @cached_property
    def question_count(self) -> int:
        return len(self._open_questions.drop_duplicates(QUESTION))

    @cached_property
    def _open_questions(self) -> pd.DataFrame:
        rows = self.results.questions
        return rows[rows["experiment"].isin(self.undecided["experiment"])]

    def search(self, words: str) -> pd.DataFrame:
        """The experiments that have every one of the `words`, with one of exactly that name first."""
        if not words:
            return self.experiments
        matches = having(self._searched_text, words)
        return self.experiments[matches].sort_values("experiment", key=lambda names: names != words, kind="stable")

    @cached_property
    def _searched_text(self) -> pd.Series:
        first, *others = (self.experiments[name].fillna("") for name in SEARCHED)
        health = self.experiments["flags"].map(tables.health)
        return first.str.cat([*others, health], sep="\n").str.lower()


class Boards:
    """The `limit` boards that were asked for last, kept by their content."""

    def __init__(self, limit: int) -> None:
        self._results: Cache[Results] = Cache(limit)
        self._boards: Cache[Board] = Cache(limit)

    def get(
        self, counts: Counts, layers: Layers, decisions: pd.DataFrame, notes: pd.DataFrame, *, is_sample: bool = False
    ) -> Board:
        """Analyse only if the counts or the settings are new: decisions and notes change no figure.

        Args:
            counts: The data.
            layers: The settings to analyse it with.
            decisions: Those that stand, as the visitor may see them.
            notes: All that there are, likewise.
            is_sample: The data is the simulated sample, as reports must say.
        """
        results = self._results.get((counts.digest, layers.key), lambda: _analysed(counts, layers.in_use_for(counts)))
        decided = tuple(pd.util.hash_pandas_object(rows).to_numpy().tobytes() for rows in (decisions, notes))

        def make() -> Board:
            source = "a simulated sample" if is_sample else ""
            experiments = _with_record(results.experiments, decisions, notes)
            return Board(replace(results, experiments=experiments, source=source), counts, is_sample)

        return self._boards.get((counts.digest, layers.key, decided, is_sample), make)


def _analysed(counts: Counts, layers: Layers) -> Results:
    return replace(analyze(counts, layers.current), defaults=layers.team)


def _with_record(experiments: pd.DataFrame, decisions: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    names = experiments["experiment"].map(fold)
    made = decisions.set_index(decisions["experiment"].map(fold)).reindex(names)
    lines = pd.Series(map(note_line, notes.itertuples()), notes["experiment"].map(fold), "str")
    return experiments.assign(
        decision=made["decision"].array,
        shipped=made["variant"].array,
        decision_note=made["note"].array,
        decided_by=made["by"].mask(made["by"] == "").array,
        decided_at=made["at"].array,
        notes=lines.groupby(level=0).agg("\n".join).reindex(names).astype("str").array,
    )
