"""A fitted blend, from raw cells to predictions."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from joblib import effective_n_jobs
from scipy import sparse

from fewlabel.auto.blend import Blend
from fewlabel.auto.operations import Operation
from fewlabel.core import Array, Data, Matrix
from fewlabel.features import Encoding, Parsed
from fewlabel.features.embeddings import Embedding, model_folder

_BATCH_ROWS, _BATCH_CELLS = 2_048, 2_000_000
_BATCHES_PER_THREAD = 2  # fewer do not pay for starting it


@dataclass(frozen=True)
class Step:
    """``name = operation(*sources)``. The first sources are ``cells`` and ``parsed``."""

    name: str
    operation: Operation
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
    blend: Blend

    def predict(self, X: "pl.DataFrame | Matrix", n_jobs: int | None = None) -> Array:
        """Class probabilities or numbers."""
        width = self.encoding.n_levels if self.encoding else 1
        return in_batches(self._predict, X, n_jobs, width)

    def with_encoder(self, name: str | None) -> Self:
        """The model with its sentence encoder at hand: the named one, fetched, or else its own."""
        steps = []
        for step in self.steps:
            if isinstance(step.operation, Embedding):
                embedding = replace(step.operation, model=name or step.operation.model)
                model_folder(embedding.model, download=name is not None)
                step = replace(step, operation=embedding)
            steps.append(step)
        return replace(self, steps=tuple(steps))

    def _predict(self, X: Data) -> Array:
        values = inputs_of(self.encoding, X)
        for step in self.steps:
            values[step.name] = step.operation(*(values[source] for source in step.sources))
        return self.blend(np.array([values[member] for member in self.members]))


def batch_slices(n_rows: int, width: int = 1) -> list[slice]:
    """Batches of one size, which is smaller where a row is ``width`` numbers wide."""
    size = min(_BATCH_ROWS, max(_BATCH_CELLS // max(width, 1), 1))
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def in_batches(
    predict: Callable[[Data], Array], X: Data, n_jobs: int | None, width: int = 1
) -> Array:
    """``predict(X)`` on threads. The batches have one size, so the threads change no digit."""
    batches = batch_slices(X.shape[0], width)
    n_threads = min(effective_n_jobs(n_jobs), len(batches) // _BATCHES_PER_THREAD)
    if n_threads <= 1:
        return np.concatenate([predict(X[rows]) for rows in batches])
    with ThreadPoolExecutor(n_threads) as pool:
        return np.concatenate(list(pool.map(lambda rows: predict(X[rows]), batches)))
