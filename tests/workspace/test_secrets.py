"""A driver's own words reach the log without the secrets. Each test first shows that those words held one."""

from urllib.parse import quote

import pytest

from core.workspace.config import Source
from core.workspace.errors import TeamError, failure
from core.workspace.live import fetch
from core.workspace.store import Store
from tests.workspace.postgres import PASSWORD
from tests.workspace.sheet import published


@pytest.fixture
def is_redacted(caplog):
    def check(read):
        with pytest.raises(TeamError) as refusal:
            read()
        assert "hunter2" in str(refusal.value.__context__)
        assert "***" in caplog.text
        assert "hunter2" not in str(refusal.value) + caplog.text
        assert refusal.value.__suppress_context__  # or a traceback would print the driver's words

    return check


def as_a_store(address):
    return Store(address).read


def as_a_source(address):
    return lambda: fetch(Source(name="Warehouse", database=address, table="people"))


@pytest.mark.parametrize("reader", [as_a_store, as_a_source])
@pytest.mark.parametrize("password", ["hunter2", "hunter2@home", "one@hunter2@", "hunter2:/", "hunter2 +é"])
def test_a_password_that_postgresql_repeats(postgres, is_redacted, reader, password):
    """The server names the user whom it refuses, and here that name is the password too."""
    escaped = quote(password, safe="")
    is_redacted(reader(postgres.new_database().replace(f"betaboard:{PASSWORD}", f"{escaped}:{escaped}")))


@pytest.mark.parametrize("reader", [as_a_store, as_a_source])
def test_an_option_that_the_driver_repeats(postgres, is_redacted, reader):
    is_redacted(reader(f"{postgres.new_database()}?sslmode=hunter2"))


@pytest.mark.parametrize("key", ["hunter2", "-----BEGIN KEY-----\nhunter2\n-----END KEY-----\n"])
def test_a_connect_arg_that_the_driver_repeats(postgres, is_redacted, key):
    source = Source(name="Warehouse", database=postgres.new_database(), table="x", connect_args={"sslmode": key})
    assert "hunter2" not in repr(source)
    is_redacted(lambda: fetch(source))


def test_the_address_of_a_sheet_that_is_down(is_redacted):
    with published(b"") as sheet:
        source = Source(name="Sheet", csv=sheet.url)
    is_redacted(lambda: fetch(source))


def test_the_end_of_a_password_that_a_driver_takes_for_the_host(caplog):
    cause = OSError("failed to resolve host 'hunter2@127.0.0.1'")
    failure("The database cannot be reached.", cause, "postgresql://me:one@hunter2@127.0.0.1/x")
    assert "failed to resolve host '***@127.0.0.1'" in caplog.text
