"""Containers, encodings, limits, and the way back out."""

import csv
import datetime
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.reading import check, neutralise, problems, read, to_csv
from core.reading.formats import delimited, files, records
from tests.reading.helpers import assert_sound, figures, said, typed, workbook

CSV = b"variant,visitors,conversions\nA,1200,60\nB,1250,75\n"
ROWS = [["variant", "visitors", "conversions"], ["A", 1200, 60], ["B", 1250.0, "75"]]
PAIR = {"A": (1200, 60), "B": (1250, 75)}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


CONTAINERS = {
    "t.csv.gz": gzip.compress(CSV),
    "t.zip": zipped({"x/t.csv": CSV, "__MACOSX/x/._t.csv": b"\0\5", "logo.png": b"\x89PNG"}),
    "t.xlsx": workbook(Sheet1=[["Report"], [], *ROWS]),
    "t.xlsx.gz": gzip.compress(workbook(Sheet1=ROWS)),
    "t.parquet": pd.read_csv(io.BytesIO(CSV)).astype({"variant": "category"}).assign(tags=[[1], []]).to_parquet(),
    "t.xls": CSV.replace(b",", b"\t"),
    "t.CSV": workbook(Sheet1=[[line] for line in CSV.decode().split()]),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_file_is_known_by_its_content(name):
    counts = read((name, CONTAINERS[name]))
    assert figures(counts) == PAIR, said(counts)
    assert set(counts.table["experiment"]) == {"t"}


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8-sig", "Größer ✓"),
        ("utf-16", "更大的按钮"),
        ("utf-16-le", "Größer"),
        ("cp1252", "Größer – café"),
        ("mac-roman", "Größere Schaltfläche"),
        ("cp1251", "Большая кнопка"),
        ("shift-jis", "大きいボタン"),
        ("gb18030", "更大的购买按钮"),
    ],
)
def test_encodings(encoding, name):
    assert name in figures(read(("t.csv", CSV.decode().replace("B", name).encode(encoding))))


def test_typed_cells_are_not_mistaken_for_written_ones():
    rows = [[datetime.date(2026, 3, day), name, 100 - day, 1.234] for day in (1, 2, 3) for name in (0, 1)]
    frame = pd.DataFrame(rows, columns=["date", "variant", "visitors", "conversions"])
    for data in (workbook(s=[list(frame), *rows]), frame.to_parquet()):
        table = read(("t", data)).table
        assert table[["variant", "conversions"]].values.tolist() == [["0", 1.234], ["1", 1.234]] * 3
        assert table["date"].dt.day.tolist() == [1, 1, 2, 2, 3, 3]


def test_a_folder_gives_its_files_and_a_bad_one_costs_only_itself(tmp_path):
    for name, data in {"a.csv": CSV, "b.csv": b"", "~$a.xlsx": b"x", "README.md": b"x"}.items():
        (tmp_path / name).write_bytes(data)
    counts = read(tmp_path, tmp_path / "absent.csv")
    assert figures(counts) == PAIR
    assert counts.problems[["file", "left_out"]].values.tolist() == [["b.csv", True], ["absent.csv", True]]


def stray_cell():
    book = zipfile.ZipFile(io.BytesIO(workbook(s=ROWS)))
    far = b'<row r="1048576"><c r="ALL1048576"><v>1</v></c></row></sheetData>'
    return zipped({name: book.read(name).replace(b"</sheetData>", far) for name in book.namelist()})


REFUSED = {
    "empty": (b"", "empty"),
    "blank lines": (b"\xef\xbb\xbf\r\n \r\n", "empty"),
    "separators": (b",,\n,,\n", "empty"),
    "header only": (CSV.split()[0], "no rows"),
    "one line of numbers": (b"1,2", "No column"),
    "one word": (b"hello", "no table"),
    "image": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    "web page": (b"<!DOCTYPE html><html>Sign in, please</html>", "web page"),
    "cut quote": (CSV + b'"C,12', "never closed"),
    "cut workbook": (CONTAINERS["t.xlsx"][:900], "cut short"),
    "cut gzip": (CONTAINERS["t.csv.gz"][:30], "cut short"),
    "cut Parquet": (CONTAINERS["t.parquet"][:-9], "cut short"),
    "locked workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "empty archive": (zipped({}), "holds no"),
    "nested archives": (gzip.compress(gzip.compress(gzip.compress(CSV))), "inside one another"),
    "too wide": (b"a," * 1001, "1,000 columns"),
    "long line": (b"," * 9_000_000, "several megabytes"),
    "OpenDocument": (zipped({"content.xml": b""}), "Save it as"),
    "long cell": (CSV + b"x" * 200_000, "longer than"),
    "stray cell": (stray_cell(), "cells in a sheet"),
}


