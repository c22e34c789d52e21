"""What every kind of table file offers: column names, and rows in batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fewlabel.errors import InputError, Notice, unknown
from fewlabel.features.frame import valid_text
from fewlabel.messages import N_, Message
from fewlabel.tables.files import stamp_of
from fewlabel.tables.header import folded, header_position, unique_names, with_subtitles

MAX_COLUMNS = 16_384  # as in Excel
MAX_CELL = 1_000_000
_BATCH_CELLS, _KEPT_BYTES = 3_000_000, 200_000_000


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot say about itself.

    Attributes
    ----------
    sheet : the name, or the position from 1, of a workbook's sheet; None finds the data
    encoding : the character set of a text file; None detects it
    header : False if the first row is data; the columns are then named 1, 2, 3, ...
    """

    sheet: str | None = None
    encoding: str | None = None
    header: bool = True


class Source(ABC):
    """An open table file.

    Attributes
    ----------
    files : list of Path
        What it is read from, and whose permissions our results take.
    headers : dict
        Each column's unique, trimmed name, to its header as typed.
    titles : list of rows
        The rows above the header.
    first_row : int
        The number that a spreadsheet shows beside the first row of data.
    image_column : str or None
        The column of paths, where the table is a folder of images.
    notices : list of Notice
        What the user should know about how it was read.
    """

    def __init__(self, path: Path, *, is_stored: bool = True) -> None:
        self.path = path
        self.files = [path]
        self.headers: dict[str, str] = {}
        self.titles: list[list[str]] = []
        self.first_row = 1
        self.image_column: str | None = None
        self.notices: list[Notice] = []
        self._stamp = stamp_of(path) if is_stored else []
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

    def check_unchanged(self) -> None:
        """Fail if the file has been saved since it was opened."""
        if self.files and stamp_of(self.path) != self._stamp:
            raise InputError(Message("input_changed", path=self.path))

    def left_behind(self, path: Path) -> list[Notice]:
        """What a copy in the format that ``path`` names will not carry."""
        return []

    @property
    def table_path(self) -> Path:
        """What the names of its results are made from."""
        return self.path

    @property
    def image_folder(self) -> str:
        """Where the paths in its cells start from."""
        return str(self.path.absolute().parent)

    @property
    def batch_rows(self) -> int:
        return min(200_000, _BATCH_CELLS // len(self.headers))

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def find(self, name: str) -> str:
        """The column that a user means by ``name``, whatever its letter case or spacing."""
        matches = self._matches(name)
        if len(matches) > 1:
            raise InputError(Message("ambiguous_column", n_columns=len(matches), name=name))
        if not matches:
            raise unknown(N_("column"), name, self.headers)
        return matches[0]

    def written_names(self, names: Sequence[str]) -> dict[str, str]:
        """Headers as they were typed, for formats whose column names must differ."""
        typed = {name: self.headers.get(name, name) for name in names}
        return typed if len(set(typed.values())) == len(names) else {name: name for name in names}

    def _matches(self, name: str) -> list[str]:
        name = str(name)  # a dataframe's may be a number
        exact = [key for key, typed in self.headers.items() if typed.strip() == name.strip()]
        return exact or [key for key in self.headers if folded(key) == folded(name)]

    def _name_columns(self, typed: Sequence[str], names: Sequence[str] = ()) -> None:
        if len(typed) > MAX_COLUMNS:
            raise InputError(
                Message(
                    "too_many_columns", file=self.path.name, n_columns=len(typed), most=MAX_COLUMNS
                )
            )
        if not typed:
            raise InputError(Message("empty_file", file=self.path.name))
        unique = unique_names([valid_text(name) for name in names or typed])
        self.headers = dict(zip(unique, typed, strict=True))

    def _read_head(self, head: list[list[str]], header: bool, expect: Sequence[str]) -> None:
        """Find the header among the first rows of a grid of cells."""
        at = header_position(head, expect)
        width = max((len(row) for row in head[at:] if any(row)), default=0)
        if not width:
            raise InputError(Message("empty_file", file=self.path.name))
        # A copy of a file that had no header got one, so that its added columns have names.
        is_numbered = head[at][:1] == ["1"] and any(
            c.endswith(("_filled", "_ask")) for c in head[at]
        )
        if header or is_numbered:
            self._name_columns(head[at], with_subtitles(head, at))
            self.titles, self.first_row = head[:at], at + 2
        else:
            self._name_columns([str(position + 1) for position in range(width)])


class Frame(Source):
    """A table that was made in memory, and goes by the name ``path``."""

    def __init__(self, path: Path, frame: pl.DataFrame, made_from: Sequence[Path] = ()) -> None:
        super().__init__(path, is_stored=bool(made_from))
        self.files = list(made_from)
        self.frame = frame
        self._name_columns(frame.columns)

    def _batches(self) -> Iterator[pl.DataFrame]:
        yield self.frame
