import numpy as np
import polars as pl
import pytest
from sklearn import metrics, model_selection
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier

import fewlabel as fl
from fewlabel.evaluation import METHODS, ClassPredictions


@pytest.mark.parametrize(
    ("estimator", "scoring"), [(LogisticRegression(), ["accuracy", "roc_auc"]), (Ridge(), ["r2"])]
)
def test_cross_validate_equals_scikit_learn_on_the_labeled_rows(blobs, estimator, scoring):
    options = {"cv": model_selection.KFold(4), "scoring": scoring, "return_train_score": True}
    ours = fl.cross_validate(
        estimator, blobs.X, np.where(np.arange(600) < 80, blobs.truth, np.nan), **options
    )
    theirs = model_selection.cross_validate(estimator, blobs.X[:80], blobs.truth[:80], **options)
    for name in scoring:
        for key in (f"train_{name}", f"test_{name}"):
            np.testing.assert_allclose(ours[key], theirs[key])
        assert ours[f"{key}_low"][0] < theirs[key].mean() < ours[f"{key}_high"][0]


def test_scores_equal_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities, truth = (
        rng.dirichlet(np.ones(3), 200).round(1),
        rng.choice(3, 200, p=[0.7, 0.2, 0.1]),
    )
    predicted, scores = (
        probabilities.argmax(axis=1),
        ClassPredictions.of("abc", truth, probabilities).scores(),
    )
    assert scores.balanced_accuracy.estimate == pytest.approx(
        metrics.balanced_accuracy_score(truth, predicted)
    )
    assert scores.macro_f1.estimate == pytest.approx(
        metrics.f1_score(truth, predicted, average="macro")
    )
    precision = metrics.precision_score(truth, predicted, average=None)
    assert [score.precision.estimate for score in scores.per_class] == pytest.approx(precision)


def test_compare_ranks_and_survives_a_failure(moons):
    methods = {
        "broken": LogisticRegression(tol=-1),
        "linear": LogisticRegression(),
        "graph": fl.LabelSpreading(),
    }
    graph, linear, broken = fl.compare(
        moons.X, np.where(np.arange(400) < 60, moons.truth, -1), methods
    ).ranking
    assert (graph.method, linear.labels_only, broken.score) == ("graph", None, None)
    assert "'tol'" in broken.error
    assert linear.versus_best.estimate == pytest.approx(
        linear.score.estimate - graph.score.estimate
    )
    assert graph.versus_labels_only.estimate == pytest.approx(
        graph.score.estimate - graph.labels_only.estimate
    )


def test_one_lucky_row_is_no_proof():
    X, y = np.r_[np.linspace(0, 1, 30), np.linspace(9, 10, 30)][:, None], np.repeat([0, 1], 30)
    y[0] = 1  # misleads the nearest neighbor on one other row
    X[1] = 0.001
    methods = {"linear": LogisticRegression(), "nearest": KNeighborsClassifier(1)}
    gap = fl.compare(X, y, methods).ranking[1].versus_best
    assert gap.low < gap.estimate == pytest.approx(-1 / 60)
    assert gap.high > 0


@pytest.mark.parametrize("kind", ["classes", "numbers", "text"])
def test_every_named_method_runs(kind):
    rng, truth = np.random.default_rng(0), np.arange(90) % 3 == 0
    X = pl.DataFrame({"x": rng.normal(6 * truth), "z": rng.normal(6 * truth)})
    if kind == "text":
        X = [" ".join(rng.choice(list("甲乙丙丁戊" if t else "子丑寅卯辰"), 6)) for t in truth]
    y = np.where(np.arange(90) < 30, truth + (kind == "numbers") * 0.5, np.nan)
    result = fl.compare(X, y, cv=2)
    assert {row.method for row in result.ranking} == {
        n for n, m in METHODS.items() if m.suits(result.task)
    }
    assert [row.error for row in result.ranking if row.error] == []
    assert all(abs(row.score.estimate - (kind != "numbers")) < 0.35 for row in result.ranking)
