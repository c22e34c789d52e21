"""Which rows and columns of a table are learned from, and preparing them no more than once."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.stats import hypergeom

from fewlabel.core import Array
from fewlabel.core.progress import Progress
from fewlabel.features.frame import clean_text
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.preparation.prepared import Preparation, Prepared, Table

_FEW_CLASSES, _ROWS_WITH_FEW_CLASSES = 40, 50_000
_FEWEST_TO_START = 1_000
_STRAY_SHARE = 0.02  # an annotation may be on the blank rows this much as often as on the others
_SIGNIFICANCE = 1e-4


def most_blanks(max_unlabeled: int, n_classes: int) -> int:
    """How many blank rows to learn from. The work grows with rows times classes.

    The limit halves as the classes double, so that a new class seldom changes the sample.

    >>> [most_blanks(50_000, n_classes) for n_classes in (2, 40, 41, 80, 200)]
    [50000, 50000, 25000, 25000, 6250]
    """
    if n_classes <= _FEW_CLASSES:
        return max_unlabeled
    n_doublings = int(np.ceil(np.log2(n_classes / _FEW_CLASSES)))
    return min(max_unlabeled, _ROWS_WITH_FEW_CLASSES >> n_doublings)


class Preparer:
    """Gives the `Prepared` for any labels of one table.

    That depends on the labels only through a labeled row outside the sample, a column that is
    filled only where the label is, or very many classes. Otherwise the last one is reused.
    """

    def __init__(self, table: Table, options: Preparation, max_unlabeled: int | None) -> None:
        self.table = table
        self.options = options
        self._max_unlabeled = max_unlabeled
        self._shuffled = np.random.default_rng(options.seed).permutation(table.shape[0])
        self._filled = {} if sparse.issparse(table) else _partly_filled(table, options)
        self._last: Prepared | None = None
        self._last_rows = np.empty(0, dtype=int)

    def prepare(self, labels: LabelSet, progress: Progress) -> Prepared:
        rows = self._learning_rows(labels)
        annotations = tuple(
            name for name, filled in self._filled.items() if _is_annotation(filled, labels.known)
        )
        last = self._last
        is_same = np.array_equal(self._last_rows, rows)
        if last is None or last.annotations != annotations or not is_same:
            last = self._last = Prepared.of(self.table, self.options, rows, annotations, progress)
            self._last_rows = rows
        return last

    def _learning_rows(self, labels: LabelSet) -> Array:
        """A random sample that seldom changes with the labels, and every labeled or skipped row."""
        if self._max_unlabeled is None:
            return np.arange(len(labels.values))
        most = most_blanks(self._max_unlabeled, len(labels.classes))
        n_rows, n_blanks = len(labels.values), int((~labels.known).sum())
        if n_blanks <= most:
            return np.arange(n_rows)
        # A whole multiple, where many rows have a label, so that one more changes nothing.
        n_sampled = (
            most * (n_rows // n_blanks) if labels.known.any() else max(most, _FEWEST_TO_START)
        )
        is_used = labels.known | (labels.origins == Origin.SKIPPED)
        is_used[self._shuffled[:n_sampled]] = True
        return np.flatnonzero(is_used)


def _partly_filled(frame: pl.DataFrame, options: Preparation) -> dict[str, Array]:
    """Which cells are filled, for each column that has empty ones and no given role."""
    masks = {}
    for cells in frame:
        if cells.dtype == pl.String:
            cells = clean_text(cells)
        elif cells.dtype.is_float():
            cells = cells.fill_nan(None)
        if cells.has_nulls() and cells.name not in options.roles:
            masks[cells.name] = cells.is_not_null().to_numpy()
    return masks


def _is_annotation(filled: Array, known: Array) -> bool:
    """Whether a column is filled only where the label is, as a note on the label would be."""
    n_known, n_blank = int(known.sum()), int((~known).sum())
    on_known, on_blank = int(filled[known].sum()), int(filled[~known].sum())
    if not on_known or not n_blank:
        return False
    if on_blank / n_blank > _STRAY_SHARE * on_known / n_known:
        return False
    by_chance = hypergeom.sf(on_known - 1, len(known), on_known + on_blank, n_known)
    return bool(on_blank == 0 or by_chance < _SIGNIFICANCE)
