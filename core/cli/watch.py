"""`betaboard watch`: post the news, or the week's summary, from a scheduled job."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..present.reports.chats import CHATS, Message, as_text
from ..wording import plural
from ..workspace.errors import TeamError
from . import output
from .options import deployed_from

if TYPE_CHECKING:
    from ..workspace.watch.posting import Channel

DONE, FAILED = 0, 2
HOME = re.compile(r"https?://[^\s<>|?#]+")


def run(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    from ..workspace.deployment import Deployment  # the other commands should not wait for these
    from ..workspace.visit import Visit
    from ..workspace.watch.posting import post_digest, post_news

    try:
        channel, deployment = _channel(options), Deployment.of_command(os.environ)
        visit = Visit(deployment.workspace(), deployment.visitor({}), deployed_from(options))
        if options.digest:
            post_digest(visit, channel)
        else:
            told = post_news(visit, channel, remember=not options.dry_run)
            if output.is_terminal(sys.stderr):  # cron mails whatever is printed
                output.remark(f"{plural(told, 'piece')} of news." if told else "No news.")
    except (ValueError, OSError, TeamError) as error:
        kept = "" if options.digest else " Any news that is untold waits for the next run."
        output.remark(f"betaboard watch: {error}{kept}")
        return FAILED
    return DONE


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "betaboard watch",
        description="Post each piece of news once to the Slack or Teams webhook in BETABOARD_WEBHOOK, or else print "
        "it. It reads what the dashboard shows, and links to the address in BETABOARD_URL.",
        epilog="The exit status is 0 if all was told, and 2 if not.",
    )
    parser.add_argument("--digest", action="store_true", help="the week's summary by owner, in place of the news")
    parser.add_argument("--dry-run", action="store_true", help="print it, and neither post nor remember anything")
    parser.add_argument("--format", choices=CHATS, help="the webhook's service, where its address does not show it")
    parser.add_argument("--settings", type=Path, metavar="FILE", help="a TOML file of settings")
    return parser


def _channel(options: argparse.Namespace) -> "Channel":
    from ..workspace.watch.posting import Channel
    from ..workspace.watch.webhook import Webhook

    home = os.environ.get("BETABOARD_URL", "").strip().rstrip("/")
    if home and not HOME.fullmatch(home):
        raise TeamError("BETABOARD_URL must be the dashboard's address, such as https://example.streamlit.app.")
    webhook = Webhook.of(os.environ, options.format)
    return Channel(webhook.post, webhook.chat, home) if webhook and not options.dry_run else Channel(_print, home=home)


def _print(message: Message) -> None:
    output.emit(as_text(message).encode())
