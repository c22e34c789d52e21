"""Distances from the means of Gaussians."""

import numpy as np

from fewlabel.core import Array


def squared_mahalanobis(X: Array, means: Array, whitenings: Array) -> Array:
    """``|(x - mean) @ whitening|²`` for each row and Gaussian, shape (n_rows, n_gaussians)."""
    columns = np.vstack([X.T, np.ones(len(X))])  # with the ones, a product subtracts the mean too
    distances = np.empty((len(means), len(X)))
    for distance, mean, whitening in zip(distances, means, whitenings, strict=True):
        whitened = np.column_stack([whitening.T, -mean @ whitening]) @ columns
        np.einsum("ij,ij->j", whitened, whitened, out=distance)
    return distances.T
