"""The totals beside counting the labels and ppi-python, and how faithful and costly `--why` is."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.protocol import (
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
    with_mean,
)
from fewlabel import ActiveLearner, AutoClassifier, AutoRegressor
from fewlabel.analysis.totals import TableSample
from fewlabel.explanation import Reasons
from fewlabel.features.text import is_readable, is_unspaced, terms
from fewlabel.metrics import proportion_interval

N_GROUPS = 3
EXPLAINED = [*TABLES, *TEXTS]
N_EXPLAINED = 200


def judged(intervals, truth):
    """The mean error, the width and the coverage of (estimate, low, high) rows, in points."""
    estimate, low, high = np.array(intervals).T
    is_covered = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
    return 100 * np.abs(estimate - truth).mean(), 100 * (high - low).mean(), 100 * is_covered.mean()


def our_totals(model, truth, rows):
    """A class that has no label counts as a share of zero."""
    if (totals := TableSample.of(model).totals(rows)) is None:
        return None
    codes = np.unique(truth)
    found = [list(vars(totals[str(c)]).values()) if str(c) in totals else [0, 0, 0] for c in codes]
    return judged(found, np.equal.outer(truth[rows], codes).mean(axis=0))


def groups_of(X):
    """The first column of a few values, or else the thirds of the first column."""
    few = next((cells for cells in X if 2 <= cells.n_unique() <= 2 * N_GROUPS), None)
    if few is not None:
        return few.cast(pl.String).fill_null("").to_numpy()
    return X.to_series().rank("ordinal").fill_null(0).to_numpy() * N_GROUPS // (len(X) + 1)


def by_ppi(model, case):
    """Its tuned estimator, on our own held-out predictions."""
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    held_out, found = model.held_out_, []
    for code, on_blanks in enumerate(model.training_predictions_[~case.known].T):
        arrays = 1.0 * (held_out.truth == code), held_out.predicted[:, code], on_blanks
        ends = ppi_mean_ci(*arrays, alpha=0.05)
        found.append(np.ravel([ppi_mean_pointestimate(*arrays), *ends]))
    return found


def totals(folder, name, seed, labeling):
    case = draw(folder, name, seed, per_class=10 if labeling == "ten a class" else None)
    if labeling == "140 asked":
        learner = ActiveLearner(case.X, n_jobs=1)
        for _ in range(7):
            rows = learner.ask(20).rows
            learner.answer(rows, case.truth[rows])
        model = learner.update()
    else:
        model = AutoClassifier(n_jobs=1).fit(case.X, np.where(case.known, case.truth, -1))
    found, everything = {"table": name}, np.ones(len(case.truth), dtype=bool)
    if model.accuracy_ is None:
        return found
    titles = "error", "width", "covered"
    found |= zip(titles, our_totals(model, case.truth, everything), strict=True)
    groups = groups_of(case.X)
    told = list(filter(None, (our_totals(model, case.truth, groups == g) for g in set(groups))))
    found["groups covered"] = np.mean([figures[2] for figures in told]) if told else None
    if labeling != "100 at random":
        return found
    truth = np.bincount(case.truth) / len(case.truth)
    given = np.equal.outer(case.truth[case.known], range(len(truth))).T
    counted = [list(vars(proportion_interval(hits)).values()) for hits in given]
    for peer, intervals in (("labels", counted), ("ppi", by_ppi(model, case))):
        found |= zip((f"{peer}: {t}" for t in titles), judged(intervals, truth), strict=True)
    filled = np.bincount(model.transduction_, minlength=len(truth)) / len(case.truth)
    return found | {"filled: error": 100 * np.abs(filled - truth).mean()}


def mean_of_numbers(folder, name, seed):
    case = draw(folder, name, seed, numeric=True)
    model = AutoRegressor(n_jobs=1).fit(case.X, case.y)
    mean = TableSample.of(model).totals(np.ones(len(case.truth), dtype=bool))["mean"]
    truth, spread, given = case.truth.mean(), case.truth.std(), case.truth[case.known]
    return {
        "table": name,
        "error, % of spread": 100 * abs(mean.estimate - truth) / spread,
        "labels: error": 100 * abs(given.mean() - truth) / spread,
        "covered": 100.0 * (mean.low <= truth <= mean.high),
    }


def without(row, names, is_text):
    """A row whose text lacks some words, or whose cells are missing in some columns."""
    if not is_text:
        return row | dict.fromkeys(names)
    text = row["text"].casefold()
    for word in names:
        pattern = pl.escape_regex(word)
        is_spaced = word[0].isalnum() and not is_unspaced(word)
        text = pl.Series([text]).str.replace_all(rf"\b{pattern}\b" if is_spaced else pattern, " ")[
            0
        ]
    return {"text": text}


def faithfulness(folder, name):
    case, rng, is_text = draw(folder, name, 0), np.random.default_rng(0), name in TEXTS
    model = AutoClassifier(n_jobs=1).fit(case.X, case.y)
    reasons = Reasons.of(model.model_, case.X, None, n_jobs=1)
    rows = case.X.filter(~case.known).head(N_EXPLAINED)
    before = model.predict_proba(rows)
    codes, parts = before.argmax(axis=1), [*reasons.parts.columns, *reasons.parts.words]
    versions = {"named": [], "others": []}
    for row, heavy in zip(rows.to_dicts(), reasons.heaviest(rows, before, codes), strict=True):
        named = [parts[part] for part in heavy]
        own = filter(is_readable, terms(row["text"])) if is_text else reasons.parts.columns
        others = rng.permutation(sorted(set(own) - set(named)))[: len(named)].tolist()
        versions["named"].append(without(row, named, is_text))
        versions["others"].append(without(row, others, is_text))
    drops = {}
    for title, changed in versions.items():
        after = model.predict_proba(pl.DataFrame(changed, schema=rows.schema))
        drops[title] = 100 * (before - after)[np.arange(len(rows)), codes].mean()
    return {"table": name} | drops


def added_time(folder, name):
    case = draw(folder, name, 0)
    table = case.X.with_columns(label=pl.Series(case.y, nan_to_null=True))
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        table.write_csv(path := Path(scratch, "table.csv"))
        for title, flags in (("seconds", []), ("with --why", ["--why"])):
            command = [sys.executable, "-m", "fewlabel", "fill", path, "--label=label", "--json"]
            start = time.perf_counter()
            subprocess.run([*command, "--jobs=1", *flags], check=True, capture_output=True)
            seconds[title] = time.perf_counter() - start
    return {"table": name} | seconds


def main():
    labelings = ["100 at random", "140 asked", "ten a class"]
    options = arguments(__doc__, [*labelings, "numbers", "why", "time"])
    data, seeds = options.data, range(options.draws)
    for labeling in filter(options.parts.__contains__, labelings):
        cases = [(data, name, seed, labeling) for name in TABLES + MORE + TEXTS for seed in seeds]
        show(f"Totals, {labeling}", by_group(run(totals, cases, options.jobs)), 2)
    if "numbers" in options.parts:
        cases = [(data, name, seed) for name in NUMERIC for seed in range(10 * options.draws)]
        show("The mean", means(run(mean_of_numbers, cases, options.jobs)))
    if "why" in options.parts:
        drops = run(faithfulness, [(data, name) for name in EXPLAINED], options.jobs)
        show("The drop in probability, in points", with_mean(drops))
    if "time" in options.parts:
        times = pl.DataFrame([added_time(data, name) for name in EXPLAINED])
        show(
            "fill", with_mean(times).with_columns(ratio=pl.col("with --why") / pl.col("seconds")), 2
        )


if __name__ == "__main__":
    main()
