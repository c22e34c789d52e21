import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp
from scipy.stats import norm

import fewlabel as fl
from fewlabel.generative.chain import Chain


def random_chain(rng, n_states):
    return Chain(rng.dirichlet(np.ones(n_states)), rng.dirichlet(np.ones(n_states), n_states))


def every_path(chain, log_emissions):
    n_steps, n_states = log_emissions.shape
    paths = np.array(list(itertools.product(range(n_states), repeat=n_steps)))
    logs = np.log(chain.start[paths[:, 0]]) + log_emissions[np.arange(n_steps), paths].sum(axis=1)
    return paths, logs + np.log(chain.transitions[paths[:, :-1], paths[:, 1:]]).sum(axis=1)


@pytest.mark.parametrize("seed", range(12))
def test_inference_equals_a_sum_over_every_path(seed):
    rng = np.random.default_rng(seed)
    n_states, lengths = rng.integers(2, 4), rng.integers(1, 6, size=3)
    chain, log_emissions = random_chain(rng, n_states), rng.normal(size=(lengths.sum(), n_states))
    log_emissions[rng.random(lengths.sum()) < 0.3, 0] = -np.inf  # as a label would
    states, counts, total, best, best_log = [], np.zeros((n_states, n_states)), 0, [], 0
    for part in np.split(log_emissions, lengths.cumsum()[:-1]):
        paths, logs = every_path(chain, part)
        chances = np.exp(logs - logsumexp(logs))
        states += [np.bincount(step, chances, n_states) for step in paths.T]
        np.add.at(counts, (paths[:, :-1], paths[:, 1:]), chances[:, None])
        total, best_log = total + logsumexp(logs), best_log + logs.max()
        best += paths[logs.argmax()].tolist()

    posterior = chain.posterior(log_emissions, lengths)
    np.testing.assert_allclose(posterior.states, states, atol=1e-12)
    np.testing.assert_allclose(posterior.transitions, counts, atol=1e-12)
    assert posterior.log_likelihood == pytest.approx(total)
    log_probability, path = chain.viterbi(log_emissions, lengths)
    assert (log_probability, path.tolist()) == (pytest.approx(best_log), best)


def in_logarithms(chain, log_emissions, total):
    """The textbook's forward pass, one step at a time."""
    forward = [np.log(chain.start) + log_emissions[0]]
    for step in log_emissions[1:]:
        forward.append(total(forward[-1][:, None] + np.log(chain.transitions), axis=0) + step)
    return np.array(forward)


@pytest.mark.parametrize(("n_states", "strength"), [(2, 0.01), (3, 1), (5, 2000), (45, 1)])
def test_long_sequences_that_are_cut_into_pieces_are_exact(n_states, strength):
    rng, lengths = np.random.default_rng(0), np.array([300, 1, 128, 65])
    sticky = np.eye(n_states) + 1e-6 * rng.random((n_states, n_states))
    chain = Chain(rng.dirichlet(np.ones(n_states)), sticky / sticky.sum(axis=1, keepdims=True))
    log_emissions = strength * rng.normal(size=(lengths.sum(), n_states))
    parts = np.split(log_emissions, lengths.cumsum()[:-1])
    ends = np.array([in_logarithms(chain, part, logsumexp)[-1] for part in parts])
    posterior = chain.posterior(log_emissions, lengths)
    assert posterior.log_likelihood == pytest.approx(logsumexp(ends, axis=1).sum(), rel=1e-12)
    last_states = np.exp(ends - logsumexp(ends, axis=1, keepdims=True))
    np.testing.assert_allclose(posterior.states[lengths.cumsum() - 1], last_states, atol=1e-8)
    best = sum(in_logarithms(chain, part, np.max)[-1].max() for part in parts)
    assert chain.viterbi(log_emissions, lengths)[0] == pytest.approx(best, rel=1e-12)


def readings(n_steps, share_labeled, seed=0):
    """Three states that last 20 steps on average, under noise as large as their gaps."""
    rng = np.random.default_rng(seed)
    states = np.cumsum((rng.random(n_steps) < 0.05) * rng.integers(1, 3, n_steps)) % 3
    X = rng.normal(states, 1)[:, None]
    return X, states, np.where(rng.random(n_steps) < share_labeled, states, -1)


def test_a_million_steps_do_not_underflow():
    X, states, y = readings(1_000_000, 0.001)
    model = fl.HMMClassifier().fit(X[:20_000], np.r_[states[:500], y[500:20_000]])
    assert np.mean(model.predict_proba(X).argmax(axis=1) == states) > 0.85
    entropy = 0.5 * np.log(2 * np.pi * np.e)  # of the noise; the states add at most 0.24 a step
    assert entropy < -model.log_likelihood(X) / len(X) < entropy + 0.24


