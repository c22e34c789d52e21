"""Probability columns made by any program: what they mean, and calibrating them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fewlabel.calibration import Calibrator
from fewlabel.core import Array
from fewlabel.errors import InputError, listing, unknown
from fewlabel.evaluation import ClassPredictions
from fewlabel.features.frame import clean_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.folds import labeled_folds
from fewlabel.workflows.target import class_key

_POSITIVE = {"1", "yes", "y", "true", "positive", "是"}


def read_probabilities(frame: pl.DataFrame, names: Sequence[str]) -> Array:
    """The named columns, shape (n_rows, n_names), with NaN where a cell is empty."""
    columns = []
    for name in names:
        text = clean_text(frame[name])
        numbers = parse_numbers(text.str.replace(",", ".", literal=True))
        wrong = text.filter(text.is_not_null() & ~numbers.is_between(0, 1).fill_null(False))
        if len(wrong):
            raise InputError(
                f"{name!r} holds {listing(wrong, 2)}; a probability is from 0 to 1, or has a "
                "percent sign."
            )
        columns.append(numbers.to_numpy())
    return np.column_stack(columns)


@dataclass(frozen=True)
class Claims:
    """Probability columns, and the code of the class that each is for.

    With no ``codes``, the one column is the confidence in whichever class was predicted.
    """

    names: list[str]
    codes: list[int] | None

    @classmethod
    def find(
        cls,
        names: list[str],
        values: Array,
        classes: Sequence[str],
        predicted: Array | None,
        positive: str | None,
    ) -> Self:
        keys = [class_key(name) for name in classes]
        if len(names) > 1:
            codes = [_class_in(name, keys) for name in names]
            if None in codes or len(set(codes)) != len(classes):
                raise InputError(
                    f"Give one --probability column for each of {listing(classes)}, with a name "
                    "that ends in its class."
                )
            return cls(names, [code for code in codes if code is not None])
        if positive is not None:
            if class_key(positive) not in keys:
                raise unknown("class", positive, classes)
            code: int | None = keys.index(class_key(positive))
        elif predicted is not None:
            code = _class_that_rises(values[:, 0], predicted) if len(classes) == 2 else None
            if code is None:
                return cls(names, None)
        elif (code := _class_in(names[0], keys)) is None:
            code = next((code for code, key in enumerate(keys) if key in _POSITIVE), None)
        if code is None or len(classes) != 2:
            raise InputError(
                f"It is unclear what {names[0]!r} is the probability of; pass --predicted, or "
                "with two classes name one with --positive."
            )
        return cls(names, [code])

    def matrix(self, values: Array) -> Array:
        """A column for each class or, for a confidence, for wrong and for right."""
        if len(self.names) == 1:
            pair = np.hstack([1 - values, values])
            return pair[:, ::-1] if self.codes == [0] else pair
        matrix = values[:, np.argsort(self.codes or [])] + 1e-12
        return np.asarray(matrix / matrix.sum(axis=1, keepdims=True))

    def columns(self, matrix: Array) -> Array:
        """The inverse of `matrix`."""
        return matrix[:, self.codes or [1]]

    def attach(self, predictions: ClassPredictions, matrix: Array) -> ClassPredictions:
        """The predictions with these probabilities."""
        if self.codes is None:
            return replace(predictions, confidence=matrix[:, 1])
        confidence = matrix[np.arange(len(matrix)), predictions.predicted]
        return replace(predictions, confidence=confidence, probabilities=matrix)

    def outcomes(self, predictions: ClassPredictions) -> Array:
        """The column of `matrix` that came true for each row."""
        return predictions.hits.astype(int) if self.codes is None else predictions.truth


def _class_in(name: str, keys: Sequence[str]) -> int | None:
    """The longest class that a column's name ends in, as in ``p_spam`` or ``P(spam)``."""
    fitting = [
        key
        for key in keys
        if re.search(rf"(?:^|[\W_]|(?<=[a-z])(?=[^a-z])){re.escape(key)}\W?$", class_key(name))
    ]
    return keys.index(max(fitting, key=len)) if fitting else None


def _class_that_rises(values: Array, predicted: Array) -> int | None:
    """The one of two classes that is predicted for high values, unless they are a confidence.

    A confidence in the likelier of two classes is never under a half, and does not sort them.
    """
    if (values >= 0.5).all():
        return None
    if not np.ptp(predicted):
        return int(1 - predicted[0]) if (values <= 0.5).all() else None
    low, high = sorted((0, 1), key=lambda code: values[predicted == code].mean())
    return high if values[predicted == low].max() <= values[predicted == high].min() else None


def log_scores(matrix: Array) -> Array:
    return np.asarray(np.log(np.maximum(matrix, 1e-12)))


def calibrated_out_of_fold(matrix: Array, outcomes: Array, seed: int) -> Array:
    """Each row's probabilities under a calibrator that was fitted on other rows."""
    calibrated, scores = np.empty_like(matrix), log_scores(matrix)
    for train, test in labeled_folds(5, matrix, outcomes, seed=seed):
        calibrated[test] = Calibrator.fit(scores[train], outcomes[train])(scores[test])
    return calibrated
