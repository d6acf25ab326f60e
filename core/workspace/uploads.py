"""A visitor's own files: how each was read, and how a new one takes its place among the others."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self
from uuid import uuid4

import pyarrow as pa

from ..domain.counts import Counts
from ..reading import Corrections, Reading, combine, examine
from ..reading.cells.text import unique_names
from .board import Boards
from .cache import Cache

File = tuple[str, bytes]
Header = tuple[str, ...]

# What an earlier file's corrections pass on. Its experiments may have ended without the next file's having done so.
ALWAYS_REUSED = ("mapping", "control", "split", "goal")
REUSED_IF_ASKED = (
    "rows",
    "decimal",
    "dates",
    "blank_segment",
)  # what a file shows plainly beats an answer given for another


class _Compressed(NamedTuple):
    data: bytes
    size: int


@dataclass(frozen=True, eq=False)
class Upload:
    """One file, or several that are read together. They are kept, compressed, so that they can be read again."""

    name: str
    reading: Reading
    corrections: Corrections
    compressed: dict[str, _Compressed] = field(repr=False)
    reused: bool = False  # the corrections were made for an earlier file
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def read(cls, name: str, files: Sequence[File], corrections: Corrections) -> Self:
        reading = examine(files, corrections)
        worth_keeping = files if reading.header else []
        compressed = {
            file: _Compressed(pa.compress(data, "zstd", asbytes=True), len(data)) for file, data in worth_keeping
        }
        return cls(name, reading, corrections, compressed)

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
        return list(self.compressed)

    @cached_property
    def source(self) -> str:
        """A fingerprint of the files' content."""
        return fingerprint(hashlib.sha256(data).hexdigest() for _, data in self.files())

    def files(self) -> list[File]:
        return [
            (name, pa.decompress(data, size, "zstd", asbytes=True)) for name, (data, size) in self.compressed.items()
        ]

    def role_of(self, column: str) -> str:
        return next((role for role, columns in self.reading.roles.items() if column in columns), "ignore")

    def mapping_with(self, roles: Mapping[str, str]) -> Mapping[str, Sequence[str]]:
        """The mapping that gives columns these `roles`.

        Once any role is changed or confirmed, every column's is stated, so that nothing else shifts.
        """
        changed = {column: role for column, role in roles.items() if role != self.role_of(column)}
        if not changed and not self.reading.asks("mapping"):
            return self.corrections.mapping
        mapping = {role: [name for name in names if name not in changed] for role, names in self.reading.roles.items()}
        for column, role in changed.items():
            mapping.setdefault(role, []).append(column)
        used = {name for role, names in mapping.items() if role != "ignore" for name in names}
        return mapping | {"ignore": [column for column in self.header if column not in used]}


