"""How the names of classes are compared, and what kind of cell holds them."""

import re
from collections.abc import Sequence

import polars as pl

from fewlabel.features.frame import without_zero_decimals
from fewlabel.tables import folded


def label_type(cells: pl.Series, other_classes: Sequence[str] = ()) -> str:
    """The kind of cell that the labels are, as `Usage` names it, if it holds the others too."""
    names = pl.Series(other_classes, dtype=pl.String).str.to_lowercase()
    if cells.dtype == pl.Boolean and not names.is_in(["true", "false"]).all():
        return "text"
    if cells.dtype.is_numeric() and names.cast(cells.dtype, strict=False).has_nulls():
        return "text"
    if cells.dtype == pl.Boolean:
        return "boolean"
    if cells.dtype.is_integer():
        return "integer"
    return "float" if cells.dtype.is_float() else "text"


def class_key(spelling: str) -> str:
    """What spellings of one class have in common.

    >>> [class_key(s) for s in ("Spam", " SPAM. ", "1.0", "1.10")]
    ['spam', 'spam', '1', '1.10']
    """
    return re.sub(r"(?<=[^\W\d])[.。]$", "", plain_spelling(spelling))


def plain_spelling(spelling: str) -> str:
    """A label without regard to case, width, spacing, or zeros for decimals."""
    unguarded = re.sub(r"^'(?=[-+=@])", "", folded(spelling))  # as a CSV keeps it from running
    return without_zero_decimals(unguarded)
