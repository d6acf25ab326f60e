"""A formatted Excel workbook. Numbers stay numbers, and every text is written as text."""

import io
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xlsxwriter

from ...analysis.results import Results
from ...models import MODELS
from ...wording import short_of_the_bar
from .. import tables
from ..charts.figure import VERDICT_COLOURS
from ..counting import counted_as, history_gain
from ..interactions import model_names, pairs_checked
from ..labels import LABELS
from ..money import UNVALUED, money_note
from ..record import RECORD
from ..shown import effects, shown
from .text import provenance

CHANCE = '[>0.999]">99.9%";[<0.001]"<0.1%";0.0%'
LIFT = "+0.0%;-0.0%;0.0%"
MONEY, DATE = "#,##0", "d mmm yyyy"
OWN_UNITS = "own"  # in place of a number format: that of the row's model
FIRST_ROW = 2  # under the introduction and the headings


class Column(NamedTuple):
    heading: str
    width: int
    numbers: str = ""


COLUMNS = {
    "experiment": Column("Experiment", 34),
    "verdict": Column("Verdict", 14),
    "decision": Column("Decision", 10),
    "shipped": Column("Shipped", 16),
    "decided_by": Column("Decided by", 24),
    "decided_at": Column("Decided on", 12, DATE),
    "decision_note": Column("Decided because", 62),
    "reason": Column("Why", 80),
    "metric": Column("Metric", 18),
    "counted_as": Column("Counted as", 26),
    "role": Column("Role", 11),
    "variant": Column("Variant", 20),
    "other": Column("Other experiment", 34),
    "other_variant": Column("Its variant", 20),
    "people": Column("People", 10, "#,##0"),
    "is_control": Column("Control", 9),
    "leader": Column("Leader", 20),
    "sample_size": Column("Sample size", 13, "#,##0"),
    "observed": Column("Observed", 11, OWN_UNITS),
    "is_best": Column("Best", 8),
    "finding": Column("Finding", 28),
    "p_interaction": Column("p of interaction", 16, "0.0000"),
    "p_independent": Column("p of independence", 18, "0.0000"),
    "estimate": Column("Estimate", 11, OWN_UNITS),
    "estimate_lower": Column("Estimate from", 14, OWN_UNITS),
    "estimate_upper": Column("Estimate to", 13, OWN_UNITS),
    "p_best": Column("Chance best", 13, CHANCE),
    "p_beat_control": Column("Beats control", 14, CHANCE),
    "lift": Column("Lift", 10, LIFT),
    "lift_lower": Column("Lift from", 10, LIFT),
    "lift_upper": Column("Lift to", 10, LIFT),
    "realistic_lift": Column("Expect", 10, LIFT),
    "history_gain": Column("History, as more visitors", 24, "+0%"),
    "valued_metric": Column("Valued on", 18),
    "yearly_claimed": Column("Claimed a year", 15, MONEY),
    "yearly_value": Column("Value a year", 15, MONEY),
    "yearly_lower": Column("Value from", 14, MONEY),
    "yearly_upper": Column("Value to", 14, MONEY),
    "unvalued": Column("Why no value", 30),
    "chance": Column("Has", 9, CHANCE),
    "needed": Column("Needs", 9, "0.0##%"),
    "call_date": Column("Call due", 12, DATE),
    "planned_end": Column("Planned end", 13, DATE),
    "margin": Column("Margin", 9, "0.0#%"),
    "expected_loss": Column("Expected loss", 14, OWN_UNITS),
    "flags": Column("Health", 24),
    "owner": Column("Owner", 16),
    "quarter": Column("Quarter", 10),
    "hypothesis": Column("Hypothesis", 70),
    "tags": Column("Tags", 20),
    "link": Column("Link", 30),
    "notes": Column("Notes", 80),
    "message": Column("Finding", 80),
    "file": Column("File", 24),
    "line": Column("Line", 8, "0"),
    "column": Column("Column", 16),
    "problem": Column("Problem", 70),
    "fix": Column("What to do", 70),
}
OPTIONAL = {"valued_metric", "yearly_claimed", "yearly_value", "yearly_lower", "yearly_upper", "unvalued"}
OPTIONAL |= {"counted_as", "history_gain"}
OPTIONAL |= {
    "call_date",
    "planned_end",
    "margin",
    "hypothesis",
    "tags",
    "link",
    *RECORD,
}  # left out where they are empty


