"""Which classes a decision misses, and what finding more of them would take."""

from dataclasses import dataclass

import numpy as np

from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.inference.evidence import Evidence
from fewlabel.messages import Message
from fewlabel.model.decision import decide

FEWEST_OF_A_CLASS = 5
"""The random labels of a class below which its recall is not given."""

_MOSTLY_MISSED = 0.5
_EXPECTED_RECALL = 0.65  # with more, the misses among a few held-out labels are bad luck
_MOST_NAMED = 3


@dataclass(frozen=True)
class Tradeoff:
    """One class on the held-out labels, under the decision that was made and under ``other``.

    Attributes
    ----------
    recall : the share of its rows that are found
    false_alarms : the share of all rows that are wrongly taken for it
    other : "balanced", or "no costs"
    """

    name: str
    recall: float
    false_alarms: float
    other: str
    other_recall: float
    other_false_alarms: float


def find_tradeoffs(
    evidence: Evidence, names: list[str], costs: Array | None, shares: Array
) -> tuple[list[Tradeoff], list[Notice]]:
    """Compare two decisions for the costliest classes, or else for those that are mostly missed."""
    missed = _missed_classes(evidence, costs)
    if costs is None:
        codes, other, other_costs = missed, "balanced", 1 / shares
    else:
        ranked = np.argsort(-costs, kind="stable")
        codes, other, other_costs = ranked[costs[ranked] > costs.min()], "no costs", None
    recall, alarms = (rates.tolist() for rates in _held_out_rates(evidence, costs))
    other_recall, other_alarms = (
        rates.tolist() for rates in _held_out_rates(evidence, other_costs)
    )
    tradeoffs = [
        Tradeoff(names[c], recall[c], alarms[c], other, other_recall[c], other_alarms[c])
        for c in codes
        if not np.isnan(recall[c])
    ][:_MOST_NAMED]
    if not missed.size:
        return tradeoffs, []

    missed_names = [names[code] for code in missed]
    if costs is None and tradeoffs[0].other_recall > tradeoffs[0].recall:
        first = tradeoffs[0]
        message = Message(
            "missed_class",
            names=missed_names,
            name=first.name,
            recall=first.recall,
            alarms=100 * first.false_alarms,
            other_recall=first.other_recall,
            other_alarms=100 * first.other_false_alarms,
        )
    elif costs is not None and not np.isin(missed, _missed_classes(evidence, None)).any():
        message = Message("missed_for_costs", names=missed_names)
    else:
        message = Message("missed_class_even_so", names=missed_names)
    return tradeoffs, [Notice("missed_class", message)]


def _missed_classes(evidence: Evidence, costs: Array | None) -> Array:
    """The codes, from the commonest, where the held-out labels and the model itself both say so."""
    recall, _ = _held_out_rates(evidence, costs)
    codes, confidence = decide(evidence.predictions, costs)
    sizes = evidence.population @ evidence.predictions
    expected = np.bincount(codes, evidence.population * confidence, len(sizes)) / (sizes + 1e-9)
    missed = np.flatnonzero((recall < _MOSTLY_MISSED) & (expected < _EXPECTED_RECALL))
    return missed[np.argsort(-sizes[missed], kind="stable")]


def _held_out_rates(evidence: Evidence, costs: Array | None) -> tuple[Array, Array]:
    """Each class's recall, which is NaN with too few labels of it, and its false alarms."""
    counted, n_classes = evidence.counted(), evidence.predictions.shape[1]
    truth, weights = counted.truth.astype(int), counted.sample.weights
    codes, _ = decide(counted.predictions, costs)
    is_known = np.bincount(truth, minlength=n_classes) >= FEWEST_OF_A_CLASS
    totals = np.where(is_known, np.bincount(truth, weights, n_classes), np.nan)
    found = np.bincount(truth, weights * (codes == truth), n_classes)
    return found / totals, np.bincount(codes, weights * (codes != truth), n_classes) / weights.sum()
