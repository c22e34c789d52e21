import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewlabel import (
    CalibratedClassifierCV,
    GaussianNB,
    InputError,
    LabeledOnly,
    SelfTrainingClassifier,
)
from fewlabel.core import estimate_shares, read_labels, read_targets, share_offsets


@pytest.mark.parametrize(
    ("y", "classes", "codes"),
    [
        (["a", None, np.nan, pd.NA, "", "b"], ["a", "b"], [0, -1, -1, -1, -1, 1]),
        (np.array(["a", -1, "b"]), ["a", "b"], [0, -1, 1]),
        ([0, -1, 1], [0, 1], [0, -1, 1]),
        ([-1, 1, 1], [-1, 1], [0, 1, 1]),
        ([-1, 0, None], [-1, 0], [0, 1, -1]),
        ([True, None, False], [False, True], [1, -1, 0]),
        (pd.Series([7, None, 3], dtype="Int64"), [3, 7], [1, -1, 0]),
        (pd.Series(["a", None, "b"], dtype="category"), ["a", "b"], [0, -1, 1]),
        (pl.Series([7, None, 3]), [3, 7], [1, -1, 0]),
    ],
)
def test_blanks_follow_the_contract(y, classes, codes):
    labels = read_labels(y)
    assert (labels.classes.tolist(), labels.codes.tolist()) == (classes, codes)


def test_missing_label_overrides_the_rule():
    assert read_labels([-1, 0, 1], missing_label=None).classes.tolist() == [-1, 0, 1]
    assert read_labels(["a", "?", "b"], missing_label="?").codes.tolist() == [0, -1, 1]
    np.testing.assert_equal(read_targets([-1, None, 2]), [-1, np.nan, 2])


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([None, None], "No row"),
        (["a", None], "one class"),
        ([0.5, 1.5], "continuous"),
        (["a", 2], "mix"),
    ],
)
def test_unusable_targets_are_named(y, words):
    with pytest.raises(InputError, match=words):
        LabeledOnly().fit([[0], [1]], y)


def test_a_marker_that_is_set_inside_a_wrapper_counts():
    inner = make_pipeline(StandardScaler(), GaussianNB(missing_label="?"))
    model = CalibratedClassifierCV(inner).fit([[0], [1], [2], [8], [9], [7]], [*"aa?bb?"])
    assert model.classes_.tolist() == ["a", "b"]


def test_blanks_are_decided_once_at_the_outermost_fit():
    X, y = [[0], [1], [5], [6], [9], [10]], [-1, None, 0, None, 1, None]
    assert LabeledOnly(SelfTrainingClassifier()).fit(X, y).estimator_.classes_.tolist() == [
        -1,
        0,
        1,
    ]


@pytest.mark.parametrize("estimator", [LogisticRegression(), Ridge()])
def test_labeled_only_equals_fitting_on_the_labeled_rows(blobs, estimator):
    wrapped = LabeledOnly(estimator).fit(blobs.X, np.where(blobs.known, blobs.truth, np.nan))
    plain = estimator.fit(blobs.X[blobs.known], blobs.truth[blobs.known])
    np.testing.assert_allclose(wrapped.estimator_.coef_, plain.coef_)


@pytest.mark.parametrize("seed", range(5))
def test_offsets_bring_the_mean_probability_to_the_shares(seed):
    rng = np.random.default_rng(seed)
    scores, shares = rng.normal(size=(200, 4)) * 2, estimate_shares(rng.integers(1, 50, 4))
    raised = np.exp(scores + share_offsets(scores, shares))
    np.testing.assert_allclose(
        (raised / raised.sum(axis=1)[:, None]).mean(axis=0), shares, atol=2e-3
    )
