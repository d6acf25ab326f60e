"""Short ways to read a typed table and to say what should come out."""

import io
import textwrap

import openpyxl

from core.models import MODELS
from core.reading import read


def typed(text, name="results.csv", **options):
    return read((name, textwrap.dedent(text).removeprefix("\n").encode()), **options)


def figures(counts, *keys):
    """Each row's two numbers, by its variant or by the given columns."""
    found = {}
    for row in counts.table.to_dict("records"):
        key = tuple(row[name] for name in keys) if len(keys) > 1 else row[keys[0] if keys else "variant"]
        assert key not in found, key
        found[key] = tuple(row[name] for name in MODELS[row["model"]].columns)
    return found


def sums(counts, metric=None):
    """Visitors and conversions by variant, over all days and segments."""
    table = counts.table if metric is None else counts.table[counts.table["metric"] == metric]
    return {name: (rows["visitors"].sum(), rows["conversions"].sum()) for name, rows in table.groupby("variant")}


def said(counts):
    return " ".join([*counts.notes, *counts.problems["problem"], *counts.problems["fix"]])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def assert_sound(counts):
    """Every guarantee of `Counts`, checked in plain Python."""
    table = counts.table
    assert table[["experiment", "metric", "variant", "model"]].notna().all(axis=None)
    assert not table.duplicated(["experiment", "metric", "variant", "segment", "date", "day"]).any()
    assert len(table) or counts.problems["left_out"].any()
    assert counts.problems[["problem", "fix"]].notna().all(axis=None)
    metrics, experiments = {}, {}
    for row in table.astype(object).where(table.notna(), None).to_dict("records"):
        metrics.setdefault((row["experiment"], row["metric"]), []).append(row)
        experiments.setdefault(row["experiment"], []).append(row)
        size, value = (row[name] for name in MODELS[row["model"]].columns)
        assert 0 <= size < float("inf")
        assert (value is None and row["model"] == "mean" and size == 0) or abs(value) < float("inf")
        assert row["model"] == "mean" or value >= 0
        assert row["model"] != "conversion" or value <= size
        assert row["sd"] is None or 0 <= row["sd"] < float("inf")
        assert row["status"] in (None, "running", "ended")
        assert row["goal"] in (None, "higher", "lower")
        assert row["role"] in (None, "primary", "guardrail", "secondary")
    for (experiment, _), rows in metrics.items():
        kinds = {(r["model"], r["date"] is None, r["day"] is None, r["cumulative"], r["goal"], r["role"]) for r in rows}
        assert len(kinds) == 1
        assert {row["variant"] for row in rows} == {row["variant"] for row in experiments[experiment]}
    for rows in experiments.values():
        assert 2 <= len({row["variant"] for row in rows}) <= 100
        assert len({row["variant"] for row in rows if row["control"]}) <= 1
        assert len({(row["status"], row["allocation"] is None) for row in rows}) == 1
