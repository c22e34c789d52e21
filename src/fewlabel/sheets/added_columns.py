"""The columns that we add to a table: naming them, and knowing them again."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.labels.record import STRATEGIES
from fewlabel.labels.resolution import PICKED_WORDS

_WORDS = {
    "source": {"given", "predicted"},
    "ask": {*STRATEGIES, "recheck"},
    "picked": set(PICKED_WORDS),
    "review": {"yes"},
    "novel": {"yes"},
}
_MOSTLY = 0.8
_MOST_COHORTS = 10_000
_NUMBERS = ("confidence", "low", "high", "cohort", "worth")

ANYWHERE = ("cohort", "worth")
"""These are ours wherever they were moved. So beside a namesake, ours is always written too."""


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
        for name in named("ask")[-1:]:  # questions are often cleared once they are answered
            if "ask" not in by_kind and not _words(frame[name]).count():
                by_kind["ask"] = name
        if named("filled") and (
            by_kind or any(_fits(frame[n], "confidence") for n in named("confidence"))
        ):
            by_kind["filled"] = named("filled")[-1]
        if (first := by_kind.get("filled") or by_kind.get("source")) is None:
            if "picked" in by_kind and named("guess"):
                by_kind["guess"] = named("guess")[-1]
            for name in named("cohort") if "ask" in by_kind else ():
                is_appended = frame.get_column_index(name) > frame.get_column_index(by_kind["ask"])
                if is_appended and _fits(frame[name], "cohort"):
                    by_kind["cohort"] = name
            return cls(label, by_kind)
        appended = frame.columns[frame.get_column_index(first) :]
        predicted = cls(label, by_kind).keywords(frame, "source").eq_missing("predicted")

        def is_ours(name: str, kind: str) -> bool:
            filled = _words(frame[name]).is_not_null()
            in_place = name in appended or not filled.any() or filled.equals(predicted)
            return (in_place or kind in ANYWHERE) and _fits(frame[name], kind)

        rest = {kind: n for kind in (*_WORDS, *_NUMBERS) for n in named(kind) if is_ours(n, kind)}
        guessed = cls(label, rest | by_kind).were_predicted(frame)
        for name in named("guess"):
            has_guess = _words(frame[name]).is_not_null()
            was_moved = guessed.any() and has_guess.filter(guessed).all() and not has_guess.all()
            if name in appended or was_moved:
                rest["guess"] = name
        # People may keep notes under that name, but not on just those rows.
        for name in named("why"):
            has_text = _words(frame[name]).is_not_null()
            on_guessed = has_text.filter(guessed).sum()
            if on_guessed == has_text.sum() >= _MOSTLY * int(guessed.sum()) and name in appended:
                rest["why"] = name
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

    @property
    def task(self) -> str | None:
        """That of the earlier run, as far as the columns that are left can tell."""
        if "confidence" in self.by_kind:
            return "classification"
        return "regression" if {"low", "high"} & self.by_kind.keys() else None

    def on_record(self, frame: pl.DataFrame) -> Array:
        """The rows that were asked, or whose origin is recorded."""
        is_asked = self.keywords(frame, "ask").is_in(list(STRATEGIES)).fill_null(False)
        return (is_asked | self.keywords(frame, "picked").is_not_null()).to_numpy()

    @property
    def hold_numbers(self) -> bool:
        """Whether the predictions are numbers, as far as the columns that are left can tell."""
        return "confidence" not in self.by_kind

    def keywords(self, frame: pl.DataFrame, kind: str) -> pl.Series:
        """One of the keyword columns, all null if the table lacks it."""
        return self.texts(frame, kind).str.to_lowercase()

    def texts(self, frame: pl.DataFrame, kind: str) -> pl.Series:
        """One of the columns as trimmed text, all null if the table lacks it."""
        if kind not in self.by_kind:
            return pl.repeat(None, len(frame), dtype=pl.String, eager=True)
        return as_text(frame[self.by_kind[kind]]).str.strip_chars().replace("", None)

    def were_predicted(self, frame: pl.DataFrame) -> pl.Series:
        """The rows that the earlier run predicted, by their source or else by their figures."""
        if "source" in self.by_kind:
            return self.keywords(frame, "source").eq_missing("predicted")
        return (
            self.texts(frame, "confidence").is_not_null() | self.texts(frame, "low").is_not_null()
        )

    def typed_over_questions(self, frame: pl.DataFrame) -> pl.Series:
        """The rows on which the column of questions holds a word that is not ours."""
        return (~self.keywords(frame, "ask").is_in(_WORDS["ask"])).fill_null(False)


def _words(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.strip_chars().str.to_lowercase().replace("", None)


def as_numbers(cells: pl.Series) -> Array:
    """Numbers that we wrote, with either decimal mark; NaN for any other cell."""
    return parse_numbers(as_text(cells).str.replace(",", ".", literal=True)).to_numpy()


def as_cohorts(cells: pl.Series) -> Array:
    """The numbers of cohorts; NaN for any other cell."""
    numbers = as_numbers(cells)
    return np.where(np.isin(numbers, range(1, _MOST_COHORTS)), numbers, np.nan)


def _speaks(cells: pl.Series, kind: str) -> bool:
    """Whether most of the filled cells are this kind's keywords."""
    given = _words(cells).drop_nulls()
    return bool(given.is_in(_WORDS[kind]).sum() > _MOSTLY * len(given))


def _fits(cells: pl.Series, kind: str) -> bool:
    """Whether the cells could be this kind's. Anything may have been typed over a question."""
    given = _words(cells).drop_nulls()
    if kind in _WORDS:
        return kind == "ask" or given.is_empty() or _speaks(cells, kind)
    numbers = as_numbers(given)
    if kind in ("low", "high"):
        return bool(np.isfinite(numbers).all())
    if kind == "cohort":
        return bool(np.isfinite(as_cohorts(given)).sum() >= _MOSTLY * len(given))
    return bool(((numbers >= 0) & (numbers <= 1)).all())
