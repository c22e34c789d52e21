"""Predictions for labeled rows that were made without their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.folds import Fold, tested_rows


@dataclass(frozen=True)
class HeldOut:
    """Cross-validated predictions for labeled rows, with their labels hidden and cells in view.

    Attributes
    ----------
    rows : positions in the training table
    truth : their class codes, or numbers
    predicted : the blend's probabilities, or numbers; its weights and calibration were held out too
    uncalibrated : the same before the last calibration
    labels_only : the same from the members that ignore blank rows
    weights : each row's weight in the estimate; zero for one that was not picked at random
    """

    rows: Array
    truth: Array
    predicted: Array
    uncalibrated: Array
    labels_only: Array
    weights: Array

    def counted(self) -> "HeldOut":
        """Only the rows that count in the estimate."""
        return HeldOut(*(field[self.weights > 0] for field in vars(self).values()))


@dataclass(frozen=True)
class MemberScores:
    """What a blend is fitted to.

    Attributes
    ----------
    held_out : array of shape (n_members, n_tested, n_outputs)
        The members' scores for the test rows, fold after fold.
    on_blanks : array of shape (n_members, n_sampled, n_outputs)
        Their final scores for a sample of the rows that were not learned from.
    n_blanks : int
        How many rows that sample stands for.
    priors : array of shape (n_members,)
        Their weights before any label is seen.
    folds : sequence of (train, test) positions
    """

    held_out: Array
    on_blanks: Array
    n_blanks: int
    priors: Array
    folds: Sequence[Fold]

    @property
    def tested(self) -> Array:
        """The test rows, fold after fold."""
        return tested_rows(self.folds)

    def of_members(self, members: Array) -> Self:
        return replace(
            self,
            held_out=self.held_out[members],
            on_blanks=self.on_blanks[members],
            priors=self.priors[members],
        )

    def splits(self) -> Iterator[tuple[Array, slice]]:
        """For each fold, a mask of the `tested` rows that it trains on, and those that it tests."""
        tested, start = self.tested, 0
        for train, test in self.folds:
            yield np.isin(tested, train), slice(start, start + len(test))
            start += len(test)
