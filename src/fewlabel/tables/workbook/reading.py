"""One sheet of a workbook as a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CellError

from fewlabel.errors import InputError, Notice
from fewlabel.messages import Message
from fewlabel.tables.cells import typed_column
from fewlabel.tables.files import reading
from fewlabel.tables.header import first_rows
from fewlabel.tables.source import ReadOptions, Source
from fewlabel.tables.workbook.filters import DataTable
from fewlabel.tables.workbook.package import Package
from fewlabel.tables.workbook.sheet_choice import Glance, data_sheet, named_sheet
from fewlabel.tables.workbook.survey import Hidden
from fewlabel.tables.workbook.values import Book, SheetValues

WRITTEN, ONLY_READ = {".xlsx", ".xlsm"}, {".xls", ".xlsb", ".ods"}
_LARGEST_EXACT = 2**53


class Workbook(Source):
    """The data sheet of a workbook, held in memory. Its columns are the sheet's, from A.

    Attributes
    ----------
    sheet, sheets : the one that was read, and those that one might choose
    survey : what the sheet's XML shows; None for a format that we only read
    mixed : the columns that are read as text because their cells differ in type
    """

    def __init__(self, path: Path, options: ReadOptions, expect: Sequence[str]) -> None:
        super().__init__(path)
        with reading(path) as stream:
            self.data = stream.read()
        with self.damage_errors():
            book = Book(path, self.data)
            self.sheet, sheet = _choose(book, options.sheet, expect)
            self.survey, self.hidden = sheet.survey, book.hidden(self.sheet, sheet.survey)
        self.sheets = book.visible if self.sheet in book.visible else book.names
        self._other_sheets = [name for name in book.names if name != self.sheet]
        self._read_head(_head(sheet), options.header, expect)
        self.mixed: set[str] = set()
        columns = zip(self.headers, *sheet.grid[self.first_row - 1 :], strict=True)
        self._frame = pl.DataFrame([self._column(name, cells) for name, *cells in columns])

        self.hidden = Hidden(
            [row for row in self.hidden.rows if row < len(sheet.grid)],
            [column for column in self.hidden.columns if column < len(self.headers)],
        )
        if options.sheet is None and (len(book.visible) > 1 or self.sheet != book.names[0]):
            self.notices.append(Notice("sheet", Message("sheet_chosen", sheet=self.sheet)))
        if self.survey and self.survey.n_uncached:
            message = Message("uncached_formulas", n=self.survey.n_uncached)
            self.notices.append(Notice("formulas", message))

    @property
    def n_rows(self) -> int:
        return len(self._frame)

    @property
    def header_row(self) -> int:
        """From 0, and -1 if the sheet has none."""
        return self.first_row - 2

    @property
    def is_patched(self) -> bool:
        """Whether a workbook that we write is this one with more columns, or a new one."""
        return self.survey is not None and self.header_row >= 0

    def check_can_become(self, path: Path) -> None:
        if self.is_patched and path.suffix.lower() == ".xlsx":
            package = Package(self.data)
            if package.related(package.workbook, "vbaProject"):
                raise InputError(Message("has_macros", file=self.path.name))

    def left_behind(self, path: Path) -> list[Notice]:
        is_workbook = path.suffix.lower() in WRITTEN
        if is_workbook and self.is_patched:
            with self.damage_errors():
                return self._tables_left_narrow()
        notices = [Notice("values_only", Message("values_only", sheet=self.sheet))]
        if self._other_sheets:
            message = Message("other_sheets", sheet=self.sheet, others=self._other_sheets)
            notices.append(Notice("other_sheets", message))
        if not is_workbook and (self.hidden.rows or self.hidden.columns):
            notices.append(Notice("hidden", Message("hidden_shown", file=path.name)))
        return notices

    def _tables_left_narrow(self) -> list[Notice]:
        assert self.survey is not None
        package = Package(self.data)
        headers = dict.fromkeys(range(self.survey.width), "") | dict(
            enumerate(self.headers.values())
        )
        table = DataTable.find(package, self.survey.part, self.header_row)
        if table is None or table.can_grow_over(headers):
            return []
        return [Notice("table_not_extended", Message("table_not_extended", cells=str(table.area)))]

    def _batches(self) -> Iterator[pl.DataFrame]:
        yield self._frame

    def _column(self, name: str, values: list[Any]) -> pl.Series:
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {float}:
            numbers = pl.Series(name, values, pl.Float64)
            is_whole = (numbers % 1 == 0) & (numbers.abs() <= _LARGEST_EXACT)
            return numbers.cast(pl.Int64) if is_whole.all() else numbers
        if kinds <= {str}:
            return pl.Series(name, values, pl.String).replace("", None)
        column = typed_column(name, list(map(_plain, values)))
        if column.dtype == pl.String:
            self.mixed.add(name)
        return column

    @contextmanager
    def damage_errors(self) -> Iterator[None]:
        """Say as one sentence whatever goes wrong in taking the file apart."""
        try:
            yield
        except (InputError, OSError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # damage shows in the ZIP or the XML, or as a panic in Rust
            message = Message("damaged_workbook", file=self.path.name)
            raise InputError(message) from error


def _choose(book: Book, wanted: str | None, expect: Sequence[str]) -> tuple[str, SheetValues]:
    load = cache(book.sheet)

    def glance_at(name: str) -> Glance:
        grid = load(name).grid
        n_cells = sum(len(row) - row.count(None) for row in grid)
        return Glance(_head(load(name)), len(grid), n_cells)

    if wanted is not None:
        name = named_sheet(wanted, book.names)
    else:
        name = data_sheet(book.visible or book.names, glance_at, expect)
    return name, load(name)


def _head(sheet: SheetValues) -> list[list[str]]:
    rows = ([_plain(value) for value in row] for row in sheet.grid)
    return first_rows(["" if value is None else str(value) for value in row] for row in rows)


def _plain(value: object) -> object:
    """A whole number as one, an error as its text, and empty text as no cell."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT:
        return int(value)
    if isinstance(value, CellError):
        return value.value
    return None if value == "" else value
