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
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.class_names import class_key, plain_spelling

_MOST_DECIMALS = 15
# Digits that one rounded cell keeps, as in 12 for 12.3 and 7.07E+04. With fewer, it was typed.
_FEWEST_DIGITS, _FEWEST_IN_EXPONENT_FORM = 2, 3
_NEARLY_ALL = 0.9
_ROUNDED_TWICE = 0.56  # how far, in units of the last place, a number can then be off
_CHECK_MODULUS = 97
_FEWEST_RENAMED = 10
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
    differing = (rows & typed.ne(ours)).fill_null(False).arg_true().to_numpy()
    if not differing.size:
        return equal
    pairs = zip(typed.gather(differing), ours.gather(differing), strict=True)
    alike = np.array([class_key(first) == class_key(second) for first, second in pairs])
    if added.hold_numbers:
        our_numbers = as_numbers(ours)
        typed_numbers = _read_like(typed, our_numbers)
        alike |= _is_rounding(typed_numbers, our_numbers, differing)
        alike |= _is_rounding(our_numbers, typed_numbers, differing)
    return equal.scatter(differing, alike)


def _read_like(typed: pl.Series, ours: Array) -> Array:
    """Typed numbers, under the decimal mark that brings more of them near ours."""
    readings = [parse_numbers(typed, mark).to_numpy() for mark in ".,"]
    n_near = [np.isclose(reading, ours, rtol=0.5, atol=1).sum() for reading in readings]
    return readings[int(np.argmax(n_near))]


def _is_rounding(rounded: Array, exact: Array, rows: Array) -> Array:
    """On which ``rows`` a number is the exact one rounded: alone, or with its whole column."""
    column = rounded[np.isfinite(rounded) & np.isfinite(exact)]
    rounded, exact = rounded[rows], exact[rows]
    gap, found = np.abs(rounded - exact), np.zeros(len(rows), dtype=bool)
    for decimals in range(-_MOST_DECIMALS, _MOST_DECIMALS):
        unit = 10.0**-decimals
        n_digits = _FEWEST_DIGITS if decimals >= 0 else _FEWEST_IN_EXPONENT_FORM
        is_plausible = np.abs(exact) >= unit * 10 ** (n_digits - 1)
        if decimals >= 0 and _has_at_most(column, decimals).sum() >= _NEARLY_ALL * len(column):
            is_plausible[:] = True
        found |= is_plausible & _has_at_most(rounded, decimals) & (gap <= _ROUNDED_TWICE * unit)
    return found


def _has_at_most(numbers: Array, decimals: int) -> Array:
    return np.asarray(np.isclose(numbers, np.round(numbers, decimals), rtol=1e-12, atol=0))


def find_corrections(
    frame: pl.DataFrame, added: AddedColumns, label: str, rule: BlankRule
) -> Array:
    """The rows without a label whose ``filled`` cell somebody has typed over."""
    if "filled" not in added.by_kind:
        return np.zeros(len(frame), dtype=bool)
    labels, filled = (rule.spellings(frame[name]) for name in (label, added.by_kind["filled"]))
    guesses = earlier_guesses(frame, added)
    # Where a label was withdrawn, the filled cell still holds it, and is no correction.
    was_labeled = added.keywords(frame, "source").eq_missing("given")
    if "source" not in added.by_kind:
        was_labeled = added.keywords(frame, "picked").is_not_null()
    predicted = labels.is_null() & filled.is_not_null() & guesses.is_not_null() & ~was_labeled
    if "guess" in added.by_kind:
        changed = predicted & ~are_equal(filled, guesses, added, predicted)
    else:
        changed = pl.Series(_changed_in_first_format(frame, added, filled, predicted.to_numpy()))
    if not changed.any():
        return changed.to_numpy()

    # A class that was renamed in the labels and the filled cells alike was not corrected.
    names = labels.drop_nulls().unique().to_list()
    old_name_is_gone = ~pl.col("guess").is_in(names) | (pl.col("guess") == pl.col("filled"))
    n_changed = pl.col("changed").sum().over("guess", "filled")
    is_whole_class = n_changed == pl.col("predicted").sum().over("guess")
    is_renamed = pl.col("filled").is_in(names) & old_name_is_gone & is_whole_class
    cells = pl.DataFrame(
        {"guess": guesses, "filled": filled, "predicted": predicted, "changed": changed}
    )
    renamed = cells.select(is_renamed & (n_changed >= _FEWEST_RENAMED)).to_series()
    return (changed & ~renamed.fill_null(False)).to_numpy()


