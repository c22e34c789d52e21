"""Putting numbers and categories on comparable scales."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.columns import Parsed

Scaling: TypeAlias = Literal["arcsinh", "standard", "common"]

_OFTEN_MISSING = 0.02
_HUGE = 1e100  # squares of larger numbers would overflow


@dataclass(frozen=True)
class Scaler:
    """Turns parsed cells into one dense matrix: numbers, flags for missing ones, categories.

    A number becomes ``(f((x - median) / spread) - shift) / scale``, and a missing one counts as
    the median. With ``arcsinh``, ``f`` is that function: linear near the median and logarithmic
    far from it, so that one huge amount of money does not flatten all the others.
    """

    median: Array
    spread: Array
    arcsinh: bool
    shift: Array
    scale: Array
    flagged: Array

    @classmethod
    def fit(cls, parsed: Parsed, kind: Scaling = "arcsinh") -> Self:
        """``"common"`` divides all columns by one scale, which suits pixels and spectra."""
        numbers = np.clip(parsed.numbers, -_HUGE, _HUGE)
        missing = np.isnan(numbers)
        by_column = pl.DataFrame(numbers, orient="row", nan_to_null=True)
        median = np.nan_to_num(by_column.median().to_numpy().ravel())
        centered = np.where(missing, 0, numbers - median)
        spread = _or_one(np.abs(centered).mean(axis=0))
        values = np.arcsinh(centered / spread) if kind == "arcsinh" else centered / spread
        scale = _or_one(values.std(axis=0))
        if kind == "common":
            scale = _or_one(np.sqrt(centered.var(axis=0).mean())) / spread
        flagged = np.flatnonzero(missing.mean(axis=0) >= _OFTEN_MISSING)
        return cls(median, spread, kind == "arcsinh", values.mean(axis=0), scale, flagged)

    def __call__(self, parsed: Parsed) -> Array:
        flags = np.isnan(parsed.numbers[:, self.flagged])
        return np.hstack([self.numbers(parsed), flags, parsed.indicators], dtype=float)

    def numbers(self, parsed: Parsed) -> Array:
        """The scaled numbers alone."""
        centered = np.clip(parsed.numbers, -_HUGE, _HUGE) - self.median
        values = np.where(np.isnan(parsed.numbers), 0, centered) / self.spread
        values = np.arcsinh(values) if self.arcsinh else np.clip(values, -1e9, 1e9)
        # Rounding makes 12.5% and 0.125, which differ in the last bit, the same number.
        return ((values - self.shift) / self.scale).astype(np.float32).astype(float)


def shares_a_scale(parsed: Parsed) -> bool:
    """Whether the columns look like measurements of one kind, whose spreads are comparable."""
    if parsed.indicators.shape[1] or parsed.numbers.shape[1] < 2 or np.isnan(parsed.numbers).any():
        return False
    spreads = np.clip(parsed.numbers, -_HUGE, _HUGE).std(axis=0)
    return bool(spreads.max() <= 10 * np.quantile(spreads, 0.5, method="lower"))


def _or_one(scale: Array) -> Array:
    return np.where(scale > 0, scale, 1.0)
