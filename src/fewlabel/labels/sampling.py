"""The labels that are a sample of the table, with their weights, and the rows that none covers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.messages import Message

FEWEST_TO_ESTIMATE = 8
"""The random labels that an estimate takes."""

_MOST_UNREACHED = 0.05  # of the blank rows; beyond it, an estimate would be a guess about them


@dataclass(frozen=True)
class AuditSample:
    """How each row takes part in an estimate. Every array has one entry for each row.

    Attributes
    ----------
    weights : the design weight of a row that was drawn at random, whether it was answered or
        skipped; zero for any other. They sum to the effective sample size.
    worth : how much of an independent label each is worth, which is one over its design effect
    is_skipped : it was drawn at random and passed over
    is_unreached : it is blank, and was appended after nearly all random rows were drawn
    is_asked : we asked for its label because of its features
    is_picked : the user picked it, perhaps because of its label
    is_corrected : the user picked it, and contradicted our guess
    """

    weights: Array
    worth: Array
    is_skipped: Array
    is_unreached: Array
    is_asked: Array
    is_picked: Array
    is_corrected: Array

    @property
    def is_counted(self) -> Array:
        """The rows whose labels back an estimate."""
        return np.asarray((self.weights > 0) & ~self.is_skipped)

    @property
    def is_ordered(self) -> Array:
        """The rows whose labels count for less, since they came in an order that tells."""
        return np.asarray(self.worth < 1)

    def effective_size(self, rows: Array) -> float:
        """How many independent, equally weighted labels would tell as much (Kish, 1965)."""
        weights, worth = self.weights[rows], self.worth[rows]
        return float(weights.sum() ** 2 / (weights**2 / worth).sum()) if weights.any() else 0.0

    def covers(self, is_blank: Array) -> bool:
        """Whether random rows could be drawn from nearly all of some blank rows."""
        return bool(self.is_unreached[is_blank].sum() <= _MOST_UNREACHED * is_blank.sum())

    def take(self, rows: Array) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    def notices(self, is_blank: Array) -> list[Notice]:
        """Say what weakens the sample, and what would mend it."""
        notices = []
        if self.is_unreached[is_blank].any():
            percent = 100 * float(self.is_unreached[is_blank].mean())
            message = Message("many_new_rows", percent=percent)
            if self.covers(is_blank):
                message = Message("new_rows", percent=percent)
            notices.append(Notice("new_rows", message))
        n_ordered, n_worth = int(self.is_ordered.sum()), self.worth[self.is_ordered].sum()
        if n_worth:
            message = Message("labels_in_order", n=n_ordered, worth=round(float(n_worth)))
            notices.append(Notice("order", message))
        elif n_ordered:
            notices.append(Notice("order", Message("labels_no_sample", n=n_ordered)))
        return notices


def audit_sample(labels: LabelSet) -> AuditSample:
    """Weigh the random and the given labels, so that together they stand for the whole table.

    Rows that were appended had less chance to be drawn, so the cohorts are post-strata (Holt and
    Smith, 1979): a label's weight is its stratum's rows over its stratum's labels.
    """
    strata, n_reached = find_strata(labels)
    is_reached, drawn = strata < n_reached, drawn_worth(labels)
    n_rows = np.bincount(strata, ~labels.known | (drawn > 0))
    n_drawn = np.bincount(strata, drawn)
    weights = np.zeros(len(strata))
    rows = np.flatnonzero(is_reached & (drawn > 0))
    weights[rows] = drawn[rows] * n_rows[strata[rows]] / n_drawn[strata[rows]]

    sample = AuditSample(
        weights,
        worth=labels.counted_worth,
        is_skipped=labels.origins == Origin.SKIPPED,
        is_unreached=~labels.known & ~is_reached & (n_reached > 0),
        is_asked=labels.is_asked,
        is_picked=labels.is_picked,
        is_corrected=labels.came_as(Origin.CORRECTED),
    )
    scale = sample.effective_size(rows) / (weights.sum() or 1)
    return replace(sample, weights=(scale * weights).round(12))  # so that equal weights are one


def drawn_worth(labels: LabelSet) -> Array:
    """The worth of each row that counts as drawn at random, and zero for any other."""
    is_drawn = labels.is_random | (labels.origins == Origin.SKIPPED)
    return np.asarray(is_drawn * labels.counted_worth)


def find_strata(labels: LabelSet) -> tuple[Array, int]:
    """Collapse the cohorts, from the oldest, into strata that each have enough random rows.

    A stratum needs as many as proportional allocation would give it, but at least one and at most
    `FEWEST_TO_ESTIMATE`. It returns each row's stratum, and how many strata have enough. The newest
    cohorts may be left over in a last stratum, which has too few.
    """
    drawn, sizes = np.bincount(labels.cohorts, drawn_worth(labels)), np.bincount(labels.cohorts)
    sampling_fraction = drawn.sum() / sizes.sum()
    stratum_of = np.zeros(len(sizes), dtype=int)
    n_reached, first = 0, 0
    for cohort in np.flatnonzero(sizes).tolist():
        stratum_of[cohort], collapsed = n_reached, slice(first, cohort + 1)
        fair_share = int(sampling_fraction * sizes[collapsed].sum())
        if drawn[collapsed].sum() >= np.clip(fair_share, 1, FEWEST_TO_ESTIMATE):
            n_reached, first = n_reached + 1, cohort + 1
    return stratum_of[labels.cohorts], n_reached
