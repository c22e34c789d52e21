"""Cells that hold a list of numbers: as a list, or as the text of one."""

import numpy as np
import polars as pl

from fewlabel.core import Array

_LIST_OF_NUMBERS = r"^\s*\[\s*[-+.\d][-+.\deE,\s]*\]\s*$"
_LARGEST = 1e30


def number_lists(cells: pl.Series) -> pl.Series:
    """The cells as lists of floats, with null for every other cell.

    >>> number_lists(pl.Series(["[1, 2e-1]", "[3.  4.5]", "[a]"])).to_list()
    [[1.0, 0.2], [3.0, 4.5], None]
    """
    if isinstance(cells.dtype, pl.List | pl.Array) and cells.dtype.inner.is_numeric():
        return cells.cast(pl.List(pl.Float64))
    if cells.dtype != pl.String:
        return pl.Series(cells.name, dtype=pl.List(pl.Float64)).clear(len(cells))
    texts = cells.set(~cells.str.contains(_LIST_OF_NUMBERS).fill_null(False), None)
    return texts.str.extract_all(r"[-+.\deE]+").cast(pl.List(pl.Float64), strict=False)


def parse_vectors(cells: pl.Series, width: int) -> Array:
    """Shape (n_cells, width), all NaN where a cell is not so many finite numbers."""
    lists = number_lists(cells)
    fits = lists.list.len().eq_missing(width).to_numpy()
    vectors = np.full((len(cells), width), np.nan)
    if fits.any():
        vectors[fits] = lists.filter(fits).explode().to_numpy().reshape(-1, width)
    vectors[~(np.abs(vectors) < _LARGEST).all(axis=1)] = np.nan
    return vectors
