"""Streaming a table to its output, batch by batch, with columns added on the way."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from fewlabel.auto import Progress
from fewlabel.features import Encoding
from fewlabel.features.columns import NumberColumn
from fewlabel.tables import Source, write_table
from fewlabel.tables.files import replacing_folder
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.workflows.scan import Part, opened, parts_of
from fewlabel.workflows.workers import Workers

Annotate: TypeAlias = Callable[[pl.DataFrame, int], pl.DataFrame]
"""From a batch, and the place of its first row in the table, to the batch as it is written."""

_SLICE_ROWS = 32_768  # so that the probabilities of a thousand classes stay small


@dataclass(frozen=True)
class _Job:
    annotate: Annotate
    decimal: str
    replaced: Sequence[str]
    counted: Sequence[str]
    advance: Callable[[int], None] | None


def write_annotated(
    path: Path,
    source: Source,
    annotate: Annotate,
    lengths: Sequence[int],
    *,
    decimal: str = ".",
    replaced: Sequence[str] = (),
    counted: Sequence[str] = (),
    workers: Workers | None = None,
    progress: Progress,
) -> Counter[str]:
    """Write the table, whose parts have ``lengths`` rows, and count the ``counted`` keywords."""
    workers, starts = workers or Workers(), np.cumsum([0, *lengths]).tolist()
    parts = parts_of(source, workers)

    def advance(done: int) -> None:
        progress("Writing the rows", done / max(starts[-1], 1))

    def run(targets: list[Path]) -> Counter[str]:
        job, totals = (
            _Job(annotate, decimal, replaced, counted, None if workers.client else advance),
            Counter[str](),
        )
        tasks = list(zip(parts, starts[: len(parts)], targets, strict=True))
        for end, found in zip(starts[1:], workers.map(_write_part, job, tasks), strict=True):
            totals += found
            advance(end)
        return totals

    if not isinstance(source, ParquetFolder):
        return run([path.absolute() if workers.client else path])
    names = [file.relative_to(source.path) for file in source.files]
    with replacing_folder(path, names) as draft:
        return run([draft / name for name in names])


def _write_part(job: _Job, task: tuple[Part, int, Path]) -> Counter[str]:
    (part, first, path), totals = task, Counter[str]()
    source = opened(part)

    def annotated() -> Iterator[pl.DataFrame]:
        start = first
        for batch in source.batches():
            for piece in list(batch.iter_slices(_SLICE_ROWS)) or [batch]:
                written, start = job.annotate(piece, start), start + len(piece)
                for name in job.counted:
                    totals.update(
                        dict(written[name].drop_nulls().alias("word").value_counts().iter_rows())
                    )
                yield written
                if job.advance:
                    job.advance(start)

    write_table(path, annotated(), source, job.decimal, job.replaced)
    return totals


def decimal_mark(encoding: Encoding | None, *marks: str | None) -> str:
    """The mark for the numbers that we add: a comma if the table's own numbers have one."""
    columns = encoding.of_kind(NumberColumn) if encoding else []
    return "," if "," in (*marks, *(column.decimal for column in columns)) else "."
