"""The result of ``evaluate``, in words and as a page."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.evaluation import ClassPredictions
from fewlabel.evaluation.audits import imbalance
from fewlabel.inference.estimator import estimate_proportion
from fewlabel.messages import N_, Message, _
from fewlabel.metrics import Interval
from fewlabel.metrics.scores import ClassScores, NumberScores, squared
from fewlabel.report.page import Page, Section
from fewlabel.report.result import Line, Result
from fewlabel.report.wording import WORDING
from fewlabel.sheets.prediction_table import PredictionTable
from fewlabel.tasks import Regression

_CAVEAT = N_("This holds for other rows only if the model never saw these labels.")


@dataclass(frozen=True)
class Calibration:
    """How good some probabilities are. Lower is better for all three."""

    calibration_error: float
    brier_score: float
    log_loss: float

    @classmethod
    def of(cls, predictions: ClassPredictions) -> Self:
        found = predictions.reliability()
        return cls(found.calibration_error, found.brier_score, found.log_loss)


@dataclass(frozen=True, kw_only=True)
class EvaluateResult(Result):
    """``calibration`` is for the probabilities as given, ``calibrated`` for ours, out of fold."""

    task: str
    label: str
    rows: int
    labeled: int
    scored: int
    classes: Sequence[str] = ()
    accuracy: Interval | None = None
    rmse: Interval | None = None
    scores: ClassScores | NumberScores | None = None
    calibration: Calibration | None = None
    calibrated: Calibration | None = None

    def _verdict(self) -> Iterator[Line]:
        yield Message("scored", n=self.scored, label=self.label)
        wording, scores = WORDING[self.task], self.scores
        if scores is not None:
            yield wording.scored(scores, is_imbalanced=self.warned("imbalance"))
        if self.calibration is not None:
            yield _how_calibrated(self.calibration, self.calibrated)
        elif isinstance(scores, ClassScores):
            balanced = wording.with_interval(scores.balanced_accuracy)
            yield Message("balanced_accuracy_is", score=balanced)


def _how_calibrated(before: Calibration, after: Calibration | None) -> Message:
    points = 100 * before.calibration_error
    if after is None:
        return Message("calibration_is", points=points, loss=before.log_loss)
    return Message(
        "calibration_gain",
        points=points,
        points_after=100 * after.calibration_error,
        loss=before.log_loss,
        loss_after=after.log_loss,
    )


@dataclass(frozen=True)
class Evaluation(ABC):
    """Predictions beside their labels, from which come a result and its page."""

    table: PredictionTable

    def result(self) -> EvaluateResult:
        table = self.table
        unscored = EvaluateResult(
            task=table.task,
            label=table.label,
            rows=table.sample.n_rows,
            labeled=len(table.sample.frame),
            scored=len(table.truth),
            warnings=table.notices,
        )
        return self._with_scores(unscored) if table.is_sample else unscored

    def page(self, result: EvaluateResult, name: str, command: str) -> Page:
        title = str(Message("evaluate_title", label=result.label, file=name))
        seed = self.table.options.seed
        sections = self._sections(result) if result.scores else []
        return Page(title, result.verdict(), result.warnings, sections, command, seed)

    @abstractmethod
    def _with_scores(self, result: EvaluateResult) -> EvaluateResult: ...

    @abstractmethod
    def _sections(self, result: EvaluateResult) -> list[Section]: ...


@dataclass(frozen=True)
class ClassEvaluation(Evaluation):
    """``calibrated`` are the same predictions, calibrated out of fold."""

    predictions: ClassPredictions
    calibrated: ClassPredictions | None

    def _with_scores(self, result: EvaluateResult) -> EvaluateResult:
        scores, design = self.predictions.scores(), self.table.design
        if design is not None:  # which allows for skipped rows
            chances = np.full(len(design.truth), scores.accuracy.estimate)
            hits = self.table.in_design(self.predictions.hits)
            scores = replace(
                scores, accuracy=estimate_proportion(design, chances, hits).as_proportion()
            )
        present, codes = np.unique(self.table.truth, return_inverse=True)
        counts = np.bincount(codes, self.table.weights)
        rare = imbalance(present.tolist(), counts / counts.sum(), can_balance=False)
        has_confidence = self.predictions.confidence is not None
        return replace(
            result,
            classes=self.predictions.classes,
            scores=scores,
            accuracy=scores.accuracy,
            calibration=Calibration.of(self.predictions) if has_confidence else None,
            calibrated=Calibration.of(self.calibrated) if self.calibrated else None,
            warnings=[*result.warnings, rare] if rare else result.warnings,
        )

    def _sections(self, result: EvaluateResult) -> list[Section]:
        from fewlabel.report import sections  # Matplotlib is slow to import

        scores = result.scores
        assert isinstance(scores, ClassScores)
        bars = {
            _("These predictions"): scores.accuracy,
            _("Commonest class"): scores.commonest_accuracy,
        }
        parts = [sections.headline(bars, _(_CAVEAT), percent=True)]
        versions = {_("As given"): self.predictions}
        if self.calibrated:
            versions[_("Calibrated, by cross-validation")] = self.calibrated
        if result.calibration:
            parts.append(sections.confidence(versions))
        return [*parts, sections.classes(scores), *sections.ranking(self.predictions)]


@dataclass(frozen=True)
class NumberEvaluation(Evaluation):
    predicted: Array

    def _with_scores(self, result: EvaluateResult) -> EvaluateResult:
        table = self.table
        scores = NumberScores.of(table.truth, self.predicted, table.weights)
        if table.design is not None:  # which allows for skipped rows
            errors = table.in_design(self.predicted - table.truth)
            rmse = Regression().estimate_score(replace(table.design, predictions=errors))
            scores = replace(scores, rmse=rmse, mse=squared(rmse))
        return replace(result, scores=scores, rmse=scores.rmse)

    def _sections(self, result: EvaluateResult) -> list[Section]:
        from fewlabel.report import sections  # Matplotlib is slow to import

        scores = result.scores
        assert isinstance(scores, NumberScores)
        bars = {_("These predictions"): scores.rmse, _("Always the mean"): scores.mean_rmse}
        return [
            sections.headline(bars, _(_CAVEAT), percent=False),
            sections.errors(self.table.truth, self.predicted, scores),
        ]
