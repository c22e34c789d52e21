"""The result of ``compare``, in words and as a page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from fewlabel import evaluation
from fewlabel.errors import Notice
from fewlabel.messages import Message, _, amount
from fewlabel.metrics import Interval
from fewlabel.report.page import Page, Table
from fewlabel.report.result import Line, Result, percent_with_range
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import CompareOptions


@dataclass(frozen=True, kw_only=True)
class CompareResult(Result):
    task: str
    label: str
    rows: int
    labeled: int
    classes: list[str]
    metric: str
    ranking: list[evaluation.Ranked]

    @classmethod
    def of(cls, table: LabeledTable, found: evaluation.Comparison) -> Self:
        failures = [
            Notice("method_failed", Message("method_failed", method=row.method, cause=row.error))
            for row in found.ranking
            if row.error
        ]
        return cls(
            task=found.task,
            label=table.label,
            rows=table.sample.n_rows,
            labeled=int(table.sample.known.sum()),
            classes=table.target.classes,
            metric=found.metric,
            ranking=found.ranking,
            warnings=table.notices + table.source.notices + failures,
        )

    def _verdict(self) -> Iterator[Line]:
        best, *rest = (row for row in self.ranking if row.score)
        gaps = (row.versus_best for row in rest if row.versus_best)
        n_close = sum(gap.low <= 0 <= gap.high for gap in gaps)
        labels, score = Message("n_labels", n=self.labeled), self._shown(best.score)
        yield Message("compared", n=len(rest) + 1, labels=labels, label=self.label)
        if self.metric == "accuracy":
            winner = Message("best_accuracy", method=best.method, score=score)
        else:
            winner = Message("best_error", method=best.method, score=score)
        yield [winner, Message("too_close", n=n_close)] if n_close else winner
        yield Message("winners_curse")

    def _shown(self, score: Interval | None, sign: str = "") -> str:
        if score is None:
            return ""
        if self.metric == "accuracy":
            return str(percent_with_range(score, sign))
        estimate, low, high = map(amount, (score.estimate, score.low, score.high))
        return str(Message("with_range", estimate=estimate, low=low, high=high))

    def _alone(self, score: Interval | None) -> str:
        if score is None:
            return ""
        return f"{score.estimate:.0%}" if self.metric == "accuracy" else amount(score.estimate)

    def _figures(self) -> list[Table]:
        rows = [
            [
                row.method,
                self._shown(row.score) or _("failed"),
                self._alone(row.labels_only),
                self._shown(row.versus_labels_only, "+"),
                self._shown(row.versus_best, "+") if place else "",
                f"{row.seconds:.1f}",
            ]
            for place, row in enumerate(self.ranking)
        ]
        metric = _("Accuracy") if self.metric == "accuracy" else _("RMSE")
        against = _("Against that"), _("Against the best")
        return [Table([_("Method"), metric, _("Labels only"), *against, _("Seconds")], rows)]


def compare_page(result: CompareResult, name: str, options: CompareOptions) -> Page:
    from fewlabel.report import sections  # Matplotlib is slow to import

    text = _(
        "Each labeled row was predicted with its label hidden and its other cells in view. A "
        "difference is paired row by row; where its range includes zero, chance could explain it."
    )
    scores = {row.method: row.score for row in result.ranking if row.score}
    section = replace(
        sections.headline(scores, text, percent=result.metric == "accuracy"),
        tables=result.figures(),
    )
    command = options.command("compare", name, "--label", result.label)
    return Page(
        str(Message("compare_title", label=result.label, file=name)),
        result.verdict(),
        result.warnings,
        [section],
        command,
        options.seed,
    )
