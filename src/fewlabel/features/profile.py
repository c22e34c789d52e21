"""A coarse picture of each column, against which new rows can be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.features.columns import CategoryColumn, Encoding, Parsed, TextColumn

_MOVED_SHARE = 0.25


@dataclass(frozen=True)
class Profile:
    """Histograms of the training rows.

    Attributes
    ----------
    edges : array of shape (n_measures, 6)
        Bin edges for each number, and for the count of known terms where there is text.
    counts : tuple of arrays
        One histogram for each measure, then one for each category column.
    """

    edges: Array
    counts: tuple[Array, ...]

    @classmethod
    def of(cls, encoding: Encoding, parsed: Parsed) -> Self:
        measures = _measures(encoding, parsed)[:: len(parsed.numbers) // 5_000 + 1]
        measures = np.where(np.isnan(measures).all(axis=0), 0, measures)
        edges = np.nanquantile(measures, [0, 0.2, 0.4, 0.6, 0.8, 1], axis=0).reshape(6, -1).T
        edges[:, 0] = np.nextafter(edges[:, 0], -np.inf)  # so that the least value is inside
        return cls(edges, cls(edges, ()).count(encoding, parsed))

    def count(self, encoding: Encoding, parsed: Parsed) -> tuple[Array, ...]:
        """The histograms of some rows. The last bin holds missing numbers, or new categories."""
        counts = [
            np.bincount(np.where(np.isnan(values), 7, np.searchsorted(edges, values)), minlength=8)
            for values, edges in zip(_measures(encoding, parsed).T, self.edges, strict=True)
        ]
        start = 0
        for column in encoding.of_kind(CategoryColumn):
            levels = parsed.indicators[:, start : start + len(column.levels)].sum(axis=0)
            counts.append(np.r_[levels, len(parsed.indicators) - levels.sum()])
            start += len(column.levels)
        return tuple(counts)

    def changed_columns(self, encoding: Encoding, counts: tuple[Array, ...]) -> list[str]:
        """The columns in which over a quarter of the rows have moved, beyond chance."""
        texts = [column.name for column in encoding.of_kind(TextColumn)]
        names = [column.name for column in encoding.numeric]
        if texts:
            names.append(" + ".join(texts))
        names += [column.name for column in encoding.of_kind(CategoryColumn)]
        changed = []
        for name, old, new in zip(names, self.counts, counts, strict=True):
            shares, n = old / old.sum(), max(new.sum(), 1)
            variances = shares * (1 - shares) * (1 / n + 1 / old.sum())
            total_variation = np.abs(new / n - shares).sum() / 2
            if total_variation > _MOVED_SHARE + np.sqrt(variances).sum():
                changed.append(name)
        return changed


def _measures(encoding: Encoding, parsed: Parsed) -> Array:
    """The first number of each numeric column, and how many known terms each row's text has."""
    starts = np.cumsum([0, *(len(column.features) for column in encoding.numeric)])[:-1]
    terms = [np.diff(parsed.words.indptr)] if parsed.words.shape[1] else []
    return np.column_stack([parsed.numbers[:, starts], *terms])
