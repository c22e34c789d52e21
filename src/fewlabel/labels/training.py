"""The labels to train on, with their weights: what a user's own picks may teach."""

from dataclasses import replace

import numpy as np

from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin

# Someone who checks guesses also finds mistakes. So many accepted ones are believed for each.
_ACCEPTED_PER_PICK = 10

# Tuned on 50 corrections beside 100 random labels, over `benchmarks.protocol.TUNING`.
_LEAST_CORRECTION_WEIGHT = 0.2
_FEWEST_OF_A_CLASS = 5  # other labels, below which a class needs its corrections whole


def without_copied_guesses(labels: LabelSet) -> LabelSet:
    """Hide the accepted labels, but for ten for each label that differs from its guess.

    A guess that was pasted back teaches nothing, and it repeats the labels that it came from,
    which would flatter their held-out scores. A class keeps a label even so.
    """
    accepted = np.flatnonzero(labels.came_as(Origin.ACCEPTED))
    n_believed = _ACCEPTED_PER_PICK * labels.came_as(Origin.CHOSEN, Origin.CORRECTED).sum()
    is_kept = labels.known.copy()
    is_kept[np.random.default_rng(0).permutation(accepted)[n_believed:]] = False
    is_lost_class = ~np.isin(labels.values, labels.values[is_kept]) & bool(len(labels.classes))
    is_kept |= labels.known & is_lost_class
    return labels.hide_all_but(np.flatnonzero(is_kept)) if is_kept.any() else labels


def with_corrections_weighed(labels: LabelSet) -> LabelSet:
    """Weigh the corrections by how many accepted labels there are for each, up to one.

    Corrections alone are a case-control sample of the model's mistakes. At full weight they bend
    it toward the hardest rows, which costs accuracy and makes the held-out scores too gloomy.
    """
    is_correction = labels.came_as(Origin.CORRECTED)
    if not (is_correction.any() and len(labels.classes)):
        return labels
    accepted_per_correction = labels.came_as(Origin.ACCEPTED).sum() / is_correction.sum()
    weight = np.clip(accepted_per_correction, _LEAST_CORRECTION_WEIGHT, 1)
    codes, counts = np.unique(labels.values[labels.known & ~is_correction], return_counts=True)
    is_well_known = np.isin(labels.values, codes[counts >= _FEWEST_OF_A_CLASS])
    factors = np.where(is_correction & is_well_known, weight, 1)
    return replace(labels, sample_weight=labels.weights * factors)
