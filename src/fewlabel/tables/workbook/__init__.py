"""Workbooks. calamine reads their values, and we add columns by patching one sheet's XML."""

from fewlabel.tables.workbook.reading import ONLY_READ, WRITTEN, Workbook
from fewlabel.tables.workbook.references import MAX_ROWS, MAX_TEXT, too_large
from fewlabel.tables.workbook.writing import write_workbook

__all__ = [
    "MAX_ROWS",
    "MAX_TEXT",
    "ONLY_READ",
    "WRITTEN",
    "Workbook",
    "too_large",
    "write_workbook",
]
