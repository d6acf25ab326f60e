"""The deployer's secrets, checked. A mistake is refused, since a misspelt list of viewers would open the app."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from ..domain.validation import Checked
from ..reading import Corrections
from .access import Access
from .errors import TeamError

DATABASE_ADDRESS = re.compile(r"(postgres(ql)?(\+psycopg)?|sqlite)://")
SHORTEST_COOKIE_SECRET = 32

Duration = Annotated[float, Field(strict=True, gt=0, lt=1e6)]


def is_query(rows: str) -> bool:
    """And not the name of a table, which has spaces only inside quotes."""
    return len(re.sub(r'"[^"]*"|`[^`]*`', "", rows).split()) > 1


class Source(Checked):
    """A live source: a `csv` address, or a `database` with a `table` or a `query` and perhaps `events`."""

    name: str
    csv: str = Field(default="", repr=False)
    database: str = Field(default="", repr=False)
    table: str = ""
    query: str = ""
    events: dict[str, str] = Field(default_factory=dict)  # a table or a query for each name
    connect_args: dict[str, str | bool | int | float] = Field(default_factory=dict, repr=False)  # for the driver
    corrections: Corrections = Field(default_factory=Corrections)
    refresh_minutes: Duration = 60
    timeout_seconds: Duration = 60

    @classmethod
    def from_section(cls, name: str, section: object) -> Self:
        """Read [sources.NAME], in which the corrections stand beside the source's own settings."""
        if not isinstance(section, Mapping):
            raise ValueError(f"The source {name} must be a section, with its name in square brackets.")
        own = cls.model_fields.keys() - {"name", "corrections"}
        settings = {key: value for key, value in section.items() if key in own}
        others = {key: value for key, value in section.items() if key not in own}
        try:
            return cls.parse({"name": name, "corrections": Corrections.parse(others), **settings})
        except ValueError as error:
            raise ValueError(f"In the source {name}: {error}") from None

    @property
    def holds_people(self) -> bool:
        mapping = self.corrections.mapping
        return bool(self.events) or "outcome" in mapping or ("user" in mapping and "events" in mapping)

    @field_validator("events", mode="before")
    @classmethod
    def _name_the_events(cls, events: Any) -> Any:
        """A table that is given alone, or in a list, names its own events."""
        tables = [events] if isinstance(events, str) else events
        if not isinstance(tables, list) or not all(isinstance(each, str) for each in tables):
            return events
        return {"events" if is_query(each) else each.rpartition(".")[2].strip('"`'): each for each in tables}

    @model_validator(mode="after")
    def _name_one_place(self) -> Self:
        given = {name for name in ("csv", "database", "table", "query") if getattr(self, name)}
        if given not in ({"csv"}, {"database", "table"}, {"database", "query"}):
            raise ValueError("It needs either csv, or database with one of table and query.")
        for name in ("connect_args", "events"):
            if self.csv and getattr(self, name):
                raise ValueError(f"{name} is for a database, not for csv.")
        if self.csv and not self.csv.startswith(("https://", "http://")):
            raise ValueError("csv must start with https://.")
        return self


class TeamDatabase(Checked):
    url: str = Field(repr=False)

    @field_validator("url")
    @classmethod
    def _be_supported(cls, url: str) -> str:
        if not DATABASE_ADDRESS.match(url):
            raise ValueError("The database's url must start with postgresql://.")
        return url


class SignIn(Checked):
    """What Betaboard needs to know of [auth], which is Streamlit's section. A provider of None is the unnamed one."""

    providers: tuple[str | None, ...] = ()
    cookie_secret: str = Field(default="", repr=False)

    @model_validator(mode="before")
    @classmethod
    def _find_providers(cls, section: object) -> object:
        if not isinstance(section, Mapping):
            return section
        named = [name for name, value in section.items() if isinstance(value, Mapping) and "client_id" in value]
        providers = [None, *named] if "client_id" in section else named
        return {"providers": providers, "cookie_secret": section.get("cookie_secret", "")}

    @model_validator(mode="after")
    def _have_a_strong_secret(self) -> Self:
        """Whoever guesses it can sign in as anyone."""
        is_weak = len(self.cookie_secret) < SHORTEST_COOKIE_SECRET or self.cookie_secret.startswith("REPLACE")
        if self.providers and is_weak:
            length = SHORTEST_COOKIE_SECRET
            raise ValueError(f"Under [auth], cookie_secret must be {length} or more random characters of your own.")
        return self


class Config(Checked):
    """The sections of the secrets that are Betaboard's. Others may stand beside them."""

    model_config = ConfigDict(extra="ignore")

    database: TeamDatabase | None = None
    access: Access = Field(default_factory=Access)
    auth: SignIn = Field(default_factory=SignIn)
    sources: tuple[Source, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _refuse_stray_lists(cls, secrets: Mapping[str, Any]) -> Mapping[str, Any]:
        elsewhere = {name: value for name, value in secrets.items() if name != "access"}
        if any(name.lower() in ("viewer", "viewers", "editor", "editors") for name in _names_in(elsewhere)):
            raise ValueError("The lists of editors and viewers belong directly under [access].")
        return secrets

    @field_validator("sources", mode="before")
    @classmethod
    def _name_sources(cls, sections: object) -> list[Source]:
        if not isinstance(sections, Mapping):
            raise ValueError("Each source must be a section, such as [sources.Sheet].")
        return [Source.from_section(name, section) for name, section in sections.items()]


def configure(secrets: Mapping[str, Any], *, local: bool = False) -> Config:
    """Check the secrets.

    Args:
        secrets: The parsed secrets file.
        local: Take only the sources. A local app saves without asking, so never to a team's database.

    Raises:
        TeamError: There is a mistake. The message says where, and repeats no value.
    """
    try:
        return Config.parse({"sources": secrets.get("sources", {})} if local else secrets)
    except ValueError as error:
        raise TeamError(str(error)) from None


def _names_in(section: Mapping[str, Any]) -> Iterator[str]:
    for name, value in section.items():
        yield name
        if isinstance(value, Mapping):
            yield from _names_in(value)
