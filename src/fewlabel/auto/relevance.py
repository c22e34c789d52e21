"""Gaussian processes with a Laplace kernel in which each column has a relevance of its own.

Like trees, they find the few columns that matter, and their thresholds and interactions.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.spatial.distance import pdist, squareform

from fewlabel.auto.kernel_ridge import choose_centers
from fewlabel.auto.operations import Kernel, similarities
from fewlabel.core import Array

# Tuned with the members in `fewlabel.auto.roster`.
_MAX_COLUMNS = 50
_LEAST_EXPLAINED = 0.002
_PRIOR_NOISE = 0.1
_EVIDENCE_STEPS = 7
_EVIDENCE_ROWS = (150, 400)  # half of the labeled rows, within these bounds
_JITTER = 1e-5


@dataclass(frozen=True)
class Relevance:
    """The kernel ``exp(-Σ_j scales_j |x_j - x'_j|)`` over ``columns``, and the noise variance."""

    columns: Array
    scales: Array
    noise: float

    def fit(self, X: Array, targets: Array, weights: Array | None = None) -> Kernel:
        """The posterior mean of the process, given (n_rows, n_outputs) targets."""
        points = X[:, self.columns] * self.scales
        weights = np.ones(len(X)) if weights is None else weights
        mean = np.average(targets, axis=0, weights=weights)
        centers = points[choose_centers(len(points))]
        gram = np.exp(-squareform(pdist(centers, "cityblock")))
        identity = np.eye(len(centers))
        if len(centers) == len(points):
            dual = np.linalg.solve(gram + np.diag(self.noise / weights), targets - mean)
        else:  # the subset of regressors (Rasmussen and Williams, 2006)
            cross = similarities(points, centers, manhattan=True)
            weighted = cross.T * weights
            normal_matrix = weighted @ cross + self.noise * gram + _JITTER * identity
            dual = np.linalg.solve(normal_matrix, weighted @ (targets - mean))
        return Kernel(self.columns, self.scales, True, centers, dual, mean)


def relevance_by_correlation(X: Array, targets: Array, decay: float, noise: float) -> Relevance:
    """Scale each column by how well it correlates with the targets on its own.

    The kernel is ``exp(-decay)`` at the mean distance between rows.
    """
    columns, explained = _screen_columns(X, targets)
    scales = np.sqrt(explained)
    points = X[choose_centers(len(X))][:, columns]
    mean_distance = float(_mean_gaps(points) @ scales)
    return Relevance(columns, decay * scales / max(mean_distance, 1e-9), noise)


def relevance_by_evidence(X: Array, targets: Array) -> Relevance:
    """Automatic relevance determination (MacKay, 1994; Neal, 1996).

    A few BFGS steps raise the evidence, under a log-normal prior that holds the relevances
    equal. Each step is cubic in the rows, so only a sample of them is used.
    """
    columns, _ = _screen_columns(X, targets)
    n_rows = int(np.clip(len(X) // 2, *_EVIDENCE_ROWS))
    rows = np.random.default_rng(0).permutation(len(X))[:n_rows]
    points = X[rows][:, columns]
    equal_scale = 1 / max(_mean_gaps(points).sum(), 1e-9)
    prior_mean = np.log(np.r_[np.full(len(columns), equal_scale), _PRIOR_NOISE])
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
    return Relevance(columns, relevances, noise + _JITTER)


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
