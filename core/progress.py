"""How far a long piece of work has come, for whoever is waiting for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], object]  # is told what is being done, and the share of it that is done

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watched(listener: Listener) -> Iterator[None]:
    """Tell the `listener` of all progress that this thread reports meanwhile."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(work: str, share: float) -> None:
    if listener := _listener.get():
        listener(work, share)
