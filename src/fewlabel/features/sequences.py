"""How the rows of a table lie in sequences."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.columns import group_codes


@dataclass(frozen=True)
class Sequences:
    """The rows that share a value, in the table's order. They need not lie next to each other.

    Attributes
    ----------
    order : the rows, one sequence after another
    lengths : the number of rows in each sequence

    Examples
    --------
    >>> sequences = Sequences.of(pl.Series(["a", "b", "a", "a"]))
    >>> sequences.order.tolist(), sequences.lengths.tolist(), sequences.beside(1).tolist()
    ([0, 2, 3, 1], [3, 1], [2, -1, 3, -1])
    """

    order: Array
    lengths: Array

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        codes = group_codes(cells)
        return cls(np.argsort(codes, kind="stable"), np.unique(codes, return_counts=True)[1])

    @cached_property
    def places(self) -> Array:
        """Where each row is in ``order``."""
        return np.argsort(self.order)

    @cached_property
    def ids(self) -> Array:
        """The number of each row's sequence."""
        return np.asarray(np.repeat(np.arange(len(self.lengths)), self.lengths)[self.places])

    def window(self, radius: int) -> tuple[Array, Array]:
        """For each row, the slice of ``order`` that is its sequence within so many steps of it."""
        ends = np.cumsum(self.lengths)[self.ids]
        starts = ends - self.lengths[self.ids]
        return np.maximum(self.places - radius, starts), np.minimum(self.places + radius + 1, ends)

    def beside(self, offset: int) -> Array:
        """For each row, the one so many steps later in its sequence, or -1 if there is none."""
        starts, ends = self.window(abs(offset))
        wanted = self.places + offset
        is_inside = (starts <= wanted) & (wanted < ends)
        return np.where(is_inside, self.order.take(wanted, mode="clip"), -1)
