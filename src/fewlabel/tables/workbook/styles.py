"""A workbook's styles: the number formats that change how a cell reads, and those that we add."""

import re

from lxml import etree

from fewlabel.tables.workbook.package import Element, Package, append, find_or_insert

DATE = "yyyy-mm-dd"
LAST_DAY = 2_958_465  # the number of the last day of the year 9999
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}  # built in, such as 2026年1月31日
_FIRST_CUSTOM_FORMAT = 164
_ORDER = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs")
_NO_STYLES = (
    '<styleSheet xmlns="{}"><fonts count="1"><font/></fonts><fills count="1"><fill/></fills>'
    '<borders count="1"><border/></borders></styleSheet>'
)
_HIGHLIGHT = "FFFFF2CC"  # pale yellow


def special_formats(package: Package) -> dict[int, str]:
    """The styles that calamine would misread: `DATE`, or zeros for a code such as ``00000``."""
    formats = {}
    for part in package.related(package.workbook, "styles"):
        root = package.read(part)
        codes = _format_codes(root)
        for style, record in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            format_id = int(record.get("numFmtId", 0))
            if re.fullmatch("00+", codes.get(format_id, "")):
                formats[style] = codes[format_id]
            elif format_id in _EAST_ASIAN_DATES and format_id not in codes:
                formats[style] = DATE
    return formats


def number_style(package: Package, code: str) -> int:
    """The index of a plain style with this number format."""
    root = _styles(package)
    ids = {known: format_id for format_id, known in _format_codes(root).items()}
    if code not in ids:
        taken = (int(record.get("numFmtId")) for record in root.iter("{*}numFmt"))
        ids[code] = max(_FIRST_CUSTOM_FORMAT, max(taken, default=0) + 1)
        formats = _section(root, "numFmts")
        _index_of(append(formats, "numFmt", numFmtId=ids[code], formatCode=code))
    records = _section(root, "cellXfs")
    plain = {"fontId": 0, "fillId": 0, "borderId": 0}
    if not len(records):
        append(records, "xf", numFmtId=0, **plain)
    return _index_of(append(records, "xf", numFmtId=ids[code], **plain, applyNumberFormat=1))


def highlight_style(package: Package) -> int:
    """The index of the format that a conditional rule lays over an asked row."""
    record = append(_section(_styles(package), "dxfs"), "dxf")
    append(append(append(record, "fill"), "patternFill"), "bgColor", rgb=_HIGHLIGHT)
    return _index_of(record)


def _styles(package: Package) -> Element:
    parts = package.related(package.workbook, "styles")
    if not parts:
        namespace = etree.QName(package.read(package.workbook)).namespace
        parts = [package.add("styles", "styles", _NO_STYLES.format(namespace).encode())[0]]
    return package.edit(parts[0])


def _format_codes(root: Element) -> dict[int, str]:
    records = root.iterfind("{*}numFmts/{*}numFmt")
    return {int(record.get("numFmtId")): record.get("formatCode", "") for record in records}


def _section(root: Element, tag: str) -> Element:
    return find_or_insert(root, tag, after=_ORDER[: _ORDER.index(tag)])


def _index_of(new: Element) -> int:
    """The place of a record just appended, which gives way to an equal one of an earlier round."""
    records = new.getparent()
    contents = [[(e.tag, dict(e.attrib)) for e in record.iter()] for record in records]
    index = contents.index(contents[-1])
    if index < len(records) - 1:
        records.remove(new)
    records.set("count", str(len(records)))
    return index
