"""The labels of a table, and where each came from."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length

from fewlabel.auto.class_list import ClassList, ListedClass
from fewlabel.core import Array, Data, is_missing
from fewlabel.core.base import relative_weights
from fewlabel.core.blanks import as_vector
from fewlabel.errors import InputError, unknown
from fewlabel.features.frame import without_zero_decimals
from fewlabel.messages import N_, Message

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
    listed : tuple of ListedClass
        The user's list of the classes, if there is one.
    unlabeled_classes : tuple of int
        The positions in ``classes`` of those that only the list has.
    sample_weight : array of shape (n_rows,), or None
        Above zero on the labeled rows, with a mean of one there.
    """

    task: "Task"
    classes: Array
    values: Array
    origins: Array
    listed: ClassList = ()
    unlabeled_classes: tuple[int, ...] = ()
    sample_weight: Array | None = None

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

    @property
    def is_labeled_class(self) -> Array:
        return np.isin(np.arange(len(self.classes)), self.unlabeled_classes, invert=True)

    @property
    def is_named_class(self) -> Array:
        """Which classes are listed or have a label in view. A hidden label names none."""
        listed = {_spelled(one.name) for one in self.listed}
        is_listed = np.array([_spelled(name) in listed for name in self.classes.tolist()], bool)
        return np.asarray(is_listed | np.isin(np.arange(len(self.classes)), self.values))

    @property
    def described_classes(self) -> ClassList:
        """Each of ``classes`` as it is listed, or else by its name alone."""
        by_name = {_spelled(one.name): one for one in self.listed}
        names = self.classes.tolist()
        return tuple(by_name.get(_spelled(name), ListedClass(name)) for name in names)

    @property
    def unlisted_classes(self) -> list[object]:
        listed = {_spelled(one.name) for one in self.listed}
        return [name for name in self.classes.tolist() if listed and _spelled(name) not in listed]

    @property
    def left_out_classes(self) -> list[object]:
        """Those of the list that are not among ``classes``."""
        known = {_spelled(name) for name in self.classes.tolist()}
        return [one.name for one in self.listed if _spelled(one.name) not in known]

    def with_listed_classes(self) -> Self:
        """With the classes of the list that no row has."""
        if not (new := self.left_out_classes):
            return self
        names = np.array([*self.classes.tolist(), *new])
        if self.known.any() and self.classes.dtype.kind != "U":  # the classes stay numbers
            try:
                names = np.r_[self.classes, np.array(new).astype(self.classes.dtype)]
            except ValueError:
                raise InputError(Message("listed_words_among_numbers", names=new)) from None
        classes, codes = np.unique(names, return_inverse=True)
        unlabeled = np.setdiff1d(codes, codes[: len(self.classes)])
        return self._recoded(classes, codes, unlabeled)

    def with_classes(self, is_kept: Array) -> Self:
        """With only the classes under a mask, which has those of all labeled rows."""
        if is_kept.all():
            return self
        unlabeled = np.flatnonzero(~self.is_labeled_class[is_kept])
        return self._recoded(self.classes[is_kept], np.cumsum(is_kept) - 1, unlabeled)

    def _recoded(self, classes: Array, codes: Array, unlabeled: Array) -> Self:
        values = self.values.copy()
        values[self.known] = codes[values[self.known].astype(int)]
        return replace(
            self, classes=classes, values=values, unlabeled_classes=tuple(unlabeled.tolist())
        )

    @property
    def weights(self) -> Array:
        """Each row's ``sample_weight``, or one."""
        return np.ones(len(self.values)) if self.sample_weight is None else self.sample_weight

    def weighted(self, sample_weight: Data) -> Self:
        """A label without weight becomes a blank, and equal weights are none."""
        weights = relative_weights(sample_weight, self.known)
        labels = self.on_rows_only(np.flatnonzero(weights))
        if len(np.unique(weights[labels.known])) <= 1:
            return labels
        return replace(labels, sample_weight=np.where(labels.known, weights, 1.0))

    def targets(self) -> Array:
        """The labeled rows' class indicators, or their numbers: (n_labeled, n_outputs)."""
        return self.task.as_outputs(self.values[self.known], len(self.classes))

    def take(self, rows: Array) -> Self:
        """The labels of a table that has only these rows."""
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return replace(
            self, values=self.values[rows], origins=self.origins[rows], sample_weight=weights
        )

    def on_rows_only(self, rows: Array) -> Self:
        """The same table, without the labels of any other rows, or classes that only those had."""
        if self.known[rows].sum() == self.known.sum():
            return self
        kept = self.hide_all_but(rows)
        return kept.with_classes(np.isin(np.arange(len(self.classes)), kept.values))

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


def _spelled(name: object) -> str:
    return without_zero_decimals(str(name))
