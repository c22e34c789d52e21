"""Choosing a format by a file's name."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables import workbook
from fewlabel.tables.delimited import DelimitedFile, write_delimited
from fewlabel.tables.files import is_gzipped, replacing
from fewlabel.tables.json_lines import JsonLinesFile, write_json_lines
from fewlabel.tables.parquet import ParquetFile, ParquetFolder, write_parquet
from fewlabel.tables.source import (
    MAX_CELL,
    MAX_COLUMNS,
    NO_AMENDMENTS,
    Amendments,
    ReadOptions,
    Source,
)

_WORKBOOK, _PARQUET, _JSON_LINES = {".xlsx"}, {".parquet", ".pq"}, {".jsonl", ".ndjson"}
_DELIMITED = {".csv", ".tsv", ".txt"}
_UNSUPPORTED = {".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".feather"}


def split_name(path: Path) -> tuple[str, str]:
    """A file's name without its extension, and the extension.

    >>> split_name(Path("2026.sales.csv.gz"))
    ('2026.sales', '.csv.gz')
    """
    extension = "".join(path.suffixes[-2 if is_gzipped(path) else -1 :])
    return path.name.removesuffix(extension), extension


def _kind(path: Path) -> str:
    kind = split_name(path)[1].lower().removesuffix(".gz")
    if kind in _UNSUPPORTED or (is_gzipped(path) and kind in _WORKBOOK | _PARQUET):
        raise InputError(Message("unsupported_format", file=path.name))
    return kind


def is_table_name(path: Path) -> bool:
    """Whether the name ends as a table's does."""
    kind = split_name(path)[1].lower().removesuffix(".gz")
    return kind in _WORKBOOK | _PARQUET | _JSON_LINES | _DELIMITED


def open_table(
    path: Path, options: ReadOptions | None = None, expect: Sequence[str] = ()
) -> Source:
    """Open a table file. ``expect`` names columns, which helps to find the header and the sheet."""
    options = options or ReadOptions()
    if path.is_dir():
        return ParquetFolder(path)
    if not path.is_file():
        raise InputError(Message("no_such_file", path=path))
    kind = _kind(path)
    if kind in _WORKBOOK:
        return workbook.Workbook(path, options, expect)
    if options.sheet is not None:
        raise InputError(Message("not_a_workbook", file=path.name))
    if kind in _PARQUET:
        return ParquetFile(path)
    if kind in _JSON_LINES:
        return JsonLinesFile(path, options)
    return DelimitedFile(path, options, expect)


def check_fits(path: Path, source: Source, n_rows: int = 0, longest_cell: int = 0) -> None:
    """Fail now if the table is past our limits, or those of the format that ``path`` names."""
    if isinstance(source, ParquetFolder):
        return
    kind = _kind(path)
    if kind not in _WORKBOOK | _PARQUET | _JSON_LINES | _DELIMITED | {_kind(source.path)}:
        raise InputError(Message("unknown_extension", file=path.name))
    if longest_cell > MAX_CELL:
        raise InputError(Message("cell_too_long", most=MAX_CELL))
    if kind in _WORKBOOK and (
        n_rows + source.first_row > workbook.MAX_ROWS
        or longest_cell > workbook.MAX_TEXT
        or len(source.headers) > MAX_COLUMNS - 8
    ):
        raise InputError(
            Message(
                "too_large_for_workbook",
                n_rows=workbook.MAX_ROWS,
                n_columns=MAX_COLUMNS,
                n_characters=workbook.MAX_TEXT,
            )
        )


def write_table(
    path: Path,
    batches: Iterable[pl.DataFrame],
    source: Source,
    decimal: str = ".",
    replaced: Collection[str] = (),
    amended: Amendments = NO_AMENDMENTS,
) -> None:
    """Write the rows of ``source``, with any added columns, in the format that ``path`` names.

    The source's own cells are copied as they were typed, except in the ``replaced`` columns and
    the ``amended`` cells.
    """
    kind, copied = _kind(path), source.headers.keys() - set(replaced)
    with replacing(path) as stream:
        if kind in _WORKBOOK:
            workbook.write_workbook(stream, batches, source, copied, amended)
        elif kind in _PARQUET:
            write_parquet(stream, batches, source, path.parent)
        elif kind in _JSON_LINES:
            write_json_lines(stream, batches, source, copied, amended)
        else:
            delimiter = "\t" if kind == ".tsv" else ","
            if isinstance(source, DelimitedFile) and kind == _kind(source.path):
                delimiter = source.delimiter
            write_delimited(stream, batches, source, copied, delimiter, decimal)
