"""Any table as a Polars frame, and any cell as trimmed text."""

import re
from typing import TypeVar

import narwhals as nw
import numpy as np
import polars as pl
from sklearn.utils import check_array

from fewlabel.core import Array, Data, is_missing

_Text = TypeVar("_Text", str, pl.Series)

_MISSING_WORDS = ["", "?", "？", "na", "n/a", "#n/a", "nan", "null"]
# A whole number with zeros for decimals. Three zeros after a comma are more likely thousands.
_WHOLE_NUMBER = r"^(-?\d+)(?:\.0+|,0{1,2}|,0{4,})$"


def has_names(X: Data) -> bool:
    """Whether ``X`` is a dataframe, whose columns are then matched by name."""
    return isinstance(nw.from_native(X, eager_only=True, pass_through=True), nw.DataFrame)


def as_frame(X: Data) -> pl.DataFrame:
    """A dataframe, a 2-D array or a list of texts as a Polars frame."""
    if isinstance(X, pl.DataFrame):
        return X
    table = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(table, nw.DataFrame):
        columns = table.iter_columns()
        return pl.DataFrame([_from_narwhals(column).alias(str(column.name)) for column in columns])
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim == 1 and any(isinstance(value, str) for value in array):
        array = array[:, None]
    array = check_array(array, dtype=None, ensure_all_finite=False)
    return pl.DataFrame([_from_array(values).alias(f"x{i}") for i, values in enumerate(array.T)])


def _from_narwhals(column: "nw.Series[Data]") -> pl.Series:
    if column.dtype == nw.Datetime:
        return pl.Series(column.dt.replace_time_zone(None).to_numpy().astype("datetime64[us]"))
    if column.dtype == nw.Duration:
        return pl.Series(column.to_numpy() / np.timedelta64(1, "s"))
    return _from_array(column.to_numpy())


def _from_array(values: Array) -> pl.Series:
    if values.dtype.kind in "iubf":
        return pl.Series(values.astype(float) if values.dtype.kind == "f" else values)
    missing = is_missing(values)
    return pl.Series(
        [None if m else str(v) for v, m in zip(values, missing, strict=True)], dtype=pl.String
    )


def without_zero_decimals(text: _Text) -> _Text:
    """The one rule by which ``1.0`` is ``1``, for labels, categories and IDs alike.

    >>> [without_zero_decimals(text) for text in ("1.0", "-2,00", "1.10", "1,000", "v1.0")]
    ['1', '-2', '1.10', '1,000', 'v1.0']
    """
    if isinstance(text, str):
        return re.sub(_WHOLE_NUMBER, r"\1", text)
    return text.str.replace(_WHOLE_NUMBER, "${1}")


def as_text(column: pl.Series) -> pl.Series:
    """The cells as they would be typed: the number 3.0 is ``3``, and a date has no midnight."""
    if column.dtype == pl.Duration:
        column = column.dt.total_milliseconds() / 1_000
    if column.dtype.is_float():
        return without_zero_decimals(column.fill_nan(None).cast(pl.String))
    if column.dtype == pl.Datetime:
        return column.cast(pl.String).str.replace(r"(?: 00:00:00)?\.0+$", "")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        texts = [None if value is None else str(value) for value in column.to_list()]
        return pl.Series(column.name, texts, dtype=pl.String)
    return column.cast(pl.String)


def clean_text(column: pl.Series) -> pl.Series:
    """The cells as trimmed text, with null wherever they spell a missing value."""
    text = as_text(column).str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(_MISSING_WORDS).fill_null(False), None)


def as_key(column: pl.Series) -> pl.Series:
    """The cells as text that outlasts a change of format: trimmed, and with ``1.0`` as ``1``."""
    return without_zero_decimals(as_text(column).fill_null("").str.strip_chars())
