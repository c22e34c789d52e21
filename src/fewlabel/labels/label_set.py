"""The labels of a table as class codes or numbers, in the form that a fit takes them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from fewlabel.core import Array, Data
from fewlabel.core.base import relative_weights
from fewlabel.errors import InputError
from fewlabel.features.frame import without_zero_decimals
from fewlabel.labels.class_list import ClassList, ListedClass
from fewlabel.labels.record import Origin
from fewlabel.labels.resolution import Resolution
from fewlabel.messages import Message

if TYPE_CHECKING:
    from fewlabel.tasks.task import Task

_FEWEST_TO_WEIGH = 10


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
    origins, cohorts, worth : arrays of shape (n_rows,)
        As in the `Resolution` of the record.
    listed : tuple of ListedClass
        The user's list of the classes, if there is one.
    unlabeled_classes : tuple of int
        The positions in ``classes`` of those that only the list has.
    sample_weight : array of shape (n_rows,), or None
        Above zero on the labeled rows, where the usual weight is one.
    """

    task: "Task"
    classes: Array
    values: Array
    origins: Array
    cohorts: Array
    worth: Array
    listed: ClassList = ()
    unlabeled_classes: tuple[int, ...] = ()
    sample_weight: Array | None = None

    @classmethod
    def of(
        cls, task: "Task", classes: Array, values: Array, found: Resolution, listed: ClassList = ()
    ) -> Self:
        return cls(task, classes, values, found.origins, found.cohorts, found.worth, listed)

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
    def counted_worth(self) -> Array:
        """Each label's ``worth``, which is one where its order has not been assessed."""
        return np.asarray(np.nan_to_num(self.worth, nan=1))

    @property
    def is_picked(self) -> Array:
        """Which rows have a label that the user gave without being asked."""
        return self.came_as(Origin.CHOSEN, Origin.ACCEPTED, Origin.CORRECTED)

    @property
    def is_passed_over(self) -> Array:
        """Which rows are blank although the user has seen them."""
        return np.asarray((self.origins == Origin.SKIPPED) | (self.origins == Origin.PASSED))

    @property
    def can_weigh_members(self) -> Array:
        """Which labels may judge the members: not those that the user picked, if there are others.

        Corrections are a sample of the blend's mistakes, on which its worst members do best.
        """
        unbiased = self.is_random | self.is_asked
        return unbiased if unbiased.sum() >= _FEWEST_TO_WEIGH else self.known

    def came_as(self, *origins: Origin) -> Array:
        """Which rows have a label of one of these origins."""
        is_wanted = np.zeros(len(Origin), dtype=bool)
        is_wanted[list(origins)] = True
        return np.asarray(self.known & is_wanted[self.origins])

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
            self,
            values=self.values[rows],
            origins=self.origins[rows],
            cohorts=self.cohorts[rows],
            worth=self.worth[rows],
            sample_weight=weights,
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


def _spelled(name: object) -> str:
    return without_zero_decimals(str(name))
