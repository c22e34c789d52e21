"""The result of ``compare``, in words and as a page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from fewlabel import evaluation
from fewlabel.errors import Notice
from fewlabel.messages import Message, _
from fewlabel.metrics import Interval
from fewlabel.report.page import Page, Table
from fewlabel.report.result import Line, Result
from fewlabel.report.wording import WORDING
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
        assert best.score is not None
        wording, labels = WORDING[self.task], Message("n_labels", n=self.labeled)
        yield Message("compared", n=len(rest) + 1, labels=labels, label=self.label)
        winner = wording.winner(best.method, wording.in_range(best.score))
        yield [winner, Message("too_close", n=n_close)] if n_close else winner
        yield Message("winners_curse")

    def _shown(self, score: Interval | None, sign: str = "") -> str:
        return "" if score is None else str(WORDING[self.task].in_range(score, sign))

    def _figures(self) -> list[Table]:
        wording = WORDING[self.task]
        rows = [
            [
                row.method,
                self._shown(row.score) or _("failed"),
                wording.number(row.labels_only.estimate) if row.labels_only else "",
                self._shown(row.versus_labels_only, "+"),
                self._shown(row.versus_best, "+") if place else "",
                f"{row.seconds:.1f}",
            ]
            for place, row in enumerate(self.ranking)
        ]
        against = _("Against that"), _("Against the best")
        return [
            Table([_("Method"), _(wording.metric), _("Labels only"), *against, _("Seconds")], rows)
        ]


def compare_page(result: CompareResult, name: str, options: CompareOptions) -> Page:
    from fewlabel.report import sections  # Matplotlib is slow to import

    text = _(
        "Each labeled row was predicted with its label hidden and its other cells in view. A "
        "difference is paired row by row; where its range includes zero, chance could explain it."
    )
    scores = {row.method: row.score for row in result.ranking if row.score}
    section = replace(
        sections.headline(scores, text, percent=WORDING[result.task].is_percent),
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
