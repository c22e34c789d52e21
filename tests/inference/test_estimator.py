"""The estimator, on simulated models whose true accuracy and totals are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import fewlabel as fl
from fewlabel.inference.estimator import estimate_proportion
from fewlabel.inference.evidence import Evidence
from fewlabel.labels.sampling import AuditSample

CLASSES, NUMBERS = fl.AutoClassifier.task, fl.AutoRegressor.task


def evidence_of(predictions, truth, n, is_calibrated=False, is_skipped=False, clusters=None):
    """The first `n` rows were drawn at random, and the others are blank."""
    is_drawn, nobody = np.arange(len(truth)) < n, np.zeros(len(truth), dtype=bool)
    is_skipped, ones = is_drawn & is_skipped, np.ones(len(truth))
    sample = AuditSample(1.0 * is_drawn, ones, is_skipped, *[nobody] * 4)
    shown, population = np.where(sample.is_counted, truth, np.nan), 1.0 * ~sample.is_counted
    return Evidence(
        predictions,
        shown,
        sample,
        population,
        population.sum(),
        0 * ones,
        is_calibrated,
        0,
        clusters,
    )


def of_two_classes(chances):
    return np.column_stack([1 - chances, chances])


def simulate(rng, n, overconfidence=0.0, is_calibrated=True):
    """Evidence from a model that always guesses class 1, and the rows on which that is right."""
    confidence = 0.5 + 0.5 * rng.beta(2, 0.7, n + 3_000)
    hits = rng.random(n + 3_000) < confidence - overconfidence
    return evidence_of(of_two_classes(confidence), hits, n, is_calibrated), hits


@pytest.mark.parametrize(
    ("n", "overconfidence", "is_calibrated"),
    [
        *((100, overconfidence, True) for overconfidence in (0, 0.03, 0.1, 0.3)),
        (3_000, 0.08, True),
        (100, 0.1, False),
    ],
)
def test_the_interval_covers_even_where_the_model_is_misled(n, overconfidence, is_calibrated):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        evidence, hits = simulate(rng, n, overconfidence, is_calibrated)
        found = CLASSES.estimate_score(evidence)
        covered.append(found.low <= hits[n:].mean() <= found.high)
    assert np.mean(covered) >= 0.9


def test_without_calibration_it_is_the_difference_estimator():
    evidence, hits = simulate(np.random.default_rng(0), 80, 0.1, is_calibrated=False)
    confidence = evidence.predictions[:, 1]
    expected = confidence[80:].mean() + (hits - confidence)[:80].mean()
    assert CLASSES.estimate_score(evidence).estimate == pytest.approx(expected)


def test_a_table_without_blanks_gets_its_cross_validated_accuracy():
    evidence, hits = simulate(np.random.default_rng(0), 80, 0.1)
    found = CLASSES.estimate_score(evidence.for_rows_like_the_labeled())
    assert found.estimate == pytest.approx(hits[:80].mean())


@pytest.mark.parametrize("skipped_are", ["wrong", "right", "any"])
def test_the_interval_covers_whichever_rows_are_skipped(skipped_are):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(100):
        plain, hits = simulate(rng, 200)
        may_skip = {"wrong": ~hits, "right": hits, "any": True}[skipped_are]
        is_skipped = may_skip & (rng.random(len(hits)) < (0.9 if skipped_are == "wrong" else 0.25))
        evidence = evidence_of(plain.predictions, hits, 200, True, is_skipped)
        found = CLASSES.estimate_score(evidence)
        covered.append(found.low <= hits[200:].mean() <= found.high)
        widths.append(found.high - found.low)
    assert np.mean(covered) >= 0.9
    assert np.mean(widths) < 0.4


def test_rows_that_err_together_count_as_one():
    clusters, halves = np.arange(2_000) // 10, np.full(2_000, 0.5)
    tosses = np.random.default_rng(0).random(2_000) < 0.5

    def n_effective(hits):
        evidence = evidence_of(of_two_classes(halves), hits, 1_000, clusters=clusters)
        return estimate_proportion(evidence, halves, hits).n_labels

    assert n_effective(tosses[clusters]) == pytest.approx(100, rel=0.05)
    assert n_effective(tosses) > 750


def test_the_rmse_interval_covers_heavy_tails():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        errors = rng.laplace(size=3_000)
        found = NUMBERS.estimate_score(evidence_of(0 * errors, errors, 40))
        covered.append(found.low <= np.sqrt(2) <= found.high)
    assert np.mean(covered) >= 0.92


@pytest.mark.parametrize("overconfidence", [0, 0.02])
def test_a_threshold_keeps_its_promise(overconfidence):
    rng, made, broken = np.random.default_rng(0), 0, 0
    for _ in range(60):
        evidence, hits = simulate(rng, 200, overconfidence)
        if (least := CLASSES.find_threshold(evidence, None, 0.9).confidence) is not None:
            made += 1
            broken += hits[200:][evidence.predictions[200:, 1] >= least].mean() < 0.9
    assert made > 40
    assert broken <= 6


def test_a_few_labels_promise_nothing_and_say_how_many_would():
    evidence = evidence_of(of_two_classes(np.full(512, 0.999)), np.ones(512), 12, True)
    threshold = CLASSES.find_threshold(evidence, None, 0.95)
    assert threshold.confidence is None
    assert 10 <= threshold.labels_needed <= 100


def test_labels_that_are_all_right_do_not_widen_the_interval_downward():
    def lower_end(held_out_confidence):
        confidence = np.r_[np.full(100, held_out_confidence), np.full(3_000, 0.98)]
        evidence = evidence_of(of_two_classes(confidence), np.ones(3_100), 100, True)
        return CLASSES.estimate_score(evidence).low

    assert lower_end(0.95) > lower_end(0.98) - 0.03


def test_rows_that_no_draw_reached_may_all_be_right_or_all_wrong():
    evidence, _ = simulate(np.random.default_rng(0), 1_000)
    sample = replace(evidence.sample, is_unreached=np.arange(4_000) >= 3_850)
    plain, found = (CLASSES.estimate_score(e) for e in (evidence, replace(evidence, sample=sample)))
    assert found.high - found.low == pytest.approx(plain.high - plain.low + 0.05, abs=0.012)


@pytest.mark.parametrize("bias", [0, 1.0])
@pytest.mark.parametrize("is_calibrated", [True, False])
def test_a_share_is_covered_even_where_the_model_is_biased(bias, is_calibrated):
    rng, n_covered = np.random.default_rng(0), 0
    for _ in range(200):
        log_odds = rng.normal(-1.5, 2, 2_100)
        truth, chances = rng.random(2_100) < expit(log_odds), expit(log_odds + bias)
        evidence = evidence_of(of_two_classes(chances), truth, 100, is_calibrated)
        other, share = CLASSES.estimate_means(evidence)
        assert other.estimate + share.estimate == pytest.approx(1)
        n_covered += share.low <= truth[100:].mean() <= share.high
    assert n_covered >= 180


def test_a_mean_is_that_of_prediction_powered_inference():
    rng = np.random.default_rng(0)
    predicted = rng.normal(-5, size=500)
    truth = predicted + 1 + rng.normal(size=500)
    (mean,) = NUMBERS.estimate_means(evidence_of(predicted, truth, 50))
    assert mean.estimate == pytest.approx(predicted[50:].mean() + (truth - predicted)[:50].mean())
    assert mean.low < truth[50:].mean() < mean.high < mean.estimate + 0.6


def test_the_mean_of_a_long_tail_is_covered_and_never_negative():
    rng, n_covered = np.random.default_rng(0), 0
    for _ in range(300):
        truth = rng.lognormal(5, 1, 500)
        (mean,) = NUMBERS.estimate_means(evidence_of(np.full(500, 250.0), truth, 20))
        assert mean.low >= 0
        n_covered += mean.low <= truth[20:].mean() <= mean.high
    assert n_covered >= 270
