import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core import Beta, Gamma, StudentT, Wait
from core.inference.best import beats, best
from core.inference.groups import Groups
from core.inference.ratio import difference_quantiles, ratio_quantiles
from tests import oracle

LEVELS = np.array([0.005, 0.025, 0.5, 0.95, 0.975])


def contest(posterior, sign=1):
    return best(posterior, Groups(np.zeros(len(posterior.mode))), np.array([sign], float))


@st.composite
def rivals(draw, variants=(2, 3, 5, 14)):
    """Posteriors of one model that overlap, however unequal their sizes."""
    family, count = draw(st.sampled_from([Beta, Gamma, Wait, StudentT])), draw(st.sampled_from(variants))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    sizes = np.round(10 ** rng.uniform(0, draw(st.sampled_from([1.5, 3, 8])), draw(st.sampled_from([1, count]))))
    sizes = np.broadcast_to(sizes, count)
    if family is Beta:
        rate = draw(st.sampled_from([1e-5, 0.003, 0.05, 0.5, 0.9, 0.9999]))
        return Beta().update(rng.binomial(sizes.astype(int), rate), sizes)
    if family is StudentT:
        sd = rng.uniform(0.1, 3, count)
        return StudentT().update(sizes + 4, 5 + sd * rng.normal(size=count) / np.sqrt(sizes + 4), sd)
    return family().update(2 * (family is Wait) + rng.poisson(sizes / 2), sizes * 37)


def distributions(posterior):
    return [oracle.distribution(posterior[i]) for i in range(len(posterior.mode))]


@pytest.mark.parametrize(
    ("posterior", "chances", "losses"),
    [  # from the tests of cprior and of field_test
        (Beta([40, 70], [60, 90]), {1: 0.7262717462}, {0: 0.0481119843, 1: 0.0106119843}),
        (Beta([40, 70, 100], [600, 900, 1400]), {1: 0.5996839676}, {1: 0.003024131}),
        (Gamma([25, 30], 10000), {1: 0.7516912823}, {0: 0.0006094354, 1: 0.0001094354}),
        (Beta().update([15, 5, 4], [25, 15, 10]), {0: 0.8156540601, 1: 0.0430966717, 2: 0.1412492682}, {}),
    ],
)
def test_published_values(posterior, chances, losses):
    chance, loss = contest(posterior)
    assert chance[list(chances)] == pytest.approx(list(chances.values()), abs=1e-7)
    assert loss[list(losses)] == pytest.approx(list(losses.values()), abs=1e-8)


def test_published_lift_interval():
    ends = ratio_quantiles(Beta([70], [90]), Beta([40], [60]), np.array([0.05, 0.95])) - 1
    assert ends.ravel() == pytest.approx([-0.142456, 0.417528], abs=5e-6)


@given(rivals(), st.sampled_from([1, -1]))
def test_chances_and_losses_match_a_brute_force_integral(posterior, sign):
    chance, loss = contest(posterior, sign)
    true_chance, true_loss = oracle.best(distributions(posterior), sign)
    assert chance == pytest.approx(true_chance, abs=1e-6)
    assert (np.abs(loss - true_loss) <= 1e-6 * (np.abs(posterior.mean) + true_loss)).all()


@given(rivals([2]), st.sampled_from([1.0, -1.0]))
def test_chance_to_beat_control(pair, sign):
    assert beats(pair[:, None], np.array([sign]))[0] == pytest.approx(
        oracle.best(distributions(pair), sign)[0][0], abs=1e-6
    )


def test_the_expansion_for_pairs_holds_where_it_takes_over():
    many = Gamma(1e6, 1e4 * np.exp(np.linspace(-0.5, 0.5, 41)))
    chance = beats(Gamma([np.full(41, 100), many.shape], [np.ones(41), many.rate]), np.ones(41))
    assert chance == pytest.approx(stats.betaprime(100, 1e6).sf(1 / many.rate), abs=3e-7)


@given(rivals([2]), st.sampled_from(range(len(LEVELS))))
def test_lift_quantiles_match_root_finding(pair, at):
    found = ratio_quantiles(pair[1:], pair[:1], LEVELS)[at, 0]
    control, variant = distributions(pair)
    if control.cdf(0) >= 0.001:
        assert np.isnan(found)
    else:
        assert found == pytest.approx(
            oracle.ratio_quantile(variant, control, LEVELS[at]), rel=1e-3 if at == 0 else 1e-4
        )


@pytest.mark.parametrize("family", [Gamma, Wait])
def test_gamma_ratios_match_the_beta_prime(family):
    ours, theirs = (axis.ravel() for axis in np.meshgrid(*[[1, 2, 3, 5, 9, 10, 13, 16, 30, 1e4, 1e9]] * 2))
    exact = stats.betaprime(*((ours, theirs) if family is Gamma else (theirs, ours))).ppf(LEVELS[1:, None])
    assert ratio_quantiles(family(ours, 1), family(theirs, 1), LEVELS[1:]) == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize(
    "one", [Beta(1, 1), Beta(1e8, 9e8), Beta(0.01, 50), Gamma(0.01, 3), Wait(1, 5), StudentT().update(2, 1, 1)]
)
def test_a_hundred_equals_share_the_chance(one):
    chance, _ = contest(type(one)(*(np.full(100, value) for value in one.parameters)))
    assert chance == pytest.approx(0.01, abs=1e-7)


def test_a_batch_of_mixed_sizes_equals_its_experiments_alone():
    rng = np.random.default_rng(1)
    labels = np.repeat(np.arange(300), rng.integers(2, 9, 300))
    visitors = np.round(10 ** rng.uniform(0, 7, len(labels)))
    posterior, sign = Beta().update(rng.binomial(visitors.astype(int), 0.1), visitors), rng.choice([1.0, -1.0], 300)
    alone = np.hstack([contest(posterior[labels == i], sign[i]) for i in range(300)])
    assert np.array(best(posterior, Groups(labels), sign)) == pytest.approx(alone, abs=1e-12)


def test_a_wait_without_events_has_a_chance_but_no_loss():
    chance, loss = contest(Wait([1, 6], [100, 100]), -1)
    assert chance[0] == pytest.approx(0.5**6, abs=1e-7)
    assert np.isnan(loss).all()


def test_difference_of_near_normal_means():
    ends = difference_quantiles(
        StudentT().update(1e6, -1, 3000), StudentT().update(1e6, -2, 4000), np.array([0.025, 0.975])
    )
    assert ends == pytest.approx([1 - 1.96 * 5, 1 + 1.96 * 5], abs=0.05)
