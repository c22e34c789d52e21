"""What the labeled rows of a file stand for, where some of them were labeled in our own rounds."""

import numpy as np

from fewlabel.core import Array
from fewlabel.inference.evidence import Evidence
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE, AuditSample, audit_sample

_MOST_UNSAMPLED = 0.05  # of the rows, that may be blank without random labels to stand for them


def scoring_design(labels: LabelSet, n_blanks: float) -> Evidence | None:
    """Weigh the labels as Horvitz and Thompson (1952) do. None where they cannot stand for all.

    Every label stands for its own row. The random ones also share the ``n_blanks`` blank rows.
    The predictions are left to be filled in.
    """
    sample, weights = audit_sample(labels), labels.known.astype(float)
    if sample.is_counted.sum() >= FEWEST_TO_ESTIMATE and sample.covers(~labels.known):
        weights += n_blanks * sample.weights / sample.weights.sum()
    elif n_blanks > _MOST_UNSAMPLED * (n_blanks + weights.sum()):
        return None
    nobody: Array = np.zeros(len(weights), dtype=bool)
    worth = np.where(sample.weights > 0, sample.worth, 1)
    sample = AuditSample(weights, worth, sample.is_skipped, nobody, sample.is_asked, nobody, nobody)
    no_predictions = np.empty((len(weights), 0))
    return Evidence(no_predictions, labels.values, sample, weights, np.inf, novelty=0.0 * nobody)
