"""Data files, saved data and live sources, held once for all visitors. Every way in checks the visitor's rights."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

from ..domain.counts import Counts
from ..reading import combine, read
from .access import Visitor
from .config import Source
from .errors import TeamError
from .feed import Feed, Reading
from .files import DataFile, data_files
from .live import fetch
from .saved import Content, Saved, as_before, only, together

if TYPE_CHECKING:
    from .store import Store

T = TypeVar("T")
NOTHING = Saved()


class Workspace:
    """`database` is an address, or the path of a local app's own file, which is made at the first save."""

    def __init__(
        self,
        paths: Sequence[Path] = (),
        database: str | Path = "",
        sources: Sequence[Source] = (),
        *,
        skip: Path | None = None,
    ) -> None:
        self.database = database
        self._paths, self._skip = paths, skip
        self._store: Store | None = None
        self._saved = Feed(self._read_store, every=5, limit=30)
        self._live = {
            source.name: Feed(partial(fetch, source), every=source.refresh_minutes * 60, limit=source.timeout_seconds)
            for source in sources
        }
        self._memos: dict[str, tuple[Hashable, Any]] = {}
        self._lock = RLock()

    def counts(self, who: Visitor) -> Counts:
        """Files, then saved data, then live sources, the later replacing the earlier. One object until they change."""
        live = [reading.value for reading in self.live(who).values() if reading.value]
        files, counts = self.files(who)
        contents = [data_set.content for data_set in self.saved(who).data_sets.values()]

        def combined() -> Counts:
            newer = self._newer_files(files, counts, contents)
            return combine([together([Content({0: counts}), *newer, *contents]), *live])

        return self._memo("counts", (counts, *contents, *(part.digest for part in live)), combined)

    def previous(self, who: Visitor) -> Counts | None:
        data_sets = self.saved(who).data_sets.values()

        def combined() -> Counts | None:
            before = as_before(data_sets)
            return together([*before, *(Content(splits=one.content.splits) for one in data_sets)]) if before else None

        return self._memo("previous", tuple(one.content for one in data_sets), combined)

    def files(self, who: Visitor) -> tuple[tuple[DataFile, ...], Counts]:
        who.must_view()
        files = data_files(self._paths, skip=self._skip)
        return files, self._memo("files", files, lambda: read(*(file.path for file in files)) if files else Counts())

    def store_reading(self, who: Visitor) -> Reading[Saved]:
        who.must_view()
        return self._saved.get() if self.database else Reading(NOTHING)

    def saved(self, who: Visitor) -> Saved:
        return self.store_reading(who).value or NOTHING

    def live(self, who: Visitor) -> dict[str, Reading[Counts]]:
        who.must_view()
        for feed in self._live.values():  # start them all before waiting for any
            feed.poll()
        return {name: feed.get() for name, feed in self._live.items()}

    def updating(self, who: Visitor) -> list[str]:
        """The live sources that show old figures while new ones are on their way."""
        who.must_view()
        return [name for name, feed in self._live.items() if not feed.poll().error and feed.overdue]

    def refresh(self, who: Visitor, name: str) -> Reading[Counts]:
        """A query can cost money, so those who only view share one refresh a minute."""
        who.must_view()
        return self._live[name].refresh(at_most_every=0 if who.may_edit else 60)

    @contextmanager
    def writing(self) -> Iterator["Store"]:
        """The store, whose writes check rights themselves. What they change shows as soon as the block ends."""
        if not self.database:
            raise TeamError("This app has no database to save to.")
        try:
            yield self._open()
        finally:
            self._saved.refresh()

    def _open(self) -> "Store":
        from .store import Store  # SQLAlchemy is slow to import

        self._store = self._store or Store(self.database)
        return self._store

    def _read_store(self) -> Saved:
        return NOTHING if isinstance(self.database, Path) and not self.database.exists() else self._open().read()

    def _newer_files(self, files: Sequence[DataFile], counts: Counts, contents: Sequence[Content]) -> list[Content]:
        """Locally a file beats an upload made before it changed. A host's file dates only tell when it last started."""
        if not isinstance(self.database, Path):
            return []
        contested = set(counts.table["experiment"].unique()) & {name for one in contents for name in one.experiments}
        return [Content({file.modified_ns // 1000: only(read(file.path), contested)}) for file in files if contested]

    def _memo(self, name: str, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._memos or self._memos[name][0] != key:
                self._memos[name] = (key, make())
            return self._memos[name][1]
