import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skip, with the reason, a test whose tool or data is absent. In CI that is a failure."""

    def check(found, reason):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        return found

    return check


@pytest.fixture(scope="session")
def real(require):
    return Path(require(os.environ.get("BETABOARD_REAL_DATA"), "needs the public data sets: set BETABOARD_REAL_DATA"))


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"
