"""Our questions beside the alternative: to draw every one with a recorded chance, and count all.

That is active inference (Zrnic and Candès, 2024), with the weights of Farquhar, Gal and Rainforth
(2021) for draws without replacement. It assumes nothing of the calibration.
"""

import numpy as np

from benchmarks.protocol import MORE, TABLES, TEXTS, arguments, by_group, draw, run, show
from fewlabel import ActiveLearner
from fewlabel.metrics.intervals import CV_INFLATION

N_ROUNDS, ROUND = 7, 20
EVEN_SHARE = 0.25  # as many as we ask at random


def as_we_ask(case):
    learner = ActiveLearner(case.X, n_jobs=1)
    for _ in range(N_ROUNDS):
        rows = learner.ask(ROUND).rows
        learner.answer(rows, case.truth[rows])
    model = learner.update()
    return model, model.accuracy_ and (model.accuracy_.low, model.accuracy_.high)


def with_recorded_chances(case, rng):
    n_rows, n_labels = len(case.truth), N_ROUNDS * ROUND
    learner, weights = ActiveLearner(case.X, n_jobs=1), np.zeros(n_rows)
    doubt, is_known = np.ones(n_rows), np.zeros(n_rows, dtype=bool)
    words = np.full(n_rows, None)
    for n_drawn in range(1, n_labels + 1):
        chances = EVEN_SHARE / (~is_known).sum() + (1 - EVEN_SHARE) * doubt / doubt[~is_known].sum()
        chances[is_known] = 0
        row = rng.choice(n_rows, p=chances)
        excess = 1 / ((n_rows - n_drawn + 1) * chances[row]) - 1
        weights[row], is_known[row] = 1 + (n_rows - n_labels) / (n_rows - n_drawn) * excess, True
        words[row] = "random" if n_drawn <= ROUND else "uncertain"
        if n_drawn % ROUND == 0:
            learner.restore(np.where(is_known, case.truth, np.nan), words)
            model = learner.update()
            doubt = 1e-3 + 1 - model.label_distributions_.max(axis=1)

    held_out = model.held_out_
    is_right = held_out.predicted.argmax(axis=1) == held_out.truth
    terms = weights[held_out.rows] * (is_right - held_out.predicted.max(axis=1))
    estimate = model.label_distributions_[~is_known].max(axis=1).mean() + terms.mean()
    margin = 1.96 * np.sqrt(CV_INFLATION * terms.var() / len(terms))
    return model, (max(estimate - margin, 0), min(estimate + margin, 1))


def trial(folder, name, seed):
    case, found = draw(folder, name, seed), {"table": name}
    designs = {"": as_we_ask(case)}
    designs["recorded: "] = with_recorded_chances(case, np.random.default_rng(seed))
    for title, (model, ends) in designs.items():
        accuracy = np.mean((model.transduction_ == case.truth)[~model.labels_.known])
        found[f"{title}error"] = 100 * (1 - accuracy)
        found[f"{title}covered"] = ends and 100.0 * (ends[0] <= accuracy <= ends[1])
        found[f"{title}width"] = ends and 100 * (ends[1] - ends[0])
    return found


def main():
    options = arguments(__doc__, ["140"], draws=1)
    names, seeds = TABLES + MORE + TEXTS, range(options.draws)
    results = run(trial, [(options.data, n, seed) for n in names for seed in seeds], options.jobs)
    show("140 asked from none", by_group(results))


if __name__ == "__main__":
    main()
