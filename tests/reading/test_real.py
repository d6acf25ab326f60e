"""The public data sets, against the figures published with them or worked out by pandas."""

import pandas as pd
import pytest

from core.reading import Corrections, examine, read, to_csv
from tests.reading.helpers import assert_sound, figures, sums


def test_upworthy(real):
    counts, source = read(real / "upworthy.csv"), pd.read_csv(real / "upworthy.csv")
    assert (counts.table["experiment"].nunique(), len(counts.table)) == (2433, 11333)
    assert (
        counts.table[["visitors", "conversions"]].values.tolist() == source[["impressions", "clicks"]].values.tolist()
    )
    assert counts.problems.empty


def test_asos(real):
    counts = read(real / "asos.csv")
    table = counts.table
    assert len(table.drop_duplicates(["experiment", "metric"])) == 78 * 4
    assert "058875" in set(table["experiment"])
    assert table["cumulative"].all()
    assert ((table["model"] == "conversion") == (table["metric"] == "metric 1")).all()
    assert (table["control"] == (table["variant"] == "control")).all()
    assert not counts.problems["left_out"].any()
    source = pd.read_csv(real / "asos.csv").query("metric_id == 1")
    treated = table[(table["metric"] == "metric 1") & ~table["control"]]
    assert treated["conversions"].tolist() == pytest.approx((source["count_t"] * source["mean_t"]).tolist())
    assert read(("clean.csv", to_csv(counts))).table.equals(table)


def test_cookie_cats(real):
    counts = read(real / "cookie_cats.csv")
    assert sums(counts, "retention_7") == {"gate_30": (44700, 8502), "gate_40": (45489, 8279)}
    assert counts.table["largest"].max() == 49854
    assert counts.table.query("not is_part")["metric"].nunique() == 3


def test_website_results(real):
    found = figures(read(real / "Website_Results.csv"), "metric", "variant")
    assert (found["converted", "A"], found["converted", "B"]) == ((721, 20), (730, 37))


def test_ad_smart(real):
    counts, source = read(real / "AdSmartABdata.csv"), pd.read_csv(real / "AdSmartABdata.csv")
    assert sums(counts, "yes") == {name: (len(rows), rows["yes"].sum()) for name, rows in source.groupby("experiment")}
    assert set(counts.table["metric"]) == {"yes", "no"}
    assert_sound(counts)


def test_one_file_a_campaign(real):
    paths = [real / "control_group.csv", real / "test_group.csv"]
    counts = read(*paths)
    source = (
        pd.concat(pd.read_csv(path, sep=";") for path in paths).query("Date != '5.08.2019'").groupby("Campaign Name")
    )
    assert sums(counts, "Purchase") == {
        name: (rows["# of Impressions"].sum(), rows["# of Purchase"].sum()) for name, rows in source
    }
    assert set(counts.table["date"].dt.month) == {8}


def test_screener(real):
    [question] = examine([real / "screener_results.xlsx"], Corrections()).questions
    counts = read(real / "screener_results.xlsx", **question.answers[1].changes)
    assert sums(counts, "Enrollments") == {"Control": (17293, 3785), "Experiment": (17260, 3423)}
