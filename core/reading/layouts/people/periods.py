"""Tables that give each person a row from before the test and a row from during it."""

from ....wording import plural, quoted
from ...cells import Roles, Table
from ...columns.people.headings import EARLIER_OR_LATER
from ...roles import columns_of
from ...values.numbers import truth
from ...vocabulary import reads

OF_THE_TEST = r"(?:[ _-]?(?:test|period|experiment|exp|treatment|launch))?"
EARLIER = f"(?:pre|before|baseline){OF_THE_TEST}"
LATER = f"(?:post|after|during|test|experiment){OF_THE_TEST}"


def without_earlier_period(table: Table, roles: Roles) -> tuple[Table, list[str]]:
    """Without the rows that an unused column marks as "before", or `post` as 0, and a note that says so."""
    used = columns_of(roles, *roles)
    for name, sample in table.sample.columns.items():
        if name in used or sample.distinct != 2:
            continue
        if sample.matches(EARLIER).any() and sample.matches(LATER).any():
            earlier = table[name].matches(EARLIER)
        elif reads(name, EARLIER_OR_LATER) and set(truth(sample)) == {0, 1}:
            earlier = truth(table[name]) == 0
        else:
            continue
        rows = plural(int(earlier.sum()), "row")
        return table.without(earlier), [f"Left out as from before the test, by {quoted(name)}: {rows}."]
    return table, []
