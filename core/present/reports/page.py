"""One self-contained HTML file: the dashboard's charts as pictures, with no script and nothing to fetch."""

from base64 import b64encode
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import vl_convert

from ...analysis.health import CHECKS
from ...analysis.results import Results
from ...wording import percent
from .. import tables
from ..charts import experiment, portfolio
from ..charts.figure import VERDICT_COLOURS, Figure
from ..counting import about_days, counting_notes
from ..interactions import as_table, checked_against, pairs_checked, tangles
from ..labels import LABELS, call
from ..money import money_note, worth_notes
from ..plans import plan_notes
from ..reasons import why
from ..record import decision_of, decisions, notes_of
from .text import assumptions, printable, provenance

MOST_IN_DETAIL = 20
TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
STYLE = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {"gridColor": "#e9ecf1", "domain": False, "ticks": False, "labelPadding": 6, "labelColor": "#566070"}
    | {"labelFontSize": 11, "titleColor": "#566070", "titleFontWeight": "normal"},
}


def to_html(results: Results) -> bytes:
    ordered = tables.decisions_first(results.experiments)
    alone = len(ordered) == 1
    return (
        TEMPLATES.get_template("page.html")
        .render(
            title=ordered["experiment"].iloc[0] if alone else "Experiment report",
            today=f"{date.today():%d %B %Y}".lstrip("0"),
            headline=tables.headline(ordered),
            settings=provenance(results) + ([] if alone else money_note(ordered)) + pairs_checked(results),
            interval=percent(results.settings.interval),
            portfolio=None if alone else tables.portfolio(ordered, results.settings.currency),
            overview=None if alone else _picture(portfolio.lifts(ordered), 900),
            details=[
                _detail(results.only(it.experiment), it, alone) for it in ordered.head(MOST_IN_DETAIL).itertuples()
            ],
            decisions=decisions(ordered),
            more=len(ordered) > MOST_IN_DETAIL,
            problems=tables.problems(results.problems),
            colours={LABELS[code]: colour for code, colour in VERDICT_COLOURS.items()},
        )
        .encode()
    )


def _detail(one: Results, it: Any, in_full: bool) -> dict[str, Any]:
    over_time = experiment.over_time(one, one.history(it.metric), it.metric) if in_full else {}
    checks = [f"{CHECKS[c.code].title}: {c.message} {c.fix}" for c in one.checks.itertuples()]
    return {
        "name": it.experiment,
        "verdict": LABELS[it.verdict],
        "call": call(it.verdict, it.winner, it.control),
        "reason": why(it),
        "decision": decision_of(it),
        "written": notes_of(it),
        "notes": [*plan_notes(it), *worth_notes(one), *assumptions(it), *counting_notes(one, it.metric), *checks],
        "tangles": [(each.caption, as_table(each)) for each in tangles(one)],
        "checked": checked_against(one) if in_full or len(one.interactions) else "",
        "curves": _picture(experiment.posterior_curves(one, it.metric, height=230 if in_full else 130), 900),
        "variants": tables.variants(one, it.metric),
        "scorecard": tables.scorecard(one) if one.variants["metric"].nunique() > 1 else None,
        "over_time": {title: _picture(figure, 320) for title, figure in over_time.items()},
        "about_days": about_days(one),
        "segments": _picture(experiment.by_segment(one, one.segments(it.metric), it.metric), 900) if in_full else None,
    }


def _picture(figure: Figure | None, width: int) -> dict[str, str] | None:
    """As an image, an SVG can neither run a script nor follow a link."""
    if figure is None:
        return None
    spec = figure.spec(plain=True) | {
        "width": width,
        "autosize": {"type": "fit", "contains": "padding"},
        "config": STYLE,
    }
    svg = printable(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    return {"source": "data:image/svg+xml;base64," + b64encode(svg.encode()).decode(), "alt": figure.alt}
