"""The warehouses' drivers, each installed beside the pins in an environment of its own."""

import subprocess
import sys
import tomllib

import pytest

from core.workspace.warehouse import COUNTS_PEOPLE
from tests.browser.server import ROOT

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
DRIVERS = sorted(EXTRAS.keys() - {"auth"})


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("extra", DRIVERS)
@pytest.mark.lengthy
def test_an_extra_installs_as_a_last_line_of_the_pins_and_works(extra, tmp_path):
    pins = (ROOT / "requirements.txt").read_text()
    (tmp_path / "requirements.txt").write_text("\n".join([pins, *EXTRAS[extra], "pytest", "hypothesis", "sqlglot"]))
    uv = [sys.executable, "-m", "uv"]
    run(*uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    run(*uv, "pip", "install", "--python", "venv", "--requirements", "requirements.txt", cwd=tmp_path)
    tests = [ROOT / "tests" / "workspace" / "on_drivers.py", "-k", extra, "-p", "no:cacheprovider"]
    run(*uv, "run", "--no-project", "--python", "venv", "python", "-m", "pytest", *tests, cwd=tmp_path)


def test_people_are_counted_only_where_that_is_checked():
    assert COUNTS_PEOPLE.keys() == {"postgresql", *DRIVERS}
