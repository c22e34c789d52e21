"""The default blend beside scikit-learn, and its audits and options."""

import numpy as np
import polars as pl
from sklearn.metrics import balanced_accuracy_score

from benchmarks import peers
from benchmarks.estimates import honesty
from benchmarks.protocol import TABLES, TEXTS, arguments, draw, means, run, show, with_mean
from fewlabel import AutoClassifier
from fewlabel.evaluation.audits import Audited, audit
from fewlabel.metrics import calibration_error
from fewlabel.model.decision import decide


def alarms(model, case):
    table = Audited.of(model, np.arange(len(case.y)))
    raised = {notice.code for notice in [*audit(table, None), *model.notices_]}
    return {f"alarm {code}": float(code in raised) for code in ("leak", "duplicates", "shift")}


def classify(folder, name, seed, n_labels):
    case = draw(folder, name, seed, n_labels)
    model = AutoClassifier(n_jobs=1).fit(case.X, case.y)
    rivals = {f"peer {n}": e for n, e in peers.classifier_errors(case, name in TEXTS).items()}
    return {"table": name} | honesty(model, case) | rivals | alarms(model, case)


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
    table = beside_best_peer(results).select("table", "error", "its error", "best peer")
    table = with_mean(table)
    show(f"{n_labels} labels, {options.draws} draws", table)
    print(f"Ratio of mean errors: {table['error'][-1] / table['its error'][-1]:.3f}")
    print(f"Worst table: {(table['error'] - table['its error']).max():+.1f} points")
    counts = results.select(pl.col("^alarm .*$")).sum().row(0, named=True)
    print(f"Of {len(results)} runs:", ", ".join(f"{key}: {n:.0f}" for key, n in counts.items()))


def balanced(folder, name, seed):
    case = draw(folder, name, seed, 300)
    model, blank = AutoClassifier(n_jobs=1).fit(case.X, case.y), ~case.known
    found = {"table": name}
    for rule, costs in (("default", None), ("--balanced", model.decision_costs(True))):
        codes, confidence = decide(model.label_distributions_[blank], costs)
        found[f"balanced accuracy, {rule}"] = 100 * balanced_accuracy_score(
            case.truth[blank], codes
        )
        found[f"calibration, {rule}"] = 100 * calibration_error(
            codes == case.truth[blank], confidence
        )
    return found


def main():
    options = arguments(__doc__, ["20", "500", "balanced"])

    def each(trial, names):
        return run(
            trial,
            [(options.data, n, seed) for n in names for seed in range(options.draws)],
            options.jobs,
        )

    for part in options.parts:
        if part.isdigit():
            versus_peers(options, TABLES, int(part))
        elif part == "balanced":
            show("A rare class, 300 labels", means(each(balanced, ["mammography"])))


if __name__ == "__main__":
    main()
