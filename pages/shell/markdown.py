"""The one way that a user's text enters anything Streamlit renders as Markdown."""

import re

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are found after escapes are read, so an invisible word joiner splits them.
LIVE = re.compile(r":(?=[\w/+-])|@|www(?=\.)|[-<>~](?=[->=])", re.IGNORECASE)


def escape_markdown(text: object) -> str:
    """Markdown that shows `text` as it was typed, on one line."""
    line = " ".join(str(text).split())
    return PUNCTUATION.sub(r"\\\g<0>", LIVE.sub("\\g<0>\u2060", line))
