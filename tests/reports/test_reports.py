import base64
import csv
import io
import re
from xml.etree import ElementTree

import altair as alt
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from core import Beta, analyze, learn_prior, past_controls, read, wording
from core.models import MODELS
from core.present.charts import experiment, learning, portfolio
from core.present.charts.densities import curve, densities
from core.present.reports import text
from core.present.reports.page import to_html
from core.present.reports.workbook import to_xlsx
from tests.analysis.tables import counts
from tests.hostile import NAMES, hostile_counts


@pytest.fixture(scope="module")
def hostile():
    return analyze(hostile_counts())


def test_a_workbook_holds_numbers_and_never_a_formula(hostile):
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx(hostile)))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert set(NAMES) <= {cell.value for cell in cells}
    header, *rows = book["Variants"].iter_rows(min_row=2, values_only=True)
    chances = [row[header.index("Chance best")] for row in rows]
    assert chances == pytest.approx(hostile.variants["p_best"].tolist(), abs=0.001)
    assert list(map(wording.chance, chances)) == list(map(wording.chance, hostile.variants["p_best"]))


def test_a_csv_holds_no_formula(hostile):
    for table in text.TABLES:
        cells = [cell for row in csv.reader(io.StringIO(text.to_csv(hostile, table).decode())) for cell in row]
        assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]


def test_the_report_holds_only_its_own_markup(hostile):
    for results in (hostile, hostile.only(NAMES[4])):
        page = to_html(results).decode()
        assert not re.findall(r"<(?:script|a|b|link|iframe)\b|<img (?!src=\"data:)", page)
        pictures = [ElementTree.fromstring(base64.b64decode(data)) for data in re.findall(r"base64,([^\"]+)", page)]
        assert len(pictures) >= 4
        assert "constructor" in [element.text for picture in pictures for element in picture.iter()]


def test_chat_and_terminal_text_is_inert():
    table = hostile_counts().assign(experiment=lambda rows: "\x1b[2J @channel " + rows["experiment"])
    assert "\x1b" not in text.to_table(analyze(table)).decode()
    assert not re.findall(r"\x1b|@channel|\]\(|://", text.to_chat(analyze(table)))


def test_every_chart_is_valid_vega_lite():
    results = analyze(read("data/sample"))
    one, learned = results.only("One-page checkout"), learn_prior(past_controls(results).query("model == 'conversion'"))
    figures = [
        experiment.posterior_curves(one, "Revenue"),
        experiment.chances(one, "Revenue"),
        portfolio.lifts(results.experiments),
    ]
    figures += [*experiment.over_time(one, one.history(), "Purchases").values(), learning.beta_shapes()]
    for figure in [*figures, learning.prior_fit(learned), learning.shrinkage(learned, learned.past)]:
        alt.LayerChart.validate(figure.design | {"params": figure.spec()["params"]})
        assert figure.alt


def test_narrow_and_wide_curves_are_each_smooth_true_and_visible():
    for a, b in [(2, 9), (1e8, 4e8)]:
        x, y = curve(Beta(a, b))
        assert y == pytest.approx(stats.beta(a, b).pdf(x), rel=1e-5)
        assert np.trapezoid(y, x) == pytest.approx(1, abs=0.01)
    figure = densities(
        {"wide": Beta(2, 9), "narrow": Beta(1e8, 4e8)}, {"wide": "red", "narrow": "blue"}, MODELS["conversion"], "rate"
    )
    assert figure.data["curves"].groupby("series")["y"].max().tolist() == [0.2, 1]


def test_number_formats():
    assert list(map(wording.chance, [1, 0.9949, 0.5, 0, np.nan])) == [">99.9%", "99.4%", "50.0%", "<0.1%", "–"]
    assert list(map(wording.lift, [0.1234, -0.0004, 0.00002, 17.3, 0])) == [
        "+12.3%",
        "−0.04%",
        "+0.002%",
        "+1,730%",
        "0%",
    ]
    assert [MODELS["conversion"].format(0.10002, step) for step in (0.01, 2e-5)] == ["10.0%", "10.0020%"]


def sheet(results, title):
    header, *rows = openpyxl.load_workbook(io.BytesIO(to_xlsx(results)))[title].iter_rows(min_row=2, values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("title", ["Experiments", "Variants"])
def test_the_workbook_withholds_what_the_screen_does(title):
    few_in_control = sheet(analyze(counts((2000, 2), (2000, 19))), title)[-1]
    assert (few_in_control["Lift"], few_in_control["Lift from"]) == ("+0.849 pts", None)  # 17 / 2002
    too_early = sheet(analyze(counts((20, 6), (20, 14))), title)[-1]
    assert {too_early[name] for name in ("Chance best", "Beats control", "Lift", "Lift to")} == {None}


def test_the_workbook_never_rounds_a_chance_up_to_the_bar():
    results = analyze(counts((10000, 500), (10000, 582)))
    assert 0.9945 < results.experiments["p_beat_control"][0] < 0.995
    assert sheet(results, "Experiments")[0]["Beats control"] == 0.994


@pytest.mark.parametrize("table", text.TABLES)
@pytest.mark.parametrize("time", [{}, {"day": [1, 1, 2, 2], "cumulative": False}], ids=["undated", "days"])
def test_every_table_prints_whatever_its_times(table, time):
    rows = counts((1000, 50), (1000, 60))
    results = analyze(pd.concat([rows, rows]).assign(**time) if time else rows)
    assert not re.search("NaT|nan", text.to_table(results, table).decode())
