"""Values of a definition, as people type them. Each function raises ValueError with a sentence for what is none."""

import re
from collections.abc import Sequence

from ..domain.definitions import LONGEST_PLAN
from ..domain.split import ANY_SPLIT, shares_in
from ..wording import listed


def margin_from(text: str) -> float:
    """A percentage as people type it. Raises ValueError if it is none."""
    found = re.fullmatch(r"\s*(\d{1,2}|\d{0,2}[.,]\d{1,6})\s*%?\s*", text)
    if not found:
        raise ValueError("Write the margin as a percentage below 100, such as 2%.")
    return round(float(found[1].replace(",", ".")) / 100, 9)


def split_from(text: str, variants: Sequence[str]) -> str | dict[str, float]:
    """A typed split by variant, so that it outlives a change of control. Raises ValueError if it does not fit them."""
    text = text.strip().lower()
    if text == ANY_SPLIT:
        return text
    shares = shares_in(text)
    if len(shares) != len(variants):
        raise ValueError(f"Give {len(variants)} shares, in this order: {listed(variants)}.")
    return dict(zip(variants, shares, strict=True))


def bar_from(text: str) -> float:
    found = re.fullmatch(r"\s*([89]\d(?:[.,]\d{1,3})?)\s*%?\s*", text)
    if not found:
        raise ValueError("Write the bar as a percentage from 80% to 99.999%, such as 97.5%.")
    return round(float(found[1].replace(",", ".")) / 100, 9)


def days_from(text: str) -> int:
    found = re.fullmatch(r"\s*(\d{1,3})\s*(?:d|days?|(w|weeks?))?\s*", text, re.IGNORECASE)
    days = int(found[1]) * (7 if found[2] else 1) if found else -1
    if not 0 <= days <= LONGEST_PLAN:
        raise ValueError(f"Write the length as a number of days up to {LONGEST_PLAN}, such as 28.")
    return days


def worth_from(text: str) -> float:
    """A comma before three digits could be either mark, and is refused."""
    found = re.fullmatch(r"\s*(\d{1,12}(?:\.\d{1,9}|,\d{1,2})?)\s*", text)
    if not found:
        raise ValueError("Write the worth as a plain number, such as 40 or 1250.50.")
    return float(found[1].replace(",", "."))
