"""A database that answers and refuses is not called unreachable."""

from uuid import uuid4

import psycopg
import pytest

from core.workspace.errors import TeamError
from core.workspace.store import Store
from core.workspace.workspace import Workspace
from tests.workspace.postgres import PASSWORD
from tests.workspace.samples import EDITOR, save, totals


@pytest.fixture
def owner(postgres):
    return postgres.new_database()


def run(address, statements):
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute(statements)


def new_user(owner, statements):
    name = f"user_{uuid4().hex}"
    run(owner, f"CREATE USER {name} PASSWORD '{PASSWORD}'; {statements.format(user=name)}")
    return owner.replace("//betaboard:", f"//{name}:")


@pytest.mark.parametrize("right", ["CREATE", "ALL"])
def test_a_user_who_may_not_create_tables_is_told_so_and_the_advice_works(owner, right):
    address = new_user(owner, f"REVOKE {right} ON SCHEMA public FROM PUBLIC")
    error = Workspace(database=address).store_status(EDITOR).error
    assert "may not create tables" in error
    assert "USAGE and CREATE" in error
    run(owner, "GRANT USAGE, CREATE ON SCHEMA public TO PUBLIC")
    assert not Workspace(database=address).store_status(EDITOR).error


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("", "may not read or change"),
        ("GRANT SELECT ON ALL TABLES IN SCHEMA public TO {user}", "may not read or change"),
        ("ALTER USER {user} SUPERUSER; ALTER USER {user} SET default_transaction_read_only = on", "is read-only"),
    ],
)
def test_a_user_who_may_not_write_is_told_so(owner, statements, words):
    save(Store(owner), "a.csv", totals(Button=110))
    with pytest.raises(TeamError, match=words):
        save(Store(new_user(owner, statements)), "a.csv", totals(Button=120))
