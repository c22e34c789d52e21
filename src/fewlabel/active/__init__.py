"""Labels over time: ask, answer, update."""

from fewlabel.active.learner import ActiveLearner

__all__ = ["ActiveLearner"]
