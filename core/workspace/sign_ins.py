"""When a sign-in ends. Streamlit alone would honour it for 30 days, and in every tab but the one that signed out."""

import math
import time
from collections.abc import Mapping
from threading import Lock
from typing import Any

Claims = Mapping[str, Any]  # of an OpenID Connect ID token
Account = tuple[str, str]  # its issuer and subject


class SignIns:
    """The sign-ins that this process has seen, each known by the time at which the provider issued it."""

    def __init__(self) -> None:
        self._newest: dict[Account, float] = {}
        self._ended_through: dict[Account, float] = {}
        self._lock = Lock()

    def is_current(self, claims: Claims, hours: float) -> bool:
        """Whether it is less than `hours` old, and its account has not signed out since."""
        with self._lock:
            self._note(claims)
            ended_through = self._ended_through.get(_account(claims), -math.inf)
        return _issued_at(claims) > max(ended_through, time.time() - hours * 3600)

    def end(self, claims: Claims) -> None:
        """End all the account's sign-ins. Only the provider's clock is used, so a new one counts at once."""
        with self._lock:
            self._ended_through[_account(claims)] = self._note(claims)

    def _note(self, claims: Claims) -> float:
        """Returns when the account's newest sign-in was issued."""
        account = _account(claims)
        self._newest[account] = max(_issued_at(claims), self._newest.get(account, -math.inf))
        return self._newest[account]


def _account(claims: Claims) -> Account:
    return str(claims.get("iss")), str(claims.get("sub"))


def _issued_at(claims: Claims) -> float:
    """The standard requires this claim. A sign-in without it could never grow old, so it counts as ended."""
    issued = claims.get("iat")
    return issued if isinstance(issued, int | float) else -math.inf
