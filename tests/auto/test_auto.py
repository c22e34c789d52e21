import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.ensemble import AdaBoostRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import fewlabel as fl
from fewlabel.blend.freeze import freeze


@pytest.fixture(scope="module")
def fitted(digits):
    return fl.AutoClassifier(n_jobs=1).fit(digits.X, digits.y)


def test_it_beats_the_labels_alone_and_knows_its_accuracy(fitted, digits):
    accuracy = digits.accuracy(fitted.transduction_)
    alone = fl.LabeledOnly(RandomForestClassifier(random_state=0)).fit(digits.X, digits.y)
    assert accuracy > digits.accuracy(alone.predict(digits.X)) + 0.08
    assert fitted.accuracy_.low < accuracy < fitted.accuracy_.high
    assert fitted.accuracy_.estimate > fitted.labels_only_accuracy_.estimate
    assert fitted.label_distributions_[~digits.known].max(axis=1).mean() == pytest.approx(
        accuracy, abs=0.06
    )


def test_threads_do_not_change_the_result(fitted, digits):
    again = fl.AutoClassifier(n_jobs=2).fit(digits.X, digits.y)
    np.testing.assert_array_equal(again.label_distributions_, fitted.label_distributions_)


def test_notebook_shows_the_estimate(fitted):
    score, page = fitted.accuracy_, fitted._repr_mimebundle_()["text/html"]
    assert f"{score.estimate:.1%} (95% interval {score.low:.1%}" in page


def test_random_labels_are_not_reported_as_learnable():
    rng = np.random.default_rng(0)
    model = fl.AutoClassifier(n_jobs=1).fit(
        rng.normal(size=(400, 8)), np.r_[rng.integers(2, size=120), [-1] * 280]
    )
    assert model.accuracy_.low < 0.5
    assert model.label_distributions_[120:].max(axis=1).mean() < 0.65


class MisledByBlanks(fl.GaussianNB):
    def fit(self, X, y):
        guesses = np.random.default_rng(0).choice(y[~np.isnan(y)], len(y))
        return super().fit(X, np.where(np.isnan(y), guesses, y))


def test_the_verdict_on_blank_rows_follows_the_evidence(digits):
    assert (
        fl.AutoClassifier(fl.LabelPropagation(), n_jobs=1).fit(digits.X, digits.y).unlabeled_helped_
        == "yes"
    )
    misled = fl.AutoClassifier(MisledByBlanks(), n_jobs=1).fit(digits.X, digits.y)
    assert misled.unlabeled_helped_ == "no"


def quick(**options):
    return fl.AutoClassifier(LogisticRegression(), n_jobs=1, **options)


def test_row_number_and_annotators_note_are_no_features(blobs):
    truth, known = np.sort(blobs.truth), np.arange(600) % 10 == 0
    notes = [f"class {t}" if k else None for t, k in zip(truth, known, strict=True)]
    table = pl.DataFrame({"n": range(600), "note": notes, "x": blobs.X[:, 3]})
    model = quick().fit(table, np.where(known, truth, -1))
    assert model.columns_ == {"n": "ignored", "note": "ignored", "x": "number"}
    assert "leak" in [notice.code for notice in model.notices_]


def test_one_label_a_class_fills_without_an_estimate(moons):
    y = np.full(400, -1)
    y[[np.argmax(moons.truth == 0), np.argmax(moons.truth == 1)]] = [0, 5]
    model = fl.AutoClassifier(n_jobs=1).fit(moons.X, y)
    assert (model.accuracy_, model.unlabeled_helped_) == (None, "unclear")
    assert set(model.transduction_[y < 0]) == {0, 5}


@pytest.mark.parametrize("by", ["groups", "copies"])
def test_near_copies_do_not_flatter_the_estimate(by):
    rng, groups = np.random.default_rng(0), np.r_[np.repeat(range(40), 3), range(40, 200)]
    X = rng.normal(size=(200, 5))[groups] + (by == "groups") * 0.01 * rng.normal(size=(280, 5))
    y = np.where(groups < 40, rng.integers(3, size=200)[groups], -1)
    model = fl.AutoClassifier(RandomForestClassifier(10, random_state=0), n_jobs=1)
    assert model.fit(X, y, groups=groups if by == "groups" else None).accuracy_.estimate < 0.55


