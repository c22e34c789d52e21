"""The one definition of a blank label."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np

from fewlabel.core.rows import Array, Data
from fewlabel.errors import InputError
from fewlabel.messages import Message

_LARGEST_TARGET = 1e30  # so that the variance of squared errors cannot overflow
MAX_CLASSES = 1_000
"""The most classes or clusters that a command takes."""


@dataclass(frozen=True)
class Labels:
    """A classification target whose blanks have been found.

    Attributes
    ----------
    classes : array of shape (n_classes,)
        The sorted distinct labels. A blank is never among them.
    codes : array of shape (n_rows,)
        Each row's position in ``classes``, or -1 for a blank.
    """

    classes: Array
    codes: Array

    @property
    def known(self) -> Array:
        """Which rows have a label."""
        return self.codes >= 0

    @property
    def counts(self) -> Array:
        """The number of labels of each class."""
        return np.bincount(self.codes[self.known], minlength=len(self.classes))

    def one_hot(self) -> Array:
        """An (n_rows, n_classes) indicator matrix, all zero on blank rows."""
        indicators = np.zeros((len(self.codes), len(self.classes)))
        given = np.flatnonzero(self.known)
        indicators[given, self.codes[given]] = 1
        return indicators

    def settled(self) -> Array:
        """The labels with NaN for every blank, so that nobody has to decide about -1 again."""
        values = self.classes.astype(float if self.classes.dtype.kind == "f" else object)
        return np.where(self.known, values[self.codes], np.nan)


def as_vector(y: Data) -> Array:
    """``y`` as a 1-D array in which no blank has been turned into a string."""
    if y is None:
        raise InputError(Message("y_is_none"))
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and (series.null_count() or not series.dtype.is_numeric()):
        y = series.to_list()  # to_numpy would turn nullable integers into floats
    vector = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if vector.dtype.kind == "c":
        raise InputError(Message("complex_target"))
    if vector.ndim == 1:
        return vector
    from sklearn.utils.validation import column_or_1d

    return np.asarray(column_or_1d(vector, warn=True))


def has_one_output(y: Data) -> bool:
    """Whether ``y`` is given, and is one label a row, so that it could have blanks."""
    shape = y.shape if hasattr(y, "shape") else np.asarray(y, dtype=object).shape
    return len(shape) == 1 or tuple(shape[1:]) == (1,)


def is_missing(y: Array) -> Array:
    """Which entries are None, NaN, NA or a string of nothing but white space."""
    if y.dtype.kind == "f":
        return np.asarray(np.isnan(y))
    if y.dtype.kind in "OUT":
        return np.fromiter(map(_is_missing, y), dtype=bool, count=len(y))
    return np.zeros(len(y), dtype=bool)


def _is_missing(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    # NaN differs from itself, and pandas' NA answers NA to any comparison.
    return value is None or (value == value) not in _TRUE


_TRUE = {True}


def _equals(y: Array, missing: Array, marker: object) -> Array:
    """Where ``y`` is ``marker``, or its spelling: NumPy turns ``["a", -1]`` into strings."""
    present = y[~missing]
    found = np.zeros(len(y), dtype=bool)
    found[~missing] = present == marker
    if y.dtype.kind in "OUT":
        found[~missing] |= present == str(marker)
    return found


def is_auto(missing_label: object) -> bool:
    """Whether ``missing_label`` is the default, which leaves it to the target to say."""
    return isinstance(missing_label, str) and missing_label == "auto"


def find_blanks(y: Array, missing_label: object = "auto", classes: Array | None = None) -> Array:
    """Which entries of a classification target are blank.

    Missing values always are. Where there are none, ``"auto"`` takes -1 for blank, unless the
    target is exactly -1 and 1. Once ``classes`` are known, they alone say whether -1 is a class.
    """
    missing = is_missing(y)
    if missing_label is None:
        return missing
    if not is_auto(missing_label):
        return np.asarray(missing | _equals(y, missing, missing_label))
    minus_one = _equals(y, missing, -1)
    if classes is not None:
        is_class = _equals(classes, is_missing(classes), -1).any()
    else:
        one = _equals(y, missing, 1)
        is_class = missing.any() or (one.any() and (one | minus_one).all())
    return missing if is_class else np.asarray(missing | minus_one)


def read_labels(y: Data, missing_label: object = "auto") -> Labels:
    """Find the blanks and the classes of a classification target.

    >>> read_labels(["ham", -1, "spam"]).codes.tolist()
    [0, -1, 1]
    >>> read_labels([-1, 1, 1]).classes.tolist()
    [-1, 1]
    """
    y = as_vector(y)
    known = ~find_blanks(y, missing_label)
    given = y[known]
    if given.dtype == object:
        if len({isinstance(value, str) for value in given}) > 1:
            raise InputError(Message("mixed_labels"))
        given = np.array(given.tolist())
    if given.dtype.kind == "f" and not (np.isfinite(given).all() and (given % 1 == 0).all()):
        raise InputError(Message("continuous_labels"))
    codes = np.full(len(y), -1)
    classes, codes[known] = np.unique(given, return_inverse=True)
    return Labels(classes, codes)


def read_labels_among(y: Data, classes: Array, missing_label: object = "auto") -> Labels:
    """Read a target whose classes are already known, and keep their order."""
    y = as_vector(y)
    known = ~find_blanks(y, missing_label, classes)
    positions = {label: code for code, label in enumerate(classes.tolist())}
    given = y[known].tolist()
    if strangers := set(given) - set(positions):
        raise InputError(Message("unknown_labels", labels=list(strangers)))
    codes = np.full(len(y), -1)
    codes[known] = [positions[label] for label in given]
    return Labels(classes, codes)


def require_two_classes(labels: Labels) -> None:
    """Refuse a target that leaves nothing to choose between."""
    if len(labels.classes) == 0:
        raise InputError(Message("no_class_labels"))
    if len(labels.classes) == 1:
        raise InputError(Message("only_one_class", classes=list(labels.classes)))


def read_numbers(y: Data, missing_label: object = "auto") -> Array:
    """A numeric target as floats, with NaN for its blanks. Here -1 is a number."""
    y = as_vector(y)
    known = ~find_blanks(y, None if is_auto(missing_label) else missing_label)
    numbers = np.full(len(y), np.nan)
    try:
        numbers[known] = y[known].astype(float)
    except ValueError as error:
        raise InputError(Message("target_not_numeric", cause=error)) from error
    if np.isinf(numbers).any():
        raise InputError(Message("infinite_target"))
    if (too_large := np.abs(numbers) > _LARGEST_TARGET).any():
        raise InputError(Message("huge_target", value=numbers[too_large][0], most=_LARGEST_TARGET))
    return numbers


def read_targets(y: Data, missing_label: object = "auto") -> Array:
    """`read_numbers`, for a target that must have some."""
    targets = read_numbers(y, missing_label)
    if np.isnan(targets).all():
        raise InputError(Message("no_values"))
    return targets
