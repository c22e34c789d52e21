"""The result of ``evaluate``, in words and as a page."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.evaluation import ClassPredictions, ClassScores, NumberScores
from fewlabel.evaluation.audits import imbalance
from fewlabel.metrics import Interval
from fewlabel.report.page import Page, Section
from fewlabel.report.result import (
    Result,
    accuracy_words,
    count,
    error_words,
    percent_range,
    rarest_classes,
)
from fewlabel.sheets.prediction_table import PredictionTable

_CAVEAT = "This holds for other rows only if the model never saw these labels."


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

    def verdict(self) -> list[str]:
        lines = [f"Scored {count(self.scored, 'prediction')} against the labels in {self.label!r}."]
        if isinstance(self.scores, NumberScores):
            return [*lines, f"The typical error (RMSE) is {error_words(self.scores)}."]
        assert self.scores is not None
        is_imbalanced = self.warned("imbalance")
        lead = f"{rarest_classes(self.scores)}; overall, the" if is_imbalanced else "The"
        lines.append(f"{lead} accuracy is {accuracy_words(self.scores)}.")
        before, after = self.calibration, self.calibrated
        if before is None:
            return [
                *lines,
                "With every class counted equally, it is "
                f"{percent_range(self.scores.balanced_accuracy)}.",
            ]
        gap = (
            f"The stated confidence is off by {100 * before.calibration_error:.1f} points on "
            "average"
        )
        if after is None:
            return [*lines, f"{gap}, and the log loss is {before.log_loss:.3f}."]
        gain = f"the log loss goes from {before.log_loss:.3f} to {after.log_loss:.3f}"
        return [
            *lines,
            f"{gap}, and by {100 * after.calibration_error:.1f} after calibration; {gain} (both "
            "out of fold).",
        ]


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
        return self._with_scores(unscored)

    def page(self, result: EvaluateResult, name: str, command: str) -> Page:
        title, seed = f"Predictions of {result.label} in {name}", self.table.options.seed
        return Page(title, result.verdict(), result.warnings, self._sections(result), command, seed)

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
        scores = self.predictions.scores()
        present, counts = np.unique(self.table.truth, return_counts=True)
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
        bars = {"These predictions": scores.accuracy, "Commonest class": scores.commonest_accuracy}
        parts = [sections.headline(bars, _CAVEAT, percent=True)]
        versions = {"As given": self.predictions}
        if self.calibrated:
            versions["Calibrated, out of fold"] = self.calibrated
        if result.calibration:
            parts.append(sections.confidence(versions))
        return [*parts, sections.classes(scores), *sections.ranking(self.predictions)]


@dataclass(frozen=True)
class NumberEvaluation(Evaluation):
    predicted: Array

    def _with_scores(self, result: EvaluateResult) -> EvaluateResult:
        scores = NumberScores.of(self.table.truth, self.predicted)
        return replace(result, scores=scores, rmse=scores.rmse)

    def _sections(self, result: EvaluateResult) -> list[Section]:
        from fewlabel.report import sections  # Matplotlib is slow to import

        scores = result.scores
        assert isinstance(scores, NumberScores)
        bars = {"These predictions": scores.rmse, "Always the mean": scores.mean_rmse}
        return [
            sections.headline(bars, _CAVEAT, percent=False),
            sections.errors(self.table.truth, self.predicted, scores),
        ]
