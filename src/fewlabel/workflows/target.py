"""The label column of a file: its blanks, its task and its classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError, Notice, listing, unknown
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import decimal_evidence, decimal_mark_of, parse_numbers
from fewlabel.tables.source import folded

Task: TypeAlias = Literal["classification", "regression"]
TASKS: tuple[Task, ...] = ("classification", "regression")
MAX_CLASSES = 1_000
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
            exact = ["", *(marker.strip() for marker in self.markers)]
            blank = trimmed.is_in(exact) | trimmed.str.replace(r"^(-?\d+)\.0+$", "${1}").is_in(
                exact
            )
        else:
            blank = trimmed.is_in(_MARKS) | trimmed.str.to_lowercase().is_in(_WORDS)
        return text.set(blank, None)

    def review(self, name: str, blanks: Counter[str]) -> list[Notice]:
        """Stop where a word such as ``NA`` might be a class, given every blank spelling's count."""
        words = [spelling for spelling in blanks if spelling.lower() in _WORDS]
        if self.markers or not words:
            return []
        if len(words) < len(blanks):
            raise InputError(
                f"{name!r} has both empty cells and {words[0]!r}, which may be a class; "
                f'pass --blank {words[0]} if it means no label, or --blank "" if it is a class.'
            )
        message = (
            f'{listing(words)} in {name!r} was read as blank; if it is a class, pass --blank "".'
        )
        return [Notice("blank_words", message)]


@dataclass(frozen=True)
class Target:
    """How the spellings in a label column become classes or numbers.

    Attributes
    ----------
    meanings : dict
        Each spelling, to the name of its class or to its number.
    """

    task: Task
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
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    name, given = spellings.name, spellings.drop_nulls()
    if given.is_empty():
        raise InputError(
            f"{name!r} has no labels yet; type a few, or pass --start to learn which rows to "
            "label first."
        )
    mark = decimal or decimal_mark_of(given)
    numbers = parse_numbers(given, mark)
    if task == "regression" or (task is None and _is_quantity(given, numbers)):
        if numbers.has_nulls():
            raise InputError(
                f"{name!r} holds numbers but also "
                f"{listing(given.filter(numbers.is_null()).unique().sort(), 3)}; fix those cells, "
                "name them with --blank, or pass --task classification."
            )
        if decimal is None and decimal_evidence(given) == "?" and given.str.contains(",").any():
            raise InputError(
                f"The comma in {given.filter(given.str.contains(','))[0]!r} ({name!r}) may be a "
                "decimal comma or a thousands separator; pass --decimal ',' or --decimal '.'."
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
    return not (0 <= least <= 1 + 3 * span / n and n >= 0.7 * span and quarters.min() >= 0.1 * n)


def class_key(spelling: str) -> str:
    """What spellings of one class have in common.

    >>> [class_key(s) for s in ("Spam", " SPAM ", "1.0", "1.10")]
    ['spam', 'spam', '1', '1.10']
    """
    plain = re.sub(r"^'(?=[-+=@])", "", folded(spelling))  # as a CSV guards it from running
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain)


def _classes(name: str, counts: Counter[str], exact: bool) -> Target:
    groups: dict[str, list[str]] = {}
    for spelling in sorted(counts, key=lambda s: (-counts[s], len(s), s)):
        groups.setdefault(spelling if exact else class_key(spelling), []).append(spelling)
    if counts.total() > 50 and len(groups) > 0.9 * counts.total():
        raise InputError(
            f"Nearly all {counts.total():,} labels in {name!r} differ, so it looks like an ID or "
            "free text; choose a column whose classes repeat."
        )
    if len(groups) > MAX_CLASSES:
        raise InputError(
            f"{name!r} has {len(groups):,} classes and the limit is {MAX_CLASSES:,}; merge some."
        )
    meanings: dict[str, str] = {}
    merges = []
    for spellings in groups.values():
        chosen = spellings[0] if exact else spellings[0].strip()
        meanings |= dict.fromkeys(spellings, chosen)
        if len(spellings) > 1:
            merges.append(f"{listing(spellings)} as {chosen!r}")
    message = (
        f"Read {'; '.join(merges[:10])}{' and so on' * (len(merges) > 10)} (--exact-labels keeps "
        "them apart)."
    )
    return Target("classification", meanings, [Notice("merged_labels", message)] if merges else [])


def refuse_doubtful_minus_one(name: str, target: Target) -> None:
    """For a column with no blanks: -1 among several classes may be scikit-learn's blank."""
    keys = {class_key(str(meaning)) for meaning in target.meanings.values()}
    if target.task == "classification" and "-1" in keys and keys != {"-1", "1"}:
        raise InputError(
            f"{name!r} has no blank cells but has -1 among its classes; "
            'pass --blank=-1 if it means no label, or --blank "" if it is a class.'
        )
