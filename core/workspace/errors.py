"""Failures that a visitor may be told about, with the secrets kept out of them."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, unquote_plus

log = logging.getLogger("betaboard")

# PostgreSQL's SQLSTATE codes. It sees no schema at all for a user who may not use one.
INSUFFICIENT_PRIVILEGE, NO_SCHEMA = "42501", "3F000"
REFUSALS = {
    INSUFFICIENT_PRIVILEGE: "The database user may not read or change Betaboard's tables. Make it their owner.",
    "25006": "The database is read-only. Use the address of its primary server, and a user who may write.",
    "53100": "The database is full.",
    "55P03": "The database is busy with another save. Try again.",
}
MAY_NOT_CREATE = "The database user may not create tables. Grant it USAGE and CREATE on the schema."


class TeamError(Exception):
    """Its message is a sentence that is safe to show."""


def failure(sentence: str, cause: BaseException, address: str, others: Iterable[object] = ()) -> TeamError:
    """The error to show in place of a driver's own, whose words go to the log only, and without the secrets.

    Args:
        sentence: What to show.
        cause: The driver's error.
        address: What it was told to connect to.
        others: Whatever else it was given, such as a key.
    """
    detail = str(getattr(cause, "orig", None) or cause)
    secrets = [address, *re.findall(r"://[^:/]*:(.+)@", address), *re.findall(r"=([^&]{4,})", address)]
    if address.startswith("http"):  # the path of a published sheet is its password
        secrets += re.findall(r"://[^/]*(/[^?]+)", address)
    spellings = {spell(secret) for secret in secrets for spell in (str, unquote, unquote_plus)}
    # A driver takes what follows an unescaped @ in a password for the host, and names it.
    spellings |= {piece for secret in secrets[1:] for piece in secret.split("@") if piece}
    # By line, since a driver may quote a key with its line breaks escaped.
    spellings |= {line for other in others if isinstance(other, str) for line in other.splitlines() if line.strip()}
    for secret in sorted(spellings, key=len, reverse=True):
        detail = detail.replace(secret, "***")
    log.warning("%s %s: %s", sentence, type(cause).__name__, detail)
    return TeamError(sentence)


def store_failure(cause: BaseException, where: str | Path) -> TeamError:
    """The error to show when a transaction fails on the store at `where`, an address or a local file."""
    code = getattr(getattr(cause, "orig", None), "sqlstate", None) or ""
    statement = getattr(cause, "statement", None) or ""
    if isinstance(where, Path):
        sentence = f"The file {where} cannot be used."
    elif code in (INSUFFICIENT_PRIVILEGE, NO_SCHEMA) and statement.lstrip().startswith("CREATE TABLE"):
        sentence = MAY_NOT_CREATE
    else:
        sentence = REFUSALS.get(code, "The database cannot be reached.")
    return failure(sentence, cause, str(where))
