"""The values on a workbook's sheets, as calamine reads them and as a person sees them."""

import datetime as dt
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.workbook.hidden import hidden_in_ods, hidden_in_xls, hidden_in_xlsb
from fewlabel.tables.workbook.package import Package, is_set
from fewlabel.tables.workbook.references import Area
from fewlabel.tables.workbook.styles import DATE, LAST_DAY
from fewlabel.tables.workbook.survey import Hidden, Survey

_EPOCH = dt.datetime(1899, 12, 30)
_EPOCH_1904 = dt.datetime(1904, 1, 1)
_MAX_UNZIPPED, _MAX_CELLS = 2_000_000_000, 100_000_000


@dataclass(frozen=True)
class SheetValues:
    """``grid`` starts at A1, and has None in empty cells. Only XML sheets have a ``survey``."""

    grid: list[list[Any]]
    survey: Survey | None


class Book:
    """A workbook's bytes, of whichever format they are in, whatever the file is called."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data
        self.format = self._format()
        self._calamine = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self._all_names = self._calamine.sheet_names
        sheets = [s for s in self._calamine.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> SheetValues:
        calamine, survey, epoch = self._calamine, None, _EPOCH
        if self.format == "xlsx":
            package = Package(self.data)
            survey = Survey.of(package, name)
            if survey.height * survey.width > _MAX_CELLS:
                raise InputError(Message("sheet_too_large", sheet=name, most=_MAX_CELLS))
            if survey.has_strays:
                trimmed = io.BytesIO(survey.without_strays(self.data))
                calamine = CalamineWorkbook.from_filelike(trimmed)
            settings = package.read(package.workbook).iter("{*}workbookPr")
            epoch = _EPOCH_1904 if any(is_set(found, "date1904") for found in settings) else _EPOCH

        has_merges = self.format != "ods"
        sheet = calamine.get_sheet_by_name(name, load_merged_cells=has_merges)
        grid: list[list[Any]] = sheet.to_python(
            skip_empty_area=False, preserve_errors=True, empty_as_none=True
        )
        for row, column, code in survey.formatted if survey else ():
            if row < len(grid) and column < len(grid[row]):
                grid[row][column] = _shown(grid[row][column], code, epoch)
        for first, last in sheet.merged_cell_ranges if has_merges else ():
            _fill_down(grid, Area(*first, *last))
        return SheetValues(grid, survey)

    def hidden(self, name: str, survey: Survey | None) -> Hidden:
        if survey:
            return survey.hidden
        readers = {"xls": hidden_in_xls, "xlsb": hidden_in_xlsb, "ods": hidden_in_ods}
        position = self.names.index(name) if self.format == "xls" else self._all_names.index(name)
        return readers[self.format](self.data, position)

    def _format(self) -> str:
        if not self.data.startswith(b"PK"):
            return "xls"
        members = zipfile.ZipFile(io.BytesIO(self.data)).infolist()
        if sum(member.file_size for member in members) > _MAX_UNZIPPED:
            raise InputError(Message("workbook_too_large", file=self.path.name))
        if any(member.filename == "content.xml" for member in members):
            return "ods"
        return "xlsb" if Package(self.data).workbook.endswith(".bin") else "xlsx"


def _shown(value: object, code: str, epoch: dt.datetime) -> object:
    """A number as the date or the code with leading zeros that its format makes of it."""
    if not isinstance(value, float):
        return value
    if code != DATE:
        return f"{value:0{len(code)}.0f}" if value.is_integer() else value
    if not 0 <= value < LAST_DAY - (epoch - _EPOCH).days:
        return value
    moment = epoch + dt.timedelta(seconds=round(value * 86_400))
    if value < 1:
        return moment.time()
    return moment.date() if value.is_integer() else moment


def _fill_down(grid: list[list[Any]], merged: Area) -> None:
    """A cell that is merged over several rows speaks for each of them."""
    rows = grid[merged.top : merged.bottom + 1]
    for row in rows[1:]:
        if merged.left < len(row) and row[merged.left] is None:
            row[merged.left] = rows[0][merged.left]
