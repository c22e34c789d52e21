"""Choosing a format by a file's name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables import workbook
from fewlabel.tables.delimited import DelimitedFile, write_delimited
from fewlabel.tables.edits import Edits
from fewlabel.tables.files import is_gzipped, split_name, writing
from fewlabel.tables.image_folder import ImageFolder, image_files
from fewlabel.tables.json_records import JsonFile, write_json
from fewlabel.tables.parquet import ParquetFile, ParquetFolder, parquet_files, write_parquet
from fewlabel.tables.source import MAX_CELL, MAX_COLUMNS, ReadOptions, Source

_PARQUET, _JSON = {".parquet", ".pq"}, {".jsonl", ".ndjson", ".json"}
_DELIMITED = {".csv", ".tsv", ".txt"}
_WORKBOOK = workbook.WRITTEN | workbook.ONLY_READ
_WRITTEN = workbook.WRITTEN | _PARQUET | _JSON | _DELIMITED
_UNSUPPORTED = {".numbers", ".zip", ".feather"}
_ADDED_COLUMNS = 8
_NO_EDITS = Edits()


def _extension(path: Path) -> str:
    return split_name(path)[1].lower().removesuffix(".gz")


def _kind(path: Path) -> str:
    kind = _extension(path)
    if kind in _UNSUPPORTED or (is_gzipped(path) and kind in _WORKBOOK | _PARQUET):
        raise InputError(Message("unsupported_format", file=path.name))
    return kind


def is_table_name(path: Path) -> bool:
    """Whether the name ends as a table's does."""
    return _extension(path) in _WRITTEN | _WORKBOOK


def in_written_format(path: Path) -> Path:
    """The name, or that of an ``.xlsx`` file where we only read its format."""
    return path.with_suffix(".xlsx") if _extension(path) in workbook.ONLY_READ else path


def open_table(
    path: Path, options: ReadOptions | None = None, expect: Sequence[str] = ()
) -> Source:
    """Open a table file. ``expect`` names columns, which helps to find the header and the sheet."""
    options = options or ReadOptions()
    if path.is_dir():
        if parquet_files(path) or not image_files(path):
            return ParquetFolder(path)
        return ImageFolder(path, next(iter(expect), "label").strip())
    if not path.is_file():
        raise InputError(Message("no_such_file", path=path))
    kind = _kind(path)
    if kind in _WORKBOOK:
        return workbook.Workbook(path, options, expect)
    if options.sheet is not None:
        raise InputError(Message("not_a_workbook", file=path.name))
    if kind in _PARQUET:
        return ParquetFile(path)
    if kind in _JSON:
        return JsonFile(path, options)
    return DelimitedFile(path, options, expect)


def check_fits(path: Path, source: Source, n_rows: int = 0, longest_cell: int = 0) -> None:
    """Fail now if the table is past our limits, or those of the format that ``path`` names."""
    if isinstance(source, ParquetFolder):
        return
    kind = _kind(path)
    if kind not in _WRITTEN | {_kind(source.table_path)} or kind in workbook.ONLY_READ:
        raise InputError(Message("unknown_extension", file=path.name))
    if longest_cell > MAX_CELL:
        raise InputError(Message("cell_too_long", most=MAX_CELL))
    if kind not in workbook.WRITTEN:
        return
    if isinstance(source, workbook.Workbook):
        source.check_can_become(path)
    if (
        n_rows + source.first_row - 1 > workbook.MAX_ROWS
        or longest_cell > workbook.MAX_TEXT
        or len(source.headers) + _ADDED_COLUMNS > MAX_COLUMNS
    ):
        raise workbook.too_large()


def write_table(
    path: Path, batches: Iterable[pl.DataFrame], source: Source, edits: Edits = _NO_EDITS
) -> None:
    """Write the rows of ``source``, with any added columns, in the format that ``path`` names.

    The source's own cells are copied as they were typed, except as ``edits`` says.
    """
    kind = _kind(path)
    with writing(path, source.files) as stream:
        if kind in workbook.WRITTEN:
            workbook.write_workbook(stream, batches, source, edits, allows_macros=kind == ".xlsm")
        elif kind in _PARQUET:
            write_parquet(stream, batches, source, edits)
        elif kind in _JSON:
            write_json(stream, batches, source, edits, as_array=kind == ".json")
        else:
            delimiter = "\t" if kind == ".tsv" else ","
            if isinstance(source, DelimitedFile) and kind == _kind(source.path):
                delimiter = source.dialect.delimiter
            write_delimited(stream, batches, source, edits, delimiter)
