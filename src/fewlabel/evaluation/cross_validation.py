"""Cross-validation that is right with blanks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import stdtrit
from sklearn import model_selection
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import check_scoring

from fewlabel.core import Array, Data, blank_aware, is_missing, read_labels, read_targets, take_rows
from fewlabel.core.base import blank_marker
from fewlabel.folds import labeled_folds, tested_rows
from fewlabel.metrics import Interval, proportion_interval
from fewlabel.metrics.intervals import CROSS_VALIDATED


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
    if y is None or np.ndim(np.asarray(y, dtype=object)) > 1:  # nothing that could be blank
        options |= {"groups": groups, "scoring": scoring, "cv": cv}
        return dict(model_selection.cross_validate(estimator, X, y, **options))
    missing_label = blank_marker(estimator)
    if is_classifier(estimator):
        y = read_labels(y, missing_label).settled()
        y = y if any(isinstance(label, str) for label in y) else y.astype(float)  # for the scorers
    else:
        y = read_targets(y, missing_label)
    folds = labeled_folds(5 if cv is None else cv, X, y, groups)
    scores: dict[str, Any] = model_selection.cross_validate(
        blank_aware(estimator),
        X,
        y,
        scoring=_skipping_blanks(estimator, scoring),
        cv=folds,
        **options,
    )
    sizes, n = np.array([len(test) for _, test in folds]), len(np.unique(tested_rows(folds)))
    for key in [key for key in scores if key.startswith("test_")]:
        plain = key == "test_score" and scoring in (None, "accuracy") and is_classifier(estimator)
        if (plain or key == "test_accuracy") and np.isfinite(scores[key]).all():
            # Folds that all score 100% do not vary, but they prove only so much.
            interval = proportion_interval(
                np.full(n, np.average(scores[key], weights=sizes)), None, CROSS_VALIDATED
            )
        else:
            interval = _corrected_interval(scores[key], sizes.mean() / max(n - sizes.mean(), 1))
        scores[f"{key}_low"] = np.full(len(folds), interval.low)
        scores[f"{key}_high"] = np.full(len(folds), interval.high)
    return scores


def _skipping_blanks(estimator: BaseEstimator, scoring: Any) -> Callable[..., Any]:
    """A scorer that can be given training rows too, for ``return_train_score``."""
    scorer = check_scoring(estimator, scoring)

    def score(fitted: BaseEstimator, X: Data, y: Array) -> Any:
        known = ~is_missing(y)
        return scorer(fitted, take_rows(X, known), y[known])

    return score


def _corrected_interval(scores: Array, test_to_train: float) -> Interval:
    """Student's interval, widened for overlapping training sets (Nadeau and Bengio, 2003)."""
    k, mean = len(scores), float(scores.mean())
    margin = (
        stdtrit(k - 1, 0.975) * scores.std(ddof=1) * np.sqrt(1 / k + test_to_train)
        if k > 1
        else np.inf
    )
    return Interval(mean, float(mean - margin), float(mean + margin))
