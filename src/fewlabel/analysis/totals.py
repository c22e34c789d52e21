"""Each class's share of a whole table, or the mean of its numbers, with intervals.

The labeled rows are counted. The mean over the others is estimated as the accuracy is, from
predictions and held-out residuals: cross-prediction-powered inference (Zrnic and Candès, 2024).
Counting the guesses instead would favor the common classes.
"""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from fewlabel.auto import AutoEstimator
from fewlabel.core import Array
from fewlabel.inference.evidence import Evidence
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.metrics import Interval
from fewlabel.tasks import Task

Totals: TypeAlias = dict[str, Interval]
"""Each class's share of the rows, or for numbers their `MEAN`."""

MEAN = "mean"


@dataclass(frozen=True)
class TableSample:
    """The rows that a model was fitted on, as a sample of their table.

    Attributes
    ----------
    labeled, outputs : the rows whose labels are counted, and those labels as outputs
    guessed : for each row, how many rows of the table without such a label it stands for
    evidence, evidence_rows : what the estimates rest on, and its rows; None without an estimate
    """

    task: Task
    names: list[str]
    labeled: Array
    outputs: Array
    guessed: Array
    evidence: Evidence | None
    evidence_rows: Array

    @classmethod
    def of(cls, model: AutoEstimator, blanks_per_row: float = 1.0) -> Self:
        """``blanks_per_row`` is over one where the model was given only some of the blank rows."""
        fit, is_blank = model.fit_, ~model.labels_.known & ~model.unreadable_
        labeled = model.rows_[fit.labels.known]  # which leaves out guesses that were pasted back
        guessed = np.where(is_blank, float(blanks_per_row), model.labels_.known)
        guessed[labeled] = 0

        evidence = None
        if fit.assessment.delivered.score is not None:
            population = guessed[model.rows_]
            population[fit.is_blank] *= is_blank.sum() / max(fit.is_blank.sum(), 1)
            evidence = replace(fit.evidence(), population=population)
        names = model.class_names() or [MEAN]
        return cls(model.task, names, labeled, fit.labels.targets(), guessed, evidence, model.rows_)

    def n_rows(self, rows: Array) -> int:
        """How many rows of the table those under a mask stand for."""
        return round(float(rows[self.labeled].sum() + self.guessed[rows].sum()))

    def totals(self, rows: Array) -> Totals | None:
        """Estimate the totals of the rows under a mask. None where too few have a random label."""
        counted, n_guessed = self.outputs[rows[self.labeled]], float(self.guessed[rows].sum())
        if len(counted) < FEWEST_TO_ESTIMATE:  # an exact share of so few would show their labels
            return None
        ends = np.zeros((len(self.names), 3))
        if n_guessed:
            evidence = self.evidence and self.evidence.take(rows[self.evidence_rows])
            if evidence is None or not _is_enough(evidence):
                return None
            means = self.task.estimate_means(replace(evidence, n_population=n_guessed))
            ends = np.array([(mean.estimate, mean.low, mean.high) for mean in means])
        ends = (counted.sum(axis=0)[:, None] + n_guessed * ends) / (len(counted) + n_guessed)
        return {name: Interval(*row) for name, row in zip(self.names, ends.tolist(), strict=True)}


def _is_enough(evidence: Evidence) -> bool:
    is_guessed = evidence.population > 0
    has_labels = evidence.sample.is_counted.sum() >= FEWEST_TO_ESTIMATE
    return bool(has_labels and is_guessed.any() and evidence.sample.covers(is_guessed))