def can_see_corrections(frame: pl.DataFrame, added: AddedColumns) -> bool:
    """False where the filled classes have nothing left to be checked against."""
    if "guess" in added.by_kind or not {"filled", "confidence"} <= added.by_kind.keys():
        return True
    millionths = _millionths(frame, added)
    return bool(np.isnan(millionths).all() or (millionths % 10 > 0).any())


def _millionths(frame: pl.DataFrame, added: AddedColumns) -> Array:
    return np.round(as_numbers(frame[added.by_kind["confidence"]]) * 1e6)


def _changed_in_first_format(
    frame: pl.DataFrame, added: AddedColumns, filled: pl.Series, predicted: Array
) -> Array:
    """Files of the first release have no column of guesses.

    There the last two of a confidence's six decimals are check digits for the class, and a number
    is the middle of its interval. Where a spreadsheet has rounded the figures, they prove nothing.
    """
    if "confidence" in added.by_kind:
        if can_see_corrections(frame, added):
            millionths = _millionths(frame, added)
            digits = {name: _check_digits(name) for name in filled.drop_nulls().unique()}
            expected = filled.replace_strict(digits, default=None, return_dtype=pl.Float64)
            is_checked = predicted & np.isfinite(millionths)
            return np.asarray(is_checked & (millionths % _CHECK_MODULUS != expected.to_numpy()))
    elif {"low", "high"} <= added.by_kind.keys():
        low, high = (as_numbers(frame[added.by_kind[kind]]) for kind in ("low", "high"))
        numbers, middles = as_numbers(filled), (low + high) / 2
        moved = np.abs(numbers - middles) > 0.005 * (high - low) + 1e-9
        moved &= predicted & ~_is_rounding(numbers, middles, np.arange(len(frame)))
        if moved.sum() <= _MASS_SHARE * predicted.sum():
            return np.asarray(moved)
    return np.zeros(len(frame), dtype=bool)


def _check_digits(name: str) -> int:
    key = re.sub(r"^(-?\d+),000$", r"\1", plain_spelling(name))
    return zlib.crc32(key.encode()) % _CHECK_MODULUS


def with_corrections(
    frame: pl.DataFrame, added: AddedColumns, label: str, rows: Array
) -> pl.DataFrame:
    """The table with the ``filled`` cells of the rows under a mask moved into the label column."""
    if not rows.any():
        return frame
    labels, typed = in_one_type(
        frame[label], frame[added.by_kind["filled"]].set(pl.Series(~rows), None)
    )
    return frame.with_columns(typed.zip_with(pl.Series(rows), labels).alias(label))


def in_one_type(labels: pl.Series, typed: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A label column and cells that go into it, in the column's type where that holds them."""
    if isinstance(labels.dtype, pl.List):  # of one label or none
        cells = typed.cast(labels.dtype.inner, strict=False).reshape((-1, 1)).arr.to_list()
        return labels, cells.list.drop_nulls()
    if not labels.count():
        return typed.clear(len(labels)).alias(labels.name), typed
    if labels.dtype == pl.Boolean:
        truths = {"true": True, "false": False}
        fitted = (
            as_text(typed)
            .str.to_lowercase()
            .replace_strict(truths, default=None, return_dtype=pl.Boolean)
        )
    else:
        fitted = as_text(typed).cast(labels.dtype, strict=False)
    if as_text(fitted).str.to_lowercase().equals(as_text(typed).str.to_lowercase()):
        return labels, fitted
    if labels.dtype.is_numeric() and typed.dtype.is_numeric():
        return labels.cast(pl.Float64), typed.cast(pl.Float64)
    return as_text(labels), as_text(typed)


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
    is_kept = ~pl.col("is_changed") & ~pl.col("was_given") & (pl.col("guess") == pl.col("filled"))
    kept_guesses = cells.filter(is_kept)["guess"]
    sampled_share = min(len(kept_guesses) / n_blanks, 1) if n_blanks else 1
    changes = cells.filter("is_changed").group_by("guess", "filled", maintain_order=True).len()
    for old, new, n_rows in changes.filter(pl.col("len") > 1).iter_rows():
        n_kept = (kept_guesses == old).sum()
        n_sampled = n_rows * sampled_share  # as many as the sample would have held
        most_of_a_class = n_sampled >= max(_FEWEST_RENAMED, _NEARLY_ALL * (n_sampled + n_kept))
        given_rows_too = old != new and len(cells.filter("was_given", label=old, filled=new)) > 0
        if most_of_a_class or (given_rows_too and not n_kept):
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
