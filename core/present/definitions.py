"""Definitions in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..domain.forms import USUAL_CAP
from ..domain.metric import Goal, Role, Source
from ..domain.split import ANY_SPLIT
from ..wording import listed, percent, plural, quoted


class Field(NamedTuple):
    """What a form says of one field of a definition."""

    label: str
    meaning: str = ""
    choices: Mapping[Any, str] = {}


FIELDS = {
    "role": Field("Role", choices={role: role.title() for role in Role}),
    "goal": Field("Better is", choices={goal: goal.title() for goal in Goal}),
    "margin": Field(
        "Margin",
        "For a guardrail: the loss that you can live with, such as 2%. A winner waits until it is shown to be within "
        "it. With none, any likely loss holds a winner back.",
    ),
    "repeats": Field(
        "One person counts",
        "Whether one person can click, order or visit several times in these totals. If so, the odds are less sure.",
        {False: "Once at most", True: "More than once"},
    ),
    "returning": Field(
        "Each day's people",
        "Whether the same people are counted again on other days.",
        {False: "Are new", True: "Come back"},
    ),
    "worth": Field(
        "Worth of one",
        "The money that one unit brings, such as 40 for a purchase, or costs where lower is better. 1 for an amount of "
        "money. It gives each variant a yearly value.",
    ),
    "of": Field("Sum of", "An event stands for how many times it happened."),
    "per": Field("Divided by"),
    "cap": Field(
        "Cap",
        "Limits what one person can add, the same in every variant, so that a few large values cannot decide.",
        {1: "No cap"} | {cap: f"Top {percent(1 - cap)}" for cap in (0.999, USUAL_CAP, 0.95)},
    ),
    "window_days": Field(
        "Window in days", "Only each person's first days count. People whose window is still open are left out."
    ),
    "adjust": Field(
        "History",
        "Allows for what people did before the test, which narrows the ranges.",
        {True: "Used", False: "Not used"},
    ),
    "currency": Field("Currency", "A code or a symbol, such as EUR or $. Nothing is converted."),
    "planned_days": Field(
        "Length in days",
        "It gets a final call on its last day. Set in its first week, a length lowers the bar to about 98% by then.",
    ),
    "bar": Field(
        "Its own bar", "How sure a winner must be, on the last day if it has a length. Lower means more false winners."
    ),
    "own_margin": Field(
        "Not worse than",
        "For a change that need not win, such as a migration: the loss that you can live with, such as 1%.",
    ),
    "hypothesis": Field("Hypothesis"),
    "owner": Field("Owner"),
    "tags": Field("Tags"),
    "link": Field("Link"),
    "primary": Field("Deciding metric"),
    "control": Field("Control"),
    "split": Field(
        "Planned split",
        "A share for each variant, the control's first, such as 90/10. Write any if traffic followed no plan.",
    ),
}
SOURCES: dict[str, str] = {
    Source.GUESS: "guess",
    Source.FILE: "in file",
    Source.METRIC: "on Metrics",
    Source.EXPERIMENT: "set here",
    Source.WHAT_IF: "in Settings",
}
PHRASES: dict[str, dict[Any, str]] = {
    "role": {Role.PRIMARY: "{} decides", Role.GUARDRAIL: "{} is a guardrail", Role.SECONDARY: "{} is only watched"},
    "repeats": {True: "one person can count more than once in {}", False: "each person counts once in {}"},
    "returning": {True: "the same people come back in {}", False: "each day's people are new in {}"},
    "adjust": {True: "history is used for {}", False: "history is not used for {}"},
}
NOUNS = {"goal": "direction", "primary": "deciding metric", "repeats": "answer on repeats"}
NOUNS |= {"returning": "answer on returning people", "metrics": "metrics of its own"}
NOUNS |= {"planned_days": "planned length", "window_days": "window", "adjust": "choice on history"}
NOUNS |= {"of": "sum to count", "per": "divisor"}


def described(patch: Mapping[str, Any]) -> list[str]:
    """A phrase for each thing that a merge patch of definitions says."""
    phrases = list(_of_metrics(patch.get("metrics", {})))
    if "currency" in patch:
        phrases.append(f"money is in {quoted(patch['currency'])}" if patch["currency"] else "no currency")
    for name, change in patch.get("experiments", {}).items():
        phrases += [f"{phrase} in {quoted(name)}" for phrase in described_own(change)]
    return phrases


def told(phrases: Sequence[str], most: int) -> str:
    first = "; ".join(phrases[:most])
    return f"{first}, and {len(phrases) - most:,} more" if len(phrases) > most else first


def split_text(split: str | Mapping[str, float | None], variants: Sequence[str] = ()) -> str:
    """Such as 90/10, in the order of the `variants` if it has a share for each."""
    if isinstance(split, str):
        return split
    order = variants if variants and set(variants) <= set(split) else split
    return "/".join(f"{share:.4g}" for name in order if (share := split[name]) is not None)


def settled(value: str, source: str) -> str:
    """A value, and where it came from."""
    return f"{value} ({SOURCES[source]})"


def role_in_use(metric: Any) -> str:
    """For a row of the metrics' catalogue that has no role of its own."""
    roles = [role for role in Role if getattr(metric, role)]
    return _in_use(FIELDS["role"], roles, metric.role_guessed, metric.role_in_file, metric.role_own)


