"""The hidden rows and columns of the formats that we only read, which calamine does not tell."""

import io
import struct
import zipfile
from collections.abc import Iterator

from lxml import etree

from fewlabel.tables.source import MAX_COLUMNS
from fewlabel.tables.workbook.package import Package, local_name
from fewlabel.tables.workbook.references import MAX_ROWS
from fewlabel.tables.workbook.survey import Hidden

_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ROW_RECORD, _COLUMN_RECORD, _SHEET_RECORD = 0, 60, 156  # BrtRowHdr, BrtColInfo, BrtBundleSh
_HIDDEN_ROW_BIT, _HIDDEN_COLUMN_BIT = 1 << 12, 1


def hidden_in_xls(data: bytes, position: int) -> Hidden:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    sheet = book.sheet_by_index(position)
    return Hidden(
        [row for row, info in sheet.rowinfo_map.items() if info.hidden],
        [column for column, info in sheet.colinfo_map.items() if info.hidden],
    )


def hidden_in_ods(data: bytes, position: int) -> Hidden:
    hidden, n_sheets = Hidden(), 0
    found = {"row": (hidden.rows, MAX_ROWS), "column": (hidden.columns, MAX_COLUMNS)}
    counts = dict.fromkeys(found, 0)
    tags = [_ODS_TABLE + tag for tag in ("table", "table-row", "table-column")]
    with zipfile.ZipFile(io.BytesIO(data)).open("content.xml") as stream:
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
            kind = local_name(element).removeprefix("table-")
            if kind == "table":
                n_sheets += 1
            elif n_sheets == position:
                (places, most), start = found[kind], counts[kind]
                counts[kind] += int(element.get(f"{_ODS_TABLE}number-{kind}s-repeated", 1))
                if element.get(f"{_ODS_TABLE}visibility") in ("collapse", "filter"):
                    places.extend(range(start, min(counts[kind], most)))
            element.clear()
    return hidden


def hidden_in_xlsb(data: bytes, position: int) -> Hidden:
    package, hidden = Package(data), Hidden()
    entries = [body for kind, body in _records(package, package.workbook) if kind == _SHEET_RECORD]
    (n_letters,) = struct.unpack_from("<I", entries[position], 8)
    link_id = entries[position][12 : 12 + 2 * n_letters].decode("utf-16-le")
    for kind, body in _records(package, package.linked_part(link_id)):
        if kind == _ROW_RECORD:
            row, flags = struct.unpack_from("<I6xH", body)
            if flags & _HIDDEN_ROW_BIT:
                hidden.rows.append(row)
        elif kind == _COLUMN_RECORD:
            first, last, flags = struct.unpack_from("<II8xH", body)
            if flags & _HIDDEN_COLUMN_BIT:
                hidden.columns.extend(range(first, min(last + 1, MAX_COLUMNS)))
    return hidden


def _records(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    """Each record's type and content. A type and a length have seven bits a byte."""
    with package.open(part) as stream:
        data, position = stream.read(), 0

    def number() -> int:
        nonlocal position
        position += 1
        byte = data[position - 1]
        return byte if byte < 0x80 else byte - 0x80 + (number() << 7)

    while position < len(data):
        kind, length = number(), number()
        yield kind, data[position : position + length]
        position += length
