from .comparison import Comparison, Ranked, compare
from .cross_validation import (
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
)
from .methods import METHODS, make_method
from .predictions import ClassPredictions
from .scoring import scorer

__all__ = [
    "METHODS",
    "ClassPredictions",
    "Comparison",
    "Ranked",
    "compare",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "learning_curve",
    "make_method",
    "scorer",
]
