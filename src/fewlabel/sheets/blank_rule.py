"""Which cells of a label column hold no label."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from fewlabel.errors import InputError, Notice
from fewlabel.features.frame import ERROR_CELL, as_key, as_text, without_zero_decimals
from fewlabel.messages import Message

_MARKS = ("", "?", "？")
_WORDS = ("na", "n/a", "nan", "null")
_DASHES = ("-", "--", "---", "----", "–", "—", "——", "－", "−")
_NOT_AVAILABLE = "#N/A"
_PLUS = re.compile(r"'?(?:[+＋]+|\+/-|±)")
_LIST = r"""^\[\s*(?:["'].*["']|-?\d+)?\s*\]$"""
_ITEM = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\d+""")


@dataclass(frozen=True)
class BlankRule:
    """``markers`` replaces the usual ones. An error such as ``#REF!`` is blank in any case."""

    markers: Sequence[str] = ()
    dash_is_class: bool = False

    def beside(self, labels: Collection[str]) -> Self:
        """The rule for a column that has these labels: a minus is a class beside a plus."""
        has_plus = any(_PLUS.fullmatch(label.strip()) for label in labels)
        has_dash = any(label.strip() in _DASHES for label in labels)
        return replace(self, dash_is_class=self.dash_is_class or has_plus or has_dash)

    def spellings(self, cells: pl.Series) -> pl.Series:
        """The labels as typed, with null for every blank."""
        text = _without_brackets(as_text(cells).fill_null(""))
        trimmed = text.str.strip_chars()
        is_error = trimmed.str.contains(ERROR_CELL)
        if self.markers:
            markers = as_key(pl.Series(["", *self.markers]))
            is_blank = without_zero_decimals(trimmed).is_in(markers.to_list())
            is_error &= trimmed != _NOT_AVAILABLE  # which may be a class, as NA may
        else:
            is_blank = trimmed.str.to_lowercase().is_in([*_MARKS, *self._doubtful])
        return text.set(is_blank | is_error, None)

    def review(self, name: str, blanks: Counter[str]) -> list[Notice]:
        """Stop where a word such as ``NA`` might be a class, given every blank spelling's count."""
        notices = []
        if errors := [spelling for spelling in blanks if re.search(ERROR_CELL, spelling)]:
            n_errors = sum(blanks[spelling] for spelling in errors)
            message = Message("error_labels", n=n_errors, column=name, errors=sorted(errors))
            notices.append(Notice("error_labels", message))
        words = sorted(spelling for spelling in blanks if spelling.lower() in self._doubtful)
        if self.markers or not words:
            return notices
        if len(words) + len(errors) < len(blanks):
            raise InputError(Message("blank_or_class", column=name, word=words[0]))
        return [*notices, Notice("blank_words", Message("blank_words", words=words, column=name))]

    def took_dashes(self, blanks: Collection[str]) -> bool:
        return not self.markers and any(dash in blanks for dash in _DASHES)

    @property
    def _doubtful(self) -> tuple[str, ...]:
        return _WORDS if self.dash_is_class else (*_WORDS, *_DASHES)


def listed_labels(spelling: str) -> list[str] | None:
    """The labels in a cell such as ``["spam"]``, as annotation tools export them."""
    if not re.search(_LIST, spelling):
        return None
    items = _ITEM.findall(spelling)
    try:
        return [str(ast.literal_eval(item)) for item in items]
    except (ValueError, SyntaxError):
        return None


def _without_brackets(text: pl.Series) -> pl.Series:
    """A list of one label as that label, and an empty list as an empty cell."""
    lists = {cell: listed_labels(cell) for cell in text.filter(text.str.contains(_LIST)).unique()}
    single = {
        cell: "".join(items)
        for cell, items in lists.items()
        if items is not None and len(items) < 2
    }
    return text.replace(single) if single else text
