from .base import AutoEstimator
from .classifier import AutoClassifier
from .estimators import estimator_for
from .questions import Questions, first_questions
from .regressor import AutoRegressor

__all__ = [
    "AutoClassifier",
    "AutoEstimator",
    "AutoRegressor",
    "Questions",
    "estimator_for",
    "first_questions",
]
