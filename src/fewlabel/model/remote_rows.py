"""New rows that lie far from every row that a model learned from."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import bdtrc

from fewlabel.core import Array, Data
from fewlabel.model.steps import NOVELTY, REMOTENESS, Model, Step

_UNREACHED = "unreached"


def with_remote_as_novel(model: Model, X: Data, n_jobs: int | None) -> Model:
    """The model, for which remote rows are novel too if far more of ``X`` are than by chance."""
    rule = model.novelty_rule
    n_remote = int((model.measure(REMOTENESS, X, n_jobs) > 1).sum())
    if bdtrc(n_remote - 1, X.shape[0], rule.most_remote_share) > rule.significance:
        return model
    chance = min(1 - rule.remote_share * X.shape[0] / n_remote, rule.most)
    steps = [replace(s, name=_UNREACHED) if s.name == NOVELTY else s for s in model.steps]
    sources = (REMOTENESS, _UNREACHED) if model.has_step(NOVELTY) else (REMOTENESS,)
    return replace(model, steps=(*steps, Step(NOVELTY, partial(_or_remote, chance), sources)))


def _or_remote(chance: float, remoteness: Array, novelty: Array | float = 0.0) -> Array:
    return np.asarray(np.maximum(chance * (remoteness > 1), novelty))
