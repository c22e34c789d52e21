"""The label column of a file: its blanks, its task and its classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.auto import estimator_for
from fewlabel.auto.task import TaskName
from fewlabel.core import MAX_CLASSES, Array
from fewlabel.errors import InputError, Notice
from fewlabel.features.frame import as_key, as_text, without_zero_decimals
from fewlabel.features.numbers import decimal_evidence, decimal_mark_of, parse_numbers
from fewlabel.messages import Message
from fewlabel.tables.source import folded

_MARKS = ("", "?", "？")
_WORDS = ("na", "n/a", "#n/a", "nan", "null")


@dataclass(frozen=True)
class BlankRule:
    """Which cells of a label column are blank. ``markers`` replaces the usual ones."""

    markers: Sequence[str] = ()

    def spellings(self, cells: pl.Series) -> pl.Series:
        """The labels as typed, with null for every blank."""
        text = as_text(cells).fill_null("")
        trimmed = text.str.strip_chars()
        if self.markers:
            markers = as_key(pl.Series(["", *self.markers]))
            blank = without_zero_decimals(trimmed).is_in(markers.to_list())
        else:
            blank = trimmed.is_in(_MARKS) | trimmed.str.to_lowercase().is_in(_WORDS)
        return text.set(blank, None)

    def review(self, name: str, blanks: Counter[str]) -> list[Notice]:
        """Stop where a word such as ``NA`` might be a class, given every blank spelling's count."""
        words = [spelling for spelling in blanks if spelling.lower() in _WORDS]
        if self.markers or not words:
            return []
        if len(words) < len(blanks):
            raise InputError(Message("blank_or_class", column=name, word=words[0]))
        message = Message("blank_words", words=words, column=name)
        return [Notice("blank_words", message)]


@dataclass(frozen=True)
class Target:
    """How the spellings in a label column become classes or numbers.

    Attributes
    ----------
    meanings : dict
        Each spelling, to the name of its class or to its number.
    """

    task: TaskName
    meanings: dict[str, str] | dict[str, float]
    notices: list[Notice]
    decimal: str = "."

    @property
    def classes(self) -> list[str]:
        return sorted({name for name in self.meanings.values() if isinstance(name, str)})

    def read(self, cells: pl.Series) -> Array:
        """A target for an estimator, with None or NaN for its blanks."""
        dtype = pl.Float64 if self.task == "regression" else pl.String
        return (
            as_text(cells)
            .replace_strict(self.meanings, default=None, return_dtype=dtype)
            .to_numpy()
        )


def interpret(
    spellings: pl.Series,
    task: str | None = None,
    *,
    exact: bool = False,
    decimal: str | None = None,
) -> Target:
    """Decide the task, unless it is given, and what each of the given labels means."""
    if task is not None:
        estimator_for(task)  # which refuses an unknown one
    name, given = spellings.name, spellings.drop_nulls()
    if given.is_empty():
        raise InputError(Message("no_labels_yet", column=name))
    mark = decimal or decimal_mark_of(given)
    numbers = parse_numbers(given, mark)
    if task == "regression" or (task is None and _is_quantity(given, numbers)):
        if numbers.has_nulls():
            raise InputError(
                Message(
                    "words_among_numbers",
                    column=name,
                    words=list(given.filter(numbers.is_null()).unique().sort()),
                )
            )
        if decimal is None and decimal_evidence(given) == "?" and given.str.contains(",").any():
            raise InputError(
                Message(
                    "ambiguous_comma", cell=given.filter(given.str.contains(","))[0], column=name
                )
            )
        return Target("regression", dict(zip(given, numbers, strict=True)), [], mark)
    return _classes(name, Counter(given), exact)


def _is_quantity(given: pl.Series, numbers: pl.Series) -> bool:
    """Whether the labels measure something, rather than name classes."""
    values = numbers.drop_nulls().to_numpy()
    distinct = np.unique(values)
    is_numeric = len(values) >= 0.9 * len(given) or len(distinct) >= 0.9 * given.n_unique()
    if not is_numeric or given.str.contains(r"^\s*0\d").any():
        return False
    n, least, span = len(values), distinct[0], np.ptp(distinct)
    if (distinct % 1).any():
        return len(distinct) > 10 or n < 2 * len(distinct)
    if least > 3 * span and n >= 4 * len(distinct):  # codes such as 1001, 1011, 1021
        return False
    if len(distinct) <= 10:  # a few sizes or ages differ from class codes in starting higher
        return bool(span <= 30 and least > 2 and len(distinct) >= 7) or (
            span > 20 and n < 2 * len(distinct)
        )
    # Class codes count up from 0 or 1, repeat, and have no thin tail as counts do.
    quarters, _ = np.histogram(values, bins=4)
    starts_low = 0 <= least <= 1 + 3 * span / n
    return not (starts_low and n >= 0.7 * span and quarters.min() >= 0.1 * n)


def label_type(cells: pl.Series) -> str:
    """The kind of cell that the labels are, as `Usage` names it."""
    if cells.dtype == pl.Boolean:
        return "boolean"
    if cells.dtype.is_integer():
        return "integer"
    return "float" if cells.dtype.is_float() else "text"


def class_key(spelling: str) -> str:
    """What spellings of one class have in common.

    >>> [class_key(s) for s in ("Spam", " SPAM ", "1.0", "1.10")]
    ['spam', 'spam', '1', '1.10']
    """
    plain = re.sub(r"^'(?=[-+=@])", "", folded(spelling))  # as a CSV guards it from running
    return without_zero_decimals(plain)


def _classes(name: str, counts: Counter[str], exact: bool) -> Target:
    groups: dict[str, list[str]] = {}
    for spelling in sorted(counts, key=lambda s: (-counts[s], len(s), s)):
        groups.setdefault(spelling if exact else class_key(spelling), []).append(spelling)
    if counts.total() > 50 and len(groups) > 0.9 * counts.total():
        raise InputError(Message("labels_all_differ", n_labels=counts.total(), column=name))
    if len(groups) > MAX_CLASSES:
        raise InputError(
            Message("too_many_classes", column=name, n_classes=len(groups), most=MAX_CLASSES)
        )
    meanings: dict[str, str] = {}
    merges = []
    for spellings in groups.values():
        chosen = spellings[0] if exact else spellings[0].strip()
        meanings |= dict.fromkeys(spellings, chosen)
        if len(spellings) > 1:
            merges.append(Message("merge", spellings=spellings, name=chosen))
    if not merges:
        return Target("classification", meanings, [])
    notice = Notice("merged_labels", Message("merged_labels", merges=merges))
    return Target("classification", meanings, [notice])


def refuse_doubtful_minus_one(name: str, target: Target) -> None:
    """For a column with no blanks: -1 among several classes may be scikit-learn's blank."""
    keys = {class_key(str(meaning)) for meaning in target.meanings.values()}
    if target.task == "classification" and "-1" in keys and keys != {"-1", "1"}:
        raise InputError(Message("minus_one_without_blanks", column=name))
