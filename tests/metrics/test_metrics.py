import numpy as np
import pytest
from scipy import stats

from fewlabel import reliability
from fewlabel.metrics import bootstrap_interval, mean_interval, proportion_interval, rmse_interval


@pytest.mark.parametrize("truth", [0.5, 0.9, 0.99])
def test_proportion_interval_covers(truth):
    intervals = [proportion_interval(np.arange(100) < hits) for hits in range(101)]
    covered = [interval.low <= truth <= interval.high for interval in intervals]
    assert stats.binom.pmf(range(101), 100, truth) @ covered > 0.93


def test_rmse_interval_covers_heavy_tails():
    samples = np.random.default_rng(0).laplace(size=(400, 100))
    assert np.mean([i.low <= np.sqrt(2) <= i.high for i in map(rmse_interval, samples)]) > 0.9


def test_mean_and_bootstrap_intervals_match_student():
    values = np.random.default_rng(0).normal(size=200)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    exact, drawn = (
        mean_interval(values),
        bootstrap_interval(lambda w: np.average(np.r_[values, -3, 3], weights=w), np.ones(200)),
    )
    assert (exact.low, exact.high) == pytest.approx(expected)
    assert (drawn.low, drawn.high) == pytest.approx(expected, abs=0.04)


def test_reliability_of_several_classes_by_hand():
    probabilities = [[0.8, 0.1, 0.1], [0.8, 0.1, 0.1], [0.2, 0.2, 0.6], [0.2, 0.2, 0.6], [1, 0, 0]]
    result = reliability(["a", "b", "c", "c", None], probabilities, strategy="uniform")
    assert result.predicted.tolist() == [0.6, 0.8]
    assert [interval.estimate for interval in result.observed] == [1, 0.5]
    assert result.calibration_error == pytest.approx((0.4 + 0.3) / 2)
    assert result.log_loss == pytest.approx(-np.log([0.8, 0.1, 0.6, 0.6]).mean())
    assert result.brier_score == pytest.approx((0.06 + 1.46 + 0.24 + 0.24) / 4)


@pytest.mark.parametrize("n_hits", [20, 33, 36])
def test_the_bootstrap_interval_of_a_share_is_clopper_and_pearsons(n_hits):
    hits = np.r_[np.arange(36) < n_hits, False, True]
    found = bootstrap_interval(lambda weights: np.average(hits, weights=weights), np.ones(36))
    exact = stats.binomtest(n_hits, 36).proportion_ci()
    assert (found.low, found.high) == pytest.approx(exact, abs=0.025)
