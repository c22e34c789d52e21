"""What the results of all commands have in common."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from fewlabel.errors import Notice
from fewlabel.evaluation import ClassScores, NumberScores
from fewlabel.messages import amount
from fewlabel.metrics import Interval
from fewlabel.report.page import Table
from fewlabel.sheets.destinations import Destination


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """``output`` and ``report`` are the files that were written, if any."""

    warnings: list[Notice]
    output: str | None = None
    report: str | None = None

    @abstractmethod
    def verdict(self) -> list[str]:
        """The result in a few plain sentences."""

    def table(self) -> Table | None:
        """Figures that belong right under the verdict."""
        return None

    def details(self) -> list[str]:
        """What else is worth a line."""
        return []

    def written_to(self, destination: Destination) -> Self:
        """With its table's path, and with what that table does not carry."""
        warnings = [*self.warnings, *destination.notices]
        return replace(self, output=str(destination.path), warnings=warnings)

    def warned(self, code: str) -> bool:
        return any(notice.code == code for notice in self.warnings)

    def to_json(self) -> dict[str, Any]:
        found = asdict(self, dict_factory=lambda pairs: {k: _finite(v) for k, v in pairs})
        found["warnings"] = [{"code": w.code, "message": w.message} for w in self.warnings]
        # A numeric target has an RMSE in place of an accuracy.
        found.pop("accuracy" if found.get("task") == "regression" else "rmse", None)
        return found


def _finite(value: object) -> object:
    """JSON has no infinity and no NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def count(n: int, noun: str) -> str:
    """A number and its noun.

    >>> count(1, "class"), count(1200, "class")
    ('1 class', '1,200 classes')
    """
    return f"{n:,} {noun}" + ("" if n == 1 else "es" if noun.endswith("s") else "s")


def percent_range(score: Interval) -> str:
    return f"{score.estimate:.0%} (95% interval {score.low:.0%} to {score.high:.0%})"


def accuracy_words(scores: ClassScores) -> str:
    guess = (
        f"always guessing {scores.commonest_class!r} would get "
        f"{scores.commonest_accuracy.estimate:.0%}"
    )
    return f"{percent_range(scores.accuracy)}; {guess}"


def error_words(scores: NumberScores) -> str:
    rmse = scores.rmse
    return (
        f"{amount(rmse.estimate)} (95% interval {amount(rmse.low)} to {amount(rmse.high)}), with "
        f"MAE {amount(scores.mae.estimate)} and R² {scores.r2.estimate:.2f}; always guessing the "
        f"mean would be off by {amount(scores.mean_rmse.estimate)}"
    )


def rarest_classes(scores: ClassScores) -> str:
    """Recall and precision, for the sentence that leads where accuracy would mislead."""
    rarest = sorted((s for s in scores.per_class if s.recall), key=lambda s: s.support)[:3]
    parts = [
        f"{s.name!r} has recall {s.recall:.0%} and "
        + (f"precision {s.precision:.0%}" if s.precision else "is never predicted")
        for s in rarest
    ]
    return "; ".join(parts)
