"""Columns of values as the XML of cells. Text is always a text cell, never a formula or a link."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from fewlabel.features.frame import as_text, valid_text
from fewlabel.tables.cells import flattened
from fewlabel.tables.workbook.references import letters_of
from fewlabel.tables.workbook.styles import DATE, LAST_DAY

_TIME_FORMATS = {pl.Date: DATE, pl.Datetime: f"{DATE} hh:mm:ss", pl.Time: "hh:mm:ss"}
_DAY_OF_1970 = 25_569
_FIRST_DAY = 61  # Excel is a day off before March 1900
_MOST_DIGITS = 15
_SHORT_NUMBER = r"^(?:0|-?(?:[1-9][0-9]{0,10}(?:\.[0-9]*[1-9])?|0\.[0-9]*[1-9]))$"
_UNPRINTABLE = [chr(code) for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n"]
_CODES = {character: f"_x{ord(character):04X}_" for character in _UNPRINTABLE}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _with_codes(text: pl.Expr) -> pl.Expr:
    """Excel's ``_x000D_`` for what XML cannot hold, and a guard on text that looks like that."""
    guarded = text.str.replace_all(r"_(x[0-9A-Fa-f]{4})", "_x005F_${1}")
    return guarded.str.replace_many(_CODES)


def escaped(name: str) -> str:
    """A header as an attribute spells it."""
    coded = pl.select(_with_codes(pl.lit(valid_text(name)))).item()
    return str(coded).replace("\n", "_x000a_").replace("\t", "_x0009_")


@dataclass(frozen=True)
class CellWriter:
    """``prefix`` is the sheet's, and ``number_style`` gives the style for a number format."""

    prefix: str
    number_style: Callable[[str], int]

    def __call__(
        self,
        cells: pl.Series,
        column: int,
        first_row: int,
        *,
        style: int = 0,
        retypes: bool = False,
    ) -> list[bytes]:
        """Each cell's XML, which is empty for a null.

        If it ``retypes``, text becomes a number where Excel would show the very same characters.
        """
        cells = flattened(cells)
        frame = pl.DataFrame({"number": _numbers(cells, retypes), "text": as_text(cells)})
        if style == 0 and (code := _TIME_FORMATS.get(cells.dtype.base_type())):
            style = self.number_style(code)
        p = self.prefix
        kind = ' t="b"' if cells.dtype == pl.Boolean else ""
        number = pl.format(f"{kind}><{p}v>{{}}</{p}v>", "number")
        inline = f' t="inlineStr"><{p}is><{p}t xml:space="preserve">{{}}</{p}t></{p}is>'
        text = pl.format(inline, _with_codes(pl.col("text")).str.replace_many(_ENTITIES))
        styled = f' s="{style}"' if style else ""
        template = f'<{p}c r="{letters_of(column)}{{}}"{styled}{{}}</{p}c>'
        xml = pl.format(template, pl.int_range(pl.len()) + first_row + 1, pl.coalesce(number, text))
        return frame.select(xml.fill_null("").cast(pl.Binary)).to_series().to_list()


def _numbers(cells: pl.Series, retypes: bool) -> pl.Series:
    """The cells that Excel can hold as numbers, spelled out; null for the others."""
    cell = pl.first()
    if cells.dtype == pl.Boolean:
        number = cell.cast(pl.Int8)
    elif cells.dtype == pl.Time:
        number = cell.cast(pl.Int64) / 86_400e9
    elif cells.dtype in (pl.Date, pl.Datetime):
        moment = cell.dt.replace_time_zone(None) if cells.dtype == pl.Datetime else cell
        days = moment.cast(pl.Datetime("ms")).dt.epoch("ms") / 86_400_000 + _DAY_OF_1970
        number = pl.when(days.is_between(_FIRST_DAY, LAST_DAY + 1, closed="left")).then(days)
    elif cells.dtype.is_float():
        number = pl.when(cell.is_finite()).then(cell)
    elif cells.dtype.is_numeric():
        digits = (
            cell.cast(pl.String).str.replace(r"\.(\d*?)0*$", "${1}").str.strip_chars_start("-0")
        )
        number = pl.when(digits.str.len_chars() <= _MOST_DIGITS).then(cell)
    elif retypes:
        is_short = cell.str.contains(_SHORT_NUMBER)
        number = pl.when(is_short & (cell.str.len_chars() <= _MOST_DIGITS)).then(cell)
    else:
        return cells.clear(len(cells)).cast(pl.String)
    spelled = number.cast(pl.String).str.strip_suffix(".0")
    return cells.to_frame().select(spelled).to_series()
