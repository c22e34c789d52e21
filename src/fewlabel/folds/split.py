"""Cross-validation splits for a target with blanks."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from numbers import Integral
from typing import TypeAlias

import numpy as np
from sklearn.model_selection import BaseCrossValidator, PredefinedSplit, TimeSeriesSplit
from sklearn.utils import check_random_state

from fewlabel.core import Array, Data, Seed, take_rows
from fewlabel.core.blanks import as_vector, find_blanks, is_auto
from fewlabel.errors import InputError
from fewlabel.messages import Message

Fold: TypeAlias = tuple[Array, Array]
"""The positions of the training rows and of the test rows."""


class LabeledSplit(BaseCrossValidator):  # type: ignore[misc]
    """Split so that only labeled rows are tested, and blank rows help to train.

    The wrapped splitter divides the labeled rows. Blank rows join every training set, except
    those in a group that is being tested and, with ``TimeSeriesSplit``, those after the last
    labeled training row. Test rows are held out whole, so a score is for new rows.

    Parameters
    ----------
    cv : int, splitter, or list of (train, test) positions, default=5
        A number makes that many shuffled folds (fewer if there are fewer labels), each with its
        share of every class. Unlike ``StratifiedKFold`` it accepts classes with a single label.
    missing_label : object, default="auto"
        The label that marks a blank. For a target of whole numbers that is not made of classes,
        and has no NaN, pass None so that -1 stays a number.
    random_state : int, RandomState or None, default=0
        For shuffling, when ``cv`` is a number.

    Examples
    --------
    >>> from sklearn.model_selection import KFold
    >>> y = ["a", None, "b", "a", None, "b"]
    >>> for train, test in LabeledSplit(KFold(2)).split(y, y):
    ...     print(train, test)
    [1 3 4 5] [0 2]
    [0 1 2 4] [3 5]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        cv: int | BaseCrossValidator = 5,
        *,
        missing_label: object = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.cv = cv
        self.missing_label = missing_label
        self.random_state = random_state

    def split(self, X: Data, y: Data = None, groups: Data = None) -> Iterator[Fold]:
        """Yield the positions of each fold's training rows and test rows."""
        y = as_vector(y)
        blank = self._blanks(y)
        labeled, unlabeled = np.flatnonzero(~blank), np.flatnonzero(blank)
        if len(labeled) < 2:
            raise InputError(Message("too_few_to_split", n_labels=len(labeled)))
        if isinstance(self.cv, Iterable | PredefinedSplit):  # which are of all rows
            for train, test in self.cv if isinstance(self.cv, Iterable) else self.cv.split():
                yield np.asarray(train), np.asarray(test)[~blank[test]]
            return
        group_codes = None if groups is None else _codes(groups)
        given = np.array(y[labeled].tolist())
        labeled_groups = None if group_codes is None else group_codes[labeled]
        if isinstance(self.cv, Integral):
            folds = self._deal(given, labeled_groups)
        else:
            folds = self._splitter().split(take_rows(X, labeled), given, labeled_groups)
        for train, test in folds:
            train, test, helpers = labeled[train], labeled[test], unlabeled
            if group_codes is not None:
                helpers = helpers[~np.isin(group_codes[helpers], group_codes[test])]
            if isinstance(self.cv, TimeSeriesSplit):
                first = train.min() if self.cv.max_train_size else 0
                helpers = helpers[(helpers >= first) & (helpers < train.max())]
            yield np.sort(np.r_[train, helpers]), test

    def get_n_splits(self, X: Data = None, y: Data = None, groups: Data = None) -> int:
        """The number of folds."""
        if y is not None:
            return sum(1 for _ in self.split(y if X is None else X, y, groups))
        if isinstance(self.cv, Sequence):
            return len(self.cv)
        return int(self.cv) if isinstance(self.cv, Integral) else self._splitter().get_n_splits()

    def _splitter(self) -> BaseCrossValidator:
        if not hasattr(self.cv, "split"):
            raise InputError(Message("bad_cv", value=self.cv))
        return self.cv

    def _blanks(self, y: Array) -> Array:
        is_numeric = y.dtype.kind == "f" and (y[np.isfinite(y)] % 1 != 0).any()
        minus_one_is_a_number = is_numeric and is_auto(self.missing_label)
        return find_blanks(y, None if minus_one_is_a_number else self.missing_label)

    def _deal(self, given: Array, groups: Array | None) -> Iterator[Fold]:
        """Sort by label and deal the rows out like cards; a group goes whole to one fold."""
        if self.cv < 2:
            raise InputError(Message("too_few_folds", value=self.cv))
        order = check_random_state(self.random_state).permutation(len(given))
        # Classes go by first appearance, so that their spelling does not change the folds.
        _, first, codes = np.unique(given, return_index=True, return_inverse=True)
        is_number = given.dtype.kind == "f" and len(first) > len(given) / 2
        order = order[np.argsort((codes if is_number else first[codes])[order], kind="stable")]
        units = (
            np.arange(len(given)) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        sizes = np.bincount(units)
        if len(sizes) < 2:
            raise InputError(Message("one_group"))
        in_order = units[order][np.sort(np.unique(units[order], return_index=True)[1])]
        fold_sizes, fold_of = np.zeros(min(self.cv, len(sizes))), np.empty(len(sizes), dtype=int)
        for unit in in_order[np.argsort(-sizes[in_order], kind="stable")]:
            fold_of[unit] = fold_sizes.argmin()
            fold_sizes[fold_of[unit]] += sizes[unit]
        for fold in range(len(fold_sizes)):
            yield np.flatnonzero(fold_of[units] != fold), np.flatnonzero(fold_of[units] == fold)


def _codes(groups: Data) -> Array:
    return np.asarray(np.unique(as_vector(groups).astype(str), return_inverse=True)[1])


def labeled_folds(
    cv: BaseCrossValidator, X: Data, y: Array, groups: Data = None, seed: Seed = 0
) -> list[Fold]:
    """The folds of any ``cv`` for a target whose blanks are NaN."""
    splitter = copy(cv) if isinstance(cv, LabeledSplit) else LabeledSplit(cv, random_state=seed)
    splitter.missing_label = None
    return list(splitter.split(X, y, groups))


def tested_rows(folds: Sequence[Fold]) -> Array:
    """The test rows, fold after fold."""
    return np.concatenate([np.empty(0, dtype=int), *(test for _, test in folds)])


def teachable(codes: Array, folds: Sequence[Fold]) -> Array:
    """Which of the `tested_rows` had their class among the training rows.

    The others are certain errors, and would teach a calibrator only to doubt everything.
    """
    seen = (np.isin(codes[test], codes[train]) for train, test in folds)
    return np.concatenate([np.empty(0, dtype=bool), *seen])
