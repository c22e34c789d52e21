"""Excel workbooks. Each cell keeps its type and its number format."""

import datetime as dt
import math
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import polars as pl

from fewlabel.errors import InputError, Notice, unknown
from fewlabel.messages import Message
from fewlabel.tables.delimited import DelimitedFile
from fewlabel.tables.source import (
    Amendments,
    ReadOptions,
    Source,
    cell_text,
    first_rows,
    folded,
    typed_column,
)

MAX_ROWS, MAX_TEXT = 1_048_576, 32_767
_MAX_UNZIPPED = 2_000_000_000
_SHORT_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d*[1-9])?")
_EXTRAS = re.compile(rb"<(?:\w+:)?(f|hyperlink|legacyDrawing)[ >/]")  # the last holds comments
_TIME_FORMATS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


class Cell(NamedTuple):
    value: object = None
    number_format: str | None = None


class Workbook(Source):
    """One sheet of an .xlsx file, held in memory."""

    def __init__(self, path: Path, options: ReadOptions, expect: Sequence[str]) -> None:
        super().__init__(path)
        self.grid: list[list[Cell]] = []
        try:
            self._load(options.sheet, expect)
        except InputError:
            raise
        except Exception as error:  # a damaged workbook fails in the ZIP, XML or model layer
            raise InputError(
                Message("damaged_workbook", file=path.name, cause=str(error))
            ) from error
        width = max(map(len, self.grid), default=0)
        self.grid = [row + [Cell()] * (width - len(row)) for row in self.grid]
        self._read_head(first_rows(map(_texts, self.grid)), options.header, expect)

    def _load(self, wanted: str | None, expect: Sequence[str]) -> None:
        import openpyxl

        with zipfile.ZipFile(self.path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNZIPPED:
                raise InputError(Message("workbook_too_large", file=self.path.name))
            sheets = (n for n in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", n))
            extras = {tag for name in sheets for tag in _EXTRAS.findall(archive.read(name))}
        book = openpyxl.load_workbook(self.path, read_only=True, data_only=True)
        try:
            heads = {
                sheet.title: first_rows(map(_texts, _rows(sheet))) for sheet in book.worksheets
            }
            self.sheet = _choose_sheet(heads, wanted, expect)
            self.grid = list(_rows(book[self.sheet]))
        finally:
            book.close()
        if others := [name for name, head in heads.items() if name != self.sheet and any(head)]:
            message = Message("other_sheets", sheet=self.sheet, others=others)
            self.notices.append(Notice("other_sheets", message))
        if b"f" in extras:
            message = Message("formulas_dropped")
            self.notices.append(Notice("formulas", message))
        if extras - {b"f"}:
            self.notices.append(Notice("comments", Message("comments_dropped")))

    def _batches(self) -> Iterator[pl.DataFrame]:
        if rows := self.grid[self.first_row - 1 :]:
            columns = zip(self.headers, zip(*rows, strict=True), strict=True)
            yield pl.DataFrame(
                [typed_column(name, list(map(_shown, cells))) for name, cells in columns]
            )


def _rows(sheet: Any) -> Iterator[list[Cell]]:
    sheet.reset_dimensions()  # some programs record the wrong size
    for row in sheet.iter_rows():
        cells = [Cell() if c.value is None else Cell(c.value, c.number_format) for c in row]
        while cells and cells[-1].value is None:
            cells.pop()
        yield cells


def _shown(cell: Cell) -> object:
    """The value, or the code that Excel shows for it under a format such as ``00000``."""
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format or ""))
    return cell.value


def _texts(row: list[Cell]) -> list[str]:
    return ["" if cell.value is None else str(cell.value) for cell in row]


def _choose_sheet(
    heads: dict[str, list[list[str]]], wanted: str | None, expect: Sequence[str]
) -> str:
    names = list(heads)
    if wanted is None:
        sought = set(map(folded, expect))
        filled = [name for name in names if any(heads[name])] or names
        fitting = (n for n in filled if any(sought & set(map(folded, row)) for row in heads[n]))
        return next(fitting, filled[0])
    aliases = {str(n): name for n, name in enumerate(names, 1)} | {folded(n): n for n in names}
    if folded(wanted) not in aliases:
        raise unknown("sheet", wanted, names)
    return aliases[folded(wanted)]


def write_workbook(
    stream: IO[bytes],
    batches: Iterable[pl.DataFrame],
    source: Source,
    copied: set[str],
    amended: Amendments,
) -> None:
    """Write one sheet. Text is always a text cell, never a formula or a link."""
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True}
        book = xlsxwriter.Workbook(stream, options)
        book.set_properties({"created": dt.datetime(2000, 1, 1)})  # same input, same bytes
        sheet = book.add_worksheet(source.sheet if isinstance(source, Workbook) else None)
        style = cache(lambda spelling: spelling and book.add_format({"num_format": spelling}))
        for row, cells in enumerate(_output_rows(batches, source, copied, amended)):
            for column, (value, spelling) in enumerate(cells):
                if value is not None:
                    shown = style(spelling or _TIME_FORMATS.get(type(value)))
                    _write_cell(sheet, row, column, value, shown)
            if row == len(source.titles):
                header = row, len(cells) - 1
                sheet.freeze_panes(row + 1, 0)
                sheet.set_column(0, len(cells) - 1, 16)
        sheet.autofilter(header[0], 0, row, header[1])
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error


def _output_rows(
    batches: Iterable[pl.DataFrame], source: Source, copied: set[str], amended: Amendments
) -> Iterator[list[Cell]]:
    grid = source.grid if isinstance(source, Workbook) else None
    positions = {name: position for position, name in enumerate(source.headers) if name in copied}
    from_text = isinstance(source, DelimitedFile)
    row = source.first_row - 1
    for number, batch in enumerate(batches):
        if number == 0:
            titles = [[Cell(text or None) for text in title] for title in source.titles]
            yield from grid[: len(titles)] if grid else titles
            yield [Cell(source.headers.get(name, name) or None) for name in batch.columns]
        names = batch.columns
        kept = [positions.get(name) for name in names]
        for values in batch.iter_rows():
            place = row - (source.first_row - 1)
            yield [
                grid[row][at]
                if grid and at is not None and not amended.cover(name, place)
                else Cell(_retyped(value) if from_text else value)
                for name, at, value in zip(names, kept, values, strict=True)
            ]
            row += 1


def _retyped(value: object) -> object:
    """Text from a CSV becomes a number only if Excel would show the very same characters."""
    is_number = isinstance(value, str) and len(value) <= 15 and _SHORT_NUMBER.fullmatch(value)
    return float(str(value)) if is_number and value != "-0" else value


def _write_cell(sheet: Any, row: int, column: int, value: object, style: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif (isinstance(value, int) and abs(value) < 10**15) or (
        isinstance(value, float) and math.isfinite(value)
    ):
        sheet.write_number(row, column, value, style)
    elif type(value) in _TIME_FORMATS and getattr(value, "year", 1900) >= 1900:  # as Excel needs
        sheet.write_datetime(row, column, value, style)
    elif (text := cell_text(value)).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text, style)
