"""The whole store at one moment."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

import pandas as pd

from ..analysis.portfolio.news import FACT
from ..domain.counts import conform
from ..domain.definitions import Definitions
from ..meaning.statements import fold
from ..reading import Corrections
from .ledger.ledger import Ledger

DECISION_COLUMNS = {
    "id": "int64",
    "experiment": "str",
    "decision": "str",
    "variant": "str",
    "note": "str",
    "by": "str",
    "at": "datetime64[us, UTC]",
}
NOTE_COLUMNS = {"id": "int64", "experiment": "str", "text": "str", "by": "str", "at": "datetime64[us, UTC]"}
TOLD_COLUMNS = dict.fromkeys(FACT, "str") | {"at": "datetime64[us, UTC]"}
LONGEST_NOTE = 2000


class Decision(StrEnum):
    """What was done about an experiment. The values are stored."""

    SHIPPED = auto()
    STOPPED = auto()


@dataclass(frozen=True, eq=False)
class Saved:
    revision: int = -1
    ledger: Ledger = field(default_factory=Ledger)
    decisions: pd.DataFrame = field(default_factory=lambda: conform(pd.DataFrame(), DECISION_COLUMNS))  # that stand
    definitions: Definitions = field(default_factory=Definitions)
    notes: pd.DataFrame = field(default_factory=lambda: conform(pd.DataFrame(), NOTE_COLUMNS))  # the oldest first
    told: pd.DataFrame = field(default_factory=lambda: conform(pd.DataFrame(), TOLD_COLUMNS))  # by `betaboard watch`

    @cached_property
    def decided(self) -> dict[str, Any]:
        """Each row of `decisions`, by its experiment's folded name."""
        return {fold(made.experiment): made for made in self.decisions.itertuples()}

    def decision_on(self, experiment: str) -> Any:
        return self.decided.get(fold(experiment))

    def corrections_for(self, header: str) -> list[Corrections]:
        """Those of the imports with this header, the newest first.

        If all were undone, an answer may have been the mistake, so only the way to read columns and numbers is kept.
        """
        own = [each for each in reversed(self.ledger.imports) if each.header == header]
        if texts := dict.fromkeys(each.corrections for each in own if not each.undone):
            return [Corrections.from_json(text) for text in texts]
        return [Corrections.from_json(each.corrections).updated({"rows": None, "dates": None}) for each in own[:1]]
