"""A sample that is what its script makes, and a manual that is complete and runs."""

import doctest
import inspect
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import core
from core import Prior, Settings, analyze, read
from core.analysis.health import CHECKS
from core.analysis.portfolio import planning
from core.analysis.questions.doubts import Cause
from core.domain.definitions import ExperimentDefinition, MetricDefinition
from core.domain.settings import NUMBERS
from core.inference import families
from core.present.labels import VERDICTS
from scripts import make_sample

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_sample_is_its_scripts_and_shows_every_verdict_without_a_question():
    assert make_sample.sample() == make_sample.PATH.read_text(encoding="utf-8")
    results = analyze(read(make_sample.PATH))
    assert set(results.experiments["verdict"]) == set(VERDICTS) - {"needs_answer"}
    assert results.problems.empty and results.questions.empty


def test_settings_survive_a_link_and_their_file_shows_the_defaults(tmp_path):
    changed = Settings(bar=0.99, primary="1", primary_of={"a=b": "c"}, priors={"m": Prior(0.1, 5)})
    assert Settings().typed(changed.texts_from(Settings())) == changed
    assert Settings.load(ROOT / "settings.toml") == Settings()
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^# (?=\w+ =|\[)", "", (ROOT / "settings.toml").read_text()))
    assert list(Settings.load(tmp_path / "all.toml").changes_from(Settings())) == [
        "planned_days",
        "primary",
        "priors",
        "currency",
        "metrics",
        "experiments",
    ]


@pytest.mark.parametrize("module", [families, planning])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize("name", sorted(set(core.__all__) - {"Settings"}))  # its names are the manual's tables
def test_public_functions_document_their_parameters(name):
    public = getattr(core, name)
    taught = set(re.findall(r"\.(\w+)\(", (ROOT / "docs" / "library.md").read_text(encoding="utf-8")))
    methods = [getattr(public, own) for own in taught.intersection(dir(public))]
    for function in [public, *methods]:
        parameters = set(inspect.signature(function).parameters) - {"self"}
        assert not parameters - set(re.findall(r"(\w+)(?=:|`)", inspect.getdoc(function) or "")), function


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_the_manual_runs_and_its_links_lead_somewhere(page, tmp_path):
    """As for someone who has installed it: there is a `betaboard.core`, and no `core`."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    (tmp_path / "betaboard").symlink_to(ROOT)
    words = page.read_text(encoding="utf-8")
    (tmp_path / "page.txt").write_text(words.replace("```", "\n"), encoding="utf-8")

    commands = [["doctest", "-o", "NORMALIZE_WHITESPACE", "page.txt"]] if ">>>" in words else []
    for command in re.findall(r"(?m)^betaboard (analyze data/sample.*)", words):
        commands.append(["betaboard.core", *shlex.split(command, comments=True)])
    for command in commands:
        done = subprocess.run([sys.executable, "-E", "-Xutf8", "-m", *command], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", words):
        target = page.parent / link if link else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{link}#{anchor}"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_manuals_definitions_are_a_settings_file_and_name_every_field():
    words = (ROOT / "docs" / "definitions.md").read_text(encoding="utf-8")
    assert Settings.parse(tomllib.loads(re.search(r"(?s)```toml(.*?)```", words)[1])).experiments
    fields = [*MetricDefinition.model_fields, *ExperimentDefinition.model_fields, *Cause]
    assert not [name for name in fields if f"| `{name}` |" not in words]


def test_the_manual_names_every_setting_and_check():
    methods = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    assert not [name for name in [*NUMBERS, *CHECKS, *VERDICTS] if f"`{name}`" not in methods]
