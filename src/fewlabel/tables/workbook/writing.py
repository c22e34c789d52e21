"""Writing a table into a sheet: the user's own, or that of a new workbook."""

import datetime as dt
import io
import re
from collections.abc import Iterable
from typing import IO

import polars as pl

from fewlabel.tables.edits import Edits
from fewlabel.tables.source import Source
from fewlabel.tables.workbook.package import Package
from fewlabel.tables.workbook.patch import Patch
from fewlabel.tables.workbook.placement import Placement
from fewlabel.tables.workbook.reading import Workbook
from fewlabel.tables.workbook.references import Area
from fewlabel.tables.workbook.survey import Survey

_SHEET_NAME = re.compile(r"[^\[\]:*?/\\]{1,31}")


def write_workbook(
    stream: IO[bytes],
    batches: Iterable[pl.DataFrame],
    source: Source,
    edits: Edits,
    allows_macros: bool,
) -> None:
    frames = list(batches)  # the outline, which comes first, depends on their number of rows
    names, top = frames[0].columns, len(source.titles)
    rows = Area(top, 0, top + sum(map(len, frames)), len(source.headers) - 1)
    if isinstance(source, Workbook) and source.survey and source.is_patched:
        with source.damage_errors():
            package, survey = Package(source.data), source.survey
            if allows_macros != (source.path.suffix.lower() == ".xlsm"):
                package.declare_macros(allows_macros)
            placement = Placement.beside(list(source.headers), names, edits.replaced, survey, rows)
            Patch(package, survey, source, placement, edits).apply(frames, rows)
            package.save(stream)
    else:
        package, sheet = _new_workbook(source, rows)
        package.declare_macros(allows_macros)
        survey, placement = Survey.of(package, sheet), Placement.on_new_sheet(names)
        Patch(package, survey, source, placement, edits).apply(frames, rows)
        package.save(stream)


def _new_workbook(source: Source, rows: Area) -> tuple[Package, str]:
    """One sheet with a filter and a frozen header, in which whatever was hidden still is."""
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"created": dt.datetime(2000, 1, 1)})  # same input, same bytes
        sheet = book.add_worksheet()
        if isinstance(source, Workbook):
            if _SHEET_NAME.fullmatch(source.sheet):
                sheet.name = source.sheet
            n_added = source.header_row < 0  # the header that the sheet lacked
            for row in source.hidden.rows:
                sheet.set_row(row + n_added, options={"hidden": True})
            for column in source.hidden.columns:
                sheet.set_column(column, column, options={"hidden": True})
        sheet.write_number(rows.top, 0, 0, book.add_format({"bold": True}))  # the header's style
        sheet.freeze_panes(rows.top + 1, 0)
        sheet.autofilter(*rows._replace(right=0))
    return Package(stream.getvalue()), sheet.name
