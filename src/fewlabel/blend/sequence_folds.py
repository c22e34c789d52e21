"""Holding out labels in sequences, so that they lie as far from the others as the blank rows do.

The idea is that of Milà, Mateu, Pebesma and Meyer (2022) for maps. Neighbors in a sequence tend to
share their class, so a label that is tested beside others flatters the rows that have none near.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import binomtest

from fewlabel.core import Array
from fewlabel.features.sequences import Sequences
from fewlabel.folds import Fold

_SIGNIFICANCE = 0.01
_FEWEST_STRETCHES = 8


@dataclass(frozen=True)
class Stretches:
    """Labels that are held out together.

    Attributes
    ----------
    ids : for each row of the table, its label's stretch
    margin : the steps around a tested label in which no other is trained on
    """

    sequences: Sequences
    ids: Array
    margin: float

    @classmethod
    def of(cls, sequences: Sequences, known: Array) -> Self | None:
        """None where the labels are scattered, as if they were drawn row by row."""
        if known.all():  # then only other sequences are left to predict
            usual_gap = np.inf if len(sequences.lengths) > 1 else float(len(known))
        else:
            gaps = steps_to_nearest(sequences, known)
            usual_gap = float(np.quantile(gaps[~known], 0.5, method="lower"))
            if not _lie_closer(gaps[known], gaps[~known], usual_gap):
                return None
        if np.isinf(usual_gap):
            return cls(sequences, sequences.ids, margin=0)

        rows = sequences.order[known[sequences.order]]
        is_apart = np.diff(sequences.places[rows]) > usual_gap
        runs = np.r_[0, np.cumsum(is_apart | (np.diff(sequences.ids[rows]) != 0))]
        longest = max(len(rows) // _FEWEST_STRETCHES, 1)
        is_cut = (np.arange(len(rows)) - np.searchsorted(runs, runs)) % longest == 0
        ids = np.full(len(known), -1)
        ids[rows] = np.cumsum(is_cut)
        return cls(sequences, ids, margin=min(usual_gap, longest / 2))

    def with_margins(self, fold: Fold, rows: Array, known: Array) -> Fold:
        """A fold of the table's ``rows``, without the training labels near its tested ones."""
        train, test = fold
        is_tested = np.zeros(len(self.ids), dtype=bool)
        is_tested[rows[test]] = True
        is_far = steps_to_nearest(self.sequences, is_tested)[rows[train]] > self.margin
        return (train[is_far], test) if known[train[is_far]].any() else fold


def steps_to_nearest(sequences: Sequences, is_marked: Array) -> Array:
    """From each row to the nearest other marked one in its sequence; infinite if there is none."""
    marks = np.r_[-1, np.flatnonzero(is_marked[sequences.order]), len(is_marked)]
    starts, ends = sequences.window(len(is_marked))
    before = marks[np.searchsorted(marks, sequences.places) - 1]
    after = marks[np.searchsorted(marks, sequences.places, side="right")]
    back = np.where(before >= starts, sequences.places - before, np.inf)
    return np.asarray(np.minimum(back, np.where(after < ends, after - sequences.places, np.inf)))


def _lie_closer(of_labels: Array, of_blanks: Array, usual_gap: float) -> bool:
    """Whether more of the labels than of the blank rows have a label near, beyond chance."""
    is_near, are_blanks_near = (gaps < max(usual_gap, 2) for gaps in (of_labels, of_blanks))
    n_pairs = (len(is_near) + 1) // 2  # near labels come in pairs
    test = binomtest(int(is_near.sum()) // 2, n_pairs, are_blanks_near.mean(), "greater")
    return bool(test.pvalue < _SIGNIFICANCE)
