"""Definitions in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..domain.metric import Role
from ..domain.split import ANY_SPLIT
from ..wording import percent, quoted

CHOICES: dict[str, dict[Any, str]] = {
    "role": {Role.PRIMARY: "{} decides", Role.GUARDRAIL: "{} is a guardrail", Role.SECONDARY: "{} is only watched"},
    "repeats": {True: "one person can count more than once in {}", False: "each person counts once in {}"},
    "returning": {True: "the same people come back in {}", False: "each day's people are new in {}"},
}
NOUNS = {"goal": "direction", "primary": "deciding metric", "repeats": "answer on repeats"}
NOUNS |= {"returning": "answer on returning people", "metrics": "metrics of its own"}


def described(patch: Mapping[str, Any]) -> list[str]:
    """A phrase for each thing that a merge patch of definitions says."""
    phrases = list(_of_metrics(patch.get("metrics", {})))
    for name, change in patch.get("experiments", {}).items():
        phrases += [f"{phrase} in {quoted(name)}" for phrase in _of_experiment(change)]
    return phrases


def split_text(split: str | Mapping[str, float | None]) -> str:
    if isinstance(split, str):
        return split
    return "/".join(f"{share:.4g}" for share in split.values() if share is not None)


def _of_metrics(changes: Mapping[str, Any]) -> Iterator[str]:
    for name, change in changes.items():
        metric = quoted(name)
        for field, value in (change or {"definition": None}).items():
            if value is None:
                yield f"no {NOUNS.get(field, field)} for {metric}"
            elif field == "goal":
                yield f"{value} is better for {metric}"
            elif field == "margin":
                yield f"a margin of {percent(value)} for {metric}"
            elif field in CHOICES:
                yield CHOICES[field][value].format(metric)
            else:
                yield f"{field.replace('_', ' ')} {value} for {metric}"


def _of_experiment(change: Mapping[str, Any] | None) -> Iterator[str]:
    for field, value in (change or {"definitions": None}).items():
        if value is None:
            yield f"no {NOUNS.get(field, field)} set"
        elif field == "metrics":
            yield from _of_metrics(value)
        elif field == "primary":
            yield f"{quoted(value)} decides"
        elif field == "control":
            yield f"{quoted(value)} is the control"
        elif field == "split":
            yield "no split was planned" if value == ANY_SPLIT else f"a split of {split_text(value)} was planned"
        else:
            yield f"its own {field.replace('_', ' ')}"
