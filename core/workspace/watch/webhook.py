"""An incoming webhook. Its address is its password, so no message and no log ever holds any part of it."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

import requests

from ...present.reports.chats import CHATS, Chat, Message
from ..errors import TeamError

TEAMS_HOSTS = re.compile(
    r".*\.(?:office|office365|logic\.azure|powerplatform|powerautomate|flow\.microsoft)\.(?:com|us)"
)
TEAMS_PATHS = ("/webhookb2/", "/triggers/manual/")
THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
SECONDS = 15
PAUSES = (1, 3)  # seconds before each further try
LONGEST_PAUSE = 30
TEAMS_FAILURE = re.compile(r"returned HTTP error (\d{3})")  # which its connectors send with the status 200
ADVICE = {
    **dict.fromkeys(
        [401, 403, 404, 410], "Check that the webhook still exists, and that BETABOARD_WEBHOOK is its whole address."
    ),
    400: "If it is not Slack's, name its service with --format.",
}


@dataclass(frozen=True)
class Webhook:
    chat: Chat
    address: str = field(repr=False)

    @classmethod
    def of(cls, environment: Mapping[str, str], service: str | None = None) -> Self | None:
        """The one in BETABOARD_WEBHOOK, if any. `service` is a key of CHATS, which the address usually shows."""
        if not (address := environment.get("BETABOARD_WEBHOOK", "").strip()):
            return None
        try:
            parts = urlsplit(address)
            is_safe = parts.hostname and (
                parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in THIS_COMPUTER)
            )
        except ValueError:
            is_safe = False
        if not is_safe or len(address.split()) > 1:
            raise TeamError("BETABOARD_WEBHOOK must be one address that starts with https://.")
        is_teams = TEAMS_HOSTS.fullmatch(parts.hostname or "") or any(path in parts.path for path in TEAMS_PATHS)
        return cls(CHATS[service or ("teams" if is_teams else "slack")], address)

    def post(self, message: Message) -> None:
        """Raises TeamError unless it was accepted. Only a refusal that may pass is tried again."""
        for pause in (*PAUSES, None):
            status, wait = self._send(self.chat.body(message))
            if 200 <= status < 300:
                return
            if pause is None or status not in (429, 500, 502, 503) or wait > LONGEST_PAUSE:
                raise TeamError(f"The webhook answered with error {status}. {ADVICE.get(status, '')}".rstrip())
            time.sleep(wait or pause)

    def _send(self, body: bytes) -> tuple[int, int]:
        """The status, and the seconds that it asks to wait."""
        headers = {"Content-Type": "application/json; charset=utf-8"}
        try:
            # Slack redirects a wrong address to a page that answers 200.
            response = requests.post(self.address, body, headers=headers, timeout=SECONDS, allow_redirects=False)
        except requests.Timeout:
            raise TeamError(f"The webhook did not answer within {SECONDS} seconds.") from None
        except (requests.RequestException, ValueError) as error:
            raise TeamError(f"The webhook cannot be reached ({type(error).__name__}).") from None
        failure, wait = TEAMS_FAILURE.search(response.text), response.headers.get("Retry-After", "")
        return int(failure[1]) if failure else response.status_code, int(wait) if wait.isdecimal() else 0
