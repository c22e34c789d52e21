"""``fewlabel compare``: every method on the same folds."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from joblib import parallel_config

from fewlabel import evaluation
from fewlabel.errors import InputError, Notice, amount
from fewlabel.metrics import Interval
from fewlabel.report import Page, Table
from fewlabel.tables import is_table_name, write_table
from fewlabel.tables.source import Frame
from fewlabel.workflows.destinations import (
    next_name,
    page_destination,
    table_destination,
    write_page,
)
from fewlabel.workflows.labeled import LabeledTable
from fewlabel.workflows.options import LearningOptions, PathLike
from fewlabel.workflows.result import Result, count
from fewlabel.workflows.workers import Workers, connect


@dataclass(frozen=True, kw_only=True)
class CompareOptions(LearningOptions):
    """``out`` takes the ranking as a table. Many methods run, so on fewer blank rows."""

    method: Sequence[str] = ()
    max_unlabeled: int = 5_000


@dataclass(frozen=True, kw_only=True)
class CompareResult(Result):
    task: str
    label: str
    rows: int
    labeled: int
    classes: list[str]
    metric: str
    ranking: list[evaluation.Ranked]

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


def compare(file: PathLike, label: str, **options: Any) -> CompareResult:
    """Rank the methods that suit the table, each beside its labels-only twin."""
    settings = CompareOptions(**options).with_page_as_out()
    source = settings.open(file, label)
    label = source.find(label)
    if settings.out is not None and source.path.is_dir() and not is_table_name(Path(settings.out)):
        raise InputError("The ranking is one table; end --out in .csv or another format.")
    one_table = Frame(source.path, pl.DataFrame(schema=["method"]))
    out = table_destination(one_table, settings, "", [label]) if settings.out else None
    page = page_destination(out or next_name(source.path, "compared"), settings)
    with connect(settings.scheduler) as workers:
        table = LabeledTable.read(
            source, label, settings, workers if source.path.is_dir() else Workers()
        )
        with parallel_config("dask") if workers.client else nullcontext():
            found = evaluation.compare(
                table.X,
                table.y,
                settings.method,
                task=table.target.task,
                random_state=settings.seed,
                n_jobs=-1 if workers.client else settings.jobs,
                progress=settings.progress,
                **table.fit_options,
                **table.model_options,
            )
    failures = [
        Notice("method_failed", f"{row.method} failed: {row.error}")
        for row in found.ranking
        if row.error
    ]
    result = CompareResult(
        task=found.task,
        label=label,
        rows=table.sample.n_rows,
        labeled=int(table.sample.known.sum()),
        classes=table.target.classes,
        metric=found.metric,
        ranking=found.ranking,
        warnings=table.notices + failures,
    )
    if out:
        ranking = Frame(out, found.to_frame())
        write_table(out, ranking.batches(), ranking)
        result = replace(result, output=str(out))
    if page:
        write_page(page, _page(result, source.path.name, settings))
        result = replace(result, report=str(page))
    return result


def _page(result: CompareResult, name: str, options: CompareOptions) -> Page:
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