@pytest.mark.parametrize(("data", "words"), REFUSED.values(), ids=REFUSED)
def test_an_unusable_file_gets_a_sentence(data, words):
    counts = read(("t.csv", data))
    assert words in said(counts)
    assert counts.table.empty
    assert_sound(counts)


@pytest.mark.parametrize(
    "pack",
    [bytes, gzip.compress, lambda data: zipped({"a.csv": data[: 2**20], "b.csv.gz": gzip.compress(data[: 2**20 + 1])})],
)
def test_the_size_limit_holds_after_unpacking(pack, monkeypatch):
    for module in (files, problems):
        monkeypatch.setattr(module, "MAX_BYTES", 2**21)
    assert "more than 2 MB" in said(read(("t.csv", pack(CSV * 50_000))))


def test_formulas_are_neutralised_in_text_only():
    frame = neutralise(pd.DataFrame({"name": ["=1+1", "+x", "-x", "@x", "plain", None], "lift": -1.5}))
    assert frame["name"].dropna().tolist() == ["'=1+1", "'+x", "'-x", "'@x", "plain"]
    assert (frame["lift"] == -1.5).all()


def test_every_worked_case_reads_back_identically(cases):
    for path in cases.glob("*.csv"):
        if len((counts := read(path)).table):
            pd.testing.assert_frame_equal(read(("clean.csv", to_csv(counts))).table, counts.table, check_exact=True)


def test_counts_that_look_like_something_else_read_back():
    frame = pd.DataFrame(
        {
            "experiment": np.repeat(["#", "Combination 1 Stats", "u"], 2),
            "variant": list("ABABAB"),
            "events": 0.5,
            "exposure": 3,
        }
    )
    counts = check(frame.assign(goal=[None, None, *["lower"] * 4]))
    assert read(("clean.csv", to_csv(counts))).table.equals(counts.table)


AWKWARD = [
    "=1+1",
    "'=x",
    "-",
    "--",
    "Total",
    "Grand total",
    "All",
    "# x y z",
    "(not set)",
    "a,b",
    'say "hi"',
    "x\ny",
    "007",
    "1.10",
    "NA",
    "x",
    "x.",
]
names = st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(
    st.lists(names, min_size=1, max_size=3),
    st.lists(names, min_size=2, max_size=4),
    st.floats(-1e9, 1e9),
    st.booleans(),
)
def test_any_counts_read_back_identically(experiments, variants, mean, dated):
    frame = pd.MultiIndex.from_product(
        [experiments, variants, range(1 + dated)], names=["experiment", "variant", "day"]
    ).to_frame(index=False)
    counts = check(
        frame.assign(visitors=1234, mean=mean, sd=1.234, cumulative=True, owner="@x").drop(
            columns=[] if dated else "day"
        )
    )
    assert_sound(counts)
    assert not any(
        cell.startswith(("=", "@")) for row in csv.reader(io.StringIO(to_csv(counts).decode())) for cell in row
    )
    if len(counts.table):
        pd.testing.assert_frame_equal(read(("clean.csv", to_csv(counts))).table, counts.table, check_exact=True)


