"""Files of pairs of rows."""

import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError, Notice
from fewlabel.features.frame import as_key
from fewlabel.messages import Message
from fewlabel.tables import ReadOptions, open_table
from fewlabel.tables.json_records import JsonFile
from fewlabel.tables.parquet import ParquetFile


def _texts(cells: pl.Series) -> list[str]:
    return as_key(cells).to_list()


@dataclass(frozen=True)
class RowNames:
    """What a file of pairs calls each row: its ID, or else its number in a spreadsheet."""

    names: list[str]
    column: str | None

    @classmethod
    def of(cls, frame: pl.DataFrame, column: str | None, row_numbers: Array) -> Self:
        return cls(
            _texts(frame[column]) if column else [str(number) for number in row_numbers], column
        )

    def read_pairs(self, path: Path) -> tuple[Array, list[Notice]]:
        """The positions of each pair's rows. The file may have a header or none."""
        source = open_table(path, ReadOptions(header=False))
        frame = source.read()
        if frame.width != 2:
            raise InputError(Message("pairs_width", file=path.name, width=frame.width))
        pairs = [pair for pair in zip(*map(_texts, frame), strict=True) if any(pair)]
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(name, []).append(position)
        notices = []
        may_have_header = len(pairs) > 1 and not isinstance(source, ParquetFile | JsonFile)
        if may_have_header and self._is_header(pairs[0]):
            first, second = pairs.pop(0)
            if not all(map(_shape, self.names[:100])):  # IDs are words, as a header is
                message = Message("pair_header", first=first, second=second, file=path.name)
                notices.append(Notice("pair_header", message))
        rows = []
        for name in chain.from_iterable(pairs):
            found = positions.get(name, [])
            if not name or len(found) != 1:
                raise self._not_one_row(name, path, len(found))
            rows += found
        return np.array(rows, dtype=int).reshape(-1, 2), notices

    def _is_header(self, pair: tuple[str, ...]) -> bool:
        """Neither cell is an ID, nor has the look of one."""
        shapes = set(map(_shape, self.names)) - {""}
        return not any(cell in self.names or _shape(cell) in shapes for cell in pair)

    def _not_one_row(self, name: str, path: Path, n_rows: int) -> InputError:
        if not name:
            return InputError(Message("pair_incomplete", file=path.name))
        if n_rows:
            return InputError(Message("id_repeats", n_rows=n_rows, id=name, column=self.column))
        if self.column:
            return InputError(Message("unknown_id", file=path.name, id=name, column=self.column))
        return InputError(
            Message(
                "unknown_row", file=path.name, row=name, first=self.names[0], last=self.names[-1]
            )
        )


def _shape(name: str) -> str:
    """A name with its numbers blurred, or nothing if it has none."""
    return re.sub(r"-?\d+", "0", name) if re.search(r"\d", name) else ""
