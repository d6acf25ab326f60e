"""What counts as news. The Portfolio lists what `betaboard watch` tells."""

from datetime import UTC, date, datetime, timedelta

import pytest

from core.workspace.access import OWNER
from core.workspace.config import Source
from core.workspace.visit import Visit
from core.workspace.watch.baselines import Baseline
from core.workspace.watch.posting import Channel, post_news
from core.workspace.workspace import Workspace
from tests.workspace import samples
from tests.workspace.sheet import published

HEAD = "experiment,variant,visitors,conversions\n"
OPEN, WON, LEVEL = (9000, 900, 930), (9000, 900, 1200), (900_000, 90_000, 90_000)


def arms(size, *conversions, name="t"):
    return "".join(
        f"{name},{variant},{size},{each}\n" for variant, each in zip(["control", "B", "C"], conversions, strict=False)
    )


def recent(days, conversions, until=0, name="t"):
    """Control has about 100 conversions a day."""
    rows = (
        f"{name},{date.today() - timedelta(back + until)},{variant},{1000 + 40 * (back % 2)},{each + back % 3}\n"
        for back in range(days)
        for variant, each in (("control", 100), ("B", conversions))
    )
    return "experiment,date,variant,visitors,conversions\n" + "".join(rows)


def update(app, text):
    if not hasattr(app.upload(text), "updated"):
        app.upload(text, answer={"same": True})


def watch(visit):
    told = []
    post_news(visit, Channel(lambda message: told.extend(message.lines)))
    return told


STEPS = {
    "won": (arms(*OPEN), arms(*WON), "New winner", "Ship “B”"),
    "another winner": (arms(9000, 900, 1200, 900), arms(9000, 900, 1200, 1600), "New winner", "Ship “C”"),
    "a new stop": (arms(*OPEN), arms(*LEVEL), "Ready to stop", "Either choice is fine"),
    "a fall to a half": (arms(*OPEN), arms(9000, 900, 450), "Doing harm", "“B” is hurting “conversions”: −50.0%"),
    "a small loss that becomes a half": (arms(90_000, 9000, 8400), arms(90_000, 9000, 4500), "Doing harm", "−50.0%"),
    "one of three falls": (arms(9000, 900, 930, 900), arms(9000, 900, 930, 450), "Doing harm", "Keep running"),
    "a winner beside a harm": (arms(9000, 900, 930, 900), arms(9000, 900, 1200, 450), "New winner", "“C” is hurting"),
    "withdrawn": (arms(*WON), arms(*OPEN), "Withdrawn call", "no longer holds"),
    "broken": (arms(*WON), "t,control,9000,900\nt,B,12000,1500\n", "Newly broken", "Check the data"),
    "unreadable": (arms(*OPEN), "t,control,9000,900\nt,B,9000,#REF!\n", "Out of date", "figures are old"),
    "a new test that has won": (arms(*OPEN), arms(*WON, name="u"), "New winner", "Ship “B”"),
    "one stop for another": (arms(90_000, 9000, 8600), arms(*LEVEL), None, ""),
    "a winner still": (arms(*WON), arms(18_000, 1800, 2400), None, ""),
}


@pytest.mark.parametrize(("before", "now", "title", "words"), STEPS.values(), ids=STEPS)
def test_the_portfolio_and_the_watch_have_the_same_news_and_it_is_told_once(app, before, now, title, words):
    app.upload(HEAD + before)
    watch(app.visit())
    update(app, HEAD + now)
    visit = app.visit()
    listed = [it.line for it in visit.news()]
    assert [(line.heading, words in line.text) for line in listed] == ([(title, True)] if title else [])
    assert watch(visit) == listed == [it.line for it in visit.news()]
    assert watch(visit) == []


def test_a_harmed_guardrail_and_an_open_question_are_news(app):
    rows = "{0},buy,control,9000,900,\n{0},buy,B,9000,1200,\n"
    rows += "{0},refunds,control,9000,100,{1}\n{0},refunds,B,9000,300,{1}\n"
    app.upload(
        "experiment,metric,variant,visitors,conversions,role\n" + rows.format("t", "guardrail") + rows.format("u", "")
    )
    harm, question = watch(app.visit())
    assert (harm.heading, question.heading) == ("Doing harm", "Needs an answer")
    assert "“B” is hurting “refunds”" in harm.text


