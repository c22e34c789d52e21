"""The columns that we add to a table: naming them, and knowing them again."""

import re
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.workflows.target import class_key

_WORDS = {
    "source": {"given", "predicted"},
    "ask": {"uncertain", "random", "recheck", "start"},
    "picked": {"uncertain", "random", "start"},
    "review": {"yes"},
}
_NUMBERS = ("confidence", "low", "high")
_CHECK = 97


def free_name(name: str, taken: Collection[str]) -> str:
    """``name``, or ``name_2`` and so on where an unrelated column has it."""
    lowered = {other.casefold() for other in taken}
    candidates = (name if copy == 1 else f"{name}_{copy}" for copy in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate.casefold() not in lowered)


def words(cells: pl.Series) -> pl.Series:
    """One of our columns of keywords, however it was retyped."""
    return as_text(cells).str.strip_chars().str.to_lowercase().replace("", None)


@dataclass(frozen=True)
class AddedColumns:
    """The columns that an earlier run added for one label column, by kind (``filled``, ...)."""

    label: str
    by_kind: dict[str, str]

    @classmethod
    def find(cls, frame: pl.DataFrame, label: str) -> "AddedColumns":
        """Recognize them by name and content together, so that a namesake is left alone."""

        def named(kind: str) -> list[str]:
            pattern = re.compile(rf"'?{re.escape(label)}_{kind}(_\d+)?", re.IGNORECASE)
            return [name for name in frame.columns if pattern.fullmatch(name)]

        def fitting(kind: str) -> list[str]:
            return [name for name in named(kind) if _holds(frame[name], kind)]

        sources = [name for name in fitting("source") if words(frame[name]).count()]
        if not named("filled") or not (sources or fitting("confidence") or fitting("ask")):
            # `--start` adds only the column of rows to label.
            asks = [name for name in fitting("ask") if (words(frame[name]) == "start").any()]
            return cls(label, {"ask": asks[-1]} if asks else {})
        by_kind = {"filled": named("filled")[-1]}
        after = frame.columns[frame.get_column_index(by_kind["filled"]) :]
        for kind in (*_WORDS, *_NUMBERS):
            # Ours were appended. One further left is ours only if its keywords prove it.
            provable = kind in ("source", "ask", "picked")
            ours = [n for n in fitting(kind) if n in after or (provable and frame[n].count())]
            by_kind |= {kind: ours[-1]} if ours else {}
        classes = [name for name in named("p_.+") if name in after and _holds(frame[name], "p")]
        return cls(label, by_kind | {name: name for name in classes})

    @classmethod
    def find_all(cls, frame: pl.DataFrame) -> list["AddedColumns"]:
        """The added columns of every label column that has them."""
        matches = (re.fullmatch(r"(.+)_(?:filled|ask)(?:_\d+)?", name) for name in frame.columns)
        labels = dict.fromkeys(match[1] for match in matches if match)
        return [found for label in labels if (found := cls.find(frame, label)).by_kind]

    @property
    def names(self) -> list[str]:
        return list(self.by_kind.values())

    def keywords(self, frame: pl.DataFrame, kind: str) -> pl.Series:
        """One of the keyword columns, all null if the table lacks it."""
        if kind not in self.by_kind:
            return pl.repeat(None, len(frame), dtype=pl.String, eager=True)
        return words(frame[self.by_kind[kind]])

    def picks(self, frame: pl.DataFrame) -> pl.Series:
        """How each row was chosen for labeling: as recorded before, or as it was last asked."""
        asked = self.keywords(frame, "ask").replace("recheck", None)
        return self.keywords(frame, "picked").fill_null(asked)

    def edited(self, frame: pl.DataFrame, spellings: pl.Series) -> Array:
        """The rows whose filled cell was changed by hand to something that the label cell lacks."""
        if "filled" not in self.by_kind or frame.is_empty():
            return np.zeros(len(frame), dtype=bool)
        filled, source = as_text(frame[self.by_kind["filled"]]), self.keywords(frame, "source")
        suspect = (source == "predicted").fill_null(
            False
        ).to_numpy() & spellings.is_null().to_numpy()
        if "confidence" in self.by_kind:
            suspect &= _fails_check(filled, _numbers(frame[self.by_kind["confidence"]]))
        elif {"low", "high"} <= self.by_kind.keys():
            low, high = (_numbers(frame[self.by_kind[kind]]) for kind in ("low", "high"))
            suspect &= ~(np.abs(_numbers(filled) - (low + high) / 2) <= 0.005 * (high - low) + 1e-9)
        else:
            suspect[:] = False
        # Where most rows fail, a program has rounded the numbers, and they prove nothing.
        return np.asarray(
            suspect & (suspect.sum() <= len(frame) / 2) & filled.is_not_null().to_numpy()
        )


def _numbers(cells: pl.Series) -> Array:
    text = as_text(cells).str.replace(",", ".", literal=True)
    return parse_numbers(text).to_numpy()


def _holds(cells: pl.Series, kind: str) -> bool:
    given = words(cells).drop_nulls()
    if kind in _WORDS:
        return bool(given.is_in(_WORDS[kind]).all())
    numbers = _numbers(given)
    return bool(
        np.isfinite(numbers).all()
        if kind in ("low", "high")
        else (np.abs(numbers - 0.5) <= 0.5).all()
    )


def _check_digits(names: Iterable[str | None]) -> Array:
    names = list(names)
    digits = {n: zlib.crc32(class_key(n or "").lstrip("'").encode()) % _CHECK for n in set(names)}
    return np.array([digits[name] for name in names], dtype=int)


def stamped(confidence: Array, classes: Iterable[str], codes: Array) -> Array:
    """Confidences at six decimals, the last two of which are check digits for the filled class.

    The file is the only state, and this is how a later run sees that a guess was typed over.
    It moves a confidence by less than 0.0001.
    """
    millionths = np.round(confidence * 1e6)
    millionths += (_check_digits(classes)[codes] - millionths + _CHECK // 2) % _CHECK - _CHECK // 2
    return np.asarray(
        (millionths + _CHECK * (millionths <= 0) - _CHECK * (millionths >= 1e6)) / 1e6
    )


def _fails_check(filled: pl.Series, confidence: Array) -> Array:
    return np.asarray(np.round(confidence * 1e6) % _CHECK != _check_digits(filled))
