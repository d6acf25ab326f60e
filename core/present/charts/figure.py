"""What all charts share: colours, and the split between a chart's design and its data.

A design is built by Altair once and kept. Users' names never enter it: marks are keyed by number, and look their
names up in a parameter, so no name can be read as a field or an expression.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec

import altair as alt
import pandas as pd

from ...domain.verdict import Verdict
from ...wording import clipped

GREY = "#8a93a1"
# Okabe and Ito's colours, then Tol's, each readable on white and on near-black.
PALETTE = ["#1f7fd1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8f6bd9"]
PALETTE += ["#999933", "#44aa99", "#cc6677", "#aa4499", "#a6761d", "#6a8ec9"]
BLUE, ORANGE, GREEN = PALETTE[:3]
VERDICT_COLOURS: dict[str, str] = {
    Verdict.SHIP: GREEN,
    Verdict.NEEDS_ANSWER: "#cc79a7",
    Verdict.CHECK_DATA: ORANGE,
    Verdict.KEEP_CONTROL: "#d5433a",
    Verdict.NO_DIFFERENCE: "#8f6bd9",
    Verdict.KEEP_RUNNING: BLUE,
    Verdict.TOO_EARLY: GREY,
    Verdict.INCONCLUSIVE: GREY,
}
# The whole width. `width` itself shrinks to fit the labels, so labels that followed it would never settle.
ROOM = {"name": "room", "expr": "width", "react": False}
# In letters. Vega would cut off the end of a name, which is often what tells it apart.
LONGEST = {"series": 24, "brief": 15, "rows": 42}

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Figure:
    design: dict[str, Any]
    data: dict[str, pd.DataFrame]
    alt: str  # what it shows, for a reader who cannot see it
    lists: dict[str, Sequence[str]] = field(default_factory=dict)

    def spec(self, *, plain: bool = False, dark: bool = False) -> dict[str, Any]:
        """The Vega-Lite specification. Its data stays in frames, unless it must be `plain` JSON."""
        names = [
            {"name": name, "value": [clipped(text, LONGEST.get(name, 80)) for text in texts]}
            for name, texts in (self.lists | {"brief": self.lists.get("series", [])}).items()
        ]
        data = {name: _records(frame) if plain else frame for name, frame in self.data.items()}
        ink = {"name": "ink", "value": "#d5dae2" if dark else "#3a4353"}
        return self.design | {"datasets": data, "params": [ink, ROOM, *names, *self.design.get("params", [])]}


def design(build: Callable[Arguments, Any]) -> Callable[Arguments, dict[str, Any]]:
    """Keep the specification of an Altair chart, which costs far more to build than to fill."""

    @lru_cache(maxsize=128)
    @wraps(build)
    def built(*args: Any, **kwargs: Any) -> dict[str, Any]:
        spec = build(*args, **kwargs).to_dict(validate=False)
        return {key: value for key, value in spec.items() if key != "config"}

    return built  # type: ignore[return-value]


def source(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name=name))


class Key(NamedTuple):
    """A chart's numbered series: their colours, and the pixels that a legend entry needs, or 0 for no legend."""

    colours: tuple[str, ...]
    entry: int

    @classmethod
    def of(cls, names: Sequence[str], colours: Mapping[str, str]) -> "Key":
        longest = min(max(map(len, names), default=0) // 4 * 4 + 3, 24 if len(names) <= 6 else 15)
        return cls(tuple(colours[name] for name in names), (len(names) > 1) * (6 * longest + 24))

    def colour(self, **symbols: Any) -> alt.Color:
        legend = alt.Legend(
            title=None,
            labelExpr=f"{'brief' if len(self.colours) > 6 else 'series'}[datum.value]",
            orient="top",
            labelLimit=self.entry - 22,
            labelFontSize=12,
            symbolOpacity=1,
            symbolStrokeWidth=0,
            offset=8,
            columns=alt.ExprRef(f"max(1, floor(room * 0.72 / {self.entry}))"),
            **symbols,
        )
        return alt.Color("series:N", scale=self.scale(self.colours), legend=legend if self.entry else None)

    def scale(self, looks: Sequence[str]) -> alt.Scale:
        return alt.Scale(domain=list(range(len(self.colours))), range=list(looks))

    @property
    def height(self) -> int:
        """Room for the legend on a narrow chart."""
        return bool(self.entry) * (14 + 20 * math.ceil(len(self.colours) / max(1, 480 // max(self.entry, 1))))


def dashed_if_grey() -> Any:
    """Control differs from the variants by more than its colour."""
    return alt.when(f"datum.colour == '{GREY}'").then(alt.value([6, 3])).otherwise(alt.value([1, 0]))


def ticks_every(pixels: int) -> alt.ExprRef:
    return alt.ExprRef(f"max(3, width / {pixels})")


def row_axis(expression: str = "rows[datum.value]", **options: Any) -> alt.Axis:
    limit = alt.ExprRef("clamp(room * 0.3, 90, 260)")
    return alt.Axis(
        title=None,
        labelExpr=expression,
        labelLimit=limit,
        labelFontSize=12,
        labelFlush=False,
        labelOverlap=False,
        ticks=False,
        domain=False,
        **options,
    )


def variant_colours(variants: pd.DataFrame) -> dict[str, str]:
    """Each variant's colour, from one experiment's rows of a results table. Control is grey."""
    others = variants.loc[~variants["is_control"], "variant"].unique()
    return dict.fromkeys(variants["variant"], GREY) | {name: PALETTE[i % len(PALETTE)] for i, name in enumerate(others)}


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    dates = {name: column.dt.strftime("%Y-%m-%dT%H:%M:%SZ") for name, column in frame.select_dtypes("datetime").items()}
    return frame.assign(**dates).astype(object).where(frame.notna(), None).to_dict("records")
