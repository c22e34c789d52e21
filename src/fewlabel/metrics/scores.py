"""scikit-learn's metrics for a set of predictions, with intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn import metrics

from fewlabel.core import Array
from fewlabel.metrics import Interval, bootstrap_interval, proportion_interval, rmse_interval


@dataclass(frozen=True)
class ClassScore:
    """One class against the rest. A score is None where too few rows could measure it."""

    name: str
    support: int
    recall: Interval | None
    precision: Interval | None
    f1: float
    roc_auc: float | None
    average_precision: float | None


@dataclass(frozen=True)
class ClassScores:
    """``commonest_accuracy`` is what always guessing ``commonest_class`` would score."""

    accuracy: Interval
    balanced_accuracy: Interval
    macro_f1: Interval
    commonest_class: str
    commonest_accuracy: Interval
    per_class: list[ClassScore]
    confusion: list[list[int]]

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        truth: Array,
        predicted: Array,
        probabilities: Array | None = None,
        weights: Array | None = None,
        inflation: float = 1.0,
        fewest: int = 1,
    ) -> Self:
        """Score class codes. ``inflation`` widens the intervals of cross-validated predictions.

        A class's recall or precision is given only from the ``fewest`` rows on.
        """
        codes, present = np.arange(len(names)), np.unique(truth)
        base = np.ones(len(truth)) if weights is None else weights
        hits = predicted == truth

        def share(rows: Array) -> Interval | None:
            if rows.sum() < fewest:
                return None
            return proportion_interval(hits[rows], base[rows], inflation)

        def ranking(metric: Callable[..., float], code: int) -> float | None:
            if probabilities is None or code not in present or len(present) < 2:
                return None
            return float(metric(truth == code, probabilities[:, code], sample_weight=base))

        f1 = metrics.f1_score(
            truth, predicted, labels=codes, average=None, sample_weight=base, zero_division=0
        )
        commonest = int(np.bincount(truth, base).argmax())
        return cls(
            accuracy=proportion_interval(hits, base, inflation),
            # A class's recall counts alike whatever its size: accuracy, with rows weighed so.
            balanced_accuracy=proportion_interval(
                hits, base / np.bincount(truth, base)[truth], inflation
            ),
            macro_f1=_macro_f1(truth, predicted, base, inflation),
            commonest_class=names[commonest],
            commonest_accuracy=proportion_interval(truth == commonest, base, inflation),
            per_class=[
                ClassScore(
                    name,
                    int((truth == code).sum()),
                    share(truth == code),
                    share(predicted == code),
                    float(f1[code]),
                    ranking(metrics.roc_auc_score, code),
                    ranking(metrics.average_precision_score, code),
                )
                for code, name in enumerate(names)
            ],
            confusion=metrics.confusion_matrix(truth, predicted, labels=codes).tolist(),
        )


@dataclass(frozen=True)
class NumberScores:
    """``mean_rmse`` is what always guessing the mean would score."""

    rmse: Interval
    mse: Interval
    mae: Interval
    r2: Interval
    mean_rmse: Interval

    @classmethod
    def of(
        cls, truth: Array, predicted: Array, weights: Array | None = None, inflation: float = 1.0
    ) -> Self:
        base = np.ones(len(truth)) if weights is None else weights
        mean, errors = np.average(truth, weights=base), predicted - truth
        # The worst row that could turn up is a typical one with the largest error yet. The best is
        # the most unusual one, without any error.
        sizes = np.abs(np.r_[errors, np.abs(errors).max(), 0])
        deviations = np.r_[truth - mean, 0, np.abs(truth - mean).max()]

        def mae(weights: Array) -> float:
            return float(weights @ sizes / weights.sum())

        def r2(weights: Array) -> float:
            residual = weights @ sizes**2
            total = weights @ (deviations - weights @ deviations / weights.sum()) ** 2
            return float(1 - residual / total) if np.ptp(truth) else float(residual == 0)

        rmse = rmse_interval(errors, inflation, weights)
        return cls(
            rmse=rmse,
            mse=squared(rmse),
            mae=bootstrap_interval(mae, base, inflation),
            r2=bootstrap_interval(r2, base, inflation),
            mean_rmse=rmse_interval(truth - mean, weights=weights),
        )


def squared(rmse: Interval) -> Interval:
    return Interval(rmse.estimate**2, rmse.low**2, rmse.high**2)


def _macro_f1(truth: Array, predicted: Array, weights: Array, inflation: float) -> Interval:
    """The mean F1 of the classes that some row has."""
    present, counts = np.unique(truth, return_counts=True)
    # The worst row that could turn up is of the rarest class, and is taken for the next rarest.
    rarest, next_rarest, *_ = [*present[np.argsort(counts, kind="stable")], present.max() + 1]
    truth, predicted = np.r_[truth, rarest, rarest], np.r_[predicted, next_rarest, rarest]
    hits = predicted == truth

    def score(weights: Array) -> float:
        def total(codes: Array, weights: Array) -> Array:
            return np.bincount(codes, weights, present.max() + 1).take(present)

        found = total(truth, weights * hits)
        return float(np.mean(2 * found / (total(truth, weights) + total(predicted, weights))))

    return bootstrap_interval(score, weights, inflation)