def test_baum_welch_follows_hmmlearn_from_the_same_start():
    hmm = pytest.importorskip("hmmlearn.hmm")
    rng, lengths = np.random.default_rng(0), [150, 20, 1, 229]
    _, states, y = readings(400, 0.15)
    X = (2 * states + rng.integers(0, 4, 400))[:, None]
    plain = fl.HMMClassifier(fl.CategoricalNB(alpha=0.5), alpha=0.25, unlabeled_weight=1, tol=None)
    start = plain.set_params(max_iter=0).fit(X, y, lengths)

    class Clamped(hmm.CategoricalHMM):
        def _compute_log_likelihood(self, part):
            at = (part.ctypes.data - X.ctypes.data) // X.itemsize  # each part is a view of X
            given = y[at : at + len(part), None]
            is_allowed = (given < 0) | (given == np.arange(3))
            return np.where(is_allowed, super()._compute_log_likelihood(part), -np.inf)

    priors = {"startprob_prior": 1.25, "transmat_prior": 1.25, "emissionprob_prior": 1.5}
    peer = Clamped(3, n_iter=6, tol=-np.inf, init_params="", **priors)
    peer.startprob_, peer.transmat_ = start.startprob_, start.transmat_
    peer.emissionprob_ = np.exp(start.emissions_.feature_log_prob_[0])
    peer.fit(X, lengths)
    ours = plain.set_params(max_iter=6).fit(X, y, lengths)
    np.testing.assert_allclose(ours.transmat_, peer.transmat_, atol=1e-10)
    assert ours.log_likelihood(X, lengths, y=y) == pytest.approx(peer.score(X, lengths))
    np.testing.assert_allclose(ours.label_distributions_, peer.predict_proba(X, lengths), atol=1e-9)


def test_with_every_label_the_parameters_are_counts():
    X, y = np.array([[0.0, 1, 5, 7, 6, 2]]).T, list("aabbba")
    model = fl.HMMClassifier(fl.GaussianNB(shrinkage=None), alpha=0).fit(X, y, lengths=[4, 2])
    np.testing.assert_allclose(model.startprob_, [0.5, 0.5])
    np.testing.assert_allclose(model.transmat_, [[0.5, 0.5], [0.5, 0.5]])
    emitted = norm.logpdf(X.ravel(), [1, 1, 6, 6, 6, 1], np.sqrt(2 / 3)).sum()
    assert model.log_likelihood(X, [4, 2], y=y) == pytest.approx(emitted + 6 * np.log(0.5))


@pytest.mark.parametrize(
    "emissions",
    [
        None,
        fl.LinearDiscriminantAnalysis(),
        fl.QuadraticDiscriminantAnalysis(components_per_class=2),
    ],
)
def test_scattered_labels_teach_the_transitions_and_samples_follow_them(emissions):
    X, states, y = readings(4_000, 0.02)
    model = fl.HMMClassifier(emissions, tol=0.01).fit(X, y)
    assert (model.transduction_[y >= 0] == y[y >= 0]).all()
    assert (model.predict(X, y=y)[y >= 0] == y[y >= 0]).all()
    assert model.score(X, states) > fl.GaussianNB().fit(X, states).score(X, states) + 0.15
    rows, path = model.sample(20_000)
    assert np.mean(path[1:] == path[:-1]) == pytest.approx(
        np.diag(model.transmat_).mean(), abs=0.02
    )
    np.testing.assert_allclose([rows[path == k].mean() for k in range(3)], [0, 1, 2], atol=0.25)


@pytest.mark.parametrize("form", ["words", "codes", "counts"])
def test_symbols_need_no_options_and_a_new_one_follows_its_neighbors(form):
    words = np.array(
        ["the", "dog", "runs", "a", "cat", "sleeps", "the", "cat", "runs", "a", "fox", "runs"]
    )
    codes = np.array([0, 1, 2, 3, 4, 5, 0, 4, 2, 3, 6, 2])
    counts = sparse.csr_array(np.eye(7)[codes])
    X = {"words": words[:, None], "codes": codes[:, None], "counts": counts}[form]
    model = fl.HMMClassifier().fit(X[:9], [*"DNVDNV", None, None, None], lengths=[3, 3, 3])
    assert "".join(model.predict(X, lengths=[3] * 4)) == "DNV" * 4
    assert form != "words" or set(model.sample(50)[0].ravel()) <= set(words[:9])


@pytest.mark.parametrize("lengths", [[2, 3], [5, -1], [2.0, 2.0], [[2, 2]], 4])
def test_lengths_must_add_up(lengths):
    with pytest.raises(fl.InputError, match="add up to the 4 rows"):
        fl.HMMClassifier().fit([[0.0], [1], [2], [3]], [0, 0, 1, 1], lengths)


def test_a_missing_word_is_a_symbol_and_text_is_never_read_as_a_number():
    model = fl.HMMClassifier().fit([[None], ["a"], [np.nan], ["a"]], list("xyxy"))
    assert model.predict([[""], ["a"]]).tolist() == ["x", "y"]
    for emissions, X in [(None, [["a", 0.5], ["b", 1.5]]), (fl.MultinomialNB(), [["a"], ["b"]])]:
        with pytest.raises(fl.InputError, match="only with CategoricalNB"):
            fl.HMMClassifier(emissions).fit(X, [0, 1])
