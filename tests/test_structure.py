"""The shape of the code: layers that import downwards only, no circles, and a model that is one file."""

import ast
import json
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Lowest first. Each may import only those before it.
LAYERS = [
    *("inference", "batch", "wording", "progress", "models", "domain", "meaning", "people", "reading"),
    *("analysis", "present", "pipeline", "workspace", "cli"),
]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("core", "pages")
    for path in (ROOT / folder).rglob("*.py")
}


def imports_of(module):
    """The modules that it names, wherever in the file."""
    path = FILES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{source}.{alias.name}") in FILES else source for alias in node.names}
    return found


IMPORTS = {module: imports_of(module) for module in FILES}


def imported_by(package):
    return {name for module, names in IMPORTS.items() if f"{module}.".startswith(f"{package}.") for name in names}


def test_every_part_of_core_is_a_layer():
    assert {module.split(".")[1] for module in FILES if module.startswith("core.")} == {*LAYERS, "__main__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_lower_ones(layer):
    own = [name.partition(".")[2] for name in imported_by(f"core.{layer}") if name.split(".")[0] == "core"]
    assert {name.split(".")[0] for name in own} <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_core_needs_no_browser_and_inference_only_arrays():
    assert not {name.split(".")[0] for name in imported_by("core")} & {"streamlit", "pages"}
    outside = {name.split(".")[0] for name in imported_by("core.inference")} - sys.stdlib_module_names
    assert outside == {"core", "numpy", "scipy"}


def test_the_analysis_knows_nothing_of_files():
    assert not [name for name in imported_by("core.analysis") if name.startswith(("core.reading", "core.people"))]


def test_no_import_circle():
    order = TopologicalSorter({module: names & FILES.keys() - {module} for module, names in IMPORTS.items()})
    assert len(list(order.static_order())) == len(FILES)


NEW_MODEL = """
from .wait import Wait


class Range(Wait):
    name = "range"
    size_column, value_column = "kilometres", "breakdowns"
    default_metric = "distance between breakdowns"
    title, size_title, total_title = "Kilometres between breakdowns", "Kilometres", "Breakdowns"


MODEL = Range()
"""


def test_a_model_is_one_new_file(tmp_path):
    shutil.copytree(ROOT / "core", tmp_path / "core")
    (tmp_path / "core" / "models" / "range.py").write_text(NEW_MODEL)
    rows = [f"2026-03-{day:02},{variant}" for day in range(1, 11) for variant in ("A,9000,30", "B,9000,15")]
    (tmp_path / "vans.csv").write_text("\n".join(["date,variant,kilometres,breakdowns", *rows]))

    def betaboard(*options):
        command = [sys.executable, "-E", "-m", "core", "analyze", "vans.csv", "--goal", "higher", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    variants = json.loads(betaboard("--format", "json"))["variants"]
    assert [(row["model"], row["observed"], row["winner"]) for row in variants] == [
        ("range", km, "B") for km in (300, 600)
    ]
    assert b"etween breakdowns" in betaboard("--format", "html", "--experiment", "vans")
    assert betaboard("--format", "xlsx").startswith(b"PK")
