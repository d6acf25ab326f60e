"""The dates and numbers in a file's name that change from one download to the next."""

import re

GAP = r"[ _.,\-–]"
MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?)"
)
CLOCK = rf"(?:(?:t|{GAP}at{GAP}|{GAP})\d\d?(?:[ _.:\-]?\d\d){{0,2}}z?(?:{GAP}?[ap]m)?|\d{{4}}|\d{{6}})?"
STAMP = re.compile(
    rf"""(?<![^\W_])(?:
        (?:20\d\d{GAP}?\d\d{GAP}?\d\d | \d\d?{GAP}\d\d?{GAP}20\d\d){CLOCK}
        | (?:\d\d?{GAP}?{MONTH} | {MONTH}{GAP}?\d\d?)(?:{GAP}+20\d\d)?
        | (?:week|wk|kw|w|day){GAP}?\d+
        | 1\d{{9}}(?:\d{{3}})?  # seconds since 1970
    )(?![^\W_])""",
    re.IGNORECASE | re.VERBOSE,
)


def without_shared_stamps(names: list[str]) -> list[str]:
    """A stamp that every one of several names has tells none of them apart."""
    if len({tuple(STAMP.findall(name)) for name in names}) > 1 or not STAMP.search(names[0]):
        return names
    plain = [re.sub(f"^{GAP}+|{GAP}+$|(?<={GAP}){GAP}+", "", STAMP.sub("", name)) for name in names]
    return plain if all(plain) else names
