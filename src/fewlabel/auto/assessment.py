"""Blending the members, and judging the result."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy.special import stdtrit

from fewlabel.auto.held_out import HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.task import FittedBlend, Task
from fewlabel.core import Array
from fewlabel.metrics import Interval
from fewlabel.metrics.intervals import CROSS_VALIDATED, effective_size

Verdict: TypeAlias = Literal["yes", "unclear", "no"]

_ONE_SIDED_LEVEL = 0.95
# Picked rows were chosen in view of the held-out labels, which adds to the estimate's variance.
_INFLATION_BY_PICKED = 2.0


@dataclass(frozen=True)
class Assessment:
    """The blend that is delivered, and how good it is on the blanks of this table.

    Attributes
    ----------
    members : the positions of the members that it blends
    score, labels_only_score : the task's metric; None where the labels are too few to tell
    inflation : how much more those vary than scores from as many independent rows
    """

    members: Array
    fitted: FittedBlend
    held_out: HeldOut
    score: Interval | None
    labels_only_score: Interval | None
    inflation: float
    unlabeled_helped: Verdict

    @classmethod
    def of(
        cls,
        scores: MemberScores,
        labels: LabelSet,
        rows: Array,
        *,
        labels_only: Array,
        is_single_method: bool,
    ) -> Self:
        """Blend all members, and those under the mask ``labels_only``, and compare the two.

        The second takes over where blank rows clearly hurt. A single method is the last member,
        and is always delivered. ``rows`` are the prepared rows' positions in the whole table.
        """
        task, truth = labels.task, labels.values[scores.tested]
        baseline_members = np.flatnonzero(labels_only)
        baseline = task.fit_blend(scores.of_members(baseline_members), labels)
        members, fitted = baseline_members, baseline
        helped: Verdict = "no"
        if not labels_only.all():
            all_members = np.arange(len(labels_only))
            members = all_members[-1:] if is_single_method else all_members
            fitted = task.fit_blend(scores.of_members(members), labels)
            helped = _verdict(task, fitted, baseline, truth)
        if helped == "no" and not is_single_method:
            members, fitted = baseline_members, baseline

        picked_share = 1 - labels.is_random.sum() / labels.known.sum()
        inflation = CROSS_VALIDATED * fitted.inflation * (1 + _INFLATION_BY_PICKED * picked_share)

        def score(predicted: Array) -> Interval | None:
            if not fitted.can_estimate:
                return None
            return task.score(task.losses(predicted, truth), fitted.row_weights, inflation)

        held_out = HeldOut(
            rows[scores.tested],
            truth.astype(task.decide(fitted.predicted).dtype),
            fitted.predicted,
            fitted.uncalibrated,
            baseline.predicted,
            fitted.row_weights,
        )
        scores_found = score(fitted.predicted), score(baseline.predicted)
        return cls(members, fitted, held_out, *scores_found, float(inflation), helped)


def _verdict(task: Task, fitted: FittedBlend, baseline: FittedBlend, truth: Array) -> Verdict:
    """A paired t-test on squared errors, which a hundred rows measure more finely than accuracy."""
    if not fitted.can_estimate:
        return "unclear"
    weights = fitted.row_weights
    gains = task.squared_errors(baseline.predicted, truth)
    gains -= task.squared_errors(fitted.predicted, truth)
    gain = np.average(gains, weights=weights)
    freedom = max(effective_size(len(gains), weights) - 1, 1)
    standard_error = np.sqrt(np.average((gains - gain) ** 2, weights=weights) / freedom)
    margin = stdtrit(freedom, _ONE_SIDED_LEVEL) * standard_error

    # The verdict is shown beside the two scores, and must not contradict them.
    baseline_loss = weights @ task.losses(baseline.predicted, truth)
    scores_better = weights @ task.losses(fitted.predicted, truth) < baseline_loss
    if gain > margin and scores_better:
        return "yes"
    if gain <= -margin and not scores_better:
        return "no"
    return "unclear"
