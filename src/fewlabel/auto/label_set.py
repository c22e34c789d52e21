"""The labels of a table, and where each came from."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length

from fewlabel.core import Array, Data

if TYPE_CHECKING:
    from fewlabel.auto.task import Task


class Origin(IntEnum):
    """How a row came to be labeled. Only ``RANDOM`` rows are a fair sample of the table."""

    RANDOM = 0
    UNCERTAIN = 1
    START = 2
    CHOSEN = 3


def origins_of(picked: Data, n_rows: int) -> Array:
    """Each row's `Origin`, from a mask of the rows that were not drawn at random, or None."""
    origins = np.full(n_rows, Origin.RANDOM, dtype=np.int8)
    if picked is not None:
        check_consistent_length(origins, picked)
        origins[np.asarray(picked, dtype=bool)] = Origin.CHOSEN
    return origins


@dataclass(frozen=True)
class LabelSet:
    """All that a fit may know of the target. It is made once, where the labels come in.

    Attributes
    ----------
    task : Task
    classes : array of shape (n_classes,)
        The sorted classes; empty for numbers.
    values : array of shape (n_rows,)
        Each row's position in ``classes``, or its number, with NaN for a blank.
    origins : array of shape (n_rows,)
        Each labeled row's `Origin`.
    """

    task: "Task"
    classes: Array
    values: Array
    origins: Array

    @cached_property
    def known(self) -> Array:
        """Which rows have a label."""
        return np.asarray(~np.isnan(self.values))

    @cached_property
    def is_random(self) -> Array:
        """Which rows have a label and were drawn at random."""
        return np.asarray(self.known & (self.origins == Origin.RANDOM))

    @property
    def varies(self) -> bool:
        """Whether the labels differ, so that there is something to learn."""
        return len(np.unique(self.values[self.known])) > 1

    def targets(self) -> Array:
        """The labeled rows' class indicators, or their numbers: (n_labeled, n_outputs)."""
        return self.task.as_outputs(self.values[self.known], len(self.classes))

    def take(self, rows: Array) -> Self:
        """The labels of a table that has only these rows."""
        return replace(self, values=self.values[rows], origins=self.origins[rows])

    def hide_all_but(self, rows: Array) -> Self:
        """The same table, blank except on these rows."""
        values = np.full(len(self.values), np.nan)
        values[rows] = self.values[rows]
        return replace(self, values=values)