def goal_in_use(metric: Any) -> str:
    counts = {Goal.LOWER: metric.lower, Goal.HIGHER: metric.experiments - metric.lower}
    goals = [goal for goal, count in counts.items() if count]
    return _in_use(FIELDS["goal"], goals, metric.goal_guessed, metric.goal_in_file, metric.goal_own)


def _in_use(about: Field, values: Sequence[str], guessed: int, in_file: int, own: int) -> str:
    value = about.choices[values[0]] if len(values) == 1 else "Varies"
    if guessed or in_file:
        return settled(value, Source.GUESS if guessed else Source.FILE)
    return f"{value} ({'by experiment' if own else 'only metric'})"


def _of_metrics(changes: Mapping[str, Any]) -> Iterator[str]:
    for name, change in changes.items():
        metric = quoted(name)
        said = dict(change or {"definition": None})
        if said.get("of") and said.get("per"):
            yield f"{metric} is {quoted(said.pop('of'))} per {quoted(said.pop('per'))}"
        for field, value in said.items():
            if value is None:
                yield f"no {NOUNS.get(field, field)} for {metric}"
            elif field == "goal":
                yield f"{value} is better for {metric}"
            elif field == "margin":
                yield f"a margin of {percent(value)} for {metric}"
            elif field == "worth":
                yield f"one unit of {metric} is worth {value:,.12g}"
            elif field in ("of", "per"):
                yield f"{metric} is counted {'from' if field == 'of' else 'per'} {quoted(value)}"
            elif field == "cap":
                yield f"no cap for {metric}" if value == 1 else f"the top {percent(1 - value)} of {metric} is capped"
            elif field == "window_days":
                yield f"a window of {plural(value, 'day')} for {metric}" if value else f"no window for {metric}"
            else:
                yield PHRASES[field][value].format(metric)


def described_own(change: Mapping[str, Any] | None) -> Iterator[str]:
    """The same for one experiment's part of the patch, without its name."""
    for field, value in (change or {"definitions": None}).items():
        if field == "first_planned_days":
            yield from [] if value is None else ["the bar stays as it was"]
        elif value is None:
            yield f"no {NOUNS.get(field, field)} set"
        elif field == "metrics":
            yield from _of_metrics(value)
        elif field == "primary":
            yield f"{quoted(value)} decides"
        elif field == "control":
            yield f"{quoted(value)} is the control"
        elif field == "split":
            yield "no split was planned" if value == ANY_SPLIT else f"a split of {split_text(value)} was planned"
        elif field == "planned_days":
            yield f"a plan of {plural(value, 'day')}" if value else "no planned end"
        elif field == "bar":
            yield f"a bar of {percent(value)}"
        elif field == "margin":
            yield f"a loss under {percent(value)} will do"
        elif field == "owner":
            yield f"{quoted(value)} is the owner"
        elif field == "tags" and value:
            yield f"tagged {listed(value, 3)}"
        elif field in ("hypothesis", "link"):
            yield f"a {field}"
        else:
            yield f"its own {field.replace('_', ' ')}"
