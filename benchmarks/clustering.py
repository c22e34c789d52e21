"""The adjusted Rand index of guided clustering, and co-training on two real views."""

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import peers
from benchmarks.protocol import arguments, draw, means, plot, random_pairs, run, show
from fewlabel import CoTrainingClassifier, LabeledOnly
from fewlabel.evaluation.clusterers import CLUSTERERS, choose_clusterer
from fewlabel.preparation.prepared import Preparation, Prepared

TABLES = ["pendigits", "optdigits", "segment", "dry_bean", "mfeat"]
PAIRS = (0, 100, 300, 1_000, 3_000)


def coordinates(table):
    prepared = Prepared.of(table, Preparation())
    return prepared.views[prepared.coordinates(n_classes=0)]


def cluster(folder, name, seed):
    """Every method on the coordinates that `fewlabel cluster` uses. Labeled rows are not scored."""
    case = draw(folder, name, seed, n_rows=2_000)
    X, k = coordinates(case.X), case.truth.max() + 1

    def score(labels):
        return adjusted_rand_score(case.truth[~case.known], labels[~case.known])

    plain = KMeans(k, n_init=10, random_state=0)
    found = {
        "table": name,
        "k-means": score(plain.fit_predict(X)),
        "k-means, standardized": score(plain.fit_predict(peers.features(case.X))),
    }
    for method, kind in CLUSTERERS.items():
        found[method] = score(kind(k).fit_predict(X, case.y))
        for n in PAIRS:
            found[f"{method}/{n}"] = score(
                kind(k).fit_predict(X, None, *random_pairs(case.truth, n, seed))
            )
    chosen, _ = choose_clusterer(X, np.where(case.known, case.truth, None), k, 0)
    return found | {"auto": found[chosen]}


def co_train(folder, seed):
    case = draw(folder, "mfeat", seed, 20)
    views = [
        [name for name in case.X.columns if name.startswith(view)] for view in ("fou_", "kar_")
    ]
    model = CoTrainingClassifier(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), views
    )
    errors = [
        case.error(m.fit(case.X, case.y).predict(case.X)) for m in (model, LabeledOnly(model))
    ]
    return dict(zip(["co-training", "labels only"], errors, strict=True))


def main():
    options = arguments(__doc__, ["clusters", "co-training"])
    if "co-training" in options.parts:
        results = run(
            co_train, [(options.data, seed) for seed in range(options.draws)], options.jobs
        )
        show("Error on mfeat with 20 labels", results.mean())
    if "clusters" in options.parts:
        cases = [(options.data, name, seed) for name in TABLES for seed in range(options.draws)]
        table = means(run(cluster, cases, options.jobs))
        labeled = table.drop(pl.col("^.*/.*$")).transpose(
            include_header=True, header_name="method", column_names="table"
        )
        show("With 100 labels", labeled.with_columns(mean=pl.mean_horizontal(*TABLES)), digits=2)
        curves = {m: {f"{n:,}": table[f"{m}/{n}"].mean() for n in PAIRS} for m in CLUSTERERS}
        rows = pl.DataFrame([{"method": method} | curve for method, curve in curves.items()])
        show("By the number of random pairs, mean over the tables", rows, digits=2)
        plot("clustering_curve", curves, "Random pairs", "Adjusted Rand index")


if __name__ == "__main__":
    main()
