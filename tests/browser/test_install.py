"""Each way of installing Betaboard, from a clean environment outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from tests.browser.actions import sees
from tests.browser.identity import auth_section, sign_in
from tests.browser.server import ROOT, free_port, wait_for_port

PINS = ROOT / "requirements.txt"
ON_LOOPBACK = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]


def run(*command, cwd=ROOT):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*arguments):
    return run(sys.executable, "-m", "uv", *arguments)


def environment_with(folder, *packages):
    uv("venv", "--python", sys.executable, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", *packages)
    return folder / "venv" / ("Scripts" if os.name == "nt" else "bin")


@contextmanager
def started(command, port, folder):
    variables = os.environ | {"BETABOARD_HOME": str(folder / "home")}
    process = psutil.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL)
    try:
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}"
    finally:
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
        process.wait()


@pytest.fixture
def git(require):
    return require((ROOT / ".git").exists() and shutil.which("git"), "needs git, and a clone of the repository")


def works_when_installed(package, folder, cases, visit):
    programs = environment_with(folder, package, "--constraints", PINS)
    only_its_own_name = "from betaboard.core import analyze; import importlib.util as u; print(u.find_spec('core'))"
    assert run(programs / "python", "-c", only_its_own_name, cwd=folder).strip() == "None"
    file = shutil.copy(cases / "button.csv", folder)
    results = json.loads(run(programs / "betaboard", "analyze", file, "--format", "json", cwd=folder))
    [experiment] = results["experiments"]
    assert experiment["verdict"]
    port = free_port()
    with started([programs / "betaboard", file, "--port", str(port), "--no-browser"], port, folder) as url:
        expect(visit(f"{url}/experiment").get_by_test_id("stVegaLiteChart").first).to_be_visible()
        expect(visit(f"{url}/data").get_by_text("button.csv").first).to_be_visible()
    return programs


def test_the_wheel(tmp_path, cases, visit):
    uv("build", "--out-dir", tmp_path / "dist")
    [wheel] = (tmp_path / "dist").glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert all(name.startswith("betaboard") and "secrets" not in name for name in names)
    assert {"betaboard/.streamlit/config.toml", "betaboard/core/py.typed"} <= set(names)
    programs = works_when_installed(wheel, tmp_path, cases, visit)

    port = free_port()
    (secrets := tmp_path / "secrets.toml").write_text(auth_section("http://127.0.0.1:9", port))
    script = next(tmp_path.glob("venv/**/betaboard/dashboard.py"))
    options = [f"--server.port={port}", f"--secrets.files={secrets}", *ON_LOOPBACK]
    with started([programs / "streamlit", "run", script, *options], port, tmp_path) as url:
        sees(visit(f"{url}/data"), "Sign-in is not installed")


@pytest.mark.lengthy
def test_an_editable_install(tmp_path, cases, visit):
    works_when_installed(f"--editable={ROOT}", tmp_path, cases, visit)


@pytest.mark.lengthy
def test_a_git_address(git, tmp_path, cases, visit):
    works_when_installed(f"git+{ROOT.as_uri()}", tmp_path, cases, visit)


@pytest.mark.lengthy
def test_a_start_as_on_community_cloud(git, tmp_path, visit, issuer):
    run(git, "clone", ROOT, clone := tmp_path / "clone")
    assert not [name for name in ("uv.lock", "Pipfile", "environment.yml") if (clone / name).exists()]
    programs = environment_with(tmp_path, "--requirements", clone / "requirements.txt")
    port = free_port()
    access = '[access]\neditors = ["editor@example.com"]\n'
    (clone / ".streamlit" / "secrets.toml").write_text(access + auth_section(issuer, port))
    options = [f"--server.port={port}", *ON_LOOPBACK]
    with started([programs / "streamlit", "run", "dashboard.py", *options], port, clone) as url:
        expect(visit(f"{url}/experiment").get_by_test_id("stVegaLiteChart").first).to_be_visible()
        expect(visit(url).get_by_test_id("stDataFrame").first).to_be_visible()
        sees(sign_in(visit(f"{url}/data"), "editor"), "You can view and edit")
    assert not (clone / "home").exists()


@pytest.mark.lengthy
def test_the_pins_are_complete_and_need_no_compiler_on_python_3_11_to_3_14():
    def resolve(minor):
        options = [f"--python-version=3.{minor}", "--python-platform=x86_64-manylinux_2_31", "--only-binary=:all:"]
        return uv("pip", "compile", PINS, "--no-header", "--no-annotate", *options).split()

    with ThreadPoolExecutor(4) as pool:
        for resolved in pool.map(resolve, range(11, 15)):
            assert set(resolved) <= {line.split(" ;")[0] for line in PINS.read_text().splitlines()}


def test_make_run_needs_no_compiler_on_an_intel_mac(require, monkeypatch):
    recipes = run(require(shutil.which("make"), "needs make"), "--dry-run", "--always-make", "run")
    [install] = [shlex.split(line) for line in recipes.splitlines() if "uv pip install" in line]
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    options = ["--python-platform=x86_64-apple-darwin", "--only-binary=:all:"]
    packages = uv("pip", "compile", *install[install.index("--requirements") + 1 :], *options)
    assert "streamlit==" in packages
    assert "cryptography" not in packages


def test_the_pins_follow_pyproject():
    pins = [Requirement(line) for line in PINS.read_text().splitlines() if not line.startswith("#")]
    for wanted in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert versions, "run make requirements"
        assert all(version in wanted.specifier for version in versions), "run make requirements"
