"""CSV and its relatives. Every cell is read as the text that was typed."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import clevercsv
import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.files import detect_encoding, reading_text
from fewlabel.tables.source import MAX_CELL, ReadOptions, Source, cell_text, first_rows

_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_PLAIN_NUMBER = r"^\s*[+-]?\d*[.,]?\d*(?:[eE][+-]?\d+)?\s*$"


class DelimitedFile(Source):
    """A text file with a delimiter between its cells."""

    def __init__(self, path: Path, options: ReadOptions, expect: Sequence[str]) -> None:
        super().__init__(path)
        csv.field_size_limit(MAX_CELL)
        self.encoding = options.encoding or detect_encoding(path)
        with reading_text(path, self.encoding) as text:
            start = text.read(4 * MAX_CELL)
        self.line_end = "\r\n" if "\r\n" in start else "\n"
        self.delimiter = _delimiter(start)
        # Spaces before an opening quote, or between aligned columns, are not part of a cell.
        padded = self.delimiter == " " or f'"{self.delimiter} "' in start
        self._dialect: dict[str, object] = {"delimiter": self.delimiter, "skipinitialspace": padded}
        if self.delimiter == "\t" and not _quotes_pair_up(start):
            self._dialect["quoting"] = csv.QUOTE_NONE
        with reading_text(path, self.encoding) as text:
            self._read_head(
                first_rows(row for row, _ in self._rows(text, 0)), options.header, expect
            )

    def _rows(self, lines: Iterable[str], n_before: int) -> Iterator[tuple[list[str], int]]:
        """Each row, with the number of the line on which it ends."""
        reader = csv.reader(lines, strict=True, **self._dialect)  # type: ignore[arg-type]
        line = n_before
        try:
            for row in reader:
                line = n_before + reader.line_num
                yield row, line
        except csv.Error as error:
            file = self.path.name
            if "limit" in str(error):
                message = Message("long_cell", line=line + 1, file=file, most=MAX_CELL)
            else:
                message = Message("unclosed_quote", line=line + 1, file=file)
            raise InputError(message) from error

    def _batches(self) -> Iterator[pl.DataFrame]:
        with reading_text(self.path, self.encoding) as text:
            number = self.first_row
            line = max((end for _, end in islice(self._rows(text, 0), number - 1)), default=0)
            while lines := list(islice(text, self.batch_rows)):
                batch, last = self._split(lines), line + len(lines)
                if batch is None:
                    rows: list[list[str]] = []
                    # The last cell may run on past these lines.
                    for row, end in self._rows(chain(lines, text), line):
                        rows.append(self._padded(row, number + len(rows)))
                        if end >= last:
                            break
                    columns = zip(self.headers, zip(*rows, strict=True), strict=True)
                    batch, last = (
                        pl.DataFrame([pl.Series(n, c, pl.String) for n, c in columns]),
                        end,
                    )
                line, number = last, number + len(batch)
                yield batch.select(pl.all().replace("", None))

    def _split(self, lines: list[str]) -> pl.DataFrame | None:
        """Even lines without quotes need no parser, and Polars cuts them many times faster."""
        text, width = pl.Series(lines).str.strip_chars_end("\r\n"), len(self.headers)
        is_plain = (
            text.str.count_matches(self.delimiter, literal=True) == width - 1
        ) & ~text.str.contains('"')
        if self._dialect["skipinitialspace"] or not is_plain.all():
            return None
        return (
            text.str.splitn(self.delimiter, width)
            .struct.rename_fields(list(self.headers))
            .struct.unnest()
        )

    def _padded(self, row: list[str], number: int) -> list[str]:
        width = len(self.headers)
        if len(row) == width:
            return row
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                Message(
                    "too_many_cells",
                    row=number,
                    file=self.path.name,
                    n_cells=len(row),
                    width=width,
                    delimiter=self.delimiter,
                )
            )
        return row[:width] + [""] * (width - len(row))


def _delimiter(start: str) -> str:
    lines, size = [], 0
    for line in islice(io.StringIO(start, newline=None), 60):
        lines.append(line[:5_000].replace("\0", "").rstrip("\n") + "\n")
        size += len(lines[-1])
        if size > 20_000:
            break
    # In a single column of text, spaces and the odd semicolon are only punctuation.
    filled = [line for line in lines if line.strip()]
    marks = [
        mark
        for mark in ";\t|"
        if sum(mark in line for line in filled) > len(filled) / 4 or mark in "".join(filled[:1])
    ]
    widths = [len(re.findall(r'"[^"]*"|\S+', line)) for line in filled]
    commonest_width = max(widths, key=widths.count, default=0)
    if widths.count(commonest_width) > 0.9 * len(widths):
        marks.append(" ")
    dialect = clevercsv.Detector().detect(
        "".join(lines), delimiters=[",", *marks], method="consistency"
    )
    return (dialect and dialect.delimiter) or ","


def _quotes_pair_up(start: str) -> bool:
    """Many programs write tab-separated text with no quoting, so that a quote is just a quote."""
    reader = csv.reader(io.StringIO(start, newline=""), delimiter="\t", strict=True)
    try:
        for _ in reader:
            pass
    except csv.Error:
        return len(start) == 4 * MAX_CELL and reader.line_num >= start.count("\n")  # cut short
    return True


def as_inert_text(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_PLAIN_NUMBER)
    return pl.when(runs).then("'" + cells).otherwise(cells)


def write_delimited(
    stream: IO[bytes],
    batches: Iterable[pl.DataFrame],
    source: Source,
    copied: set[str],
    delimiter: str,
    decimal: str,
) -> None:
    """Write UTF-8 with a byte-order mark, which is how Excel recognizes it, or keep UTF-16."""
    encoding, line_end, verbatim = "utf-8-sig", "\n", set()
    if isinstance(source, DelimitedFile):
        line_end, verbatim = source.line_end, copied
        encoding = "utf-16" if "16" in codecs.lookup(source.encoding).name else encoding
    encode = codecs.getincrementalencoder(encoding)().encode

    def write(frame: pl.DataFrame, as_typed: set[str]) -> None:
        frame = frame.with_columns(_flattened(cells) for cells in frame)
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
            decimal_comma=decimal == ",",
        )
        stream.write(encode(text))

    for number, batch in enumerate(batches):
        if number == 0:
            for title in source.titles:
                cells = {str(position): cell or None for position, cell in enumerate(title or [""])}
                write(pl.DataFrame([cells]), set(cells) if verbatim else set())
            header = {name: source.headers.get(name, name) or None for name in batch.columns}
            write(pl.DataFrame([header]), verbatim)
        write(batch, verbatim)


def _flattened(cells: pl.Series) -> pl.Series:
    if cells.dtype in (pl.Categorical, pl.Enum):
        return cells.cast(pl.String)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        return pl.Series(
            cells.name, [v if v is None else cell_text(v) for v in cells.to_list()], pl.String
        )
    return cells
