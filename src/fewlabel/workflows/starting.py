"""``fewlabel fill --start``: the first rows to label in a table that has no labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fewlabel.auto.unlabeled import Layout
from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.workflows.added import AddedColumns, free_name
from fewlabel.workflows.destinations import table_destination
from fewlabel.workflows.labeled import features_of
from fewlabel.workflows.options import FillOptions, PathLike
from fewlabel.workflows.result import Result, count
from fewlabel.workflows.scan import Scanner
from fewlabel.workflows.target import BlankRule
from fewlabel.workflows.workers import connect
from fewlabel.workflows.writing import write_annotated


@dataclass(frozen=True, kw_only=True)
class StartResult(Result):
    """The fields that `FillResult` promises, as far as they can be known without labels."""

    label: str
    rows: int
    columns: dict[str, str]
    ask: dict[str, int]
    ask_column: str
    task: str | None = None
    labeled: int = 0
    classes: tuple[str, ...] = ()
    accuracy: None = None
    unlabeled_helped: str = "unclear"

    def verdict(self) -> list[str]:
        return [
            f"Marked {count(self.ask['start'], 'row')} in {self.ask_column!r} that between them "
            f"stand for all {self.rows:,}.",
            f"Type their labels into {self.label!r}, and run fill on that file without --start.",
        ]


@dataclass(frozen=True)
class _Marker:
    label: str
    ask_column: str
    earlier: list[str]
    chosen: Array

    def __call__(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        marked = pl.Series(np.isin(start + np.arange(len(batch)), self.chosen))
        if self.label not in batch.columns:
            batch = batch.with_columns(pl.lit(None, pl.String).alias(self.label))
        return batch.drop(self.earlier).with_columns(
            pl.when(marked).then(pl.lit("start")).alias(self.ask_column)
        )


def start(file: PathLike, label: str = "label", **options: Any) -> StartResult:
    """Add the column ``label`` if it is missing, and mark representative rows to label first."""
    settings = FillOptions(**options)
    if settings.save is not None:
        raise InputError(
            "There is no model before there are labels; leave out --save with --start."
        )
    source = settings.open(file, label)
    present = source.find(label) if source.has(label) else None
    label = present or label.strip()
    out = table_destination(source, settings, "filled", [label])
    with connect(settings.scheduler) as workers:
        scanner = Scanner(
            present, BlankRule(settings.blank), max(settings.max_unlabeled, 1_000), settings.seed
        )
        sample = scanner.scan(source, workers)
        if sample.known.any():
            raise InputError(f"{label!r} already has labels; leave out --start.")
        sample.check_fits(out, source)
        earlier = AddedColumns.find(sample.frame, label).names
        X, roles = features_of(sample.frame, source, settings, label)
        settings.progress("Relating the rows", 0)
        layout = Layout.of(X, roles, settings.decimal, settings.day_first, seed=settings.seed)
        chosen = sample.positions[layout.representatives(settings.ask, settings.seed)]
        column = free_name(f"{label}_ask", [name for name in source.headers if name not in earlier])
        marker = _Marker(label, column, earlier, chosen)
        write_annotated(
            out,
            source,
            marker,
            sample.lengths,
            replaced=earlier,
            workers=workers,
            progress=settings.progress,
        )
    return StartResult(
        task=settings.task,
        label=label,
        rows=sample.n_rows,
        columns=dict(layout.encoding.roles),
        ask={"start": len(chosen)},
        ask_column=column,
        output=str(out),
        warnings=layout.notices + source.notices,
    )
