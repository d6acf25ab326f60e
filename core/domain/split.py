"""A planned traffic split, as people write it."""

import re

ANY_SPLIT = "any"  # traffic was never meant to follow a plan
SHARE = r"\s*\d{1,9}(?:\.\d{1,9})?\s*%?\s*"


def shares_in(split: str) -> tuple[float, ...]:
    """The numbers in "90/10", the control's first. None in "any". Anything else raises a ValueError."""
    if split == ANY_SPLIT:
        return ()
    shares = tuple(map(float, re.findall(r"[\d.]+", split))) if re.fullmatch(f"{SHARE}(?:[/:]{SHARE})+", split) else ()
    if not shares or not all(shares):
        raise ValueError("Write the planned split as shares above zero, such as 90/10, or as any.")
    return shares
