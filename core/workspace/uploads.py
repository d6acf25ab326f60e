"""A visitor's own files: how each was read, and which of them are read together."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self
from uuid import uuid4

import pandas as pd
import pyarrow as pa

from ..domain.counts import Counts
from ..reading import Corrections, Reading, examine
from ..reading.apart import examine_apart
from ..reading.combining.kinds import SHRINKAGE
from ..reading.roles import OUTCOME_ROLES, REPEATABLE, ColumnRole
from ..reading.vocabulary import normal
from .board import Boards
from .cache import Cache
from .ledger.arrival import Arrival, Naming, Same, key_of
from .recounting import Forms, lacks_any

File = tuple[str, bytes]
Header = tuple[str, ...]

LARGEST_KEPT = 20 * 2**20  # compressed bytes
MOST_NAMED = 3


class _Compressed(NamedTuple):
    name: str
    data: bytes
    size: int


@dataclass(frozen=True, eq=False)
class Upload:
    """One file, or several that are read together. They are kept, compressed, so that they can be read again."""

    name: str
    reading: Reading
    corrections: Corrections
    compressed: tuple[_Compressed, ...] = field(repr=False)
    forms: Forms = frozenset()  # the caps and windows that it was read for
    is_pasted: bool = False
    reused: bool = False  # the corrections were made for an earlier file
    same: Same = None
    corrects: int | None = None  # the import whose place it takes
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def read(cls, name: str, files: Sequence[File], corrections: Corrections, forms: Forms = frozenset()) -> Self:
        return cls._of(name, files, examine(files, corrections, forms), corrections, forms)

    @classmethod
    def read_apart(cls, files: Sequence[File], corrections: Corrections, forms: Forms) -> list[Self]:
        """One for each file, but one for all those that are joined."""
        uploads = []
        for positions, reading in examine_apart(files, corrections, forms):
            own = [files[at] for at in positions]
            names = sorted((name for name, _ in own), key=str.casefold)
            name = " + ".join(names) if len(names) <= MOST_NAMED else f"{names[0]} and {len(names) - 1} more"
            uploads.append(cls._of(name, own, reading, corrections, forms))
        return uploads

    @classmethod
    def _of(cls, name: str, files: Sequence[File], reading: Reading, corrections: Corrections, forms: Forms) -> Self:
        worth_keeping = files if reading.header else []
        compressed = tuple(
            _Compressed(file, pa.compress(data, "zstd", asbytes=True), len(data)) for file, data in worth_keeping
        )
        return cls(name, reading, corrections, compressed, forms)

    def corrected(self, changes: Mapping[Any, Any]) -> Self:
        """Read again, with these `changes` to its corrections. Raises ValueError if one is wrong."""
        corrections = self.corrections.updated({str(name): value for name, value in changes.items()})
        if corrections == self.corrections:
            return self
        return self._read_again(corrections, self.forms)

    def counted_with(self, forms: Forms) -> Self:
        """Read again only if its people's rows could give a cap or a window that its counts lack."""
        return self._read_again(self.corrections, forms) if lacks_any(self.counts, forms - self.forms) else self

    def _read_again(self, corrections: Corrections, forms: Forms) -> Self:
        reading = examine(self.files(), corrections, forms)
        return replace(self, reading=reading, corrections=corrections, forms=forms, key=uuid4().hex)

    @cached_property
    def arrival(self) -> Arrival:
        unnamed = Naming.NONE if self.is_pasted else Naming.FILE_NAME
        return Arrival(self.counts, Naming.COLUMN if self.reading.names_experiments else unnamed, self.same)

    @cached_property
    def progress(self) -> pd.DataFrame:
        """The `end` in time and the `size` that each experiment has reached, by what it would be matched on."""
        arms = self.arrival.outline.arms
        reached = arms.groupby("experiment")[["end", "size"]].max()
        return reached.groupby(lambda name: key_of(name, self.arrival.naming)).max()

    @property
    def may_be_kept(self) -> bool:
        """Whether the files themselves may be saved. People's rows never are."""
        return self.reading.only_counts and sum(len(each.data) for each in self.compressed) <= LARGEST_KEPT

    @property
    def counts(self) -> Counts:
        return self.reading.counts

    @property
    def header(self) -> Header:
        return self.reading.header

    @property
    def has_counts(self) -> bool:
        return not self.counts.table.empty

    @property
    def file_names(self) -> list[str]:
        return [each.name for each in self.compressed]

    def files(self) -> list[File]:
        return [(name, pa.decompress(data, size, "zstd", asbytes=True)) for name, data, size in self.compressed]

    def role_of(self, column: str) -> str:
        return next((role for role, columns in self.reading.roles.items() if column in columns), "ignore")

    def mapping_with(self, roles: Mapping[str, str]) -> Mapping[str, Sequence[str]]:
        """The mapping that gives columns these `roles`.

        Once any role is changed or confirmed, every column's is stated, so that nothing else shifts. In a join or a
        half of one only the changed roles are, since each of its tables may have its own id and time.
        """
        changed = {column: role for column, role in roles.items() if role != self.role_of(column)}
        if not changed and not self.reading.asks("mapping"):
            return self.corrections.mapping
        mapping = _with_roles(self.reading.roles, changed)
        is_whole = ColumnRole.VARIANT in mapping and mapping.keys() & OUTCOME_ROLES
        if self.reading.joins:
            grown = {role: mapping[role] for role in changed.values() if role in REPEATABLE and role != "ignore"}
            return _with_roles(self.corrections.mapping, changed) | grown
        if ColumnRole.USER in mapping and not (is_whole or self.has_counts):
            return _with_roles(self.corrections.mapping, changed)
        used = {name for role, names in mapping.items() if role != "ignore" for name in names}
        return mapping | {"ignore": [column for column in self.header if column not in used]}


