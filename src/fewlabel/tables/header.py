"""Finding the header among the first rows of a grid of cells, and naming the columns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import median_high

from fewlabel.features.frame import plain_name

HEAD_ROWS = 50  # the header is sought among this many rows that are not empty
_FULL, _FULL_WITH_EXPECTED_NAME = 0.75, 0.6  # as a share of the cells of a usual row
_NUMBER = re.compile(r"[^\w]*\d[\d\W]*")


def folded(text: str) -> str:
    """Text as it is compared: without regard to case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def first_rows(rows: Iterator[list[str]]) -> list[list[str]]:
    """Rows from the top until `HEAD_ROWS` of them hold something."""
    head, n_filled = [], 0
    for row in rows:
        head.append(row)
        n_filled += any(row)
        if n_filled == HEAD_ROWS:
            break
    return head


def has_name(row: Sequence[str], names: Sequence[str]) -> bool:
    return not set(map(folded, names)).isdisjoint(map(folded, row))


def header_position(head: list[list[str]], expect: Sequence[str] = ()) -> int:
    """The first row that is about as full as the rest, or rather one with an expected name."""
    sizes = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(sizes):
        return 0
    usual = median_high(size for size in sizes if size)
    named = (
        position
        for position, row in enumerate(head)
        if sizes[position] >= max(2, _FULL_WITH_EXPECTED_NAME * usual) and has_name(row, expect)
    )
    full = (position for position, size in enumerate(sizes) if size >= _FULL * usual)
    position = next(named, None)
    if position is None:
        position = next(full)
    while position + 1 < len(head) and _is_group_title(head[position], head[position + 1]):
        position += 1
    return position


def _is_group_title(upper: list[str], lower: list[str]) -> bool:
    """Whether the lower row has the upper one's names, but for a title over several columns.

    That is how a header of two rows reads once its merged cells are filled downward.
    """
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    shares_a_name = any(above and above == below for above, below in pairs)
    fills_a_gap = any(below and not above for above, below in pairs)
    return shares_a_name and fills_a_gap and all(below for above, below in pairs if above)


def with_subtitles(head: list[list[str]], position: int) -> list[str]:
    """The header, with the names that a second row gives under a title over several columns."""
    upper, *rest = head[position:]
    if len(rest) < 2:
        return upper
    lower, first_data = (row + [""] * (len(upper) - len(row)) for row in rest[:2])
    columns = list(zip(upper, lower, first_data, strict=False))
    names_numbers = any(
        below and not above and _NUMBER.fullmatch(cell) for above, below, cell in columns
    )
    if not names_numbers or any(_NUMBER.fullmatch(cell) for cell in lower):
        return upper
    return [below or above for above, below, _ in columns]


def unique_names(headers: Sequence[str]) -> list[str]:
    """A trimmed name of its own for each column.

    >>> unique_names([" a", "a", "", "a (2)"])
    ['a', 'a (3)', 'unnamed 3', 'a (2)']
    """
    trimmed = [plain_name(header.strip()) for header in headers]
    typed, copies = set(trimmed), dict[str, int]()
    names: dict[str, None] = {}
    for position, header in enumerate(trimmed, 1):
        name = stem = header or f"unnamed {position}"
        while name in names or (name != header and name in typed):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = None
    return list(names)
