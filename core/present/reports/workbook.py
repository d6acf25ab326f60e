"""A formatted Excel workbook. Numbers stay numbers, and every text is written as text."""

import io

import numpy as np
import pandas as pd
import xlsxwriter

from ...analysis.results import Results
from .. import tables
from ..charts.figure import VERDICT_COLOURS
from ..labels import LABELS
from .text import provenance

CHANCE = '[>0.999]">99.9%";[<0.001]"<0.1%";0.0%'
LIFT = "+0.0%;-0.0%;0.0%"
# column: (heading, width, number format). A value in the metric's own units is a percentage for conversions.
COLUMNS = {
    "experiment": ("Experiment", 34, ""),
    "verdict": ("Verdict", 14, ""),
    "reason": ("Why", 80, ""),
    "metric": ("Metric", 18, ""),
    "role": ("Role", 11, ""),
    "variant": ("Variant", 20, ""),
    "is_control": ("Control", 9, ""),
    "leader": ("Leader", 20, ""),
    "sample_size": ("Sample size", 13, "#,##0"),
    "observed": ("Observed", 11, "own"),
    "estimate": ("Estimate", 11, "own"),
    "estimate_lower": ("Estimate from", 14, "own"),
    "estimate_upper": ("Estimate to", 13, "own"),
    "p_best": ("Chance best", 13, CHANCE),
    "p_beat_control": ("Beats control", 14, CHANCE),
    "lift": ("Lift", 10, LIFT),
    "lift_lower": ("Lift from", 10, LIFT),
    "lift_upper": ("Lift to", 10, LIFT),
    "realistic_lift": ("Expect", 10, LIFT),
    "expected_loss": ("Expected loss", 14, "own"),
    "flags": ("Health", 24, ""),
    "owner": ("Owner", 16, ""),
    "message": ("Finding", 80, ""),
    "file": ("File", 24, ""),
    "line": ("Line", 8, "0"),
    "column": ("Column", 16, ""),
    "problem": ("Problem", 70, ""),
    "fix": ("What to do", 70, ""),
}


def to_xlsx(results: Results) -> bytes:
    output = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(output, options) as book:
        intro = " ".join([tables.headline(results.experiments), *provenance(results)])
        sheets = {
            "Experiments": tables.decisions_first(results.experiments),
            "Variants": results.variants.drop(columns=["verdict", "flags"]),
            "Health": results.checks,
            "Problems": results.problems,
        }
        for title, table in sheets.items():
            if len(table):
                _sheet(book, title, intro, table)
    return output.getvalue()


def _sheet(book: xlsxwriter.Workbook, title: str, intro: str, table: pd.DataFrame) -> None:
    sheet, names = book.add_worksheet(title), [name for name in COLUMNS if name in table]
    header = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1c2330"})
    percent = book.add_format({"num_format": "0.000%", "valign": "top"})
    verdicts = {
        code: book.add_format({"bold": True, "valign": "top", "font_color": shade})
        for code, shade in VERDICT_COLOURS.items()
    }
    conversion = (table["model"] == "conversion").to_numpy() if "model" in table else np.zeros(len(table), bool)
    sheet.write_string(0, 0, intro, book.add_format({"bold": True, "font_size": 13}))
    for column, name in enumerate(names):
        heading, width, numbers = COLUMNS[name]
        style = book.add_format(
            {"valign": "top", "text_wrap": width > 60, "num_format": "#,##0.000##" if numbers == "own" else numbers}
        )
        sheet.set_column(column, column, width + 2)
        sheet.write_string(1, column, heading, header)
        values = table[name].map(tables.health) if name == "flags" else table[name]
        for row, value in zip(np.flatnonzero(values.notna()).tolist(), values.dropna().tolist(), strict=True):
            if name == "verdict":
                sheet.write_string(row + 2, column, LABELS[value], verdicts[value])
            elif isinstance(value, str):
                sheet.write_string(row + 2, column, value, style)  # `write` would make {=…} a formula
            else:
                sheet.write(row + 2, column, value, percent if numbers == "own" and conversion[row] else style)
    sheet.freeze_panes(2, 1)
    sheet.autofilter(1, 0, len(table) + 1, len(names) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(1)
