"""What a decision misses, and what finding more of it would take."""

from dataclasses import dataclass

import numpy as np

from fewlabel.auto import AutoClassifier
from fewlabel.auto.decision import decide
from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.messages import Message

_MOSTLY_MISSED = 0.5
_EXPECTED_RECALL = 0.65  # with more, the misses among a few held-out labels are bad luck
_FEWEST_TO_MISS = 3
_MOST_NAMED = 3


@dataclass(frozen=True)
class Trade:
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


def find_trades(model: AutoClassifier, balanced: bool) -> list[Trade]:
    """For the classes that cost the most, or else for those that are mostly missed."""
    costs = model.decision_costs(balanced)
    if costs is None:
        codes, other, other_costs = missed_classes(model, None), "balanced", 1 / model.class_prior_
    else:
        ranked = np.argsort(-costs, kind="stable")
        codes, other, other_costs = ranked[costs[ranked] > costs.min()], "no costs", None
    found, alarms = _held_out_rates(model, costs)
    other_found, other_alarms = _held_out_rates(model, other_costs)
    names = model.class_names()
    return [
        Trade(names[c], found[c], alarms[c], other, other_found[c], other_alarms[c])
        for c in codes[_support(model)[codes] >= _FEWEST_TO_MISS][:_MOST_NAMED]
    ]


def missed_classes(model: AutoClassifier, costs: Array | None) -> Array:
    """The codes, from the commonest, where the held-out labels and the model itself both say so."""
    recall, _ = _held_out_rates(model, costs)
    on_blanks = model.fit_.assessment.delivered.on_blanks
    codes, confidence = decide(on_blanks, costs)
    expected = np.bincount(codes, confidence, len(recall)) / (on_blanks.sum(axis=0) + 1e-9)
    support = _support(model)
    is_missed = (np.array(recall) < _MOSTLY_MISSED) & (expected < _EXPECTED_RECALL)
    missed = np.flatnonzero(is_missed & (support >= _FEWEST_TO_MISS))
    return missed[np.argsort(-support[missed], kind="stable")]


def missed_notices(model: AutoClassifier, balanced: bool) -> list[Notice]:
    costs = model.decision_costs(balanced)
    missed = [model.class_names()[code] for code in missed_classes(model, costs)]
    if not missed:
        return []
    if costs is None:
        trade = find_trades(model, balanced)[0]
        if trade.other_recall > trade.recall:
            message = Message(
                "missed_class",
                names=missed,
                name=trade.name,
                recall=trade.recall,
                alarms=100 * trade.false_alarms,
                other_recall=trade.other_recall,
                other_alarms=100 * trade.other_false_alarms,
            )
            return [Notice("missed_class", message)]
    elif not np.isin(missed_classes(model, costs), missed_classes(model, None)).any():
        return [Notice("missed_class", Message("missed_for_costs", names=missed))]
    return [Notice("missed_class", Message("missed_class_even_so", names=missed))]


def _support(model: AutoClassifier) -> Array:
    return np.bincount(model.held_out_.counted().truth, minlength=len(model.classes_))


def _held_out_rates(model: AutoClassifier, costs: Array | None) -> tuple[list[float], list[float]]:
    """Each class's recall, which is NaN without a label of it, and its false alarms."""
    held_out, n_classes = model.held_out_.counted(), len(model.classes_)
    codes, _ = decide(held_out.predicted, costs)
    is_right, weights = codes == held_out.truth, held_out.weights
    totals = np.bincount(held_out.truth, weights, n_classes)
    found = np.bincount(held_out.truth, weights * is_right, n_classes)
    alarms = np.bincount(codes, weights * ~is_right, n_classes) / weights.sum()
    return (found / np.where(totals > 0, totals, np.nan)).tolist(), alarms.tolist()
