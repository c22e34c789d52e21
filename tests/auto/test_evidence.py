"""The estimator, on simulated models whose true accuracy is known."""

import numpy as np
import pytest
from scipy import stats

import fewlabel as fl
from fewlabel.auto.evidence import Design, Evidence
from fewlabel.core import chance_of_quotas, estimate_shares
from fewlabel.evaluation import find_threshold

CLASSES, NUMBERS = fl.AutoClassifier.task, fl.AutoRegressor.task


def design(n, trusts_model=True, n_blanks=3_000):
    nobody = np.zeros(n, dtype=bool)
    return Design(np.ones(n), nobody, nobody, n_blanks, np.zeros(1), trusts_model)


def simulate(rng, n, overconfidence=0.0, **options):
    """Evidence from `n` labels, and which of the blank rows are right."""
    confidence = 0.5 + 0.5 * rng.beta(2, 0.7, n + 3_000)
    hits = rng.random(n + 3_000) < confidence - overconfidence
    return Evidence.of_errors(confidence[n:], confidence[:n], hits[:n], design(n, **options)), hits[
        n:
    ]


@pytest.mark.parametrize(
    ("n", "overconfidence", "trusts_model"),
    [(100, 0, True), (100, 0.03, True), (100, 0.3, True), (3_000, 0.08, True), (100, 0.1, False)],
)
def test_the_interval_covers_even_where_the_model_is_misled(n, overconfidence, trusts_model):
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        evidence, hits = simulate(rng, n, overconfidence, trusts_model=trusts_model)
        found = CLASSES.estimate(evidence.mean_loss())
        covered.append(found.low <= hits.mean() <= found.high)
    assert np.mean(covered) >= 0.9


def test_without_trust_it_is_the_prediction_powered_mean():
    evidence, _ = simulate(np.random.default_rng(0), 80, 0.1, trusts_model=False)
    expected = evidence.on_blanks.mean() + (evidence.observed - evidence.expected).mean()
    assert evidence.mean_loss().mean == pytest.approx(expected)


def test_a_table_without_blanks_gets_its_cross_validated_accuracy():
    evidence, _ = simulate(np.random.default_rng(0), 80, 0.1, trusts_model=False, n_blanks=np.inf)
    assert evidence.mean_loss().mean == pytest.approx(evidence.observed.mean())


def test_the_rmse_interval_covers_heavy_tails():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        errors = rng.laplace(size=40)
        evidence = NUMBERS.evidence(errors, errors, np.zeros(40), design(40, trusts_model=False))
        found = NUMBERS.estimate(evidence.mean_loss())
        covered.append(found.low <= np.sqrt(2) <= found.high)
    assert np.mean(covered) >= 0.92


@pytest.mark.parametrize("overconfidence", [0, 0.02])
def test_a_threshold_keeps_its_promise(overconfidence):
    rng, made, broken = np.random.default_rng(0), 0, 0
    for _ in range(60):
        evidence, hits = simulate(rng, 200, overconfidence)
        if (least := find_threshold(evidence, 0.9).confidence) is not None:
            made += 1
            broken += hits[1 - evidence.on_blanks >= least].mean() < 0.9
    assert made > 40
    assert broken <= 6


def test_a_few_labels_promise_nothing_and_say_how_many_would():
    evidence = Evidence.of_errors(
        np.full(500, 0.999), np.full(12, 0.999), np.ones(12, bool), design(12)
    )
    threshold = find_threshold(evidence, 0.95)
    assert threshold.confidence is None
    assert 10 <= threshold.labels_needed <= 100


def test_shares_are_the_posterior_mean_that_integration_gives():
    grid, concentrations = np.linspace(0, 1, 20_001)[1:-1], 2.0 ** np.arange(-1, 9)
    prior = sum(stats.beta.pdf(grid, alpha, alpha) for alpha in concentrations)
    posterior = prior * stats.binom.pmf(12, 20, grid)
    assert estimate_shares(np.array([12, 8]))[0] == pytest.approx(
        np.average(grid, weights=posterior)
    )


def test_the_chance_of_quotas_falls_smoothly_as_the_counts_part():
    chances = [chance_of_quotas(np.array([10, 10 + extra])) for extra in range(12)]
    assert chances[0] > 0.75 > 0.01 > chances[-1]
    assert (np.diff(chances) < 0).all()
    assert np.diff(chances).min() > -0.25


def test_labels_that_are_all_right_do_not_widen_the_interval_downward():
    blanks, hits = np.full(3_000, 0.98), np.ones(100, dtype=bool)

    def lower_end(held_out_confidence):
        evidence = Evidence.of_errors(blanks, np.full(100, held_out_confidence), hits, design(100))
        return CLASSES.estimate(evidence.mean_loss()).low

    assert lower_end(0.95) > lower_end(0.98) - 0.03
