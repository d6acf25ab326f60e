"""Plans that are changed while a test runs, and plans for tests that have no data yet."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..domain.definitions import ExperimentDefinition
from ..domain.settings import Settings
from ..meaning.statements import fold
from ..wording import quoted
from .definitions import Layers, Patch, divided, respelled
from .visit import Visit

IN_TIME = 7  # with fewer days of data than this, a plan can be made or changed freely


def with_bars_kept(patch: Patch, visit: Visit) -> Patch:
    """The `patch`, in which a length that is changed after seeing results moves the end and leaves the bar.

    Otherwise a test could be ended on whichever day it happens to pass the last day's bar. It may still be made longer
    in its first half. Data without dates may have run for any time.
    """
    lengths = {name: own for name, own in patch.get("experiments", {}).items() if "planned_days" in (own or {})}
    if not lengths:
        return patch
    layers, rows = visit.layers, visit.board().results.experiments
    seen = dict(zip(rows["experiment"].map(fold), rows["days"], strict=True))
    stamped = {}
    for name, change in lengths.items():
        first, days = _first_length(layers.team, name), seen.get(fold(name), 0)
        wanted = _first_length(layers.deployed, name) if change["planned_days"] is None else change["planned_days"]
        is_free = days < IN_TIME or wanted == first or (wanted > first and days <= first / 2)
        stamped[name] = {**change, "first_planned_days": None if is_free else first}
    return {**patch, "experiments": {**patch["experiments"], **stamped}}


def upcoming(visit: Visit) -> Mapping[str, Any]:
    """The saved plans of tests that have never had data, by name."""
    _, absent = divided(visit.layers.saved.as_patch(), visit.workspace.names(visit.who).has)
    plans = absent.get("experiments", {})
    return {name: plan for name, plan in plans.items() if plan.get("planned_days") and not visit.ledger.named(name)}


def plan_ahead(visit: Visit, name: str, plan: ExperimentDefinition) -> None:
    """Save the plan of a test to come, in place of any that it has. It applies once data of that `name` arrives.

    Raises:
        ValueError: The name is missing, or is that of an experiment with data.
        TeamError: It cannot be saved.
    """
    visit = replace(visit, in_example=False, what_ifs={})  # the plan is the team's, whatever is on the screen
    name = new_name(visit, name)
    saved = visit.layers.saved.as_patch().get("experiments", {})
    change = dict.fromkeys(ExperimentDefinition.model_fields) | plan.model_dump(mode="json", exclude_defaults=True)
    with visit.workspace.writing() as store:
        store.define(visit.who, {"experiments": respelled({name: change}, saved)})


def new_name(visit: Visit, typed: str) -> str:
    """Raises ValueError if no test to come could have it."""
    name, board = " ".join(typed.split()), visit.board()
    if not name:
        raise ValueError("Give the test the name that its data will have.")
    if visit.ledger.named(name) or (not board.is_sample and fold(name) in map(fold, board.names)):
        raise ValueError(f"{quoted(name)} has data already. Change its plan on the Experiment screen.")
    return name


def _first_length(settings: Settings, name: str) -> int:
    """That by which the experiment's bar goes."""
    said = Layers(settings).said("experiments", name) or {}
    return said.get("first_planned_days", said.get("planned_days", settings.planned_days))
