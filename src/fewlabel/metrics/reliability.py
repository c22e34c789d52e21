"""Whether probabilities mean what they say."""

from dataclasses import dataclass

import numpy as np

from fewlabel.core import Array, Data, Labels
from fewlabel.core.blanks import read_labels, read_labels_among
from fewlabel.errors import InputError, unknown
from fewlabel.messages import N_, Message
from fewlabel.metrics.intervals import Interval, proportion_interval


@dataclass(frozen=True)
class Reliability:
    """A calibration curve and its scores.

    Attributes
    ----------
    predicted : array of shape (n_bins,)
        The mean probability in each bin that has rows.
    observed : list of Interval
        How often those rows were right, or positive.
    counts : array of shape (n_bins,)
    calibration_error : float
        The mean gap between the two, over rows.
    brier_score, log_loss : float
        As in scikit-learn, over all classes.
    """

    predicted: Array
    observed: list[Interval]
    counts: Array
    calibration_error: float
    brier_score: float
    log_loss: float


def bin_rows(probabilities: Array, n_bins: int, strategy: str) -> list[Array]:
    """The rows of each bin that has any. Equal probabilities always share a bin."""
    if strategy not in ("uniform", "quantile"):
        raise unknown(N_("strategy"), strategy, ("uniform", "quantile"))
    edges = np.linspace(0, 1, n_bins + 1)
    edges = np.quantile(probabilities, edges) if strategy == "quantile" else edges
    bins = np.searchsorted(edges[1:-1], probabilities)
    return [np.flatnonzero(bins == number) for number in np.unique(bins)]


def calibration_error(
    hits: Array, probabilities: Array, n_bins: int = 10, strategy: str = "quantile"
) -> float:
    """The mean gap between probability and frequency, within bins."""
    gaps = hits - probabilities
    gap_of_bin = [gaps[rows].sum() for rows in bin_rows(probabilities, n_bins, strategy)]
    return float(sum(map(abs, gap_of_bin)) / len(hits))


def reliability(
    y_true: Data,
    y_prob: Data,
    *,
    classes: Data = None,
    label: object = None,
    n_bins: int = 10,
    strategy: str = "quantile",
    missing_label: object = "auto",
) -> Reliability:
    """Measure calibration on the rows that have a label.

    Parameters
    ----------
    y_true : array of shape (n_rows,), with blanks
    y_prob : array of shape (n_rows, n_classes), or (n_rows,) for the second of two classes
    classes : array, default=None
        The class of each column. None means the sorted labels of ``y_true``.
    label : object, default=None
        The curve is for this class against the rest. None gives the top-label curve (is the most
        probable class right as often as it claims?), or the second class's for 1-D ``y_prob``.
    n_bins : int, default=10
    strategy : {"quantile", "uniform"}, default="quantile"

    Examples
    --------
    >>> result = reliability(["a", "a", "b", None], [[0.9, 0.1]] * 4)
    >>> round(result.calibration_error, 3)  # says 90%, is right two times in three
    0.233
    """
    labels: Labels = (
        read_labels(y_true, missing_label)
        if classes is None
        else read_labels_among(y_true, np.asarray(classes), missing_label)
    )
    probabilities = np.asarray(y_prob, dtype=float)
    if probabilities.ndim == 1:
        probabilities = np.column_stack([1 - probabilities, probabilities])
        label = labels.classes[-1] if label is None else label
    if probabilities.shape != (len(labels.codes), len(labels.classes)):
        raise InputError(Message("bad_probability_shape"))
    probabilities, codes = probabilities[labels.known], labels.codes[labels.known]
    if not len(codes) or not (np.abs(probabilities - 0.5) <= 0.5).all():
        raise InputError(Message("bad_probabilities"))
    if label is None:
        claimed, hits = probabilities.max(axis=1), probabilities.argmax(axis=1) == codes
    elif label in (names := labels.classes.tolist()):
        claimed, hits = probabilities[:, names.index(label)], codes == names.index(label)
    else:
        raise unknown(N_("class"), str(label), map(str, names))
    bins, columns = bin_rows(claimed, n_bins, strategy), np.arange(len(labels.classes))
    from sklearn.metrics import brier_score_loss, log_loss  # `predict` needs only intervals

    return Reliability(
        predicted=np.array([claimed[rows].mean() for rows in bins]),
        observed=[proportion_interval(hits[rows]) for rows in bins],
        counts=np.array([len(rows) for rows in bins]),
        calibration_error=calibration_error(hits, claimed, n_bins, strategy),
        brier_score=float(brier_score_loss(codes, probabilities, labels=columns)),
        log_loss=float(log_loss(codes, probabilities, labels=columns)),
    )
