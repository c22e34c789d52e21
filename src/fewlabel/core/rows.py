"""The kinds of input, and picking rows or columns without changing the kind."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A 2-D NumPy array or a SciPy sparse matrix."""
Data: TypeAlias = Any
"""What a user may pass: a `Matrix`, a pandas or Polars frame or series, or a list."""
Seed: TypeAlias = int | np.random.RandomState | None

_SHORTEST_ROW = 1e-12


def n_rows(X: Data) -> int:
    """The number of rows of any supported input."""
    if hasattr(X, "shape"):
        return int(X.shape[0])
    return len(X) if isinstance(X, Sequence) else len(np.asarray(X))


def take_rows(X: Data, rows: Array) -> Data:
    """The rows at the given positions (or under a boolean mask), in the same kind of container."""
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    if sparse.issparse(X):
        return X.tocsr()[rows]
    if isinstance(X, Sequence):
        return [X[row] for row in rows.tolist()]
    frame = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(frame, nw.DataFrame | nw.Series):
        return frame[rows].to_native()
    return np.asarray(X)[rows]


def take_columns(X: Data, columns: Sequence[int] | Sequence[str] | int | str) -> Data:
    """Several columns or one, by name or position, in the same kind of container."""
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return frame[:, columns].to_native()  # type: ignore[index]
    return (X.tocsr() if sparse.issparse(X) else np.asarray(X))[:, columns]  # type: ignore[index]


def fingerprints(X: Matrix) -> Array:
    """A random sum of each row. BLAS would round it by the row's place in the matrix."""
    weights = np.random.default_rng(0).random(X.shape[1])
    return np.asarray(X @ weights if sparse.issparse(X) else (X * weights).sum(axis=1))


def unit_rows(X: Matrix) -> Matrix:
    """Each row scaled to length one. A row of zeros stays so."""
    if not sparse.issparse(X):
        return X / np.maximum(np.sqrt(np.einsum("ij,ij->i", X, X)), _SHORTEST_ROW)[:, None]
    X = sparse.csr_array(X)
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    lengths = np.maximum(np.sqrt(np.bincount(rows, X.data**2)), _SHORTEST_ROW)
    return sparse.csr_array((X.data / lengths[rows], X.indices, X.indptr), X.shape)


def sample_rows(known: Array, most_labeled: int, most_blank: int, seed: int) -> Array:
    """The positions of some labeled rows, and then of some blank ones, each drawn at random."""
    shuffled = np.random.default_rng(seed).permutation(len(known))
    labeled, blank = shuffled[known[shuffled]], shuffled[~known[shuffled]]
    return np.concatenate([labeled[:most_labeled], blank[:most_blank]])
