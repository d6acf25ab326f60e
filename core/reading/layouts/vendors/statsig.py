"""Statsig's results. Those of a gate have the variants side by side, and come here once reshaped."""

from ...roles import ColumnRole
from .layout import Layout

LAYOUT = Layout(
    "Statsig export",
    signature=("metric name", "units", "mean", "stderr"),
    roles={
        ColumnRole.EXPERIMENT: ("name", "rule"),
        ColumnRole.VARIANT: ("experiment group", "variant"),
        ColumnRole.METRIC: ("metric name", "metric type"),
        ColumnRole.SEGMENT: ("metric dimension",),
        ColumnRole.VISITORS: ("units",),
        ColumnRole.MEAN: ("mean",),
        ColumnRole.STDERR: ("stderr",),
    },
)
