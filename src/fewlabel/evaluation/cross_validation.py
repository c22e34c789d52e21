"""Cross-validation that is right with blanks."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from scipy.special import stdtrit
from sklearn import model_selection
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.metrics import check_scoring
from sklearn.utils import check_random_state, get_tags

from fewlabel.core import (
    Array,
    Data,
    Seed,
    blank_aware,
    is_missing,
    read_labels,
    read_targets,
    take_rows,
)
from fewlabel.core.base import blank_marker
from fewlabel.core.blanks import has_one_output
from fewlabel.errors import InputError
from fewlabel.evaluation.scoring import Scorer
from fewlabel.folds import Fold, labeled_folds, tested_rows
from fewlabel.messages import Message
from fewlabel.metrics import Interval, proportion_interval
from fewlabel.metrics.intervals import CV_INFLATION

Params: TypeAlias = Mapping[str, Any] | None


def cross_validate(
    estimator: BaseEstimator,
    X: Data,
    y: Data = None,
    *,
    groups: Data = None,
    scoring: Any = None,
    cv: Any = None,
    **options: Any,
) -> dict[str, Any]:
    """scikit-learn's ``cross_validate`` for a target with blanks, with 95% intervals.

    Only labeled rows are tested, and they are held out whole, so the scores are for new rows. A
    supervised estimator is fitted on the labeled training rows, a semi-supervised one on the blank
    rows too. ``cv`` is wrapped in `LabeledSplit`, and other options are passed on.

    Returns
    -------
    scores : dict of arrays, one entry for each fold
        scikit-learn's keys, and for each ``test_NAME`` also ``test_NAME_low`` and
        ``test_NAME_high``: the interval of the mean score, repeated so that the result is a table.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import LabelSpreading
    >>> X, y = load_iris(return_X_y=True)
    >>> scores = cross_validate(LabelSpreading(), X, np.where(np.arange(150) % 3, -1, y))
    >>> bool(0.7 < scores["test_score_low"][0] < scores["test_score"].mean())
    True
    """
    if not has_one_output(y):
        options |= {"groups": groups, "scoring": scoring, "cv": cv}
        return dict(model_selection.cross_validate(estimator, X, y, **options))
    y = _settled(estimator, y)
    folds, options["params"] = _folds(cv, X, y, groups, options.get("params"))
    scores = _score_folds(estimator, X, y, folds, scoring, **options)
    sizes, n = np.array([len(test) for _, test in folds]), len(np.unique(tested_rows(folds)))
    for key in [key for key in scores if key.startswith("test_")]:
        plain = key == "test_score" and scoring in (None, "accuracy") and is_classifier(estimator)
        if (plain or key == "test_accuracy") and np.isfinite(scores[key]).all():
            # Folds that all score 100% do not vary, but they prove only so much.
            interval = proportion_interval(
                np.full(n, np.average(scores[key], weights=sizes)), None, CV_INFLATION
            )
        else:
            interval = _corrected_interval(scores[key], sizes.mean() / max(n - sizes.mean(), 1))
        scores[f"{key}_low"] = np.full(len(folds), interval.low)
        scores[f"{key}_high"] = np.full(len(folds), interval.high)
    return scores


def cross_val_score(
    estimator: BaseEstimator,
    X: Data,
    y: Data = None,
    *,
    groups: Data = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: Params = None,
    pre_dispatch: int | str = "2*n_jobs",
    error_score: float | str = np.nan,
) -> Array:
    """One score for each fold of `cross_validate`. With no blanks it is scikit-learn's own.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import LabelSpreading
    >>> X, y = load_iris(return_X_y=True)
    >>> cross_val_score(LabelSpreading(), X, np.where(np.arange(150) % 3, -1, y)).shape
    (5,)
    """
    validate = cross_validate if _has_blanks(estimator, y) else model_selection.cross_validate
    scores = validate(
        estimator,
        X,
        y,
        groups=groups,
        scoring={"score": check_scoring(estimator, scoring)},
        cv=cv,
        n_jobs=n_jobs,
        verbose=verbose,
        params=params,
        pre_dispatch=pre_dispatch,
        error_score=error_score,
    )
    return np.asarray(scores["test_score"])


def cross_val_predict(
    estimator: BaseEstimator,
    X: Data,
    y: Data = None,
    *,
    groups: Data = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: Params = None,
    pre_dispatch: int | str = "2*n_jobs",
    method: str = "predict",
) -> Array:
    """For each row, what ``method`` gives from a model that never saw its label.

    The folds are those of `cross_validate`, and the blank rows are dealt out among their models.
    Compare the result with ``y`` only where that has a label. With no blanks it is scikit-learn's.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", None, "a", "b", None, "b"]
    >>> from fewlabel import GaussianNB
    >>> cross_val_predict(GaussianNB(), X, y, cv=2).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """
    running: dict[str, Any] = {"n_jobs": n_jobs, "verbose": verbose, "pre_dispatch": pre_dispatch}
    if not _has_blanks(estimator, y):
        running |= {"groups": groups, "cv": cv, "params": params, "method": method}
        return np.asarray(model_selection.cross_val_predict(estimator, X, y, **running))
    settled = _settled(estimator, y)
    folds, params = _folds(cv, X, settled, groups, params)
    blanks = np.flatnonzero(is_missing(settled))
    if not np.array_equal(np.sort(np.r_[tested_rows(folds), blanks]), np.arange(len(settled))):
        raise InputError(Message("not_a_partition"))
    running |= {"params": params, "return_estimator": True, "error_score": "raise"}
    models = _score_folds(estimator, X, settled, folds, _no_score, **running)["estimator"]
    classes = read_labels(y, blank_marker(estimator)).classes if is_classifier(estimator) else None

    rows, predictions = [], []
    for number, (model, (train, test)) in enumerate(zip(models, folds, strict=True)):
        rows.append(np.r_[test, blanks[number :: len(folds)]])
        X_test = take_rows(X, rows[-1])
        X_test = X_test[:, train] if get_tags(estimator).input_tags.pairwise else X_test
        predictions.append(_in_all_classes(model, X_test, method, classes))
    return np.asarray(np.concatenate(predictions)[np.argsort(np.concatenate(rows))])


def learning_curve(
    estimator: BaseEstimator,
    X: Data,
    y: Data,
    *,
    groups: Data = None,
    train_sizes: Data = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: Any = None,
    scoring: Any = None,
    exploit_incremental_learning: bool = False,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    shuffle: bool = False,
    random_state: Seed = None,
    error_score: float | str = np.nan,
    return_times: bool = False,
    params: Params = None,
) -> tuple[Array, ...]:
    """Training and test scores by the number of labels. With no blanks it is scikit-learn's own.

    The sizes count labels, and a semi-supervised estimator gets all its fold's blank rows at each.
    Every size is fitted afresh, whatever ``exploit_incremental_learning`` says.

    Returns
    -------
    train_sizes, train_scores, test_scores : arrays of shape (n_sizes,) and (n_sizes, n_folds)
        With ``return_times``, also the times of fitting and of scoring.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 3, -1, y)
    >>> sizes, _, scores = learning_curve(GaussianNB(), X, y, train_sizes=[0.8, 1.0])
    >>> sizes.tolist(), scores.shape
    ([32, 40], (2, 5))
    """
    running: dict[str, Any] = {"n_jobs": n_jobs, "verbose": verbose, "pre_dispatch": pre_dispatch}
    running["error_score"] = error_score
    if not _has_blanks(estimator, y):
        curve = model_selection.learning_curve(
            estimator,
            X,
            y,
            groups=groups,
            train_sizes=train_sizes,
            cv=cv,
            scoring=scoring,
            exploit_incremental_learning=exploit_incremental_learning,
            shuffle=shuffle,
            random_state=random_state,
            return_times=return_times,
            params=params,
            **running,
        )
        return tuple(curve)
    y, rng = _settled(estimator, y), check_random_state(random_state)
    folds, params = _folds(cv, X, y, groups, params)
    known = ~is_missing(y)
    labeled = [train[known[train]] for train, _ in folds]
    if shuffle:
        labeled = [rng.permutation(rows) for rows in labeled]
    sizes = _numbers_of_labels(train_sizes, most=min(map(len, labeled)))
    smaller_folds = [
        (np.setdiff1d(train, rows[size:]), test)
        for size in sizes
        for rows, (train, test) in zip(labeled, folds, strict=True)
    ]
    scores = _score_folds(
        estimator, X, y, smaller_folds, scoring, params=params, return_train_score=True, **running
    )
    keys = ["train_score", "test_score", *(["fit_time", "score_time"] if return_times else [])]
    return sizes, *(scores[key].reshape(len(sizes), len(folds)) for key in keys)


def _settled(estimator: BaseEstimator, y: Data) -> Array:
    """The target with NaN for its blanks, of a type that scikit-learn's scorers take."""
    if not is_classifier(estimator):
        return read_targets(y, blank_marker(estimator))
    labels = read_labels(y, blank_marker(estimator))
    return labels.settled() if labels.classes.dtype.kind == "U" else labels.settled().astype(float)


