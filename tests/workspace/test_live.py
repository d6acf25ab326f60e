from concurrent.futures import ThreadPoolExecutor

import pytest

from core.workspace import feed, live
from core.workspace.config import Source
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, VIEWER, conversions, csv
from tests.workspace.sheet import published


@pytest.fixture
def sheet():
    with published(csv(Button=110)) as server:
        yield server


def watching(sheet, **settings):
    return Workspace(sources=[Source(name="Sheet", csv=sheet.url, **settings)])


def test_many_visitors_share_one_read(sheet):
    workspace = watching(sheet)
    with ThreadPoolExecutor(8) as pool:
        [counts] = set(pool.map(workspace.counts, [VIEWER] * 16))
    assert conversions(counts) == {"Button": 110}
    assert sheet.requests == 1


def test_refresh_reads_again_and_viewers_cannot_repeat_it(sheet):
    workspace = watching(sheet)
    first = workspace.counts(VIEWER)
    workspace.refresh(VIEWER, "Sheet")
    assert workspace.counts(VIEWER) is first
    sheet.body = csv(Button=120)
    workspace.refresh(VIEWER, "Sheet")
    assert sheet.requests == 2
    workspace.refresh(EDITOR, "Sheet")
    assert conversions(workspace.counts(VIEWER)) == {"Button": 120}


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"status": 403}, "error 403"),
        ({"body": b"<!DOCTYPE html><html>Sign in</html>"}, "web page"),
        ({"body": b""}, "no experiments"),
        ({"body": csv(Button=120)[:-2], "missing": 2}, "cannot be reached"),
        ({"body": b"x" * 2000}, "larger than"),
    ],
)
def test_a_failure_keeps_the_last_good_data_and_marks_it(sheet, monkeypatch, trouble, words):
    monkeypatch.setattr(live, "MAX_BYTES", 1000)
    workspace = watching(sheet)
    good, first = workspace.counts(VIEWER), workspace.live(VIEWER)["Sheet"]
    vars(sheet).update(trouble)
    reading = workspace.refresh(EDITOR, "Sheet")
    assert words in reading.error
    assert reading.at == first.at
    assert workspace.counts(VIEWER) is good
    vars(sheet).update(status=200, missing=0, body=csv(Button=130))
    assert not workspace.refresh(EDITOR, "Sheet").error
    assert conversions(workspace.counts(VIEWER)) == {"Button": 130}


def test_a_source_that_never_answers_is_given_up_on(sheet):
    sheet.awake.clear()
    workspace = watching(sheet, timeout_seconds=0.2)
    assert workspace.counts(VIEWER).table.empty
    assert workspace.live(VIEWER)["Sheet"].error


def test_old_figures_are_announced_while_new_ones_are_on_their_way(sheet, monkeypatch):
    monkeypatch.setattr(feed, "GRACE", 0)
    monkeypatch.setattr(feed, "PATIENCE", 0)
    workspace = watching(sheet, refresh_minutes=1e-9)
    workspace.refresh(EDITOR, "Sheet")
    sheet.awake.clear()
    assert conversions(workspace.counts(VIEWER)) == {"Button": 110}
    assert workspace.updating(VIEWER) == ["Sheet"]
