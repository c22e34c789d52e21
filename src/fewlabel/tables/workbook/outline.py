"""Everything around the rows that changes with our columns."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

import polars as pl
from rich.cells import cell_len

from fewlabel.core import MAX_CLASSES
from fewlabel.features.frame import as_text
from fewlabel.tables.edits import Edits
from fewlabel.tables.workbook import aids, filters
from fewlabel.tables.workbook.cell_xml import CellWriter
from fewlabel.tables.workbook.package import Element, Package, find_or_insert, remove
from fewlabel.tables.workbook.placement import Placement
from fewlabel.tables.workbook.references import Area
from fewlabel.tables.workbook.sheet_xml import Row, SheetXml, sheet_chunks
from fewlabel.tables.workbook.styles import highlight_style, number_style
from fewlabel.tables.workbook.survey import Survey

_CLASS_SHEET = "fewlabel classes"
_NARROWEST, _WIDEST, _ROOM_FOR_FILTER = 10, 50, 4  # characters
_MEASURED_ROWS = 200
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def recalculate_on_opening(package: Package) -> None:
    """The saved values of formulas that read the cells which we rewrite are out of date."""
    settings = find_or_insert(package.edit(package.workbook), "calcPr", after=_BEFORE_CALCULATION)
    settings.set("fullCalcOnLoad", "1")


def edited_outline(
    package: Package,
    survey: Survey,
    rows: Area,
    placement: Placement,
    frame: pl.DataFrame,
    edits: Edits,
) -> Element:
    """The sheet without its rows. ``rows`` is the table with its header, which ``frame`` starts."""
    outline, columns = deepcopy(survey.outline), placement.columns
    data = Area(rows.top + 1, 0, max(rows.bottom, rows.top + 1), placement.right)
    for dimension in outline.iterfind("{*}dimension"):
        used = Area.parse(dimension.get("ref"))
        used = Area(0, 0, max(used.bottom, rows.bottom), max(used.right, data.right))
        dimension.set("ref", str(used))
    filters.extend_filter(package, survey.sheet, outline, data.right)

    kept_hidden = survey.hidden.columns if placement.is_on_new_sheet else ()
    sized = set(placement.appended).difference(kept_hidden)
    widths = {at: _width(frame[name]) for name, at in columns.items() if at in sized}
    aids.set_widths(outline, widths)
    if edits.questions is not None:
        aids.highlight_questions(outline, data, columns[edits.questions], highlight_style(package))
    if edits.label in columns:
        labels = data._replace(left=columns[edits.label], right=columns[edits.label])
        if aids.make_room_for_list(outline, labels) and edits.choices:
            formula = aids.inline_list(edits.choices)
            formula = formula or _list_on_sheet(package, edits.choices, labels.left)
            aids.offer_list(outline, labels, formula)
    return outline


def _width(cells: pl.Series) -> int:
    texts = as_text(cells.head(_MEASURED_ROWS)).drop_nulls()
    longest = max(cell_len(cells.name) + _ROOM_FOR_FILTER, *(cell_len(t) + 1 for t in texts), 0)
    return min(max(longest, _NARROWEST), _WIDEST)


def _list_on_sheet(package: Package, classes: Sequence[object], column: int) -> str:
    """Keep the classes on our hidden sheet, in the label's column, and refer to them."""
    titles = {entry.get("name") for entry in package.read(package.workbook).iter("{*}sheet")}
    if _CLASS_SHEET not in titles:
        package.add_hidden_sheet(_CLASS_SHEET)
    survey = Survey.of(package, _CLASS_SHEET)
    outline, sheet = survey.outline, SheetXml(package, survey.part)
    for dimension in outline.findall("{*}dimension"):
        remove(dimension)
    write = CellWriter(sheet.prefix.decode(), partial(number_style, package))
    padded = pl.Series(classes).extend_constant(None, MAX_CLASSES - len(classes))
    wanted = enumerate({column: cell} for cell in write(padded, column, 0))

    def rows() -> Iterator[Row]:
        for row, cells in sheet.rows_among(wanted):
            row.set_cells(cells)
            yield row

    package.replace(survey.part, sheet_chunks(outline, rows()))
    return filters.sheet_reference(_CLASS_SHEET, Area(0, column, len(classes) - 1, column))
