"""A sheet's XML as a stream of rows, whose bytes change only where a cell is set.

A parser that built every cell would take most of a run's time. No parser is needed to find
rows and cells, since ``<`` starts nothing but markup once comments and CDATA are gone.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from itertools import chain
from typing import IO, TypeAlias

from fewlabel.tables.workbook.package import Element, Package, parse, serialized
from fewlabel.tables.workbook.references import column_of, letters_of

RowCells: TypeAlias = tuple[int, dict[int, bytes]]
"""A row's number, and the XML of the cells to set in it, by column."""

_CHUNK = 1 << 22
_SHEET_DATA = re.compile(rb"<([\w.-]+:)?sheetData\b[^>]*?(/?)>")
_UNPARSED = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["']""")
_LETTERS = re.compile(rb"[A-Za-z]+")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_STYLE = re.compile(rb"""[^>]*?\ss=["'](\d+)["']""")
_CONTENT = re.compile(rb"<(?:[\w.-]+:)?(?:f\b|v>[^<]|is\b)")
_FORMULA = re.compile(rb"<(?:[\w.-]+:)?f[\s>/]")


@dataclass(slots=True)
class Row:
    """One ``<row>``. Each cell in its ``body`` starts with its reference.

    Attributes
    ----------
    attributes : the text of its start tag, after the name
    prefix : that of the sheet's namespace, such as ``x:``, which is mostly empty
    """

    number: int
    attributes: bytes
    body: bytes
    prefix: bytes

    def xml(self) -> bytes:
        return b"<%brow%b>%b</%brow>" % (self.prefix, self.attributes, self.body, self.prefix)

    def cells_from_the_right(self) -> Iterator[tuple[int, bytes]]:
        """Each cell's column and XML."""
        opening, end = b'<%bc r="' % self.prefix, len(self.body)
        while (start := self.body.rfind(opening, 0, end)) >= 0:
            letters = _LETTERS.match(self.body, start + len(opening))
            yield column_of(letters[0] if letters else b"A"), self.body[start:end]
            end = start

    def filled_columns(self) -> Iterator[int]:
        """The columns that hold a value or a formula, from the right."""
        return (column for column, cell in self.cells_from_the_right() if _CONTENT.search(cell))

    def set_cells(self, cells: Mapping[int, bytes], keeping_style: Collection[int] = ()) -> None:
        """Set these columns' cells; empty XML removes one."""
        if not cells:
            return
        leftmost, merged, n_cut = min(cells), dict(cells), 0
        for column, old in self.cells_from_the_right():
            if column < leftmost:
                break
            n_cut += len(old)
            if column not in cells:
                merged[column] = old
            elif column in keeping_style:
                merged[column] = self._styled_like(old, cells[column], column)
        kept = self.body[: len(self.body) - n_cut]
        self.body = kept + b"".join([merged[column] for column in sorted(merged)])
        self.attributes = _SPANS.sub(b"", self.attributes)  # a hint, which would now be wrong

    def _styled_like(self, old: bytes, new: bytes, column: int) -> bytes:
        style = style_of(old)
        if not style or style_of(new):
            return new
        start = b'<%bc r="%b%d"' % (self.prefix, letters_of(column).encode(), self.number + 1)
        return b'%b s="%d"%b' % (start, style, new[len(start) :] or b"/>")


def style_of(cell: bytes) -> int:
    found = _STYLE.match(cell)
    return int(found[1]) if found else 0


def has_formula(xml: bytes) -> bool:
    return bool(_FORMULA.search(xml))


