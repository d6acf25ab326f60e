"""The ratios that some counts could give: any two sums of the same people, and the usual ones by name."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from ..domain.definitions import Definitions
from ..domain.forms import Form, recipes
from ..meaning.derived import SHARES
from ..meaning.statements import fold
from ..reading.vocabulary import normal
from ..wording import quoted
from .definitions import Patch

SALES = r"orders?|purchases?|transactions?|bookings?|(?:order|purchase|checkout) (?:placed|completed)"
KINDS = {  # what a sum is called, the likeliest name first
    "revenue": rf"(?:(?:{SALES}) )?(?:revenue|sales|gmv|spend|amount)|(?:{SALES}) (?:value|total|price)",
    "order": SALES,
    "session": r"sessions?(?: start)?|visits?",
    "refund": r"refunds?|returns",
    "click": r"(?:\w+ )?clicks?",
    "impression": r"(?:\w+ )?impressions?",
}
USUAL = {
    "Order value": ("revenue", "order"),
    "Revenue per session": ("revenue", "session"),
    "Refunds per order": ("refund", "order"),
    "Clicks per impression": ("click", "impression"),
}
AROUND = r"(?:(?:total|n|num|number of) )?(?:{})(?: count| [a-z]{{3}})?"  # as in "n_orders" or "revenue_usd"


class Ratio(NamedTuple):
    name: str
    of: str
    per: str

    @property
    def patch(self) -> Patch:
        return {"metrics": {self.name: {"of": self.of, "per": self.per}}}


class Sums:
    """The columns and events of a counts table that are known together, person by person."""

    def __init__(self, table: pd.DataFrame) -> None:
        rows = table.loc[table["correlations"].notna(), ["experiment", "metric", "model", "is_part", "correlations"]]
        rows = rows.drop_duplicates(["experiment", "metric"])
        events = {Form(name, times=True).name: name for name in rows["metric"].unique()}
        rows = rows[(~rows["is_part"] | rows["metric"].isin(events)) & rows["correlations"].ne("{}")]
        names = rows["metric"].map(lambda name: events.get(name, name))
        self._experiments = {name: set(own) for name, own in rows["experiment"].groupby(names, sort=False)}
        self._amounts = list(names[~rows["model"].isin(SHARES)].unique())

    @property
    def names(self) -> list[str]:
        return list(self._experiments)

    def beside(self, name: str) -> list[str]:
        """The others that some experiment has with it."""
        own = self._experiments[name]
        return [other for other, theirs in self._experiments.items() if other != name and own & theirs]

    def usual_ratios(self, definitions: Definitions, taken: pd.Index) -> Iterator[Ratio]:
        """Those that are not defined yet. `taken` has the folded names of the metrics that there are."""
        made = {(fold(each.top.of), fold(each.base.of)) for each in recipes(definitions) if each.base}
        for name, (top, base) in USUAL.items():
            pairs = [(of, per) for of in self._called(top) for per in self._called(base) if per in self.beside(of)]
            if pairs and fold(name) not in taken and made.isdisjoint((fold(of), fold(per)) for of, per in pairs):
                yield Ratio(name, *pairs[0])

    def _called(self, kind: str) -> list[str]:
        """Revenue over a yes or a no for having ordered would be no order value."""
        return [name for name in self._amounts if re.fullmatch(AROUND.format(KINDS[kind]), normal(name))]


def removal(name: str, definitions: Definitions) -> Patch:
    """The change that takes back a ratio, and all that single experiments say of it."""
    experiments: dict[str, dict[str, Any]] = {}
    for experiment, own in definitions.experiments.items():
        if fold(own.primary or "") == fold(name):
            experiments[experiment] = {"primary": None}
        if fold(name) in map(fold, own.metrics):
            experiments.setdefault(experiment, {})["metrics"] = {name: None}
    return {"metrics": {name: None}} | ({"experiments": experiments} if experiments else {})


def named_ratio(typed: str, of: str, per: str, taken: pd.Index) -> Ratio:
    """Raises ValueError if another metric has the name, since the ratio would take its place."""
    name = " ".join(typed.split()) or f"{of} per {per}"
    if fold(name) in taken:
        raise ValueError(f"There is a metric called {quoted(name)} already. Choose another name.")
    return Ratio(name, of, per)
