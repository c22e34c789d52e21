"""Streaming a table to its output, batch by batch, with columns added on the way."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from fewlabel.auto import Progress
from fewlabel.core import Array
from fewlabel.features import Encoding
from fewlabel.features.columns import NumberColumn
from fewlabel.sheets.sample import Part, Sample, opened, parts_of
from fewlabel.tables import Source, check_fits, write_table
from fewlabel.tables.files import replacing_folder
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.tables.source import NO_AMENDMENTS, Amendments
from fewlabel.tables.workers import Workers

Annotate: TypeAlias = Callable[[pl.DataFrame, int], pl.DataFrame]
"""From a batch, and the place of its first row in the table, to the batch as it is written."""

_SLICE_ROWS = 32_768  # so that the probabilities of a thousand classes stay small


@dataclass(frozen=True)
class Output:
    """A copy of ``source`` that is yet to be written. Making one fails if it could not be."""

    path: Path
    source: Source
    sample: Sample
    progress: Progress
    workers: Workers = field(default_factory=Workers)

    def __post_init__(self) -> None:
        check_fits(self.path, self.source, sum(self.sample.lengths), self.sample.longest_cell)

    def write(
        self,
        annotate: Annotate,
        *,
        decimal: str = ".",
        replaced: Sequence[str] = (),
        amended: Amendments = NO_AMENDMENTS,
        counted: Sequence[str] = (),
    ) -> Counter[str]:
        """Write the table, and count the keywords in its ``counted`` columns."""
        is_remote = self.workers.client is not None
        job = _Job(
            annotate, decimal, replaced, amended, counted, None if is_remote else self._advance
        )
        if not isinstance(self.source, ParquetFolder):
            return self._write_parts(job, [self.path.absolute() if is_remote else self.path])
        names = [file.relative_to(self.source.path) for file in self.source.files]
        with replacing_folder(self.path, names) as draft:
            return self._write_parts(job, [draft / name for name in names])

    def _write_parts(self, job: "_Job", paths: list[Path]) -> Counter[str]:
        ends = np.cumsum(self.sample.lengths).tolist()
        starts = [0, *ends[:-1]]
        tasks = list(zip(parts_of(self.source, self.workers), starts, paths, strict=True))
        totals = Counter[str]()
        for end, counts in zip(ends, self.workers.map(_write_part, job, tasks), strict=True):
            totals += counts
            self._advance(end)
        return totals

    def _advance(self, n_written: int) -> None:
        self.progress("Writing the rows", n_written / max(sum(self.sample.lengths), 1))


@dataclass(frozen=True)
class _Job:
    annotate: Annotate
    decimal: str
    replaced: Sequence[str]
    amended: Amendments
    counted: Sequence[str]
    advance: Callable[[int], None] | None


def _write_part(job: _Job, task: tuple[Part, int, Path]) -> Counter[str]:
    part, first_row, path = task
    source, totals = opened(part), Counter[str]()

    def annotated() -> Iterator[pl.DataFrame]:
        start = first_row
        for batch in source.batches():
            for piece in list(batch.iter_slices(_SLICE_ROWS)) or [batch]:
                written = job.annotate(piece, start)
                start += len(piece)
                for name in job.counted:
                    counts = written[name].drop_nulls().alias("word").value_counts()
                    totals.update(dict(counts.iter_rows()))
                yield written
                if job.advance:
                    job.advance(start)

    write_table(path, annotated(), source, job.decimal, job.replaced, job.amended)
    return totals


@dataclass(frozen=True)
class SparseColumn:
    """An `Annotate` that adds one column, which has ``values`` at sorted ``positions`` only."""

    values: pl.Series
    positions: Array

    def __call__(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        first, last = np.searchsorted(self.positions, [start, start + len(batch)]).tolist()
        rows = self.positions[first:last] - start
        return batch.with_columns(
            self.values.clear(len(batch)).scatter(rows, self.values[first:last])
        )


def decimal_mark(encoding: Encoding | None, *marks: str | None) -> str:
    """The mark for the numbers that we add: a comma if the table's own numbers have one."""
    columns = encoding.of_kind(NumberColumn) if encoding else []
    return "," if "," in (*marks, *(column.decimal for column in columns)) else "."
