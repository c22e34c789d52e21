"""Each class's share of a whole table, or the mean of its numbers, with intervals.

The labeled rows are counted. The mean over the blank ones is that of the predictions, corrected by
the held-out residuals: cross-prediction-powered inference (Zrnic and Candès, 2024), through the
same `Evidence` as the accuracy. Counting the guesses instead would favor the common classes.
"""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from fewlabel.auto import AutoEstimator
from fewlabel.auto.class_shares import ClassShares
from fewlabel.auto.evidence import Design
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE, HeldOut
from fewlabel.auto.label_set import Origin
from fewlabel.auto.task import Task
from fewlabel.core import Array
from fewlabel.metrics import Interval

Totals: TypeAlias = dict[str, Interval]
"""Each class's share of the rows, or for numbers their ``"mean"``."""


@dataclass(frozen=True)
class Census:
    """The rows that a model was fitted on, as a sample of their table.

    Attributes
    ----------
    outputs : each row's class probabilities or number; on a counted row, its label
    is_counted : the rows whose label is the user's own, and not a guess that was pasted back
    is_guessed : the other rows that have a prediction
    sampling : how many of the table's blank rows each blank row here stands for
    looseness : how far the labels may be quotas
    """

    task: Task
    names: list[str]
    outputs: Array
    is_counted: Array
    is_guessed: Array
    sampling: float
    held_out: HeldOut
    design: Design
    looseness: float

    @classmethod
    def of(cls, model: AutoEstimator, n_blanks: int | None = None) -> Self:
        """``n_blanks`` counts those of the table, if the model has seen only some."""
        labels = model.labels_
        is_counted = labels.known & (labels.origins != Origin.ACCEPTED)
        outputs = model.training_predictions_.reshape(len(is_counted), -1).copy()
        outputs[is_counted] = labels.task.as_outputs(labels.values[is_counted], len(labels.classes))
        is_guessed = ~is_counted & ~model.unreadable_
        n_seen = int((is_guessed & ~labels.known).sum())
        return cls(
            labels.task,
            model.class_names() or ["mean"],
            outputs,
            is_counted,
            is_guessed,
            sampling=n_blanks / n_seen if n_blanks and n_seen else 1.0,
            held_out=model.held_out_,
            design=model.fit_.assessment.delivered.design,
            looseness=ClassShares.of(model.fit_.labels).looseness,
        )

    def n_rows(self, rows: Array) -> int:
        """How many rows of the table those under a mask stand for."""
        n_guessed = self.sampling * np.count_nonzero(rows & self.is_guessed)
        return round(float(np.count_nonzero(rows & self.is_counted) + n_guessed))

    def totals(self, rows: Array) -> Totals | None:
        """Of the rows under a mask. None where too few of them have a random label."""
        counted = self.outputs[rows & self.is_counted]
        guessed = self.outputs[rows & self.is_guessed]
        if len(counted) < FEWEST_TO_ESTIMATE:  # an exact share of so few would show their labels
            return None
        if not len(guessed):
            means = counted.mean(axis=0).tolist()
            return {n: Interval(m, m, m) for n, m in zip(self.names, means, strict=True)}
        is_tested = rows[self.held_out.rows]
        if np.count_nonzero(self.design.weights[is_tested]) < FEWEST_TO_ESTIMATE:
            return None

        n_guessed = self.sampling * len(guessed)
        design = self.design.within(is_tested, np.ones(len(self.design.novelty), dtype=bool))
        on_guessed = self.task.means(
            guessed,
            self.held_out.predicted[is_tested],
            self.held_out.truth[is_tested],
            replace(design, n_blanks=n_guessed),
            self.looseness,
        )
        sums = counted.sum(axis=0)[:, None] + n_guessed * on_guessed
        ends = (sums / (len(counted) + n_guessed)).tolist()
        return {name: Interval(*row) for name, row in zip(self.names, ends, strict=True)}
