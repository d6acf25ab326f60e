"""Small counts to save, and a short way to look at them."""

from core.reading import Corrections, Reading, read
from core.workspace.access import Visitor
from core.workspace.uploads import Upload

EDITOR = Visitor("editor@example.com", may_view=True, may_edit=True, listed=True)
VIEWER = Visitor("viewer@example.com", may_view=True, listed=True)
STRANGER = Visitor("stranger@example.org")


def csv(**conversions):
    """A file in which each named experiment's variant B has that many conversions."""
    rows = (f"{name},A,1000,100\n{name},B,1000,{number}\n" for name, number in conversions.items())
    return ("experiment,variant,visitors,conversions\n" + "".join(rows)).encode()


def totals(**conversions):
    return read(("totals.csv", csv(**conversions)))


def daily(days, conversions):
    rows = (f"Banner,2026-03-{day:02},{variant},1000,{conversions}\n" for day in days for variant in "AB")
    text = "experiment,date,variant,visitors,conversions\n" + "".join(rows)
    return read(("daily.csv", text.encode()), rows="daily")


def conversions(counts):
    """The inverse of `totals`."""
    return counts.table.query("variant == 'B'").groupby("experiment")["conversions"].sum().to_dict()


def save(store, name, counts, same=None):
    reading = Reading(counts, names_experiments=True)
    return store.save(EDITOR, Upload(name, reading, Corrections(), (), same=same))


def shown(store):
    return store.read().ledger.counts
