"""Extending the filter or the table over our columns, so that a sort takes them along."""

from collections.abc import Mapping

from fewlabel.tables.workbook.cell_xml import escaped
from fewlabel.tables.workbook.package import Element, Package, append, remove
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


def tables_at(package: Package, sheet_part: str, header_row: int) -> list[str]:
    """The parts of the tables whose header is in this row, from left to right."""
    areas = {}
    for part in package.related(sheet_part, "table"):
        table = package.read(part)
        if table.get("headerRowCount") != "0":
            areas[part] = Area.parse(table.get("ref"))
    return sorted((part for part in areas if areas[part].top == header_row), key=areas.__getitem__)


def can_extend(package: Package, sheet_part: str, part: str, headers: Mapping[int, str]) -> bool:
    """Whether the table can grow over all the columns to its right, which have these headers."""
    table = package.read(part)
    area = Area.parse(table.get("ref"))
    names = [headers.get(column, "") for column in range(area.left, max(headers) + 1)]
    grown = area._replace(right=max(headers) + 1)
    others = (
        package.read(other) for other in package.related(sheet_part, "table") if other != part
    )
    return (
        table.get("tableType", "worksheet") == "worksheet"  # and not the result of a query
        and all(names)
        and len({name.casefold() for name in names}) == len(names)
        and not any(Area.parse(other.get("ref")).overlaps(grown) for other in others)
    )


def resize_table(package: Package, part: str, headers: Mapping[int, str], ours: set[int]) -> None:
    """End the table at the last of ``headers``. Excel needs its names to match their cells."""
    table = package.edit(part)
    area, right = Area.parse(table.get("ref")), max(headers)
    columns = table.find("{*}tableColumns")
    next_id = 1 + max(int(column.get("id")) for column in columns)
    for offset, column in enumerate(range(area.right + 1, right + 1)):
        append(columns, "tableColumn", id=next_id + offset, name=escaped(headers[column]))
    for column, record in enumerate(list(columns), area.left):
        if column > right:
            remove(record)
        elif column in ours:
            record.set("name", escaped(headers[column]))
    columns.set("count", str(len(columns)))
    for element in (table, *table.iterfind("{*}autoFilter")):
        element.set("ref", str(Area.parse(element.get("ref"))._replace(right=right)))
    for criterion in table.findall("{*}autoFilter/{*}filterColumn"):
        if area.left + int(criterion.get("colId")) > right:
            criterion.getparent().remove(criterion)
