"""The project's own rules: the direction of imports, a sample that is what its script makes, and docs that run."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from core import Prior, Settings, analyze, read
from core.analysis.health import CHECKS
from core.analysis.portfolio import planning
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
    assert list(Settings.load(tmp_path / "all.toml").changes_from(Settings())) == ["primary", "priors"]


@pytest.mark.parametrize("module", [families, planning])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_the_manual_runs_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    words = page.read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(
        words.replace("betaboard.core", "core").replace("```", "\n"), {}, page.name, None, 0
    )
    assert not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed
    for command in re.findall(r"(?m)^betaboard (analyze data/sample.*)", words):
        subprocess.run(
            [sys.executable, "-m", "core", *shlex.split(command, comments=True)], check=True, capture_output=True
        )
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", words):
        assert (page.parent / link).exists()


def test_the_manual_names_every_setting_and_check():
    methods = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    assert not [name for name in [*NUMBERS, *CHECKS, *VERDICTS] if f"`{name}`" not in methods]
