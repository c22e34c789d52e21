"""What every public estimator must do: scikit-learn's checks, and our own."""

import copy
import pickle

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks as checks
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import has_fit_parameter

import fewlabel as fl
from fewlabel.auto import AutoEstimator
from fewlabel.ensemble.supervised import SkipsBlanks
from fewlabel.graph.base import GraphEstimator
from fewlabel.kernel.base import KernelRegressor
from fewlabel.pseudo_label.loop import PseudoLabeler
from fewlabel.pseudo_label.soft_labels import SoftLabelClassifier

SETTINGS = {
    # The blend itself is too slow for hundreds of fits; `test_blend_passes` covers it.
    "AutoClassifier": {"estimator": fl.LinearDiscriminantAnalysis(), "cv": 2, "n_jobs": 1},
    "AutoRegressor": {"estimator": Ridge(), "cv": 2, "n_jobs": 1},
    "TunedThresholdClassifierCV": {"thresholds": 9, "cv": 2},
    **{
        name: {"n_estimators": 5, "random_state": 0}
        for name in fl.__all__
        if name.startswith(("RandomForest", "Bagging", "AdaBoostRegressor"))
    },
    "CoForestClassifier": {"n_estimators": 5},
    "CoTrainingRegressor": {"max_iter": 3},
    "StackingClassifier": {
        "estimators": [("a", LogisticRegression()), ("b", fl.GaussianNB())],
        "cv": 3,
    },
    "StackingRegressor": {"estimators": [("a", Ridge()), ("b", Ridge(10))], "cv": 3},
    **{
        name: {"n_clusters": 3, "n_init": 2}
        for name in ("COPKMeans", "PCKMeans", "MPCKMeans", "SeededKMeans", "ConstrainedSpectral")
    },
}
ESTIMATORS = [
    kind(**SETTINGS.get(name, {}))
    for name in fl.__all__
    if isinstance(kind := getattr(fl, name), type) and issubclass(kind, BaseEstimator)
]
CLASSIFIERS = [
    e for e in ESTIMATORS if is_classifier(e) and get_tags(e).classifier_tags.multi_class
]
REGRESSORS = [e for e in ESTIMATORS if is_regressor(e)]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda e: type(e).__name__)


# As with scikit-learn's own forests, a weight is not the same as repeating a row where rows are
# drawn, left out, dealt into folds, or joined to their neighbors.
DRAW_ROWS = (
    AutoEstimator,
    SkipsBlanks,
    GraphEstimator,
    PseudoLabeler,
    KernelRegressor,
    SoftLabelClassifier,
    fl.KernelRidgeClassifier,
    fl.TunedThresholdClassifierCV,
)


def expected_failures(estimator):
    failures = {}
    if isinstance(estimator, DRAW_ROWS):
        for kind in ("dense", "sparse"):
            failures[f"check_sample_weight_equivalence_on_{kind}_data"] = "not a repeat"
    if isinstance(estimator, fl.TunedThresholdClassifierCV):
        failures["check_classifiers_train"] = "the threshold need not pick the likeliest class"
    if isinstance(estimator, fl.TriTrainingClassifier | fl.CoForestClassifier):
        failures["check_class_weight_classifiers"] = "no weight lifts a tree's probability of zero"
    if isinstance(estimator, fl.HMMClassifier):
        for kind in ("subset", "sample_order"):
            failures[f"check_methods_{kind}_invariance"] = "a step depends on its neighbors"
        failures["check_classifiers_train"] = "the likeliest path need not pick the likeliest class"
    return failures


@parametrize_with_checks(
    [*ESTIMATORS, fl.TransductiveSVC(kernel="rbf")], expected_failed_checks=expected_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each([fl.AutoClassifier(cv=2, n_jobs=1), fl.AutoRegressor(cv=2, n_jobs=1)])
@pytest.mark.parametrize(
    "check",
    [
        checks.check_fit_idempotent,
        checks.check_methods_subset_invariance,
        checks.check_estimators_pickle,
        checks.check_fit2d_1feature,
        checks.check_dict_unchanged,
        checks.check_sample_weights_not_overwritten,
    ],
)
def test_blend_passes(estimator, check):
    check(type(estimator).__name__, estimator)


def three_classes():
    codes = np.arange(60) % 3
    X = np.random.default_rng(0).poisson(8 * np.eye(3)[codes][:, [0, 1, 2, 0, 1, 2]] + 0.1)
    return X.astype(float), codes, np.arange(60) < 18


@each(CLASSIFIERS)
@pytest.mark.parametrize(
    ("classes", "blank"),
    [(["a", "b", "c"], None), (["a", "b", "c"], ""), ([3, 10, 70], -1), ([-1, 0, 5], np.nan)],
)
def test_blank_is_never_a_class_and_probabilities_are_sound(estimator, classes, blank):
    X, codes, known = three_classes()
    y = [classes[code] if shown else blank for code, shown in zip(codes, known, strict=True)]
    before = copy.deepcopy((X, y))
    model = clone(estimator).fit(X, y)
    probabilities = model.predict_proba(X)

    assert model.classes_.tolist() == classes
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities >= 0).all()
    assert (model.predict(X) == model.classes_[probabilities.argmax(axis=1)]).all()
    assert np.mean(model.predict(X) == np.array(classes)[codes]) > 0.8
    assert model.score(X, y) == np.mean((model.predict(X) == np.array(classes)[codes])[known])
    np.testing.assert_equal((X, y), before)
    if not isinstance(model, fl.LabeledOnly | fl.KernelRidgeClassifier):
        assert (model.transduction_[known] == np.array(classes)[codes[known]]).all()
        np.testing.assert_allclose(model.label_distributions_.sum(axis=1), 1)


