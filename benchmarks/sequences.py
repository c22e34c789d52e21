"""The hidden Markov model beside hmmlearn, and `--sequence` on tokens and simulated sensors."""

import logging
import time

import numpy as np
import polars as pl
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from sklearn.feature_extraction import DictVectorizer

import fewlabel
from benchmarks.protocol import arguments, means, read, run, show
from fewlabel.core import logistic_regression

N_TOKENS, N_SENTENCES, N_STEPS = 9_000, 100, 10
LAYOUTS = ("scattered", "whole sequences", "the start of each", "one stretch")


def seconds(work, *inputs):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work(*inputs)
        times.append(time.perf_counter() - start)
    return min(times)


def em_step(folder):
    """A whole fit over its steps, from the same start. The peer's faster variant counts."""
    table = read(folder, "ud_english_pos").with_columns(pl.col("token").fill_null(""))
    X = (table["token"].rank("dense") - 1).to_numpy().astype(int)[:, None]
    sentences = table["sentence"].rle_id().to_numpy()
    lengths = np.bincount(sentences)
    y = np.where(sentences % 38 == 0, table["label"].to_numpy(), None)
    start = fewlabel.HMMClassifier(max_iter=0, tol=None).fit(X, y, lengths)

    def peer(implementation):
        model = CategoricalHMM(len(start.classes_), n_iter=N_STEPS, tol=-np.inf, init_params="")
        model.set_params(implementation=implementation)
        model.startprob_, model.transmat_ = start.startprob_, start.transmat_
        model.emissionprob_ = np.exp(start.emissions_.feature_log_prob_[0])
        model.fit(X, lengths)

    ours = seconds(fewlabel.HMMClassifier(max_iter=N_STEPS, tol=None).fit, X, y, lengths)
    theirs = min(seconds(peer, implementation) for implementation in ("scaling", "log"))
    return {"work": "an EM step", "ms": 1e3 * ours / N_STEPS, "hmmlearn": 1e3 * theirs / N_STEPS}


def one_sequence(n_steps, n_states):
    rng = np.random.default_rng(0)
    states = lasting_states(rng, n_steps, n_states, 20)
    X = rng.normal(states)[:, None]
    ours = fewlabel.HMMClassifier().fit(X[:10_000], states[:10_000])
    peer = GaussianHMM(n_states, implementation="scaling")
    peer.startprob_, peer.transmat_ = ours.startprob_, ours.transmat_
    peer.means_, peer.covars_ = ours.emissions_.theta_, ours.emissions_.var_
    for title, method in (("posteriors", "predict_proba"), ("Viterbi", "predict")):
        ms, peer_ms = (1e3 * seconds(getattr(model, method), X) for model in (ours, peer))
        yield {
            "work": f"{title}, {n_steps:,} steps, {n_states} states",
            "ms": ms,
            "hmmlearn": peer_ms,
        }


def lasting_states(rng, n_steps, n_states, duration):
    jumps = (rng.random(n_steps) < 1 / duration) * rng.integers(1, n_states, n_steps)
    return (rng.integers(n_states) + np.cumsum(jumps)) % n_states


def judged(X, truth, known, **options):
    start = time.perf_counter()
    result = fewlabel.fill(
        X.with_columns(label=truth.set(pl.Series(~known), None)), "label", **options
    )
    accuracy = (result.table["label_filled"] == truth).filter(~known).mean()
    found = result.to_json()["accuracy"]
    return {
        "error": 100 * (1 - accuracy),
        "bias": found and 100 * (found["estimate"] - accuracy),
        "width": found and 100 * (found["high"] - found["low"]),
        "covered": found and 100.0 * (found["low"] <= accuracy <= found["high"]),
        "seconds": time.perf_counter() - start,
    }


def tokens(folder, method, seed, first_token=0):
    table = read(folder, "ud_english_pos").slice(first_token, N_TOKENS)
    sentences = table["sentence"].rle_id().to_numpy()
    chosen = np.random.default_rng(seed).permutation(sentences.max() + 1)[:N_SENTENCES]
    known, truth = np.isin(sentences, chosen), table["label"]
    if method == "logistic regression":
        X = DictVectorizer().fit_transform(endings_and_neighbors(table))
        predicted = logistic_regression(C=10).fit(X[known], truth.filter(known)).predict(X)
        return {"method": method, "error": 100 * np.mean((predicted != truth.to_numpy())[~known])}
    options = {"sequence" if method == "--sequence" else "group": "sentence"}
    return {"method": method} | judged(table.drop("label"), truth, known, jobs=1, **options)


def endings_and_neighbors(table):
    word = pl.col("token").str.to_lowercase()
    features = table.select(
        *(word.str.tail(length).alias(f"ending {length}") for length in (1, 2, 3)),
        *(word.shift(offset).over("sentence").alias(f"word {offset}") for offset in (-1, 0, 1)),
        capital=pl.col("token").str.contains("^[A-Z]").cast(pl.String),
    )
    return features.fill_null("").to_dicts()


def sensors(layout, is_sequence, seed):
    """20 devices, each with an offset of its own, in three noisy states that last 25 steps."""
    rng, n_devices, length, n_labels = np.random.default_rng(seed), 20, 200, 400
    devices, steps = np.divmod(np.arange(n_devices * length), length)
    states = np.concatenate([lasting_states(rng, length, 3, 25) for _ in range(n_devices)])
    devices *= layout != "one stretch"  # all readings are then of one device
    offsets = rng.normal(0, 0.3, (n_devices, 3))[devices]
    X = pl.DataFrame(rng.normal(np.eye(3)[states] + offsets), orient="row")
    known = {
        "scattered": rng.permutation(len(states)) < n_labels / 4,
        "whole sequences": devices < 5,
        "the start of each": steps < n_labels / n_devices,
        "one stretch": np.arange(len(states)) < n_labels,
    }[layout]
    X = X.with_columns(device=pl.Series(devices))
    options = {"sequence": "device"} if is_sequence else {"ignore": "device"}
    truth = pl.Series(np.array(["idle", "busy", "faulty"])[states])
    title = layout if is_sequence else f"{layout}, without --sequence"
    return {"labels": title} | judged(X, truth, known, jobs=1, **options)


def main():
    options = arguments(__doc__, ["speed", "tokens", "sensors"], draws=10)
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    seeds = range(options.draws)
    if "speed" in options.parts:
        rows = [em_step(options.data)]
        for size in ((100_000, 3), (1_000_000, 3), (1_000_000, 17)):
            rows += one_sequence(*size)
        times = (pl.col("hmmlearn") / pl.col("ms")).alias("times as fast")
        show("Beside hmmlearn", pl.DataFrame(rows).with_columns(times))
    if "tokens" in options.parts:
        methods = "--sequence", "--group", "logistic regression"
        cases = [(options.data, method, seed) for method in methods for seed in seeds]
        show("Parts of speech", means(run(tokens, cases, options.jobs), by="method"))
    if "sensors" in options.parts:
        cases = [(layout, flag, s) for layout in LAYOUTS for flag in (True, False) for s in seeds]
        show("Simulated sensors", means(run(sensors, cases, options.jobs), by="labels"))


if __name__ == "__main__":
    main()
