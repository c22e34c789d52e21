"""Class shares: estimating them from a few labels, and holding predictions to them."""

import numpy as np
from scipy.special import expit, gammaln, logsumexp, softmax

from fewlabel.core.rows import Array, Data
from fewlabel.errors import InputError
from fewlabel.messages import Message

_CONCENTRATIONS = 2.0 ** np.arange(-1, 9)
_QUOTA_SLIPS = np.array([0.5, 1.5])  # labels by which a careful person, and a loose one, miss
_QUOTA_ODDS = 0.7  # before the counts are seen
_RESCALINGS = 5  # for each softmax, which costs far more
_OFFSET_TOLERANCE = 1e-3
_MATCHED_ROWS = 2_000
_LABELS_AT_UNIT_SLACK = 30  # tuned with `fewlabel.blend.roster`


def estimate_shares(counts: Array) -> Array:
    """Class shares from label counts, shrunk toward equal as far as chance explains the spread.

    Among 100 random labels of ten equal classes, some have 5 and some 15. Holding predictions
    to such shares would force errors. This is the posterior mean under a symmetric Dirichlet prior
    whose concentration is unknown too (Good, 1965), so it moves a little with every label.

    >>> [estimate_shares(np.array(counts)).round(2).tolist() for counts in ([12, 8], [90, 10])]
    [[0.54, 0.46], [0.89, 0.11]]
    """
    posterior = softmax(_log_evidence(counts))
    smoothed = counts + _CONCENTRATIONS[:, None]
    return np.asarray(posterior @ (smoothed / smoothed.sum(axis=1, keepdims=True)))


def chance_of_quotas(counts: Array) -> float:
    """The probability that someone labeled about so many of each class, and not rows at random.

    The counts of such labels say nothing of the shares.

    >>> [round(chance_of_quotas(np.array([10, n])), 1) for n in (10, 11, 12, 13, 14, 20)]
    [0.8, 0.7, 0.5, 0.3, 0.2, 0.0]
    """
    n_classes = len(counts)
    if_random = logsumexp(_log_evidence(counts)) - np.log(len(_CONCENTRATIONS))
    # Each count misses the quota by a normal amount. Given their total, one of them is not free.
    misses = ((counts - counts.mean()) ** 2).sum() / _QUOTA_SLIPS**2
    log_volume = (n_classes - 1) * np.log(2 * np.pi * _QUOTA_SLIPS**2) - np.log(n_classes)
    if_quotas = logsumexp(-(misses + log_volume) / 2) - np.log(len(_QUOTA_SLIPS))
    return float(expit(if_quotas - if_random + np.log(_QUOTA_ODDS)))


def _log_evidence(counts: Array) -> Array:
    """The Dirichlet-multinomial log probability of the counts, for each concentration."""
    alpha, total = _CONCENTRATIONS, counts.sum()
    orderings = gammaln(total + 1) - gammaln(counts + 1).sum()
    by_class = gammaln(counts + alpha[:, None]) - gammaln(alpha[:, None])
    overall = gammaln(len(counts) * alpha + total) - gammaln(len(counts) * alpha)
    return np.asarray(orderings + by_class.sum(axis=1) - overall)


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


def matching_offsets(scores: Array, shares: Array, slack: float) -> Array:
    """Two rough steps toward `share_offsets`, on a sample of rows, for use inside an EM loop."""
    return share_offsets(scores[:: len(scores) // _MATCHED_ROWS + 1], shares, slack=slack, n_iter=2)


def slack_for(n_labels: float) -> float:
    """How loosely to hold shares that were counted on so many random labels."""
    return _LABELS_AT_UNIT_SLACK / (n_labels + 1e-9)
