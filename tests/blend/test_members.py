from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestRegressor

import fewlabel as fl
from fewlabel.blend.forest import fit_forest
from fewlabel.blend.hints import with_hints
from fewlabel.blend.roster import choose_members
from fewlabel.blend.validation import Splitting, Validation
from fewlabel.folds import labeled_folds
from fewlabel.labels.class_list import read_class_list
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import LabelRecord
from fewlabel.labels.resolution import resolve
from fewlabel.messages import member_title
from fewlabel.model.operations import HalfRanks
from fewlabel.preparation.prepared import Preparation, Prepared
from fewlabel.tasks.held_out import MemberScores


def label_set(values, task=fl.AutoClassifier.task):
    record = LabelRecord.of(np.where(np.isnan(values), None, values))
    return LabelSet.of(task, *task.read(values, None), resolve(record))


def test_the_blend_finds_thresholds_and_interactions():
    X = np.random.default_rng(0).lognormal(size=(1_500, 12))
    truth = ((X[:, 0] > 1) & (X[:, 1] < 1.5)).astype(int)
    model = fl.AutoClassifier(n_jobs=1).fit(X, np.where(np.arange(1_500) < 150, truth, -1))
    assert np.mean(model.transduction_ == truth) > 0.97


def test_half_ranks_are_halfway_to_the_standardized_ranks():
    X = np.random.default_rng(0).normal(size=(2_000, 2))
    ranks = rankdata(X[:, 0])
    found = HalfRanks.fit(X[:, :1])(X)
    np.testing.assert_allclose(
        found[:, 0], (X[:, 0] + (ranks - ranks.mean()) / ranks.std()) / 2, atol=0.06
    )
    np.testing.assert_array_equal(found[:, 1], X[:, 1])


def test_the_forest_errs_out_of_bag_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5))
    y = np.sign(X[:, 0]) + X[:, 1] + 0.5 * rng.normal(size=400)
    forest, out_of_bag = fit_forest(X, y[:, None], n_trees=64, seed=0)
    peer = RandomForestRegressor(64, max_features=2, oob_score=True, random_state=0).fit(X, y)
    assert np.std(out_of_bag[:, 0] - y) == pytest.approx(np.std(peer.oob_prediction_ - y), rel=0.05)
    assert np.corrcoef(forest(X + 0.1)[:, 0], peer.predict(X + 0.1))[0, 1] > 0.99


@pytest.mark.parametrize("cv", [None, 3])
@pytest.mark.parametrize("task", [fl.AutoClassifier.task, fl.AutoRegressor.task])
def test_no_member_sees_the_label_that_it_is_scored_on(customers, task, cv):
    X = customers.select("spend", "plan", note=pl.format("paid {} as {} 好", "share", "plan"))
    X = X.with_columns(vector=pl.Series(np.random.default_rng(0).normal(size=(240, 5))))
    prepared = Prepared.of(X, Preparation(roles={"note": "text"}))
    listed = read_class_list({0: {"keywords": "monthly"}, 1: {"keywords": "yearly"}})
    values = np.where(np.arange(240) < 45, customers["truth"].to_numpy() == "stays", np.nan)
    labels = label_set(values, task)
    validation = Validation.of(prepared, labels, Splitting(cv))
    values[validation.tested[0]] = 1 - values[validation.tested[0]]
    flipped = label_set(values, task)
    _, hints = with_hints(prepared, replace(labels, listed=listed))
    assert hints or task.name == "regression"
    for member in choose_members(prepared, labels, hints, None):
        view = prepared.views[member.view]
        before, after = (
            validation.held_out(member, member.fit(view, given), view, given)
            for given in (labels, flipped)
        )
        np.testing.assert_allclose(before[0], after[0], atol=1e-6, err_msg=member.id)
        assert not np.allclose(before, after), member.id
        assert member_title(member.id) != member.id


def test_a_fold_is_calibrated_on_the_other_folds():
    """Spoiling one fold's labels must cool the other folds' temperatures, and not its own."""
    rng = np.random.default_rng(0)
    values = (rng.random(400) < 0.4).astype(float)
    folds = labeled_folds(2, values, values)
    margins = 2 * values - 1 + rng.normal(size=400)
    outputs = np.c_[-margins, margins][None]
    scores = MemberScores(
        outputs[:, np.r_[folds[0][1], folds[1][1]]], outputs, 400, np.ones(1), folds
    )

    def last_sharpness(values):
        fitted = fl.AutoClassifier.task.fit_blend(scores, label_set(values))
        before, after = logit(fitted.uncalibrated[:, 1]), logit(fitted.predicted[:, 1])
        return [np.polyfit(before[test], after[test], 1)[0] for _, test in scores.splits()]

    spoiled = values.copy()
    spoiled[folds[0][1][::4]] = 1 - spoiled[folds[0][1][::4]]
    of_spoiled_fold, of_other_fold = last_sharpness(spoiled)
    assert of_other_fold < 0.7 < 1 < of_spoiled_fold
