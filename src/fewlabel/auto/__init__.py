"""The blend of many methods that `fewlabel fill` uses: prepare, fit the members, assess."""

from fewlabel.auto.base import AutoEstimator
from fewlabel.auto.classifier import AutoClassifier
from fewlabel.auto.held_out import HeldOut
from fewlabel.auto.prepared import Progress
from fewlabel.auto.questions import Questions, first_questions
from fewlabel.auto.regressor import AutoRegressor
from fewlabel.errors import unknown
from fewlabel.messages import N_

__all__ = [
    "AutoClassifier",
    "AutoEstimator",
    "AutoRegressor",
    "HeldOut",
    "Progress",
    "Questions",
    "estimator_for",
    "first_questions",
]

_BY_TASK: dict[str, type[AutoEstimator]] = {
    kind.task.name: kind for kind in (AutoClassifier, AutoRegressor)
}


def estimator_for(task: str) -> type[AutoEstimator]:
    """`AutoClassifier` for ``"classification"``, and `AutoRegressor` for ``"regression"``."""
    if task not in _BY_TASK:
        raise unknown(N_("task"), task, _BY_TASK)
    return _BY_TASK[task]
