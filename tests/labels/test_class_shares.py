import numpy as np
import pytest
from scipy import stats

from fewlabel.core import chance_of_quotas, estimate_shares


def test_shares_are_the_posterior_mean_that_integration_gives():
    grid, concentrations = np.linspace(0, 1, 20_001)[1:-1], 2.0 ** np.arange(-1, 9)
    prior = sum(stats.beta.pdf(grid, alpha, alpha) for alpha in concentrations)
    posterior = prior * stats.binom.pmf(12, 20, grid)
    expected = np.average(grid, weights=posterior)
    assert estimate_shares(np.array([12, 8]))[0] == pytest.approx(expected)


def test_the_chance_of_quotas_falls_smoothly_as_the_counts_part():
    chances = [chance_of_quotas(np.array([10, 10 + extra])) for extra in range(12)]
    assert chances[0] > 0.75 > 0.01 > chances[-1]
    assert (np.diff(chances) < 0).all()
    assert np.diff(chances).min() > -0.25
