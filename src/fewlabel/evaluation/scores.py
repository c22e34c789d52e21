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
    """One class against the rest. A score is None where no row could measure it."""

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
    ) -> Self:
        """Score class codes. ``inflation`` widens the intervals of cross-validated predictions."""
        codes, present = np.arange(len(names)), np.unique(truth)
        base = np.ones(len(truth)) if weights is None else weights
        hits = predicted == truth

        def share(rows: Array) -> Interval | None:
            return proportion_interval(hits[rows], base[rows], inflation) if rows.any() else None

        def ranking(metric: Callable[..., float], code: int) -> float | None:
            if probabilities is None or code not in present or len(present) < 2:
                return None
            return float(metric(truth == code, probabilities[:, code], sample_weight=base))

        def totals(of: Array, w: Array) -> Array:
            return np.bincount(of, w * base, len(names)).take(present)

        f1 = metrics.f1_score(
            truth, predicted, labels=codes, average=None, sample_weight=base, zero_division=0
        )
        commonest = int(np.bincount(truth, base).argmax())
        return cls(
            accuracy=proportion_interval(hits, base, inflation),
            # A class's recall counts alike whatever its size: accuracy, with rows weighed so.
            balanced_accuracy=proportion_interval(hits, 1 / np.bincount(truth)[truth], inflation),
            macro_f1=bootstrap_interval(
                lambda w: np.mean(
                    2 * totals(truth, w * hits) / (totals(truth, w) + totals(predicted, w))
                ),
                len(truth),
                inflation,
            ),
            commonest_class=names[commonest],
            commonest_accuracy=proportion_interval(truth == commonest, base),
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
    def of(cls, truth: Array, predicted: Array, inflation: float = 1.0) -> Self:
        def interval(metric: Callable[..., float]) -> Interval:
            return bootstrap_interval(
                lambda w: metric(truth, predicted, sample_weight=w), len(truth), inflation
            )

        rmse = rmse_interval(predicted - truth, inflation)
        return cls(
            rmse=rmse,
            mse=Interval(rmse.estimate**2, rmse.low**2, rmse.high**2),
            mae=interval(metrics.mean_absolute_error),
            r2=interval(metrics.r2_score),
            mean_rmse=rmse_interval(truth - truth.mean()),
        )