def test_a_test_is_past_its_planned_end_until_it_is_decided(app):
    app.upload(recent(8, 101, until=5))
    app.write("define", {"experiments": {"t": {"planned_days": 21}}})
    assert watch(app.visit()) == []
    app.write("define", {"experiments": {"t": {"planned_days": 10}}})
    [listed] = app.visit().news()
    assert watch(app.visit()) == [listed.line] and "its figures stop short" in listed.text
    app.visit().decide("t", None)
    assert app.visit().news() == []


def test_what_was_told_outlasts_a_rename_a_decision_and_an_archive_but_not_its_own_end(app):
    app.upload(HEAD + arms(*WON))
    assert len(watch(app.visit())) == 1
    number = app.id_of("t")
    for step in (
        lambda: app.write("rename", number, "Checkout"),
        lambda: app.visit().decide("Checkout", "B"),
        lambda: app.visit().undo_decision("Checkout", seen=app.visit().decision_on("Checkout").id),
        lambda: app.upload(HEAD + arms(*OPEN, name="u")) and app.write("archive", number),
        lambda: app.write("archive", number, archived=False),
    ):
        step()
        assert watch(app.visit()) == []
    for figures, title in ((OPEN, "Withdrawn call"), (WON, "New winner")):
        update(app, HEAD + arms(*figures))
        assert [line.heading for line in watch(app.visit())] == [title]


def live(app, sheet):
    return Visit(Workspace(database=app.database, sources=[Source(name="Sheet", csv=sheet.url)]), OWNER)


def test_a_live_source_has_news_while_the_app_runs_and_after_it_restarts(app):
    with published((HEAD + arms(*OPEN)).encode()) as sheet:
        visit = live(app, sheet)
        assert visit.news() == [] == watch(visit)
        for figures in (WON, (9100, 910, 1210)):
            sheet.body = (HEAD + arms(*figures)).encode()
            visit.workspace.refresh(OWNER, "Sheet")
            assert [it.change for it in visit.news()] == ["new_winner"]
        assert watch(live(app, sheet)) == [it.line for it in live(app, sheet).news()] != []

        sheet.body = recent(9, 140, name="u").encode()
        assert [it.name for it in live(app, sheet).news()] == ["u"]
        sheet.body = recent(30, 140, name="u").encode()
        assert live(app, sheet).news() == []


def test_a_source_that_is_down_is_told_once_and_withdraws_nothing(app):
    app.upload(HEAD + arms(*OPEN))
    with published((HEAD + arms(*WON)).encode()) as sheet:
        assert len(watch(live(app, sheet))) == 1
        for status, titles in ((500, ["Stale source"]), (500, []), (200, []), (500, ["Stale source"])):
            sheet.status = status
            told = watch(live(app, sheet))
            assert [line.heading for line in told] == titles and "hunter2" not in str(told)


@pytest.mark.parametrize(("behind", "conversions", "is_stale"), [(1, 101, False), (20, 101, True), (20, 140, False)])
def test_a_source_is_stale_if_its_open_tests_get_no_new_days(app, behind, conversions, is_stale):
    with published(recent(14, conversions, until=behind).encode()) as sheet:
        assert any(it.is_source for it in live(app, sheet).news()) == is_stale


def test_the_reading_to_compare_with_is_one_to_two_weeks_old():
    start, readings = datetime(2026, 3, 2, tzinfo=UTC), [samples.totals(t=100 + day) for day in range(16)]
    baseline, used = Baseline(readings[0], start), []
    for day, reading in enumerate(readings):
        baseline = baseline.after(reading, start + timedelta(day))
        used.append(samples.conversions(baseline.counts)["t"] - 100)
    assert used == [0] * 14 + [7] * 2


def test_an_unsaved_upload_lists_what_it_would_change(app):
    app.upload(HEAD + arms(*OPEN) + arms(*WON, name="u"))
    visit = Visit(Workspace(database=f"sqlite:///{app.database}"), samples.VIEWER)
    visit.intake.upload([("mine.csv", (HEAD + arms(18_000, 1800, 2200)).encode())])
    assert [(it.name, it.change) for it in visit.news()] == [("t", "new_winner")]