def test_time_folds_do_not_learn_from_the_future():
    rng = np.random.default_rng(0)
    times = rng.permutation(120) + 0.5
    X, y = np.c_[times, rng.normal(size=120)], times // 12 % 2
    model = fl.AutoClassifier(RandomForestClassifier(10, random_state=0), n_jobs=1)
    assert (
        model.fit(X, y, times=times).accuracy_.estimate < 0.65 < model.fit(X, y).accuracy_.estimate
    )


def test_picked_labels_stay_out_of_the_estimate_and_the_shares(blobs):
    picked = (np.arange(600) >= 100) & (np.abs(blobs.X[:, 0] - 1.5) < 0.8) & (blobs.truth == 1)
    y = np.where((np.arange(600) < 60) | picked, blobs.truth, -1)
    model = quick().fit(blobs.X, y, picked=picked)
    assert sorted(model.held_out_.counted().rows) == list(range(60))
    np.testing.assert_array_equal(
        model.class_prior_, quick().fit(blobs.X, np.where(picked, -1, y)).class_prior_
    )


def test_labels_chosen_by_class_do_not_force_equal_shares():
    truth = (np.arange(1_000) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(1_000, 3)) + 2.5 * truth[:, None]
    known = np.isin(np.arange(1_000), [np.flatnonzero(truth == c)[:10] for c in (0, 1)])
    model = fl.AutoClassifier(n_jobs=1).fit(X, np.where(known, truth, -1))
    assert model.transduction_.mean() == pytest.approx(0.1, abs=0.04)


def test_questions_are_blank_distinct_and_find_an_unnamed_region(blobs):
    X = np.vstack([blobs.X, blobs.X[:300], 30 + blobs.X[:40]])
    model = quick().fit(X, np.r_[blobs.y, [-1] * 340])
    questions = model.ask(20)
    asked = np.r_[questions.uncertain, questions.random]
    assert (len(questions.uncertain), len(np.unique(X[asked], axis=0))) == (15, 20)
    assert not np.isin(asked, np.flatnonzero(blobs.known)).any()
    assert (questions.uncertain[:3] >= 900).any()
    assert np.median(np.abs(X[questions.uncertain, 0] - 1.5)) < np.median(
        np.abs(blobs.X[:, 0] - 1.5)
    )


def test_a_flipped_label_is_marked_and_kept(blobs):
    blobs.X[:, 0] += 5 * blobs.truth
    y = np.where(np.arange(600) < 150, blobs.truth, -1)
    y[7] = 1 - y[7]
    model = quick().fit(blobs.X, y)
    assert (model.ask().recheck.tolist(), model.transduction_[7]) == ([7], y[7])


def test_blank_texts_teach_words_in_both_languages():
    rng, words = (
        np.random.default_rng(0),
        [[*"甲乙丙丁戊己庚辛", "cash", "prize"], [*"子丑寅卯辰巳午未", "tea", "mum"]],
    )
    truth = np.arange(200) % 2
    texts = [" ".join(rng.choice(words[t], 4)) + " hello" for t in truth]
    assert (
        fl.AutoClassifier(n_jobs=1).fit(texts, np.r_[truth[:2], [-1] * 198]).transduction_ == truth
    ).all()


