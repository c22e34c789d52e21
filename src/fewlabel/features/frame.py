"""Any table as a Polars frame, and any cell as trimmed text."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import narwhals as nw
import numpy as np
import polars as pl
from scipy import sparse

from fewlabel.core import Array, Data, is_missing

_Text = TypeVar("_Text", str, pl.Series)

ERROR_CELL = r"^(?:#[^a-z\s!?]{3,12}[!?]|#N/[ABD]|#NV|#Н/Д|Err:\d{3})$"
"""What a spreadsheet shows for a formula that failed, such as ``#REF!``, in any language."""

_MISSING_WORDS = ["", "?", "？", "na", "n/a", "#n/a", "nan", "null"]
_SIMPLE_DTYPES = {"float64", "int64", "bool", "object", "str"}
_FEW_ROWS = 100
_SURROGATE = re.compile("[\ud800-\udfff]")
# A whole number with zeros for decimals. Three zeros after a comma are more likely thousands.
_WHOLE_NUMBER = r"^(-?\d+)(?:\.0+|,0{1,2}|,0{4,})$"


def valid_text(text: str) -> str:
    """Text with a replacement mark for each lone surrogate, which no file can hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def plain_name(name: str) -> str:
    """A column's name, in a form that Polars does not take for a pattern of names.

    >>> plain_name("^x$"), plain_name("*"), plain_name("x")
    ('＾x$', '＊', 'x')
    """
    if name == "*":
        return "＊"
    return "＾" + name[1:] if name.startswith("^") and name.endswith("$") else name


def has_names(X: Data) -> bool:
    """Whether ``X`` is a dataframe or dicts, whose columns are then matched by name."""
    return _are_dicts(X) or is_dataframe(X)


def is_dataframe(X: Data) -> bool:
    return isinstance(nw.from_native(X, eager_only=True, pass_through=True), nw.DataFrame)


def as_frame(X: Data) -> pl.DataFrame:
    """A dataframe, a 2-D array, a list of texts, a dict or a list of dicts as a Polars frame."""
    if _are_dicts(X):
        return _from_dicts(X)
    if isinstance(X, pl.DataFrame):
        names = list(map(plain_name, X.columns))
        return X if names == X.columns else pl.DataFrame(list(map(pl.Series.alias, X, names)))
    table = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(table, nw.DataFrame):
        names = [plain_name(valid_text(str(name))) for name in table.columns]
        if table.implementation.is_pandas() and (frame := _from_plain_pandas(X, names)) is not None:
            return frame
        columns = map(_from_narwhals, table.iter_columns())
        return pl.DataFrame(list(map(pl.Series.alias, columns, names)))
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim == 1 and any(isinstance(value, str) for value in array):
        array = array[:, None]
    from sklearn.utils import check_array  # which a saved model on a table does without

    array = check_array(array, dtype=None, ensure_all_finite=False)
    names = [f"x{position}" for position in range(array.shape[1])]
    if _are_one_number_type([array.dtype]):
        return pl.DataFrame(array.copy(order="F"), schema=names, orient="row")
    return pl.DataFrame(list(map(pl.Series.alias, map(_from_array, array.T), names)))


def _are_dicts(X: Data) -> bool:
    if isinstance(X, list | tuple):
        return bool(X) and isinstance(X[0], Mapping)
    return isinstance(X, Mapping) and not sparse.issparse(X)


def _from_dicts(X: Data) -> pl.DataFrame:
    """One dict is a row, unless all its values are lists, which are then the columns."""
    if isinstance(X, Mapping) and all(np.ndim(value) for value in X.values()):
        columns = {name: list(values) for name, values in X.items()}
    else:
        rows = [X] if isinstance(X, Mapping) else X
        keys = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row.get(name) for row in rows] for name in keys}
    names = [plain_name(str(name)) for name in columns]
    kinds = {type(cell) for cells in columns.values() for cell in cells}
    if kinds and kinds <= {int, float}:
        return pl.DataFrame(np.array(list(columns.values()), dtype=float), names, orient="col")
    return pl.DataFrame(list(map(pl.Series.alias, map(_from_values, columns.values()), names)))


def _from_values(values: list[Any]) -> pl.Series:
    if all(value is None or type(value) in (int, float) for value in values):
        return pl.Series(values, dtype=pl.Float64, strict=False)
    return _from_array(np.fromiter(values, dtype=object))


def _are_one_number_type(dtypes: list[Any]) -> bool:
    return set(dtypes) in ({np.dtype(float)}, {np.dtype(np.int64)})


def _from_plain_pandas(X: Data, names: list[str]) -> pl.DataFrame | None:
    """All columns in one call where that is safe, since pandas is slow to hand out each."""
    dtypes = X.dtypes.tolist()
    if _are_one_number_type(dtypes):
        return pl.DataFrame(X.to_numpy(copy=True), schema=names, orient="row")
    if len(X) > _FEW_ROWS or not all(str(dtype) in _SIMPLE_DTYPES for dtype in set(dtypes)):
        return None
    columns = zip(X.to_numpy(dtype=object).T, dtypes, strict=True)
    arrays = (cells if dtype.kind == "O" else cells.astype(dtype) for cells, dtype in columns)
    return pl.DataFrame(list(map(pl.Series.alias, map(_from_array, arrays), names)))


def _from_narwhals(column: "nw.Series[Data]") -> pl.Series:
    dtype = column.dtype  # which takes long to work out
    if dtype == nw.Datetime:
        return pl.Series(column.dt.replace_time_zone(None).to_numpy().astype("datetime64[us]"))
    if dtype == nw.Duration:
        return pl.Series(column.to_numpy() / np.timedelta64(1, "s"))
    if isinstance(dtype, nw.List | nw.Array):
        return _from_array(np.fromiter(column.to_list(), dtype=object))
    if (dtype.is_integer() or dtype == nw.Boolean) and column.null_count():
        # NumPy has no missing value for these, and would round long codes to floats.
        filled = column.fill_null(False if dtype == nw.Boolean else 0)
        return pl.Series(filled.to_list()).set(pl.Series(column.is_null().to_numpy()), None)
    return _from_array(column.to_numpy())


def _from_array(values: Array) -> pl.Series:
    if values.dtype.kind in "iubf":
        return pl.Series(values.astype(float) if values.dtype.kind == "f" else values)
    if (lists := _as_number_lists(values)) is not None:
        return lists
    missing = is_missing(values)
    texts = [None if m else valid_text(str(v)) for v, m in zip(values, missing, strict=True)]
    return pl.Series(texts, dtype=pl.String)


def _as_number_lists(values: Array) -> pl.Series | None:
    """Where some cells are lists or arrays, and all of those hold numbers."""
    if values.dtype != object or not {list, tuple, np.ndarray} & set(map(type, values)):
        return None
    try:
        lists = [np.asarray(v, dtype=float).tolist() if np.ndim(v) == 1 else None for v in values]
    except (TypeError, ValueError):
        return None
    return pl.Series(lists, dtype=pl.List(pl.Float64))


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
        texts = [None if value is None else str(value) for value in python_values(column)]
        return pl.Series(column.name, texts, dtype=pl.String)
    return column.cast(pl.String)


def python_values(column: pl.Series) -> list[Any]:
    """The cells as objects. Dates are text, since Python's own end with the year 9999."""
    if column.dtype in (pl.Date, pl.Datetime):
        return as_text(column).to_list()
    return column.cast(_with_dates_as_text(column.dtype)).to_list()


