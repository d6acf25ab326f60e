"""Something slow or unreliable, read in the background and shared by all visitors."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from threading import Lock, Thread
from typing import Generic, TypeVar

from .errors import TeamError, log

T = TypeVar("T")

GRACE = 60  # seconds past its time for which a value is served without remark, and before the first retry
PATIENCE = 3  # seconds that visitors wait for a newer value when there is an old one to show


@dataclass(frozen=True)
class Fetched(Generic[T]):
    """The last good value, when it was read, and why the latest try failed if it did."""

    value: T | None = None
    at: datetime | None = None
    error: str = ""

    @property
    def age(self) -> float:
        return (datetime.now(UTC) - self.at).total_seconds() if self.at else math.inf


class Feed(Generic[T]):
    """Calls `fetch` when someone looks and `every` seconds have passed, and gives up on it after `limit` seconds."""

    def __init__(self, fetch: Callable[[], T], *, every: float, limit: float) -> None:
        self._fetch, self._every, self._limit = fetch, every, limit
        self._latest: Fetched[T] = Fetched()
        self._lock = Lock()
        self._thread: Thread | None = None
        self._started = self._finished = self._asked = -math.inf
        self._attempt = self._failures = 0
        self._is_outdated = False

    @property
    def busy(self) -> bool:
        return self._thread is not None

    @property
    def overdue(self) -> bool:
        return self._is_outdated or self._latest.age > self._every + GRACE

    def poll(self) -> Fetched[T]:
        """What was last fetched, without waiting. Starts the next fetch if it is due."""
        with self._lock:
            now = time.monotonic()
            if self.busy and now >= self._started + self._limit:
                self._finish(replace(self._latest, error=f"It did not answer within {self._limit:g} seconds."))
            pause = min(self._every, GRACE * 2 ** min(self._failures - 1, 20)) if self._failures else self._every
            if not self.busy and now >= self._finished + pause:
                self._start()
            return self._latest

    def get(self) -> Fetched[T]:
        """The same, after waiting for the first fetch, or briefly for one that is overdue. Never waits on a retry."""
        fetched = self.poll()
        if fetched.error or not self.overdue:
            return fetched
        return self._wait(PATIENCE if fetched.at else self._limit)

    def refresh(self, *, at_most_every: float = 0) -> Fetched[T]:
        """Read now and wait. A read that is already under way may have begun too early, so it is dropped."""
        with self._lock:
            if time.monotonic() >= self._asked + at_most_every:
                self._asked = time.monotonic()
                self._start()
        return self._wait(self._limit)

    def outdate(self, if_it: Callable[[T], bool]) -> None:
        """Start again without waiting, since `fetch` now asks for more: if it is under way, or `if_it` says so."""
        with self._lock:
            if self.busy or (self._latest.value is not None and if_it(self._latest.value)):
                self._is_outdated = True
                self._start()

    def _wait(self, seconds: float) -> Fetched[T]:
        deadline = self._started + min(seconds, self._limit)
        while (thread := self._thread) and (left := deadline - time.monotonic()) > 0:
            thread.join(left)
        return self.poll()

    def _start(self) -> None:
        self._attempt += 1
        self._started = time.monotonic()
        thread = Thread(target=self._run, args=(self._attempt,), daemon=True)
        thread.start()
        self._thread = thread

    def _run(self, attempt: int) -> None:
        try:
            fetched = Fetched(self._fetch(), datetime.now(UTC))
        except TeamError as error:
            fetched = replace(self._latest, error=str(error))
        except Exception as error:
            log.warning("Reading failed with %s", type(error).__name__)  # its words could hold a password
            fetched = replace(self._latest, error="It could not be read.")
        with self._lock:
            if attempt == self._attempt:
                self._finish(fetched)

    def _finish(self, fetched: Fetched[T]) -> None:
        self._latest, self._thread, self._finished = fetched, None, time.monotonic()
        self._is_outdated = False
        self._attempt += 1
        self._failures = self._failures + 1 if fetched.error else 0