class SheetXml:
    """One pass over a sheet. Its `outline` is known once all `rows` have been read."""

    def __init__(self, package: Package, part: str) -> None:
        self._chunks = _plain_chunks(package.open(part))
        start = b""
        while not (opening := _SHEET_DATA.search(start)):
            if not (chunk := next(self._chunks, b"")):
                raise ValueError("a sheet has no sheetData")
            start += chunk
        self.prefix = opening[1] or b""
        self._closing = b"</%bsheetData" % self.prefix
        self._head = start[: opening.start()]
        self._rest = (self._closing + b">" if opening[2] else b"") + start[opening.end() :]
        self._cell_tag = re.compile(rb"<%bc(?=[\s>/])([^>]*)>" % re.escape(self.prefix))

    def rows(self) -> Iterator[Row]:
        number = -1
        for text in self._row_texts():
            tag, _, body = text.partition(b">")
            if reference := _REFERENCE.search(tag):
                number = int(reference[2]) - 1
            else:
                number += 1
                tag = b' r="%d"%b' % (number + 1, tag)
            body = self._with_references(body.rpartition(b"</")[0], number)
            yield Row(number, tag.removesuffix(b"/"), body, self.prefix)

    def rows_among(self, wanted: Iterable[RowCells]) -> Iterator[tuple[Row, dict[int, bytes]]]:
        """Every row with the cells ``wanted`` in it, if any. Rows that it lacks are made."""
        rows = self.rows()
        row = next(rows, None)
        for number, cells in wanted:
            while row and row.number < number:
                yield row, {}
                row = next(rows, None)
            if row and row.number == number:
                yield row, cells
                row = next(rows, None)
            elif any(cells.values()):
                yield Row(number, b' r="%d"' % (number + 1), b"", self.prefix), cells
        if row:
            yield from ((later, {}) for later in chain([row], rows))

    def outline(self) -> Element:
        """The sheet without its rows."""
        tail = self._rest + b"".join(self._chunks)
        return parse(b"%b<%bsheetData>%b" % (self._head, self.prefix, tail))

    def _row_texts(self) -> Iterator[bytes]:
        """What follows each ``<row``, up to the next."""
        opening = b"<%brow" % self.prefix
        while (end := self._rest.find(self._closing)) < 0:
            _, *texts = self._rest.split(opening)
            yield from texts[:-1]
            if not (chunk := next(self._chunks, b"")):
                raise ValueError("a sheet is cut short")
            self._rest = (opening + texts[-1] if texts else self._rest) + chunk
        yield from self._rest[:end].split(opening)[1:]
        self._rest = self._rest[end:]

    def _with_references(self, body: bytes, number: int) -> bytes:
        """A cell may leave out its reference, which is then the one after the last."""
        opening = b"<%bc" % self.prefix
        if body.count(opening) == body.count(opening + b' r="'):
            return body
        column = -1

        def referenced(tag: re.Match[bytes]) -> bytes:
            nonlocal column
            reference = _REFERENCE.search(tag[1])
            column = column_of(reference[1]) if reference else column + 1
            others = _REFERENCE.sub(b"", tag[1])
            return b'%b r="%b%d"%b>' % (opening, letters_of(column).encode(), number + 1, others)

        return self._cell_tag.sub(referenced, body)


def sheet_chunks(outline: Element, rows: Iterator[Row]) -> Iterator[bytes]:
    """The XML of a sheet, in pieces that are large enough to compress well."""
    xml = serialized(outline)
    opening = _SHEET_DATA.search(xml)
    assert opening is not None
    prefix = opening[1] or b""
    pending = bytearray(b"%b<%bsheetData>" % (xml[: opening.start()], prefix))
    for row in rows:
        pending += row.xml()
        if len(pending) > _CHUNK:
            yield bytes(pending)
            pending.clear()
    closing = b"</%bsheetData>" % prefix if opening[2] else b""
    yield bytes(pending) + closing + xml[opening.end() :]


def _plain_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """The XML without comments, and with CDATA as ordinary text."""
    with stream:
        pending = b""
        while chunk := stream.read(_CHUNK):
            pending += chunk
            if b"<!" in pending:
                pending = _UNPARSED.sub(_as_text, pending)
            if b"<!" not in pending and not pending.endswith(b"<"):
                yield pending
                pending = b""
        yield pending


def _as_text(found: re.Match[bytes]) -> bytes:
    return escape((found[1] or b"").decode(), quote=False).encode()
