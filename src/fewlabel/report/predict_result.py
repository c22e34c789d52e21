"""The result of ``predict``, and how it is put in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from fewlabel.messages import Message
from fewlabel.metrics import Interval
from fewlabel.report.result import Line, Result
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
    def of(cls, table: NewRows, added: dict[str, str], counts: Counter[str]) -> Self:
        """``counts`` says how often each keyword was written into the ``added`` columns."""
        saved = table.saved
        return cls(
            task=saved.task,
            label=saved.usage.label,
            rows=table.sample.n_rows,
            labeled=counts["given"],
            filled=counts["predicted"],
            review=counts["yes"],
            classes=saved.class_names,
            columns=saved.columns,
            unlabeled_helped=saved.fitted["unlabeled_helped"],
            added=list(added.values()),
            warnings=table.notices,
            **saved.scores,  # type: ignore[arg-type]
        )

    def _verdict(self) -> Iterator[Line]:
        yield Message("predicted", label=self.label, n=self.filled)
        if self.labeled:
            yield Message("kept_labels", n=self.labeled)
        if self.review:
            yield Message("marked_for_review", n=self.review)
        if self.accuracy:
            estimate, low, high = (f"{share:.0%}" for share in vars(self.accuracy).values())
            score = Message("with_interval", estimate=estimate, low=low, high=high)
            yield Message("accuracy_when_fitted", score=score)

    def _legend(self) -> Iterator[Line]:
        yield Message("source_words")
        if self.review:
            yield Message("review_words")
        if self.warned("novel"):
            yield Message("novel_words")
