"""What the labels say about how common each class is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.auto.label_set import LabelSet
from fewlabel.core import Array, estimate_shares, looks_chosen_by_class

_UNSEEN_COUNT = 0.5  # for a class that no random label has


@dataclass(frozen=True)
class ClassShares:
    """The class shares of the random labels. Every class has one above zero.

    Attributes
    ----------
    values : array of shape (n_classes,)
    chosen_by_class : whether so many of each class were labeled, so that the counts say nothing
    """

    values: Array
    chosen_by_class: bool

    @classmethod
    def of(cls, labels: LabelSet) -> Self:
        codes = labels.values[labels.is_random].astype(int)
        counts = np.bincount(codes, minlength=len(labels.classes))
        if len(counts) < 2:
            return cls(np.ones(len(counts)), chosen_by_class=False)
        chosen_by_class = looks_chosen_by_class(counts) and not labels.known.all()
        return cls(estimate_shares(np.maximum(counts, _UNSEEN_COUNT)), chosen_by_class)
