"""The time and memory of every public estimator's `fit` and `predict`, beside a peer's."""

import time
import tracemalloc
import warnings

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import all_estimators, get_tags
from threadpoolctl import threadpool_limits

import fewlabel
from benchmarks.shapes import MATRICES, matrix

SIZES = 500, 5_000
NAMESAKES = dict(all_estimators())
NEAREST = {
    **dict.fromkeys(["COPKMeans", "PCKMeans", "MPCKMeans", "SeededKMeans"], "KMeans"),
    "ConstrainedAgglomerative": "AgglomerativeClustering",
    "ConstrainedSpectral": "SpectralClustering",
    "CoForestClassifier": "RandomForestClassifier",
    "LabeledOnly": "LogisticRegression",
    "PoissonLearning": "LabelSpreading",
    "TransductiveSVC": "LinearSVC",
}
"""The peer of an estimator that has no namesake, where scikit-learn does a like job."""
_LONG_ENOUGH = 0.1  # seconds, up to which work is repeated


def options_for(name, n_classes):
    """What both sides need to do the same work."""
    if name == "StackingClassifier":
        return {
            "estimators": [("a", LogisticRegression()), ("b", DecisionTreeClassifier(max_depth=4))]
        }
    if name == "StackingRegressor":
        return {"estimators": [("a", Ridge()), ("b", DecisionTreeRegressor(max_depth=4))]}
    if name.startswith(("SelfTraining", "Fixed", "Tuned", "Calibrated")):
        return {"estimator": LogisticRegression()}
    if name.startswith(("LabelPropagation", "LabelSpreading", "Poisson")):
        return {"kernel": "knn", "n_neighbors": 10}
    if name.startswith(("RandomForest", "CoForest", "AdaBoost")):
        return {"n_estimators": 10, "random_state": 0}
    if name.endswith("KMeans"):
        return {"n_clusters": n_classes, "n_init": 4, "random_state": 0}
    if name == "QuadraticDiscriminantAnalysis":
        return {"shrinkage": 0.1, "solver": "eigen"}
    return {"n_clusters": n_classes} if name.startswith("Constrained") else {}


def seconds(work):
    """The least of a few runs."""
    times = []
    while sum(times) < _LONG_ENOUGH and len(times) < 20:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def timed(estimator, X, y):
    fit = seconds(lambda: estimator.fit(X, y))
    apply = getattr(estimator, "predict", getattr(estimator, "transform", None))
    return fit, apply and seconds(lambda: apply(X))


def peak_megabytes(estimator, X, y):
    """Of what Python and NumPy allocate in a fit."""
    tracemalloc.start()
    estimator.fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def inputs_for(estimator, shape, size, has_blanks):
    X, y, known = matrix(shape, size)
    tags = get_tags(estimator)
    if tags.input_tags.positive_only:
        X = np.abs(X).round()
    if tags.classifier_tags and not tags.classifier_tags.multi_class:
        y = y % 2
    if has_blanks:
        y = np.where(known, y, np.nan if is_regressor(estimator) else -1)
    return X, y


def trial(name, shape):
    """With a few labels, and beside a namesake with all labels."""
    options = options_for(name, MATRICES[shape][2])
    ours = getattr(fewlabel, name)(**options)
    small, large = (timed(clone(ours), *inputs_for(ours, shape, size, True)) for size in SIZES)
    row = {"estimator": name, "shape": shape, "fit, ms": 1e3 * large[0]}
    row["MB"] = peak_megabytes(clone(ours), *inputs_for(ours, shape, SIZES[1], True))
    row |= {"predict, ms": large[1] and 1e3 * large[1], "growth": large[0] / small[0]}
    peer = NEAREST.get(name, name)
    if peer not in NAMESAKES:
        return row
    options |= {"affinity": "nearest_neighbors"} if peer == "SpectralClustering" else {}
    is_clustering = get_tags(ours).estimator_type == "clusterer"
    for title, size in zip(("small", "large"), SIZES, strict=True):
        inputs = inputs_for(ours, shape, size, has_blanks=is_clustering)
        mine, theirs = (timed(e, *inputs) for e in (clone(ours), NAMESAKES[peer](**options)))
        row[f"fit ratio, {title}"] = mine[0] / theirs[0]
        row[f"predict ratio, {title}"] = mine[1] and theirs[1] and mine[1] / theirs[1]
    return row | {"peer": peer}


def every_estimator(names=None):
    kinds = {name: getattr(fewlabel, name) for name in names or fewlabel.__all__}
    names = [n for n, k in kinds.items() if isinstance(k, type) and issubclass(k, BaseEstimator)]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        rows = [trial(name, shape) for name in names for shape in MATRICES]
    return pl.DataFrame(rows, infer_schema_length=None)
