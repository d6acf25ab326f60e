"""Google Analytics 4, in which a testing tool reports each variant as TOOL-EXPERIMENT-VARIANT."""

import re
from collections import Counter

from ...cells import Column, Table
from ...roles import ColumnRole
from ...tables.steps import from_events
from .layout import Adjusted, Layout, find

VARIANT_STRING = "exp variant string|experience variant(?: id)?"
ARM = "(?:variant|variation|version|group|arm|treatment|var|v)"
CONTROL_NAME = f"(?:{ARM}-)?(?:control|ctrl|original|baseline|default|0|{ARM}?[ _]?a)(?:-{ARM})?"
CONTROL = re.compile(f"([^-]+-.+?)-{CONTROL_NAME}", re.IGNORECASE)


def _split_names(table: Table) -> Adjusted:
    by_event = from_events(table)
    table = table if by_event is None else by_event
    column = table[find(table, VARIANT_STRING)].compact()
    strings = column.values.tolist()
    starts = _experiments([string for string in strings if string.count("-") > 1])
    experiment = Column.of([starts.get(string, "").partition("-")[2] for string in strings])
    variant = Column.of([string[len(starts[string]) + 1 :] if string in starts else string for string in strings])
    variant = Column.repeat("(not set)", len(strings)).where(variant.blank, variant)
    return table.having({"Experiment": experiment[column.codes], "Variant": variant[column.codes]}), []


def _experiments(strings: list[str]) -> dict[str, str]:
    """Each string's TOOL-EXPERIMENT. Either name may hold hyphens, so a string alone does not show where they part.

    It is the longest start that is followed by a control's name in some string and by something else in another.
    Without one, it is the longest start that another string shares, unless that leaves a variant by itself.
    """
    starts = {string: _starts(string) for string in strings}
    shared = Counter(start for own in starts.values() for start in own)
    controlled = {found[1] for string in strings if (found := CONTROL.fullmatch(string)) and shared[found[1]] > 1}
    chosen = {string: start for string, own in starts.items() for start in reversed(own) if start in controlled}

    rest = {string: own for string, own in starts.items() if string not in chosen}
    shared = Counter(start for own in rest.values() for start in own)
    nearest = {string: next((start for start in own if shared[start] > 1), own[0]) for string, own in rest.items()}
    # Beside hero-dark-red and hero-dark-blue, hero-green would be alone, so all three belong to hero.
    sizes = Counter(nearest.values())
    lone = {start for string, start in nearest.items() if sizes[start] == 1 and start == rest[string][0]}
    for string, own in rest.items():
        chosen[string] = next((start for start in reversed(own) if start in lone), nearest[string])
    return chosen


def _starts(string: str) -> list[str]:
    """The longest first."""
    parts = string.split("-", 50)
    return ["-".join(parts[:length]) for length in range(len(parts) - 1, 1, -1)]


LAYOUT = Layout(
    "GA4 export",
    signature=(VARIANT_STRING,),
    roles={ColumnRole.EXPERIMENT: ("experiment",), ColumnRole.VARIANT: ("variant",)},
    repeating="conversions",
    adjust=_split_names,
)