def _with_dates_as_text(dtype: Any) -> Any:
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _with_dates_as_text(field.dtype) for field in dtype.fields})
    if isinstance(dtype, pl.List | pl.Array):
        return pl.List(_with_dates_as_text(dtype.inner))
    return pl.String if dtype in (pl.Date, pl.Datetime) else dtype


def are_plain_numbers(column: pl.Series) -> bool:
    """Whether every cell is text such as ``-1.5``, which needs none of the slow cleaning."""
    if column.dtype != pl.String:
        return False
    numbers = column.cast(pl.Float64, strict=False)
    return numbers.null_count() == column.null_count() and not numbers.is_nan().any()


def clean_text(column: pl.Series) -> pl.Series:
    """The cells as trimmed text, with null wherever they spell a missing value."""
    if are_plain_numbers(column):
        return column
    text = as_text(column).str.strip_chars()
    is_gap = text.str.to_lowercase().is_in(_MISSING_WORDS) | text.str.contains(ERROR_CELL)
    return text.set(is_gap.fill_null(False), None)


def as_key(column: pl.Series) -> pl.Series:
    """The cells as text that outlasts a change of format: trimmed, and with ``1.0`` as ``1``."""
    return without_zero_decimals(as_text(column).fill_null("").str.strip_chars())
