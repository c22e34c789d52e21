import numpy as np
import pytest
from sklearn import semi_supervised
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import fewlabel as fl
from fewlabel.core import logistic_regression
from fewlabel.pseudo_label.tri_training import acceptable_count


@pytest.mark.parametrize("options", [{}, {"criterion": "k_best", "k_best": 25, "max_iter": 4}])
def test_unbalanced_self_training_equals_scikit_learn(blobs, options):
    ours = fl.SelfTrainingClassifier(LogisticRegression(), balanced=False, **options).fit(
        blobs.X, blobs.y
    )
    theirs = semi_supervised.SelfTrainingClassifier(LogisticRegression(), **options).fit(
        blobs.X, blobs.y
    )
    np.testing.assert_array_equal(ours.labeled_iter_, theirs.labeled_iter_)
    np.testing.assert_allclose(
        ours.predict_proba(blobs.X), theirs.predict_proba(blobs.X), atol=1e-4
    )
    assert ours.termination_condition_ == theirs.termination_condition_


def test_balanced_selection_takes_each_class_in_its_share(blobs):
    model = fl.SelfTrainingClassifier(criterion="k_best", k_best=20, max_iter=1).fit(
        blobs.X, blobs.y
    )
    first = fl.LabeledOnly().fit(blobs.X, blobs.y).predict(blobs.X)
    assert np.bincount(first[model.labeled_iter_ == 1]).tolist() == [10, 10]


def test_doing_nothing_is_explained(blobs):
    model = fl.SelfTrainingClassifier(logistic_regression(C=1e-4)).fit(blobs.X, blobs.y)
    assert (model.termination_condition_, model.n_iter_, model.labeled_iter_.max()) == (
        "no_change",
        1,
        0,
    )


@pytest.mark.parametrize("kind", [fl.SelfTrainingClassifier, fl.CoTrainingClassifier])
def test_a_base_without_probabilities_is_refused(blobs, kind):
    with pytest.raises(fl.InputError, match="LinearSVC has no predict_proba"):
        kind(LinearSVC()).fit(blobs.X, blobs.y)


@pytest.mark.parametrize(
    "kind", [fl.SelfTrainingClassifier, fl.TriTrainingClassifier, fl.AdaBoostClassifier]
)
def test_raw_text_reaches_a_pipeline(kind):
    texts = ["win cash", "see mum", *["win cash prize", "see mum dinner"] * 10]
    model = kind(make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.01))).fit(
        texts, ["spam", "ham", *[None] * 20]
    )
    assert model.predict(["prize", "dinner"]).tolist() == ["spam", "ham"]


def test_one_view_teaches_the_other_words_it_has_no_label_for(frame_of):
    table = frame_of(
        {"title": ["win", "mum"] * 20, "body": ["cash", "tea", *["prize", "dinner"] * 19]}
    )
    learner = make_pipeline(CountVectorizer(), MultinomialNB())
    model = fl.CoTrainingClassifier(learner, ["title", "body"]).fit(
        table, ["spam", "ham", *[None] * 38]
    )
    assert model.estimators_[1].predict(["prize", "dinner"]).tolist() == ["spam", "ham"]
    with pytest.raises(fl.InputError, match="did you mean 'body'"):
        fl.CoTrainingClassifier(learner, ["title", "bod"]).fit(table, ["spam", "ham", *[None] * 38])


def test_co_training_on_independent_views_beats_the_labels_alone(blobs):
    noise = np.random.default_rng(1).normal(size=(600, 60))
    blobs.X = noise + 0.6 * blobs.truth[:, None]
    model = fl.CoTrainingClassifier(views=[range(30), range(30, 60)])
    alone = fl.LabeledOnly(model).fit(blobs.X, blobs.y).predict(blobs.X)
    assert blobs.accuracy(model.fit(blobs.X, blobs.y).transduction_) > blobs.accuracy(alone)


@pytest.mark.parametrize("seed", range(20))
def test_tri_training_takes_the_most_that_lowers_the_expected_errors(seed):
    rng = np.random.default_rng(seed)
    error, last_error = rng.uniform(0.01, 0.5, 2)
    offered, last = rng.integers(1, 400, 2)
    allowed = [n for n in range(last + 1, offered + 1) if error * n < last_error * last]
    assert acceptable_count(error, offered, last_error, last) == max(allowed, default=0)


def test_coreg_shortcut_equals_refitting():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    y = np.where(np.arange(60) < 20, X[:, 0] ** 2 + X[:, 1], np.nan)
    learners = [KNeighborsRegressor(3, p=p) for p in (1, 2)]
    quick = fl.CoTrainingRegressor(learners, pool_size=8, max_iter=4).fit(X, y)
    slow = fl.CoTrainingRegressor(
        [make_pipeline(e) for e in learners], pool_size=8, max_iter=4
    ).fit(X, y)
    assert quick.labeled_iter_.max() > 0
    np.testing.assert_allclose(quick.predict(X), slow.predict(X))


def test_co_em_learns_words_that_no_labeled_text_has(tickets):
    words = CountVectorizer().fit_transform(tickets["text"])
    truth = tickets["truth"].to_numpy()
    known = np.isin(np.arange(360), [np.flatnonzero(truth == name)[:2] for name in set(truth)])
    alone = MultinomialNB().fit(words[known], truth[known]).score(words, truth)
    model = fl.CoEMClassifier().fit(words, np.where(known, truth, None))
    assert model.score(words, truth) > max(alone, 0.95)


def test_graph_self_training_beats_the_kernel_that_it_starts_from(digits):
    X = digits.X - digits.X.mean(axis=0)
    start = fl.KernelRidgeClassifier().fit(X, digits.y).predict(X)
    model = fl.GraphSelfTrainingClassifier().fit(X, digits.y)
    assert digits.accuracy(model.transduction_) > digits.accuracy(start) + 0.02
    assert np.mean(model.predict(X) == model.transduction_) > 0.97
