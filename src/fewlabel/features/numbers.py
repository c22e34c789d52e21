"""Numbers as people type them: ``1,234.5``, ``1.234,5 €``, ``12%``, ``3万``, ``14:35``."""

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features.frame import are_plain_numbers, as_text
from fewlabel.messages import Message

_CURRENCY = r"(?:US|HK|NT|[ACR])?\p{Sc}|USD|EUR|GBP|CNY|RMB|JPY|CHF|元|円"


def _pattern(decimal: str, group: str) -> str:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)"
    return rf"^[+-]?{whole}(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?$"


def parse_numbers(column: pl.Series, decimal: str = ".") -> pl.Series:
    """The column as floats, with null for every cell that is not a finite number.

    >>> parse_numbers(pl.Series(["1.234,5 €", "12%", "(40)", "soon"]), decimal=",").to_list()
    [1234.5, 0.12, -40.0, None]
    """
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Float64)
    else:
        text = as_text(column)
        numbers = text.cast(pl.Float64, strict=False)
        if decimal != "." or numbers.null_count() > text.null_count():
            numbers = _parse_typed(text, decimal)
    return pl.Series(column.name, finite_or_nan(numbers.to_numpy()), nan_to_null=True)


def finite_or_nan(numbers: Array) -> Array:
    """NumPy does this in a tenth of Polars' time, which counts in a table of many columns."""
    return np.where(np.isfinite(numbers), numbers, np.float64("nan"))


def _parse_typed(text: pl.Series, decimal: str) -> pl.Series:
    group = ("," if decimal == "." else ".") + " '’"
    bare = (
        pl.col("cell")
        .str.normalize("NFKC")
        .str.replace_all(rf"\s*(?:{_CURRENCY}|%|[万萬亿億])\s*", "")
        .str.replace("−", "-", literal=True)
        .str.strip_chars()
        .str.replace(r"^\((.*)\)$|^([^-]+)-$", "-${1}${2}")
    )
    plain = pl.col("bare").str.replace_all(f"[{group}]", "").str.replace(decimal, ".", literal=True)
    number = pl.when(pl.col("bare").str.contains(_pattern(decimal, group))).then(plain)
    divisor = pl.when(pl.col("cell").str.contains("[%％]")).then(100).otherwise(1)
    myriads = pl.col("cell").str.count_matches("[万萬]") + 2 * pl.col("cell").str.count_matches(
        "[亿億]"
    )
    clock = pl.col("bare").str.extract_groups(r"^(\d{1,2}):([0-5]\d)(?::([0-5]\d))?$")
    hour, minute, second = (clock.struct.field(part).cast(pl.Float64) for part in "123")
    value = number.cast(pl.Float64, strict=False) * 1e4**myriads / divisor
    cells = text.to_frame("cell").with_columns(bare=bare)
    hours = hour + minute / 60 + second.fill_null(0) / 3600
    return cells.select(pl.coalesce(value, hours).alias(text.name)).to_series()


def decimal_evidence(cells: pl.Series) -> str | None:
    """The decimal mark that these cells prove: ``"."``, ``","``, ``"?"`` if either would do
    though the values would differ, or None if they have no mark."""
    marked = cells.filter(cells.str.contains(r"[.,]\d"))
    if marked.is_empty():
        return None
    if are_plain_numbers(marked) and marked.str.contains(r"\.(?:\d{1,2}|\d{4,})$").any():
        return "."
    with_point, with_comma = (parse_numbers(marked, mark).count() for mark in ".,")
    if with_point != with_comma:
        return "." if with_point > with_comma else ","
    if not with_point:
        return None
    # Every mark has three digits after it. Decimals are either all written out or vary in
    # length, so beside bare numbers like 987, many such marks can only group thousands.
    if len(marked) >= 5 and cells.str.contains(r"^-?[1-9]\d{0,2}$").any():
        return "," if marked.str.contains(".", literal=True).all() else "."
    return "?"


def decimal_mark_of(cells: pl.Series) -> str:
    """A comma if these cells prove it, and otherwise a point."""
    return "," if decimal_evidence(cells.drop_nulls()) == "," else "."


def check_decimal_mark(decimal: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise InputError(Message("bad_decimal_mark", decimal=decimal))
