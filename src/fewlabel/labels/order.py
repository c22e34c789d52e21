"""What labels are worth that were typed down a file, and not drawn from all of it.

Consecutive rows are one cluster of the table. In a shuffled file that costs nothing. Where the
order follows time, customers or classes, it raises the variance of a mean by a design effect
(Kish, 1965), which shows in two ways: the labeled rows differ from the others, and neighbors share
their labels. Either alone understates it, so the design effect is their product.
"""

import numpy as np
from scipy.special import chdtrc, ndtr

from fewlabel.core import Array
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin, are_sorted

_SIGNIFICANT, _BEYOND_DOUBT = 0.01, 1e-6  # p-values
_FEWEST_EFFECTIVE = 25  # with fewer labels, the interval of a share can be over 40 points wide
_FEWEST_RUNS = 10  # below which chance often leaves a sample in one piece
_MOST_ROWS, _MOST_OTHERS, _MOST_COMPONENTS = 1_000, 5_000, 30
_FARTHEST = 3  # standard deviations, so that one outlier proves nothing
_PERMUTATIONS = 500


def assess_order(labels: LabelSet, coordinates: Array) -> Array:
    """Find each label's worth as a random one, where the record has none yet.

    The given labels are compared with all other rows, unless they look like so many of each class.
    The answers to a random draw are compared with the rows of it that were not reached.
    """
    is_new = np.isnan(labels.worth)
    worth = np.where(labels.is_random & ~is_new, labels.worth, 1)
    given = labels.came_as(Origin.GIVEN)
    batches = [(labels.came_as(Origin.RANDOM) & is_new, labels.origins == Origin.PENDING)]
    if ClassShares.of(labels).quota_chance < 0.5:
        batches.append((given & is_new, ~given & (labels.cohorts == 1)))
    for is_labeled, is_other in batches:
        if _lie_together(is_labeled[is_labeled | is_other]):
            batch = labels.hide_all_but(np.flatnonzero(is_labeled))
            worth[is_labeled] = _worth(batch, coordinates[is_labeled], coordinates[is_other])
    return worth


def _lie_together(is_labeled: Array) -> bool:
    """Whether a mask has half as many runs as a shuffled one would (Wald and Wolfowitz, 1940)."""
    n_labeled = np.count_nonzero(is_labeled)
    expected = 1 + 2 * n_labeled * (len(is_labeled) - n_labeled) / max(len(is_labeled), 1)
    n_runs = 1 + np.count_nonzero(np.diff(is_labeled))
    return bool(expected >= _FEWEST_RUNS and n_runs <= expected / 2)


def _worth(batch: LabelSet, points: Array, other_points: Array) -> float:
    """One over the design effect.

    Where that leaves too few effective labels for a useful interval, it is zero if the order is
    beyond doubt, and otherwise as much as leaves `_FEWEST_EFFECTIVE`.
    """
    tests = _imbalance(points, other_points), _autocorrelation(batch)
    design_effect = float(np.prod([effect for effect, p in tests if p < _SIGNIFICANT]))
    least_worth = min(_FEWEST_EFFECTIVE / len(points), 1)
    if 1 / design_effect < least_worth and min(p for _, p in tests) < _BEYOND_DOUBT:
        return 0.0
    return round(max(1 / design_effect, least_worth), 4)


def _imbalance(points: Array, other_points: Array) -> tuple[float, float]:
    """The squared gap between the two means over its expectation, and its p-value.

    That is Hotelling's two-sample test on the leading principal components.
    """
    pooled = np.vstack([points, other_points[:: len(other_points) // _MOST_OTHERS + 1]])
    pooled = pooled - pooled.mean(axis=0)
    variances, axes = np.linalg.eigh(pooled.T @ pooled / len(pooled))
    leading = np.flatnonzero(variances > 1e-6 * variances[-1])[-_MOST_COMPONENTS:]
    whitened = pooled @ axes[:, leading] / np.sqrt(variances[leading])
    first, second = np.split(whitened.clip(-_FARTHEST, _FARTHEST), [len(points)])
    gap = first.mean(axis=0) - second.mean(axis=0)
    statistic = float(gap @ gap) / (1 / len(first) + 1 / len(second))
    return statistic / max(len(gap), 1), float(chdtrc(max(len(gap), 1), statistic))


def _autocorrelation(batch: LabelSet) -> tuple[float, float]:
    """The labels' integrated autocorrelation time (Geyer, 1992), and the p-value of its first lag.

    Labels that are sorted by their value were sorted after they were given, which tells nothing.
    """
    if are_sorted(batch.values[batch.known].tolist()):
        return 1.0, 1.0
    targets = batch.targets()[:_MOST_ROWS]
    centered = targets - targets.mean(axis=0)
    products = centered @ centered.T / ((centered**2).sum() + 1e-300)
    correlations = np.array([products.trace(lag) for lag in range(1, len(products))])
    initial_positive = correlations[: np.argmax(correlations <= 0)]

    in_order = np.tile(np.arange(len(products)), (_PERMUTATIONS, 1))
    shuffled = np.random.default_rng(0).permuted(in_order, axis=1)
    by_chance = products[shuffled[:, :-1], shuffled[:, 1:]].sum(axis=1)
    normal_tail = ndtr((by_chance.mean() - correlations[0]) / (by_chance.std() + 1e-12))
    p_value = max(np.mean(by_chance >= correlations[0] - 1e-12), normal_tail)
    return 1 + 2 * float(initial_positive.sum()), float(p_value)
