"""Who sees a definition, and where it is kept."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import Settings
from core.present.reports.text import provenance
from core.workspace import catalogue, defining, portfolio
from core.workspace.errors import TeamError
from core.workspace.store import Store
from core.workspace.typed import margin_from, split_from
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace
from tests.workspace.samples import EDITOR, VIEWER, csv, save, totals

LOWER = {"metrics": {"conversions": {"goal": "lower"}}}
UNEVEN = b"experiment,variant,visitors,conversions\nHoldout,A,9000,900\nHoldout,B,1000,170\n"


@pytest.fixture
def team(tmp_path):
    """Zebra's variant B converts far less."""
    workspace = Workspace(database=f"sqlite:///{tmp_path / 'team.sqlite'}")
    with workspace.writing() as store:
        save(store, "shared.csv", totals(Zebra=20))
    return workspace


def define(visit, patch):
    return replace(visit, what_ifs=defining.define(visit, patch).what_ifs)


def verdict(visit, experiment="Zebra"):
    return visit.board().experiments.set_index("experiment").loc[experiment, "verdict"]


def saved(workspace):
    return Store(workspace.database).read().definitions.as_patch()


def test_an_editor_defines_for_everybody_and_it_is_not_announced(team):
    assert not define(Visit(team, EDITOR), LOWER).what_ifs
    viewer = Visit(Workspace(database=team.database), VIEWER, Settings(bar=0.99))
    assert verdict(viewer) == "ship"
    assert provenance(viewer.board().results) == []


def test_a_viewers_change_is_a_what_if_that_an_editor_can_save(team):
    viewer = define(Visit(team, VIEWER), LOWER)
    assert (verdict(viewer), verdict(Visit(team, VIEWER))) == ("ship", "keep_control")
    assert "Settings changed" in provenance(viewer.board().results)[0]
    assert not defining.savable(viewer, viewer.layers.unsaved)
    editor = Visit(team, EDITOR, what_ifs={**viewer.what_ifs, "bar": "0.9"})
    assert define(editor, defining.savable(editor, editor.layers.unsaved)).what_ifs == {"bar": "0.9"}
    assert saved(team) == LOWER


def test_saving_one_change_leaves_the_other_what_ifs_unsaved(team):
    editor = Visit(team, EDITOR, what_ifs={"metrics": '{"conversions":{"goal":"higher","margin":0.1}}'})
    assert define(editor, LOWER).what_ifs == {"metrics": '{"conversions":{"margin":0.1}}'}
    assert saved(team) == LOWER


def test_what_is_said_of_a_private_upload_is_saved_only_after_the_upload_is(team):
    editor = Visit(team, EDITOR)
    editor.intake.upload([("mine.csv", csv(Secret=20))])
    editor = define(editor, {"experiments": {"Secret": {"control": "A"}}} | LOWER)  # Zebra has that metric too
    assert verdict(editor, "Secret") == "ship"
    assert saved(team) == {}
    assert verdict(Visit(team, VIEWER)) == "keep_control"
    editor.intake.save(*editor.uploads)
    assert not define(editor, editor.layers.unsaved).what_ifs
    assert verdict(Visit(team, VIEWER), "Secret") == "ship"


def test_nothing_about_the_sample_is_saved(tmp_path):
    workspace = Workspace(database=tmp_path / "betaboard.sqlite")
    assert define(Visit(workspace, EDITOR), {"metrics": {"Revenue": {"role": "guardrail"}}}).what_ifs
    assert not workspace.database.exists()


def test_with_no_database_the_downloaded_file_gives_the_same_verdict(tmp_path):
    (file := tmp_path / "a.csv").write_bytes(csv(Zebra=20))
    visit = define(Visit(Workspace([file]), EDITOR), LOWER)
    (tmp_path / "settings.toml").write_text(visit.layers.current.to_toml())
    anyone = Visit(visit.workspace, VIEWER, Settings.load(tmp_path / "settings.toml"))
    assert verdict(visit) == verdict(anyone) == "ship"


@pytest.mark.parametrize("who", [EDITOR, VIEWER])
def test_an_experiment_overrides_its_metric_and_a_change_is_not_hidden_by_a_what_if(team, who):
    visit = define(Visit(team, who, what_ifs={"goal_of": '{"Zebra":{"conversions":"lower"}}'}), LOWER)
    visit = define(visit, {"experiments": {"Zebra": {"metrics": {"conversions": {"goal": "higher"}}}}})
    assert verdict(visit) == "keep_control"
    assert verdict(define(visit, {"experiments": {"Zebra": None}})) == "ship"


def test_the_app_overrides_the_settings_file_whatever_its_spelling_until_that_is_taken_back(team):
    editor = Visit(team, EDITOR, Settings(metrics={"CONVERSIONS": {"goal": "lower"}}))
    editor = define(editor, {"metrics": {"conversions": {"goal": "higher"}}})
    assert (verdict(editor), list(editor.layers.current.metrics)) == ("keep_control", ["CONVERSIONS"])
    editor = define(editor, {"metrics": {"conversions": {"goal": None}}})
    assert (verdict(editor), editor.what_ifs) == ("ship", {})


@pytest.mark.parametrize("who", [EDITOR, VIEWER])
def test_a_confirmed_split_is_the_experiments_definition(team, who):
    editor = Visit(team, EDITOR)
    editor.intake.upload([("a.csv", UNEVEN)])
    editor.intake.save(*editor.uploads)
    visit = Visit(team, who)
    assert verdict(visit, "Holdout") == "check_data"
    visit = define(visit, defining.suggested_splits(visit.board().results))
    assert visit.layers.current.as_patch() == {"experiments": {"Holdout": {"split": {"A": 90, "B": 10}}}}
    assert verdict(visit, "Holdout") == "ship"
    assert verdict(Visit(team, VIEWER), "Holdout") == ("ship" if who.may_edit else "check_data")


