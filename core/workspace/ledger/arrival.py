"""A file's counts, and the saved experiments that have gone by its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ...domain.counts import Counts
from ...meaning.statements import fold
from ...reading.layouts.stacking import without_copy_mark
from ...reading.layouts.stamps import GAP, STAMP
from .ledger import Ledger
from .outline import Outline
from .pairing import Pairing

T = TypeVar("T")
# Whether the experiments in doubt update their saved namesakes. A name says yes, and which one if there are several.
Same = bool | str | None


class Naming(Enum):
    """Where a file's experiments got their names, from the most telling to the least."""

    COLUMN = auto()
    FILE_NAME = auto()
    NONE = auto()  # pasted cells


@dataclass(frozen=True, eq=False)
class Arrival:
    """A file's counts, with what is known of which experiments they are."""

    counts: Counts
    naming: Naming = Naming.COLUMN
    same: Same = None
    _found: WeakKeyDictionary[Ledger, dict[Hashable, Any]] = field(default_factory=WeakKeyDictionary, repr=False)

    @cached_property
    def names(self) -> list[str]:
        return self.counts.table["experiment"].unique().tolist()

    @cached_property
    def outline(self) -> Outline:
        return Outline(lambda: self.counts.table)

    def once(self, ledger: Ledger, key: Hashable, find: Callable[[], T]) -> T:
        """Reading, asking and saving all need the same comparisons, which are kept for as long as the `ledger` is."""
        found = self._found.setdefault(ledger, {})
        if key not in found:
            found[key] = find()
        return found[key]

    def namesakes(self, ledger: Ledger) -> dict[str, list[int]]:
        return self.once(ledger, candidates, lambda: candidates(self.names, self.naming, ledger))

    def beside(self, ledger: Ledger, pairs: Iterable[tuple[str, int]]) -> Pairing | None:
        """Its experiments of these names beside the saved ones of these ids. None if those have no figures."""
        roots = dict.fromkeys((name, ledger.root(number)) for name, number in pairs)
        if not (known := tuple(pair for pair in roots if pair[1] in ledger.with_figures)):
            return None
        return self.once(ledger, known, lambda: Pairing.of(ledger.figures.outline, self.outline, known))

    def beside_newest_namesakes(self, ledger: Ledger) -> Pairing | None:
        return self.beside(ledger, ((name, numbers[0]) for name, numbers in self.namesakes(ledger).items() if numbers))


def candidates(names: Iterable[str], naming: Naming, ledger: Ledger) -> dict[str, list[int]]:
    """For each name, the saved experiments that have gone by it, the newest first."""
    keys = {name: key_of(name, naming) for name in names}
    if not keys:
        return {}
    folded, by_key, by_name = set(map(fold, keys)), defaultdict[str, set[int]](set), defaultdict(set)
    for each in ledger.experiments.values():
        # A name given in the app counts only if the file does not still call the experiment by an older one.
        for name in each.aliases if each.aliases & folded else (*each.aliases, fold(each.name)):
            by_name[name].add(each.id)
    for name, numbers in by_name.items():
        by_key[name if naming is Naming.COLUMN else key_of(name, naming)] |= numbers
    uses = Counter(keys.values())  # sheets that only a stamp tells apart go by their whole names
    return {
        name: sorted(by_key[key] if uses[key] == 1 else by_name[fold(name)], reverse=True) for name, key in keys.items()
    }


def key_of(name: str, naming: Naming) -> str:
    """A file's name counts without its stamps, and its words in any order, since a pair can come either way round."""
    if naming is Naming.COLUMN:
        return fold(name)
    plain = STAMP.sub(" ", re.sub(r"\(\d+\)", " ", without_copy_mark(fold(name))))
    return " ".join(sorted(re.sub(GAP, " ", plain).split()))
