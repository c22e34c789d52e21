"""A Gaussian process in which each column has a relevance of its own."""

import numpy as np
from scipy import optimize
from scipy.spatial.distance import pdist, squareform

from fewlabel.core import Array
from fewlabel.errors import unknown
from fewlabel.kernel.base import KernelRegressor
from fewlabel.kernel.expansion import KernelExpansion, similarities
from fewlabel.kernel.ridge import choose_centers
from fewlabel.messages import N_

# Tuned with the members in `fewlabel.blend.roster`.
_MAX_COLUMNS = 50
_LEAST_EXPLAINED = 0.002
_PRIOR_NOISE = 0.1
_EVIDENCE_STEPS = 7
_EVIDENCE_ROWS = (150, 400)  # half of the labeled rows, within these bounds
_JITTER = 1e-5


class GaussianProcessRegressor(KernelRegressor):
    """The posterior mean of a Gaussian process with the kernel ``exp(-Σ_j s_j |x_j - x'_j|)``.

    Each column has its own relevance ``s_j``, so like a forest it finds the few columns that
    matter, and their thresholds and interactions. Only the 50 columns that correlate best with
    the target are used. On class indicators it gives class scores. The cost is cubic in the
    labeled rows up to 1,000, and linear beyond, by the subset of regressors (Rasmussen and
    Williams, 2006). Blank rows are ignored.

    Parameters
    ----------
    relevance : {"evidence", "correlation"}, default="evidence"
        Maximize the evidence, which is automatic relevance determination (MacKay, 1994; Neal,
        1996), or scale each column by how well it correlates with the target on its own. The
        second is far faster, and misses columns that matter only together.
    decay, noise : float, default=1.0, 0.1
        For ``"correlation"``: the kernel is ``exp(-decay)`` at the mean distance between rows, and
        ``noise`` is the variance of the noise over that of the process.
    missing_label : object, default="auto"
        The value that marks a blank, beside None and NaN.

    Attributes
    ----------
    relevances_ : array of shape (n_features,)

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(size=(80, 4))
    >>> int(GaussianProcessRegressor().fit(X, X[:, 2] > 0.5).relevances_.argmax())
    2
    """

    def __init__(
        self,
        relevance: str = "evidence",
        *,
        decay: float = 1.0,
        noise: float = 0.1,
        missing_label: object = "auto",
    ) -> None:
        self.relevance = relevance
        self.decay = decay
        self.noise = noise
        self.missing_label = missing_label

    def _fit_expansion(self, X: Array, targets: Array, weights: Array) -> KernelExpansion:
        columns, explained = _screen_columns(X, targets)
        if self.relevance == "evidence":
            scales, noise = _maximize_evidence(X[:, columns], targets)
        elif self.relevance == "correlation":
            scales = _scale_to_decay(X[:, columns], np.sqrt(explained), self.decay)
            noise = self.noise
        else:
            raise unknown(N_("relevance"), self.relevance, ("evidence", "correlation"))
        self.relevances_ = np.bincount(columns, scales, X.shape[1])

        points, mean = X[:, columns] * scales, np.average(targets, axis=0, weights=weights)
        centers = points[choose_centers(len(points))]
        gram = np.exp(-squareform(pdist(centers, "cityblock")))
        if len(centers) == len(points):
            dual = np.linalg.solve(gram + np.diag(noise / weights), targets - mean)
        else:
            cross = similarities(points, centers, manhattan=True)
            weighted = cross.T * weights
            normal_matrix = weighted @ cross + noise * gram + _JITTER * np.eye(len(centers))
            dual = np.linalg.solve(normal_matrix, weighted @ (targets - mean))
        return KernelExpansion(columns, scales, True, centers, dual, mean)


def _scale_to_decay(X: Array, scales: Array, decay: float) -> Array:
    """Rescale the relevances so that the mean distance between rows is ``decay``."""
    mean_distance = float(_mean_gaps(X[choose_centers(len(X))]) @ scales)
    return decay * scales / max(mean_distance, 1e-9)


