"""Google Analytics 4, in which a testing tool reports each variant as TOOL-EXPERIMENT-VARIANT."""

from ...cells import Column, Table
from ...roles import ColumnRole
from .layout import Layout, find

VARIANT_STRING = "exp variant string|experience variant(?: id)?"
PARTS = r"^[^-]+-(.+)-([^-]+)$"


def _split_names(table: Table) -> Table:
    column = table[find(table, VARIANT_STRING)]
    experiment, variant = (column.values.str.replace(PARTS, part, regex=True) for part in (r"\1", r"\2"))
    experiment = experiment.where(variant != column.values, "")
    return table.having({"Experiment": Column(experiment, column.codes), "Variant": Column(variant, column.codes)})


LAYOUT = Layout(
    "GA4 export",
    signature=(VARIANT_STRING,),
    roles={ColumnRole.EXPERIMENT: ("experiment",), ColumnRole.VARIANT: ("variant",)},
    repeating="conversions",
    adjust=_split_names,
)
