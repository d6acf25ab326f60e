"""A simulated shop's assignments and events, which show all that people's own rows add to counts."""

import io
import zipfile
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from ..domain.counts import Counts
from ..domain.settings import Settings
from ..reading import read

PEOPLE, SEED = 6000, 1
START = pd.Timestamp("2026-03-02")
DAYS_BEFORE, DAYS_OF_ENTRY, DAYS = 28, 14, 21
TESTS = {
    "Free delivery bar": "bar",  # raises the value of each order
    "Welcome coupon": "coupon",  # this and the next each bring orders, and together lose them
    "Bundle offer": "bundle",
    "Gift finder": "finder",  # brings a few more orders, and its control has a wholesale buyer
}
DEFINITIONS = Settings.parse(
    {
        "metrics": {"Order value": {"of": "revenue", "per": "order", "goal": "higher"}, "visit": {"window_days": 7}},
        "experiments": {"Free delivery bar": {"primary": "Order value"}, "Gift finder": {"primary": "revenue"}},
    }
)


@cache
def example_files() -> tuple[tuple[str, bytes], ...]:
    random = np.random.RandomState(SEED)  # its stream is the same in every version of NumPy
    entered = random.uniform(0, DAYS_OF_ENTRY, PEOPLE)
    treated = random.rand(PEOPLE, len(TESTS)) < 0.5
    is_gift_shopper = np.arange(PEOPLE) % 3 == 0  # they are in the last test alone, and the others in all the rest
    member = np.c_[np.tile(~is_gift_shopper[:, None], len(TESTS) - 1), is_gift_shopper]
    person, test = np.nonzero(member)
    assignments = {
        "experiment": np.array(list(TESTS))[test],
        "user_id": person + 1,
        "variant": np.where(treated[member], np.array(list(TESTS.values()))[test], "control"),
        "assigned_at": _times(entered[person]),
        "device": random.choice(["mobile", "desktop"], PEOPLE, p=[0.6, 0.4])[person],
    }
    wholesaler = np.flatnonzero(is_gift_shopper & ~treated[:, -1])[0]
    tables = {
        "simulated assignments.csv": pd.DataFrame(assignments).sort_values("assigned_at", kind="stable"),
        "simulated events.csv": _events(random, entered, treated & member, wholesaler),
    }
    return tuple((name, table.to_csv(index=False, lineterminator="\n").encode()) for name, table in tables.items())


@cache
def example_counts() -> Counts:
    counts = read(*example_files())
    assert counts.recount
    return replace(counts, recount=lru_cache(4)(counts.recount))  # or every what-if would read the files again


def example_zip() -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in example_files():
            archive.writestr(name, data)
    return content.getvalue()


def _events(random: np.random.RandomState, entered: np.ndarray, treated: np.ndarray, wholesaler: int) -> pd.DataFrame:
    """People visit at rates of their own, before the tests and in them. Some visits end in an order."""
    person = np.repeat(np.arange(PEOPLE), random.poisson(random.gamma(0.8, 8, PEOPLE)))
    day = random.uniform(-DAYS_BEFORE, DAYS, len(person))
    bar, coupon, bundle, finder = (treated[person] & (day >= entered[person])[:, None]).T
    odds = 0.4 * np.select([coupon & bundle, coupon, bundle, finder], [0.75, 1.5, 1.3, 1.4], 1)
    bought = random.rand(len(person)) < odds
    revenue = random.lognormal(3.5, 0.45, len(person)) * np.where(bar, 1.12, 1)
    visits = pd.DataFrame({"user_id": person + 1, "day": day, "event": "visit"})
    orders = visits.assign(event="order", revenue=revenue.round(2))[bought]
    wholesale = pd.DataFrame([(wholesaler + 1, DAYS - 2, "order", 4800.0)], columns=orders.columns)
    events = pd.concat([visits, orders, wholesale]).sort_values("day", kind="stable")
    return events.assign(day=_times(events["day"].to_numpy())).rename(columns={"day": "time"})


def _times(days: np.ndarray) -> pd.DatetimeIndex:
    return START + pd.to_timedelta(np.floor(days * 86_400), "s")