def _maximize_evidence(X: Array, targets: Array) -> tuple[Array, float]:
    """Find the relevances and the noise variance.

    A few BFGS steps raise the evidence, under a log-normal prior that holds the relevances
    equal. Each step is cubic in the rows, so only a sample of them is used.
    """
    n_rows = int(np.clip(len(X) // 2, *_EVIDENCE_ROWS))
    rows = np.random.default_rng(0).permutation(len(X))[:n_rows]
    points = X[rows]
    equal_scale = 1 / max(_mean_gaps(points).sum(), 1e-9)
    prior_mean = np.log(np.r_[np.full(X.shape[1], equal_scale), _PRIOR_NOISE])
    found = optimize.minimize(
        negative_log_posterior,
        prior_mean,
        args=(pairwise_gaps(points), targets[rows] - targets[rows].mean(axis=0), prior_mean),
        jac=True,
        # L-BFGS-B would wake SciPy's BLAS threads, which then fight NumPy's for the cores.
        method="BFGS",
        options={"maxiter": _EVIDENCE_STEPS},
    )
    relevances, noise = np.exp(found.x[:-1]), float(np.exp(found.x[-1]))
    return relevances, noise + _JITTER


def negative_log_posterior(
    log_parameters: Array, gaps: Array, centered: Array, prior_mean: Array
) -> tuple[float, Array]:
    """The objective and its gradient in the logs of the scales and, last, of the noise."""
    scales, noise = np.exp(log_parameters[:-1]), np.exp(log_parameters[-1])
    n_rows = len(centered)
    n_free_outputs = max(centered.shape[1] - 1, 1)  # class indicators sum to one
    pair_similarities = np.exp(-(gaps @ scales))
    covariance = squareform(pair_similarities)
    np.fill_diagonal(covariance, 1 + noise + _JITTER)

    precision = np.linalg.inv(covariance)
    dual = precision @ centered
    misfit = (dual * centered).sum() + 1e-300
    log_volume = 2 * np.log(np.diag(np.linalg.cholesky(covariance))).sum()
    value = n_free_outputs / 2 * (n_rows * np.log(misfit) + log_volume)

    by_covariance = n_free_outputs / 2 * (precision - n_rows * (dual / misfit) @ dual.T)
    by_pair = 2 * squareform(by_covariance, checks=False) * pair_similarities
    gradient = np.r_[-scales * (by_pair @ gaps), noise * np.trace(by_covariance)]

    deviation = log_parameters - prior_mean
    return float(value + deviation @ deviation / 2), gradient + deviation


def pairwise_gaps(points: Array) -> Array:
    """``|x - x'|`` for each pair of rows, in the order of ``pdist``: (n_pairs, n_columns)."""
    first, second = np.triu_indices(len(points), k=1)
    gaps = points.take(first, axis=0)
    gaps -= points.take(second, axis=0)
    return np.asarray(np.abs(gaps, out=gaps))


def _mean_gaps(points: Array) -> Array:
    """Each column's mean ``|x - x'|`` over all pairs, from its order statistics."""
    n_rows = len(points)
    below_minus_above = 2 * np.arange(n_rows) - (n_rows - 1)
    return np.asarray(2 * below_minus_above @ np.sort(points, axis=0) / n_rows**2)


def _screen_columns(X: Array, targets: Array) -> tuple[Array, Array]:
    """The columns whose variance the targets explain best, and how much beyond chance."""
    X = X - X.mean(axis=0)
    directions, lengths, _ = np.linalg.svd(targets - targets.mean(axis=0), full_matrices=False)
    directions = directions[:, lengths > 1e-9 * lengths.max()]
    explained = ((directions.T @ X) ** 2).sum(axis=0) / ((X**2).sum(axis=0) + 1e-9)
    by_chance = directions.shape[1] / len(X)
    explained = np.maximum(explained - by_chance, 0) + _LEAST_EXPLAINED
    columns = np.sort(np.argsort(-explained, kind="stable")[:_MAX_COLUMNS])
    return columns, explained[columns]
