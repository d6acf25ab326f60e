"""Reading a live source into counts."""

import time

from ..domain.counts import Counts
from ..domain.forms import Form
from ..reading import examine
from ..reading.problems import MAX_BYTES
from .config import Source
from .errors import TeamError, failure


def fetch(source: Source, forms: frozenset[Form] = frozenset()) -> Counts:
    """Raises TeamError, in words that never repeat the address, unless there is something to show."""
    if source.csv:
        counts = examine([(f"{source.name}.csv", _download(source))], source.corrections, forms).counts
    else:
        from .warehouse import query_counts  # SQLAlchemy is slow to import

        counts = query_counts(source, forms)
    if counts.table.empty:
        raise TeamError(" ".join(["It holds no experiments that can be read.", *counts.problems["problem"][:1]]))
    return counts


def _download(source: Source) -> bytes:
    import requests

    deadline = time.monotonic() + source.timeout_seconds
    body = bytearray()
    try:
        with requests.get(source.csv, stream=True, timeout=source.timeout_seconds) as response:
            if response.status_code != 200:
                raise TeamError(f"Its address answered with error {response.status_code}.")
            for chunk in response.iter_content(2**16):
                body += chunk
                if len(body) > MAX_BYTES:
                    raise TeamError(f"It is larger than {MAX_BYTES >> 20} MB.")
                if time.monotonic() > deadline:
                    raise TeamError(f"It did not answer within {source.timeout_seconds:g} seconds.")
    except requests.RequestException as error:
        raise failure("Its address cannot be reached.", error, source.csv) from None
    if body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise TeamError("Its address gives a web page, not a CSV file. Publish the sheet as CSV.")
    return bytes(body)
