"""Parquet files, read and written in batches."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.source import Source, written_names


class ParquetFile(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self._errors():
            self._scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            self._name_columns(self._scan.collect_schema().names())

    def _batches(self) -> Iterator[pl.DataFrame]:
        with self._errors():
            n_rows = self._scan.select(pl.len()).collect().item()
            for start in range(
                0, max(n_rows, 1), self.batch_rows
            ):  # an empty part keeps its columns
                batch = self._scan.slice(start, self.batch_rows).collect()
                batch.columns = list(self.headers)
                yield batch

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(Message("damaged_parquet", file=self.path.name)) from error


class ParquetFolder(Source):
    """The Parquet files under a folder, in the order of their names, as one table."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        found = (file for pattern in ("*.parquet", "*.pq") for file in path.rglob(pattern))
        shown = (f for f in found if not any(p[0] in "._" for p in f.relative_to(path).parts))
        self.files = sorted(file for file in shown if file.is_file())
        if not self.files:
            raise InputError(Message("no_parquet_files", path=path))
        self.headers = ParquetFile(self.files[0]).headers
        for file in self.files:
            if ParquetFile(file).headers.keys() != self.headers.keys():
                raise InputError(Message("parts_differ", file=file, first=self.files[0]))

    def _batches(self) -> Iterator[pl.DataFrame]:
        for file in self.files:
            yield from ParquetFile(file)._batches()


def write_parquet(
    stream: IO[bytes], batches: Iterable[pl.DataFrame], source: Source, near: Path
) -> None:
    """Spool the batches in the folder ``near``, since a temporary folder may be held in memory."""
    with tempfile.TemporaryDirectory(prefix=".fewlabel-", dir=near) as scratch:
        parts: list[Path] = []
        try:
            for batch in batches:
                parts.append(Path(scratch, f"{len(parts)}.parquet"))
                batch = batch.rename(written_names(source, batch.columns))
                batch.write_parquet(parts[-1], compression="lz4")
            pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(stream)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error)) from error