class Uploads:
    """What one visitor has uploaded. Neither an unsaved file nor its analysis is ever held anywhere else."""

    def __init__(self) -> None:
        self.refused: list[Upload] = []  # the files of the last batch in which there was no table at all
        self.saved: dict[int, Upload] = {}  # by import, the last batch's, which can be read again in this visit
        self.batch_at = 0.0  # when the last batch came, in seconds since 1970
        self.unchecked: set[str] = set()  # the names of those whose reading the visitor has not yet looked over
        self.corrections: dict[Header, Corrections] = {}  # the last that were made for each header
        self._unsaved: list[Upload] = []
        self._forget_analysis()

    def __iter__(self) -> Iterator[Upload]:
        """The unsaved ones, oldest first."""
        return iter(self._unsaved)

    def __len__(self) -> int:
        return len(self._unsaved)

    def add(self, upload: Upload, batch: Sequence[Upload] = ()) -> Upload:
        """Hold an `upload`, or the one that it makes with an earlier file. `batch` has those that came with it."""
        upload = self._joined(upload, batch)
        # A file that could not be used gives way to its mended copy.
        kept = (each for each in self if each.has_counts or each.name != upload.name or each in batch)
        self._unsaved = [*kept, upload]
        return upload

    def put_in_order(self, batch: Sequence[Upload]) -> list[Upload]:
        """The held ones of a `batch`, which now come last, with each before any later export of the same tests."""
        ordered: list[Upload] = []
        for upload in (each for each in self if each in batch):
            later = (at for at, other in enumerate(ordered) if _is_earlier(upload, other))
            ordered.insert(next(later, len(ordered)), upload)
        self._unsaved = [*(each for each in self if each not in batch), *ordered]
        return ordered

    def swap(self, old: Upload, new: Upload) -> None:
        self._unsaved = [new if each is old else each for each in self] if old in self._unsaved else [*self, new]

    def remove(self, upload: Upload) -> None:
        self._unsaved = [each for each in self if each is not upload]
        self._forget_analysis()

    def _forget_analysis(self) -> None:
        self.boards, self.previews = Boards(limit=1), Cache[Any]()

    def _joined(self, upload: Upload, batch: Sequence[Upload]) -> Upload:
        """A file of one variant or one day is read together with the upload that it completes."""
        for other in reversed(self._unsaved):
            if _columns(other) != _columns(upload) or other.corrects or set(other.file_names) == set(upload.file_names):
                continue
            adds_a_variant = _adds_a_variant(upload, other, same_batch=other in batch)
            if adds_a_variant or (other in batch and _adds_a_day(upload, other)):
                files = dict(other.files() + upload.files())
                first, *others = files
                name = " + ".join(files) if adds_a_variant else f"{first} and {len(others)} more"
                both = Upload.read(name, list(files.items()), other.corrections, upload.forms)
                if not (upload.reading.half and _has_the_same_people_twice(both)):
                    self.remove(other)
                    return replace(both, same=other.same)
        return upload


def fingerprint(texts: Iterable[str]) -> str:
    """The store keeps these, so the recipe must not change."""
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()


def _with_roles(mapping: Mapping[str, Sequence[str]], roles: Mapping[str, str]) -> dict[str, list[str]]:
    changed = {role: [name for name in names if name not in roles] for role, names in mapping.items()}
    for column, role in roles.items():
        changed.setdefault(role, []).append(column)
    return {role: names for role, names in changed.items() if names}


def _columns(upload: Upload) -> set[str]:
    """Those in use, however they are spelt and ordered."""
    return {normal(name) for name in upload.header if upload.role_of(name) != "ignore"}


def _adds_a_variant(new: Upload, old: Upload, *, same_batch: bool) -> bool:
    is_waiting = old.reading.one_variant and (same_batch or not old.has_counts)
    return is_waiting and new.reading.one_variant and not new.has_counts


def _has_the_same_people_twice(upload: Upload) -> bool:
    """Then its files are no variants, but tables of events such as orders and refunds."""
    people = upload.counts.table.groupby("variant")[["crossovers", "visitors"]].sum()
    return bool((people["crossovers"] > people["visitors"]).any())


def _adds_a_day(new: Upload, old: Upload) -> bool:
    same_experiment = new.counts.table["experiment"].isin(old.counts.table["experiment"]).any()
    return new.reading.one_day and (same_experiment or old.reading.asks("rows"))


def _is_earlier(one: Upload, other: Upload) -> bool:
    """It ends on an earlier day, or else has far less traffic. A file manager lists "a (1)" before "a"."""
    if not (one.has_counts and other.has_counts):
        return False
    both = one.progress.join(other.progress.add_suffix("_other"), how="inner")
    if days := (both["end"] - both["end_other"]).sum():
        return days < 0
    return both["size"].sum() < (1 - SHRINKAGE) * both["size_other"].sum()
