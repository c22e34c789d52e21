"""What we guessed in an earlier run, and what the user has typed over it."""

import re
import zlib

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.messages import Message
from fewlabel.sheets.added_columns import AddedColumns, as_numbers
from fewlabel.sheets.label_column import BlankRule, class_key

_MOST_DECIMALS = 15
_FEWEST_DIGITS = 3  # that are left when a spreadsheet rounds a whole number, as in 7.07E+04
_CHECK_MODULUS = 97
_FEWEST_RENAMED, _RENAMED_SHARE = 10, 0.9
_FEWEST_IN_MASS, _MASS_SHARE = 20, 1 / 3


def earlier_guesses(frame: pl.DataFrame, added: AddedColumns) -> pl.Series:
    """The guess on each row, as text: in its own column, or else a predicted ``filled`` cell."""
    if "guess" in added.by_kind:
        return added.texts(frame, "guess")
    was_predicted = added.keywords(frame, "source").eq_missing("predicted")
    return added.texts(frame, "filled").set(~was_predicted, None)


def are_equal(typed: pl.Series, ours: pl.Series, added: AddedColumns, rows: pl.Series) -> pl.Series:
    """On which ``rows`` two cells name one class, or one is the other's number rounded."""
    equal = (rows & typed.eq(ours)).fill_null(False)
    differing = (rows & typed.ne(ours)).fill_null(False).arg_true()
    typed, ours = typed.gather(differing), ours.gather(differing)
    alike = np.array([class_key(a) == class_key(b) for a, b in zip(typed, ours, strict=True)], bool)
    if added.hold_numbers:
        for mark in ".,":
            first, second = parse_numbers(typed, mark).to_numpy(), as_numbers(ours)
            alike |= _is_rounding(first, second) | _is_rounding(second, first)
    return equal.scatter(differing, alike) if len(differing) else equal


def _is_rounding(rounded: Array, exact: Array) -> Array:
    found = np.zeros(len(exact), dtype=bool)
    for decimals in range(-_MOST_DECIMALS, _MOST_DECIMALS):
        unit = 10.0**-decimals
        keeps_digits = (decimals >= 0) | (np.abs(exact) >= unit * 10 ** (_FEWEST_DIGITS - 1))
        is_multiple = np.isclose(rounded, np.round(rounded, decimals), rtol=1e-12, atol=0)
        found |= keeps_digits & is_multiple & (np.abs(rounded - exact) <= 0.5000001 * unit)
    return found


def find_corrections(
    frame: pl.DataFrame, added: AddedColumns, label: str, rule: BlankRule
) -> Array:
    """The rows without a label whose ``filled`` cell somebody has typed over."""
    if "filled" not in added.by_kind:
        return np.zeros(len(frame), dtype=bool)
    filled = rule.spellings(frame[added.by_kind["filled"]])
    guesses = earlier_guesses(frame, added)
    candidates = (
        rule.spellings(frame[label]).is_null() & filled.is_not_null() & guesses.is_not_null()
    )
    if "guess" not in added.by_kind:
        return _changed_in_first_format(frame, added, filled, candidates.to_numpy())
    return (candidates & ~are_equal(filled, guesses, added, candidates)).to_numpy()


def _changed_in_first_format(
    frame: pl.DataFrame, added: AddedColumns, filled: pl.Series, predicted: Array
) -> Array:
    """Files of the first release have no column of guesses.

    There the last two of a confidence's six decimals are check digits for the class, and a number
    is the middle of its interval. Where a spreadsheet has rounded the figures, they prove nothing.
    """
    if "confidence" in added.by_kind:
        millionths = np.round(as_numbers(frame[added.by_kind["confidence"]]) * 1e6)
        if (millionths[predicted] % 10 > 0).any():
            digits = {name: _check_digits(name) for name in filled.drop_nulls().unique()}
            expected = filled.replace_strict(digits, default=None, return_dtype=pl.Float64)
            is_checked = predicted & np.isfinite(millionths)
            return np.asarray(is_checked & (millionths % _CHECK_MODULUS != expected.to_numpy()))
    elif {"low", "high"} <= added.by_kind.keys():
        low, high = (as_numbers(frame[added.by_kind[kind]]) for kind in ("low", "high"))
        numbers, middles = as_numbers(filled), (low + high) / 2
        moved = np.abs(numbers - middles) > 0.005 * (high - low) + 1e-9
        moved &= predicted & ~_is_rounding(numbers, middles)
        if moved.sum() <= _MASS_SHARE * predicted.sum():
            return np.asarray(moved)
    return np.zeros(len(frame), dtype=bool)


