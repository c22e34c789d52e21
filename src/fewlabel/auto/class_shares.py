"""What the labels say about how common each class is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.auto.label_set import LabelSet, Origin
from fewlabel.core import Array, chance_of_quotas, estimate_shares

# Tuned with the members in `fewlabel.auto.roster`.
_START_WEIGHT = 0.5  # start rows stand for the table, though not in proportion
_RANDOM_OVER_QUOTA = 3  # how many labels by quota one that is known to be random outweighs


@dataclass(frozen=True)
class ClassShares:
    """The class shares that the labels suggest. Every class has one above zero.

    Attributes
    ----------
    values : array of shape (n_classes,), without those that only the class list has
    n_labels : how many labels stand behind them
    looseness : from 0 to 1, how far the blank rows should decide the shares instead, since the
        given labels may be so many of each class
    """

    values: Array
    n_labels: float
    looseness: float

    @classmethod
    def of(cls, labels: LabelSet) -> Self:
        labels = labels.with_classes(labels.is_labeled_class)
        n_classes = len(labels.classes)
        if n_classes < 2:
            return cls(np.ones(n_classes), n_labels=0, looseness=0)
        given, random, start = (
            np.bincount(labels.values[rows].astype(int), labels.weights[rows], n_classes)
            for rows in map(labels.came_as, (Origin.GIVEN, Origin.RANDOM, Origin.START))
        )
        could_be_quotas = given.any() and not labels.known.all()
        quota_chance = chance_of_quotas(given) if could_be_quotas else 0.0
        counts = random + (1 - quota_chance) * given + _START_WEIGHT * start
        n_sampled = given.sum() + _RANDOM_OVER_QUOTA * random.sum()
        if n_sampled:
            looseness = quota_chance * given.sum() / n_sampled
        else:
            looseness = 0.0 if start.any() else 1.0
        return cls(estimate_shares(counts), float(counts.sum()), float(looseness))
