"""From class probabilities to a class, at the least expected cost."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from fewlabel.core import Array
from fewlabel.errors import InputError, unknown
from fewlabel.messages import N_, Message

if TYPE_CHECKING:
    from fewlabel.labels.label_set import LabelSet


def decide(probabilities: Array, costs: Array | None = None) -> tuple[Array, Array]:
    """Each row's class code, and the probability that it is right.

    ``costs`` say what missing each class costs (Elkan, 2001). The probabilities are not bent.

    >>> decide(np.array([[0.8, 0.2]]), costs=np.array([1, 5]))
    (array([1]), array([0.2]))
    """
    codes = (probabilities if costs is None else probabilities * costs).argmax(axis=1)
    return codes, probabilities[np.arange(len(codes)), codes]


def balanced_costs(costs: Array | None, shares: Array) -> Array:
    """The costs over the class shares, which maximizes balanced accuracy."""
    return np.asarray((1 if costs is None else costs) / shares)


def read_costs(class_weight: object, classes: Array, shares: Array) -> Array | None:
    """One for each class."""
    if class_weight is None:
        return None
    if class_weight == "balanced":
        return balanced_costs(None, shares)
    if not isinstance(class_weight, Mapping) or not all(map(is_cost, class_weight.values())):
        raise InputError(Message("bad_class_weight"))
    return np.array([float(class_weight.get(name, 1)) for name in classes.tolist()])


def is_cost(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < np.inf


def check_costs(class_weight: object, labels: "LabelSet") -> None:
    """Refuse a name that is no class, unless every class has a cost, as in a fold that lost one."""
    names = labels.classes.tolist()
    if isinstance(class_weight, Mapping) and not class_weight.keys() >= set(names):
        for name in class_weight.keys() - {*names, *(one.name for one in labels.listed)}:
            raise unknown(N_("class"), str(name), map(str, names))
