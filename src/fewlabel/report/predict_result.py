"""The result of ``predict``, and how it is put in words."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from fewlabel.auto import AutoEstimator
from fewlabel.metrics import Interval
from fewlabel.report.result import Result, count, percent_range
from fewlabel.sheets.new_rows import NewRows


@dataclass(frozen=True, kw_only=True)
class PredictResult(Result):
    """``accuracy`` and ``rmse`` are the estimates from when the model was fitted."""

    task: str
    label: str
    rows: int
    labeled: int
    filled: int
    review: int
    classes: list[str]
    columns: dict[str, str]
    accuracy: Interval | None = None
    rmse: Interval | None = None
    unlabeled_helped: str
    added: list[str]

    @classmethod
    def of(
        cls, table: NewRows, model: AutoEstimator, added: dict[str, str], counts: Counter[str]
    ) -> Self:
        """``counts`` says how often each keyword was written into the ``added`` columns."""
        score, _ = model.estimates()
        return cls(
            task=model.task.name,
            label=table.usage.label,
            rows=table.sample.n_rows,
            labeled=counts["given"],
            filled=counts["predicted"],
            review=counts["yes"],
            classes=model.class_names(),
            columns=model.columns_,
            unlabeled_helped=model.unlabeled_helped_,
            added=list(added.values()),
            warnings=table.notices,
            **{model.task.metric: score},  # type: ignore[arg-type]
        )

    def verdict(self) -> list[str]:
        lines = [f"Predicted {self.label!r} for {count(self.filled, 'row')}."]
        if self.labeled:
            lines.append(f"Kept {count(self.labeled, 'given label')}.")
        if self.review:
            lines.append(f"Marked {count(self.review, 'row')} for review.")
        if self.accuracy:
            lines.append(
                "On labeled rows of the table it was fitted on, the model's accuracy was "
                f"{percent_range(self.accuracy)}."
            )
        return lines
