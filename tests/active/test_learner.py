import pickle
import warnings

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

import fewlabel as fl
from fewlabel.labels.record import Origin
from fewlabel.preparation.prepared import Prepared


def play(learner, truth, n_rounds, n=20):
    for _ in range(n_rounds):
        rows = learner.ask(n).rows
        learner.answer(rows, truth[rows])
    return learner.update()


def test_from_no_labels_it_beats_as_many_random_ones(digits):
    learner = fl.ActiveLearner(digits.X)
    model = play(learner, digits.truth, 4)
    at_random = fl.AutoClassifier().fit(digits.X, np.where(np.arange(900) < 80, digits.truth, -1))
    assert (learner.labels.known.sum(), learner.labels.is_random.sum()) == (80, 15)
    assert len(model.held_out_.counted().rows) == 15
    assert model.score(digits.X, digits.truth) > at_random.score(digits.X, digits.truth)


def test_it_learns_numbers_from_none():
    X = np.random.default_rng(0).normal(size=(500, 3))
    truth = np.sin(2 * X[:, 0]) + X[:, 1]
    model = play(fl.ActiveLearner(X, task="regression"), truth, 4)
    assert isinstance(model, fl.AutoRegressor)
    assert model.score(X, truth) > 0.9


@pytest.mark.parametrize("max_unlabeled", [50_000, 300])
def test_updates_give_what_one_fit_gives(digits, max_unlabeled):
    learner = fl.ActiveLearner(digits.X, max_unlabeled=max_unlabeled)
    play(learner, digits.truth, 3)
    learner.answer([0, 1, 2, 3], [11, 11, 12, 5])
    learner.update()
    learner.answer([0, 1, 2], [None, digits.truth[1], None])
    updated, labels = learner.update(), learner.labels

    y = np.where(labels.known, digits.truth, -1)
    y[3] = 5
    picked = [Origin(code).name if code <= Origin.SKIPPED else None for code in labels.origins]
    fitted = fl.AutoClassifier(max_unlabeled=max_unlabeled).fit(digits.X, y, picked=picked)
    np.testing.assert_allclose(updated.label_distributions_, fitted.label_distributions_, atol=1e-9)
    assert updated.accuracy_ == fitted.accuracy_


def test_the_label_free_work_is_done_once(digits, monkeypatch):
    learner = fl.ActiveLearner(digits.X)
    monkeypatch.delattr(Prepared, "of")
    monkeypatch.delattr("fewlabel.preparation.views.Views.add")
    assert play(learner, digits.truth, 2).classes_.size == 10


def test_later_answers_leave_a_model_alone(digits):
    learner = fl.ActiveLearner(digits.X, digits.y)
    first = learner.update()
    before = first.predict_proba(digits.X), first.transduction_.copy(), first.ask().rows
    learner.answer(np.arange(50), np.full(50, 77))
    assert 77 in learner.update().classes_
    np.testing.assert_equal(
        (first.predict_proba(digits.X), first.transduction_, first.ask().rows), before
    )


def test_with_one_class_it_asks_for_the_rows_least_like_it(blobs):
    blobs.X[:, 0] += 3 * blobs.truth
    learner = fl.ActiveLearner(blobs.X)
    learner.answer(np.flatnonzero(blobs.truth == 0)[:20], ["a"] * 20)
    model = learner.update()
    assert (model.accuracy_, [n.code for n in model.notices_]) == (None, ["one_class"])
    assert blobs.truth[learner.ask().uncertain].mean() > 0.8


def test_rows_passed_over_come_back_only_when_no_others_are_left(blobs):
    learner = fl.ActiveLearner(blobs.X[:30])
    first = learner.ask(10).rows
    assert learner.ask(10).rows.tolist() == first.tolist()
    learner.answer(first, [None] * 10)
    second = learner.ask(10).rows
    learner.answer(second[4:], blobs.truth[second[4:]])
    assert not np.isin(second, first).any()
    assert not np.isin(learner.ask(10).rows, np.r_[first, second]).any()
    assert len(learner.ask(30).rows) == 24