def _check_digits(name: str) -> int:
    key = re.sub(r"^(-?\d+),000$", r"\1", class_key(name))
    return zlib.crc32(key.encode()) % _CHECK_MODULUS


def with_corrections(
    frame: pl.DataFrame, added: AddedColumns, label: str, rows: Array
) -> pl.DataFrame:
    """The table with the ``filled`` cells of the rows under a mask moved into the label column."""
    if not rows.any():
        return frame
    labels, typed = frame[label], frame[added.by_kind["filled"]].filter(rows)
    if labels.dtype != typed.dtype:
        fitted = typed.cast(labels.dtype, strict=False)
        if labels.dtype.is_numeric() and as_text(fitted).equals(as_text(typed)):
            typed = fitted
        elif labels.dtype.is_numeric() and typed.dtype.is_numeric():
            labels = labels.cast(pl.Float64)
        else:
            labels, typed = as_text(labels), as_text(typed)
    return frame.with_columns(labels.clone().scatter(np.flatnonzero(rows), typed))


def refuse_mass_change(
    frame: pl.DataFrame, added: AddedColumns, label: str, is_correction: Array, n_blanks: int
) -> None:
    """Stop where ``filled`` was changed wholesale, since nobody has looked at those rows.

    ``frame`` holds every labeled or corrected row, and a sample of the ``n_blanks`` others.
    """
    n_changed = int(is_correction.sum())
    if not n_changed:
        return
    column = added.by_kind["filled"]
    cells = pl.DataFrame(
        {
            "guess": earlier_guesses(frame, added),
            "filled": added.texts(frame, "filled"),
            "label": as_text(frame[label]),
            "is_changed": is_correction,
            "was_given": added.keywords(frame, "source").eq_missing("given"),
        }
    )
    unchanged = cells.filter(
        ~pl.col("is_changed"), ~pl.col("was_given"), pl.col("guess") == pl.col("filled")
    )
    sampled_share = min(len(unchanged) / max(n_blanks, 1), 1) if n_blanks else 1
    changes = cells.filter("is_changed").group_by("guess", "filled", maintain_order=True).len()
    for old, new, n_rows in changes.filter(pl.col("len") > 1).iter_rows():
        n_left = (unchanged["guess"] == old).sum()
        n_visible = n_rows * sampled_share
        is_whole_class = n_visible >= max(_FEWEST_RENAMED, _RENAMED_SHARE * (n_visible + n_left))
        renamed_labels = cells.filter("was_given", label=old, filled=new)
        if is_whole_class or (old != new and not n_left and len(renamed_labels)):
            raise InputError(
                Message("class_renamed", column=column, n_rows=n_rows, name=new, label=label)
            )
    if n_changed >= max(_FEWEST_IN_MASS, _MASS_SHARE * (n_changed + n_blanks)):
        raise InputError(Message("mass_change", column=column, n_rows=n_changed, label=label))


def find_disputes(frame: pl.DataFrame, added: AddedColumns, labels: pl.Series) -> Array:
    """The given rows whose label and ``filled`` cell now differ. Either may be the correction."""
    filled = added.texts(frame, "filled")
    was_given = added.keywords(frame, "source").eq_missing("given")
    rows = was_given & labels.is_not_null() & filled.is_not_null()
    return (rows & ~are_equal(labels, filled, added, rows)).to_numpy()
