"""What a team says that its metrics and experiments mean. Whatever is left out is taken from the file, or guessed."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, StrictStr, field_validator

from .metric import Goal, Role
from .split import shares_in
from .validation import Checked

LONGEST_PLAN = 365
Share = Annotated[float, Field(strict=True, ge=0)]
Days = Annotated[int, Field(strict=True, ge=0, le=LONGEST_PLAN)]  # of a plan; 0 for a test with no planned end
Label = Annotated[str, Field(strict=True, max_length=200)]
WEB_ADDRESS = re.compile(r"https?://[^\s<>\"`\\\x00-\x1f]+", re.IGNORECASE)


class MetricDefinition(Checked):
    """A metric's meaning.

    Attributes:
        role: Whether it decides, can stop a winner, or is only watched.
        goal: Which way is better.
        margin: The loss on a guardrail that can be lived with: 0.02 is 2%.
        repeats: Whether one person can count more than once in it, where its headings leave that open.
        returning: Whether the same people come back on different days.
        of: The column or event that it is counted from. An event's name then means how many times it happened.
        per: Another, which makes it a ratio of two sums.
        cap: The quantile of the people above zero at which everyone's value is capped: 0.99, or 1 for no cap.
        window_days: Only so many days from each person's assignment count. 0 is no window.
        adjust: Whether what people did before the test is used to narrow its range. By default it is.
        worth: The money that one unit brings, or costs where lower is better. 1 for an amount of money.
    """

    role: Role | None = None
    goal: Goal | None = None
    margin: float | None = Field(default=None, ge=0, lt=1)
    repeats: bool | None = None
    returning: bool | None = None
    of: Label | None = None
    per: Label | None = None
    cap: float | None = Field(default=None, ge=0.5, le=1)
    window_days: float | None = Field(default=None, ge=0, le=3650)
    adjust: bool | None = None
    worth: float | None = Field(default=None, ge=0, le=1e12)

    @classmethod
    def typed(cls, text: str) -> Self:
        """From the command line's form: role=guardrail,goal=lower."""
        pairs = (part.partition("=") for part in text.split(","))
        return cls.parse({name.strip(): value.strip() for name, _, value in pairs})

    def as_patch(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def as_text(self) -> str:
        said = self.as_patch().items()
        return ",".join(f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in said)


class ExperimentDefinition(Checked):
    """What holds for one experiment alone.

    Attributes:
        primary: The metric that decides.
        control: The variant that the others are compared with.
        split: The planned split: "90/10" with the control's share first, "any", or a share for each variant by name.
        planned_days: Its length, at the end of which it gets a final call. 0 leaves it open-ended.
        first_planned_days: The length by which its bar goes, where `planned_days` was changed after seeing results.
        bar: Its own decision bar. With a plan, that of the last day.
        margin: The loss on the deciding metric that can be lived with, which makes it a "not worse than" test.
        hypothesis: What is expected, and why.
        owner: Who answers for it.
        tags: Words to find it by.
        link: The web address of its brief or ticket.
        metrics: Its own meaning for some metrics.
    """

    primary: StrictStr | None = None
    control: StrictStr | None = None
    split: StrictStr | dict[str, Share] | None = None
    planned_days: Days | None = None
    first_planned_days: Days | None = None
    bar: float | None = Field(default=None, strict=True, ge=0.8, le=0.99999)
    margin: float | None = Field(default=None, strict=True, ge=0, lt=1)
    hypothesis: StrictStr | None = Field(default=None, max_length=2000)
    owner: Label | None = None
    tags: tuple[Label, ...] | None = Field(default=None, max_length=50)
    link: StrictStr | None = Field(default=None, max_length=2000)
    metrics: dict[str, MetricDefinition] = Field(default_factory=dict)

    @field_validator("split")
    @classmethod
    def _check_split(cls, split: str | dict[str, float] | None) -> str | dict[str, float] | None:
        if isinstance(split, str):
            shares_in(split)
        elif split and not any(split.values()):
            raise ValueError("A planned split must give some variant a share above zero.")
        return split

    @field_validator("tags", mode="before")
    @classmethod
    def _separate_tags(cls, tags: Any) -> Any:
        """A comma always parts two tags, so that a list and a line of text say the same."""
        if isinstance(tags, list | tuple) and all(isinstance(tag, str) for tag in tags):
            tags = ",".join(tags)
        if not isinstance(tags, str):
            return tags
        return tuple(dict.fromkeys(filter(None, (" ".join(tag.split()) for tag in tags.split(",")))))

    @field_validator("link")
    @classmethod
    def _check_link(cls, link: str | None) -> str | None:
        if link and not WEB_ADDRESS.fullmatch(link):
            raise ValueError("A link must be a web address that starts with https:// or http://, with no spaces.")
        return link


class Definitions(Checked):
    """Both kinds, by name, and the `currency` in which a metric's worth is given. Names match whatever their case."""

    currency: StrictStr | None = Field(default=None, max_length=12)
    metrics: dict[str, MetricDefinition] = Field(default_factory=dict)
    experiments: dict[str, ExperimentDefinition] = Field(default_factory=dict)

    def as_patch(self) -> dict[str, Any]:
        """The definitions as plain data, without what is left unsaid."""
        return merged({}, self.model_dump(mode="json", include=set(Definitions.model_fields)))

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A checked copy. Changes to definitions are merged into them, and None takes one back."""
        own = {name: change for name, change in changes.items() if name in Definitions.model_fields}
        if not own:
            return super().updated(changes)
        emptied = dict(Definitions())
        others = {name: change for name, change in changes.items() if name not in own}
        return super().updated(others | emptied | merged(self.as_patch(), own))


def merged(target: Any, patch: Any) -> Any:
    """Apply a JSON merge patch (RFC 7386), and drop whatever that leaves empty."""
    if not isinstance(patch, Mapping):
        return patch
    kept = dict(target) if isinstance(target, Mapping) else {}
    kept |= {name: merged(kept.get(name), change) for name, change in patch.items()}
    return {name: value for name, value in kept.items() if value is not None and value != {}}


def difference(before: Any, after: Any) -> Any:
    """The merge patch that turns one into the other."""
    if not (isinstance(before, Mapping) and isinstance(after, Mapping)):
        return after
    changed = (name for name in {**before, **after} if before.get(name) != after.get(name))
    return {name: difference(before.get(name), after.get(name)) for name in changed}
