"""The saved experiments, their imports and their figures, at one moment."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ...domain.counts import Counts
from ...meaning.statements import fold
from .figures import Figures, renamed
from .records import Import, SavedExperiment


@dataclass(frozen=True, eq=False)
class Ledger:
    experiments: Mapping[int, SavedExperiment] = field(default_factory=dict)
    imports: tuple[Import, ...] = ()  # in the order in which they apply
    figures: Figures = field(default_factory=Figures)

    @cached_property
    def in_effect(self) -> tuple[Import, ...]:
        return tuple(each for each in self.imports if not each.undone)

    @cached_property
    def last_import_of(self) -> dict[int, Import]:
        """By the id of each experiment that has figures."""
        return {
            self.root(number): each
            for each in self.in_effect
            for name, number in each.targets.items()
            if self.root(number) in self.with_figures and name not in each.report.left_out
        }

    @cached_property
    def with_figures(self) -> frozenset[int]:
        """Their ids. One whose imports are all undone has none, and nor has one that was merged into another."""
        return self.figures.ids

    @cached_property
    def counts(self) -> Counts:
        """What the dashboard shows of them."""
        named = renamed(self.figures.counts, self._shown_names)
        return Counts(named.table, pd.concat([named.problems, self.figures.unplaced], ignore_index=True))

    @cached_property
    def previous(self) -> Counts | None:
        """The same before the last import. None if it is the only one."""
        return renamed(self.figures.before_last, self._shown_names) if self.figures.earlier else None

    @cached_property
    def archived(self) -> list[str]:
        return [each.name for each in self.experiments.values() if each.archived and each.id in self.with_figures]

    @cached_property
    def listing(self) -> pd.DataFrame:
        """By id, each experiment with figures: those most recently updated first, and the archived ones last."""
        parts = defaultdict(list)
        for each in self.experiments.values():
            if each.merged_into:
                parts[self.root(each.id)].append(each.name)
        rows = {
            number: (
                self.experiments[number].name,
                last.name,
                last.at,
                self.experiments[number].archived,
                parts[number],
            )
            for number, last in self.last_import_of.items()
        }
        table = pd.DataFrame.from_dict(rows, "index", columns=["name", "import", "at", "archived", "includes"])
        return table.sort_values(["archived", "at"], ascending=[True, False], kind="stable")

    def root(self, number: int) -> int:
        """The experiment that this one is part of, which is itself unless it was merged."""
        while (parent := self.experiments[number].merged_into) is not None:
            number = parent
        return number

    def roots(self, targets: Mapping[str, int]) -> dict[str, int]:
        return {name: self.root(number) for name, number in targets.items()}

    def numbered(self, number: int) -> Import | None:
        return next((each for each in self.imports if each.id == number), None)

    def named(self, name: str) -> SavedExperiment | None:
        return self._by_name.get(fold(name))

    @cached_property
    def _by_name(self) -> dict[str, SavedExperiment]:
        return {fold(each.name): each for each in self.experiments.values()}

    @property
    def _shown_names(self) -> dict[str, str]:
        return {str(each.id): each.name for each in self.experiments.values() if not each.archived}
