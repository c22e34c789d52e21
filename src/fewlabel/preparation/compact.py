"""A view of many categories, which is nearly all zeros and too large to hold as an array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from scipy import sparse

from fewlabel.core import Array, Matrix
from fewlabel.model.steps import batch_slices


@dataclass(frozen=True)
class CompactView:
    """A matrix that is stored sparse, and gives any of its rows as an array."""

    matrix: sparse.csr_array

    @classmethod
    def from_batches(cls, rows_at: Callable[[slice], Array], n_rows: int, width: int) -> Self:
        batches = [sparse.csr_array(rows_at(rows)) for rows in batch_slices(n_rows, width)]
        return cls(sparse.vstack(batches, format="csr"))

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape  # type: ignore[no-any-return]

    def __getitem__(self, rows: Array | slice) -> Array:
        return self.matrix[rows].toarray()  # type: ignore[no-any-return]


def as_stored(view: Matrix) -> Matrix:
    """The whole view as a matrix, for a reader that takes sparse ones too."""
    return view.matrix if isinstance(view, CompactView) else view
