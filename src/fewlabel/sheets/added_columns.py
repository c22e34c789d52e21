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
from fewlabel.sheets.label_column import class_key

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


def filled_labels(columns: Iterable[str]) -> list[str]:
    """The label columns for which these names look added."""
    matches = (re.fullmatch(r"(.+)_(?:filled|source|ask)(?:_\d+)?", name) for name in columns)
    return list(dict.fromkeys(match[1] for match in matches if match))


@dataclass(frozen=True)
class AddedColumns:
    """The columns that an earlier run added for one label column, by kind (``filled``, ...)."""

    label: str
    by_kind: dict[str, str]

    @classmethod
    def find(cls, frame: pl.DataFrame, label: str) -> "AddedColumns":
        """Recognize them by name and content together, so that a namesake is left alone.

        People move them, delete some, and type into others, and none of that may hide the rest.
        """

        def named(kind: str) -> list[str]:
            pattern = re.compile(rf"'?{re.escape(label)}_{kind}(_\d+)?", re.IGNORECASE)
            found = [name for name in frame.columns if pattern.fullmatch(name)]
            return sorted(found, key=len)  # beside a namesake, ours has the longer name

        # Keywords prove a column wherever it stands, and vouch for the others.
        by_kind = {
            kind: n
            for kind in ("source", "ask", "picked")
            for n in named(kind)
            if _speaks(frame[n], kind)
        }
        if named("filled") and (
            by_kind or any(_fits(frame[n], "confidence") for n in named("confidence"))
        ):
            by_kind["filled"] = named("filled")[-1]
        if (first := by_kind.get("filled") or by_kind.get("source")) is None:
            return cls(label, by_kind)
        appended = frame.columns[frame.get_column_index(first) :]
        predicted = cls(label, by_kind).keywords(frame, "source").eq_missing("predicted")

        def is_ours(name: str, kind: str) -> bool:
            filled = _words(frame[name]).is_not_null()
            in_place = name in appended or not filled.any() or filled.equals(predicted)
            return in_place and _fits(frame[name], kind)

        rest = {kind: n for kind in (*_WORDS, *_NUMBERS) for n in named(kind) if is_ours(n, kind)}
        classes = {name: name for name in named("p_.+") if is_ours(name, "p")}
        return cls(label, rest | by_kind | classes)

    @classmethod
    def find_all(cls, frame: pl.DataFrame) -> list["AddedColumns"]:
        """The added columns of every label column that has them."""
        everything = (cls.find(frame, label) for label in filled_labels(frame.columns))
        return [found for found in everything if found.by_kind]

    @classmethod
    def find_renamed(cls, frame: pl.DataFrame, label: str, known: Array) -> "AddedColumns":
        """Like `find`, but also if the label column had another name when they were added."""
        own = cls.find(frame, label)
        for found in [] if own.by_kind else cls.find_all(frame):
            given = found.keywords(frame, "source").eq_missing("given").to_numpy()
            if found.label not in frame.columns and known[given].all() and known.sum() < len(known):
                return found
        return own

    @property
    def names(self) -> list[str]:
        return list(self.by_kind.values())

    def keywords(self, frame: pl.DataFrame, kind: str) -> pl.Series:
        """One of the keyword columns, all null if the table lacks it."""
        if kind not in self.by_kind:
            return pl.repeat(None, len(frame), dtype=pl.String, eager=True)
        return _words(frame[self.by_kind[kind]])

    def picks(self, frame: pl.DataFrame) -> pl.Series:
        """How each row was chosen for labeling: as recorded before, or as it was last asked."""
        asked = self.keywords(frame, "ask").replace("recheck", None)
        asked = asked.set(self._typed_over(asked), "uncertain")  # the safe guess
        return self.keywords(frame, "picked").fill_null(asked)

    def show_clear_classes(self, frame: pl.DataFrame) -> bool:
        """Whether an earlier run took the labels for classes, and could tell several apart.

        Class codes can look like amounts in one round and not in the next. That their exact
        values can be predicted settles it.
        """
        if not {"filled", "confidence"} <= self.by_kind.keys():
            return False
        confidence = _numbers(frame[self.by_kind["confidence"]])
        guesses = frame[self.by_kind["filled"]].filter(confidence > 0.5).drop_nulls()
        counts = guesses.unique_counts().to_numpy()
        are_many_sure = len(guesses) > np.isfinite(confidence).sum() / 4
        return bool(are_many_sure and counts.max() < len(guesses) / 2)

    def edited(self, frame: pl.DataFrame, spellings: pl.Series) -> Array:
        """The rows without a label on which somebody typed over our guess or our question."""
        changed = self._typed_over(self.keywords(frame, "ask")).to_numpy()
        if "filled" in self.by_kind and len(frame):
            predicted = self.keywords(frame, "source").eq_missing("predicted").to_numpy()
            filled = as_text(frame[self.by_kind["filled"]])
            changed = changed | self._changed_guesses(
                frame, filled, predicted & filled.is_not_null().to_numpy()
            )
        return np.asarray(changed & spellings.is_null().to_numpy())

    def disputed(self, frame: pl.DataFrame, spellings: pl.Series) -> Array:
        """The given rows whose label and filled cell now differ. Either may be the correction."""
        differs = np.zeros(len(frame), dtype=bool)
        if "filled" in self.by_kind:
            given = self.keywords(frame, "source").eq_missing("given") & spellings.is_not_null()
            rows = np.flatnonzero(given.to_numpy())
            filled, labels = (
                as_text(frame[self.by_kind["filled"]]).gather(rows),
                spellings.gather(rows),
            )
            by_name = [_key(a) != _key(b) for a, b in zip(filled, labels, strict=True)]
            by_value = [
                (parse_numbers(labels, mark).to_numpy() != _numbers(filled)) for mark in ".,"
            ]
            differs[rows] = np.all([by_name, *by_value], axis=0) & filled.is_not_null().to_numpy()
        return differs

    def _typed_over(self, asked: pl.Series) -> pl.Series:
        return (~asked.is_in(_WORDS["ask"])).fill_null(False)

    def _changed_guesses(self, frame: pl.DataFrame, filled: pl.Series, predicted: Array) -> Array:
        """Where a spreadsheet has rounded the figures, they prove nothing."""
        if "confidence" in self.by_kind:
            millionths = np.round(_numbers(frame[self.by_kind["confidence"]]) * 1e6)
            if (millionths[predicted] % 10 > 0).any():
                return np.asarray(predicted & (millionths % _CHECK != _check_digits(filled)))
        elif {"low", "high"} <= self.by_kind.keys():
            low, high = (_numbers(frame[self.by_kind[kind]]) for kind in ("low", "high"))
            gaps = np.nan_to_num(np.abs(_numbers(filled) - (low + high) / 2), nan=np.inf)
            moved = predicted & (gaps > 0.005 * (high - low) + 1e-9)
            if moved.sum() <= predicted.sum() / 3:
                return np.asarray(moved)
        return np.zeros(len(frame), dtype=bool)


