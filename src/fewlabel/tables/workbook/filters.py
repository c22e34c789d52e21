"""Extending the filter or the table over our columns, so that a sort takes them along."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from fewlabel.tables.workbook.cell_xml import escaped
from fewlabel.tables.workbook.package import Element, Package, append
from fewlabel.tables.workbook.references import Area


def extend_filter(package: Package, sheet: str, outline: Element, right: int) -> None:
    found = outline.find("{*}autoFilter")
    if found is None or "ref" not in found.attrib:
        return
    area = Area.parse(found.get("ref"))
    if area.right >= right:
        return
    area = area._replace(right=right)
    found.set("ref", str(area))
    workbook = package.edit(package.workbook)
    position = [entry.get("name") for entry in workbook.iterfind("{*}sheets/{*}sheet")].index(sheet)
    for name in workbook.iterfind("{*}definedNames/{*}definedName[@name='_xlnm._FilterDatabase']"):
        if name.get("localSheetId") == str(position):
            name.text = sheet_reference(sheet, area)


def sheet_reference(sheet: str, area: Area) -> str:
    quoted = sheet.replace("'", "''")
    return f"'{quoted}'!{area.absolute()}"


@dataclass(frozen=True)
class DataTable:
    """The Excel table that holds the data, and the areas of the sheet's ``others``."""

    package: Package
    part: str
    area: Area
    others: list[Area]

    @classmethod
    def find(cls, package: Package, sheet_part: str, header_row: int) -> Self | None:
        """The tallest one whose header is in this row."""
        tables = {part: package.read(part) for part in package.related(sheet_part, "table")}
        areas = {part: Area.parse(table.get("ref")) for part, table in tables.items()}
        with_header = (part for part in tables if tables[part].get("headerRowCount") != "0")
        at_header = [part for part in with_header if areas[part].top == header_row]
        if not at_header:
            return None
        part = max(at_header, key=lambda part: (areas[part].bottom, -areas[part].left))
        return cls(package, part, areas.pop(part), list(areas.values()))

    def can_grow_over(self, headers: Mapping[int, str]) -> bool:
        """Whether it can take in all the columns to its right, which have these headers."""
        names = [headers.get(column, "") for column in range(self.area.left, max(headers) + 1)]
        grown = self.area._replace(right=max(headers) + 1)
        is_query = self.package.read(self.part).get("tableType", "worksheet") != "worksheet"
        are_distinct = all(names) and len({name.casefold() for name in names}) == len(names)
        return are_distinct and not is_query and not any(map(grown.overlaps, self.others))

    def grow_over(self, headers: Mapping[int, str]) -> None:
        """Excel needs the names of the new columns to match their header cells."""
        right = max(headers)
        if right <= self.area.right or not self.can_grow_over(headers):
            return
        table = self.package.edit(self.part)
        columns = table.find("{*}tableColumns")
        next_id = 1 + max(int(column.get("id")) for column in columns)
        for offset, column in enumerate(range(self.area.right + 1, right + 1)):
            append(columns, "tableColumn", id=next_id + offset, name=escaped(headers[column]))
        columns.set("count", str(len(columns)))
        for element in (table, *table.iterfind("{*}autoFilter")):
            element.set("ref", str(Area.parse(element.get("ref"))._replace(right=right)))
