"""From the environment and the secrets to a workspace."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import platformdirs

from .access import OWNER, Visitor
from .cache import Cache
from .config import DATABASE_ADDRESS, Config, configure
from .errors import TeamError
from .files import DATA, PROJECT, SAMPLE
from .sign_ins import Claims, SignIns
from .workspace import Workspace

NOT_TOML = "The secrets are not valid TOML. Look for a missing quote or bracket."

_workspace: Cache[Workspace] = Cache()
_sign_ins = SignIns()


@dataclass(frozen=True)
class Deployment:
    """How this copy of Betaboard is set up.

    Attributes:
        config: The checked secrets.
        is_local: It runs on its owner's computer. Anything else may be on the internet.
        data: The data files and folders that were named in place of the project's data folder.
        database: An address, the path of the local store, or empty if nothing can be saved.
        user: The name that a local app or a command signs with.
    """

    config: Config
    is_local: bool
    data: tuple[Path, ...]
    database: str | Path
    user: str = ""

    @classmethod
    def of_dashboard(cls, environment: Mapping[str, str], secrets: Mapping[str, Any]) -> Self:
        """The dashboard, which is local only if its launcher says so.

        Args:
            environment: May hold BETABOARD_LOCAL, BETABOARD_HOME, BETABOARD_DATA and BETABOARD_USER.
            secrets: The parsed secrets file.

        Raises:
            TeamError: The secrets have a mistake.
        """
        is_local = environment.get("BETABOARD_LOCAL") == "1"
        config = configure(secrets, local=is_local)
        data = tuple(Path(path) for path in environment.get("BETABOARD_DATA", "").split(os.pathsep) if path)
        if is_local:
            return cls(config, is_local, data, _local_store(environment), _user(environment))
        return cls(config, is_local, data, config.database.url if config.database else "")

    @classmethod
    def of_command(cls, environment: Mapping[str, str]) -> Self:
        """A command, which sees what a local dashboard would.

        Args:
            environment: As for the dashboard. BETABOARD_DATABASE names a store to use in place of the local one.

        Raises:
            TeamError: The secrets or that address have a mistake.
        """
        local = cls.of_dashboard({**environment, "BETABOARD_LOCAL": "1"}, _read_secrets())
        address = environment.get("BETABOARD_DATABASE")
        if not address:
            return local
        if not DATABASE_ADDRESS.match(address):
            raise TeamError("BETABOARD_DATABASE must start with postgresql://.")
        return replace(local, database=address)

    def visitor(self, claims: Claims) -> Visitor:
        """The person whom an identity provider's `claims` describe. Locally, that is always the owner."""
        if self.is_local:
            return replace(OWNER, name=self.user)
        access = self.config.access
        if claims.get("is_logged_in") and not _sign_ins.is_current(claims, access.sign_in_hours):
            return replace(access.visitor({}), was_signed_in=True)
        return access.visitor(claims)

    def sign_out(self, claims: Claims) -> None:
        """Take this account's rights from every tab that is signed in to it."""
        _sign_ins.end(claims)

    def workspace(self) -> Workspace:
        """The one workspace of this process. It is opened again only when its data, store or sources change."""
        return _workspace.get((self.data, self.database, self.config.sources), self._open)

    def _open(self) -> Workspace:
        if self.data:
            return Workspace(self.data, self.database, self.config.sources)
        return Workspace([DATA], self.database, self.config.sources, skip=SAMPLE)


def _local_store(environment: Mapping[str, str]) -> Path:
    home = environment.get("BETABOARD_HOME") or platformdirs.user_data_dir("Betaboard", appauthor=False)
    return Path(home) / "betaboard.sqlite"


def _user(environment: Mapping[str, str]) -> str:
    return next(filter(None, map(environment.get, ("BETABOARD_USER", "USER", "USERNAME", "LOGNAME"))), "")


def _read_secrets() -> dict[str, Any]:
    """From the files in which Streamlit looks, a later one's sections replacing an earlier one's."""
    secrets: dict[str, Any] = {}
    for folder in (Path.home(), Path.cwd(), PROJECT):
        file = folder / ".streamlit" / "secrets.toml"
        if file.is_file():
            try:
                secrets |= tomllib.loads(file.read_text(encoding="utf-8"))
            except ValueError:
                raise TeamError(NOT_TOML) from None
    return secrets