class Uploads:
    """One visitor's uploads, oldest first. Neither they nor their analysis are ever held anywhere else."""

    def __init__(self) -> None:
        self.refused: list[Upload] = []  # the files of the last batch in which there was no table at all
        self.saved: dict[str, Upload] = {}  # by name, the last one that this visitor saved
        self.boards = Boards(limit=1)
        self._held: list[Upload] = []
        self._corrections: dict[Header, Corrections] = {}
        self._all: Cache[Counts] = Cache()
        self._over_shared: Cache[Counts] = Cache()

    def __iter__(self) -> Iterator[Upload]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)

    def is_saved(self, upload: Upload) -> bool:
        return self.saved.get(upload.name) is upload

    def counts(self) -> Counts:
        """All of them as one, a later one replacing an earlier one's figures."""
        return self._all.get(tuple(self), lambda: combine([upload.counts for upload in self]))

    def laid_over(self, shared: Counts, chosen: Sequence[Upload]) -> Counts:
        """The `chosen` uploads as one, replacing what `shared` has of the same experiments."""

        def make() -> Counts:
            return combine([shared, combine([upload.counts for upload in chosen])])

        return self._over_shared.get((shared, *chosen), make)

    def add(self, files: Iterable[File], remembered: Callable[[Header], Corrections | None]) -> list[Upload]:
        """Read a batch of files, and return the uploads that it made.

        Args:
            files: Each one's name and content.
            remembered: Gives the corrections last saved for a header, for which this visitor has made none.
        """
        self.refused = []
        before = list(self)
        for file in files:
            upload = Upload.read(file[0], [file], Corrections())
            if not upload.header:
                self.refused.append(upload)
                continue
            if earlier := self._corrections.get(upload.header) or remembered(upload.header):
                upload = _read_like(earlier, upload)
            self._place(self._joined(upload, before))
        return [upload for upload in self if upload not in before]

    def correct(self, upload: Upload, corrections: Corrections) -> Upload:
        """Read an `upload` again. Later files with its header get these `corrections` too."""
        corrected = Upload.read(upload.name, upload.files(), corrections)
        self._swap(upload, corrected)
        self._corrections[corrected.header] = corrections
        return corrected

    def remove(self, name: str) -> None:
        self._held = [upload for upload in self if upload.name != name]
        self.saved.pop(name, None)
        self.boards, self._all, self._over_shared = Boards(limit=1), Cache(), Cache()

    def unused_name(self, name: str) -> str:
        return unique_names([*(upload.name for upload in self), name])[-1]

    def _swap(self, old: Upload, new: Upload) -> None:
        self._held = [new if upload is old else upload for upload in self]

    def _joined(self, upload: Upload, before: Sequence[Upload]) -> Upload:
        """A file of one variant or one day is read together with the upload that it completes."""
        for other in reversed(self._held):
            if other.header != upload.header or set(other.file_names) == set(upload.file_names):
                continue
            adds_a_variant = _adds_a_variant(upload, other, same_batch=other not in before)
            if adds_a_variant or _adds_a_day(upload, other):
                files = dict(other.files() + upload.files())
                name = " + ".join(files) if adds_a_variant else other.name
                self._held = [each for each in self if each is not other]
                return Upload.read(name, list(files.items()), other.corrections)
        return upload

    def _place(self, upload: Upload) -> None:
        """A file replaces one of the same name only if no figures are lost by it. Otherwise one is renamed."""
        old = next((each for each in self if each.name == upload.name), None)
        if old and old.has_counts:
            spare_name = self.unused_name(upload.name)
            if not upload.has_counts:
                upload = replace(upload, name=spare_name)
            elif not (self.is_saved(old) or _covers(upload, old)):
                self._swap(old, replace(old, name=spare_name))
        self._held = [*(each for each in self if each.name != upload.name), upload]


def fingerprint(texts: Iterable[str]) -> str:
    """The store keeps these, so the recipe must not change."""
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()


def _read_like(earlier: Corrections, upload: Upload) -> Upload:
    """Reuse an earlier file's corrections. Answering one question can raise the next, so it may take a few reads."""
    wanted = Corrections().updated({name: getattr(earlier, name) for name in ALWAYS_REUSED})
    answers = {name: getattr(earlier, name) for name in REUSED_IF_ASKED if getattr(earlier, name)}
    while True:
        wanted = wanted.updated({name: answer for name, answer in answers.items() if upload.reading.asks(name)})
        if wanted == upload.corrections:
            return upload
        upload = replace(Upload.read(upload.name, upload.files(), wanted), reused=True)


def _adds_a_variant(new: Upload, old: Upload, *, same_batch: bool) -> bool:
    is_waiting = old.reading.one_variant and (same_batch or not old.has_counts)
    return is_waiting and new.reading.one_variant and not new.has_counts


def _adds_a_day(new: Upload, old: Upload) -> bool:
    same_experiment = new.counts.table["experiment"].isin(old.counts.table["experiment"]).any()
    return new.reading.one_day and (same_experiment or old.reading.asks("rows"))


def _covers(new: Upload, old: Upload) -> bool:
    return len(combine([old.counts, new.counts]).table) == len(new.counts.table)
