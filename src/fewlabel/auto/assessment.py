"""Blending the members, and judging the result."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy.special import stdtrit

from fewlabel.auto.decision import decide
from fewlabel.auto.evidence import FEWEST_BLANKS, Design, Evidence
from fewlabel.auto.held_out import HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet, Origin
from fewlabel.auto.model import hedged
from fewlabel.auto.task import FittedBlend, Task
from fewlabel.core import Array
from fewlabel.metrics import Interval
from fewlabel.metrics.intervals import effective_size

Verdict: TypeAlias = Literal["yes", "unclear", "no"]

_ONE_SIDED_LEVEL = 0.95
_UNTESTED = 0.5  # a row of a class that only the class list has is half as doubtful as a novel one


@dataclass(frozen=True)
class Judged:
    """A blend of some of the members, with its estimate; None where the labels are too few.

    ``on_blanks`` are its predictions for the sample of blank rows.
    """

    members: Array
    fitted: FittedBlend
    on_blanks: Array
    design: Design
    score: Interval | None

    def errors(self, held_out: HeldOut, costs: Array | None) -> Evidence:
        """The evidence on how often the classes that it decides on are wrong."""
        _, on_blanks = decide(self.on_blanks, costs)
        codes, confidence = decide(self.fitted.predicted, costs)
        return Evidence.of_errors(on_blanks, confidence, codes == held_out.truth, self.design)


@dataclass(frozen=True)
class Assessment:
    """The blend that is delivered, and the one of the members that use only the labels."""

    delivered: Judged
    labels_only: Judged
    held_out: HeldOut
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
        n_blanks: int,
        novelty: Array,
        clusters: Array | None,
        trusts_model: bool,
    ) -> Self:
        """Blend all members, and those under the mask ``labels_only``, and compare the two.

        The second takes over where blank rows clearly hurt. A single method is the last member,
        and is always delivered. ``rows`` are the prepared rows' positions in the whole table,
        and ``novelty`` is that of the sample of blank rows.
        """
        task, tested = labels.task, labels.take(scores.tested)
        is_for_blanks = n_blanks >= FEWEST_BLANKS

        def judge(members: Array) -> Judged:
            own_scores = scores.of_members(members)
            fitted = task.fit_blend(own_scores, labels)
            on_blanks = hedged(fitted.blend(own_scores.on_blanks), novelty)
            design = Design(
                fitted.row_weights,
                tested.is_asked,
                tested.came_as(Origin.CHOSEN, Origin.ACCEPTED),
                n_blanks=n_blanks if is_for_blanks else np.inf,
                novelty=novelty + _UNTESTED * _of_unlabeled_classes(on_blanks, labels),
                clusters=None if clusters is None else clusters[scores.tested],
                trusts_model=trusts_model and is_for_blanks and task.expects_losses,
            )
            score = None
            if fitted.can_estimate:
                evidence = task.evidence(on_blanks, fitted.predicted, tested.values, design)
                score = task.estimate(evidence.mean_loss())
            return Judged(members, fitted, on_blanks, design, score)

        delivered = baseline = judge(np.flatnonzero(labels_only))
        helped: Verdict = "unclear" if labels.unlabeled_classes else "no"
        if not labels_only.all():
            all_members = np.arange(len(labels_only))
            delivered = judge(all_members[-1:] if is_single_method else all_members)
            helped = _verdict(task, delivered, baseline, tested.values)
        if helped == "no" and labels.unlabeled_classes:  # which the labels alone could not predict
            helped = "unclear"
        if helped == "no" and not is_single_method:
            delivered = baseline

        fitted = delivered.fitted
        held_out = HeldOut(
            rows[scores.tested],
            tested.values.astype(task.decide(fitted.predicted).dtype),
            fitted.predicted,
            fitted.uncalibrated,
            baseline.fitted.predicted,
            fitted.row_weights,
        )
        return cls(delivered, baseline, held_out, helped)


def _of_unlabeled_classes(predictions: Array, labels: LabelSet) -> Array | float:
    unlabeled = list(labels.unlabeled_classes)
    return predictions[:, unlabeled].sum(axis=1) if unlabeled else 0.0


def _verdict(task: Task, full: Judged, baseline: Judged, truth: Array) -> Verdict:
    """A paired t-test on squared errors, which a hundred rows measure more finely than accuracy."""
    if full.score is None or baseline.score is None:
        return "unclear"
    weights = full.design.weights
    gains = task.squared_errors(baseline.fitted.predicted, truth)
    gains -= task.squared_errors(full.fitted.predicted, truth)
    gain = np.average(gains, weights=weights)
    freedom = max(effective_size(len(gains), weights) - 1, 1)
    standard_error = np.sqrt(np.average((gains - gain) ** 2, weights=weights) / freedom)
    margin = stdtrit(freedom, _ONE_SIDED_LEVEL) * standard_error

    # The verdict is shown beside the two scores, and must not contradict them.
    scores_better = (full.score.estimate > baseline.score.estimate) == task.higher_is_better
    if gain > margin and scores_better:
        return "yes"
    if gain <= -margin and not scores_better:
        return "no"
    return "unclear"
