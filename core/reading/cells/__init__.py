"""Cells as text, which is the form that every file takes before anything is known about it."""

from .column import Column
from .grouping import any_in, firsts, group, how_many, repeats, total_in
from .table import Grid, Roles, Table
from .text import fold, is_ascii, spell, unique_names

__all__ = [
    "Column",
    "Grid",
    "Roles",
    "Table",
    "any_in",
    "firsts",
    "fold",
    "group",
    "how_many",
    "is_ascii",
    "repeats",
    "spell",
    "total_in",
    "unique_names",
]
