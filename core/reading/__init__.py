"""Files, pasted cells and data frames become the counts table."""

from .frames import check
from .combining import combine
from .controls import choose_controls
from .corrections import Corrections
from .export import neutralise, to_csv
from .reader import read

__all__ = ["Corrections", "check", "choose_controls", "combine", "neutralise", "read", "to_csv"]
