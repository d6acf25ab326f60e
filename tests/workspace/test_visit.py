"""What a person sees and changes, without a browser."""

from dataclasses import replace

import pytest

from core.workspace import portfolio
from core.workspace.access import OWNER, Visitor
from core.workspace.errors import TeamError
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, STRANGER, VIEWER, csv, save, totals

UNKNOWN = b"who,foo,bar\nold,1200,60\nnew,1250,75\n"


@pytest.fixture
def team(tmp_path):
    return Workspace(database=f"sqlite:///{tmp_path / 'team.sqlite'}")


@pytest.fixture
def owner(tmp_path):
    return Visit(Workspace(database=tmp_path / "betaboard.sqlite"), OWNER)


def verdicts(visit):
    return visit.board().experiments.set_index("experiment")["verdict"].to_dict()


def publish(workspace, **conversions):
    with workspace.writing() as store:
        save(store, "shared.csv", totals(**conversions))


def test_the_sample_shows_only_while_there_is_nothing_else():
    visit = Visit(Workspace(), VIEWER)
    assert visit.board().is_sample
    assert visit.intake.upload([("a.csv", csv(Zebra=190))])
    assert verdicts(visit) == {"Zebra": "ship"}
    visit.uploads.remove(*visit.uploads)
    assert visit.board().is_sample


def test_an_upload_is_private_until_an_editor_saves_it(team):
    publish(team, Zebra=190, Price=101)
    editor, viewer = Visit(team, EDITOR), Visit(team, VIEWER)
    editor.intake.upload([("mine.csv", csv(Zebra=20))])
    assert verdicts(editor) == {"Zebra": "keep_control", "Price": "keep_running"}
    assert verdicts(viewer)["Zebra"] == "ship"
    editor.intake.save(*editor.uploads)
    assert verdicts(viewer)["Zebra"] == "keep_control"


def test_a_viewer_cannot_save_and_keeps_their_upload(team):
    viewer = Visit(team, VIEWER)
    viewer.intake.upload([("mine.csv", csv(Zebra=190))])
    with pytest.raises(TeamError, match="Only an editor"):
        viewer.intake.save(*viewer.uploads)
    assert verdicts(viewer) == {"Zebra": "ship"}
    with pytest.raises(TeamError, match="do not have access"):
        Visit(team, STRANGER).board()


def test_locally_an_upload_is_saved_at_once_and_its_corrections_are_remembered(owner):
    assert not owner.intake.upload([("first.csv", UNKNOWN)])
    [upload] = owner.uploads
    mapping = {"variant": ["who"], "visitors": ["foo"], "conversions": ["bar"]}
    owner.intake.correct(upload, {"mapping": mapping})
    after_a_restart = Visit(Workspace(database=owner.workspace.database), OWNER)
    assert after_a_restart.intake.upload([("second.csv", UNKNOWN)])
    assert list(verdicts(after_a_restart)) == ["first", "second"]


def test_visitors_share_one_analysis_and_a_what_if_is_ones_own(team):
    publish(team, Zebra=130)
    first, second = Visit(team, VIEWER), Visit(team, EDITOR)
    assert first.board() is second.board()
    assert verdicts(replace(first, what_ifs={"bar": "0.9"})) == {"Zebra": "ship"}
    assert verdicts(second) == {"Zebra": "keep_running"}


def test_a_decided_experiment_leaves_the_queue_and_only_listed_people_see_by_whom(team):
    publish(team, Zebra=190, Okapi=20, Price=101)
    editor = Visit(team, EDITOR)
    editor.decide("Zebra", "B", " Live since Monday ")
    board = editor.board()
    assert portfolio.select(portfolio.Search(editor, board))["experiment"].tolist() == ["Okapi", "Price"]
    decided = portfolio.select(portfolio.Search(editor, board), verdict=portfolio.DECIDED)
    assert decided[["decision", "decision_note"]].to_numpy().tolist() == [["shipped", "Live since Monday"]]
    assert {code: count for code, count in portfolio.tally(board).items() if count} == dict.fromkeys(
        ["keep_control", "keep_running", "decided"], 1
    )
    assert editor.decisions()["by"].tolist() == [EDITOR.email]
    assert Visit(team, Visitor(may_view=True)).decisions()["by"].tolist() == [""]
    editor.undo_decision("Zebra", seen=editor.decision_on("Zebra").id)
    assert portfolio.select(portfolio.Search(editor, editor.board(), "zeb"), verdict="ship")["experiment"].tolist() == [
        "Zebra"
    ]


def test_a_decision_on_a_private_upload_is_refused(team):
    editor = Visit(team, EDITOR)
    editor.intake.upload([("mine.csv", csv(Secret=190))])
    with pytest.raises(TeamError, match="saved data"):
        editor.decide("Secret", "B")
    assert Visit(team, VIEWER).decisions().empty
