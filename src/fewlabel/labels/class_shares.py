"""What the labels say about how common each class is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core import Array, chance_of_quotas, estimate_shares
from fewlabel.core.shares import slack_for
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.labels.sampling import audit_sample

# Tuned with the members in `fewlabel.blend.roster`.
_START_WEIGHT = 0.5  # start rows stand for the table, though not in proportion
_RANDOM_OVER_QUOTA = 3  # how many labels by quota one that is known to be random outweighs


@dataclass(frozen=True)
class ClassShares:
    """The class shares that the labels suggest. Every class has one above zero.

    Attributes
    ----------
    values : array of shape (n_classes,), without those that only the class list has
    n_labels : how many labels stand behind them
    quota_chance : the probability that the labels are so many of each class, and say nothing of
        the shares. The blank rows then decide those. It is one where no label is a sample.
    """

    values: Array
    n_labels: float
    quota_chance: float

    @property
    def slack(self) -> float:
        """How loosely a member's soft labels are held to the shares."""
        return slack_for(self.n_labels) + self.quota_chance

    @classmethod
    def of(cls, labels: LabelSet) -> Self:
        labels = labels.with_classes(labels.is_labeled_class)
        n_classes = len(labels.classes)
        if n_classes < 2:
            return cls(np.ones(n_classes), n_labels=0, quota_chance=0)

        def count(origin: Origin, weights: Array) -> Array:
            rows = labels.came_as(origin)
            return np.bincount(labels.values[rows].astype(int), weights[rows], n_classes)

        in_sample = labels.weights * audit_sample(labels).weights
        given, random = count(Origin.GIVEN, in_sample), count(Origin.RANDOM, in_sample)
        start = count(Origin.START, labels.weights)
        given_are_quotas = 0.0
        if given.any() and not labels.known.all():
            given_are_quotas = chance_of_quotas(count(Origin.GIVEN, labels.weights))
        counts = random + (1 - given_are_quotas) * given + _START_WEIGHT * start

        if n_sampled := given.sum() + _RANDOM_OVER_QUOTA * random.sum():
            quota_chance = given_are_quotas * given.sum() / n_sampled
        else:
            quota_chance = 0.0 if start.any() else 1.0
        return cls(estimate_shares(counts), float(counts.sum()), float(quota_chance))
