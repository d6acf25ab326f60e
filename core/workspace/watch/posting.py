"""Telling each piece of news once. It counts as told only when its message has been accepted."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from ...analysis.portfolio.news import FACT
from ...present.news import Line, digest, tally
from ...present.reports.chats import Chat, Message
from ..visit import Visit
from .bulletin import Bulletin

MOST_MESSAGES = 8
PAUSE = 1.0  # seconds between messages, as Slack asks


@dataclass(frozen=True)
class Channel:
    """Where messages go.

    Attributes:
        send: Raises an error unless the message arrived.
        chat: The limits on one message, if there are any.
        home: The dashboard's address, for links.
    """

    send: Callable[[Message], None]
    chat: Chat | None = None
    home: str = ""

    def tell(self, title: str, lines: Sequence[Line]) -> Iterator[int]:
        """After each message, gives the number of `lines` told so far. The last message counts any that are left."""
        done = 0
        for number in range(1, MOST_MESSAGES + 1):
            message = Message(title if number == 1 else "Continued", lines[done:], self.home)
            size = self.chat.fitting(message) if self.chat else len(message.lines)
            shown, left = [*message.lines[:size]], len(message.lines) - size
            if left and number == MOST_MESSAGES:
                shown[-1], left = (
                    Line("And the rest", f"{left + 1:,} more", "The Portfolio has them all.", {"screen": ""}),
                    0,
                )
            self.send(message._replace(lines=shown))
            yield (done := len(lines) - left)
            if not left:
                return
            time.sleep(PAUSE)


def post_news(visit: Visit, channel: Channel, *, remember: bool = True) -> int:
    """Tell what has not been told, and return how many experiments and sources that was about.

    Raises:
        TeamError: The store cannot be used, another run is posting, or a message failed. What is untold stays so.
    """
    bulletin = _bulletin(visit)
    if not remember:
        news = bulletin.news_to(visit.workspace.saved(visit.who).told)
        return max(channel.tell(tally(news), [it.line for it in news])) if news else 0
    with visit.workspace.writing() as store, store.watching(visit.who) as known:
        news = bulletin.news_to(known)
        store.remember(visit.who, bulletin.to_remember(known, []))
        for done in channel.tell(tally(news), [it.line for it in news]) if news else ():
            store.remember(visit.who, bulletin.to_remember(known, news[:done]))
    return len(news)


def post_digest(visit: Visit, channel: Channel) -> None:
    """It repeats whatever still stands, and leaves the news as it is."""
    bulletin = _bulletin(visit)
    title, lines = digest(bulletin.results, bulletin.news_to(pd.DataFrame(columns=FACT)), bulletin.today)
    list(channel.tell(title, lines))


def _bulletin(visit: Visit) -> Bulletin:
    return Bulletin(visit.shared_results(), visit.workspace.live(visit.who), date.today())
