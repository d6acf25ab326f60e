"""Changing definitions: for everybody where a person may, and otherwise as their own what-if."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ..analysis.results import Results
from ..domain.definitions import Definitions, merged
from ..domain.settings import Settings
from .definitions import NAMED_IN, Names, Patch, divided, respelled, without
from .plans import upcoming, with_bars_kept
from .visit import Visit


class Reach(Enum):
    """Whether a change is saved for everybody, or else why it is only a what-if."""

    SAVED = auto()
    NO_DATABASE = auto()
    NOT_AN_EDITOR = auto()
    PRIVATE = auto()  # it is about a file that is not saved
    SAMPLE = auto()


class Defined(NamedTuple):
    what_ifs: Mapping[str, str]  # all that the person's link must now carry
    saved: bool  # some of the change holds for everybody


class Audience:
    """Who would see what a visitor defines. `wanted` has the definitions as they are about to be."""

    def __init__(self, visit: Visit, *wanted: Definitions) -> None:
        self._visit, self._definitions = visit, (visit.layers.current, *wanted)

    @cached_property
    def at_best(self) -> Reach:
        """For whatever is in the shared data alone."""
        visit = self._visit
        if visit.in_example:
            return Reach.SAMPLE
        if not visit.workspace.database:
            return Reach.NO_DATABASE
        if not visit.who.may_edit:
            return Reach.NOT_AN_EDITOR
        if not visit.workspace.counts(visit.who).table.empty:
            return Reach.SAVED
        return Reach.PRIVATE if len(visit.intake.preview().own.table) else Reach.SAMPLE

    def reach(self, kind: str, name: str) -> Reach:
        """For one of the "metrics" or "experiments". What is said of a private file would give some of it away."""
        if self.at_best is not Reach.SAVED or kind not in NAMED_IN:
            return self.at_best
        is_private = self._private.has(kind, name) or not self._shared.has(kind, name)
        return Reach.PRIVATE if is_private else Reach.SAVED

    def is_everybody(self, kind: str, name: str) -> bool:
        return self.reach(kind, name) is Reach.SAVED

    @cached_property
    def _shared(self) -> Names:
        return self._visit.workspace.names(self._visit.who).with_those_made_by(*self._definitions)

    @cached_property
    def _private(self) -> Names:
        return Names(self._visit.intake.preview().own).with_those_made_by(*self._definitions)


def define(visit: Visit, patch: Patch) -> Defined:
    """Change definitions.

    Args:
        visit: Who does so.
        patch: Only what changes, with None for what is taken back.

    Raises:
        ValueError: A value is wrong. Nothing has changed.
        TeamError: The store cannot be written to. Nothing has changed.
    """
    layers = visit.layers
    patch = respelled(with_bars_kept(patch, visit), layers.current.as_patch())
    wanted = _unmasked(layers.current.updated(patch), patch, layers.team)
    shared, _ = divided(patch, Audience(visit, wanted).is_everybody)
    what_ifs = without(wanted.changes_from(layers.team), shared)
    if shared:
        with visit.workspace.writing() as store:
            store.define(visit.who, shared)
        replace(visit, what_ifs={}).intake.recount_saved()
    team = visit.layers.team
    return Defined(team.updated(what_ifs).texts_from(team), saved=bool(shared))


def savable(visit: Visit, patch: Patch) -> Patch:
    """The part of a `patch` that `define` would save."""
    return divided(patch, Audience(visit).is_everybody)[0]


def unused(visit: Visit) -> Patch:
    """The saved definitions of what is no longer in the shared data."""
    layers = visit.layers
    _, absent = divided(layers.saved.as_patch(), visit.workspace.names(visit.who).with_those_made_by(layers.team).has)
    return merged(absent, {"experiments": dict.fromkeys(upcoming(visit))})


def forget(visit: Visit, kind: str, name: str) -> None:
    """Take back all that is saved of one of the "metrics" or "experiments"."""
    with visit.workspace.writing() as store:
        store.define(visit.who, {kind: {name: None}})


def suggested_splits(chosen: Results) -> Patch:
    """The change that takes each of these experiments' suggested split as its plan."""
    splits: dict[str, dict[str, float]] = {}
    for row in chosen.splits.dropna(subset="suggested").itertuples():
        splits.setdefault(row.experiment, {})[row.variant] = float(f"{100 * row.suggested:.6g}")
    return {"experiments": {name: {"split": shares} for name, shares in splits.items()}}


def _unmasked(settings: Settings, patch: Patch, team: Settings) -> Settings:
    """Without the what-ifs on one experiment that would outrank its new definition, and so hide the change."""
    experiments = {name: change or {} for name, change in patch.get("experiments", {}).items()}
    primaries = {name: None for name, change in experiments.items() if "primary" in change}
    goals = {
        name: {metric: None for metric, own in (change.get("metrics") or {}).items() if "goal" in (own or {})}
        for name, change in experiments.items()
    }
    primary_of = merged(team.primary_of, without(settings.primary_of, primaries))
    return settings.updated(
        {"primary_of": primary_of, "goal_of": merged(team.goal_of, without(settings.goal_of, goals))}
    )
