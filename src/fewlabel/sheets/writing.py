"""Streaming a table to its output, batch by batch, with columns added on the way."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.core.progress import Progress
from fewlabel.features import Encoding
from fewlabel.features.columns import NumberColumn
from fewlabel.messages import _
from fewlabel.sheets.destinations import Destination
from fewlabel.sheets.non_data_rows import emptied, is_among
from fewlabel.sheets.sample import Part, Sample, opened, parts_of
from fewlabel.tables import Edits, Source, check_fits, write_table
from fewlabel.tables.dataframe import DataFrameSource
from fewlabel.tables.files import discard, files_under, make_folder
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.tables.workers import Workers

Annotate: TypeAlias = Callable[[pl.DataFrame, int], pl.DataFrame]
"""From a batch, and the place of its first row in the table, to the batch as it is written."""

_SLICE_ROWS = 32_768  # so that the probabilities of a thousand classes stay small


@dataclass(frozen=True)
class Output:
    """A copy of a table that is yet to be written. Making one fails if it could not be."""

    destination: Destination
    sample: Sample
    progress: Progress
    workers: Workers = field(default_factory=Workers)

    def __post_init__(self) -> None:
        n_rows = sum(self.sample.lengths)
        if self.destination.is_file:
            check_fits(self.destination.path, self.source, n_rows, self.sample.longest_cell)

    @property
    def source(self) -> Source:
        return self.destination.source

    def write(self, annotate: Annotate, edits: Edits, counted: Sequence[str] = ()) -> Counter[str]:
        """Write the table, and count the keywords in its ``counted`` columns."""
        is_remote = self.workers.client is not None
        edits = replace(edits, non_data_rows=frozenset(self.sample.non_data_rows.tolist()))
        job = _Job(annotate, edits, counted, None if is_remote else self._advance)
        if isinstance(self.source, DataFrameSource):
            counts = Counter[str]()
            batches = list(_annotated_batches(job, self.source, 0, counts))
            self.source.keep(pl.concat(batches, how="vertical_relaxed"), edits)
            if self.destination.is_file:
                with self.destination.drafting() as draft:
                    write_table(draft, batches, self.source, edits)
            return counts
        with self.destination.drafting() as draft:
            if isinstance(self.source, ParquetFolder):
                return self._write_folder(job, self.source, draft.absolute())
            if is_remote:
                return self._write_file_on_worker(job, draft.absolute())
            return self._write_parts(job, [draft])

    def _write_folder(self, job: "_Job", source: ParquetFolder, folder: Path) -> Counter[str]:
        make_folder(folder, made_from=source.path)
        paths = [folder / part.relative_to(source.path) for part in source.parts]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        counts = self._write_parts(job, paths)
        for leftover in set(files_under(folder)) - set(paths):  # of a killed worker
            leftover.unlink()
        return counts

    def _write_file_on_worker(self, job: "_Job", path: Path) -> Counter[str]:
        """Through a folder, so that a worker that outlives the run has nowhere to write."""
        folder = path.with_name(f"{path.name}.parts")
        make_folder(folder, made_from=path.parent)
        try:
            counts = self._write_parts(job, [folder / path.name])
            (folder / path.name).rename(path)
        finally:
            discard(folder)
        return counts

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
        self.progress(_("Writing the rows"), n_written / max(sum(self.sample.lengths), 1))


@dataclass(frozen=True)
class _Job:
    annotate: Annotate
    edits: Edits
    counted: Sequence[str]
    advance: Callable[[int], None] | None


def _write_part(job: _Job, task: tuple[Part, int, Path]) -> Counter[str]:
    part, first_row, path = task
    source, totals = opened(part), Counter[str]()
    write_table(path, _annotated_batches(job, source, first_row, totals), source, job.edits)
    return totals


def _annotated_batches(
    job: _Job, source: Source, start: int, totals: Counter[str]
) -> Iterator[pl.DataFrame]:
    """It adds the keywords that it counts to ``totals`` as it goes."""
    for batch in source.batches():
        for piece in list(batch.iter_slices(_SLICE_ROWS)) or [batch]:
            written = _annotated(piece, start, job)
            start += len(piece)
            for name in job.counted:
                counts = written[name].drop_nulls().alias("word").value_counts()
                totals.update(dict(counts.iter_rows()))
            yield written
            if job.advance:
                job.advance(start)


def _annotated(batch: pl.DataFrame, start: int, job: _Job) -> pl.DataFrame:
    """The batch with our columns. Rows that are not data get none, and keep their cells."""
    is_non_data = is_among(np.array(list(job.edits.non_data_rows)), start, len(batch))
    written = job.annotate(emptied(batch, is_non_data), start)
    if not is_non_data.any():
        return written
    return written.with_columns(
        cells.cast(written[cells.name].dtype, strict=False).zip_with(
            pl.Series(is_non_data), written[cells.name]
        )
        for cells in batch
        if cells.name in written.columns and cells.name not in job.counted
    )


@dataclass(frozen=True)
class SparseColumns:
    """An `Annotate` that adds columns, which have ``values`` at sorted ``positions`` only."""

    values: pl.DataFrame
    positions: Array

    def __call__(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        first, last = np.searchsorted(self.positions, [start, start + len(batch)]).tolist()
        rows = self.positions[first:last] - start
        return batch.with_columns(
            cells.clear(len(batch)).scatter(rows, cells[first:last]) for cells in self.values
        )


def decimal_mark(encoding: Encoding | None, *marks: str | None) -> str:
    """The mark for the numbers that we add: a comma if the table's own numbers have one."""
    columns = encoding.of_kind(NumberColumn) if encoding else []
    return "," if "," in (*marks, *(column.decimal for column in columns)) else "."
