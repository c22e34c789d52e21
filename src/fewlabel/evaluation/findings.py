"""What a fitted blend says about itself: scores, audits and a threshold."""

from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from fewlabel.auto import AutoClassifier, AutoEstimator, AutoRegressor
from fewlabel.auto.class_shares import ClassShares
from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.evaluation.audits import Audited, audit
from fewlabel.evaluation.predictions import ClassPredictions
from fewlabel.evaluation.scores import ClassScores, NumberScores
from fewlabel.evaluation.threshold import Threshold, find_threshold
from fewlabel.metrics import Interval, proportion_interval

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
    decimals: int = _ALL_DECIMALS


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
    if model.accuracy_ and ClassShares.of(audited.labels).chosen_by_class:
        # Rows that were labeled class by class are unlike the rest, which the estimate allows for.
        audited = replace(audited, strata=model.label_distributions_[model.rows_])
    notices = audit(audited, model.class_prior_ if model.accuracy_ else None)
    threshold = Threshold.unsupported(min_accuracy) if min_accuracy else None
    if model.accuracy_ is None:
        return Findings(notices, threshold=threshold)

    held_out = model.held_out_.counted()
    final = held_out_classes(model, held_out.predicted, balanced)
    baseline = held_out_classes(model, held_out.labels_only, balanced)
    if min_accuracy and not any(notice.code == "shift" for notice in notices):
        confidence = np.asarray(final.confidence)
        threshold = find_threshold(confidence, final.hits, min_accuracy, final.weights)
    labels_only = proportion_interval(baseline.hits, baseline.weights, model.inflation_)
    return Findings(notices, final.scores(model.inflation_), labels_only, threshold)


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
    return replace(findings, scores=scores)


def held_out_classes(
    model: AutoClassifier, probabilities: Array, balanced: bool
) -> ClassPredictions:
    """The decisions from some held-out probabilities of the rows that count in the estimate."""
    held_out = model.held_out_.counted()
    shares = model.class_prior_ if balanced else None
    return ClassPredictions.of(
        model.class_names(), held_out.truth, probabilities, held_out.weights, shares
    )