def test_only_rows_drawn_at_random_count_as_a_sample(blobs):
    learner = fl.ActiveLearner(blobs.X, np.where(np.arange(600) < 20, blobs.truth, -1))
    questions = learner.ask()
    learner.answer(questions.rows, blobs.truth[questions.rows])
    own, drawn = np.split(np.flatnonzero(~learner.labels.known)[:20], 2)
    learner.answer(own, blobs.truth[own])
    learner.answer(drawn, blobs.truth[drawn], at_random=True)
    learner.answer([3, 4], None)
    learner.answer([3, 4], 1 - blobs.truth[3:5])
    assert set(learner.update().held_out_.counted().rows) == {*range(20), *questions.random, *drawn}


@pytest.mark.parametrize(("y", "classes"), [(None, [-1, 0, 5]), ([-1] * 600, [0, 5])])
def test_minus_one_is_a_blank_only_if_it_was_at_the_start(blobs, y, classes):
    learner = fl.ActiveLearner(blobs.X, y)
    learner.answer([0, 1, 2], [-1, 0, 5])
    assert learner.update().classes_.tolist() == classes


@pytest.mark.parametrize(
    ("rows", "labels", "words"),
    [
        ([600], ["a"], "no row 600"),
        ([-1], ["a"], "no row -1"),
        ([1, 2], ["a"], "one label for each row"),
        ([True, False], ["a", "b"], "positions"),
        ([1, 2], ["b", 3], "mix text and numbers"),
    ],
)
def test_a_mistaken_answer_changes_nothing(blobs, rows, labels, words):
    learner = fl.ActiveLearner(blobs.X)
    learner.answer([0], ["a"])
    with pytest.raises(fl.InputError, match=words):
        learner.answer(rows, labels)
    learner.answer([5], ["c"])
    assert np.flatnonzero(learner.labels.known).tolist() == [0, 5]


@pytest.mark.parametrize("n_asked", [1, 20])
def test_a_quarter_of_the_rows_is_random_when_they_are_answered_one_by_one(blobs, n_asked):
    learner = fl.ActiveLearner(blobs.X[:150], blobs.y[:150], estimator=fl.GaussianNB(), cv=2)
    n_before = learner.labels.is_random.sum()
    for _ in range(12):
        row = learner.ask(n_asked).rows[0]
        learner.answer(row, blobs.truth[row])
    assert learner.labels.is_random.sum() - n_before == 3


def test_asking_again_does_not_change_how_a_row_was_asked(blobs):
    learner = fl.ActiveLearner(blobs.X[:150], blobs.y[:150])
    first = learner.ask(20)
    learner.ask(130)
    learner.answer(first.rows, blobs.truth[first.rows])
    assert not learner.labels.is_random[first.uncertain].any()


def test_random_only_asks_for_a_random_sample_from_the_start(blobs):
    learner = fl.ActiveLearner(blobs.X)
    for _ in range(2):
        rows = learner.ask(15, random_only=True).rows
        learner.answer(rows, blobs.truth[rows])
    assert learner.labels.is_random.sum() == 30


@pytest.mark.parametrize("n_calls", [1, 300])
def test_pasted_guesses_change_neither_the_model_nor_the_estimate(blobs, n_calls):
    X = blobs.X[:, :3] + 1.5 * blobs.X[:, 3:6]
    learner = fl.ActiveLearner(X, np.where(np.arange(600) < 60, blobs.truth, -1))
    before, pasted = learner.update(), np.arange(60, 360)
    for rows in np.split(pasted, n_calls):
        learner.answer(rows, before.transduction_[rows])
    after = learner.update()
    assert np.mean(after.transduction_ == before.transduction_) > 0.98
    assert after.accuracy_.estimate == pytest.approx(before.accuracy_.estimate, abs=0.02)


