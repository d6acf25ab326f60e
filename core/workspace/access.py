"""Who may view and who may edit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationInfo, field_validator

from ..domain.validation import Checked
from .errors import TeamError

ADDRESS_OR_DOMAIN = re.compile(r"\s*([^@\s,;*]*@)?[a-z0-9-]+(\.[a-z0-9-]+)+\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Visitor:
    """A person and their rights. `listed` people are named by the deployer, and may see who did what."""

    email: str = ""
    may_view: bool = False
    may_edit: bool = False
    listed: bool = False

    def must_view(self) -> None:
        if not self.may_view:
            raise TeamError("You do not have access to this dashboard.")

    def must_edit(self) -> None:
        if not self.may_edit:
            raise TeamError("Only an editor can change the team's data.")


OWNER = Visitor(may_view=True, may_edit=True, listed=True)  # whoever runs the app on their own computer


class Access(Checked):
    """Addresses and domains. Without a list of viewers, anyone may view."""

    editors: tuple[str, ...] = ()
    viewers: tuple[str, ...] | None = None

    @field_validator("editors", "viewers", mode="before")
    @classmethod
    def _list_people(cls, entries: object, field: ValidationInfo) -> object:
        if isinstance(entries, list | tuple) and all(ADDRESS_OR_DOMAIN.fullmatch(str(entry)) for entry in entries):
            return entries
        example = '["lead@example.com", "example.com"]'
        raise ValueError(f"{field.field_name} must list addresses or domains, such as {example}.")

    def visitor(self, claims: Mapping[str, Any]) -> Visitor:
        """The rights of the person whom an identity provider's claims describe."""
        email = verified_email(claims)
        editor = _is_listed(self.editors, email)
        listed = editor or _is_listed(self.viewers or (), email)
        return Visitor(email, may_view=listed or self.viewers is None, may_edit=editor, listed=listed)


def verified_email(claims: Mapping[str, Any]) -> str:
    """The signed-in address if the provider vouches for it, which Microsoft does with `xms_edov`. Otherwise empty."""
    email = str(claims.get("email") or "")
    verified = any(str(claims.get(claim)).lower() == "true" for claim in ("email_verified", "xms_edov"))
    # Outside ASCII, lower-casing turns some look-alike letters into real ones.
    plain = email.isascii() and email.count("@") == 1
    return email.lower() if claims.get("is_logged_in") and verified and plain else ""


def _is_listed(entries: tuple[str, ...], email: str) -> bool:
    domain = email.partition("@")[2]
    return bool(email) and any(entry.strip().lower() in (email, domain, f"@{domain}") for entry in entries)
