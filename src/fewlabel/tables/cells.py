"""Python's values as columns, and any column as cells that a flat file can hold."""

import datetime as dt
import json
from collections.abc import Sequence
from typing import Any

import polars as pl

from fewlabel.features.frame import python_values, valid_text

_LARGEST_EXACT = 2**53


def cell_text(value: object) -> str:
    """A value as the text of one cell. Lists and records become JSON."""
    if isinstance(value, dict | list):
        return valid_text(json.dumps(value, ensure_ascii=False, default=str))
    return value.hex() if isinstance(value, bytes) else valid_text(str(value))


def typed_column(name: str, values: Sequence[Any]) -> pl.Series:
    """Cells of one type as a column of that type, and mixed cells as text."""
    kinds = set(map(type, values)) - {type(None)}
    too_long = int in kinds and any(isinstance(v, int) and abs(v) > _LARGEST_EXACT for v in values)
    if kinds == {int, float} and not too_long:
        return pl.Series(name, values, dtype=pl.Float64, strict=False)
    if kinds == {dt.date, dt.datetime}:
        return pl.Series(name, values, dtype=pl.Datetime, strict=False)
    if len(kinds) == 1 and not (too_long or kinds & {str, dict, list}):
        return pl.Series(name, values)
    return pl.Series(name, [None if v is None else cell_text(v) for v in values], dtype=pl.String)


def flattened(cells: pl.Series) -> pl.Series:
    """The column, as text if its cells are not plain numbers, truths, times or text."""
    if cells.dtype in (pl.Categorical, pl.Enum, pl.Null):
        return cells.cast(pl.String)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        texts = [None if value is None else cell_text(value) for value in python_values(cells)]
        return pl.Series(cells.name, texts, pl.String)
    return cells
