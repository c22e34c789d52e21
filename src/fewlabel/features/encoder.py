"""The scikit-learn face of this package."""

from collections.abc import Mapping
from itertools import chain
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.core import Array, Data, Matrix
from fewlabel.errors import InputError, Notice
from fewlabel.features.columns import (
    CategoryColumn,
    Encoding,
    IgnoredColumn,
    NameColumn,
    TextColumn,
    VectorColumn,
)
from fewlabel.features.frame import as_frame, has_names, plain_name
from fewlabel.features.roles import IMAGE_PATHS, ColumnDetector
from fewlabel.features.scaling import Scaler
from fewlabel.messages import Message


def read_table(estimator: BaseEstimator, X: Data, *, reset: bool) -> pl.DataFrame:
    """``X`` as a frame. A dataframe is matched by name, anything else by position."""
    frame = as_frame(X)
    if frame.is_empty():
        raise InputError(Message("empty_table"))
    if reset:
        validate_data(
            estimator, frame if has_names(X) else np.empty((1, frame.width)), skip_check_array=True
        )
    elif not (has_names(X) and hasattr(estimator, "feature_names_in_")):
        if frame.width != estimator.n_features_in_:
            raise InputError(
                Message(
                    "feature_count",
                    found=frame.width,
                    estimator=type(estimator).__name__,
                    expected=estimator.n_features_in_,
                )
            )
        names = getattr(estimator, "feature_names_in_", [f"x{i}" for i in range(frame.width)])
        frame = frame.rename(dict(zip(frame.columns, names, strict=True)))
    return frame


def decide_encoding(
    frame: pl.DataFrame,
    roles: Mapping[str, str],
    decimal: str | None,
    day_first: bool | None,
    *,
    keeps_unique: bool = False,
) -> tuple[Encoding, list[Notice]]:
    """Decide every column's role and spelling, and say what was doubtful."""
    detector = ColumnDetector(decimal, day_first, keeps_unique)
    encoding = Encoding(detector.detect(frame, {plain_name(n): role for n, role in roles.items()}))
    if set(encoding.roles.values()) <= {"ignored", "sequence"}:
        for column in encoding.of_kind(IgnoredColumn):
            if column.reason == IMAGE_PATHS:
                raise InputError(Message("name_the_images", column=column.name))
        reasons = [
            Message("ignored_column", column=column.name, reason=column.reason)
            for column in encoding.of_kind(IgnoredColumn)
        ]
        raise InputError(Message("no_usable_column", n_rows=len(frame), reasons=reasons))
    return encoding, detector.notices


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn a raw table into numbers. It uses no labels.

    Numbers are compressed by ``arcsinh`` and standardized, and a missing one becomes the median.
    Categories are one-hot. A date gives its time, season, weekend and hour. Text becomes TF-IDF,
    and a column of many names also its beginnings and endings; either makes the result sparse.
    Lists of numbers are centered, and share one scale. Constant
    columns, IDs and row numbers are ignored. Numbers and dates may be text, as people type them.
    New rows reuse every decision.

    Parameters
    ----------
    roles : dict, default=None
        Column name to ``"number"``, ``"category"``, ``"date"``, ``"text"``, ``"vector"`` or
        ``"ignored"``, for the columns whose role should not be detected.
    decimal : {".", ","}, default=None
        The decimal mark of numbers given as text. None detects it.
    day_first : bool, default=None
        Whether 01/02/2026 is in February. None detects it.

    Attributes
    ----------
    columns_ : dict
        Each column's role.
    encoding_ : Encoding
        Every decision, with the reason for each ignored column.
    notices_ : list of Notice
        What was doubtful.

    Examples
    --------
    >>> table = pl.DataFrame({"price": ["$1,200.50", "$80", "?"], "shop": ["a", "b", "a"], "v": 1})
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.columns_
    {'price': 'number', 'shop': 'category', 'v': 'ignored'}
    >>> encoder.get_feature_names_out().tolist()
    ['price', 'price is missing', 'shop = a', 'shop = b']
    """

    def __init__(
        self,
        roles: Mapping[str, str] | None = None,
        *,
        decimal: str | None = None,
        day_first: bool | None = None,
    ) -> None:
        self.roles = roles
        self.decimal = decimal
        self.day_first = day_first

    def fit(self, X: Data, y: Data = None) -> Self:
        """Decide each column's role, spelling and scale."""
        frame = read_table(self, X, reset=True)
        self.encoding_, self.notices_ = decide_encoding(
            frame, self.roles or {}, self.decimal, self.day_first, keeps_unique=True
        )
        if image := self.encoding_.image:
            raise InputError(Message("images_need_auto", column=image.name))
        self.columns_ = self.encoding_.roles
        self.scaler_ = Scaler.fit(self.encoding_.parse(frame))
        return self

    def transform(self, X: Data) -> Matrix:
        """The rows as a dense array, or a sparse one if there is text."""
        check_is_fitted(self)
        parsed = self.encoding_.parse(read_table(self, X, reset=False))
        dense = np.hstack([self.scaler_(parsed), parsed.vectors])
        if not (parsed.spellings.shape[1] or parsed.words.shape[1]):
            return dense
        joined = sparse.hstack([sparse.csr_array(dense), parsed.spellings, parsed.words], "csr")
        return joined.toarray() if self._gives_frames() else joined

    def _gives_frames(self) -> bool:
        """Whether ``set_output`` or ``set_config`` asks for a frame, which cannot be sparse."""
        own = getattr(self, "_sklearn_output_config", {})
        return bool(own.get("transform", get_config()["transform_output"]) != "default")

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The name of each column of the result."""
        check_is_fitted(self)
        numbers = [name for column in self.encoding_.numeric for name in column.features]
        flags = [f"{numbers[position]} is missing" for position in self.scaler_.flagged]
        of_kind = self.encoding_.of_kind
        blocks = [
            *(column.features for column in of_kind(CategoryColumn)),
            *(column.features for column in of_kind(VectorColumn)),
            *(column.spelling_features for column in of_kind(NameColumn)),
            *(column.features for column in of_kind(TextColumn)),
        ]
        return np.array([*numbers, *flags, *chain.from_iterable(blocks)], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
