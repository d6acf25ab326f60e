"""Every threshold that a verdict or a health check depends on."""

import json
import os
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import tomli_w
from pydantic import Field, PrivateAttr, StrictStr
from pydantic.dataclasses import dataclass

from ..wording import percent, plural, quoted
from .definitions import Days, Definitions, difference
from .metric import Goal
from .validation import Checked

TEXTS = ("primary", "currency")  # a link gives these as they are, and all else as JSON


@dataclass(config=Checked.model_config)
class Prior:
    """A belief about a metric, held before any data.

    Args:
        typical: Its usual value: 0.05 for a conversion rate of 5%.
        strength: How many visitors the belief counts for, or events for rates and waits.
    """

    typical: float = Field(strict=True)
    strength: float = Field(strict=True, ge=0.01, le=1e12)


def _number(default: float, low: float, high: float, label: str, meaning: str, *, share: bool = False) -> Any:
    extra: dict[str, Any] = {"range": [low, high], "share": share}
    return Field(default, strict=True, ge=low, le=high, title=label, description=meaning, json_schema_extra=extra)


def _share(default: float, low: float, high: float, label: str, meaning: str) -> Any:
    """A number that people read as a percentage."""
    return _number(default, low, high, label, meaning, share=True)


class Settings(Definitions):
    """Thresholds, definitions and a visitor's what-ifs. docs/methods.md and docs/definitions.md describe each.

    Give them by name: `Settings(bar=0.99, primary="Revenue")`. Chances and lifts are fractions, so 0.02 is 2%.

    Raises:
        ValueError: A name is unknown, or a value is out of its range.
    """

    bar: float = _share(
        0.995, 0.8, 0.99999, "Decision bar", "How sure a variant must be to beat control. More variants raise it."
    )
    min_lift: float = _share(0.02, 0, 1, "Smallest lift worth having", "Smaller changes count as no difference.")
    min_days: float = _number(7, 0, 365, "Minimum days", "A running test waits this long for any call but “worse”.")
    interval: float = _share(0.95, 0.5, 0.99, "Interval width", "How likely each range is to hold the truth.")
    guardrail_bar: float = _share(0.95, 0.5, 0.9999, "Guardrail bar", "A winner this likely to hurt a guardrail waits.")
    futility: float = _share(
        0.05, 0.005, 0.4, "Give-up chance", "A worthwhile gain less likely than this is ruled out."
    )
    rival: float = _share(0.1, 0.001, 0.5, "Rival's chance", "A runner-up this likely to be best is as good.")
    min_events: float = _number(10, 0, 1e6, "Minimum conversions", "Conversions or events needed in all.")
    min_visitors: float = _number(30, 0, 1e9, "Minimum visitors", "Visitors needed in each variant.")
    min_buyers: float = _number(
        35, 0, 1e6, "Minimum buyers", "Visitors × (mean / sd)² that each variant of a mean needs."
    )
    split_p: float = _number(0.001, 0, 0.1, "Split alarm", "The p-value below which a traffic split is off plan.")
    spread_p: float = _number(0.001, 0, 0.1, "Spread alarm", "The p-value below which daily swings widen the odds.")
    spread_doubt_p: float = _number(
        1.0, 0, 1, "Spread doubt", "The same for events and waits that came with no sd. At 1 it always does."
    )
    drift_p: float = _number(0.005, 0, 0.1, "Drift alarm", "The p-value below which a lift has changed over time.")
    segment_p: float = _number(0.01, 0, 0.2, "Segment alarm", "The p-value below which segments really differ.")
    interaction_p: float = _number(
        0.04, 0, 0.2, "Interaction alarm", "The chance of any false alarm among all pairs of tests that share people."
    )
    outage_events: float = _number(
        15, 5, 1e9, "Outage alarm", "A day with nothing recorded is an outage if this many events were due."
    )
    outlier_share: float = _share(0.3, 0.01, 1, "Outlier share", "One person's share of the spread that is noted.")
    large_lift: float = _share(1.0, 0.05, 100, "Implausible lift", "A lift surely beyond this is noted.")
    stale_days: float = _number(7, 1, 3650, "Stale after", "Days behind the newest data that are noted.")
    min_portfolio: float = _number(20, 5, 1e6, "Minimum portfolio", "Healthy experiments needed for realistic lifts.")

    planned_days: Days = 0  # for experiments that state none
    primary: StrictStr = ""  # the metric that decides, in every experiment that has it
    primary_of: dict[str, StrictStr] = Field(default_factory=dict)  # the same by experiment; this comes first
    goal_of: dict[str, dict[str, Goal]] = Field(default_factory=dict)  # by experiment, then metric
    priors: dict[str, Prior] = Field(default_factory=dict)  # by metric; a row's own prior comes first
    _primary_is_default: bool = PrivateAttr(False)

    @property
    def primary_is_default(self) -> bool:
        """Whether `primary` came from a settings file. Then it is no what-if, and an experiment's own comes first."""
        return self._primary_is_default

    def updated(self, changes: Mapping[str, Any]) -> Self:
        changed = super().updated(changes)
        changed._primary_is_default = self._primary_is_default and "primary" not in changes
        return changed

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read settings from a file.

        Args:
            path: A TOML file that names any of the settings.

        Raises:
            ValueError: It is not TOML, or a setting in it is wrong.
        """
        return cls._from_toml(Path(path).read_text(encoding="utf-8-sig"))

    @classmethod
    @lru_cache(1)
    def _from_toml(cls, text: str) -> Self:
        """The dashboard reads its file at every click, and a thousand definitions are slow to parse."""
        settings = cls.parse(tomllib.loads(text))
        settings._primary_is_default = bool(settings.primary)
        return settings

    @classmethod
    def deployed(cls) -> Self:
        """The defaults of the dashboard and the command line: BETABOARD_SETTINGS, else the project's settings.toml."""
        path = Path(os.environ.get("BETABOARD_SETTINGS") or Path(__file__).parents[2] / "settings.toml")
        return cls.load(path) if path.exists() or "BETABOARD_SETTINGS" in os.environ else cls()

    def typed(self, texts: Mapping[str, str]) -> Self:
        """Apply values as a link or a command line gives them: a name as it is, anything else as JSON."""
        try:
            changes = {name: text if name in TEXTS else json.loads(text) for name, text in texts.items()}
        except (ValueError, RecursionError):
            raise ValueError("A setting must be a number such as 0.02, or JSON for a mapping such as priors.") from None
        return self.updated(changes)

    def changes_from(self, base: "Settings") -> dict[str, Any]:
        """The fields that differ from `base`, as plain data that `updated` takes."""
        before, after = (each.model_dump(mode="json", exclude=set(Definitions.model_fields)) for each in (base, self))
        changed = {name: value for name, value in after.items() if value != before[name]}
        return changed | difference(base.as_patch(), self.as_patch())

    def to_toml(self) -> str:
        """A settings file that `load` reads back as these settings."""
        return tomli_w.dumps(self.changes_from(Settings()))

    def texts_from(self, base: "Settings") -> dict[str, str]:
        """The same, as `typed` takes them."""
        return {
            name: (value or "") if name in TEXTS else json.dumps(value, separators=(",", ":"))
            for name, value in self.changes_from(base).items()
        }

    def described(self, base: "Settings | None" = None) -> list[str]:
        """A phrase for each setting that differs from `base`, or else from Betaboard's own defaults."""
        base = base or Settings()
        changed = self.changes_from(base)
        phrases = [
            f"{about.label.lower()} {percent(changed[name]) if about.is_share else f'{changed[name]:g}'}"
            for name, about in NUMBERS.items()
            if name in changed
        ]
        if "planned_days" in changed:
            phrases.append(f"plans of {plural(self.planned_days, 'day')}" if self.planned_days else "no usual plan")
        if "currency" in changed:
            phrases.append(f"money in {quoted(self.currency)}" if self.currency else "no currency")
        if "primary" in changed:
            phrases.append(f"{quoted(self.primary)} decides" if self.primary else "each test's own metric decides")
        phrases += [
            f"{quoted(metric)} decides {quoted(name)}"
            for name, metric in self.primary_of.items()
            if base.primary_of.get(name) != metric
        ]
        phrases += [
            f"{goal} is better for {quoted(metric)} in {quoted(name)}"
            for name, by_metric in self.goal_of.items()
            for metric, goal in by_metric.items()
            if base.goal_of.get(name, {}).get(metric) != goal
        ]
        priors = [metric for metric, prior in self.priors.items() if base.priors.get(metric) != prior]
        phrases += [f"a prior for {quoted(metric)}" for metric in priors]
        redefined = [
            name
            for own, theirs in ((self.metrics, base.metrics), (self.experiments, base.experiments))
            for name in theirs | own
            if own.get(name) != theirs.get(name)
        ]
        return phrases + [f"the definition of {quoted(name)}" for name in redefined]


class Number(NamedTuple):
    """What a form needs to know of a numeric setting."""

    label: str
    meaning: str
    low: float
    high: float
    is_share: bool


NUMBERS = {
    name: Number(schema["title"], schema["description"], *schema["range"], schema["share"])  # type: ignore[call-arg]
    for name, schema in Settings.model_json_schema()["properties"].items()
    if "range" in schema
}
