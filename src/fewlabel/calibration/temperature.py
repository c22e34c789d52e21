"""Temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017)."""

import numpy as np
from scipy.special import softmax

from fewlabel.core import Array

_MAX_STEPS, _TOLERANCE = 50, 1e-3


def fit_sharpness(
    scores: Array,
    codes: Array,
    weights: Array | None = None,
    *,
    prior: float = 0.0,
    strength: float = 1e-9,
    smoothing: float = 1.0,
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
    smoothing : float, default=1.0
        So many labels in all are spread evenly over the classes, as in Platt (1999). That keeps
        ``b`` finite where a handful of rows are all right.
    """
    n_rows, n_classes = scores.shape[-2:]
    weights = np.ones(n_rows) if weights is None else weights
    # With the classes before the rows, NumPy sums over them fast.
    scores = np.ascontiguousarray(np.swapaxes(scores, -1, -2))
    scores = scores - scores.mean(axis=-2, keepdims=True)
    smoothed_share = smoothing / (weights.sum() + 2 * smoothing)
    observed = (1 - smoothed_share) * scores[..., codes, np.arange(n_rows)]
    # With many classes the loss is flat near zero, and a full step would overshoot.
    first_step = np.log(n_classes + 1) / (np.abs(scores).max(axis=(-2, -1), initial=0) + 1e-12)

    sharpness = np.zeros(scores.shape[:-2])
    for _ in range(_MAX_STEPS):
        weighted = softmax(scores * sharpness[..., None, None], axis=-2) * scores
        expected = weighted.sum(axis=-2)
        variance = (weighted * scores).sum(axis=-2) - expected**2
        slope = (expected - observed) @ weights + strength * (sharpness - prior)
        curvature = variance @ weights + strength
        previous = sharpness
        sharpness = np.clip(previous - slope / curvature, previous / 2, 2 * previous + first_step)
        if (np.abs(sharpness - previous) <= _TOLERANCE * (sharpness + first_step)).all():
            break
    return sharpness
