"""The result of ``compare``, in words and as a page."""

from dataclasses import dataclass, replace
from typing import Self

from fewlabel import evaluation
from fewlabel.errors import Notice
from fewlabel.messages import Message, amount
from fewlabel.metrics import Interval
from fewlabel.report.page import Page, Table
from fewlabel.report.result import Result, count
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

    def verdict(self) -> list[str]:
        best, *rest = (row for row in self.ranking if row.score)
        close = [
            row
            for row in rest
            if row.versus_best and row.versus_best.low <= 0 <= row.versus_best.high
        ]
        return [
            f"Compared {count(len(rest) + 1, 'method')} on the same folds of "
            f"{count(self.labeled, 'label')} in {self.label!r}.",
            f"{best.method} came first, with {self._name} {self._shown(best.score)}, and "
            f"{count(len(close), 'other')} came too close to tell apart.",
            "The winner's score is a little too hopeful, since it won on these very rows.",
        ]

    @property
    def _name(self) -> str:
        return "RMSE" if self.metric == "rmse" else "accuracy"

    def _shown(self, score: Interval | None, sign: str = "") -> str:
        if score is None:
            return ""
        if self.metric == "accuracy":
            return format(score, f"{sign}.0%")
        return f"{amount(score.estimate)} ({amount(score.low)} to {amount(score.high)})"

    def table(self) -> Table:
        rows = [
            [
                row.method,
                self._shown(row.score) or "failed",
                self._shown(row.labels_only).partition(" ")[0],
                self._shown(row.versus_labels_only, "+"),
                self._shown(row.versus_best, "+") if place else "",
                f"{row.seconds:.1f}",
            ]
            for place, row in enumerate(self.ranking)
        ]
        return Table(
            [
                "Method",
                self._name[0].upper() + self._name[1:],
                "Labels only",
                "Against that",
                "Against the best",
                "Seconds",
            ],
            rows,
        )


def compare_page(result: CompareResult, name: str, options: CompareOptions) -> Page:
    from fewlabel.report import sections  # Matplotlib is slow to import

    text = (
        "Each labeled row was predicted with its label hidden and its other cells in view. A "
        "difference is paired row by row; where its range includes zero, chance could explain it."
    )
    scores = {row.method: row.score for row in result.ranking if row.score}
    section = replace(
        sections.headline(scores, text, percent=result.metric == "accuracy"),
        tables=[result.table()],
    )
    command = options.command("compare", name, "--label", result.label)
    return Page(
        f"Methods for {result.label} in {name}",
        result.verdict(),
        result.warnings,
        [section],
        command,
        options.seed,
    )