def _words(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.strip_chars().str.to_lowercase().replace("", None)


def _numbers(cells: pl.Series) -> Array:
    return parse_numbers(as_text(cells).str.replace(",", ".", literal=True)).to_numpy()


def _speaks(cells: pl.Series, kind: str) -> bool:
    """Whether most of the filled cells are this kind's keywords."""
    given = _words(cells).drop_nulls()
    return bool(given.is_in(_WORDS[kind]).sum() > 0.8 * len(given))


def _fits(cells: pl.Series, kind: str) -> bool:
    """Whether the cells could be this kind's. Anything may have been typed over a question."""
    given = _words(cells).drop_nulls()
    if kind in _WORDS:
        return kind == "ask" or given.is_empty() or _speaks(cells, kind)
    numbers = _numbers(given)
    return bool(
        (np.isfinite(numbers) if kind in ("low", "high") else np.abs(numbers - 0.5) <= 0.5).all()
    )


def _key(name: str | None) -> str:
    return class_key(name or "")


def _check_digits(names: Iterable[str | None]) -> Array:
    names = list(names)
    digits = {}
    for name in set(names):
        key = re.sub(r"^(-?\d+),000$", r"\1", _key(name))  # as the filled files' format has it
        digits[name] = zlib.crc32(key.encode()) % _CHECK
    return np.array([digits[name] for name in names], dtype=int)


def with_check_digits(confidence: Array, classes: Iterable[str], codes: Array) -> Array:
    """Confidences at six decimals, the last two of which are check digits for the filled class.

    The file is the only state, and this is how a later run sees that a guess was typed over.
    It moves a confidence by less than 0.0001.
    """
    millionths = np.round(confidence * 1e6)
    to_digits = (_check_digits(classes)[codes] - millionths) % _CHECK
    millionths += np.where(to_digits > _CHECK // 2, to_digits - _CHECK, to_digits)
    millionths[millionths <= 0] += _CHECK
    millionths[millionths >= 1e6] -= _CHECK
    return np.asarray(millionths / 1e6)
