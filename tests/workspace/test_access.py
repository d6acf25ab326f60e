import tomllib
from pathlib import Path

import pytest

from core.workspace.access import Access
from core.workspace.config import configure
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
    assert rights(TEAM, "lead@example.com", email_verified=None, xms_edov=True) == "edit"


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
    assert config.access == Access(("lead@example.com",), ("example.com",))
    assert config.providers == (None,)
    assert [source.name for source in config.sources] == ["Marketing sheet", "Checkout tests"]
    assert "PASSWORD" not in repr(config)


def test_a_local_app_never_saves_to_the_teams_database():
    assert not configure(EXAMPLE, local=True).database


@pytest.mark.parametrize(
    "secrets",
    [
        'viewers = ["example.com"]',
        '[acess]\nviewers = ["example.com"]',
        '[auth]\nViewers = ["example.com"]',
        '[access]\nveiwers = ["example.com"]',
        '[access]\nviewers = "example.com"',
        '[access]\neditors = [""]',
        '[access]\neditors = ["*"]',
        '[access]\neditors = ["a@example.com, b@example.com"]',
        'database = "postgresql://me:hunter2@db.example.com"',
        '[database]\nurl = "psql me:hunter2@db.example.com"',
        '[sources.a]\ncsv = "file:///hunter2"',
        '[sources.a]\ndatabase = "postgresql://me:hunter2@db.example.com"',
        '[sources.a]\ncsv = "https://example.com"\ntimeout_seconds = "soon"',
        '[sources.a]\ncsv = "https://example.com"\nmapping = { arm = "group" }',
    ],
)
def test_a_mistake_in_the_secrets_is_refused_without_repeating_them(secrets):
    with pytest.raises(TeamError) as refusal:
        configure(tomllib.loads(secrets))
    assert "hunter2" not in str(refusal.value)
