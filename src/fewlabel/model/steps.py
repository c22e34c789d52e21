"""A fitted blend, from raw cells to predictions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse

from fewlabel.core import Array, Data, Matrix
from fewlabel.core.threads import map_on_threads
from fewlabel.features import Encoding, Parsed, Scaler
from fewlabel.features.embeddings import Advance, ImageEmbedding, TextEmbedding
from fewlabel.features.encoders import AUTO
from fewlabel.features.sequences import Sequences
from fewlabel.features.unreadable import Unreadable
from fewlabel.model.operations import Operation
from fewlabel.model.pooling import Blend
from fewlabel.model.sequence_operations import SequenceOperation

NOVELTY, REMOTENESS = "novelty", "remoteness"
"""The steps for a row's chance of being of no labeled class, and its distance from the table."""

_STEP_COLUMN = "<step> "  # begins the name of a column that carries a step's values with the rows
_BATCH_ROWS, _BATCH_CELLS = 8_192, 2_000_000
_EMBEDDED_ROWS = 16_384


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


def run_steps(
    steps: Iterable[Step], given: dict[str, Any], outputs: Iterable[str]
) -> dict[str, Any]:
    """The ``given`` values, and those of the steps that lead from them to ``outputs``."""
    values = dict(given)
    for step in needed_steps((step for step in steps if step.name not in given), outputs):
        values[step.name] = step.operation(*(values[source] for source in step.sources))
    return values


def inputs_of(encoding: Encoding | None, X: Data) -> dict[str, Any]:
    """The first sources. A sparse matrix has no encoding, and is treated like TF-IDF."""
    if encoding is None:
        return {"parsed": Parsed.of_words(sparse.csr_array(X))}
    cells = encoding.select(X)
    carried = {
        name.removeprefix(_STEP_COLUMN): X[name].to_numpy()
        for name in (X.columns if encoding.sequence else ())
        if name.startswith(_STEP_COLUMN)
    }
    return {"cells": cells, "parsed": encoding.parse(cells), **carried}


@dataclass(frozen=True)
class NoveltyRule:
    """How the steps `NOVELTY` and `REMOTENESS` are read.

    Attributes
    ----------
    marked_from, most : the novelty from which a row is marked, and the most that any row gets
    remote_share : the share of the training rows whose remoteness is over one
    most_remote_share, significance : new rows that are remote count as novel if their share is
        over that one, at this level
    """

    marked_from: float = 0.5
    most: float = 0.95
    remote_share: float = 0.02
    most_remote_share: float = 0.04
    significance: float = 1e-3


NOVELTY_RULE = NoveltyRule()
"""That of a model which is fitted now."""


