"""How the settings file, the team's saved definitions and one person's what-ifs make the settings that are used."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Self

from ..domain.counts import Counts
from ..domain.definitions import Definitions, difference, merged
from ..domain.forms import recipes
from ..domain.settings import Settings
from ..meaning.statements import fold

Patch = Mapping[str, Any]  # a merge patch of `Definitions`: only what changes, with None for what is taken back
NAMED_IN = {"metrics": "metric", "experiments": "experiment"}  # the column of the counts that each kind is about


class Names:
    """The metrics and experiments that some counts hold."""

    def __init__(self, *counts: Counts) -> None:
        self._folded = {
            kind: {fold(name) for each in counts for name in each.table[column].unique()}
            for kind, column in NAMED_IN.items()
        }

    def with_those_made_by(self, *definitions: Definitions) -> Self:
        """With the ratios, and the other metrics that are defined from these."""
        made = {
            fold(recipe.metric)
            for each in definitions
            for recipe in recipes(each)
            if all(self.has("metrics", part.of) for part in (recipe.top, recipe.base) if part)
        }
        names = copy(self)
        names._folded = self._folded | {"metrics": self._folded["metrics"] | made}
        return names

    def has(self, kind: str, name: str) -> bool:
        """What is about no name, as the currency is, applies to any counts."""
        return kind not in NAMED_IN or fold(name) in self._folded[kind]


@dataclass(frozen=True, eq=False)
class Layers:
    """Each is laid over the one before.

    Attributes:
        deployed: The settings file.
        saved: What editors have defined in the app.
        what_ifs: One person's changes, as a link or `--set` gives them.
    """

    deployed: Settings = field(default_factory=Settings)
    saved: Definitions = field(default_factory=Definitions)
    what_ifs: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def team(self) -> Settings:
        """What holds for everybody."""
        return self.deployed.updated(self.saved.as_patch())

    @cached_property
    def current(self) -> Settings:
        """Raises ValueError if a what-if is wrong."""
        return self.team.typed(self.what_ifs) if self.what_ifs else self.team

    @cached_property
    def unsaved(self) -> Patch:
        """The what-ifs that are definitions."""
        return difference(self.team.as_patch(), self._definitions)

    def said(self, *path: str) -> Any:
        """What is defined at a `path` such as "metrics", "Refunds", "role". None if nothing is."""
        return _at(self._definitions, path)

    def is_in_file(self, *path: str) -> bool:
        return _at(self._deployed_definitions, path) is not None

    @cached_property
    def _definitions(self) -> Patch:
        return self.current.as_patch()

    @cached_property
    def _deployed_definitions(self) -> Patch:
        return self.deployed.as_patch()

    @property
    def key(self) -> Hashable:
        return self.deployed, self.saved, frozenset(self.what_ifs.items())

    def in_use_for(self, counts: Counts) -> Self:
        """Without saved definitions of what has left the data, which would be reported to every visitor as slips."""
        if self.saved == Definitions():
            return self
        in_use, _ = divided(self.saved.as_patch(), Names(counts).with_those_made_by(self.team).has)
        return replace(self, saved=Definitions.parse(in_use))


def replayed(patches: Iterable[Patch]) -> Definitions:
    """What a log of changes comes to. Each holds only what its editor changed, so none undoes an unrelated one."""
    return Definitions.parse(reduce(merged, patches, {}))


def patch_at(path: Sequence[str], value: object) -> Patch:
    """The patch that changes one field."""
    name, *rest = path
    return {name: patch_at(rest, value) if rest else value}


def divided(patch: Patch, test: Callable[[str, str], bool]) -> tuple[Patch, Patch]:
    """The part of a `patch` whose kind and name pass the `test`, and the rest. The currency has the name ""."""
    passed: dict[str, Any] = {}
    rest: dict[str, Any] = {}
    for kind, said in patch.items():
        if kind not in NAMED_IN:
            (passed if test(kind, "") else rest)[kind] = said
            continue
        for name, change in said.items():
            (passed if test(kind, name) else rest).setdefault(kind, {})[name] = change
    return passed, rest


def respelled(patch: Any, known: Any) -> Any:
    """Names match whatever their case, so a change must reach every spelling that `known` has."""
    if not (isinstance(patch, Mapping) and isinstance(known, Mapping)):
        return patch
    spellings: dict[str, list[str]] = {}
    for name in known:
        spellings.setdefault(fold(name), []).append(name)
    return {
        spelling: respelled(change, known.get(spelling))
        for name, change in patch.items()
        for spelling in spellings.get(fold(name), [name])
    }


def without(what_ifs: Patch, patch: Patch) -> Patch:
    """The `what_ifs` that say nothing of what the `patch` changes."""
    kept = {}
    for name, value in what_ifs.items():
        if name not in patch:
            kept[name] = value
        elif isinstance(value, Mapping) and isinstance(patch[name], Mapping) and (rest := without(value, patch[name])):
            kept[name] = rest
    return kept


def _at(definitions: Any, path: Sequence[str]) -> Any:
    for name in map(fold, path):
        spellings = [value for key, value in (definitions or {}).items() if fold(key) == name]
        definitions = reduce(merged, spellings) if spellings else None
    return definitions
