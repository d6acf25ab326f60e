"""Data files, saved data and live sources, held once for all visitors. Every way in checks the visitor's rights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..domain.counts import Counts
from ..reading import combine, read
from .access import Visitor
from .board import Boards
from .cache import Cache
from .config import Source
from .definitions import Names
from .errors import TeamError
from .feed import Feed, Fetched
from .files import DataFile, data_files
from .live import fetch
from .saved import Content, Saved, as_before, only, together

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
        self._saved = Feed(self._read_store, every=5, limit=30)
        self._live = {
            source.name: Feed(partial(fetch, source), every=source.refresh_minutes * 60, limit=source.timeout_seconds)
            for source in sources
        }
        self._files: Cache[Counts] = Cache()
        self._counts: Cache[Counts] = Cache()
        self._names: Cache[Names] = Cache()
        self._previous: Cache[Counts | None] = Cache()

    @property
    def is_local(self) -> bool:
        """Whether it saves to a file on its owner's computer."""
        return isinstance(self.database, Path)

    def counts(self, who: Visitor) -> Counts:
        """Files, then saved data, then live sources, the later replacing the earlier. One object until they change."""
        live = [fetched.value for fetched in self.live(who).values() if fetched.value]
        files, counts = self.files(who)
        contents = [data_set.content for data_set in self.saved(who).data_sets.values()]

        def combined() -> Counts:
            newer = self._newer_files(files, counts, contents)
            return combine([together([Content({0: counts}), *newer, *contents]), *live])

        return self._counts.get((counts, *contents, *(part.digest for part in live)), combined)

    def names(self, who: Visitor) -> Names:
        counts = self.counts(who)
        return self._names.get(counts, lambda: Names(counts))

    def previous(self, who: Visitor) -> Counts | None:
        """Each saved data set as it was before its newest file. Corrections to that file do not move this."""
        data_sets = self.saved(who).data_sets.values()

        def combined() -> Counts | None:
            before = as_before(data_sets)
            splits = [Content(splits=data_set.content.splits) for data_set in data_sets]
            return together([*before, *splits]) if before else None

        return self._previous.get(tuple(data_set.content for data_set in data_sets), combined)

    def files(self, who: Visitor) -> tuple[tuple[DataFile, ...], Counts]:
        """The data files, and what they hold."""
        who.must_view()
        files = data_files(self._paths, skip=self._skip)
        return files, self._files.get(files, lambda: read(*(file.path for file in files)) if files else Counts())

    def store_status(self, who: Visitor) -> Fetched[Saved]:
        """What is saved, when that was read, and why the store cannot be reached if it cannot."""
        who.must_view()
        return self._saved.get() if self.database else Fetched(NOTHING)

    def saved(self, who: Visitor) -> Saved:
        return self.store_status(who).value or NOTHING

    def live(self, who: Visitor) -> dict[str, Fetched[Counts]]:
        who.must_view()
        for feed in self._live.values():  # start them all before waiting for any
            feed.poll()
        return {name: feed.get() for name, feed in self._live.items()}

    def updating(self, who: Visitor) -> list[str]:
        """The live sources that show old figures while new ones are on their way."""
        who.must_view()
        return [name for name, feed in self._live.items() if not feed.poll().error and feed.overdue]

    def refresh(self, who: Visitor, name: str) -> Fetched[Counts]:
        """A query can cost money, so those who only view share one refresh a minute."""
        who.must_view()
        return self._live[name].refresh(at_most_every=0 if who.may_edit else 60)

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

    def _read_store(self) -> Saved:
        if self.is_local and not Path(self.database).exists():
            return NOTHING
        return self._store.read()

    def _newer_files(self, files: Sequence[DataFile], counts: Counts, contents: Sequence[Content]) -> list[Content]:
        """Locally a file beats an upload made before it changed. A host's file dates only tell when it last started."""
        saved = {name for content in contents for name in content.experiments}
        contested = saved.intersection(counts.table["experiment"].unique())
        if not (self.is_local and contested):
            return []
        return [Content({file.modified_ns // 1000: only(read(file.path), contested)}) for file in files]
