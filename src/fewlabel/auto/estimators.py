"""The blend's estimator for each task."""

from fewlabel.auto.base import AutoEstimator
from fewlabel.auto.classifier import AutoClassifier
from fewlabel.auto.regressor import AutoRegressor
from fewlabel.errors import unknown
from fewlabel.messages import N_

_BY_TASK: dict[str, type[AutoEstimator]] = {
    kind.task.name: kind for kind in (AutoClassifier, AutoRegressor)
}


def estimator_for(task: str) -> type[AutoEstimator]:
    """`AutoClassifier` for ``"classification"``, and `AutoRegressor` for ``"regression"``."""
    if task not in _BY_TASK:
        raise unknown(N_("task"), task, _BY_TASK)
    return _BY_TASK[task]
