"""The deployer's secrets, checked. A mistake is refused, since a misspelt list of viewers would open the app."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..reading import Corrections
from .access import Access
from .errors import TeamError

ADDRESS_OR_DOMAIN = re.compile(r"\s*([^@\s,;*]*@)?[a-z0-9-]+(\.[a-z0-9-]+)+\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """A live source: a `csv` address, or a `database` with a `table` or a `query`."""

    name: str
    csv: str = field(default="", repr=False)
    database: str = field(default="", repr=False)
    table: str = ""
    query: str = ""
    corrections: Corrections = field(default_factory=Corrections)
    refresh_minutes: float = 60
    timeout_seconds: float = 60


@dataclass(frozen=True)
class Config:
    database: str = field(default="", repr=False)
    access: Access = field(default_factory=Access)
    sources: tuple[Source, ...] = ()
    providers: tuple[str | None, ...] = ()  # ways to sign in; None is the unnamed one


def configure(secrets: Mapping[str, Any], *, local: bool = False) -> Config:
    """Read the secrets. A local app takes only the sources: it saves without asking, so never to a team's database."""
    listed = _section(secrets, "sources")
    sources = tuple(_source(name, listed) for name in listed)
    if local:
        return Config(sources=sources)
    _refuse_stray_lists({name: value for name, value in secrets.items() if name != "access"})
    lists = _section(secrets, "access", {"editors", "viewers"})
    url = _section(secrets, "database", {"url"}).get("url", "")
    if "database" in secrets and not re.match(r"(postgres(ql)?(\+psycopg)?|sqlite)://", str(url)):
        raise TeamError("Under [database], url must start with postgresql://.")
    auth = _section(secrets, "auth")
    named = [name for name, value in auth.items() if isinstance(value, Mapping) and "client_id" in value]
    providers = (None, *named) if "client_id" in auth else tuple(named)
    cookie = str(auth.get("cookie_secret", ""))
    if providers and (len(cookie) < 32 or cookie.startswith("REPLACE")):  # whoever guesses it can sign in as anyone
        raise TeamError("Under [auth], cookie_secret must be 32 or more random characters of your own.")
    return Config(url, Access(**{name: _people(name, lists[name]) for name in lists}), sources, providers)


def _section(parent: Mapping[str, Any], name: str, known: set[str] | None = None) -> Mapping[str, Any]:
    section = parent.get(name, {})
    if not isinstance(section, Mapping):
        raise TeamError(f"{name} must be a section, with its name in square brackets.")
    if known and (unknown := sorted(set(section) - known)):
        raise TeamError(f"[{name}] has no setting called {unknown[0]}. It takes {', '.join(sorted(known))}.")
    return section


def _refuse_stray_lists(section: Mapping[str, Any]) -> None:
    for name, value in section.items():
        if name.lower() in ("viewer", "viewers", "editor", "editors"):
            raise TeamError("The lists of editors and viewers belong directly under [access].")
        if isinstance(value, Mapping):
            _refuse_stray_lists(value)


def _people(name: str, entries: object) -> tuple[str, ...]:
    if not isinstance(entries, list) or not all(ADDRESS_OR_DOMAIN.fullmatch(str(entry)) for entry in entries):
        raise TeamError(f'{name} must list addresses or domains, such as ["lead@example.com", "example.com"].')
    return tuple(map(str, entries))


def _source(name: str, sources: Mapping[str, Any]) -> Source:
    places, times = ("csv", "database", "table", "query"), ("refresh_minutes", "timeout_seconds")
    options = set(Corrections.model_fields)
    settings = _section(sources, name, {*places, *times, *options})
    given: dict[str, Any] = {key: str(settings[key]) for key in places if settings.get(key)}
    if set(given) not in ({"csv"}, {"database", "table"}, {"database", "query"}):
        raise TeamError(f"The source {name} needs either csv, or database with one of table and query.")
    if not given.get("csv", "https://").startswith(("https://", "http://")):
        raise TeamError(f"In the source {name}, csv must start with https://.")
    limits = {key: settings[key] for key in times if key in settings}
    if not all(type(value) in (int, float) and 0 < value < 1e6 for value in limits.values()):
        raise TeamError(f"In the source {name}, {' and '.join(times)} must be numbers above zero.")
    try:
        corrections = Corrections.of({key: settings[key] for key in options if key in settings})
    except ValueError as error:
        raise TeamError(f"In the source {name}: {error}") from None
    return Source(name, corrections=corrections, **(given | limits))
