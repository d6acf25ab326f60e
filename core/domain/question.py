"""What Betaboard asks where a guess would matter."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Answer:
    """`changes` are the corrections, or the settings, that say so."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Question:
    """One plain question. Logic goes by its `cause`, a code. One without `answers` needs a form."""

    cause: str
    text: str
    detail: str = ""
    answers: tuple[Answer, ...] = ()
