"""One piece of work in a process of its own: `python timed.py NAME ARGUMENT...` prints JSON.

A peer may run this in its own environment, so each function imports what it needs, before the
clock starts.
"""

import json
import sys
import time

import numpy as np


def _clocked(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def graph(method, path):
    with np.load(path) as data:
        X, y, truth = data["X"], data["y"], data["truth"]
    if method.startswith("graphlearning"):
        import graphlearning

        priors = np.bincount(truth) / len(truth) if "priors" in method else None

        def work():
            model = graphlearning.ssl.poisson(
                graphlearning.weightmatrix.knn(X, 10), class_priors=priors
            )
            return model.fit_predict(np.flatnonzero(y >= 0), y[y >= 0])
    else:
        if method == "scikit-learn":
            from sklearn.semi_supervised import LabelSpreading

            model = LabelSpreading("knn", n_neighbors=10, alpha=0.9, n_jobs=-1)
        else:
            import fewlabel

            model = getattr(fewlabel, method)(n_jobs=-1)

        def work():
            return model.fit(X, y).transduction_

    seconds, predicted = _clocked(work)
    return {"seconds": seconds, "accuracy": 100 * np.mean((predicted == truth)[y < 0])}


def autogluon(path, scratch):
    import pandas as pd
    from autogluon.tabular import TabularPredictor

    table = pd.read_csv(path)
    known = table["label"].notna()
    predictor = TabularPredictor("label", path=scratch, verbosity=0).fit(table[known])
    return {"predicted": predictor.predict_proba(table[~known]).idxmax(axis=1).tolist()}


def sparse_text(method, path):
    from scipy import sparse

    import fewlabel

    X = sparse.load_npz(path)
    y = np.where(np.arange(X.shape[0]) < 100, np.arange(X.shape[0]) % 2, -1)
    model = getattr(fewlabel, method)()
    return {"seconds": _clocked(lambda: model.fit(X, y))[0], "steps": model.n_iter_}


def cluster(library, method, path):
    from sklearn.metrics import adjusted_rand_score

    with np.load(path) as data:
        X, y, truth, must, cannot = (data[key] for key in ("X", "y", "truth", "must", "cannot"))
    k = truth.max() + 1
    if library == "scikit-learn":
        from sklearn.cluster import KMeans

        model, guides = KMeans(k, n_init=4, random_state=0), {}
    elif library == "peer":
        from active_semi_clustering.semi_supervised import labeled_data, pairwise_constraints

        np.random.seed(0)  # noqa: NPY002, as it has no seed of its own
        model = getattr(labeled_data if "Seeded" in method else pairwise_constraints, method)(k)
        pairs = {"ml": list(map(tuple, must)), "cl": list(map(tuple, cannot))}
        guides = {"y": y} if "Seeded" in method else pairs
    else:
        import fewlabel

        model = getattr(fewlabel, method)(k)
        guides = {"y": y} if "Seeded" in method else {"must_link": must, "cannot_link": cannot}
    try:
        seconds, _ = _clocked(lambda: model.fit(X, **guides))
    except Exception as error:
        return {"failed": type(error).__name__}
    return {"seconds": seconds, "ARI": adjusted_rand_score(truth, model.labels_)}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
