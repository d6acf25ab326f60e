"""Saving, sharing and rights, as people meet them in a browser."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from core.workspace.store import Store
from tests.browser.actions import button, cell, choose, click, click_cell, go, menu, sees, upload, verdict
from tests.browser.identity import hosted, sign_in
from tests.browser.server import serving
from tests.browser.settling import watch
from tests.workspace.postgres import PASSWORD, running
from tests.workspace.samples import conversions, csv, save, shown, totals
from tests.workspace.sheet import published

EDITORS = '[access]\neditors = ["editor@example.com"]\n'
WRITES = (
    "Save for the team",
    "Undo",
    "Restore",
    "Erase",
    "Rename",
    "Merge",
    "Archive",
    "Record a decision",
    "Add a note",
)
PEOPLE = b"user,variant,converted\n" + b"".join(b"%d,%c,%d\n" % (i, b"AB"[i % 2], i % 3 == 0) for i in range(90))


@pytest.fixture(scope="module")
def team(tmp_path_factory, issuer):
    """The address of a hosted app that has an editor, and its store."""
    folder = tmp_path_factory.mktemp("team")
    database = f"sqlite:///{folder / 'team.sqlite'}"
    with hosted(folder, f'[database]\nurl = "{database}"\n{EDITORS}', issuer=issuer) as url:
        yield url, Store(database)


def offers_no_write(page):
    return not any(page.get_by_role("button", name=name).count() for name in WRITES)


def received(page):
    """Everything that the server sends to this page from now on, drawn or not."""
    frames = bytearray()
    page.on("websocket", lambda socket: socket.on("framereceived", frames.extend))
    return frames


def test_local_imports_survive_a_restart_and_are_undone_restored_corrected_and_erased(visit, tmp_path):
    local, store = {"BETABOARD_LOCAL": 1, "BETABOARD_HOME": tmp_path}, Store(tmp_path / "betaboard.sqlite")
    with serving(**local) as server:
        page = upload(visit(f"{server.url}/data"), ("people.csv", PEOPLE), ("weekly.csv", csv(Zebra=101, Price=120)))
        sees(page, "3 experiments saved on this computer")
        sees(upload(page, ("weekly.csv", csv(Zebra=190))), "1 updated")

    with serving(**local) as server:
        sees(go(page, server.url), "1 new winner")
        sees(menu(page, "Experiment"), "Ship “B”")
        click(page, "Record a decision")
        page.get_by_role("textbox", name="Note").fill("Live since Monday")
        click(page, "Record", exact=True)
        sees(page, "Shipped “B” on")
        click(page, "Add a note").get_by_role("textbox", name="New note").fill("Stripes *held* up")
        sees(click(page, "Save the note"), "Stripes *held* up")
        expect(cell(go(page, f"{server.url}/?search=stripes"), 4, 0)).to_contain_text("Live since Monday · Stripes")
        click(go(page, f"{server.url}/experiment?experiment=Zebra"), "Change the decision")
        click(page, "Undo the decision")
        expect(button(page, "Record a decision")).to_be_visible()

        menu(page, "Data").get_by_role("button", name="Correct").last.click()
        sees(page, "never people's rows")
        click(page, "Close")
        click(page, "Correct")
        choose(page, "Control", "B")
        click(page, "Read it this way")
        assert len(store.read().ledger.imports) == 3
        expect(verdict(go(page, f"{server.url}/experiment?experiment=Zebra"))).to_contain_text("Keep “B”")

        upload(menu(page, "Data"), ("weekly.csv", csv(Zebra=20, Mistake=1)))
        sees(click(page, "Undo"), "Undone")
        assert conversions(shown(store)) == {"people": 15, "Zebra": 190, "Price": 120}
        sees(click(page, "Restore"), "4 experiments saved")
        assert conversions(shown(store))["Zebra"] == 20
        click(page, "Undo")
        frames = received(page)
        go(page, server.url)
        assert b"Zebra" in frames
        assert b"Mistake" not in frames

        click(menu(page, "Data"), "Erase")
        assert len(store.read().ledger.imports) == 4
        click(page, "Erase for good")
        expect(button(page, "Restore")).to_have_count(0)
        assert len(store.read().ledger.imports) == 3
        assert not store.read().ledger.named("Mistake")


@pytest.mark.lengthy
def test_experiments_are_renamed_merged_separated_and_archived(visit, team):
    url, store = team
    save(store, "monday.csv", totals(exp_42=190, Okapi=101))
    page = sign_in(visit(f"{url}/data"), "editor")

    def tick(*names):
        for name in names:
            click_cell(page, 15, store.read().ledger.listing["name"].tolist().index(name))
        return page

    click(tick("exp_42"), "Rename")
    page.get_by_role("textbox", name="Name").fill("Checkout")
    click(page, "Rename")
    click(tick("Checkout", "Okapi"), "Merge")
    choose(page, "Keep the name", "Checkout")
    click(page, "Merge")
    assert "Okapi" not in conversions(shown(store))
    click(tick("Checkout"), "Separate")
    assert conversions(shown(store)).items() >= {"Checkout": 190, "Okapi": 101}.items()
    click(tick("Okapi"), "Archive")
    assert store.read().ledger.archived == ["Okapi"]
    click(tick("Okapi"), "Bring back")
    assert not store.read().ledger.archived


def test_a_private_upload_is_saved_and_the_second_editor_to_decide_is_told(visit, team):
    url, store = team
    zone = "Pacific/Kiritimati" if datetime.now(UTC).hour >= 10 else "Etc/GMT+12"  # where it is another day
    first = upload(sign_in(visit(f"{url}/data"), "editor"), ("mine.csv", csv(Zebra=190)))
    sees(menu(first, "Portfolio"), "Private")
    assert "Zebra" not in conversions(shown(store))
    sees(click(first, "Save for the team"), "Saved: 1 new")
    expect(first.get_by_text("Private")).to_have_count(0)

    address = f"{url}/experiment?experiment=Zebra"
    second = click(visit(address, timezone_id=zone, storage_state=first.context.storage_state()), "Record a decision")
    choose(second, "What did you do?", "Stopped, and shipped nothing")
    second.get_by_role("textbox", name="Note").fill("Too risky")
    click(click(go(first, address), "Record a decision"), "Record", exact=True)
    sees(click(second, "Record", exact=True), "Someone else has just recorded")
    there = store.read().decision_on("Zebra").at.astimezone(ZoneInfo(zone))
    sees(second, f"Shipped “B” on {there.day} {there:%b %Y} by editor@")
    click(second, "Record", exact=True)
    made = store.read().decision_on("Zebra")
    assert (made.decision, made.note) == ("stopped", "Too risky")
    expect(second.get_by_test_id("stMain").get_by_text("Not saved.")).to_have_count(0)


def test_two_visitors_never_see_each_others_uploads_and_nothing_is_written(visit, tmp_path):
    with hosted(tmp_path, "") as url:
        first, second = visit(f"{url}/data"), visit(f"{url}/data")
        frames = received(second)
        sees(upload(first, ("export.csv", csv(Zebra=190))), "will not be kept")
        assert offers_no_write(first)
        upload(go(second, f"{url}/data"), ("export.csv", csv(Okapi=20)))
        for page, own in ((first, "Zebra"), (second, "Okapi")):
            expect(menu(page, "Portfolio").get_by_role("button", name=own).first).to_be_attached()
        assert "Okapi" not in first.content()
        assert b"Okapi" in frames
        assert b"Zebra" not in frames
    assert not (tmp_path / "home").exists()


def test_a_restricted_app_is_closed_to_strangers_and_read_only_to_viewers(visit, tmp_path, issuer, require):
    with running(require) as postgres:
        database = postgres.new_database()
        save(Store(database), "secret.csv", totals(Zebra=190))
        secrets = f'[database]\nurl = "{database}"\n{EDITORS}viewers = ["example.com"]\n'
        with hosted(tmp_path, secrets, issuer=issuer) as url:
            for account, refusal in (("stranger", "You do not have access"), ("unverified", "no verified email")):
                page = visit(f"{url}/experiment")  # the first is the server's first request
                sees(page, "Sign in to see")
                frames = received(page)
                sees(sign_in(page, account), refusal)
                for screen in ("Portfolio", "Insights", "Data"):
                    sees(menu(page, screen), refusal)
                    expect(page.locator("input[type=file]")).to_have_count(0)
                assert refusal.encode() in frames
                assert b"Zebra" not in frames
                assert b"secret.csv" not in frames

            editor = upload(sign_in(visit(f"{url}/data"), "editor"), ("monday.csv", csv(Okapi=20)))
            viewer = sign_in(visit(f"{url}/data"), "viewer")
            sees(viewer, "secret.csv")
            assert "monday" not in viewer.content()
            click(editor, "Save for the team")
            sees(editor, "2 experiments saved for the team")
            sees(go(viewer, f"{url}/experiment?experiment=Okapi"), "Keep “A”")
            assert offers_no_write(viewer)
            sees(upload(menu(viewer, "Data"), ("mine.csv", csv(Price=1))), "Ask an editor")
            assert offers_no_write(viewer)

            upload(editor, ("monday.csv", csv(Okapi=30)))
            with postgres.down():
                click(editor, "Save for the team")
                sees(editor, "Not saved.")
                sees(editor, "Saved data is shown as it was")
                assert PASSWORD not in editor.content()
            click(editor, "Save for the team")
            sees(editor, "1 updated")
            expect(editor.get_by_text("Not saved.")).to_have_count(0)
        assert conversions(shown(Store(database))) == {"Okapi": 30, "Zebra": 190}


@pytest.mark.lengthy
def test_a_button_left_on_the_screen_does_not_outlive_the_right(visit, tmp_path, issuer):
    store = Store(file := tmp_path / "team.sqlite")
    save(store, "shared.csv", totals(Zebra=190))
    before = store.read()
    with hosted(tmp_path, f'[database]\nurl = "sqlite:///{file}"\n{EDITORS}', issuer=issuer) as url:
        anyone = upload(visit(f"{url}/data"), ("mine.csv", csv(Price=1)))
        sees(anyone, "shared.csv")
        assert offers_no_write(anyone)
        assert "example.com" not in anyone.content()

        editor = upload(sign_in(visit(f"{url}/data"), "editor"), ("monday.csv", csv(Okapi=20)))
        witness = watch(editor.context.new_page())
        secrets = tmp_path / "secrets.toml"
        secrets.write_text(secrets.read_text().replace("editor@", "successor@"))
        assert any("but not edit" in go(witness, f"{url}/data").content() for _ in range(20))
        click(editor, "Save for the team")
        sees(editor, "Only an editor can")
        sees(editor, "Ask an editor")
        assert store.read() is before

        secrets.write_text(secrets.read_text() + 'viewers = ["example.com')
    with serving(f"--secrets.files={secrets}") as server:
        sees(visit(f"{server.url}/experiment"), "not set up correctly")


def test_a_live_source_refreshes_and_goes_stale(visit, tmp_path):
    with published(csv(Zebra=190)) as sheet, hosted(tmp_path, f'[sources.Sheet]\ncsv = "{sheet.url}"') as url:
        page = visit(f"{url}/data")
        sees(page, "1 experiment · last read")
        sheet.status = 500
        click(page, "Refresh")
        sees(page, "Stale")
        assert "hunter2" not in page.content()
        sees(go(page, f"{url}/experiment?experiment=Zebra"), "Sheet cannot be read, so its figures are from")
        sees(page, "Ship “B”")
