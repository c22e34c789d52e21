"""Probability columns made by any program: what they mean, and calibrating them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from fewlabel.calibration import Calibrator
from fewlabel.core import Array
from fewlabel.errors import InputError, unknown
from fewlabel.evaluation import ClassPredictions
from fewlabel.features.frame import clean_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.folds import labeled_folds
from fewlabel.messages import N_, Message
from fewlabel.sheets.added_columns import free_name
from fewlabel.sheets.class_names import class_key
from fewlabel.sheets.writing import Output
from fewlabel.tables import Edits

_POSITIVE = {"1", "yes", "y", "true", "positive", "是"}
_FEWEST_TO_CALIBRATE = 10
_FOLDS = 5


def read_probabilities(frame: pl.DataFrame, names: Sequence[str]) -> Array:
    """The named columns, shape (n_rows, n_names), with NaN where a cell is empty."""
    columns = []
    for name in names:
        text = clean_text(frame[name])
        numbers = parse_numbers(text.str.replace(",", ".", literal=True))
        wrong = text.filter(text.is_not_null() & ~numbers.is_between(0, 1).fill_null(False))
        if len(wrong):
            raise InputError(Message("not_a_probability", column=name, cells=list(wrong)))
        columns.append(numbers.to_numpy())
    return np.column_stack(columns)


@dataclass(frozen=True)
class ProbabilityColumns:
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
                raise InputError(Message("probability_columns_mismatch", classes=classes))
            return cls(names, [code for code in codes if code is not None])
        if positive is not None:
            if class_key(positive) not in keys:
                raise unknown(N_("class"), positive, classes)
            code: int | None = keys.index(class_key(positive))
        elif predicted is not None:
            code = _class_that_rises(values[:, 0], predicted) if len(classes) == 2 else None
            if code is None:
                return cls(names, None)
        elif (code := _class_in(names[0], keys)) is None:
            code = next((code for code, key in enumerate(keys) if key in _POSITIVE), None)
        if code is None or len(classes) != 2:
            raise InputError(Message("unclear_probability", column=names[0]))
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

    def calibrate(
        self, frame: pl.DataFrame, predictions: ClassPredictions, output: Output, seed: int
    ) -> ClassPredictions:
        """Write calibrated copies of the columns, and give the predictions calibrated out of fold.

        ``frame`` holds the rows of ``predictions``.
        """
        if len(frame) < _FEWEST_TO_CALIBRATE:
            raise InputError(Message("too_few_to_calibrate", fewest=_FEWEST_TO_CALIBRATE))
        matrix = self.matrix(read_probabilities(frame, self.names))
        outcomes = self.outcomes(predictions)
        calibrator = Calibrator.fit(_log_scores(matrix), outcomes)
        names = [free_name(f"{name}_calibrated", output.source.headers) for name in self.names]
        has_comma = frame[self.names[0]].cast(pl.String).str.contains(",", literal=True).any()
        annotate = partial(self._with_calibrated, calibrator, names)
        output.write(annotate, Edits(decimal="," if has_comma else ".", percentages=names))
        return self.attach(predictions, _calibrated_out_of_fold(matrix, outcomes, seed))

    def _with_calibrated(
        self, calibrator: Calibrator, names: list[str], batch: pl.DataFrame, start: int
    ) -> pl.DataFrame:
        values = read_probabilities(batch, self.names)
        is_whole = ~np.isnan(values).any(axis=1)
        calibrated = np.full(values.shape, np.nan)
        calibrated[is_whole] = self.columns(calibrator(_log_scores(self.matrix(values[is_whole]))))
        return batch.with_columns(
            pl.Series(name, column.round(9), nan_to_null=True)
            for name, column in zip(names, calibrated.T, strict=True)
        )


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


def _log_scores(matrix: Array) -> Array:
    return np.asarray(np.log(np.maximum(matrix, 1e-12)))


def _calibrated_out_of_fold(matrix: Array, outcomes: Array, seed: int) -> Array:
    """Each row's probabilities under a calibrator that was fitted on other rows."""
    calibrated, scores = np.empty_like(matrix), _log_scores(matrix)
    for train, test in labeled_folds(_FOLDS, matrix, outcomes, seed=seed):
        calibrated[test] = Calibrator.fit(scores[train], outcomes[train])(scores[test])
    return calibrated