def to_xlsx(results: Results) -> bytes:
    experiments = _as_on_screen(tables.decisions_first(results.experiments))
    sheets = {
        "Experiments": experiments.assign(flags=experiments["flags"].map(tables.health)),
        "Variants": _as_on_screen(results.variants).drop(columns=["verdict", "flags"]).assign(**_counting(results)),
        "Health": results.checks,
        "Interactions": _interactions(results),
        "Problems": results.problems,
    }
    about = [*_about_money(results), *pairs_checked(results), *provenance(results)]
    return _book(sheets, [tables.headline(results.experiments), *about])


def ledger_to_xlsx(results: Results, entries: pd.DataFrame, title: str) -> bytes:
    """The `entries` of a ledger, on one sheet with this `title`."""
    rows = shown(entries).drop(columns="verdict")
    rows = rows.assign(quarter=rows["quarter"].dt.strftime("%Y Q%q"), unvalued=rows["unvalued"].map(UNVALUED))
    return _book({title: rows}, [f"{title}.", *_about_money(results), *provenance(results)])


def _counting(results: Results) -> dict[str, pd.Series]:
    if results.variants.empty:
        return {}
    counted = counted_as(results, results.variants)
    return {"counted_as": counted.mask(counted == ""), "history_gain": history_gain(results.variants)}


def _interactions(results: Results) -> pd.DataFrame:
    if (cells := results.interactions).empty:
        return cells
    findings = {
        "They interact": cells["interacts"],
        "Not assigned independently": ~cells["independent"],
        "Too little data to check": cells["p_interaction"].isna(),
    }
    finding = np.select(list(findings.values()), list(findings), "No sign of an interaction")
    best = pd.Series("★", cells.index).where(cells["is_best"] & cells["interacts"])
    return cells.assign(finding=finding, is_best=best, model=model_names(results, cells))


def _about_money(results: Results) -> list[str]:
    notes, currency = money_note(results.variants), results.settings.currency
    return [f"Money is in {currency}.", *notes] if notes and currency else notes


def _book(sheets: dict[str, pd.DataFrame], sentences: list[str]) -> bytes:
    output = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    with xlsxwriter.Workbook(output, options) as book:
        for title, table in sheets.items():
            if len(table):
                _sheet(book, title, " ".join(sentences), table)
    return output.getvalue()


def _as_on_screen(table: pd.DataFrame) -> pd.DataFrame:
    """Where a difference stands in for a lift, it is written as the screen writes it."""
    rows = shown(table)
    lift = rows["lift"].astype(object)
    in_points = rows["difference"].notna()
    lift[in_points] = effects(rows[in_points])
    chances = {
        name: rows[name].map(short_of_the_bar) for name in ("p_best", "p_beat_control", "chance") if name in rows
    }
    return rows.assign(lift=lift, **chances)


def _sheet(book: xlsxwriter.Workbook, title: str, intro: str, table: pd.DataFrame) -> None:
    sheet, names = book.add_worksheet(title), [name for name in COLUMNS if name in table]
    names = [name for name in names if name not in OPTIONAL or table[name].notna().any()]
    header = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1c2330"})
    sheet.write_string(0, 0, intro, book.add_format({"bold": True, "font_size": 13}))
    for position, name in enumerate(names):
        sheet.set_column(position, position, COLUMNS[name].width + 2)
        sheet.write_string(1, position, COLUMNS[name].heading, header)
        values = table[name].map(LABELS) if name == "verdict" else table[name]
        styles = _styles(book, table, name)
        for row, value in zip(np.flatnonzero(values.notna()).tolist(), values.dropna().tolist(), strict=True):
            write = sheet.write_string if isinstance(value, str) else sheet.write  # `write` would make {=…} a formula
            write(FIRST_ROW + row, position, value, styles[row])
    sheet.freeze_panes(FIRST_ROW, 1)
    sheet.autofilter(1, 0, len(table) + 1, len(names) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(1)


def _styles(book: xlsxwriter.Workbook, table: pd.DataFrame, name: str) -> list[Any]:
    """One for each row of a column."""
    column = COLUMNS[name]

    def style(**look: Any) -> Any:
        return book.add_format({"valign": "top", "text_wrap": column.width > 60, **look})

    if name == "verdict":
        by_verdict = {verdict: style(bold=True, font_color=colour) for verdict, colour in VERDICT_COLOURS.items()}
        return [by_verdict[verdict] for verdict in table["verdict"].tolist()]
    if column.numbers == OWN_UNITS:
        by_model = {code: style(num_format=model.cell_format) for code, model in MODELS.items()}
        return [by_model[code] for code in table["model"].tolist()]
    return [style(num_format=column.numbers)] * len(table)
