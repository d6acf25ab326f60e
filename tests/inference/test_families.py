from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core import Beta, Gamma, StudentT, Wait, fit_beta, fit_gamma
from core.inference.groups import Groups
from core.inference.shrinkage import Mixture, Spread
from tests import oracle

SHAPES = st.floats(0.5, 9).map(lambda power: round(10**power))
POSTERIORS = st.one_of(
    st.builds(Beta, SHAPES, SHAPES),
    st.builds(Gamma, SHAPES, st.floats(1e-6, 1e9)),
    st.builds(Wait, SHAPES, st.floats(1e-6, 1e9)),
    st.builds(StudentT().update, SHAPES.map(lambda n: n + 1), st.floats(-10, 10), st.floats(0.1, 1e3)),
)


@given(POSTERIORS, st.sampled_from([0.5, 0.95, 0.99]))
def test_summaries_match_scipy(posterior, width):
    exact = oracle.distribution(posterior)
    assert (posterior.mean, posterior.variance) == pytest.approx((exact.mean(), exact.var()), rel=1e-9)
    assert posterior.interval(width) == pytest.approx(exact.interval(width), rel=1e-6)
    assert posterior.density(exact.ppf(0.3)) == pytest.approx(exact.pdf(exact.ppf(0.3)), rel=1e-4)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 500)), min_size=1, max_size=8))
def test_updating_counts_in_steps_equals_updating_at_once(games):
    hits, misses = np.sum(games, axis=0)
    for family in (Beta, Gamma, Wait):
        posterior = family()
        for hit, miss in games:
            posterior = posterior.update(hit, hit + miss)
        assert posterior.parameters == family().update(hits, hits + misses).parameters


def test_updating_a_mean_in_steps_equals_the_t_interval_of_all_values():
    values, posterior = np.random.default_rng(1).lognormal(size=90) + 1e6, StudentT()
    for part in np.split(values, [7, 40]):
        posterior = posterior.update(len(part), part.mean(), part.std(ddof=1))
    expected = stats.ttest_1samp(values - 1e6, 0).confidence_interval()
    assert np.subtract(posterior.interval(), 1e6) == pytest.approx(expected, rel=1e-7)


def test_a_posterior_is_immutable_and_refuses_impossible_counts():
    with pytest.raises(FrozenInstanceError):
        Beta().a = 2
    for update in (lambda: Beta().update(3, 2), lambda: Gamma().update(-1, 2), lambda: StudentT().update(5, 1, -1)):
        with pytest.raises(ValueError, match=r"must|cannot"):
            update()


def test_batting_prior(real):
    careers = pd.read_csv(real / "batting.csv").query("AB > 500")
    assert fit_beta(careers["H"], careers["AB"]).parameters == pytest.approx([101.53, 287.96], rel=1e-3)


def test_priors_are_recovered_from_simulated_history():
    rng = np.random.default_rng(2)
    sizes = rng.integers(20, 3000, 5000)
    assert fit_beta(rng.binomial(sizes, rng.beta(4, 60, 5000)), sizes).parameters == pytest.approx([4, 60], rel=0.06)
    events = rng.poisson(sizes * rng.gamma(3, 1 / 50, 5000))
    assert fit_gamma(events, sizes).parameters == pytest.approx([3, 50], rel=0.06)
    assert fit_gamma(events, sizes * 3600).parameters == pytest.approx(
        fit_gamma(events, sizes).parameters * np.array([1, 3600]), rel=1e-4
    )


@pytest.mark.parametrize("counts", [([1, 2], [9, 9]), ([0] * 6, [9] * 6), ([10] * 6, [9] * 6), ([np.nan] * 6, [9] * 6)])
def test_a_prior_is_refused_without_usable_history(counts):
    with pytest.raises(ValueError, match=r"needs|cannot|must"):
        fit_beta(*counts)


def test_one_scale_shrinks_as_the_normal_model_does():
    # The difference has prior variance 2τ² and noise variance 2v.
    lift = Spread(np.array([0.01]), np.ones(1)).shrink(
        np.array([1.99, 2.01]), np.full(2, 3e-4), Groups(np.zeros(2)), [1], [0]
    )
    assert (lift.mean[0], lift.deviations[0, 0]) == pytest.approx((0.02 / 4, np.sqrt(2e-4 * 3 / 4)), rel=1e-4)


def test_mixture_quantiles_match_draws():
    rng = np.random.default_rng(3)
    mixture = Mixture(np.array([[0.2], [0.5], [0.3]]), np.array([[0], [0.1], [0.3]]), np.array([[0], [0.02], [0.1]]))
    part = rng.choice(3, 400_000, p=mixture.weights.ravel())
    draws = rng.normal(mixture.means[part, 0], mixture.deviations[part, 0])
    for level in (0.025, 0.5, 0.975):
        assert mixture.quantile(level)[0] == pytest.approx(np.quantile(draws, level), abs=2e-3)
    assert mixture.cdf(0)[0] == pytest.approx((draws <= 0).mean(), abs=3e-3)
