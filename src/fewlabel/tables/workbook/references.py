"""A sheet's bounds, and references such as ``B7``. Our rows and columns count from 0."""

import re
from functools import cache
from typing import NamedTuple, Self

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.source import MAX_COLUMNS

MAX_ROWS, MAX_TEXT = 1_048_576, 32_767
_CORNER = re.compile(r"\$?([A-Za-z]*)\$?(\d*)")


def too_large() -> InputError:
    return InputError(
        Message(
            "too_large_for_workbook", n_rows=MAX_ROWS, n_columns=MAX_COLUMNS, n_characters=MAX_TEXT
        )
    )


@cache
def letters_of(column: int) -> str:
    """A column's name.

    >>> letters_of(0), letters_of(26), letters_of(16_383)
    ('A', 'AA', 'XFD')
    """
    higher, last = divmod(column, 26)
    return (letters_of(higher - 1) if higher else "") + chr(ord("A") + last)


@cache
def column_of(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number - 1


class Area(NamedTuple):
    """A rectangle of cells, with its last row and column included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> Self:
        """One cell, a rectangle, or whole columns or rows.

        >>> Area.parse("$B$2:C4"), str(Area.parse("E:E"))
        (Area(top=1, left=1, bottom=3, right=2), 'E1:E1048576')
        """
        corners = [_CORNER.findall(corner)[0] for corner in reference.split(":")]
        (left, top), (right, bottom) = corners[0], corners[-1]
        return cls(
            top=int(top or 1) - 1,
            left=column_of(left.encode()) if left else 0,
            bottom=int(bottom or MAX_ROWS) - 1,
            right=column_of(right.encode()) if right else MAX_COLUMNS - 1,
        )

    def __str__(self) -> str:
        return self.absolute().replace("$", "")

    def absolute(self) -> str:
        first = f"${letters_of(self.left)}${self.top + 1}"
        return f"{first}:${letters_of(self.right)}${self.bottom + 1}"

    def overlaps(self, other: "Area") -> bool:
        shares_rows = self.top <= other.bottom and other.top <= self.bottom
        return shares_rows and self.left <= other.right and other.left <= self.right
