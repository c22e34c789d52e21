"""Drawing blank rows at random."""

import numpy as np

from fewlabel.core import Array
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.sampling import drawn_worth, find_strata


def shuffled_rows(n_rows: int, seed: int, n_labels: int) -> Array:
    """One random order for a whole sitting, which began with so many labels.

    Within a sitting, a row that was drawn stays drawn until it is answered. Between two, a file may
    have been sorted, and the same places in it would then be no new sample.
    """
    return np.random.default_rng([seed, n_labels]).permutation(n_rows)


def random_order(labels: LabelSet, shuffled: Array) -> Array:
    """Put the blank rows in the order in which to draw them, with those that were seen last.

    Every row of a stratum has the same chance, also where it repeats another. Each draw goes to the
    stratum with the fewest random rows for its size, so appended rows catch up first.
    """
    blanks = shuffled[~labels.known[shuffled]]
    fresh, seen = blanks[~labels.is_passed_over[blanks]], blanks[labels.is_passed_over[blanks]]
    strata, _ = find_strata(labels)
    n_drawn, sizes = np.bincount(strata, drawn_worth(labels)), np.bincount(strata)
    sampling_fractions = np.empty(len(fresh))
    for stratum in np.flatnonzero(sizes):
        is_inside = strata[fresh] == stratum
        n_before = n_drawn[stratum] + np.arange(is_inside.sum())
        sampling_fractions[is_inside] = n_before / sizes[stratum]
    return np.concatenate([fresh[np.argsort(sampling_fractions, kind="stable")], seen])