def test_a_definition_of_what_has_left_the_data_is_kept_but_is_nobodys_problem(team):
    gone = {"experiments": {"Okapi": {"control": "B"}}}
    with team.writing() as store:
        store.define(EDITOR, gone | LOWER)
    editor = Visit(team, EDITOR)
    assert editor.board().results.problems.empty
    assert defining.unused(editor) == gone
    with pytest.raises(TeamError, match="Only an editor"):
        defining.forget(Visit(team, VIEWER), "experiments", "Okapi")
    defining.forget(editor, "experiments", "Okapi")
    assert saved(team) == LOWER


def test_editors_defining_at_once_keep_each_others_changes(where):
    changes = [{"role": "guardrail"}, {"goal": "lower"}, {"margin": 0.02}, {"repeats": False}]

    def edit(change):
        for name in "ABC":
            Store(where).define(EDITOR, {"metrics": {name: change}})

    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(edit, changes))
    whole = {"role": "guardrail", "goal": "lower", "margin": 0.02, "repeats": False}
    assert Store(where).read().definitions.as_patch() == {"metrics": dict.fromkeys("ABC", whole)}


def test_a_wrong_definition_is_not_stored(where):
    store = Store(where)
    store.define(EDITOR, LOWER)
    with pytest.raises(ValueError, match="margin"):
        store.define(EDITOR, {"metrics": {"conversions": {"margin": 5}}})
    assert Store(where).read().definitions.as_patch() == LOWER


def test_one_question_stands_for_every_undecided_experiment_that_it_touches(team):
    def clicks(metric, experiments):
        rows = (f"{metric} {n},{metric},A,5000,100\n{metric} {n},{metric},B,5000,150\n" for n in range(experiments))
        return "".join(rows)

    sizes = {"Ad clicks": 1, "Mail clicks": 4, "Menu clicks": 2, "Logo clicks": 3}
    text = "experiment,metric,variant,impressions,clicks\n" + "".join(map(clicks, sizes, sizes.values()))
    editor = Visit(team, EDITOR)
    editor.intake.upload([("clicks.csv", text.encode())])
    editor.intake.save(*editor.uploads)
    editor.decide("Mail clicks 0", None)
    editor.decide("Mail clicks 1", None)
    board = editor.board()
    assert board.question_count == 4
    assert [len(asked.experiments) for asked in board.questions] == [3, 2, 2]
    assert portfolio.tally(board)["needs_answer"] == 8

    define(editor, board.questions[0].question.answers[0].changes)
    board = Visit(team, VIEWER).board()
    assert {asked.metric for asked in board.questions} == sizes.keys() - {"Logo clicks"}
    assert portfolio.tally(board)["needs_answer"] == 5


def test_the_catalogue_counts_where_each_metrics_meaning_comes_from():
    rows = [("One", "Orders", ""), ("One", "Refunds", "guardrail"), ("Two", "Orders", ""), ("Two", "refunds", "")]
    rows.append(("Three", "Sign-ups", ""))
    lines = (f"{','.join(row)},{variant},1000,100\n" for row in rows for variant in "AB")
    visit = Visit(Workspace(), VIEWER)
    visit.intake.upload(
        [("a.csv", ("experiment,metric,role,variant,visitors,conversions\n" + "".join(lines)).encode())]
    )
    metrics = define(visit, {"metrics": {"Sign-ups": {"goal": "lower"}}}).board().metrics
    columns = ["experiments", "primary", "guardrail", "lower", "role_guessed", "role_in_file", "goal_guessed"]
    assert metrics[columns].T.to_dict("list") == {
        "orders": [2, 2, 0, 0, 2, 0, 2],
        "refunds": [2, 0, 1, 2, 1, 1, 2],
        "sign-ups": [1, 1, 0, 1, 0, 0, 0],
    }
    assert list(catalogue.search(metrics, "FUND").index) == ["refunds"]


def test_typed_margins_and_splits():
    assert list(map(margin_from, ["2", " 2 % ", "0,5%", ".5", "0"])) == [0.02, 0.02, 0.005, 0.005, 0]
    assert split_from("90% / 10%", ["old", "new"]) == {"old": 90, "new": 10}
    assert split_from(" Any", ["old", "new"]) == "any"
    for text in ("100", "-1", "nan", "lots"):
        with pytest.raises(ValueError, match="percentage below 100"):
            margin_from(text)
    with pytest.raises(ValueError, match="Give 3 shares"):
        split_from("90/10", "ABC")


FIELDS = {"role": ["primary", "guardrail"], "goal": ["higher", "lower"], "margin": [0, 0.02], "repeats": [True, False]}
EDITS = st.sampled_from([(field, value) for field, values in FIELDS.items() for value in [*values, None]])


@given(st.lists(st.tuples(st.sampled_from(["Refunds", "REFUNDS", "a.b"]), EDITS), max_size=8))
def test_a_link_holds_the_last_thing_said_of_each_field(edits):
    visit = Visit(Workspace(), VIEWER, Settings(metrics={"refunds": {"goal": "lower"}}))
    expected = {("refunds", "goal"): "lower"}
    for name, (field, value) in edits:
        visit = define(visit, {"metrics": {name: {field: value}}})
        expected[name.lower(), field] = value
    metrics = visit.layers.current.as_patch().get("metrics", {})
    found = {(name.lower(), field): value for name, own in metrics.items() for field, value in own.items()}
    assert found == {place: value for place, value in expected.items() if value is not None}
