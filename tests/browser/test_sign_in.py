"""How a sign-in ends, and what each provider must vouch for."""

import pytest

from core.workspace.store import Store
from tests.browser.actions import button, click, go, sees, upload
from tests.browser.identity import hosted, sign_in
from tests.browser.settling import watch
from tests.workspace.samples import EDITOR, csv, save, totals

ENDED = "Your sign-in has ended"


@pytest.fixture
def store(tmp_path):
    save(store := Store(tmp_path / "team.sqlite"), "shared.csv", totals(Zebra=190))
    store.undo(EDITOR, store.read().ledger.in_effect[-1].id)  # so that it can be erased
    return store


def team(folder, *lines):
    return "\n".join([f'[database]\nurl = "sqlite:///{folder / "team.sqlite"}"\n[access]', *lines, ""])


def another_tab(page, url):
    return go(watch(page.context.new_page()), url)


@pytest.mark.parametrize("viewers", ["", "viewers = []"], ids=["public", "private"])
def test_signing_out_ends_the_sign_in_in_every_tab(visit, tmp_path, issuer, store, viewers):
    before = store.read()
    with hosted(tmp_path, team(tmp_path, 'editors = ["editor@example.com"]', viewers), issuer=issuer) as url:
        first = sign_in(visit(f"{url}/data"), "editor")
        saving = upload(another_tab(first, f"{url}/data"), ("monday.csv", csv(Okapi=20)))
        erasing = click(another_tab(first, f"{url}/data"), "Erase")
        button(first, "Sign out").click()
        first.wait_for_url(f"{issuer}/**")

        sees(click(saving, "Save for the team"), ENDED)
        sees(click(erasing, "Erase for good"), ENDED)
        assert store.read() is before

        again = upload(sign_in(go(first, f"{url}/data"), "editor"), ("monday.csv", csv(Okapi=20)))
        click(again, "Save for the team")
        assert store.read() is not before


def test_a_sign_in_lasts_twelve_hours_and_can_be_renewed(visit, tmp_path, issuer):
    with hosted(tmp_path, team(tmp_path, 'editors = ["example.com"]', "viewers = []"), issuer=issuer) as url:
        page = sign_in(visit(f"{url}/data"), "13 hours ago")
        sees(page, ENDED)
        sees(sign_in(page, "11 hours ago"), "You can view and edit")
        sees(page, "A sign-in lasts 12 hours")


def test_google_must_vouch_for_a_domain(visit, tmp_path, issuer):
    secrets = team(tmp_path, 'editors = ["example.com"]', 'viewers = ["guest@example.com"]')
    with hosted(tmp_path, secrets, issuer=issuer, as_google=True) as url:
        sees(sign_in(visit(f"{url}/data"), "google personal"), "You do not have access")
        sees(sign_in(visit(f"{url}/data"), "google guest"), "You can view, but not edit")
        sees(sign_in(visit(f"{url}/data"), "google workspace"), "You can view and edit")


@pytest.mark.lengthy
def test_entra_vouches_with_a_one(visit, tmp_path, issuer):
    with hosted(tmp_path, team(tmp_path, 'editors = ["example.com"]', "viewers = []"), issuer=issuer) as url:
        sees(sign_in(visit(f"{url}/data"), "entra"), "You can view and edit")
        sees(sign_in(visit(f"{url}/data"), "entra unverified"), "no verified email")