def _has_blanks(estimator: BaseEstimator, y: Data) -> bool:
    is_supervised = is_classifier(estimator) or is_regressor(estimator)
    return is_supervised and has_one_output(y) and bool(is_missing(_settled(estimator, y)).any())


def _folds(cv: Any, X: Data, y: Array, groups: Data, params: Params) -> tuple[list[Fold], Params]:
    """The folds, and the parameters of ``fit``. With metadata routing, those hold the groups."""
    params = dict(params or {})
    return labeled_folds(5 if cv is None else cv, X, y, params.pop("groups", groups)), params


def _score_folds(
    estimator: BaseEstimator, X: Data, y: Array, folds: list[Fold], scoring: Any, **options: Any
) -> dict[str, Any]:
    on_labels = Scorer(scoring, missing_label=None)
    scores = model_selection.cross_validate(
        blank_aware(estimator), X, y, scoring=on_labels, cv=folds, **options
    )
    return dict(scores)


def _no_score(estimator: BaseEstimator, X: Data, y: Array) -> float:
    return 0.0


def _in_all_classes(model: BaseEstimator, X: Data, method: str, classes: Array | None) -> Array:
    """What a fold's model gives, in terms of all the classes, of which it may have lacked some."""
    values = np.asarray(getattr(model, method)(X))
    if classes is None or (method != "predict" and len(model.classes_) == len(classes)):
        return values
    if method == "predict":
        return values.astype(classes.dtype)
    if values.ndim == 1:  # the score of the second of two classes
        values = np.column_stack([-values, values])
    absent = 0.0 if method == "predict_proba" else np.finfo(float).min
    aligned = np.full((len(values), len(classes)), absent)
    aligned[:, np.searchsorted(classes, model.classes_)] = values
    return aligned


def _numbers_of_labels(train_sizes: Data, most: int) -> Array:
    sizes = np.asarray(train_sizes)
    are_shares = sizes.dtype.kind == "f"
    if sizes.min() <= 0 or sizes.max() > (1 if are_shares else most):
        raise InputError(Message("bad_train_sizes", most=most))
    return np.unique((sizes * most).astype(int).clip(1) if are_shares else sizes)


def _corrected_interval(scores: Array, test_to_train: float) -> Interval:
    """Student's interval, widened for overlapping training sets (Nadeau and Bengio, 2003)."""
    k, mean = len(scores), float(scores.mean())
    if k == 1:
        return Interval(mean, -np.inf, np.inf)
    standard_error = scores.std(ddof=1) * np.sqrt(1 / k + test_to_train)
    margin = stdtrit(k - 1, 0.975) * standard_error
    return Interval(mean, float(mean - margin), float(mean + margin))
