"""The labels of a table, and where each came from."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length

from fewlabel.core import Array, Data, is_missing
from fewlabel.core.blanks import as_vector
from fewlabel.errors import unknown
from fewlabel.messages import N_

if TYPE_CHECKING:
    from fewlabel.auto.task import Task

# Someone who checks guesses also finds mistakes. So many accepted ones are believed for each.
_ACCEPTED_PER_CHOSEN = 10
_FEWEST_TO_WEIGH = 10


class Origin(IntEnum):
    """How a row came to be labeled.

    Attributes
    ----------
    GIVEN : it came with the table, and is taken to be a random draw unless the counts say not
    RANDOM : drawn at random, by us or by the user's word
    UNCERTAIN, START : asked by us, for its features
    CHOSEN : picked by the user, perhaps because of its label or our guess
    ACCEPTED : picked by the user, and equal to our guess
    """

    GIVEN = 0
    RANDOM = 1
    UNCERTAIN = 2
    START = 3
    CHOSEN = 4
    ACCEPTED = 5


def origins_of(picked: Data, n_rows: int) -> Array:
    """Each row's `Origin`, from its name, or from a mask of the rows that were not random."""
    origins = np.full(n_rows, Origin.GIVEN, dtype=np.int8)
    if picked is None:
        return origins
    picked = as_vector(picked)
    check_consistent_length(origins, picked)
    rows = np.flatnonzero(~is_missing(picked))
    for value in set(picked[rows].tolist()):
        origins[rows[picked[rows] == value]] = _origin(value)
    return origins


def _origin(value: object) -> Origin:
    if not isinstance(value, str):
        return Origin.CHOSEN if value else Origin.GIVEN
    if value.upper() not in Origin.__members__:
        raise unknown(N_("origin"), value, map(str.lower, Origin.__members__))
    return Origin[value.upper()]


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
        """Which rows have a label, and count as drawn at random."""
        return self.came_as(Origin.GIVEN, Origin.RANDOM)

    @cached_property
    def is_asked(self) -> Array:
        """Which rows have a label that we asked for, by their features alone."""
        return self.came_as(Origin.UNCERTAIN, Origin.START)

    @property
    def weigh_members(self) -> Array:
        """Which labels may judge the members: not those that the user picked, if there are others.

        Corrections are a sample of the blend's mistakes, on which its worst members do best.
        """
        unbiased = self.is_random | self.is_asked
        return unbiased if unbiased.sum() >= _FEWEST_TO_WEIGH else self.known

    def came_as(self, *origins: Origin) -> Array:
        """Which rows have a label of one of these origins."""
        return np.asarray(self.known & np.isin(self.origins, origins))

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

    def hide(self, rows: Array) -> Self:
        """The same table, blank on these rows too."""
        return self.hide_all_but(np.setdiff1d(np.flatnonzero(self.known), rows))

    def hide_all_but(self, rows: Array) -> Self:
        """The same table, blank except on these rows."""
        values = np.full(len(self.values), np.nan)
        values[rows] = self.values[rows]
        return replace(self, values=values)

    def without_copied_guesses(self) -> Self:
        """The labels to learn from.

        A guess that was pasted back teaches nothing, and it repeats the labels that it came from,
        which would flatter their held-out scores. A class keeps a label even so.
        """
        accepted = np.flatnonzero(self.came_as(Origin.ACCEPTED))
        n_believed = _ACCEPTED_PER_CHOSEN * self.came_as(Origin.CHOSEN).sum()
        is_kept = self.known.copy()
        is_kept[np.random.default_rng(0).permutation(accepted)[n_believed:]] = False
        if len(self.classes):
            is_kept |= self.known & ~np.isin(self.values, self.values[is_kept])
        return self.hide_all_but(np.flatnonzero(is_kept)) if is_kept.any() else self
