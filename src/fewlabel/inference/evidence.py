"""All that an estimate rests on: predictions, held-out labels, and how those were drawn."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.labels.sampling import AuditSample
from fewlabel.metrics.intervals import CV_INFLATION, effective_size

FEWEST_BLANKS = 25
"""Chance rules the score of fewer blank rows, so it is estimated for rows like the labeled ones."""


@dataclass(frozen=True)
class Evidence:
    """Some rows of a table: labeled ones, skipped ones, and a sample of the blank ones.

    Attributes
    ----------
    predictions : array of shape (n_rows,) or (n_rows, n_classes)
        On a labeled row, it was made without that row's label.
    truth : array of shape (n_rows,)
        The class code or the number, with NaN where none is known.
    sample : AuditSample
    population : array of shape (n_rows,)
        Each row's weight among the rows that the estimate is for.
    n_population : float
        How many rows those stand for; infinite for any rows like the labeled ones.
    novelty : array of shape (n_rows,)
        The chance that a row is of a class that no label tests.
    is_calibrated : bool
        Whether the probabilities were calibrated on these labels, and may be leaned on.
    quota_chance : float
        As in `ClassShares`.
    clusters : array of shape (n_rows,), or None
        Each row's group, where the rows of one may err together.
    """

    predictions: Array
    truth: Array
    sample: AuditSample
    population: Array
    n_population: float
    novelty: Array
    is_calibrated: bool = False
    quota_chance: float = 0.0
    clusters: Array | None = None

    @property
    def n_scored(self) -> int:
        """How many labels stand behind an estimate."""
        n_asked = int(self.sample.is_asked.sum()) if self.is_calibrated else 0
        return int(self.sample.is_counted.sum()) + n_asked

    @property
    def inflation(self) -> float:
        """The variance of a weighted score of the counted rows, over that of independent ones."""
        weights = self.sample.weights[self.sample.is_counted]
        if_independent = effective_size(len(weights), weights)
        design_effect = if_independent / self.sample.effective_size(self.sample.is_counted)
        return CV_INFLATION * design_effect

    def take(self, rows: Array) -> Self:
        """The evidence on the rows under a mask, or at some positions."""
        kept_share = self.population[rows].sum() / (self.population.sum() or 1)
        return replace(
            self,
            predictions=self.predictions[rows],
            truth=self.truth[rows],
            sample=self.sample.take(rows),
            population=self.population[rows],
            n_population=self.n_population * kept_share if kept_share else 0.0,
            novelty=self.novelty[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
        )

    def counted(self) -> Self:
        """Only the rows whose labels are the random sample."""
        return self.take(self.sample.is_counted)

    def for_rows_like_the_labeled(self) -> Self:
        """The evidence for plain cross-validation, where too few rows are blank to speak of."""
        weights = self.sample.weights
        return replace(self, population=weights, n_population=np.inf, is_calibrated=False)