def test_equal_numbers_promise_nothing(blobs):
    model = fl.ActiveLearner(blobs.X, np.where(blobs.known, 0.0, np.nan), "regression").update()
    assert (model.rmse_, model.margin_) == (None, np.inf)
    assert [notice.code for notice in model.notices_] == ["one_value"]


def test_labels_in_one_group_still_get_questions(blobs):
    learner = fl.ActiveLearner(blobs.X, blobs.y, groups=np.arange(600) // 300)
    assert len(learner.ask(5).rows) == 5
    assert [notice.code for notice in learner.update().notices_] == ["one_group"]


def test_an_update_needs_a_label(blobs):
    with pytest.raises(fl.InputError, match="No row has a label"):
        fl.ActiveLearner(blobs.X).update()


def test_a_pickled_learner_goes_on(blobs):
    learner = fl.ActiveLearner(blobs.X, blobs.y)
    assert pickle.loads(pickle.dumps(learner)).ask().rows.tolist() == learner.ask().rows.tolist()


def test_it_leaves_the_warning_filters_and_thread_limits_alone(digits):
    def settings():
        return list(warnings.filters), warnings.showwarning, threadpool_info()

    fl.AutoClassifier().fit(digits.X, digits.y).ask()  # imports may add filters of their own
    seen = []
    with threadpool_limits(2), warnings.catch_warnings(action="error"):
        learner = fl.ActiveLearner(digits.X, progress=lambda *_: seen.append(settings()))
        play(learner, digits.truth, 2)
        assert seen
        assert all(found == settings() for found in seen)


def random_table(kind, rng, groups):
    n = len(groups)
    numbers = 2 * rng.normal(size=(8, 4))[groups] + rng.normal(size=(n, 4))
    words = [
        f"we saw {'abcdefgh'[g] * 3} and {rng.choice(['tea', '好吃', 'rain'])} x{rng.integers(90)}"
        for g in groups
    ]
    categories = {
        "size": rng.choice(["s", "m", None], n).tolist(),
        "shop": (groups % 3).astype(str),
    }
    return {
        "numbers": numbers,
        "categories": pl.DataFrame(categories),
        "texts": words,
        "mixed": pl.DataFrame({"x": numbers[:, 0], "note": words, **categories}),
        "sparse": sparse.csr_array(np.maximum(numbers, 0)),
    }[kind]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("kind", ["numbers", "categories", "texts", "mixed", "sparse"])
@pytest.mark.parametrize("seed", range(2))
def test_any_rounds_give_valid_predictions(seed, kind, task):
    rng = np.random.default_rng([seed, len(kind)])
    groups = rng.choice(8, size=rng.integers(30, 150), p=rng.dirichlet(np.full(8, 0.5)))
    learner = fl.ActiveLearner(random_table(kind, rng, groups), task=task, random_state=seed)
    given = {}
    for turn in range(10):
        asked = learner.ask(rng.integers(1, 12)).rows
        assert len(set(asked) - given.keys()) == len(asked)
        answered = asked[rng.random(len(asked)) < rng.choice([0.3, 1.0])]
        withdrawn = [row for row in given if rng.random() < rng.choice([0, 0, 0.5])]
        answers = {row: int(groups[row]) for row in answered} | dict.fromkeys(withdrawn)
        if rng.random() < 0.3:  # a stray label, of a class that is new
            answers[rng.integers(len(groups))] = 100 + turn
        learner.answer(list(answers), list(answers.values()))
        given = {row: label for row, label in (given | answers).items() if label is not None}
        if not given:
            continue

        model = learner.update()
        assert model.transduction_[list(given)].tolist() == list(given.values())
        assert np.isfinite(model.transduction_).all()
        if task == "classification":
            assert model.classes_.tolist() == sorted(set(given.values()))
            assert (model.label_distributions_ >= 0).all()
            np.testing.assert_allclose(model.label_distributions_.sum(axis=1), 1)
