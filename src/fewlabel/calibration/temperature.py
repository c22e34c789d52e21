"""Temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017)."""

import numpy as np
from scipy.special import softmax

from fewlabel.core import Array


def fit_sharpness(
    scores: Array,
    codes: Array,
    weights: Array | None = None,
    *,
    prior: float = 0.0,
    strength: float = 1e-9,
    doubt: float = 1.0,
) -> Array:
    """The inverse temperature ``b ≥ 0`` with which ``softmax(b * scores)`` fits ``codes`` best.

    The loss is convex in ``b``, and is minimized by damped Newton steps.

    Parameters
    ----------
    scores : array of shape (..., n_rows, n_classes)
        Leading axes hold separate problems, which are solved together.
    codes : array of shape (n_rows,)
    weights : array of shape (n_rows,), default=None
    prior, strength : float
        The mean and the precision of a normal prior on ``b``.
    doubt : float, default=1.0
        So many labels in all are spread evenly over the classes, as in Platt (1999). That keeps
        ``b`` finite where a handful of rows are all right.
    """
    n, n_classes = scores.shape[-2:]
    weights = np.ones(n) if weights is None else weights
    smoothing = doubt / (weights.sum() + 2 * doubt)
    scores = scores - scores.mean(axis=-1, keepdims=True)
    wanted = (1 - smoothing) * scores[..., np.arange(n), codes]
    sharpness = np.zeros(scores.shape[:-2])
    for _ in range(50):
        weighted = softmax(scores * sharpness[..., None, None], axis=-1) * scores
        expected = weighted.sum(axis=-1)
        variance = np.einsum("...k,...k->...", weighted, scores) - expected**2
        slope = (expected - wanted) @ weights + strength * (sharpness - prior)
        step = slope / (variance @ weights + strength)
        # With many classes the loss is flat near zero, and a full step would overshoot.
        reach = sharpness + 1 / (np.abs(scores).max(axis=(-2, -1), initial=0) + 1e-12) * np.log(
            n_classes + 1
        )
        previous, sharpness = sharpness, np.clip(sharpness - step, sharpness / 2, sharpness + reach)
        if (np.abs(sharpness - previous) <= 1e-4 * sharpness).all():
            break
    return sharpness
