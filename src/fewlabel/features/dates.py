"""Dates as people type them."""

import polars as pl

from fewlabel.features.frame import as_text

_ZONE = r"(?:Z|UTC|[+-]\d{2}:?\d{2})?$"
_TIME = r"(?i)[T\s]+(\d{1,2}):(\d{2})(?::(\d{2})(?:[.,]\d+)?)?\s*([ap]m)?\s*" + _ZONE
_WEEKDAY = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+"
_ISO_DAY = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
_NUMERIC_DATE = r"^\d{1,2}[-/.] ?\d{1,2}[-/.] ?(?:\d{2}|\d{4})\b"


def _spellings(day_first: bool) -> list[tuple[str, str]]:
    """The shape of a date whose separators have become spaces, and its format."""
    order = "%d %m" if day_first else "%m %d"
    return [
        (r"\d{4} \d{1,2} \d{1,2}", "%Y %m %d"),
        (r"(?:19|20)\d{6}", "%Y%m%d"),
        (r"\d{1,2} \d{1,2} \d{4}", f"{order} %Y"),
        (r"\d{1,2} \d{1,2} \d{2}", f"{order} %y"),
        (r"\d{1,2} [a-z]{3} \d{4}", "%d %b %Y"),
        (r"\d{1,2} [a-z]{3} \d{2}", "%d %b %y"),
        (r"[a-z]{3} \d{1,2} \d{4}", "%b %d %Y"),
    ]


def parse_days(column: pl.Series, day_first: bool = True) -> pl.Series:
    """Days since 1970 as floats, by the clock on the wall, with null where a cell is no date.

    >>> parse_days(pl.Series(["1970-01-03 12:00", "1970年1月3日", "3 Jan 1970", "no"])).to_list()
    [2.5, 2.0, 2.0, None]
    """
    if column.dtype in (pl.Date, pl.Datetime):
        moments = column.dt.replace_time_zone(None) if column.dtype == pl.Datetime else column
        return moments.cast(pl.Datetime("ms")).dt.epoch("s") / 86_400
    if column.dtype == pl.String and column.str.contains(_ISO_DAY).all():
        return column.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int32).cast(pl.Float64)
    cell = pl.col("cell")
    words = (
        cell.str.replace(_TIME, "")
        .str.replace(_WEEKDAY, "")
        .str.to_lowercase()
        .str.replace(r"(\d)(?:st|nd|rd|th)\b", "${1}")
        .str.replace(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", "${1}")
        .str.replace_all(r"[-/.,\s年月日]+", " ")
        .str.strip_chars()
        .str.replace(r"^((?:19|20)\d\d [01]?\d)$", "${1} 1")  # a month
    )
    cells = as_text(column).str.strip_chars().to_frame("cell")
    cells = cells.with_columns(words=words, time=cell.str.extract_groups(_TIME))
    date = pl.coalesce(
        pl.when(pl.col("words").str.contains(f"^{shape}$"))
        .then(pl.col("words"))
        .str.to_date(spelling, strict=False)
        for shape, spelling in _spellings(day_first)
    )
    hour, minute, second = (
        pl.col("time").struct.field(part).cast(pl.Int64, strict=False).fill_null(0)
        for part in "123"
    )
    half = pl.col("time").struct.field("4").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    seconds = date.dt.epoch("s") + 3600 * hour + 60 * minute + second
    return cells.select((seconds / 86_400).alias(column.name)).to_series()


def day_first_evidence(cells: pl.Series) -> bool | None:
    """Whether the day comes before the month, or None if the cells would read either way."""
    cells = cells.filter(cells.str.contains(_NUMERIC_DATE))
    day_first, month_first = parse_days(cells, True), parse_days(cells, False)
    if day_first.count() != month_first.count():
        return day_first.count() > month_first.count()
    return True if day_first.equals(month_first) else None
