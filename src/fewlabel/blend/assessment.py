"""Blending the members, and estimating how good the result is."""

from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy.special import stdtrit

from fewlabel.core import Array
from fewlabel.inference.evidence import FEWEST_BLANKS, Evidence
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.metrics import Interval
from fewlabel.metrics.intervals import effective_size
from fewlabel.model.steps import discount_novel
from fewlabel.tasks.held_out import HeldOut, MemberScores
from fewlabel.tasks.task import FittedBlend, Task

Verdict: TypeAlias = Literal["yes", "unclear", "no"]
_ONE_SIDED_LEVEL = 0.95
_UNTESTED = 0.5  # a row of a class that only the class list has is half as doubtful as a novel one


@dataclass(frozen=True)
class Candidates:
    """The members' scores, from which any of them can be blended and tested.

    Attributes
    ----------
    design : the evidence on the prepared rows, as yet without predictions
    others : the positions of a sample of the blank rows, and of the skipped ones
    on_others : array of shape (n_members, n_others, n_outputs)
    """

    scores: MemberScores
    labels: LabelSet
    design: Evidence
    others: Array
    on_others: Array

    def blend(self, members: Array) -> "ScoredBlend":
        """Blend the members at these positions, and estimate the score if the labels allow it."""
        task, tested = self.labels.task, self.scores.tested
        fitted = task.fit_blend(self.scores.of_members(members), self.labels)
        on_others = fitted.blend(self.on_others[members])
        on_others = discount_novel(on_others, self.design.novelty[self.others])
        rows = np.r_[tested, self.others]
        predictions = np.concatenate([fitted.predicted, on_others])
        evidence = with_predictions(self.design, fitted, self.labels, tested, rows, predictions)
        evidence = replace(evidence, n_population=self.design.n_population)
        if evidence.n_population < FEWEST_BLANKS:
            evidence = evidence.for_rows_like_the_labeled()

        is_counted = evidence.sample.is_counted[: len(tested)]
        n_testable = np.count_nonzero(is_counted & fitted.is_testable)
        can_estimate = n_testable >= max(FEWEST_TO_ESTIMATE, is_counted.sum() / 2)
        can_estimate &= self.design.sample.covers(self.design.population > 0)
        if not can_estimate:  # then nothing needs saying about the estimate
            notices = [notice for notice in fitted.notices if notice.code != "chosen_by_class"]
            return ScoredBlend(members, replace(fitted, notices=notices), evidence, None)
        return ScoredBlend(members, fitted, evidence, task.estimate_score(evidence))


def with_predictions(
    design: Evidence,
    fitted: FittedBlend,
    labels: LabelSet,
    tested: Array,
    rows: Array,
    predictions: Array,
) -> Evidence:
    """The evidence on some ``rows``, from a blend's predictions for them."""
    weights = design.sample.weights.copy()
    weights[tested] *= fitted.weight_factors
    evidence = replace(design, sample=replace(design.sample, weights=weights)).take(rows)
    unlabeled = list(labels.unlabeled_classes)
    untested = predictions[:, unlabeled].sum(axis=1) if unlabeled else 0.0
    return replace(
        evidence, predictions=predictions, novelty=evidence.novelty + _UNTESTED * untested
    )


@dataclass(frozen=True)
class ScoredBlend:
    """A blend of some of the members. Its ``score`` is None where the labels cannot support one."""

    members: Array
    fitted: FittedBlend
    evidence: Evidence
    score: Interval | None


@dataclass(frozen=True)
class Assessment:
    """The blend that is delivered, and the one of the members that use only the labels."""

    delivered: ScoredBlend
    labels_only: ScoredBlend
    held_out: HeldOut
    unlabeled_helped: Verdict

    @classmethod
    def of(
        cls, candidates: Candidates, rows: Array, *, labels_only: Array, is_single_method: bool
    ) -> Self:
        """Blend all members, and those under the mask ``labels_only``, and compare the two.

        The second takes over where blank rows clearly hurt. A single method is the last member,
        and is always delivered. ``rows`` are the prepared rows' positions in the whole table.
        """
        labels, tested = candidates.labels, candidates.scores.tested
        delivered = baseline = candidates.blend(np.flatnonzero(labels_only))
        helped: Verdict = "no"
        if not labels_only.all():
            all_members = np.arange(len(labels_only))
            delivered = candidates.blend(all_members[-1:] if is_single_method else all_members)
            helped = _verdict(labels.task, delivered, baseline)
        if helped == "no" and labels.unlabeled_classes:  # which the labels alone could not predict
            helped = "unclear"
        if helped == "no" and not is_single_method:
            delivered = baseline

        fitted = delivered.fitted
        held_out = HeldOut(
            rows[tested],
            labels.values[tested].astype(labels.task.decide(fitted.predicted).dtype),
            fitted.predicted,
            fitted.uncalibrated,
            baseline.fitted.predicted,
            delivered.evidence.sample.weights[: len(tested)],
        )
        return cls(delivered, baseline, held_out, helped)


def _verdict(task: Task, full: ScoredBlend, baseline: ScoredBlend) -> Verdict:
    """A paired t-test on squared errors, which a hundred rows measure more finely than accuracy."""
    if full.score is None or baseline.score is None:
        return "unclear"
    rows = full.evidence.sample.is_counted
    truth, weights = full.evidence.truth[rows], full.evidence.sample.weights[rows]
    gains = task.squared_errors(baseline.evidence.predictions[rows], truth)
    gains -= task.squared_errors(full.evidence.predictions[rows], truth)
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
