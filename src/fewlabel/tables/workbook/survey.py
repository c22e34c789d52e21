"""What one pass over a sheet's XML shows that its values do not."""

import io
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Self

from fewlabel.tables.source import MAX_COLUMNS
from fewlabel.tables.workbook.package import Element, Package, is_set
from fewlabel.tables.workbook.references import column_of
from fewlabel.tables.workbook.sheet_xml import Row, SheetXml, has_formula, sheet_chunks
from fewlabel.tables.workbook.styles import special_formats

_FAR_ROWS, _FAR_COLUMNS = 1_000, 100
_FEW_STRAYS = 20  # rows with cells beyond such a gap; more are a part of the table
_TOP_ROWS = 1_000  # among which the header is
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)""")
_FORMULA_CELL = re.compile(
    rb'c r="([A-Z]+)\d+"([^>]*)>\s*<(?:[\w.-]+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)'
    rb"\s*(<(?:[\w.-]+:)?v>[^<])?"
)


@dataclass
class Hidden:
    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)


@dataclass
class Survey:
    """The table takes the first ``height`` rows and ``width`` columns; other cells are strays.

    Attributes
    ----------
    top_rows : the first rows that hold anything, by their number
    formula_columns, filled_columns : those with a formula, and those with anything
    n_uncached : the formulas whose value was not saved
    formatted : the row, column and format of each cell that has one of the `special_formats`
    """

    sheet: str
    part: str
    outline: Element = None
    height: int = 0
    width: int = 0
    has_strays: bool = False
    hidden: Hidden = field(default_factory=Hidden)
    top_rows: dict[int, Row] = field(default_factory=dict)
    formula_columns: set[int] = field(default_factory=set)
    filled_columns: set[int] = field(default_factory=set)
    n_uncached: int = 0
    formatted: list[tuple[int, int, str]] = field(default_factory=list)

    @classmethod
    def of(cls, package: Package, name: str) -> Self:
        survey = cls(name, package.sheet_part(name))
        sheet = SheetXml(package, survey.part)
        formats = special_formats(package)
        styles = b"|".join(b"%d" % style for style in formats)
        formatted_cell = re.compile(rb"""c r="([A-Z]+)\d+"[^>]*?\ss=["'](%b)["']""" % styles)
        row_ends = {}
        for row in sheet.rows():
            if _HIDDEN.search(row.attributes):
                survey.hidden.rows.append(row.number)
            if (end := next(row.filled_columns(), None)) is None:
                continue
            row_ends[row.number] = end
            survey._note(row, end)
            for letters, style in formatted_cell.findall(row.body) if formats else ():
                survey.formatted.append((row.number, column_of(letters), formats[int(style)]))
        survey.outline = sheet.outline()
        survey.hidden.columns = list(_hidden_columns(survey.outline))
        survey._measure(row_ends)
        return survey

    def without_strays(self, data: bytes) -> bytes:
        """The workbook for calamine, which makes room for every cell up to the farthest."""
        package, stream = Package(data), io.BytesIO()

        def trimmed() -> Iterator[Row]:
            for row in SheetXml(package, self.part).rows():
                far = takewhile(lambda column: column >= self.width, row.filled_columns())
                row.set_cells(dict.fromkeys(far, b""))
                if row.number < self.height:
                    yield row

        package.replace(self.part, sheet_chunks(self.outline, trimmed()))
        package.save(stream, compress=False)
        return stream.getvalue()

    def _note(self, row: Row, end: int) -> None:
        if len(self.top_rows) < _TOP_ROWS:
            self.top_rows[row.number] = row
        if end not in self.filled_columns:
            self.filled_columns.update(row.filled_columns())
        if has_formula(row.body):
            for letters, attributes, value in _FORMULA_CELL.findall(row.body):
                self.formula_columns.add(column_of(letters))
                self.n_uncached += not value and b"str" not in attributes

    def _measure(self, row_ends: dict[int, int]) -> None:
        numbers, ends = sorted(row_ends), sorted(row_ends.values())
        self.height = _extent(numbers, numbers, _FAR_ROWS)
        self.width = _extent(sorted(self.filled_columns), ends, _FAR_COLUMNS)
        self.has_strays = bool(numbers) and (numbers[-1] >= self.height or ends[-1] >= self.width)


def _extent(filled: Sequence[int], row_ends: Sequence[int], far: int) -> int:
    """The place after the last filled one, or before a wide gap that few rows get across."""
    for before, after in pairwise(filled):
        if after - before > far and len(row_ends) - bisect_left(row_ends, after) <= _FEW_STRAYS:
            return before + 1
    return filled[-1] + 1 if filled else 0


def _hidden_columns(outline: Element) -> Iterator[int]:
    for span in outline.iterfind("{*}cols/{*}col"):
        if is_set(span, "hidden"):
            yield from range(int(span.get("min")) - 1, min(int(span.get("max")), MAX_COLUMNS))