@each(CLASSIFIERS)
def test_minus_one_and_one_beside_nan_are_two_classes(estimator):
    X, codes, known = three_classes()
    model = clone(estimator).fit(X, np.where(known, np.where(codes, 1.0, -1.0), np.nan))
    assert model.classes_.tolist() == [-1, 1]
    assert set(model.predict(X)) == {-1, 1}


@each(CLASSIFIERS)
def test_one_label_a_class_is_enough(estimator):
    X, codes, _ = three_classes()
    model = clone(estimator).fit(X, np.where(np.arange(60) < 3, codes, -1))
    assert model.classes_.tolist() == [0, 1, 2]
    assert np.isfinite(model.predict_proba(X)).all()


@each(CLASSIFIERS)
def test_frames_and_sparse_input_give_the_same_classes(estimator, frame_of):
    X, codes, known = three_classes()
    y = [bool(code) if shown else None for code, shown in zip(codes, known, strict=True)]
    frame = frame_of({f"c{n}": column for n, column in enumerate(X.T)})
    expected = clone(estimator).fit(X, y).predict(X)
    assert expected.dtype == bool
    assert (clone(estimator).fit(frame, frame_of({"y": y})["y"]).predict(frame) == expected).all()
    if get_tags(estimator).input_tags.sparse:
        found = clone(estimator).fit(sparse.csr_matrix(X), y).predict(sparse.csr_matrix(X))
        assert np.mean(found == expected) > 0.9


@each(REGRESSORS)
def test_minus_one_is_a_number(estimator):
    X, codes, known = three_classes()
    model = pickle.loads(
        pickle.dumps(clone(estimator).fit(X, np.where(known, codes - 1.0, np.nan)))
    )
    assert model.predict(X)[codes == 0].mean() < -0.6
    assert model.score(X, np.where(known, np.nan, codes - 1.0)) > 0.7


CONFIGS = [
    {"transform_output": "pandas"},
    {"transform_output": "polars"},
    {"enable_metadata_routing": True},
]
WITH_OTHER_PARTS = [
    fl.AutoClassifier(cv=2, n_jobs=1),
    fl.AutoRegressor(cv=2, n_jobs=1),
    fl.TransductiveSVC(kernel="rbf"),
    fl.BaggingClassifier(fl.GaussianNB(), 3, random_state=0),
    fl.SelfTrainingClassifier(make_pipeline(StandardScaler(), LogisticRegression())),
    fl.StackingRegressor([make_pipeline(StandardScaler(), Ridge())], passthrough=True),
]


@each([*ESTIMATORS, *WITH_OTHER_PARTS])
def test_scikit_learns_settings_change_no_result(estimator):
    X, codes, known = three_classes()
    y = np.where(known, codes if estimator in CLASSIFIERS else codes > 0, np.nan)
    options = {}
    if has_fit_parameter(estimator, "sample_weight"):
        options["sample_weight"] = 1.0 + np.arange(60) % 2

    def results():
        model = clone(estimator).fit(X, y, **options)
        methods = [name for name in ("predict", "transform") if hasattr(model, name)]
        return {name: getattr(model, name)(X) for name in methods} or {"labels": model.labels_}

    expected = results()
    for config in CONFIGS:
        with config_context(**config):
            found = results()
        for name, values in found.items():
            np.testing.assert_allclose(np.asarray(values), expected[name], atol=1e-6)
        if "transform" in found and "transform_output" in config:
            assert type(found["transform"]).__module__.startswith(config["transform_output"])


@pytest.mark.parametrize("config", CONFIGS)
def test_scikit_learns_settings_suit_texts_questions_and_reports(config, customers, tmp_path):
    table = customers.select("spend", "status", note=pl.format("paid {} on {}", "plan", "joined"))
    with config_context(**config):
        assert fl.TableEncoder().fit_transform(table).shape[0] == len(table)
        assert len(fl.ActiveLearner(table.drop("status")).ask(5).rows) == 5
        assert fl.fill(table, "status", report=tmp_path / "r.html", jobs=1).accuracy
