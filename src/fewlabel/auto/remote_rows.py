"""New rows that lie far from every row that a model learned from."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import bdtrc

from fewlabel.auto.model import MOST_NOVELTY, NOVELTY, REMOTENESS, Model, Step
from fewlabel.core import Array, Data

REMOTE_SHARE = 0.02
"""Of the rows that were learned from, so many count as remote."""
_REMOTE_MARGIN = 2  # the radius is itself an estimate
_SIGNIFICANCE = 1e-3
_UNREACHED = "unreached"


def with_remote_as_novel(model: Model, X: Data, n_jobs: int | None) -> Model:
    """The model, for which remote rows are novel too if far more of ``X`` are than by chance."""
    n_remote = int((model.measure(REMOTENESS, X, n_jobs) > 1).sum())
    if bdtrc(n_remote - 1, X.shape[0], _REMOTE_MARGIN * REMOTE_SHARE) > _SIGNIFICANCE:
        return model
    chance = min(1 - REMOTE_SHARE * X.shape[0] / n_remote, MOST_NOVELTY)
    steps = [replace(s, name=_UNREACHED) if s.name == NOVELTY else s for s in model.steps]
    sources = (REMOTENESS, _UNREACHED) if model.has_step(NOVELTY) else (REMOTENESS,)
    return replace(model, steps=(*steps, Step(NOVELTY, partial(_or_remote, chance), sources)))


def _or_remote(chance: float, remoteness: Array, novelty: Array | float = 0.0) -> Array:
    return np.asarray(np.maximum(chance * (remoteness > 1), novelty))
