from .comparison import Comparison, Ranked, compare
from .cross_validation import (
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
)
from .methods import METHODS, make_method
from .predictions import ClassPredictions
from .scores import ClassScores, NumberScores
from .scoring import scorer
from .threshold import Threshold, find_threshold

__all__ = [
    "METHODS",
    "ClassPredictions",
    "ClassScores",
    "Comparison",
    "NumberScores",
    "Ranked",
    "Threshold",
    "compare",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "find_threshold",
    "learning_curve",
    "make_method",
    "scorer",
]
