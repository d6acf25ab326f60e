"""Files, pasted cells and data frames become the counts table."""

from ..meaning.controls import choose_controls
from ..meaning.goals import lower_is_better
from .applying import correct
from .combining import combine
from .corrections import Corrections
from .export import neutralise, to_csv
from .frames import check
from .reader import Reading, examine, read

__all__ = [
    "Corrections",
    "Reading",
    "check",
    "choose_controls",
    "combine",
    "correct",
    "examine",
    "lower_is_better",
    "neutralise",
    "read",
    "to_csv",
]
