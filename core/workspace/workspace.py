"""Data files, saved data and live sources, held once for all visitors. Every way in checks the visitor's rights."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..domain.counts import Counts
from ..domain.forms import forms_to_count
from ..domain.settings import Settings
from ..meaning.statements import fold
from ..reading import Corrections, combine, examine
from ..reading.apart import examine_apart
from .access import Visitor
from .board import Boards
from .cache import Cache
from .config import Source
from .definitions import Layers, Names
from .errors import TeamError
from .feed import Feed, Fetched
from .files import DataFile, data_files
from .ledger.ledger import Ledger
from .live import fetch
from .recounting import Forms, lacks_any
from .saved import Saved
from .watch.baselines import Baseline

if TYPE_CHECKING:
    from .store import Store

NOTHING = Saved()
SHARED_BOARDS = 6


class Workspace:
    """What a team shares.

    Args:
        paths: Data files, and folders of them.
        database: An address, or the path of a local app's own file, which is made at the first save.
        sources: The live sources.
        skip: A folder among `paths` that is not to be read.
    """

    def __init__(
        self,
        paths: Sequence[Path] = (),
        database: str | Path = "",
        sources: Sequence[Source] = (),
        *,
        skip: Path | None = None,
    ) -> None:
        self.database = database
        self.boards = Boards(SHARED_BOARDS)  # of shared data only
        self._paths, self._skip = paths, skip
        self._saved = Feed(self._read_store, every=5, limit=120)
        self._live = {
            source.name: Feed(
                partial(self._fetch, source), every=source.refresh_minutes * 60, limit=source.timeout_seconds
            )
            for source in sources
        }
        self._deployed, self._live_forms = Settings(), Forms()
        self._forms: Cache[Forms] = Cache()
        self._files: Cache[Counts] = Cache()
        self._counts: Cache[Counts] = Cache()
        self._earlier: Cache[Counts] = Cache()
        self._baselines: dict[str, Baseline] = {}
        self._names: Cache[Names] = Cache()

    @property
    def is_local(self) -> bool:
        """Whether it saves to a file on its owner's computer."""
        return isinstance(self.database, Path)

    def follow(self, deployed: Settings) -> None:
        """Count people with the caps and windows of this settings file, besides those that are saved."""
        if deployed is not self._deployed:
            self._deployed, self._forms = deployed, Cache()

    def forms(self, who: Visitor) -> Forms:
        """The team's caps and windows. A visitor's link adds none, since it could then run costly queries."""
        saved = self.saved(who)
        layers = Layers(self._deployed, saved.definitions)
        return self._forms.get(saved, lambda: forms_to_count(layers.deployed) | forms_to_count(layers.team))

    def counts(self, who: Visitor) -> Counts:
        """Files, then saved data, then live sources, the later replacing the earlier. One object until they change."""
        ledger = self.saved(who).ledger
        return self._shown(
            who, self._counts, ledger, ledger.counts, [fetched.value for fetched in self.live(who).values()]
        )

    def earlier_counts(self, who: Visitor) -> Counts:
        """The same before the last import, unless it is the only one, and with the live sources of about a week ago."""
        ledger, live = (
            self.saved(who).ledger,
            [self._baselines[name].counts for name in self.live(who) if name in self._baselines],
        )
        if ledger.previous is None and not live:
            return self.counts(who)
        return self._shown(who, self._earlier, ledger, ledger.previous or ledger.counts, live)

    def names(self, who: Visitor) -> Names:
        counts = self.counts(who)
        return self._names.get(counts, lambda: Names(counts))

    def files(self, who: Visitor) -> tuple[tuple[DataFile, ...], Counts]:
        """The data files, and what they hold."""
        who.must_view()
        files = data_files(self._paths, skip=self._skip)
        paths, forms = [file.path for file in files], self.forms(who) if files else Forms()
        return files, self._files.get(
            (files, forms), lambda: examine(paths, Corrections(), forms).counts if files else Counts()
        )

    def store_status(self, who: Visitor) -> Fetched[Saved]:
        """What is saved, when that was read, and why the store cannot be reached if it cannot."""
        who.must_view()
        return self._saved.get() if self.database else Fetched(NOTHING)

    def saved(self, who: Visitor) -> Saved:
        return self.store_status(who).value or NOTHING

    def live(self, who: Visitor) -> dict[str, Fetched[Counts]]:
        self._poll(who)  # start them all before waiting for any
        found = {name: feed.get() for name, feed in self._live.items()}
        for name, fetched in found.items():
            if fetched.value and fetched.at:
                baseline = self._baselines.get(name) or Baseline(fetched.value, fetched.at)
                self._baselines[name] = baseline.after(fetched.value, fetched.at)
        return found

    def updating(self, who: Visitor) -> list[str]:
        """The live sources that show old figures while new ones are on their way."""
        self._poll(who)
        return [name for name, feed in self._live.items() if not feed.poll().error and feed.overdue]

    def refresh(self, who: Visitor, name: str) -> Fetched[Counts]:
        """A query can cost money, so those who only view share one refresh a minute."""
        self._follow_forms(who)
        return self._live[name].refresh(at_most_every=0 if who.may_edit else 60)

    def store(self, who: Visitor) -> "Store":
        """For reading one import's counts or files."""
        who.must_view()
        return self._store

    @contextmanager
    def writing(self) -> Iterator["Store"]:
        """The store, whose writes check rights themselves. What they change shows as soon as the block ends."""
        if not self.database:
            raise TeamError("This app has no database to save to.")
        try:
            yield self._store
        finally:
            self._saved.refresh()

    @cached_property
    def _store(self) -> "Store":
        from .store import Store  # SQLAlchemy is slow to import

        return Store(self.database)

    def _shown(
        self, who: Visitor, cache: Cache[Counts], ledger: Ledger, saved: Counts, live: Sequence[Counts | None]
    ) -> Counts:
        (files, counts), read = self.files(who), [part for part in live if part]

        def combined() -> Counts:
            return without(
                combine([counts, saved, *self._newer_files(who, files, counts, ledger), *read]), ledger.archived
            )

        return cache.get((counts, ledger, *(part.digest for part in read)), combined)

    def _poll(self, who: Visitor) -> None:
        self._follow_forms(who)
        for feed in self._live.values():
            feed.poll()

    def _follow_forms(self, who: Visitor) -> None:
        who.must_view()
        if self._live and (forms := self.forms(who)) != self._live_forms:
            added, self._live_forms = forms - self._live_forms, forms
            for feed in self._live.values() if added else ():
                feed.outdate(partial(lacks_any, forms=added))

    def _fetch(self, source: Source) -> Counts:
        return fetch(source, self._live_forms)

    def _read_store(self) -> Saved:
        if self.is_local and not Path(self.database).exists():
            return NOTHING
        return self._store.read()

    def _newer_files(self, who: Visitor, files: Sequence[DataFile], counts: Counts, ledger: Ledger) -> Iterator[Counts]:
        """Locally a file beats an import made before it changed. A host's file dates only tell when it last started."""
        if not self.is_local:
            return
        saved = filter(None, map(ledger.named, counts.table["experiment"].unique()))
        imported = {each.name: last.at for each in saved if (last := ledger.last_import_of.get(each.id))}

        def older_than(*some: DataFile) -> list[str]:
            changed = max((file.modified_ns for file in some), default=0) / 1e9
            return [name for name, at in imported.items() if at.timestamp() < changed]

        if not older_than(*files):
            return
        files = sorted(files, key=lambda file: file.modified_ns)
        for positions, reading in examine_apart([file.path for file in files], Corrections(), self.forms(who)):
            yield only(reading.counts, older_than(*(files[at] for at in positions)))


def only(counts: Counts, names: Iterable[str]) -> Counts:
    return Counts(counts.table[_among(counts.table, names)].reset_index(drop=True))


def without(counts: Counts, names: Sequence[str]) -> Counts:
    if not names:
        return counts
    table, problems = (rows[~_among(rows, names)].reset_index(drop=True) for rows in (counts.table, counts.problems))
    return Counts(table, problems, counts.notes)


def _among(rows: pd.DataFrame, names: Iterable[str]) -> pd.Series:
    wanted = set(map(fold, names))
    return rows["experiment"].isin([name for name in rows["experiment"].dropna().unique() if fold(name) in wanted])
