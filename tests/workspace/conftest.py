import pytest

from tests.workspace.local_app import App
from tests.workspace.postgres import running


@pytest.fixture(scope="session")
def postgres(require):
    with running(require) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def where(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return tmp_path / "home" / "betaboard.sqlite"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def app(tmp_path):
    return App(tmp_path / "betaboard.sqlite")
