import time
import tomllib
from pathlib import Path

import pytest

from core.workspace.access import Access, Visitor
from core.workspace.config import configure
from core.workspace.deployment import Deployment
from core.workspace.errors import TeamError

TEAM = Access(editors=("Lead@Example.com", "@editors.example"), viewers=("example.com", "kim@example.org"))
EXAMPLE = tomllib.loads((Path(__file__).parents[2] / ".streamlit/secrets.example.toml").read_text())


def rights(access, email, **claims):
    visitor = access.visitor({"is_logged_in": True, "email": email, "email_verified": True} | claims)
    return "edit" if visitor.may_edit and visitor.may_view else "view" if visitor.may_view else None


@pytest.mark.parametrize(
    ("email", "expected"),
    [
        ("LEAD@example.com", "edit"),
        ("anyone@editors.example", "edit"),
        ("other@example.com", "view"),
        ("kim@example.org", "view"),
        ("other@example.org", None),
        ("lead@notexample.com", None),
        ("lead@mail.example.com", None),
        ("lead@example.com.example.net", None),
        ("lead@example.com@example.net", None),
        ("example.com", None),
        ("\N{KELVIN SIGN}im@example.org", None),
        (None, None),
    ],
)
def test_addresses_and_domains_match_whole(email, expected):
    assert rights(TEAM, email) == expected


@pytest.mark.parametrize(
    "claims", [{"email_verified": value} for value in (False, "false", None)] + [{"is_logged_in": 0}]
)
def test_an_unverified_address_has_no_rights(claims):
    assert rights(TEAM, "lead@example.com", **claims) is None


def test_other_ways_of_saying_verified():
    assert rights(TEAM, "lead@example.com", email_verified="true") == "edit"
    for said, expected in {True: "edit", "1": "edit", False: None, "0": None}.items():
        assert rights(TEAM, "lead@example.com", email_verified=None, xms_edov=said) == expected


@pytest.mark.parametrize("issuer", ["https://accounts.google.com", "accounts.google.com"])
def test_with_google_a_domain_lists_only_the_accounts_that_it_manages(issuer):
    assert rights(TEAM, "kim@editors.example", iss=issuer, hd="Editors.example") == "edit"
    assert rights(TEAM, "kim@editors.example", iss=issuer) is None
    assert rights(TEAM, "kim@editors.example", iss=issuer, hd="example.org") is None
    assert rights(TEAM, "kim@example.net", iss=issuer, hd="editors.example") is None
    assert rights(TEAM, "lead@example.com", iss=issuer) == "edit"


def sign_in(account, hours_ago):
    claims = {"is_logged_in": True, "email": "lead@example.com", "email_verified": True, "sub": account}
    return claims | {"iat": time.time() - hours_ago * 3600}


def test_a_sign_in_runs_out_while_it_is_in_use(monkeypatch):
    app = Deployment.of_dashboard({}, {"access": {"editors": ["example.com"], "sign_in_hours": 1}})
    claims = sign_in("working late", 0.9)
    assert app.visitor(claims).may_edit
    assert not app.visitor(claims | {"iat": None}).may_edit
    monkeypatch.setattr(time, "time", lambda: claims["iat"] + 3601)
    assert app.visitor(claims) == Visitor(may_view=True, was_signed_in=True)


def test_signing_out_ends_that_accounts_sign_ins_so_far_and_no_others():
    app = Deployment.of_dashboard({}, {"access": {"editors": ["example.com"]}})
    earlier, own, later, colleague = sign_in("one", 3), sign_in("one", 2), sign_in("one", 1), sign_in("two", 2)
    assert app.visitor(later).may_edit
    app.sign_out(own)
    assert [app.visitor(tab).may_edit for tab in (earlier, own, later, colleague)] == [False, False, False, True]
    assert app.visitor(sign_in("one", 0.1)).may_edit  # from a provider whose clock is slow


def test_by_default_anyone_views_and_nobody_edits():
    access = configure({"database": {"url": "postgresql://db.example.com/x"}}).access
    assert rights(access, "lead@example.com") == "view"
    assert access.visitor({}).may_view
    assert not access.visitor({}).listed


def test_an_empty_list_of_viewers_leaves_only_the_editors():
    access = configure({"access": {"editors": ["lead@example.com"], "viewers": []}}).access
    assert [rights(access, email) for email in ("lead@example.com", "other@example.com")] == ["edit", None]


def test_the_example_secrets_are_understood_and_print_no_password():
    with pytest.raises(TeamError, match="cookie_secret"):
        configure(EXAMPLE)
    config = configure(EXAMPLE | {"auth": EXAMPLE["auth"] | {"cookie_secret": "x" * 40}})
    assert config.access == Access(editors=["lead@example.com"], viewers=["example.com"])
    assert config.auth.providers == (None,)
    assert [source.name for source in config.sources] == ["Marketing sheet", "Checkout tests"]
    assert "PASSWORD" not in repr(config)


def test_a_local_app_never_saves_to_the_teams_database():
    assert not configure(EXAMPLE, local=True).database


SHEET = '[sources.a]\ncsv = "https://example.com"\n'


@pytest.mark.parametrize(
    ("secrets", "words"),
    [
        ('viewers = ["hunter2.example"]', "directly under [access]"),
        ('[acess]\nviewers = ["hunter2.example"]', "directly under [access]"),
        ('[auth]\nViewers = ["hunter2.example"]', "directly under [access]"),
        ('[access]\nveiwers = ["hunter2.example"]', "no setting called access.veiwers"),
        ('[access]\nviewers = "hunter2.example"', "viewers must list"),
        ('[access]\neditors = [""]', "editors must list"),
        ('[access]\neditors = ["*"]', "editors must list"),
        ('[access]\neditors = ["hunter2@example.com, b@example.com"]', "editors must list"),
        ("[access]\nsign_in_hours = 0", "sign_in_hours should be greater than 0"),
        ('access = "hunter2"', "access"),
        ('auth = "hunter2"', "auth"),
        ('[auth.google]\nclient_id = "hunter2"', "cookie_secret"),
        ('[auth]\nclient_id = "a"\ncookie_secret = "hunter2"', "cookie_secret"),
        ('database = "postgresql://me:hunter2@db.example.com"', "database"),
        ('[database]\nuri = "postgresql://me:hunter2@db.example.com"', "database.url is missing"),
        ('[database]\nurl = "psql me:hunter2@db.example.com"', "must start with postgresql://"),
        ('sources = "hunter2"', "must be a section"),
        ('[sources]\na = "hunter2"', "source a must be a section"),
        ('[sources.a]\ncsv = "file:///hunter2"', "source a: csv must start with https://"),
        ('[sources.a]\ndatabase = "postgresql://me:hunter2@db.example.com"', "one of table and query"),
        (SHEET + 'timeout_seconds = "hunter2"', "timeout_seconds should be a valid number"),
        (SHEET + "refresh_minutes = 0", "refresh_minutes should be greater than 0"),
        (SHEET + 'password = "hunter2"', "no setting called password"),
        (SHEET + 'connect_args = { password = "hunter2" }', "connect_args is for a database"),
        (SHEET + 'name = "hunter2"', "no setting called name"),
        (SHEET + 'rows = "hunter2"', "rows should be"),
        (SHEET + 'mapping = { arm = "hunter2" }', "is not a role"),
    ],
)
def test_a_mistake_in_the_secrets_is_refused_without_repeating_them(secrets, words):
    with pytest.raises(TeamError) as refusal:
        configure(tomllib.loads(secrets))
    assert words in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
