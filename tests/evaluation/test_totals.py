from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import fewlabel as fl
from fewlabel.auto.evidence import Design
from fewlabel.evaluation.totals import Census


def design(n, n_blanks, trusts_model):
    nobody = np.zeros(n, dtype=bool)
    return Design(np.ones(n), nobody, nobody, n_blanks, np.zeros(1), trusts_model)


@pytest.mark.parametrize("bias", [0, 1.0])
@pytest.mark.parametrize("trusts_model", [True, False])
def test_a_share_is_covered_even_where_the_model_is_biased(bias, trusts_model):
    rng, n_covered = np.random.default_rng(0), 0
    for _ in range(200):
        log_odds = rng.normal(-1.5, 2, 2_100)
        truth, chances = rng.random(2_100) < expit(log_odds), expit(log_odds + bias)
        both = np.column_stack([1 - chances, chances])
        found = fl.AutoClassifier.task.means(
            both[100:], both[:100], truth[:100], design(100, 2_000, trusts_model), 0
        )
        assert found[:, 0].sum() == pytest.approx(1)
        n_covered += found[1, 1] <= truth[100:].mean() <= found[1, 2]
    assert n_covered >= 180


def test_a_mean_is_that_of_prediction_powered_inference():
    rng = np.random.default_rng(0)
    predicted = rng.normal(-5, size=500)
    truth = predicted + 1 + rng.normal(size=500)
    ((mean, low, high),) = fl.AutoRegressor.task.means(
        predicted[50:, None], predicted[:50], truth[:50], design(50, 450, False), 0
    )
    assert mean == pytest.approx(predicted[50:].mean() + (truth - predicted)[:50].mean())
    assert low < truth[50:].mean() < high < mean + 0.6


def test_the_mean_of_a_long_tail_is_covered_and_never_negative():
    rng, n_covered, guess = np.random.default_rng(0), 0, np.full(500, 250.0)
    for _ in range(300):
        truth = rng.lognormal(5, 1, 500)
        ((_, low, high),) = fl.AutoRegressor.task.means(
            guess[20:, None], guess[:20], truth[:20], design(20, 480, False), 0
        )
        assert low >= 0
        n_covered += low <= truth[20:].mean() <= high
    assert n_covered >= 270


def test_a_sample_stands_for_its_table_and_pasted_guesses_are_not_counted(blobs):
    y, picked = np.where(np.arange(600) < 60, blobs.truth, -1), np.full(600, None)
    model = fl.AutoClassifier(n_jobs=1).fit(blobs.X, y)
    census, every_row = Census.of(model), np.ones(600, dtype=bool)
    assert replace(census, sampling=10).n_rows(every_row) == 60 + 5_400
    y[60:], picked[60:] = model.transduction_[60:], "accepted"
    pasted = fl.AutoClassifier(n_jobs=1).fit(blobs.X, y, picked=picked)
    share = Census.of(pasted).totals(every_row)["1"]
    assert share.low < blobs.truth.mean() < share.high
    assert share.high - share.low > 0.05


def test_totals_by_group_and_by_month(fill, customers):
    rows = np.arange(240)
    region = np.where(rows % 60 == 0, None, np.where(rows % 8 < 4, "North", "south"))
    region[4] = "SOUTH "
    days = [f"{13 + row % 9}/0{1 + row // 120}/2026" for row in rows]
    extra = {"region": pl.Series(region.tolist()), "day": pl.Series(days)}
    customers.drop("truth").with_columns(**extra).write_csv("t.csv")
    leaves = (customers["truth"] == "leaves").to_numpy()

    result = fill("t.csv", "--by=Region")
    assert result["totals"]["leaves"]["estimate"] == pytest.approx(leaves.mean(), abs=0.1)
    assert result["total_counts"]["leaves"]["estimate"] == round(
        240 * result["totals"]["leaves"]["estimate"]
    )
    assert result["rows_by"] == {"North": 118, "south": 118, "": 4}
    north = result["totals_by"]["North"]["leaves"]
    assert north["estimate"] == pytest.approx(leaves[region == "North"].mean(), abs=0.12)
    assert result["totals_by"][""] is None  # four labeled rows, which it would give away
    assert "name a coarser column" in fill("t.csv", "--by=id", fails=True)
    assert fill("t.csv", "--by=day")["rows_by"] == {"2026-01": 120, "2026-02": 120}
    assert "Too thin to tell in 'joined': '2020-0" in fill("t.csv", "--by=joined", text=True)
    assert "another column" in fill("t.csv", "--by=status", fails=True)


def test_too_few_labels_give_no_totals(customers):
    few = customers["status"].set(pl.Series(np.arange(240) > 16), None)
    result = fl.fill(customers.drop("truth").with_columns(few), "status", by="plan", jobs=1)
    assert (result.totals, result.totals_by) == (None, {"monthly": None, "yearly": None})
