"""Simulated people who count many times, exported as the totals that hide it."""

import numpy as np
import pandas as pd

PEOPLE, DAYS = 4000, 28


def page_views(experiments: int, lift: float = 0, seed: int = 1) -> pd.DataFrame:
    """Three views a person on average, at a rate of their own."""
    return _totals(experiments, "events", mean=3, habits=3, lift=lift, seed=seed)


def clicks(experiments: int, lift: float = 0, seed: int = 2) -> pd.DataFrame:
    return _totals(experiments, "clicks", mean=0.3, habits=4.5, lift=lift, seed=seed)


def orders(experiments: int, lift: float = 0, seed: int = 3) -> pd.DataFrame:
    return _totals(experiments, "orders", mean=0.2, habits=9, lift=lift, seed=seed)


def revenue(experiments: int, lift: float = 0, seed: int = 4) -> pd.DataFrame:
    """The same orders, each with a lognormal amount, and no sd."""
    table = orders(experiments, lift, seed)
    amounts = np.random.default_rng(seed).lognormal(3, 1, table["orders"].sum())
    return table.assign(revenue=np.bincount(np.repeat(table.index, table["orders"]), amounts, len(table)).round(2))


def returning(experiments: int, lift: float = 0, seed: int = 5, presence: float = 1 / 3) -> pd.DataFrame:
    """Daily rows of page views. Each person keeps their own rate, and comes on a share `presence` of the days."""
    rng, arms = np.random.default_rng(seed), _arms(experiments)
    users, expected = np.empty((2, len(arms), DAYS))
    for arm, uplift in enumerate(_uplift(arms, lift)):
        present = rng.random((DAYS, PEOPLE), np.float32) < presence
        users[arm], expected[arm] = present.sum(axis=1), present @ (uplift * _own_rates(rng, 3, 1, PEOPLE))
    table = arms.merge(pd.DataFrame({"date": pd.date_range("2026-03-02", periods=DAYS)}), how="cross")
    return table.assign(users=users.ravel().astype(int), events=rng.poisson(expected.ravel()))


def sessions(experiments: int, lift: float = 0, seed: int = 6) -> pd.DataFrame:
    """People are randomised, but sessions are counted: four each on average, converting at a rate of their own."""
    rng, arms = np.random.default_rng(seed), _arms(experiments)
    visits = 1 + rng.poisson(_own_rates(rng, 3, 2, (len(arms), PEOPLE)))
    chance = np.minimum(_own_rates(rng, 0.05, 2, visits.shape) * _uplift(arms, lift)[:, None], 1)
    return arms.assign(sessions=visits.sum(axis=1), conversions=rng.binomial(visits, chance).sum(axis=1))


def _totals(experiments: int, heading: str, *, mean: float, habits: float, lift: float, seed: int) -> pd.DataFrame:
    rng, arms = np.random.default_rng(seed), _arms(experiments)
    expected = _own_rates(rng, mean, habits, (len(arms), PEOPLE)).sum(axis=1) * _uplift(arms, lift)
    return arms.assign(users=PEOPLE, **{heading: rng.poisson(expected)})


def _own_rates(rng: np.random.Generator, mean: float, habits: float, shape: int | tuple[int, int]) -> np.ndarray:
    """`habits` is the squared coefficient of variation between people."""
    return rng.gamma(1 / habits, mean * habits, shape)


def _arms(experiments: int) -> pd.DataFrame:
    names = [[f"test {i}" for i in range(experiments)], ["control", "v1"]]
    return pd.MultiIndex.from_product(names, names=["experiment", "variant"]).to_frame(index=False)


def _uplift(arms: pd.DataFrame, lift: float) -> np.ndarray:
    return 1 + lift * arms["variant"].eq("v1").to_numpy()
