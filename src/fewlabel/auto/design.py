"""Choices that come before any fitting: which rows, which columns, and which folds."""

import numpy as np
import polars as pl
from scipy.stats import hypergeom
from sklearn.model_selection import BaseCrossValidator, TimeSeriesSplit

from fewlabel.core import Array, Data
from fewlabel.core.blanks import as_vector
from fewlabel.errors import InputError
from fewlabel.features import Parsed
from fewlabel.features.frame import clean_text
from fewlabel.folds import Fold, labeled_folds


def most_blanks(max_unlabeled: int, n_classes: int) -> int:
    """How many blank rows to learn from. The work grows with rows times classes."""
    return min(max_unlabeled, 2_000_000 // n_classes) if n_classes > 40 else max_unlabeled


def learning_rows(known: Array, max_unlabeled: int, seed: int) -> Array:
    """Every labeled row, and a random sample of the blank ones."""
    blanks = np.random.default_rng(seed).permutation(np.flatnonzero(~known))[:max_unlabeled]
    return np.union1d(np.flatnonzero(known), blanks)


def annotation_columns(frame: pl.DataFrame, known: Array) -> list[str]:
    """The columns that are filled only where the label is, such as an annotator's note."""
    n_known, n_blank = int(known.sum()), int((~known).sum())
    found = []
    for cells in frame if n_blank else ():
        filled = (cells.fill_nan(None) if cells.dtype.is_float() else cells).is_not_null()
        filled = clean_text(cells).is_not_null() if cells.dtype == pl.String else filled
        among_known, among_blank = (int(filled.to_numpy()[rows].sum()) for rows in (known, ~known))
        if among_known and among_blank / n_blank <= 0.02 * among_known / n_known:
            by_chance = hypergeom.sf(
                among_known - 1, len(known), among_known + among_blank, n_known
            )
            if not among_blank or by_chance < 1e-4:
                found.append(cells.name)
    return found


def twin_numbers(parsed: Parsed) -> Array:
    """For each row, the position of the first row that equals it in every used column."""
    words = parsed.words @ np.random.default_rng(0).random(parsed.words.shape[1])
    cells = np.column_stack(
        [parsed.numbers, np.packbits(parsed.indicators.astype(bool), axis=1), words]
    )
    hashes = pl.DataFrame(cells, orient="row").hash_rows().to_numpy()
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return np.asarray(first[inverse])


def twin_groups(twins: Array, known: Array) -> Array | None:
    """``twins`` (equal for identical rows) if such rows must share a fold, else None.

    A table of a few categories repeats itself honestly: a blank row is as likely to have a
    labeled twin as a labeled row is, and the estimate should count on that. Where labeled rows
    have more labeled twins, as when they were pasted twice, the estimate would be too high.
    """
    labeled_copies = np.bincount(twins[known], minlength=twins.max() + 1)
    n, among_labeled = known.sum(), (labeled_copies[twins[known]] > 1).mean()
    among_blank = (labeled_copies[twins[~known]] > 0).mean() if not known.all() else 0.0
    margin = 2 * np.sqrt(2 * among_blank * (1 - among_blank) / n)  # twins come in pairs
    return (
        twins
        if among_labeled > among_blank + margin and labeled_copies.astype(bool).sum() > 1
        else None
    )


def choose_folds(
    y: Array, cv: int | BaseCrossValidator | None, groups: Data, times: Data, seed: int
) -> list[Fold]:
    """Folds over the labeled rows; none where there are too few to split."""
    n = int((~np.isnan(y)).sum())
    if n < 3:
        return []
    if cv is None:
        cv = 10 if n <= 400 else 5 if n <= 5_000 else 3
    if times is None:
        return labeled_folds(cv, y, y, groups, seed)
    if groups is not None or not isinstance(cv, int):
        raise InputError("Folds follow either time or groups; give only one of them.")
    times = as_vector(times)
    order = np.argsort(times, kind="stable")
    splits = labeled_folds(TimeSeriesSplit(min(cv, n - 1, 5)), y, y[order])
    # Rows of one moment must not predict each other.
    folds = [
        (order[train][times[order[train]] < times[order[test[0]]]], order[test])
        for train, test in splits
    ]
    return [(train, test) for train, test in folds if not np.isnan(y[train]).all()]
