"""Accuracy, calibration and honesty of the default blend, beside scikit-learn."""

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from benchmarks import peers
from benchmarks.protocol import NUMERIC, TABLES, TEXTS, arguments, draw, means, run, show, with_mean
from fewlabel import AutoClassifier, AutoRegressor
from fewlabel.evaluation import find_threshold
from fewlabel.evaluation.audits import Audited, audit
from fewlabel.evaluation.predictions import decide
from fewlabel.features.embeddings import Embedding
from fewlabel.metrics import calibration_error

IMBALANCED = ["adult", "bank_marketing", "telco_churn", "german_credit", "phoneme", "dry_bean"]
PROMISES = (0.8, 0.9, 0.95)
ENCODER = "Xenova/all-MiniLM-L6-v2"


def honesty(model, case):
    """What a fitted model claimed, against the hidden labels; all in percent."""
    blank = ~case.known
    codes, confidence = decide(model.label_distributions_[blank])
    hits, claim = codes == case.truth[blank], model.accuracy_
    return {
        "error": 100 * (1 - hits.mean()),
        "calibration": 100 * calibration_error(hits, confidence),
        "covered": claim and 100.0 * (claim.low <= hits.mean() <= claim.high),
        "width": claim and 100 * (claim.high - claim.low),
        "bias": claim and 100 * (claim.estimate - hits.mean()),
    }


def promises(model, case):
    """For each accuracy asked for: whether it was promised, and whether that was broken."""
    held, found = model.held_out_, {}
    (guesses, sureness), (codes, confidence) = map(
        decide, (held.predicted, model.label_distributions_)
    )
    for wanted in PROMISES:
        least = find_threshold(sureness, guesses == held.truth, wanted, held.weights).confidence
        accepted = ~case.known & (confidence >= (least or np.inf))
        broken = accepted.any() and (codes == case.truth)[accepted].mean() < wanted
        found |= {f"made {wanted}": float(accepted.any()), f"broken {wanted}": float(broken)}
    return found


def alarms(model, case):
    table = Audited.of(model, np.arange(len(case.y)))
    raised = {notice.code for notice in [*audit(table, None), *model.notices_]}
    return {f"alarm {code}": float(code in raised) for code in ("leak", "duplicates", "shift")}


def classify(folder, name, seed, n_labels):
    case = draw(folder, name, seed, n_labels)
    model = AutoClassifier(n_jobs=1).fit(case.X, case.y)
    rivals = {f"peer {n}": e for n, e in peers.classifier_errors(case, name in TEXTS).items()}
    return (
        {"table": name}
        | honesty(model, case)
        | rivals
        | promises(model, case)
        | alarms(model, case)
    )


def beside_best_peer(results):
    """Each table's means, with the peer that was best on it in hindsight."""
    table = means(results)
    rivals = table.select(pl.col("^peer .*$"))
    best = [rivals.columns[n].removeprefix("peer ") for n in rivals.to_numpy().argmin(axis=1)]
    return table.with_columns(
        pl.Series("best peer", best), rivals.min_horizontal().alias("its error")
    )


def versus_peers(options, names, n_labels):
    cases = [
        (options.data, name, seed, n_labels) for name in names for seed in range(options.draws)
    ]
    results = run(classify, cases, options.jobs)
    table = beside_best_peer(results).select(
        "table", "error", "its error", "best peer", "calibration", "covered", "width", "bias"
    )
    table = with_mean(table)
    show(f"{n_labels} labels, {options.draws} draws", table)
    print(f"Ratio of mean errors: {table['error'][-1] / table['its error'][-1]:.3f}")
    print(f"Worst table: {(table['error'] - table['its error']).max():+.1f} points")
    counts = results.select(pl.col("^(made|broken|alarm) .*$")).sum().row(0, named=True)
    print(f"Of {len(results)} runs:", ", ".join(f"{key}: {n:.0f}" for key, n in counts.items()))


def by_class(folder, name, seed):
    case = draw(folder, name, seed, per_class=10)
    alone = AutoClassifier(n_jobs=1).fit(case.X.filter(case.known), case.truth[case.known])
    found = honesty(AutoClassifier(n_jobs=1).fit(case.X, case.y), case)
    return {"table": name, "labels only": case.error(alone.predict(case.X))} | found


def balanced(folder, name, seed):
    case = draw(folder, name, seed, 300)
    model, blank = AutoClassifier(n_jobs=1).fit(case.X, case.y), ~case.known
    found = {"table": name}
    for rule, shares in (("default", None), ("--balanced", model.class_prior_)):
        codes, confidence = decide(model.label_distributions_[blank], shares)
        found[f"balanced accuracy, {rule}"] = 100 * balanced_accuracy_score(
            case.truth[blank], codes
        )
        found[f"calibration, {rule}"] = 100 * calibration_error(
            codes == case.truth[blank], confidence
        )
    return found


def embedded(folder, name, seed):
    case = draw(folder, name, seed, 385, n_rows=5_000)
    model = AutoClassifier(embed=ENCODER, n_jobs=1).fit(case.X, case.y)
    found = {"table": name} | honesty(model, case)
    views = {
        "embeddings": Embedding(ENCODER, tuple(case.X.columns))(case.X),
        "TF-IDF": peers.tfidf(case.X.to_series()),
    }
    for view, X in views.items():
        peer = LogisticRegression(C=100, max_iter=1000).fit(X[case.known], case.truth[case.known])
        found[f"logistic on {view}"] = case.error(peer.predict(X))
    return found


def regress(folder, name, seed):
    case = draw(folder, name, seed, numeric=True)
    model, blank = AutoRegressor(n_jobs=1).fit(case.X, case.y), ~case.known
    errors = (model.transduction_ - case.truth)[blank]
    rmse = np.sqrt(np.mean(errors**2))
    return {
        "table": name,
        "RMSE": rmse,
        "90% intervals cover": 100 * np.mean(np.abs(errors) <= model.margin_),
        "RMSE covered": 100.0 * (model.rmse_.low <= rmse <= model.rmse_.high),
    } | {f"peer {n}": e for n, e in peers.regressor_errors(case).items()}


def main():
    options = arguments(
        __doc__, ["100", "20", "500", "by-class", "text", "embed", "balanced", "numbers"]
    )

    def each(trial, names):
        return run(
            trial,
            [(options.data, n, seed) for n in names for seed in range(options.draws)],
            options.jobs,
        )

    for part in options.parts:
        if part.isdigit():
            versus_peers(options, TABLES, int(part))
        elif part == "text":
            versus_peers(options, TEXTS, 100)
        elif part == "by-class":
            show("Ten labels of each class", with_mean(means(each(by_class, IMBALANCED))))
        elif part == "embed":
            show("Embeddings, 385 labels", means(each(embedded, ["banking77"])))
        elif part == "balanced":
            show("A rare class, 300 labels", means(each(balanced, ["mammography"])))
        else:
            table = beside_best_peer(each(regress, NUMERIC)).drop(pl.col("^peer .*$"))
            table = table.with_columns(ratio=pl.col("RMSE") / pl.col("its error"))
            show("Numbers, 100 labels", table, digits=2)
            print(f"Mean ratio: {table['ratio'].mean():.3f}")


if __name__ == "__main__":
    main()