@dataclass(frozen=True)
class Model:
    """Everything that prediction needs.

    Attributes
    ----------
    encoding : Encoding, or None for sparse input
    steps : the views and the members, each after its sources
    members : the names of the steps whose scores are blended
    blend : ClassBlend or NumberBlend
    novelty_rule : NoveltyRule
    """

    encoding: Encoding | None
    steps: tuple[Step, ...]
    members: tuple[str, ...]
    blend: Blend
    novelty_rule: NoveltyRule = NOVELTY_RULE

    @property
    def embeddings(self) -> list[TextEmbedding | ImageEmbedding]:
        operations = (step.operation for step in self.steps)
        return [one for one in operations if isinstance(one, TextEmbedding | ImageEmbedding)]

    @property
    def scaler(self) -> Scaler | None:
        """The first, if the model reads numbers or categories."""
        return next((s.operation for s in self.steps if isinstance(s.operation, Scaler)), None)

    def has_step(self, name: str) -> bool:
        return any(step.name == name for step in self.steps)

    def predict(self, X: "pl.DataFrame | Matrix", n_jobs: int | None = None) -> Array:
        """Class probabilities or numbers."""
        X = self.in_sequences(X, n_jobs)
        return self._in_batches(
            lambda rows: self.predict_inputs(inputs_of(self.encoding, rows)), X, n_jobs
        )

    def in_sequences(
        self, X: Data, n_jobs: int | None, known: Mapping[str, Array] | None = None
    ) -> Data:
        """A table with columns for what its rows learn from their neighbors in sequence.

        Any part of the result can then be predicted alone. ``known`` steps are not computed.
        """
        if self.encoding is None or self.encoding.sequence is None:
            return X
        sequences = None
        for step in self.steps:
            column = _STEP_COLUMN + step.name
            if not isinstance(step.operation, SequenceOperation) or column in X.columns:
                continue
            values = (known or {}).get(step.name)
            if values is None:
                names = self.encoding.select(X)[self.encoding.sequence.name]
                sequences = sequences or Sequences.of(names)
                source = self._in_batches(partial(self.view, step.sources[0]), X, n_jobs)
                values = step.operation(source, sequences)
            X = X.with_columns(pl.Series(column, values))
        return X

    def measure(self, name: str, X: "pl.DataFrame | Matrix", n_jobs: int | None = None) -> Array:
        """Each row's `NOVELTY` or `REMOTENESS`, which is zero if the model has no such step."""
        if not self.has_step(name):
            return np.zeros(X.shape[0])
        return self._in_batches(lambda rows: self.view(name, rows)[:, 0], X, n_jobs)

    def is_novel(self, novelty: Array) -> Array:
        """Mark the rows whose `NOVELTY` says that they are of no labeled class."""
        return novelty >= self.novelty_rule.marked_from

    def view(self, name: str, X: Data) -> Array:
        """What one step gives for a batch of rows."""
        return np.asarray(run_steps(self.steps, inputs_of(self.encoding, X), [name])[name])

    def inputs(self, X: Data, n_jobs: int | None, advance: Advance | None = None) -> dict[str, Any]:
        """The cells, the parsed cells, and what the encoders make of them, which they cache."""
        inputs = inputs_of(self.encoding, X)
        for step in self.steps:
            if isinstance(step.operation, TextEmbedding | ImageEmbedding):
                inputs[step.name] = step.operation(inputs[step.sources[0]], n_jobs, advance)
        return inputs

    def predict_inputs(self, inputs: dict[str, Any]) -> Array:
        """The predictions for a batch of rows, from its `inputs`."""
        values = run_steps(self.steps, inputs, [*self.members, NOVELTY])
        predictions = self.blend(np.array([values[member] for member in self.members]))
        return (
            discount_novel(predictions, values[NOVELTY][:, 0]) if NOVELTY in values else predictions
        )

    def unreadable(self, X: "pl.DataFrame | Matrix", n_jobs: int | None = None) -> Unreadable:
        """The rows whose predictions mean nothing, since their image cannot be read."""
        for embedding in self.embeddings:
            if self.encoding and isinstance(embedding, ImageEmbedding):
                return embedding.unreadable(self.encoding, X, n_jobs)
        return Unreadable("", np.zeros(X.shape[0], dtype=bool), [])

    def with_encoder(self, name: str | None) -> Self:
        """The model with its encoders at hand. ``name`` fetches the first, and ``auto`` all."""
        steps, is_first = [], True
        for step in self.steps:
            if isinstance(step.operation, TextEmbedding | ImageEmbedding):
                encoder = step.operation.encoder
                if name == AUTO or (name is not None and is_first):
                    encoder = encoder.fetched_as(encoder.model if name == AUTO else name)
                encoder.folder()  # which fails now if it is absent, or another
                step = replace(step, operation=replace(step.operation, encoder=encoder))
                is_first = False
            steps.append(step)
        return replace(self, steps=tuple(steps))

    def _in_batches(self, work: Callable[[Data], Array], X: Data, n_jobs: int | None) -> Array:
        width = max(self.encoding.n_levels if self.encoding else 1, self.blend.n_scores)
        if not self.embeddings:
            return in_batches(work, X, n_jobs, width)
        results = []
        for part in X.iter_slices(_EMBEDDED_ROWS):
            self.inputs(part, n_jobs)  # with all threads, so that the batches find them cached
            results.append(in_batches(work, part, n_jobs, width))
        return np.concatenate(results)


def discount_novel(probabilities: Array, novelty: Array) -> Array:
    """Mix the probabilities with even ones, as far as a row may be of no class at all."""
    if not novelty.any():
        return probabilities
    evenly = novelty[:, None] / probabilities.shape[1]
    return np.asarray((1 - novelty[:, None]) * probabilities + evenly)


def batch_slices(n_rows: int, width: int = 1) -> list[slice]:
    """Batches of one size, which is smaller where a row is ``width`` numbers wide."""
    size = min(_BATCH_ROWS, max(_BATCH_CELLS // max(width, 1), 1))
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def in_batches(
    predict: Callable[[Data], Array], X: Data, n_jobs: int | None, width: int = 1
) -> Array:
    """``predict(X)`` on threads. The batches have one size, so the threads change no digit."""
    batches = batch_slices(X.shape[0], width)
    return np.concatenate(map_on_threads(lambda rows: predict(X[rows]), batches, n_jobs))
