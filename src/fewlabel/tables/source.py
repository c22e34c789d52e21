"""What every kind of table file offers: column names, and rows in batches."""

import json
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high

import polars as pl

from fewlabel.errors import InputError, Notice, unknown
from fewlabel.messages import Message

MAX_COLUMNS = 16_384  # as in Excel
MAX_CELL = 1_000_000
HEAD_ROWS = 50  # the header is sought among this many rows that are not empty
_BATCH_CELLS, _KEPT_BYTES = 3_000_000, 200_000_000


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot say about itself.

    Attributes
    ----------
    sheet : the name, or the position from 1, of a workbook's sheet; None is the first with cells
    encoding : the character set of a text file; None detects it
    header : False if the first row is data; the columns are then named 1, 2, 3, ...
    """

    sheet: str | None = None
    encoding: str | None = None
    header: bool = True


@dataclass(frozen=True)
class Amendments:
    """Cells of one of a source's own columns that are written anew, by their rows from 0."""

    column: str = ""
    rows: frozenset[int] = frozenset()

    def cover(self, column: str, row: int) -> bool:
        return column == self.column and row in self.rows


NO_AMENDMENTS = Amendments()


def folded(text: str) -> str:
    """Text as it is compared: without regard to case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Source(ABC):
    """An open table file.

    Attributes
    ----------
    headers : dict
        Each column's unique, trimmed name, to its header as typed.
    titles : list of rows
        The rows above the header.
    first_row : int
        The number that a spreadsheet shows beside the first row of data.
    notices : list of Notice
        What a copy of this file will not carry.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.headers: dict[str, str] = {}
        self.titles: list[list[str]] = []
        self.first_row = 1
        self.notices: list[Notice] = []
        self._kept: list[pl.DataFrame] = []

    @abstractmethod
    def _batches(self) -> Iterator[pl.DataFrame]: ...

    def batches(self) -> Iterator[pl.DataFrame]:
        """All rows below the header, the empty ones too, in order. A small table is read once."""
        if self._kept:
            yield from self._kept
            return
        kept: list[pl.DataFrame] = []
        size = 0.0
        for batch in self._batches():
            size += batch.estimated_size() + 16 * batch.height * batch.width
            kept = [*kept, batch] if size <= _KEPT_BYTES else []
            yield batch
        self._kept = kept

    def read(self) -> pl.DataFrame:
        """All rows at once."""
        batches = list(self.batches())
        if not sum(map(len, batches)):
            raise InputError(Message("no_rows", file=self.path.name))
        return pl.concat(batches, how="diagonal_relaxed")

    @property
    def batch_rows(self) -> int:
        return min(200_000, _BATCH_CELLS // len(self.headers))

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.headers)

    def find(self, name: str) -> str:
        """The column that a user means by ``name``, whatever its letter case or spacing."""
        exact = [key for key, typed in self.headers.items() if typed.strip() == name.strip()]
        matches = exact or [key for key in self.headers if folded(key) == folded(name)]
        if len(matches) > 1:
            raise InputError(Message("ambiguous_column", n_columns=len(matches), name=name))
        if not matches:
            raise unknown("column", name, self.headers)
        return matches[0]

    def _name_columns(self, typed: Sequence[str]) -> None:
        if len(typed) > MAX_COLUMNS:
            raise InputError(
                Message(
                    "too_many_columns", file=self.path.name, n_columns=len(typed), most=MAX_COLUMNS
                )
            )
        if not typed:
            raise InputError(Message("empty_file", file=self.path.name))
        taken = {header.strip() for header in typed}
        for position, header in enumerate(typed, 1):
            name = stem = header.strip() or f"unnamed {position}"
            copy = 1
            while name in self.headers or (name != header.strip() and name in taken):
                copy += 1
                name = f"{stem} ({copy})"
            self.headers[name] = header

    def _read_head(self, head: list[list[str]], header: bool, expect: Sequence[str]) -> None:
        """Find the header among the first rows of a grid of cells."""
        at = _header_position(head, expect)
        width = max((len(row) for row in head[at:] if any(row)), default=0)
        numbered = [str(position + 1) for position in range(width)]
        # A copy of a file that had no header got one, so that its added columns have names.
        if header or (
            width and head[at][0] == "1" and any(c.endswith("_filled") for c in head[at])
        ):
            self._name_columns(head[at] if width else [])
            self.titles, self.first_row = head[:at], at + 2
        else:
            self._name_columns(numbered)


class Frame(Source):
    """A table that was made in memory."""

    def __init__(self, path: Path, frame: pl.DataFrame) -> None:
        super().__init__(path)
        self.frame = frame
        self._name_columns(frame.columns)

    def _batches(self) -> Iterator[pl.DataFrame]:
        yield self.frame


def _header_position(head: list[list[str]], expect: Sequence[str]) -> int:
    """The first row that is about as full as the rest, or rather one with an expected name."""
    sizes = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(sizes):
        return 0
    usual = median_high(size for size in sizes if size)
    wanted = {folded(name) for name in expect}
    for position, row in enumerate(head):
        if sizes[position] >= max(2, 0.6 * usual) and wanted & {folded(cell) for cell in row}:
            return position
    return next(position for position, size in enumerate(sizes) if size >= 0.75 * usual)


def first_rows(rows: Iterator[list[str]]) -> list[list[str]]:
    """Rows from the top until `HEAD_ROWS` of them hold something."""
    head, filled = [], 0
    for row in rows:
        head.append(row)
        filled += any(row)
        if filled == HEAD_ROWS:
            break
    return head


def cell_text(value: object) -> str:
    """A value as the text of one cell. Lists and records become JSON."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)


def typed_column(name: str, values: Sequence[object]) -> pl.Series:
    """Cells of one type as a column of that type, and mixed cells as text."""
    kinds = {type(value) for value in values} - {type(None)}
    too_long = int in kinds and any(isinstance(v, int) and abs(v) > 2**53 for v in values)
    if kinds == {int, float} and not too_long:
        return pl.Series(name, values, dtype=pl.Float64, strict=False)
    if len(kinds) == 1 and not (too_long or kinds & {dict, list}):
        return pl.Series(name, values)
    return pl.Series(name, [None if v is None else cell_text(v) for v in values], dtype=pl.String)


def written_names(source: Source, names: Sequence[str]) -> dict[str, str]:
    """Headers as they were typed, for formats whose column names must differ."""
    typed = {name: source.headers.get(name, name) for name in names}
    return typed if len(set(typed.values())) == len(names) else {name: name for name in names}
