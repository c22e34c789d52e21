"""Predictions as the cells of the added columns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.numbers import parse_numbers
from fewlabel.model.decision import decide
from fewlabel.model.steps import NOVELTY
from fewlabel.model_file import SavedModel, Usage
from fewlabel.sheets.added_columns import as_numbers
from fewlabel.sheets.class_names import class_key

_LABEL_TYPES = {"integer": pl.Int64, "float": pl.Float64}
_CONFIDENCE_DECIMALS, _PROBABILITY_DECIMALS = 4, 9


@dataclass(frozen=True)
class PredictionCells(ABC):
    """The added columns that depend on the task, each by its kind, such as ``filled``."""

    usage: Usage
    classes: list[str]

    @classmethod
    @abstractmethod
    def of(cls, saved: SavedModel, with_probabilities: bool, n_random: float) -> Self: ...

    @property
    @abstractmethod
    def kinds(self) -> list[str]:
        """Every kind of added column, in order."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one row's prediction."""

    def choices(self, listed: Sequence[str]) -> list[object]:
        """The classes, with any others that are listed, as the kind of cell that one types."""
        names = list(dict.fromkeys([*self.classes, *listed]))
        return self.given(pl.Series(names, dtype=pl.String)).to_list()

    @abstractmethod
    def given(self, spellings: pl.Series) -> pl.Series:
        """The given labels as ``filled`` shows them, with null for every other row."""

    def codes(self, predictions: Array) -> Array | None:
        """The classes that are decided on, if there are any."""
        return None

    def guessed(self, texts: pl.Series) -> pl.Series:
        """The guesses of an earlier run, as cells of this one."""
        return self.given(texts)

    @abstractmethod
    def predicted(self, predictions: Array) -> dict[str, pl.Series]:
        """The cells of the predicted rows."""


@dataclass(frozen=True)
class ClassCells(PredictionCells):
    """The class, the confidence in it, and on request a mark for review and each probability.

    Attributes
    ----------
    costs : what missing each class costs, if not the same
    named_share : the chance that a row is of one of ``classes`` at all
    """

    costs: Array | None
    named_share: float
    with_probabilities: bool
    marks_novel: bool

    @classmethod
    def of(cls, saved: SavedModel, with_probabilities: bool, n_random: float) -> Self:
        classes = saved.class_names
        # With one class, Laplace's rule of succession, since another may yet turn up.
        named_share = (n_random + 1) / (n_random + 2) if len(classes) == 1 else 1.0
        marks_novel = saved.model.has_step(NOVELTY)
        return cls(saved.usage, classes, saved.costs, named_share, with_probabilities, marks_novel)

    @property
    def kinds(self) -> list[str]:
        kinds = ["filled", "source", "confidence", "ask", "picked", "guess"]
        if self.usage.marks_review:
            kinds.append("review")
        if self.marks_novel:
            kinds.append("novel")
        if self.with_probabilities:
            kinds += [f"p_{name}" for name in self.classes]
        return kinds

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.classes),)

    def given(self, spellings: pl.Series) -> pl.Series:
        if self.usage.exact_labels or not spellings.count():
            return self._typed(spellings)
        by_key = {class_key(name): name for name in self.classes}
        names = {
            spelling: by_key.get(class_key(spelling), spelling.strip())
            for spelling in spellings.drop_nulls().unique()
        }
        return self._typed(spellings.replace(names))

    def codes(self, predictions: Array) -> Array:
        return decide(predictions, self.costs)[0]

    def predicted(self, predictions: Array) -> dict[str, pl.Series]:
        probabilities = self.named_share * predictions
        codes, confidence = decide(probabilities, self.costs)
        confidence = confidence.round(_CONFIDENCE_DECIMALS)
        is_accepted = np.zeros(len(codes), dtype=bool)
        if self.usage.accept_from is not None:
            is_accepted = confidence >= self.usage.accept_from
        cells = {
            "filled": self._typed(pl.Series(self.classes)).gather(codes),
            "confidence": pl.Series(confidence),
            "review": pl.Series(["yes", None]).gather(is_accepted.astype(int)),
        }
        if self.with_probabilities:
            for name, values in zip(self.classes, probabilities.T, strict=True):
                cells[f"p_{name}"] = pl.Series(values.round(_PROBABILITY_DECIMALS))
        return cells

    def _typed(self, names: pl.Series) -> pl.Series:
        """Class names as the kind of cell that the labels were."""
        if self.usage.label_type == "boolean":
            truths = {"true": True, "false": False}
            lowered = names.str.to_lowercase()
            return lowered.replace_strict(truths, default=None, return_dtype=pl.Boolean)
        return names.cast(_LABEL_TYPES.get(self.usage.label_type, pl.String), strict=False)


@dataclass(frozen=True)
class NumberCells(PredictionCells):
    """The number, and the ends of its interval where the ``margin`` is finite."""

    margin: float

    @classmethod
    def of(cls, saved: SavedModel, with_probabilities: bool, n_random: float) -> Self:
        return cls(saved.usage, [], saved.fitted["margin"])

    @property
    def kinds(self) -> list[str]:
        return ["filled", "source", "low", "high", "ask", "picked", "guess"]

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def given(self, spellings: pl.Series) -> pl.Series:
        return parse_numbers(spellings, self.usage.decimal)

    def guessed(self, texts: pl.Series) -> pl.Series:
        return pl.Series(as_numbers(texts), nan_to_null=True)

    def predicted(self, predictions: Array) -> dict[str, pl.Series]:
        margin = self.margin if np.isfinite(self.margin) else np.nan
        numbers = {"filled": predictions, "low": predictions - margin, "high": predictions + margin}
        return {
            kind: pl.Series(values.round(self.usage.digits), nan_to_null=True)
            for kind, values in numbers.items()
        }


def cells_for(saved: SavedModel, with_probabilities: bool, n_random: float = 0) -> PredictionCells:
    """How the predictions of a model with so many random labels are written."""
    return _BY_TASK[saved.task].of(saved, with_probabilities, n_random)


_BY_TASK: dict[str, type[PredictionCells]] = {
    "classification": ClassCells,
    "regression": NumberCells,
}
