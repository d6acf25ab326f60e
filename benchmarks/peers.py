"""Time one peer on the counts given as JSON on standard input. Runs in that peer's own environment."""

import json
import sys
import time


def bayesian_testing(model: str, arms: list[dict]) -> list[float]:
    """P(best), with expected loss and intervals, at the default 20,000 draws."""
    from bayesian_testing import experiments

    kinds = {"conversion": "Binary", "rate": "Poisson", "wait": "Exponential", "mean": "Normal"}
    test = getattr(experiments, f"{kinds[model]}DataTest")()
    for i, arm in enumerate(arms):
        if model == "conversion":
            sums = [arm["visitors"], arm["conversions"]]
        elif model == "mean":
            n, mean = arm["visitors"], arm["mean"]
            sums = [n, n * mean, (n - 1) * arm["sd"] ** 2 + n * mean**2]
        else:
            sums = [arm["exposure"], arm["events"]] if model == "rate" else [arm["events"], arm["total_time"]]
        test.add_variant_data_agg(str(i), *sums)
    return [row["prob_being_best"] for row in test.evaluate(min_is_best=model == "wait")]


def gbstats(_: str, arms: list[dict]) -> list[float]:
    """Each variant's chance to beat control, with its interval and risk. It has no P(best)."""
    from gbstats.bayesian.tests import EffectBayesianABTest
    from gbstats.models.statistics import ProportionStatistic

    control, *variants = (ProportionStatistic(n=arm["visitors"], sum=arm["conversions"]) for arm in arms)
    return [float("nan")] + [EffectBayesianABTest(control, arm).compute_result().chance_to_win for arm in variants]


def gbstats_sequential(config: dict, days: list[list[int]]) -> int | None:
    """The first day from the seventh on which its sequential interval is above zero. Each day has running totals."""
    from gbstats.frequentist.tests import SequentialConfig, SequentialTwoSidedTTest
    from gbstats.models.statistics import ProportionStatistic

    settings = SequentialConfig(**config)
    for day, (*control, visitors, conversions) in enumerate(days[6:], 7):
        arms = (ProportionStatistic(n=n, sum=total) for n, total in (control, (visitors, conversions)))
        if SequentialTwoSidedTTest(*arms, settings).confidence_interval[0] > 0:
            return day
    return None


if __name__ == "__main__":
    peer, (setup, portfolio) = globals()[sys.argv[1]], json.load(sys.stdin)
    peer(setup, portfolio[0])
    start = time.perf_counter()
    answers = [peer(setup, arms) for arms in portfolio]
    json.dump([time.perf_counter() - start, answers], sys.stdout)
