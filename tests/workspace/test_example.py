"""The simulated pair of files, and with it how ratios, history, caps and interactions are offered and told."""

import io
import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import Settings, analyze, read
from core.domain.definitions import MetricDefinition
from core.present import tables
from core.present.charts.evidence import evidence
from core.present.counting import history_note, metric_titles
from core.present.definitions import described
from core.present.interactions import COUNTS_ALONE, checked_against, tangles
from core.present.reports.page import to_html
from core.present.reports.text import to_table
from core.present.reports.workbook import to_xlsx
from core.workspace import defining
from core.workspace.access import OWNER
from core.workspace.example import DEFINITIONS, example_counts, example_files, example_zip
from core.workspace.ratios import Ratio, Sums, named_ratio
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.people.shop import as_files, per_person

COUNTS = ("a.csv", b"experiment,variant,visitors,conversions\nA,x,900,40\nA,y,900,60\nB,x,900,40\nB,y,900,41")


@pytest.fixture(scope="module")
def results():
    return analyze(example_counts(), DEFINITIONS)


@pytest.fixture(scope="module")
def people():
    assigned, events = (pd.read_csv(io.BytesIO(data)) for _, data in example_files())
    orders = events[events["event"] == "order"].assign(ordered_at=lambda rows: pd.to_datetime(rows["time"]))
    return per_person(assigned.assign(assigned_at=pd.to_datetime(assigned["assigned_at"])), orders)


def test_it_shows_what_its_tour_says(results):
    assert results.problems.empty
    assert results.experiments.set_index("experiment")[["verdict", "metric", "flags"]].T.to_dict("list") == {
        "Free delivery bar": ["ship", "Order value", ""],
        "Gift finder": ["needs_answer", "revenue", "outlier"],
        "Welcome coupon": ["check_data", "revenue", "interaction"],
        "Bundle offer": ["check_data", "revenue", "interaction"],
    }
    assert set(results.questions["cause"]) == {"cap"}
    assert {"visit (first 7 days)", "Order value (revenue per order)"} < set(
        tables.scorecard(results.only("Gift finder"))["Metric"]
    )
    assert zipfile.ZipFile(io.BytesIO(example_zip())).namelist() == [name for name, _ in example_files()]


def test_it_is_kept_apart_from_saved_data_and_definitions(app):
    app.upload(b"variant,visitors,revenue,sd\na,900,4000,9\nb,900,4100,9")
    defining.define(app.visit(), {"metrics": {"revenue": {"goal": "lower"}}})
    visit = replace(app.visit(), in_example=True)
    defined = defining.define(visit, {"metrics": {"revenue": {"cap": 0.99}}})
    assert not defined.saved
    board = replace(visit, what_ifs=defined.what_ifs).board()
    assert board.is_sample
    assert len(board.names) == 4
    assert board.results.only("Gift finder").experiments["winner"].item() == "finder"
    assert app.visit().board().names == ["export"]


def test_an_answer_on_the_cap_is_saved_and_needs_no_new_upload(app):
    app.visit().intake.upload(example_files())
    defining.define(visit := app.visit(), {"experiments": {"Gift finder": {"primary": "revenue"}}})
    [asked] = visit.board().questions
    assert defining.define(visit, asked.question.answers[0].changes).saved
    one = app.visit().board().results.only("Gift finder")
    assert (one.experiments["verdict"].item(), metric_titles(one)["revenue"]) == ("ship", "revenue (top 1% capped)")


def test_what_history_bought_is_told_with_the_raw_lift(results, people):
    [note] = history_note(one := results.only("Bundle offer"), "revenue")
    means = people[people["experiment"] == "Bundle offer"].groupby("variant")["revenue"].mean()
    assert note.endswith(f"“bundle” is −{1 - means['bundle'] / means['control']:.1%}.")
    raw = analyze(example_counts(), DEFINITIONS.updated({"metrics": {"revenue": {"adjust": False}}})).only(
        "Bundle offer"
    )
    with_it, without = (each.variants.query("metric == 'revenue'")["estimate_variance"].sum() for each in (one, raw))
    assert int(re.search(r"(\d+)% more visitors", note)[1]) == pytest.approx(100 * (without / with_it - 1), abs=1)
    assert not history_note(raw, "revenue")


