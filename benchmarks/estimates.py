"""Whether the estimate holds under each way of labeling, by simulation on real tables."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.protocol import (
    GOALS,
    MORE,
    NUMERIC,
    TABLES,
    TEXTS,
    arguments,
    by_group,
    draw,
    means,
    run,
    show,
)
from fewlabel import ActiveLearner, AutoClassifier, AutoRegressor
from fewlabel.evaluation import make_method
from fewlabel.metrics import calibration_error
from fewlabel.model.decision import decide

IMBALANCED = ["adult", "bank_marketing", "telco_churn", "german_credit", "phoneme", "dry_bean"]
N_PASTED, N_CORRECTED = 300, 50


def blank_rows(model, case):
    """The confidence on the blank rows, and which of them are right."""
    codes, confidence = decide(model.label_distributions_[~case.known])
    return confidence, model.classes_[codes] == case.truth[~case.known]


def honesty(model, case):
    """What a fitted model claimed, against the hidden labels; all in percent."""
    (confidence, hits), claim = blank_rows(model, case), model.accuracy_
    return {
        "error": 100 * (1 - hits.mean()),
        "calibration": 100 * calibration_error(hits, confidence),
        "covered": claim and 100.0 * (claim.low <= hits.mean() <= claim.high),
        "width": claim and 100 * (claim.high - claim.low),
        "bias": claim and 100 * (claim.estimate - hits.mean()),
    }


def rmse_honesty(model, case):
    errors, claim = (model.transduction_ - case.truth)[~case.known], model.rmse_
    rmse = np.sqrt(np.mean(errors**2))
    return {
        "RMSE": rmse,
        "RMSE covered": 100.0 * (claim.low <= rmse <= claim.high),
        "90% intervals cover": 100 * np.mean(np.abs(errors) <= model.margin_),
    }


def threshold_of(model, goal):
    """The least confidence that `--min-accuracy` accepts."""
    evidence = model.fit_.assessment.delivered.evidence
    return model.accuracy_ and model.task.find_threshold(evidence, None, goal).confidence


def promises(model, case):
    """For each goal: the percentage of blanks accepted, and 100 if they fell short of it."""
    (confidence, hits), found = blank_rows(model, case), {}
    for goal in GOALS:
        accepted = confidence >= (threshold_of(model, goal) or np.inf)
        found[f"accepted {goal}"] = 100 * accepted.mean()
        found[f"broken {goal}"] = 100.0 * (accepted.any() and hits[accepted].mean() < goal)
    return found


def _fitted(case, estimator=None):
    return AutoClassifier(estimator, n_jobs=1).fit(case.X, case.y), case


def _answered(case, choose):
    """After the user's own answers: `choose` gives their rows and labels from the guesses."""
    learner = ActiveLearner(case.X, case.y, n_jobs=1)
    learner.answer(*choose(learner.update().transduction_))
    return learner.update(), replace(case, known=learner.labels.known)


def pasted(case):
    rows = np.flatnonzero(~case.known)[:N_PASTED]
    return _answered(case, lambda guesses: (rows, guesses[rows]))


def corrected(case):
    def choose(guesses):
        rows = np.flatnonzero(guesses != case.truth)[:N_CORRECTED]
        return rows, case.truth[rows]

    return _answered(case, choose)


def asked(case):
    learner = ActiveLearner(case.X, case.y, n_jobs=1)
    for _ in range(3):
        rows = learner.ask(20).rows
        learner.answer(rows, case.truth[rows])
    return learner.update(), replace(case, known=learner.labels.known)


WAYS = {
    "random-100": lambda *table: _fitted(draw(*table)),
    "random-30": lambda *table: _fitted(draw(*table, 30)),
    "random-400": lambda *table: _fitted(draw(*table, 400)),
    "ten-a-class": lambda *table: _fitted(draw(*table, per_class=10)),
    "pasted": lambda *table: pasted(draw(*table)),
    "corrected": lambda *table: corrected(draw(*table)),
    "random-50-then-asked": lambda *table: asked(draw(*table, 50)),
    "one-method": lambda *table: _fitted(draw(*table), make_method("logistic", "classification")),
}


def label(way, folder, name, seed):
    model, case = WAYS[way](folder, name, seed)
    return {"table": name} | honesty(model, case) | promises(model, case)


def regress(folder, name, seed):
    case = draw(folder, name, seed, numeric=True)
    return {"table": name} | rmse_honesty(AutoRegressor(n_jobs=1).fit(case.X, case.y), case)


def main():
    options = arguments(__doc__, [*WAYS, "numbers"])
    for way in options.parts:
        if way == "numbers":
            cases = [(options.data, n, seed) for n in NUMERIC for seed in range(10 * options.draws)]
            show("Numbers, 100 labels", means(run(regress, cases, options.jobs)), digits=2)
            continue
        names = TABLES + MORE + TEXTS
        cases = [(way, options.data, name, seed) for name in names for seed in range(options.draws)]
        results = run(label, cases, options.jobs)
        groups = by_group(results)
        if way == "ten-a-class":
            uneven = results.filter(pl.col("table").is_in(IMBALANCED)).drop("table").mean()
            groups = pl.concat(
                [groups, uneven.with_columns(tables=pl.lit("six uneven"))], how="diagonal"
            )
        show(f"{way}, {options.draws} draws", groups)


if __name__ == "__main__":
    main()
