"""Saving, sharing and rights, as people meet them in a browser."""

from playwright.sync_api import expect

from core.workspace.store import Store
from tests.browser.actions import button, click, go, menu, sees, upload
from tests.browser.identity import hosted, sign_in
from tests.browser.server import serving
from tests.browser.settling import watch
from tests.workspace.postgres import PASSWORD, running
from tests.workspace.samples import csv, save, totals
from tests.workspace.sheet import published

EDITORS = '[access]\neditors = ["editor@example.com"]\n'
WRITES = ("Save for the team", "Delete", "Restore", "Use only the newest file", "Record a decision")


def offers_no_write(page):
    return not any(page.get_by_role("button", name=name).count() for name in WRITES)


def received(page):
    """Everything that the server sends to this page from now on, drawn or not."""
    frames = bytearray()
    page.on("websocket", lambda socket: socket.on("framereceived", frames.extend))
    return frames


def test_local_uploads_survive_a_restart_with_their_versions_and_decisions(visit, tmp_path):
    local = {"BETABOARD_LOCAL": 1, "BETABOARD_HOME": tmp_path}
    with serving(**local) as server:
        page = upload(visit(f"{server.url}/data"), ("weekly.csv", csv(Zebra=101, Price=120)))
        sees(page, "Saved on this computer as version 1")
        upload(page, ("weekly.csv", csv(Zebra=190)))
        sees(page, "Saved on this computer as version 2")

    with serving(**local) as server:
        sees(go(page, server.url), "1 new winner")
        sees(menu(page, "Experiment"), "Ship “B”")
        click(page, "Record a decision")
        page.get_by_role("textbox", name="Note").fill("Live since Monday")
        click(page, "Record", exact=True)
        sees(page, "Shipped “B” on")
        click(page, "Change the decision")
        click(page, "Undo the decision")
        expect(button(page, "Record a decision")).to_be_visible()

        # Restoring must also push aside this visitor's own copy.
        upload(menu(page, "Data"), ("weekly.csv", csv(Zebra=20)))
        click(page, "Versions")
        click(page, "Restore")
        sees(page, "2 experiments · version 4")
        expect(button(page, "Remove")).to_have_count(0)
        sees(menu(page, "Experiment"), "Ship “B”")

        upload(menu(page, "Data"), ("weekly.csv", csv(Zebra=30)))
        click(page, "Remove")
        sees(page, "Off the dashboard")
        frames = received(page)
        go(page, server.url)
        assert b"Zebra" not in frames

        store = Store(tmp_path / "betaboard.sqlite")
        click(menu(page, "Data"), "Delete")
        assert len(store.read().data_sets["weekly.csv"].versions) == 6
        click(page, "Delete for good")
        expect(button(page, "Versions")).to_have_count(0)
        assert not store.read().data_sets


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
            sees(editor, "Saved for the team as version 1")
            sees(go(viewer, f"{url}/experiment?experiment=Okapi"), "Keep “A”")
            assert offers_no_write(viewer)
            sees(upload(menu(viewer, "Data"), ("mine.csv", csv(Price=1))), "Ask an editor")
            click(viewer, "Versions")
            assert offers_no_write(viewer)

            upload(editor, ("monday.csv", csv(Okapi=30)))
            with postgres.down():
                click(editor, "Save for the team")
                sees(editor, "Not saved.")
                sees(editor, "Saved data is shown as it was")
                assert PASSWORD not in editor.content()
            click(editor, "Save for the team")
            sees(editor, "Saved for the team as version 2")
        assert list(Store(database).read().data_sets) == ["monday.csv", "secret.csv"]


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
