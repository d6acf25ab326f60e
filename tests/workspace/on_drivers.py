"""Each extra's real driver, up to the point where it would connect. test_extras.py runs these where it is installed."""

import base64
import json
import socket

import pytest
import sqlalchemy as sa
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.workspace.people import MAPPING, assert_same_as_file, awkward_people, from_database
from tests.workspace.stand_in import standing_in

SNOWFLAKE = "snowflake://READER@127.0.0.1:9/ANALYTICS/PUBLIC?warehouse=SMALL"
KEY = (
    rsa.generate_private_key(65537, 2048)
    .private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    .decode()
)
ACCOUNT = json.dumps({"client_email": "reader@example.com", "private_key": KEY, "token_uri": "http://127.0.0.1:9"})
BIGQUERY = f"bigquery://project/analytics?credentials_base64={base64.b64encode(ACCOUNT.encode()).decode()}"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    for owner, name in ((socket.socket, "connect"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("a driver reached for the network"))


@pytest.mark.parametrize("name", ["trino", "bigquery", "snowflake"])
def test_the_driver_imports(name):
    assert sa.make_url(f"{name}://").get_dialect().import_dbapi().connect


@pytest.mark.parametrize("roles", [{}, {"date": "seen"}, {"date": "seen", "segment": "device"}], ids=len)
@pytest.mark.parametrize("url", [BIGQUERY, SNOWFLAKE], ids=["bigquery", "snowflake"])
def test_its_sql_counts_people_as_the_file_reader_does(url, roles):
    people = awkward_people(1000, seed=len(roles)).drop(columns=list({"seen", "device"} - set(roles.values())))
    with standing_in(url.partition(":")[0], people):
        counts = from_database(url, table="people", mapping=MAPPING | roles)
    assert_same_as_file(counts, people, mapping=MAPPING | roles)


@pytest.mark.parametrize("key", [{"private_key": KEY}, {"private_key_file": "key.p8"}], ids=["text", "file"])
def test_snowflake_is_given_its_key(key):
    from snowflake.connector.connection_config import ConnectionConfig

    arguments = key | {"authenticator": "SNOWFLAKE_JWT", "private_key_file_pwd": "hunter2"}
    with standing_in("snowflake", awkward_people(100, seed=1)) as stand_in:
        from_database(SNOWFLAKE, table="people", mapping=MAPPING, connect_args=arguments)
    understood = vars(ConnectionConfig.from_kwargs(**stand_in.connected_with))
    assert understood.items() >= (key | {"user": "READER", "private_key_password": "hunter2"}).items()


def test_bigquery_is_given_its_key_file(tmp_path):
    (file := tmp_path / "key.json").write_text(ACCOUNT)
    with standing_in("bigquery", awkward_people(100, seed=1)) as stand_in:
        from_database(f"bigquery://project/analytics?credentials_path={file}", table="people", mapping=MAPPING)
    assert stand_in.connected_with["client"]._credentials.service_account_email == "reader@example.com"
