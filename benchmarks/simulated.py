"""Simulated portfolios with known truth."""

import numpy as np
import pandas as pd

ORDERING = 0.03  # the share of visitors whose orders make a simulated ratio


def totals(
    experiments: int, variants: int = 4, model: str = "conversion", sizes: tuple[float, float] = (3, 6), seed: int = 1
) -> pd.DataFrame:
    """One row a variant. Each experiment's visitors are 10 to a power drawn from `sizes`."""
    rng = np.random.default_rng(seed)
    visitors = rng.poisson(np.repeat(10 ** rng.uniform(*sizes, experiments), variants)) + 2
    rate = np.repeat(rng.uniform(0.01, 0.2, experiments), variants) * rng.lognormal(0, 0.04, len(visitors))
    outcome = {
        "conversion": lambda: {"visitors": visitors, "conversions": rng.binomial(visitors, rate)},
        "rate": lambda: {"exposure": visitors, "events": rng.poisson(visitors * rate)},
        "wait": lambda: {"total_time": visitors, "events": rng.poisson(visitors * rate)},
        "mean": lambda: {
            "visitors": visitors,
            "mean": rng.normal(40 * rate, 160 * rate / visitors**0.5),
            "sd": 160 * rate,
        },
    }
    return _labels(experiments, variants, 1).drop(columns="day").assign(**outcome[model]())


def daily(
    experiments: int,
    shares: list[float],
    kind: str = "conversion",
    *,
    each_day: int = 1100,
    base: float = 0.05,
    lift: float = 0,
    days: int = 28,
    excess: float = 1,
    give_sd: bool = True,
    seed: int = 1,
) -> pd.DataFrame:
    """One row a variant and day, with its `truth`. The second variant has the `lift`; an even arm gets `each_day`.

    `kind` is a model, or "revenue": a share `base` of visitors place a lognormal order. "shop" has both
    that revenue and those purchases. A rate's variance is
    `excess` times its mean.
    """
    rng, table = np.random.default_rng(seed), _labels(experiments, len(shares), days)
    plan = np.tile(np.array(shares) / sum(shares), experiments * days)
    size = rng.poisson(each_day * len(shares) * plan)
    truth = base * (1 + lift * (table["variant"] == "v1").to_numpy())
    if kind == "conversion":
        outcome = {"visitors": size, "conversions": rng.binomial(size, truth)}
    elif kind == "rate":
        expected = size * truth if excess == 1 else rng.gamma(size * truth / (excess - 1), excess - 1)
        outcome = {"exposure": size, "events": rng.poisson(expected)}
        outcome |= {"sd": np.sqrt(excess * truth)} if give_sd and excess > 1 else {}
    elif kind == "wait":
        outcome = {"events": size, "total_time": rng.gamma(size, truth)}
    elif kind == "mean":
        sd = base * np.sqrt(rng.chisquare(size - 1) / (size - 1))
        outcome = {"visitors": size, "mean": rng.normal(truth, base / np.sqrt(size)), "sd": sd}
    elif kind == "ratio":
        orders = rng.binomial(size, ORDERING)
        row = np.repeat(np.arange(len(size)), orders)
        amounts = truth[row] * rng.lognormal(-0.5, 1, len(row))
        total, squares = (np.bincount(row, values, len(size)) for values in (amounts, (amounts - truth[row]) ** 2))
        outcome = {"visitors": size, "nonzero": orders, "ratio_base": orders, "ratio_total": total}
        outcome["sd"] = np.sqrt(squares / size)
    else:
        buyers = rng.binomial(size, truth)
        row, orders = np.repeat(np.arange(len(size)), buyers), rng.lognormal(-0.5, 1, buyers.sum())
        total, squares = (np.bincount(row, values, len(size)) for values in (orders, orders**2))
        outcome = {"visitors": size, "mean": total / size}
        outcome |= {"sd": np.sqrt((squares - total**2 / size) / (size - 1))} if give_sd else {}
    table = table.assign(**outcome, allocation=plan, cumulative=False, truth=truth)
    if kind != "shop":
        return table
    purchases = table.assign(metric="purchases", conversions=buyers, mean=np.nan, sd=np.nan)
    return pd.concat([table.assign(metric="revenue"), purchases], ignore_index=True)


def guarded(
    experiments: int, others: int, *, role: str | None = "guardrail", harm: float = 0, seed: int = 1
) -> pd.DataFrame:
    """Totals of 30,000 an arm. The variant lifts purchases by a fifth, and the first of the other metrics by `harm`."""
    names = {f"errors {i}": harm if i == 0 else 0 for i in range(others)}
    metrics = pd.DataFrame({"metric": ["purchases", *names], "role": ["primary", *[role] * others]})
    table = _labels(experiments, 2, 1).drop(columns="day").merge(metrics, how="cross")
    lift = table["metric"].map({"purchases": 0.2} | names) * table["variant"].eq("v1")
    return table.assign(visitors=30_000, conversions=np.random.default_rng(seed).binomial(30_000, 0.05 * (1 + lift)))


def _labels(experiments: int, variants: int, days: int) -> pd.DataFrame:
    names = [
        [f"test {i}" for i in range(experiments)],
        range(1, days + 1),
        ["control", *(f"v{i}" for i in range(1, variants))],
    ]
    return pd.MultiIndex.from_product(names, names=["experiment", "day", "variant"]).to_frame(index=False)