def test_an_interaction_s_cells_are_on_the_screen_and_in_every_report(results, people):
    coupon, bundle = (people[people["experiment"] == name] for name in ("Welcome coupon", "Bundle offer"))
    both = coupon.merge(bundle[["user_id", "variant"]], on="user_id")
    means = both.groupby(["variant_x", "variant_y"])["revenue"].mean().unstack()[["control", "bundle"]]
    [cells] = tangles(one := results.only("Welcome coupon"))
    np.testing.assert_allclose(cells.values, means)
    texts = [f"{value:.1f}{' ★' if value == means.max(axis=None) else ''}" for value in means.to_numpy().ravel()]
    assert evidence(one, "interaction", one.checks.index[0])[1].data["cells"]["text"].tolist() == texts
    page = to_html(one).decode()
    assert "people who entered the test on it" in page
    for report in (to_table(one).decode(), page):
        assert all(text in report for text in [*texts, "Checked against “Free delivery bar”", "more visitors"])

    book = pd.read_excel(io.BytesIO(to_xlsx(one)), sheet_name=None, header=1, engine="openpyxl")
    rows = book["Interactions"].query("Finding == 'They interact'").set_index(["Variant", "Its variant"])
    assert rows["Observed"].to_dict() == pytest.approx(means.stack().to_dict())
    assert set(book["Variants"]["Counted as"].dropna()) == {"first 7 days", "revenue per order"}


def test_what_was_not_checked_is_never_called_free_of_interactions(results):
    counts = analyze(read(COUNTS))
    assert checked_against(counts.only("A")) == COUNTS_ALONE
    assert COUNTS_ALONE in to_table(counts).decode()
    assert "checked against none" in checked_against(results.only("Gift finder"))
    assert "3 pairs of experiments with people in common. No other pair was." in to_table(results).decode()

    ids = np.arange(40)
    assigned = pd.DataFrame({"experiment": np.repeat(["A", "B"], 40), "user_id": np.tile(ids, 2)})
    assigned["variant"] = np.where(np.r_[ids % 2, ids // 2 % 2], "new", "control")
    few = analyze(
        read(*as_files(assigned=assigned, orders=pd.DataFrame({"user_id": ids[:9], "revenue": ids[:9] + 2.5})))
    )
    assert checked_against(few.only("A")).startswith("It shares too few people or conversions with “B”")


@pytest.mark.parametrize(
    ("columns", "offered"),
    [
        (
            "revenue orders sessions",
            [("Order value", "revenue", "orders"), ("Revenue per session", "revenue", "sessions")],
        ),
        (
            "total_spend n_purchases refunds",
            [("Order value", "total_spend", "n_purchases"), ("Refunds per order", "refunds", "n_purchases")],
        ),
        ("clicks impressions", [("Clicks per impression", "clicks", "impressions")]),
        ("revenue purchase", []),
    ],
)
def test_the_usual_ratios_are_offered_where_their_parts_are_until_they_are_defined(columns, offered):
    random = np.random.default_rng(1)
    table = pd.DataFrame({"user_id": range(200), "variant": ["control", "B"] * 100})
    table = table.assign(**{name: random.integers(0, 2 if name == "purchase" else 9, 200) for name in columns.split()})
    sums = Sums((counts := read(*as_files(people=table))).table)
    assert list(sums.usual_ratios(Settings(), pd.Index([]))) == offered
    settings = Settings(metrics={f"Mine {name}": {"of": of, "per": per} for name, of, per in offered})
    assert set(settings.metrics) <= set(analyze(counts, settings).variants["metric"])
    assert not list(sums.usual_ratios(settings, pd.Index([])))


def test_counts_offer_no_ratio_and_a_ratio_takes_no_other_metric_s_name():
    assert not Sums(read(COUNTS).table).names
    assert Sums(example_counts().table).names == ["order", "visit", "revenue"]
    assert named_ratio(" ", "a", "b", pd.Index(["a"])) == Ratio("a per b", "a", "b")
    with pytest.raises(ValueError, match="called “A” already"):
        named_ratio("A", "a", "b", pd.Index(["a"]))


def test_a_definition_keeps_its_names_in_an_option_a_link_and_a_sentence():
    definition = MetricDefinition.typed(text := "of=Net Revenue,per=Orders,cap=0.99,window_days=7.0,adjust=false")
    assert definition.as_text() == text
    patch = {"metrics": {"Basket": definition.as_patch()}}
    link = Visit(Workspace(), OWNER, what_ifs={"metrics": json.dumps(patch["metrics"])}).layers
    assert described(link.unsaved) == [
        "“Basket” is “Net Revenue” per “Orders”",
        "the top 1% of “Basket” is capped",
        "a window of 7 days for “Basket”",
        "history is not used for “Basket”",
    ]
