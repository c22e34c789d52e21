"""Setting our cells in the rows of a sheet."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import chain
from statistics import mode

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.cells import cell_text
from fewlabel.tables.delimited import DelimitedFile
from fewlabel.tables.edits import Edits
from fewlabel.tables.source import MAX_COLUMNS, Source
from fewlabel.tables.workbook.cell_xml import CellWriter
from fewlabel.tables.workbook.filters import DataTable
from fewlabel.tables.workbook.outline import edited_outline, recalculate_on_opening
from fewlabel.tables.workbook.package import Package
from fewlabel.tables.workbook.placement import Placement
from fewlabel.tables.workbook.reading import Workbook
from fewlabel.tables.workbook.references import MAX_ROWS, Area, letters_of, too_large
from fewlabel.tables.workbook.sheet_xml import (
    Row,
    RowCells,
    SheetXml,
    has_formula,
    sheet_chunks,
    style_of,
)
from fewlabel.tables.workbook.styles import number_style
from fewlabel.tables.workbook.survey import Survey

_PERCENTAGE = "0.00%"


class Patch:
    """The cells that one table puts on one sheet."""

    def __init__(
        self, package: Package, survey: Survey, source: Source, placement: Placement, edits: Edits
    ) -> None:
        self._package, self._survey = package, survey
        self._source, self._placement, self._edits = source, placement, edits
        self._sheet = SheetXml(package, survey.part)
        self._write = CellWriter(self._sheet.prefix.decode(), cache(partial(number_style, package)))
        self._header_row = len(source.titles)
        self._header = survey.top_rows.get(self._header_row)
        self._overwritten, self._corrected_column = set(placement.rewritten), None
        if edits.label is not None and edits.corrected and not placement.is_on_new_sheet:
            self._corrected_column = placement.columns[edits.label]
            self._overwritten.add(self._corrected_column)

    def apply(self, frames: list[pl.DataFrame], rows: Area) -> None:
        """Edit the package, for a table that took these ``rows``. Cells follow as it is saved."""
        package, survey, placement = self._package, self._survey, self._placement
        if placement.right >= MAX_COLUMNS or rows.bottom >= MAX_ROWS:
            raise too_large()
        headers = {
            column: cell_text(self._source.headers.get(name, name))
            for name, column in placement.columns.items()
        }
        if table := DataTable.find(package, survey.part, rows.top):
            # Formulas and sorts may name a table's columns, so a cleared one keeps its header.
            earlier = list(self._source.headers.values())
            headers |= {at: earlier[at] for at in placement.cleared if at <= table.area.right}
            table.grow_over(headers)
        if self._overwritten:
            recalculate_on_opening(package)
        outline = edited_outline(package, survey, rows, placement, frames[0], self._edits)
        if self._overwritten & survey.formula_columns:
            package.drop("calcChain")  # Excel makes it anew, but calls a stale one damage
        self._columns(frames[0].clear(), 0)  # which adds their styles, before those are saved
        titles = self._source.titles if placement.is_on_new_sheet else []
        top = [*self._title_cells(titles), self._header_cells(headers)]
        patched = self._patched(chain(top, self._data_cells(frames)))
        package.replace(survey.part, sheet_chunks(outline, patched))

    def _patched(self, wanted: Iterator[RowCells]) -> Iterator[Row]:
        for row, cells in self._sheet.rows_among(wanted):
            if self._corrected_column in cells:
                self._refuse_formula(row)
            row.set_cells(cells, keeping_style=self._overwritten)
            yield row

    def _refuse_formula(self, row: Row) -> None:
        for column, cell in row.cells_from_the_right():
            is_shared = b" ref=" in cell  # other cells take their formula from this one
            is_kept = is_shared or not self._edits.replaces_formulas
            if column == self._corrected_column and has_formula(cell) and is_kept:
                reference = f"{letters_of(column)}{row.number + 1}"
                raise InputError(Message("correction_over_formula", cell=reference))

    def _title_cells(self, titles: list[list[str]]) -> Iterator[RowCells]:
        for number, title in enumerate(titles):
            yield number, {at: self._text(text, at, number) for at, text in enumerate(title)}

    def _header_cells(self, headers: Mapping[int, str]) -> RowCells:
        """New headers get the style that most of the sheet's own have."""
        placement, row = self._placement, self._header
        styles = {at: style_of(cell) for at, cell in row.cells_from_the_right()} if row else {}
        usual = mode(styles[at] for at in row.filled_columns()) if row else 0
        cells = {
            at: self._text(headers[at], at, self._header_row, usual) for at in placement.appended
        }
        for at in placement.rewritten:
            cells[at] = self._text(headers.get(at, ""), at, self._header_row, styles.get(at, usual))
        return self._header_row, cells

    def _text(self, text: str, column: int, row: int, style: int = 0) -> bytes:
        if not text:
            return b""
        return self._write(pl.Series([text]), column, row, style=style)[0]

    def _data_cells(self, frames: list[pl.DataFrame]) -> Iterator[RowCells]:
        edits, start = self._edits, 0
        for frame in frames:
            columns = self._columns(frame, start)
            for place, row in enumerate(zip(*columns.values(), strict=True), start):
                cells = dict(zip(columns, row, strict=True))
                if self._corrected_column is not None and place not in edits.corrected:
                    del cells[self._corrected_column]
                if self._placement.is_on_new_sheet or place not in edits.non_data_rows:
                    yield self._header_row + 1 + place, cells
            start += len(frame)

    def _columns(self, frame: pl.DataFrame, start: int) -> dict[int, list[bytes]]:
        """The XML of the cells of some rows, the first of which is ``start`` below the header."""
        placement, edits = self._placement, self._edits
        columns = {column: [b""] * len(frame) for column in placement.cleared}
        for name, column in placement.columns.items():
            if name in placement.written or column == self._corrected_column:
                is_percentage = name in edits.percentages
                columns[column] = self._write(
                    frame[name],
                    column,
                    self._header_row + 1 + start,
                    style=self._write.number_style(_PERCENTAGE) if is_percentage else 0,
                    retypes=self._was_read_as_text(name),
                )
        return columns

    def _was_read_as_text(self, name: str) -> bool:
        """Whether the column's cells, or the labels that ours repeat, may have been numbers."""
        source = self._source
        if isinstance(source, Workbook):
            is_own = name in source.headers and name not in self._edits.replaced
            return (name if is_own else self._edits.label) in source.mixed
        return isinstance(source, DelimitedFile)
