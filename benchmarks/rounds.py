"""From no labels, rounds of 20 asked ones: the error, the estimate and the forecast."""

from copy import copy
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.estimates import honesty, promises, rmse_honesty
from benchmarks.margin_sampling import SIZES, peer_curves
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
    plot,
    run,
    show,
)
from fewlabel import ActiveLearner, AutoClassifier
from fewlabel.analysis.analyze import AnalysisOptions, PreparedTable, analyze

CLUSTERED = ["pendigits", "optdigits", "dry_bean", "segment", "mushroom"]
OUR_SIZES = range(20, 241, 20)
FINAL, EARLY = 140, 40
FORECASTS = (80, 140)


def play(case, task):
    """At each number of labels: the model with the draw as it is labeled then, and the learner."""
    learner, states, learners = ActiveLearner(case.X, task=task, n_jobs=1), {}, {}
    for size in OUR_SIZES:
        rows = learner.ask(20).rows
        learner.answer(rows, case.truth[rows])
        states[size] = learner.update(), replace(case, known=learner.labels.known)
        learners[size] = copy(learner)
    return states, learners


def outlook_of(learner, goal=None):
    table = PreparedTable(learner, np.arange(len(learner.record)), groups={})
    return analyze(table, learner.record, AnalysisOptions(goal=goal)).findings.outlook


def forecasts(learners, errors):
    """How the forecasts of 100 labels ahead, and of the labels needed for a goal, turned out."""
    found = {}
    for size in FORECASTS:
        if (outlook := outlook_of(learners[size])) is None:
            continue
        accuracy = 1 - errors[size + 100] / 100
        found[f"forecast {size} off by"] = 100 * abs(outlook.accuracy_with_100_more - accuracy)
        found[f"forecast {size} in range"] = 100.0 * (outlook.low <= accuracy <= outlook.high)
    verdicts = []
    for goal in GOALS:
        outlook = outlook_of(learners[FINAL], goal)
        needed = outlook and outlook.labels_needed
        if outlook is not None:
            is_reached = 1 - errors[FINAL + 100] / 100 >= goal
            verdicts.append(
                (
                    "soon"
                    if needed is not None and needed <= 100
                    else "never"
                    if needed is None
                    else "later",
                    is_reached,
                )
            )
    for word in ("soon", "later", "never"):
        found[f"said {word}"] = float(sum(said == word for said, _ in verdicts))
        found[f"reached {word}"] = float(sum(reached for said, reached in verdicts if said == word))
    return found


def classes(folder, name, seed):
    states, learners = play(draw(folder, name, seed), "classification")
    errors = {size: case.error(model.transduction_) for size, (model, case) in states.items()}
    early_model, early_case = states[EARLY]
    confidence = 100 * early_model.label_distributions_[~early_case.known].max(axis=1).mean()
    gap = confidence - (100 - errors[EARLY])
    claims = honesty(*states[FINAL])
    return (
        {"table": name, "gap at 40": gap, "absolute gap at 40": abs(gap)}
        | claims
        | {"width over 95%": claims["width"] if errors[FINAL] < 5 else None}
        | promises(*states[FINAL])
        | forecasts(learners, errors)
        | {f"ours {size}": error for size, error in errors.items()}
        | {
            f"{model} {size}": error
            for model, curve in peer_curves(folder, name, seed).items()
            for size, error in curve.items()
        }
    )


def numbers(folder, name, seed):
    states, learners = play(draw(folder, name, seed, numeric=True), "regression")
    found, later = rmse_honesty(*states[FINAL]), rmse_honesty(*states[FINAL + 100])["RMSE"]
    outlook = outlook_of(learners[FINAL])
    in_range = outlook and 100.0 * (outlook.low <= later <= outlook.high)
    return {"table": name} | found | {"forecast in range": in_range}


def with_peer(results):
    """Each table's means, with the curve of the peer's model that was better at 140 labels."""
    table = means(results)
    is_linear = pl.col(f"logistic regression {FINAL}") < pl.col(f"random forest {FINAL}")
    return table.with_columns(
        pl.when(is_linear)
        .then(f"logistic regression {size}")
        .otherwise(f"random forest {size}")
        .alias(f"peer {size}")
        for size in SIZES
    )


def labels_to_match(row):
    enough = (size for size in SIZES if row[f"peer {size}"] <= row[f"ours {FINAL}"])
    return str(next(enough, f"over {SIZES[-1]}"))


def report_classes(results):
    table = with_peer(results)
    errors = f"ours {FINAL}", f"peer {FINAL}", f"peer {SIZES[-1]}"
    for title, rows in (("Each table", table), ("Each group", by_group(table))):
        needed = pl.Series("peer needs", [labels_to_match(row) for row in rows.rows(named=True)])
        show(title, rows.select(pl.nth(0), *errors, needed), digits=2)
    groups = by_group(results)
    claims = "calibration", "covered", "width", "width over 95%", "bias", "^.*gap at 40$"
    show(f"The estimate at {FINAL} labels", groups.select("tables", *claims))
    show("--min-accuracy", groups.select("tables", "^(accepted|broken) .*$"))
    show("The forecast", groups.select("tables", "^forecast .*$"))
    show("Goals, at 140 labels", results.select(pl.col("^(said|reached) .*$").sum()), digits=0)

    curves = {}
    for row in (
        by_group(table)
        .filter(pl.col("tables").is_in(["the 13", "the 42", "text"]))
        .rows(named=True)
    ):
        curves[f"{row['tables']}: ours"] = {size: row[f"ours {size}"] for size in OUR_SIZES}
        curves[f"{row['tables']}: peer"] = {size: row[f"peer {size}"] for size in SIZES}
    plot("asking_curve", curves, "Labels", "Error on the rows still blank, in percent")


def flips(folder, name, seed):
    case, rng = draw(folder, name, seed, 300), np.random.default_rng(seed)
    flipped, y, n_classes = (
        rng.choice(np.flatnonzero(case.known), 15, replace=False),
        case.y,
        case.truth.max() + 1,
    )
    y[flipped] = (y[flipped] + rng.integers(1, n_classes, 15)) % n_classes
    marked = AutoClassifier(n_jobs=1).fit(case.X, y).ask().recheck
    return {
        "table": name,
        "marked": float(len(marked)),
        "of them flipped": float(np.isin(marked, flipped).sum()),
    }


def main():
    options = arguments(__doc__, ["classes", "numbers", "recheck"])

    def each(trial, names, draws=options.draws):
        cases = [(options.data, name, seed) for name in names for seed in range(draws)]
        return run(trial, cases, options.jobs)

    if "classes" in options.parts:
        report_classes(each(classes, TABLES + MORE + TEXTS))
    if "numbers" in options.parts:
        show("Numbers, 140 labels", means(each(numbers, NUMERIC, 3 * options.draws)), digits=2)
    if "recheck" in options.parts:
        table = means(each(flips, CLUSTERED))
        show("15 of 300 labels flipped", table)
        share = table["of them flipped"].sum() / table["marked"].sum()
        print(f"Flipped among the marked: {share:.0%}")


if __name__ == "__main__":
    main()
