"""Failures that a visitor may be told about, with the secrets kept out of them."""

import logging
import re
from urllib.parse import unquote, unquote_plus

log = logging.getLogger("betaboard")


class TeamError(Exception):
    """Its message is a sentence that is safe to show."""


def failure(sentence: str, cause: BaseException, address: str) -> TeamError:
    """The error to show in place of a driver's own, whose words go to the log only, and without the secrets."""
    detail = str(getattr(cause, "orig", None) or cause)
    secrets = [address, *re.findall(r"://[^:/]*:(.+)@", address), *re.findall(r"=([^&]{4,})", address)]
    if address.startswith("http"):  # the path of a published sheet is its password
        secrets += re.findall(r"://[^/]*(/[^?]+)", address)
    spellings = {spell(secret) for secret in secrets for spell in (str, unquote, unquote_plus)}
    # A driver takes what follows an unescaped @ in a password for the host, and names it.
    spellings |= {piece for secret in secrets[1:] for piece in secret.split("@") if piece}
    for secret in sorted(spellings, key=len, reverse=True):
        detail = detail.replace(secret, "***")
    log.warning("%s %s: %s", sentence, type(cause).__name__, detail)
    return TeamError(sentence)
