"""Whether labels that are numbers name classes or measure an amount."""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import stats
from sklearn.linear_model import RidgeCV

from fewlabel.auto.task import TaskName
from fewlabel.core import MAX_CLASSES, Array, Matrix

Features: TypeAlias = Callable[[Array], Matrix | None]
"""From some positions among the labels to those rows as numbers, if any column is usable."""

_DIGITS = np.arange(-1, 10)  # with the -1 of two classes, or of a blank
_FEW_VALUES = 10
_MOST_ROWS = 600
_N_SHUFFLES = 300
_PENALTIES = np.logspace(-1, 3, 5)
_SURE, _LIKELY = 0.01, 0.05  # levels of significance
_CODE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:code|id|sku|class|category|type|group|cluster|zip|intent|topic)s?\W*$)"
    r"|[a-z](?:Code|Id|ID)$|[号號码碼]$|类|類"
)
_AMOUNT_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:month|day|hour|minute|week|year)s(?:$|[\W_])"
    r"|(?:^|[\W_])(?:age|tenure|score|price|amount|count|qty|quantity|cost|salary|income|revenue"
    r"|sales|weight|height|duration)s?(?:$|[\W_]))|[数數量额額价價龄齡]|[得评評]分|成绩"
)


def task_of_numbers(values: Array, name: str, features: Features) -> TaskName | None:
    """The task that the labels and the other columns show, or None where it is not clear."""
    distinct = np.unique(values)
    if (distinct % 1).any():
        is_amount = len(distinct) > _FEW_VALUES or len(values) < 2 * len(distinct)
        return "regression" if is_amount else "classification"
    if np.isin(distinct, _DIGITS).all() or (len(distinct) <= 2 < len(values) / 2):
        return "classification"
    if len(distinct) == 1:
        return _task_of_name(name) or "classification"

    recurs = _recur_like_codes(values)
    is_wide = np.ptp(distinct) > MAX_CLASSES
    is_ordered, is_grouped = _order_and_grouping(values, features)
    if is_ordered:
        return _task_of_name(name) if recurs else "regression"
    if named := _task_of_name(name):
        return named
    if recurs or is_grouped:
        return "classification"
    return "regression" if is_wide or _has_thin_ends(values) else None


def _task_of_name(name: str) -> TaskName | None:
    if _CODE_NAME.search(name):
        return "classification"
    return "regression" if _AMOUNT_NAME.search(name) else None


def _recur_like_codes(values: Array) -> bool:
    """Whether the same values come again and again while those beside them never do.

    Amounts are about as often one step apart, either way, as they are equal.
    """
    distinct, counts = np.unique(values, return_counts=True)
    step = np.gcd.reduce(np.diff(np.clip(distinct, -(2**53), 2**53)).astype(np.int64))
    n_equal = (counts * (counts - 1) / 2).sum()
    n_adjacent = (counts[:-1] * counts[1:])[np.diff(distinct) == step].sum() / 2
    repeat_widely = counts[counts > 1].sum() >= len(values) / 3 and (counts > 1).sum() >= 3
    return bool(repeat_widely and n_equal > 4 * (n_adjacent + 1))


def _order_and_grouping(values: Array, features: Features) -> tuple[bool, bool]:
    """Whether the other columns tell near values from far ones, and equal values from others.

    Both are permutation tests of the leave-one-out error of a ridge regression on the values'
    ranks. If the values are names, dealing them out anew to the classes changes nothing. If they
    are groups at all, that still beats dealing them out anew to the rows.
    """
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(values))[:_MOST_ROWS])
    distinct, ranks = np.unique(values[rows], return_inverse=True)
    X = features(rows) if len(rows) >= _FEW_VALUES and len(distinct) > 1 else None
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


def _has_thin_ends(values: Array) -> bool:
    """Whether the values crowd about one place, as measurements and counts do and codes do not."""
    if len(np.unique(values)) <= _FEW_VALUES / 2:
        return False
    jitter = np.random.default_rng(0).random(len(values))
    spread_out = (values - values.min() + jitter) / (np.ptp(values) + 1)
    return bool(stats.kstest(spread_out, "uniform").pvalue < _SURE)
