"""Lines as messages for Slack, for Teams and for a terminal. No text from the data can mention anyone, or be a link."""

import html
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from ...wording import clipped
from ..news import Line
from .text import inert, printable

LONGEST_NAME, LONGEST_TEXT, LONGEST_LINK = 100, 500, 900  # characters
SLACK_SECTION = 3000  # characters


class Message(NamedTuple):
    title: str
    lines: Sequence[Line]
    home: str = ""  # the dashboard's address, if it is known

    def address(self, line: Line) -> str:
        """Empty if there is none. A name too long for a link gets the Portfolio."""
        if not self.home or line.link is None:
            return ""
        parameters = {name: value for name, value in line.link.items() if name != "screen"}
        whole = f"{self.home}/{line.link['screen']}?{urlencode(parameters, quote_via=quote)}".removesuffix("?")
        return whole if len(whole) <= LONGEST_LINK else self.home

    def under_headings(self) -> Iterator[tuple[str, Line]]:
        """Each line, with its heading unless the line before has it."""
        for before, line in zip([None, *self.lines], self.lines, strict=False):
            yield "" if before and before.heading == line.heading else line.heading, line


class Chat(NamedTuple):
    """How a service takes a message, and how much of one."""

    payload: Callable[[Message], dict[str, Any]]
    most_lines: int
    most_bytes: int

    def body(self, message: Message) -> bytes:
        return json.dumps(self.payload(message), ensure_ascii=False, separators=(",", ":")).encode(errors="replace")

    def fitting(self, message: Message) -> int:
        """How many of its first lines one message can hold. Any one line fits."""
        counts = range(min(len(message.lines), self.most_lines), 1, -1)
        fits = (n for n in counts if len(self.body(message._replace(lines=message.lines[:n]))) <= self.most_bytes)
        return next(fits, min(len(message.lines), 1))


def as_text(message: Message) -> str:
    parts = [message.title]
    for heading, line in message.under_headings():
        parts += ["", heading] if heading else []
        parts.append(
            "  " + " ".join(filter(None, [line.name + (":" if line.text else ""), line.text, message.address(line)]))
        )
    return "".join(f"{printable(part)}\n" for part in parts)


def _slack(message: Message) -> dict[str, Any]:
    """Block Kit. `verbatim` stops Slack from finding mentions and links in the text by itself."""

    def escaped(text: str, most: int) -> str:
        return html.escape(inert(clipped(text, most)), quote=False)

    def section(text: str) -> dict[str, Any]:
        return {"type": "section", "text": {"type": "mrkdwn", "text": text[:SLACK_SECTION], "verbatim": True}}

    title = escaped(message.title, LONGEST_TEXT)
    blocks = [section(f"*{title}*")]
    for heading, line in message.under_headings():
        name, address = escaped(line.name, LONGEST_NAME), message.address(line)
        label = f"<{address.replace('&', '&amp;')}|{name}>" if address else f"*{name}*"
        blocks += [section(f"*{escaped(heading, LONGEST_TEXT)}*")] if heading else []
        blocks.append(section(f"• {label}: {escaped(line.text, LONGEST_TEXT)}".removesuffix(": ")))
    return {"text": title, "blocks": blocks, "unfurl_links": False}


def _teams(message: Message) -> dict[str, Any]:
    """An Adaptive Card. A TextRun takes no Markdown, and a mention would need an entity, of which there are none."""

    def run(text: str, most: int = LONGEST_TEXT, **look: Any) -> dict[str, Any]:
        return {"type": "TextRun", "text": inert(clipped(text, most)), **look}

    def block(*runs: dict[str, Any], spacing: str = "Medium") -> dict[str, Any]:
        return {"type": "RichTextBlock", "inlines": runs, "spacing": spacing}

    body = [block(run(message.title, weight="Bolder", size="Medium"))]
    for heading, line in message.under_headings():
        address = message.address(line)
        link = {"color": "Accent", "selectAction": {"type": "Action.OpenUrl", "url": address}} if address else {}
        text = [run(f": {line.text}")] if line.text else []
        body += [block(run(heading, weight="Bolder"))] if heading else []
        body.append(block(run(line.name, LONGEST_NAME, weight="Bolder", **link), *text, spacing="Small"))
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body, "msteams": {"width": "Full"}}
    card["$schema"] = "http://adaptivecards.io/schemas/adaptive-card.json"
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


# Slack takes 50 blocks, and is reported to refuse about 13,000 characters of them.
# Teams takes 28 KB, its own additions included.
CHATS = {
    "slack": Chat(_slack, most_lines=24, most_bytes=12_000),
    "teams": Chat(_teams, most_lines=24, most_bytes=20_000),
}
