"""Class shares: estimating them from a few labels, and holding predictions to them."""

import numpy as np
from scipy.special import softmax

from fewlabel.core.rows import Array, Data
from fewlabel.errors import InputError
from fewlabel.messages import Message

_RESCALINGS = 5  # for each softmax, which costs far more
_OFFSET_TOLERANCE = 1e-3


def looks_chosen_by_class(counts: Array) -> bool:
    """Whether someone labeled so many of each class, so that the counts say nothing of shares."""
    return bool(np.ptp(counts) <= counts.max() // 50 or (len(counts) > 4 and _chi2(counts) < 0.3))


def _chi2(counts: Array) -> float:
    return float(((counts - counts.mean()) ** 2).sum() / counts.mean())


def estimate_shares(counts: Array) -> Array:
    """Class shares from label counts, shrunk toward equal as far as chance explains the spread.

    Among 100 random labels of ten equal classes, some have 5 and some 15. Holding predictions
    to such shares would force errors, so this is the James-Stein estimate.

    >>> estimate_shares(np.array([11, 9, 10])).round(2).tolist()
    [0.33, 0.33, 0.33]
    >>> estimate_shares(np.array([90, 10])).round(2).tolist()
    [0.89, 0.11]
    """
    by_chance = len(counts) - 1
    shrinkage = by_chance / max(_chi2(counts), by_chance)
    return np.asarray(shrinkage / len(counts) + (1 - shrinkage) * counts / counts.sum())


def share_offsets(
    scores: Array,
    shares: Array,
    *,
    weights: Array | None = None,
    slack: float = 0.0,
    n_iter: int = 20,
) -> Array:
    """Offsets ``b`` with which ``softmax(scores + b)`` averages ``shares`` (Sinkhorn scaling).

    The average is over the rows, by their ``weights``. With ``slack`` above zero the constraint is
    soft: the offsets settle at ``log(shares / average) / slack``, so clear-cut rows outweigh a
    wrong share.
    """
    scores = np.asfortranarray(scores)  # sums over a few classes are slow along rows
    weights = np.full(len(scores), 1 / len(scores)) if weights is None else weights / weights.sum()
    offsets = np.zeros(len(shares))
    for _ in range(n_iter):
        probabilities, factors = softmax(scores + offsets, axis=1), np.ones(len(shares))
        for _ in range(_RESCALINGS):
            average = factors * (weights / (probabilities @ factors) @ probabilities)
            step = (np.log(shares / (average + 1e-9)) - slack * offsets) / (1 + slack)
            offsets += step
            factors *= np.exp(step)
        if np.abs(step).max() < _OFFSET_TOLERANCE:
            break
    return offsets


def checked_priors(priors: Data, n_classes: int) -> Array:
    """Priors given by the user, as a vector that sums to one."""
    shares = np.asarray(priors, dtype=float)
    if shares.shape != (n_classes,) or not (shares > 0).all():
        raise InputError(Message("bad_priors", n_classes=n_classes))
    return np.asarray(shares / shares.sum())


def shares_of_blanks(scores: Array, shrinkage: float) -> Array:
    """The class shares of rows whose log probabilities assume equal shares.

    This is the EM of Saerens, Latinne and Decaestecker (2002). The probabilities come from a few
    labels and are rough, so each step moves back toward equal shares by ``shrinkage``.
    """
    probabilities = softmax(scores, axis=1)
    shares = equal = np.full(scores.shape[1], 1 / scores.shape[1])
    for _ in range(100):
        posterior = shares * (1 / (probabilities @ shares) @ probabilities) / len(scores)
        shares = (1 - shrinkage) * posterior + shrinkage * equal
    return shares
