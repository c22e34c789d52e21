"""CSV and its relatives. Every cell is read as the text that was typed."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import IO

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.cells import cell_text, flattened
from fewlabel.tables.dialect import Dialect
from fewlabel.tables.edits import Edits
from fewlabel.tables.encodings import detect_encoding
from fewlabel.tables.files import reading_text
from fewlabel.tables.header import first_rows, header_position
from fewlabel.tables.source import MAX_CELL, ReadOptions, Source

_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_PLAIN_NUMBER = r"^\s*[+-]?\d*[.,]?\d*(?:[eE][+-]?\d+)?\s*$"
_START = 4 * MAX_CELL


class DelimitedFile(Source):
    """A text file with a delimiter between its cells."""

    def __init__(self, path: Path, options: ReadOptions, expect: Sequence[str]) -> None:
        super().__init__(path)
        csv.field_size_limit(MAX_CELL)
        self.encoding = options.encoding or detect_encoding(path)
        with reading_text(path, self.encoding) as text:
            start = text.read(_START)
            if start.count("\0") > len(start) / 10:
                raise InputError(Message("wide_letters", file=path.name))
            if not start.isascii():
                start.encode()  # which fails on half a character
        self.dialect = Dialect.of(start, is_whole_file=len(start) < _START)
        with self._lines() as lines:
            head = first_rows(row for row, _ in self._rows(lines, 0))
        at = header_position(head, expect)
        below = [row for row in head[at + 1 :] if any(row)]
        if options.header and below and _has_row_names(head[at], below):
            head[at] = ["", *head[at]]
        self._usual_length = mode(map(len, below)) if below else 0
        self._read_head(head, options.header, expect)

    @contextmanager
    def _lines(self) -> Iterator[IO[str]]:
        with reading_text(self.path, self.encoding) as text:
            text.read(len(self.dialect.declaration))
            yield text

    def _rows(self, lines: Iterable[str], n_before: int) -> Iterator[tuple[list[str], int]]:
        """Each row, with the number of the line on which it ends."""
        line = n_before
        try:
            for row, n_lines in self.dialect.rows(lines):
                line += n_lines
                yield row, line
        except csv.Error as error:
            file, number = self.path.name, line + 1 + bool(self.dialect.declaration)
            if "limit" in str(error):
                message = Message("long_cell", line=number, file=file, most=MAX_CELL)
            else:
                message = Message("unclosed_quote", line=number, file=file)
            raise InputError(message) from error

    def _batches(self) -> Iterator[pl.DataFrame]:
        with self._lines() as text:
            number = self.first_row
            line = max((end for _, end in islice(self._rows(text, 0), number - 1)), default=0)
            while lines := list(islice(text, self.batch_rows)):
                batch = self._split(lines)
                if batch is None:
                    batch, line = self._parse(lines, text, line, number)
                else:
                    line += len(lines)
                number += len(batch)
                yield batch.select(pl.all().replace("", None))

    def _split(self, lines: list[str]) -> pl.DataFrame | None:
        """Even lines without quotes need no parser, and Polars cuts them many times faster."""
        text, width = pl.Series(lines).str.strip_chars_end("\r\n"), len(self.headers)
        is_even = text.str.count_matches(self.dialect.delimiter, literal=True) == width - 1
        if self.dialect.skips_spaces or not is_even.all() or text.str.contains('"').any():
            return None
        cells = text.str.splitn(self.dialect.delimiter, width)
        return cells.struct.rename_fields(list(self.headers)).struct.unnest()

    def _parse(
        self, lines: list[str], rest: Iterator[str], n_before: int, first_number: int
    ) -> tuple[pl.DataFrame, int]:
        """The rows that start on ``lines``, and the number of the line on which the last ends."""
        n_read = n_before + len(lines)

        def counted() -> Iterator[str]:
            nonlocal n_read
            for line in rest:
                n_read += 1
                yield line

        rows: list[list[str]] = []
        for row, end in self._rows(chain(lines, counted()), n_before):
            rows.append(self._padded(row, first_number + len(rows)))
            if end == n_read:
                break
        columns = zip(self.headers, zip(*rows, strict=True), strict=True)
        return pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in columns]), n_read

    def _padded(self, row: list[str], number: int) -> list[str]:
        width = len(self.headers)
        if len(row) <= width:
            return row + [""] * (width - len(row))
        # A delimiter inside a cell pushes the later cells along, and the last may be an empty one.
        may_be_shifted = len(row) > self._usual_length and row[width - 1].strip()
        if may_be_shifted or any(cell.strip() for cell in row[width:]):
            raise InputError(
                Message(
                    "too_many_cells",
                    row=number,
                    file=self.path.name,
                    n_cells=len(row),
                    width=width,
                    delimiter=self.dialect.delimiter,
                )
            )
        return row[:width]


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """Whether each row starts with a name that has no header, as R writes them."""
    if len(rows) < 2 or any(len(row) != len(header) + 1 for row in rows):
        return False
    names = [row[0] for row in rows]
    are_distinct = len(set(names)) == len(names)
    return are_distinct and any(row[-1].strip() for row in rows)


def as_inert_text(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_PLAIN_NUMBER)
    return pl.when(runs).then("'" + cells).otherwise(cells)


def _with_inert_corrections(batch: pl.DataFrame, start: int, edits: Edits) -> pl.DataFrame:
    """The cells that we put into the user's own column are guarded as our columns are."""
    if edits.label is None or not edits.corrected or batch[edits.label].dtype != pl.String:
        return batch
    is_ours, labels = (pl.int_range(pl.len()) + start).is_in(edits.corrected), pl.col(edits.label)
    guarded = pl.when(is_ours).then(as_inert_text(labels)).otherwise(labels)
    return batch.with_columns(guarded.alias(edits.label))


def write_delimited(
    stream: IO[bytes], batches: Iterable[pl.DataFrame], source: Source, edits: Edits, delimiter: str
) -> None:
    """Write UTF-8 with a byte-order mark, which is how Excel recognizes it, or keep UTF-16."""
    encoding, line_end, declaration, verbatim = "utf-8-sig", "\n", "", set()
    if isinstance(source, DelimitedFile):
        line_end, verbatim = source.dialect.line_end, source.headers.keys() - set(edits.replaced)
        encoding = "utf-16" if "16" in codecs.lookup(source.encoding).name else encoding
        declaration = source.dialect.declaration if delimiter == source.dialect.delimiter else ""
    encode = codecs.getincrementalencoder(encoding)().encode

    def write(frame: pl.DataFrame, as_typed: set[str]) -> None:
        frame = frame.with_columns(flattened(cells) for cells in frame)
        frame = frame.with_columns(
            as_inert_text(pl.nth(position)).alias(name)
            for position, (name, dtype) in enumerate(frame.schema.items())
            if dtype == pl.String and name not in as_typed
        )
        text = frame.write_csv(
            include_header=False,
            separator=delimiter,
            line_terminator=line_end,
            null_value='""' if delimiter == " " else "",  # a run of spaces reads as one
            decimal_comma=edits.decimal == ",",
        )
        stream.write(encode(text))

    stream.write(encode(declaration))
    start = 0
    for number, batch in enumerate(batches):
        batch, start = _with_inert_corrections(batch, start, edits), start + len(batch)
        if number == 0:
            for title in source.titles:
                cells = {str(position): cell or None for position, cell in enumerate(title or [""])}
                write(pl.DataFrame([cells]), set(cells) if verbatim else set())
            header = {n: cell_text(source.headers.get(n, n)) or None for n in batch.columns}
            write(pl.DataFrame([header]), verbatim)
        write(batch, verbatim)
