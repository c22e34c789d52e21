"""An additive model of the blend, from which the weight of each word and cell can be read.

As in LIME (Ribeiro, Singh and Guestrin, 2016), it is fitted to what the blend predicts for rows
from which random parts were removed. So it gives the weight to the columns that the blend uses,
and not to others that only go with them. One fit serves all rows, and costs about as much as
predicting a few thousand. It misses what only several cells together decide.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
import scipy
from scipy import sparse
from scipy.special import log_softmax

from fewlabel.core import Array, Matrix
from fewlabel.core.rows import unit_rows
from fewlabel.features import Encoding, Parsed, Scaler
from fewlabel.features.columns import CategoryColumn, NameColumn
from fewlabel.model.steps import Model, in_batches

_MOST_REMOVED = 0.5  # each copy loses a share of its parts that is drawn up to this
_KNOTS, _MOST_CURVED = (0.0, 0.5, 1.0), 100  # in standard deviations from the median; columns
_PENALTY, _WORD_PENALTY = 1.0, 0.05
_STEPS = 40
_RIVALS = 3
_LARGEST_DEVIATION = 4


@dataclass(frozen=True)
class Surrogate:
    """``coef`` has a row for each hinge of each number, for each level, and for each term."""

    scaler: Scaler
    coef: Array

    @classmethod
    def fit(cls, model: Model, rows: pl.DataFrame, n_copies: int, n_jobs: int | None) -> Self:
        """To ``n_copies`` damaged copies of the rows, taken in turn."""
        assert model.encoding is not None
        inputs = model.inputs(rows, n_jobs)
        scaler = model.scaler or Scaler.fit(inputs["parsed"])
        originals = np.arange(n_copies) % len(rows)
        copies = {name: _taken(value, originals) for name, value in inputs.items()}
        copies["parsed"] = _damaged(copies["parsed"], model.encoding, scaler)

        def predict(batch: Array) -> Array:
            return model.predict_inputs({name: _taken(v, batch) for name, v in copies.items()})

        width = max(model.encoding.n_levels, model.blend.n_scores)
        predictions = in_batches(predict, np.arange(n_copies), n_jobs, width)
        features = _features(copies["parsed"], scaler)
        n_terms = copies["parsed"].spellings.shape[1] + copies["parsed"].words.shape[1]
        penalties = np.full(features.shape[1], _PENALTY)
        penalties[len(penalties) - n_terms :] = _WORD_PENALTY
        return cls(scaler, _fit_additive(features, predictions, penalties))

    def weights(self, parsed: Parsed, predictions: Array, codes: Array | None) -> Matrix:
        """How far each feature of each row speaks for the class in ``codes``, against its rivals.

        For numbers it is how far the feature moves the prediction, either way.
        """
        features = _features(parsed, self.scaler).tocoo()
        rows, columns = features.coords
        if codes is None or predictions.shape[1] == 1:
            slopes = self.coef[columns, 0]
        else:
            others = predictions.copy()
            others[np.arange(len(codes)), codes] = -1
            rivals = np.argsort(-others, axis=1)[:, : min(_RIVALS, others.shape[1] - 1)]
            against = self.coef[columns[:, None], rivals[rows]].mean(axis=1)
            slopes = self.coef[columns, codes[rows]] - against
        return sparse.csr_array((features.data * slopes, (rows, columns)), features.shape)


def n_hinges(n_numbers: int) -> int:
    """How many features each number has."""
    return 2 * (len(_KNOTS) if n_numbers <= _MOST_CURVED else 1)


def _features(parsed: Parsed, scaler: Scaler) -> Matrix:
    """Each is zero where its cell is missing."""
    at_median = -scaler.shift / scaler.scale
    deviations = np.clip(
        scaler.numbers(parsed) - at_median, -_LARGEST_DEVIATION, _LARGEST_DEVIATION
    )
    knots = np.array(_KNOTS[: n_hinges(deviations.shape[1]) // 2]) + 1e-6
    sides = np.stack([deviations, -deviations], axis=2)
    hinges = np.maximum(sides[..., None] - knots, 0).reshape(len(deviations), -1)
    blocks = (
        sparse.csr_array(hinges),
        sparse.csr_array(parsed.indicators),
        parsed.spellings,
        parsed.words,
    )
    return sparse.hstack(blocks, format="csr", dtype=np.float32)


def _taken(value: Any, rows: Array) -> Any:
    return value.take(rows) if isinstance(value, Parsed) else value[rows]


def _damaged(parsed: Parsed, encoding: Encoding, scaler: Scaler) -> Parsed:
    rng = np.random.default_rng(0)
    shares = rng.uniform(0, _MOST_REMOVED, (len(parsed.numbers), 1))
    numbers = np.where(rng.random(parsed.numbers.shape) < shares, scaler.median, parsed.numbers)
    categories = encoding.of_kind(CategoryColumn)
    n_levels = [len(column.levels) for column in categories]
    is_kept = rng.random((len(shares), len(n_levels))) >= shares
    indicators = parsed.indicators & np.repeat(is_kept, n_levels, axis=1)
    n_terms = [len(c.vocabulary) if isinstance(c, NameColumn) else 0 for c in categories]
    spellings = parsed.spellings.tocoo(copy=True)
    spellings.data *= is_kept[
        spellings.row, np.repeat(np.arange(len(n_terms)), n_terms)[spellings.col]
    ]
    words = parsed.words.copy()
    if words.nnz:
        words.data *= rng.random(words.nnz) >= np.repeat(shares, np.diff(words.indptr))
        words.eliminate_zeros()
        words = unit_rows(words)
    return replace(
        parsed, numbers=numbers, indicators=indicators, spellings=spellings.tocsr(), words=words
    )


def _fit_additive(features: Matrix, predictions: Array, penalties: Array) -> Array:
    """Logistic regression on class probabilities, or ridge regression on numbers."""
    are_numbers = predictions.ndim == 1
    targets = predictions.reshape(len(predictions), -1).astype(np.float32)
    if are_numbers:
        targets = (targets - targets.mean()) / (targets.std() or 1)
    # With an intercept, and with every feature on one scale for the solver.
    features = sparse.hstack([features, np.ones((len(targets), 1))], format="csr", dtype=np.float32)
    penalties = np.r_[penalties, 0][:, None]
    scales = (0.1 * (features**2).sum(axis=0)[:, None] + penalties) ** -0.5

    def loss(flat: Array) -> tuple[float, Array]:
        coef = scales * flat.reshape(len(scales), -1)
        scores = features @ coef.astype(np.float32)
        if are_numbers:
            residuals = scores - targets
            misfit = (residuals**2).sum(dtype=float) / 2
        else:
            log_probabilities = log_softmax(scores, axis=1)
            residuals = np.exp(log_probabilities) - targets
            misfit = -(targets * log_probabilities).sum(dtype=float)
        gradient = scales * (features.T @ residuals + penalties * coef)
        return float(misfit + (penalties * coef**2).sum() / 2), gradient.ravel()

    start = np.zeros(len(scales) * targets.shape[1])
    options = {"maxiter": _STEPS, "maxcor": 3}
    found = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(scales * found.x.reshape(len(scales), -1), dtype=np.float32)[:-1]
