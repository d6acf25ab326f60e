"""Betaboard's own cleaned CSV, whose rows are taken as they stand."""

from ....domain.counts import COLUMNS
from ....models import MODELS
from ...cells import Table
from ...roles import ColumnRole
from ...vocabulary import normal
from .layout import Layout

FIRST_COLUMNS = (ColumnRole.EXPERIMENT, ColumnRole.METRIC, ColumnRole.VARIANT, ColumnRole.MODEL)
LAYOUT = Layout("Betaboard counts", roles={role: (normal(role),) for role in COLUMNS})


def is_cleaned(table: Table) -> bool:
    starts_alike = tuple(table.columns)[: len(FIRST_COLUMNS)] == FIRST_COLUMNS
    return starts_alike and bool(table[ColumnRole.MODEL].matches("|".join(MODELS)).all())
