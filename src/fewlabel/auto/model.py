"""A fitted blend, from raw cells to predictions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy import sparse
from threadpoolctl import threadpool_limits

from fewlabel.auto.blend import ClassBlend, NumberBlend
from fewlabel.core import Array, Data, Matrix
from fewlabel.features import Encoding, Parsed

_BATCH_ROWS = 4_096


@dataclass(frozen=True)
class Step:
    """``name = operation(*sources)``. The first sources are ``cells`` and ``parsed``."""

    name: str
    operation: Callable[..., Matrix]
    sources: tuple[str, ...]


def needed_steps(steps: Iterable[Step], outputs: Iterable[str]) -> tuple[Step, ...]:
    """The steps that lead to ``outputs``, in their order."""
    wanted, kept = set(outputs), []
    for step in reversed(list(steps)):
        if step.name in wanted:
            wanted.update(step.sources)
            kept.append(step)
    return tuple(reversed(kept))


def inputs_of(encoding: Encoding | None, X: Data) -> dict[str, Any]:
    """The first sources. A sparse matrix has no encoding, and is treated like TF-IDF."""
    if encoding is None:
        nothing = np.empty((X.shape[0], 0))
        return {"parsed": Parsed(nothing, nothing, sparse.csr_array(X))}
    cells = encoding.select(X)
    return {"cells": cells, "parsed": encoding.parse(cells)}


@dataclass(frozen=True)
class Model:
    """Everything that prediction needs.

    Attributes
    ----------
    encoding : Encoding, or None for sparse input
    steps : the views and the members, each after its sources
    members : the names of the steps whose scores are blended
    blend : ClassBlend or NumberBlend
    """

    encoding: Encoding | None
    steps: tuple[Step, ...]
    members: tuple[str, ...]
    blend: ClassBlend | NumberBlend

    def predict(self, X: "pl.DataFrame | Matrix", n_jobs: int | None = None) -> Array:
        """Class probabilities or numbers, computed in batches of a fixed size."""
        batches = (X[start : start + _BATCH_ROWS] for start in range(0, X.shape[0], _BATCH_ROWS))
        with threadpool_limits(1):
            run = Parallel(n_jobs, require="sharedmem")
            return np.concatenate(run(delayed(self._predict)(batch) for batch in batches))

    def _predict(self, X: Data) -> Array:
        values = inputs_of(self.encoding, X)
        for step in self.steps:
            values[step.name] = step.operation(*(values[source] for source in step.sources))
        return self.blend(np.array([values[member] for member in self.members]))
