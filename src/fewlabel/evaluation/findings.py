"""What a fitted blend says about itself: scores, audits and a threshold."""

from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from fewlabel.auto import AutoClassifier, AutoEstimator, AutoRegressor
from fewlabel.auto.class_shares import ClassShares
from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.evaluation.audits import Audited, audit
from fewlabel.evaluation.costs import Trade, find_trades, missed_notices
from fewlabel.evaluation.outlook import (
    NEXT_LABELS,
    AccuracyOutlook,
    RmseOutlook,
    accuracy_outlook,
    rmse_outlook,
)
from fewlabel.evaluation.predictions import ClassPredictions
from fewlabel.evaluation.scores import ClassScores, NumberScores
from fewlabel.evaluation.threshold import Threshold, find_threshold
from fewlabel.metrics import Interval

_POSSIBLE_QUOTAS = 0.3
_ALL_DECIMALS = 15
_DECIMALS_BELOW_MARGIN = 4


@dataclass(frozen=True)
class Findings:
    """``scores`` and ``labels_only`` are None where the labels are too few to tell.

    ``decimals`` is how many of a predicted number are worth writing.
    """

    notices: list[Notice]
    scores: ClassScores | NumberScores | None = None
    labels_only: Interval | None = None
    threshold: Threshold | None = None
    outlook: AccuracyOutlook | RmseOutlook | None = None
    decimals: int = _ALL_DECIMALS
    trades: tuple[Trade, ...] = ()


@singledispatch
def examine(
    model: AutoEstimator, row_numbers: Array, balanced: bool, min_accuracy: float | None
) -> Findings:
    """``row_numbers`` are what a spreadsheet calls the rows that the model was fitted on."""
    raise TypeError(type(model))


@examine.register
def _examine_classes(
    model: AutoClassifier, row_numbers: Array, balanced: bool, min_accuracy: float | None
) -> Findings:
    audited = Audited.of(model, row_numbers)
    if model.accuracy_ and ClassShares.of(audited.labels).looseness > _POSSIBLE_QUOTAS:
        # Rows that were labeled class by class are unlike the rest, which the estimate allows for.
        audited = replace(audited, strata=model.label_distributions_[model.rows_])
    has_shares = model.accuracy_ and not audited.labels.unlabeled_classes
    notices = audit(audited, model.class_prior_ if has_shares else None)
    threshold = Threshold.unsupported(min_accuracy) if min_accuracy else None
    if model.accuracy_ is None:
        return Findings(notices, threshold=threshold)

    assessment = model.fit_.assessment
    costs = model.decision_costs(balanced)
    evidence = assessment.delivered.errors(model.held_out_, costs)
    error_rate = evidence.mean_loss()
    baseline_rate = assessment.labels_only.errors(model.held_out_, costs).mean_loss()
    decisions = held_out_classes(model, model.held_out_.counted().predicted, costs)
    scores = replace(decisions.scores(model.inflation_), accuracy=model.task.estimate(error_rate))
    notices += missed_notices(model, balanced)
    findings = Findings(notices, scores, model.task.estimate(baseline_rate), threshold)
    findings = replace(findings, trades=tuple(find_trades(model, balanced)))
    if any(notice.code == "shift" for notice in notices):
        return findings
    if min_accuracy:
        findings = replace(findings, threshold=find_threshold(evidence, min_accuracy))
    n_labels, n_blanks = _progress(model)
    if n_blanks <= NEXT_LABELS:
        return findings
    outlook = accuracy_outlook(error_rate, n_labels, len(model.classes_), n_blanks, min_accuracy)
    return replace(findings, outlook=outlook)


def _progress(model: AutoEstimator) -> tuple[int, int]:
    """How many labels were learned from, and how many rows are blank."""
    n_labeled = int((~model.fit_.is_blank).sum())
    return int(model.fit_.labels.known.sum()), len(model.transduction_) - n_labeled


@examine.register
def _examine_numbers(
    model: AutoRegressor, row_numbers: Array, balanced: bool, min_accuracy: float | None
) -> Findings:
    audited = Audited.of(model, row_numbers)
    findings = Findings(audit(audited, shares=None), labels_only=model.labels_only_rmse_)
    if finest := min(model.margin_, float(np.nanstd(audited.labels.values))):
        decimals = np.clip(_DECIMALS_BELOW_MARGIN - np.log10(finest), 0, _ALL_DECIMALS)
        findings = replace(findings, decimals=int(decimals))
    if model.rmse_ is None:
        return findings
    held_out = model.held_out_.counted()
    scores = NumberScores.of(held_out.truth, held_out.predicted, model.inflation_)
    rmse = model.rmse_
    mse = Interval(rmse.estimate**2, rmse.low**2, rmse.high**2)
    findings = replace(findings, scores=replace(scores, rmse=rmse, mse=mse))
    n_labels, n_blanks = _progress(model)
    if n_blanks <= NEXT_LABELS or any(notice.code == "shift" for notice in findings.notices):
        return findings
    return replace(findings, outlook=rmse_outlook(rmse, n_labels, scores.mean_rmse.estimate**2))


def held_out_classes(
    model: AutoClassifier, probabilities: Array, costs: Array | None
) -> ClassPredictions:
    """The decisions from some held-out probabilities of the rows that count in the estimate."""
    held_out = model.held_out_.counted()
    return ClassPredictions.of(
        model.class_names(), held_out.truth, probabilities, held_out.weights, costs
    )
