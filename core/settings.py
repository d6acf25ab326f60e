"""Every threshold that a verdict or a health check depends on."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from .wording import percent, quoted


@dataclass(frozen=True)
class Prior:
    """A metric's typical value, and how many visitors (for rates and waits, events) that belief counts for."""

    typical: float
    strength: float

    def __post_init__(self) -> None:
        if not (_is_number(self.typical) and _is_number(self.strength) and 0.01 <= self.strength <= 1e12):
            raise ValueError("A prior needs a typical value, and a strength of 0.01 or more.")


def _setting(default: float, low: float, high: float, label: str, help: str, unit: str = "") -> Any:
    return field(default=default, metadata={"range": (low, high), "label": label, "help": help, "unit": unit})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checked when built. Chances and lifts are fractions: 0.02 is 2%."""

    bar: float = _setting(
        0.995, 0.8, 0.99999, "Decision bar", "How sure a variant must be to beat control. More variants raise it.", "%"
    )
    min_lift: float = _setting(0.02, 0, 1, "Smallest lift worth having", "Smaller changes count as no difference.", "%")
    min_days: float = _setting(7, 0, 365, "Minimum days", "A running test waits this long for any call but “worse”.")
    interval: float = _setting(0.95, 0.5, 0.99, "Interval width", "How likely each range is to hold the truth.", "%")
    guardrail_bar: float = _setting(
        0.95, 0.5, 0.9999, "Guardrail bar", "A winner this likely to hurt a guardrail does not ship.", "%"
    )
    futility: float = _setting(
        0.05, 0.005, 0.4, "Give-up chance", "A worthwhile gain less likely than this is ruled out.", "%"
    )
    rival: float = _setting(0.1, 0.001, 0.5, "Rival's chance", "A runner-up this likely to be best is as good.", "%")
    min_events: float = _setting(10, 0, 1e6, "Minimum conversions", "Conversions or events needed in all.")
    min_visitors: float = _setting(30, 0, 1e9, "Minimum visitors", "Visitors needed in each variant.")
    min_buyers: float = _setting(
        35, 0, 1e6, "Minimum buyers", "Visitors × (mean / sd)² that each variant of a mean needs."
    )
    split_p: float = _setting(0.001, 0, 0.1, "Split alarm", "The p-value below which a traffic split is off plan.")
    spread_p: float = _setting(0.001, 0, 0.1, "Spread alarm", "The p-value below which daily swings widen the odds.")
    spread_doubt_p: float = _setting(
        0.2, 0, 1, "Spread doubt", "The p-value below which daily swings delay a call on events."
    )
    drift_p: float = _setting(0.005, 0, 0.1, "Drift alarm", "The p-value below which a lift has changed over time.")
    segment_p: float = _setting(0.01, 0, 0.2, "Segment alarm", "The p-value below which segments really differ.")
    outlier_share: float = _setting(
        0.3, 0.01, 1, "Outlier share", "One person's share of the spread that is noted.", "%"
    )
    large_lift: float = _setting(1.0, 0.05, 100, "Implausible lift", "A lift surely beyond this is noted.", "%")
    stale_days: float = _setting(7, 1, 3650, "Stale after", "Days behind the newest data that are noted.")
    min_portfolio: float = _setting(20, 5, 1e6, "Minimum portfolio", "Healthy experiments needed for realistic lifts.")

    primary: str = ""  # the metric that decides, in every experiment that has it
    primary_of: Mapping[str, str] = field(default_factory=dict)  # the same by experiment; this comes first
    goal_of: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by experiment, then metric
    priors: Mapping[str, Prior] = field(default_factory=dict)  # by metric; a row's own prior comes first

    def __post_init__(self) -> None:
        for name, about in NUMBERS.items():
            low, high = about["range"]
            if not (_is_number(value := getattr(self, name)) and low <= value <= high):
                raise ValueError(f"The setting {name} must be a number from {low:g} to {high:g}.")
        try:
            priors = {name: p if isinstance(p, Prior) else Prior(**p) for name, p in dict(self.priors).items()}
            names = [self.primary, *dict(self.primary_of).values()]
            goals = {experiment: dict(by_metric) for experiment, by_metric in dict(self.goal_of).items()}
            if {goal for by_metric in goals.values() for goal in by_metric.values()} - {"higher", "lower"}:
                raise TypeError
        except TypeError:
            raise ValueError(
                "priors maps a metric to its typical and strength, primary_of an experiment to a metric, "
                "and goal_of an experiment and then a metric to higher or lower."
            ) from None
        if not all(isinstance(name, str) for name in names):
            raise ValueError("A primary metric is named by text.")
        object.__setattr__(self, "priors", priors)
        object.__setattr__(self, "goal_of", goals)
        object.__setattr__(self, "primary_of", dict(self.primary_of))

    @classmethod
    def load(cls, path: str | Path) -> "Settings":
        """Read a TOML file that names any of the fields."""
        return cls().updated(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))

    @classmethod
    def deployed(cls) -> "Settings":
        """The defaults of the dashboard and the command line: BETABOARD_SETTINGS, else the project's settings.toml."""
        path = Path(os.environ.get("BETABOARD_SETTINGS") or Path(__file__).parents[1] / "settings.toml")
        return cls.load(path) if path.exists() or "BETABOARD_SETTINGS" in os.environ else cls()

    def typed(self, texts: Mapping[str, str]) -> "Settings":
        """Apply values as a link or a command line gives them: a metric's name as it is, anything else as JSON."""
        try:
            changes = {name: text if name == "primary" else json.loads(text) for name, text in texts.items()}
        except (ValueError, RecursionError):
            raise ValueError("A setting must be a number such as 0.02, or JSON for a mapping such as priors.") from None
        return self.updated(changes)

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        if unknown := changes.keys() - {setting.name for setting in fields(self)}:
            raise ValueError(f"There is no setting called {min(unknown)}.")
        return replace(self, **changes)

    def changes_from(self, base: "Settings") -> dict[str, Any]:
        """The fields that differ from `base`, as plain data that `updated` takes."""
        before = asdict(base)
        return {name: value for name, value in asdict(self).items() if value != before[name]}

    def texts_from(self, base: "Settings") -> dict[str, str]:
        """The same, as `typed` takes them."""
        return {
            name: value if name == "primary" else json.dumps(value, separators=(",", ":"))
            for name, value in self.changes_from(base).items()
        }

    def described(self) -> list[str]:
        """A phrase for each setting that is not Betaboard's own default."""
        changed = self.changes_from(Settings())
        phrases = [
            f"{about['label'].lower()} {percent(changed[name]) if about['unit'] else f'{changed[name]:g}'}"
            for name, about in NUMBERS.items()
            if name in changed
        ]
        phrases += [f"{quoted(self.primary)} decides"] * bool(self.primary)
        phrases += [f"{quoted(metric)} decides {quoted(name)}" for name, metric in self.primary_of.items()]
        phrases += [
            f"{goal} is better for {quoted(metric)} in {quoted(name)}"
            for name, by_metric in self.goal_of.items()
            for metric, goal in by_metric.items()
        ]
        return phrases + [f"a prior for {quoted(metric)}" for metric in self.priors]

    def __hash__(self) -> int:
        return hash(json.dumps(asdict(self), sort_keys=True))


NUMBERS = {setting.name: setting.metadata for setting in fields(Settings) if setting.metadata}


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300
