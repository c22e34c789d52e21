"""How a text file separates and quotes its cells, judged by its start."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode
from typing import Self

_DECLARATION = re.compile(r'"?sep=([^\w\r\n"])"?[,;]*(?:\r\n?|\n)', re.IGNORECASE)
_PADDING_AFTER_QUOTE = r'"[ \t]+(?={}|\r|\n|$)'
_SAMPLE_LINES, _SAMPLE_LINE_LENGTH, _SAMPLE_LENGTH = 60, 5_000, 20_000
_BEYOND_CHANCE = 4  # commas in one cell that fall just so that every line is a whole row
_QUOTED = re.compile(r'"[^"\r\n]*"')


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The punctuation of a delimited file.

    Attributes
    ----------
    declaration : Excel's first line ``sep=;``, if the file has one
    skips_spaces : whether spaces before a cell are padding
    has_quoting : False where a quote mark is just a quote mark
    is_strict : False where padding follows closing quotes
    quotes_delimiters : whether any quoted cell was seen to hold the delimiter
    n_delimiters : how many a usual line has
    """

    delimiter: str
    line_end: str
    declaration: str = ""
    skips_spaces: bool = False
    has_quoting: bool = True
    is_strict: bool = True
    quotes_delimiters: bool = False
    n_delimiters: int = 0

    @classmethod
    def of(cls, start: str, is_whole_file: bool) -> Self:
        declared = _DECLARATION.match(start)
        start = start[declared.end() :] if declared else start
        delimiter = declared[1] if declared else _delimiter(start)
        dialect = cls(
            delimiter=delimiter,
            line_end="\r\n" if "\r\n" in start else "\n",
            declaration=declared[0] if declared else "",
            skips_spaces=delimiter == " " or f'"{delimiter} "' in start,
        )
        lines = list(filter(str.strip, islice(io.StringIO(start, newline=""), _SAMPLE_LINES)))
        whole_lines = [line for line in lines if line.count('"') % 2 == 0]
        counts = [line.count(delimiter) for line in whole_lines or lines]
        dialect = replace(dialect, n_delimiters=mode(counts or [0]))
        if '"' not in start:
            return dialect
        quoted = (found[0] for found in _QUOTED.finditer(start))
        dialect = replace(dialect, quotes_delimiters=any(delimiter in cell for cell in quoted))
        if dialect._reads(start, is_whole_file):
            return dialect
        if delimiter == "\t":  # which many programs write with no quoting
            return replace(dialect, has_quoting=False)
        unpadded = re.sub(_PADDING_AFTER_QUOTE.format(re.escape(delimiter)), '"', start)
        return replace(dialect, is_strict=not dialect._reads(unpadded, is_whole_file))

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[list[str], int]]:
        """Each row, with the number of lines that it takes."""
        taken: list[str] = []

        def noted() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line

        for row in self._reader(noted()):
            if len(taken) > 1 and self._are_whole_rows(taken):
                yield from ((line.rstrip("\r\n").split(self.delimiter), 1) for line in taken)
            else:
                yield row, len(taken)
            taken.clear()

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            skipinitialspace=self.skips_spaces,
            quoting=csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE,
            strict=self.is_strict,
        )

    def _are_whole_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes have swallowed rows into what looks like one cell."""
        if self.quotes_delimiters or not self.n_delimiters:
            return False
        if any(line.count(self.delimiter) != self.n_delimiters for line in lines):
            return False
        n_swallowed = self.n_delimiters * (len(lines) - 1)
        return self.delimiter == "\t" or n_swallowed >= _BEYOND_CHANCE

    def _reads(self, text: str, is_whole_file: bool) -> bool:
        lines = io.StringIO(text, newline="")
        try:
            for _ in self._reader(lines):
                pass
        except csv.Error:
            return not is_whole_file and not lines.read(1)  # it was only cut short
        return True


def _delimiter(start: str) -> str:
    lines, size = [], 0
    for line in islice(io.StringIO(start, newline=None), _SAMPLE_LINES):
        lines.append(line[:_SAMPLE_LINE_LENGTH].replace("\0", "").rstrip("\n") + "\n")
        size += len(lines[-1])
        if size > _SAMPLE_LENGTH:
            break
    # In a single column of text, spaces and the odd semicolon are only punctuation.
    filled = [line for line in lines if line.strip()]
    marks = [mark for mark in ";\t|" if _may_delimit(mark, filled)]
    if _may_be_spaced(filled):
        marks.append(" ")
    if not marks:
        return ","
    import clevercsv  # which is slow to import

    sample = re.sub(_PADDING_AFTER_QUOTE.format("[,;]"), '"', "".join(lines))
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", *marks], method="consistency")
    return (dialect and dialect.delimiter) or ","


def _may_delimit(mark: str, lines: list[str]) -> bool:
    """Whether it is in the first line, or in many."""
    has_mark = [mark in line for line in lines]
    return any(has_mark[:1]) or sum(has_mark) > len(lines) / 4


def _may_be_spaced(lines: list[str]) -> bool:
    """Whether spaces cut nearly all lines into the same number of cells."""
    widths = [len(re.findall(r'"[^"]*"|\S+', line)) for line in lines]
    has_numbers = re.search(r"(?<!\S)[-+.]?\d", "".join(lines[1:]))
    if widths[:1] == [1] and not has_numbers:  # one column of text
        return False
    if len(widths) > 2 and widths[0] == widths[1] - 1:  # R gives its row names no header
        widths[0] += 1
    commonest_width = max(widths, key=widths.count, default=0)
    return commonest_width > 1 and widths.count(commonest_width) > 0.9 * len(widths)
