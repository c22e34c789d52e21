"""Rows that are identical in every used column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.core.rows import fingerprints
from fewlabel.features import Parsed


@dataclass(frozen=True)
class Duplicates:
    """The distinct rows of a table, numbered in the order in which they first appear.

    Attributes
    ----------
    ids : array of shape (n_rows,), the number that identical rows share
    first_rows : array of shape (n_distinct,), the position of the first row with each number
    """

    ids: Array
    first_rows: Array

    @classmethod
    def of(cls, parsed: Parsed, *embedded: Array) -> Self:
        blocks = parsed.spellings, parsed.words, parsed.vectors, *embedded
        sums = [fingerprints(block) for block in blocks]
        cells = pl.DataFrame(np.column_stack([parsed.numbers, *sums]), orient="row")
        packed = np.packbits(parsed.indicators.astype(bool, copy=False), axis=1)
        flags = (pl.Series(f"flags {at}", byte) for at, byte in enumerate(packed.T))
        hashes = cells.with_columns(flags).hash_rows().to_numpy()
        _, first_by_hash, hash_ids = np.unique(hashes, return_index=True, return_inverse=True)
        first_rows, ids = np.unique(first_by_hash[hash_ids], return_inverse=True)
        return cls(ids, first_rows)

    def count(self, rows: Array | slice = slice(None)) -> Array:
        """How many copies of each distinct row are among ``rows``."""
        return np.bincount(self.ids[rows], minlength=len(self.first_rows))

    def without_repeats(self, rows: Array) -> Array:
        """``rows`` in their order, less each one that is identical to an earlier one."""
        _, first = np.unique(self.ids[rows], return_index=True)
        return np.asarray(rows[np.sort(first)])

    def flatter_the_estimate(self, known: Array) -> bool:
        """Whether identical rows must share a fold.

        A table of a few categories repeats itself honestly: a blank row is as likely to have a
        labeled copy as a labeled row is, and the estimate should count on that. Where labeled rows
        have more labeled copies, as when they were pasted twice, the estimate would be too high.
        """
        labeled_copies = self.count(known)
        if np.count_nonzero(labeled_copies) < 2:  # one group cannot be split
            return False
        among_labeled = np.mean(labeled_copies[self.ids[known]] > 1)
        among_blank = 0.0 if known.all() else np.mean(labeled_copies[self.ids[~known]] > 0)
        variance = 2 * among_blank * (1 - among_blank) / known.sum()  # copies come in pairs
        return bool(among_labeled > among_blank + 2 * np.sqrt(variance))
