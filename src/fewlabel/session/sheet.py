"""The input as it was opened: every row of data, its label, and a key that follows it."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features.frame import as_key, as_text
from fewlabel.messages import Message
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.answers import Answers
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.guesses import earlier_guesses
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import FillOptions
from fewlabel.sheets.sample import Scanner
from fewlabel.tables import Source
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.tables.workbook import Workbook

MOST_ROWS, MOST_CELLS = 500_000, 50_000_000
_SEPARATOR = "\x1f"
_KEY_BYTES = 10


class Sheet:
    """Rows count from 0 among the rows of data. Labels are text, also where they are numbers.

    Attributes
    ----------
    cells : the user's own columns, without the label
    labels, origins, guesses : what the file says of each row, or None
    """

    def __init__(self, source: Source, label: str, options: FillOptions) -> None:
        self.source, self.options = source, options
        self.label = source.find(label) if source.has(label) else label.strip()
        self.image_column = options.image_column(source)
        _check_size(source)
        nothing = Answers.none(self.label)
        rule = BlankRule(options.blank)
        scanner = Scanner(
            self.label, rule, None, options.seed, takes_corrections=True, answers=nothing
        )
        self.table = table = LabeledTable.of(
            source, self.label, scanner.scan(source), options, nothing
        )
        table.check_suits(options)

        frame = table.sample.frame
        ours = {name for added in AddedColumns.find_all(frame) for name in added.names}
        self.cells = frame[
            [n for n in frame.columns if n not in {self.label, *ours, *table.added.names}]
        ]
        self.labels = as_labels(table.y)
        self.origins = table.picked
        guesses = earlier_guesses(frame, table.added).set(pl.Series(~table.sample.known), None)
        self.guesses = guesses.to_numpy().astype(object)

    @property
    def name(self) -> str:
        """The worksheet's, which is empty for other files."""
        return self.source.sheet if isinstance(self.source, Workbook) else ""

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def has_classes(self) -> bool:
        return self.table.target.has_classes

    def __len__(self) -> int:
        return len(self.cells)

    def texts(self, rows: Sequence[int]) -> list[tuple[str | None, ...]]:
        return pl.DataFrame([as_text(cells) for cells in self.cells[list(rows)]]).rows()

    @cached_property
    def searchable(self) -> pl.Series:
        """Each row as one text, without regard to case or width."""
        return _joined(map(as_text, self.cells)).str.normalize("NFKC").str.to_lowercase()


class RowKeys:
    """A hash of a row's cells in some columns, and which of several identical rows it is.

    It stays the same when the file is sorted, extended, or saved with other trailing zeros.
    """

    def __init__(self, sheet: Sheet, columns: Sequence[str]) -> None:
        if missing := [name for name in columns if name not in sheet.cells.columns]:
            raise InputError(Message("key_columns_gone", file=sheet.path.name, columns=missing))
        keys = (as_key(sheet.cells[name]) for name in columns)
        texts = _joined(key.str.replace(r"^(-?\d+\.\d*[1-9])0+$", "${1}") for key in keys)
        self._rows = texts.to_frame("text").with_columns(copy=pl.int_range(pl.len()).over("text"))

    def of(self, rows: Array) -> list[str]:
        return [
            f"{hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).hexdigest()}-{copy}"
            for text, copy in self._rows[rows].iter_rows()
        ]

    def twins(self, key: str) -> Iterator[int]:
        """The rows that are identical to the one with this key."""
        digest, copy = key.partition("-")[0], 0
        while (row := self.rows_by_key.get(f"{digest}-{copy}")) is not None:
            yield row
            copy += 1

    @cached_property
    def rows_by_key(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.of(np.arange(len(self._rows))))}


def as_labels(values: Array) -> Array:
    """Classes or numbers as the text of labels, with None for a blank."""
    cells = (
        pl.Series(values.tolist(), dtype=pl.String) if values.dtype == object else pl.Series(values)
    )
    return np.asarray(as_text(cells).to_numpy(), dtype=object)


def _joined(columns: Iterable[pl.Series]) -> pl.Series:
    frame = pl.DataFrame([cells.fill_null("") for cells in columns])
    return frame.select(pl.concat_str(pl.all(), separator=_SEPARATOR)).to_series()


def _check_size(source: Source) -> None:
    if isinstance(source, ParquetFolder):
        raise InputError(Message("page_needs_a_file", path=source.path))
    most_rows, n_rows = min(MOST_ROWS, MOST_CELLS // len(source.headers)), 0
    for batch in source.batches():
        if (n_rows := n_rows + len(batch)) > most_rows:
            raise InputError(Message("too_large_for_page", file=source.path.name, most=most_rows))
