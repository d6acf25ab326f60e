"""Who may view and who may edit."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from ..domain.validation import Checked
from .errors import TeamError
from .sign_ins import Claims

ADDRESS_OR_DOMAIN = re.compile(r"\s*([^@\s,;*]*@)?[a-z0-9-]+(\.[a-z0-9-]+)+\s*", re.IGNORECASE)
GOOGLE = ("https://accounts.google.com", "accounts.google.com")  # the issuers of its tokens
SIGN_IN_ENDED = "Your sign-in has ended."


@dataclass(frozen=True)
class Visitor:
    """A person and their rights. `listed` people are named by the deployer, and may see who did what."""

    email: str = ""
    may_view: bool = False
    may_edit: bool = False
    listed: bool = False
    is_signed_in: bool = False
    was_signed_in: bool = False  # until they signed out in another tab, or the time ran out
    name: str = ""  # of someone who runs the app or a command, and so has no sign-in

    @property
    def author(self) -> str:
        """What their imports, decisions and notes are signed with."""
        return self.email or self.name

    def must_view(self) -> None:
        if not self.may_view:
            raise TeamError("You do not have access to this dashboard.")

    def must_edit(self) -> None:
        if self.was_signed_in:
            raise TeamError(f"{SIGN_IN_ENDED} Sign in again on the Data screen.")
        if not self.may_edit:
            raise TeamError("Only an editor can change the team's data.")


OWNER = Visitor(may_view=True, may_edit=True, listed=True)  # whoever runs the app on their own computer


class Access(Checked):
    """Addresses and domains. Without a list of viewers, anyone may view."""

    editors: tuple[str, ...] = ()
    viewers: tuple[str, ...] | None = None
    sign_in_hours: Annotated[float, Field(strict=True, gt=0, le=30 * 24)] = 12  # Streamlit's cookie lasts 30 days

    @field_validator("editors", "viewers", mode="before")
    @classmethod
    def _list_people(cls, entries: object, field: ValidationInfo) -> object:
        if isinstance(entries, list | tuple) and all(ADDRESS_OR_DOMAIN.fullmatch(str(entry)) for entry in entries):
            return entries
        example = '["lead@example.com", "example.com"]'
        raise ValueError(f"{field.field_name} must list addresses or domains, such as {example}.")

    def visitor(self, claims: Claims) -> Visitor:
        """The rights of the person whom an identity provider's claims describe."""
        email = verified_email(claims)
        names = _names(email, claims)
        editor = _is_listed(self.editors, names)
        listed = editor or _is_listed(self.viewers or (), names)
        may_view = listed or self.viewers is None
        return Visitor(email, may_view, editor, listed, is_signed_in=bool(claims.get("is_logged_in")))


def verified_email(claims: Claims) -> str:
    """The signed-in address if the provider vouches for it, which Microsoft does with `xms_edov`. Otherwise empty."""
    email = str(claims.get("email") or "")
    verified = any(str(claims.get(claim)).lower() in ("true", "1") for claim in ("email_verified", "xms_edov"))
    # Outside ASCII, lower-casing turns some look-alike letters into real ones.
    plain = email.isascii() and email.count("@") == 1
    return email.lower() if claims.get("is_logged_in") and verified and plain else ""


def _names(email: str, claims: Claims) -> set[str]:
    """The entries that would list this person.

    A personal Google account can hold a verified work address, and keeps it when its owner leaves. Only `hd` says
    that the domain manages the account.
    """
    if not email:
        return set()
    domain = email.partition("@")[2]
    is_personal = claims.get("iss") in GOOGLE and str(claims.get("hd")).lower() != domain
    return {email} if is_personal else {email, domain, f"@{domain}"}


def _is_listed(entries: tuple[str, ...], names: set[str]) -> bool:
    return any(entry.strip().lower() in names for entry in entries)
