"""Whether labels that are numbers name classes or measure an amount."""

import re
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from scipy import stats
from sklearn.linear_model import RidgeCV

from fewlabel.core import Array, Matrix

TaskName: TypeAlias = Literal["classification", "regression"]
Features: TypeAlias = Callable[[Array], Matrix | None]
"""From some positions among the labels to those rows as numbers, if any column is usable."""

_DIGITS = np.arange(-1, 10)  # with the -1 of two classes, or of a blank
_FEW_VALUES, _FEWEST_ROWS, _MOST_ROWS = 10, 10, 600
_WIDE_SPAN = 1_000
_N_SHUFFLES = 300
_PENALTIES = np.logspace(-1, 3, 5)
_SURE, _LIKELY = 0.01, 0.05  # levels of significance
_FEWEST_RECURRING, _RECURRING_SHARE = 3, 1 / 3  # values, and of the labels
_LUMPY, _SMOOTH = 4, 1.5  # equal pairs for each pair that is one step apart
_SPARSE = 0.3  # of the steps between the recurring values that are taken
_CODE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:code|id|sku|class|category|type|group|cluster|zip|intent|topic|region"
    r"|account|product|department|center)s?\W*$)|[a-z](?:Code|Id|ID)$|(?:[号號码碼类類型]|[类類][别別])$"
)
_AMOUNT_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:months|days|hours|minutes|weeks|years|age|tenure|score|price|amount|count"
    r"|qty|quantity|cost|salary|income|revenue|sales|weight|height|duration)s?\W*$)"
    r"|(?:[数數量额額价價龄齡]|[得评評总]分|价格|成绩|时长)$"
)


def task_of_numbers(values: Array, name: str, features: Features) -> TaskName | None:
    """The task that the labels and the other columns show, or None where it is not clear."""
    distinct, named = np.unique(values), _task_of_name(name)
    keep_coming_back = len(values) >= 2 * len(distinct)
    if (distinct % 1).any():
        are_few = keep_coming_back and len(distinct) <= _FEW_VALUES
        return named or ("classification" if are_few else "regression")
    is_binary = len(distinct) == 1 or (len(distinct) == 2 and keep_coming_back)
    if np.isin(distinct, _DIGITS).all():
        return "classification"
    if named == "classification" or is_binary:
        return named or "classification"

    recurs = _recur_like_codes(values)
    is_ordered, is_grouped = _order_and_grouping(values, features)
    if is_ordered:
        return named if recurs else "regression"
    if named:
        return named
    if recurs or is_grouped:
        return "classification"
    is_wide = np.ptp(distinct) > _WIDE_SPAN and not keep_coming_back
    return "regression" if is_wide or _crowd_like_amounts(values) else None


def _task_of_name(name: str) -> TaskName | None:
    if _CODE_NAME.search(name):
        return "classification"
    return "regression" if _AMOUNT_NAME.search(name) else None


def _recur_like_codes(values: Array) -> bool:
    """Whether the same values come again and again, while those beside or between them do not."""
    distinct, counts = np.unique(values, return_counts=True)
    recurring, n_recurring = distinct[counts > 1], counts[counts > 1].sum()
    if len(recurring) < _FEWEST_RECURRING or n_recurring < _RECURRING_SHARE * len(values):
        return False
    is_between = (distinct >= recurring[0]) & (distinct <= recurring[-1])
    share_taken = is_between.sum() / (np.ptp(recurring) / _step(distinct) + 1)
    leave_gaps = len(recurring) > len(distinct) / 2 and share_taken < _SPARSE
    return bool(leave_gaps or _lumpiness(distinct, counts) > _LUMPY)


def _lumpiness(distinct: Array, counts: Array) -> float:
    """Amounts are about as often one step apart, either way, as they are equal: that gives one."""
    n_equal = (counts * (counts - 1) / 2).sum()
    n_pairs_with_next = counts[:-1] * counts[1:]
    is_one_step = np.diff(distinct) == _step(distinct)
    n_adjacent = n_pairs_with_next[is_one_step].sum() / 2
    return float(n_equal / (n_adjacent + 1))


def _step(distinct: Array) -> int:
    exact = np.clip(distinct, -(2**53), 2**53).astype(np.int64)
    return max(int(np.gcd.reduce(np.diff(exact))), 1)


def _order_and_grouping(values: Array, features: Features) -> tuple[bool, bool]:
    """Whether the other columns tell near values from far ones, and equal values from others.

    Both are permutation tests of the leave-one-out error of a ridge regression on the values'
    ranks. If the values are names, dealing them out anew to the classes changes nothing. If they
    are groups at all, that still beats dealing them out anew to the rows.
    """
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(values))[:_MOST_ROWS])
    distinct, ranks = np.unique(values[rows], return_inverse=True)
    X = features(rows) if len(rows) >= _FEWEST_ROWS and len(distinct) > 1 else None
    if X is None:
        return False, False
    renamed = [rng.permutation(len(distinct))[ranks] for _ in range(_N_SHUFFLES)]
    scattered = [rng.permutation(ranks) for _ in range(_N_SHUFFLES)]
    targets = stats.zscore(np.column_stack([ranks, *renamed, *scattered]), axis=0)
    scores = RidgeCV(_PENALTIES, alpha_per_target=True).fit(X, targets).best_score_
    as_given, as_renamed, as_scattered = np.split(scores, [1, 1 + _N_SHUFFLES])
    is_ordered = np.mean(as_renamed >= as_given - 1e-9) < _SURE
    is_grouped = np.mean(as_scattered >= np.median(as_renamed)) < _LIKELY
    return bool(is_ordered), bool(is_grouped)


def _crowd_like_amounts(values: Array) -> bool:
    """Whether the values crowd smoothly about a middle, or fall away from zero as counts do."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _FEW_VALUES / 2 or _lumpiness(distinct, counts) > _SMOOTH:
        return False
    jitter = np.random.default_rng(0).random(len(values))
    spread_out = (values - distinct[0] + jitter) / (np.ptp(values) + 1)
    by_tenth, _ = np.histogram(spread_out, bins=10, range=(0, 1))
    has_middle_or_zero = by_tenth[0] < by_tenth.mean() or 0 <= distinct[0] <= np.ptp(values) / 10
    return bool(has_middle_or_zero and stats.kstest(spread_out, "uniform").pvalue < _SURE)