@given(st.data())
def test_random_counts_in_random_dialects(data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    wanted = {}
    for experiment in data.draw(
        st.lists(st.sampled_from(["Hero", "Total redesign", "Größe; neu", "058875", "a, b"]), min_size=1, unique=True)
    ):
        for variant in data.draw(
            st.lists(st.sampled_from(["A", "B", "None", "1.10", 'The "big" one']), min_size=2, unique=True)
        ):
            visitors = data.draw(st.integers(1, 10 ** pick(2, 4, 6, 9)))
            wanted[experiment, variant] = (visitors, data.draw(st.integers(0, visitors)))

    separator, thousands = pick(",", ";", "\t", "|"), pick("", ",", ".", " ", "\u00a0", "'")
    thousands = "" if (separator, thousands) == (",", ".") else thousands
    header = [
        pick("experiment", "Test name"),
        pick("variant", "Arm", "VARIATION"),
        pick("visitors", "Users", "Impressions"),
        pick("conversions", "Clicks"),
    ]
    rows = [[*key, *numbers] for key, numbers in wanted.items()]
    if pick(True, False):
        rows = [[row[0] if n == 0 or rows[n - 1][0] != row[0] else "", *row[1:]] for n, row in enumerate(rows)]
    if label := pick(None, "Total", " "):
        rows.insert(pick(0, len(rows)), [label, "", *map(sum, zip(*wanted.values(), strict=True))])
    rows = [header, *([*row[:2], *(f"{n:,}".replace(",", thousands) for n in row[2:])] for row in rows)]
    order, padding = data.draw(st.permutations(range(4))), pick([], [""])
    rows = [
        *pick([], [["Report for March"], []], [["# exported"]]),
        *([row[n] for n in order] + padding for row in rows),
        *pick([], [[]]),
    ]
    csv.writer(
        text := io.StringIO(),
        delimiter=separator,
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        lineterminator=pick("\n", "\r\n", "\r"),
    ).writerows(rows)
    counts = read(("t.csv", pick(bytes, gzip.compress)(text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16")))))
    assert figures(counts, "experiment", "variant") == wanted, said(counts)
    assert counts.problems.empty


def test_a_large_file_names_the_right_line():
    rows = "".join(f"experiment {n // 2},{n % 2},100,{5 + 100 * (n == 59_001)}\r\n" for n in range(60_000))
    for gap, line in (("", 59_003), ("\r\n", 59_004), ('"x\ny",0,1,1\r\n"x\ny",1,1,1\r\n', 59_007)):
        text = "experiment,variant,visitors,conversions\r\n" + rows.replace(
            "experiment 500,0", gap + "experiment 500,0"
        )
        assert typed(text).problems["line"].tolist() == [line]
    assert typed(text.replace(gap, "") + "cut,0,10\r\n").problems["line"].tolist() == [59_003, 60_002]


ODD_LINES = [
    *("", " ", "x", "x,y", "x,y,z,w", " x , y , z ", ",,", '"a,b",c,d', '"a\nb",c,d', 'a, "b,c",d', '5" wide,b,c'),
    *('"a""b",c,"d"', "\u00a0é,b,c\u3000", "\ufeffa,b,c", "a,b,c\r", "a\rb,c,d", "# note"),
]


@given(
    st.lists(st.tuples(st.integers(0, 60), st.sampled_from(ODD_LINES)), max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
@settings(max_examples=150)
def test_cells_and_lines_are_those_of_the_standard_library(oddities, ending, final):
    lines = ["id,variant,note", *(f"{n},{n % 2},v{n % 7}" for n in range(60))]
    for at, line in oddities:
        lines.insert(at, line.replace("\n", ending))
    text = ending.join(lines) + ending * final

    expected, line = [], 1
    reader = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    for cells in reader:
        if any(cells := [cell.strip().strip("\ufeff") for cell in cells]):
            expected.append((line, cells))
        line = reader.line_num + 1

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BLOCK_BYTES", 128)
        grid = delimited.read_delimited(text.encode("utf-8-sig"))
    rows = [(grid.lines[at], grid.row(at)[: grid.widths[at]]) for at in range(len(grid.lines))]
    assert [(line, cells) for line, cells in rows if any(cells)] == expected


@pytest.mark.parametrize("rest", ['"C,1,1\n', 'C,1,"1', 'C,"1,1\n' + "D,1,1\n" * 900_000], ids=["first", "last", "far"])
def test_an_unclosed_quote_is_found_on_its_line(rest):
    counts = read(("t.csv", b'"A title\non two lines"\n' + CSV + rest.encode()))
    assert counts.problems["line"].tolist() == [6]
    assert "quotation mark" in said(counts)


def test_thousands_of_empty_columns_are_passed_over():
    assert figures(read(("t.csv", (CSV + b"\n").replace(b"\n", b"," * 16_381 + b"\n")))) == PAIR


def test_an_accent_far_into_a_file_is_decoded():
    rows = "".join(f"test {n // 2},{'AB'[n % 2]},100,5\n" for n in range(20_000))
    text = f"experiment,variant,visitors,conversions\n{rows}Größe,A,9,1\nGröße,B,9,2\n"
    assert read(("t.csv", text.encode())).table["experiment"].iloc[-1] == "Größe"