def test_regression_intervals_cover():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000, 3))
    truth = X[:, 0] ** 2 + X[:, 1] + 0.3 * rng.normal(size=1_000)
    model = fl.AutoRegressor(cv=5, n_jobs=1).fit(X, np.where(np.arange(1_000) < 150, truth, np.nan))
    low, high = model.predict_interval(X[150:]).T
    assert 0.84 < np.mean((low <= truth[150:]) & (truth[150:] <= high)) < 0.96
    assert np.sqrt(np.mean((model.transduction_ - truth)[150:] ** 2)) < min(0.6, model.rmse_.high)


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(7),
        LogisticRegression(),
        fl.GaussianNB(),
        fl.MultinomialNB(),
        fl.LinearDiscriminantAnalysis(),
        fl.QuadraticDiscriminantAnalysis(),
    ],
)
@pytest.mark.parametrize("n_classes", [2, 10])
def test_plain_arrays_predict_as_the_estimator_does(digits, estimator, n_classes):
    X = values = digits.X / 16
    for step in freeze(estimator.fit(X[:200], digits.truth[:200] % n_classes), floor=1e-12):
        values = step(values)
    np.testing.assert_allclose(np.exp(values), estimator.predict_proba(X), atol=1e-8)


@pytest.mark.parametrize("kind", ["picked", "stray"])
def test_a_class_with_one_label_needs_no_fold_to_have_it(digits, kind):
    known = digits.known & (digits.truth != 9)
    only_nine = np.flatnonzero(digits.truth == 9)[0]
    known[only_nine] = True
    picked = np.arange(900) == (only_nine if kind == "picked" else np.flatnonzero(known)[1])
    model = fl.AutoClassifier(n_jobs=1).fit(
        digits.X, np.where(known, digits.truth, -1), picked=picked
    )
    assert model.classes_.tolist() == list(range(10))
    assert (model.class_prior_ > 0).all()
    assert np.mean((model.transduction_ == digits.truth)[digits.truth != 9]) > 0.8


def test_a_single_method_is_estimated_as_it_is_delivered():
    X = np.random.default_rng(0).normal(size=(1_200, 2))
    truth, known = 3 * X[:, 0], np.arange(1_200) < 200
    booster = AdaBoostRegressor(
        DecisionTreeRegressor(max_depth=2), n_estimators=160, learning_rate=0.03, random_state=0
    )
    model = fl.AutoRegressor(booster, cv=3, n_jobs=1).fit(X, np.where(known, truth, np.nan))
    for fold in np.array_split(np.arange(200), [67, 134]):
        test = model.held_out_.rows[fold]
        train, view = np.setdiff1d(np.arange(200), test), fl.TableEncoder().fit_transform(X)
        expected = clone(booster).fit(view[train], truth[train]).predict(view[test])
        np.testing.assert_allclose(model.held_out_.predicted[fold], expected)


def test_the_blanks_are_filled_as_new_rows_would_be(customers):
    X = pl.concat([customers, customers[:80]]).select("spend", "plan", "joined")
    y = [*customers["status"], *[None] * 80]
    model, blank = fl.AutoClassifier(n_jobs=1).fit(X, y), np.equal(y, None)
    np.testing.assert_allclose(
        model.label_distributions_[blank], model.predict_proba(X)[blank], atol=1e-9
    )


def test_a_sample_of_the_blanks_still_fills_them_all(blobs):
    model = fl.AutoClassifier(max_unlabeled=100, n_jobs=1).fit(blobs.X, blobs.y)
    assert 100 <= len(model.rows_) <= 112
    assert np.isin(np.flatnonzero(blobs.known), model.rows_).all()
    assert blobs.accuracy(model.transduction_) > 0.8


def test_few_blanks_are_all_learned_from(blobs):
    y = np.where(np.arange(600) % 60, blobs.truth, -1)
    assert len(fl.AutoClassifier(fl.GaussianNB(), max_unlabeled=20).fit(blobs.X, y).rows_) == 600


def test_the_class_shares_move_a_little_with_each_label():
    truth = (np.arange(1_000) % 6 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(1_000, 3)) + 2 * truth[:, None]
    rare, common = (np.flatnonzero(truth == code) for code in (1, 0))
    shares = []
    for n_common in range(10, 17):
        known = np.isin(np.arange(1_000), np.r_[rare[:10], common[:n_common]])
        shares.append(
            fl.AutoClassifier(n_jobs=1).fit(X, np.where(known, truth, -1)).class_prior_[1]
        )
    assert shares[0] < 0.3
    assert np.abs(np.diff(shares)).max() < 0.1
