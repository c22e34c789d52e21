"""The result of ``evaluate``, in words and as a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from fewlabel.core import Array
from fewlabel.evaluation import ClassPredictions, ClassScores, NumberScores
from fewlabel.metrics import Interval
from fewlabel.report import Page
from fewlabel.workflows.result import (
    Result,
    accuracy_words,
    count,
    error_words,
    percent_range,
    rarest_classes,
)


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


def evaluate_page(
    result: EvaluateResult,
    versions: Mapping[str, ClassPredictions],
    numbers: tuple[Array, Array] | None,
    name: str,
    command: str,
    seed: int,
) -> Page:
    """``versions`` are for classes, and ``numbers`` the true and the predicted ones."""
    from fewlabel.report import sections  # Matplotlib is slow to import

    scores, text = (
        result.scores,
        "This holds for other rows only if the model never saw these labels.",
    )
    if isinstance(scores, NumberScores) and numbers:
        bars = {"These predictions": scores.rmse, "Always the mean": scores.mean_rmse}
        parts = [sections.headline(bars, text, percent=False), sections.errors(*numbers, scores)]
    else:
        assert isinstance(scores, ClassScores)
        bars = {"These predictions": scores.accuracy, "Commonest class": scores.commonest_accuracy}
        parts = [sections.headline(bars, text, percent=True)]
        parts += [sections.confidence(versions)] if result.calibration else []
        parts += [sections.classes(scores), *sections.ranking(next(iter(versions.values())))]
    return Page(
        f"Predictions of {result.label} in {name}",
        result.verdict(),
        result.warnings,
        parts,
        command,
        seed,
    )
