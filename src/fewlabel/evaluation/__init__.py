"""Scores, audits and comparisons that are right with blanks."""

from fewlabel.evaluation.comparison import Comparison, Ranked, compare
from fewlabel.evaluation.cross_validation import (
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
)
from fewlabel.evaluation.methods import METHODS, make_method
from fewlabel.evaluation.predictions import ClassPredictions
from fewlabel.evaluation.scores import ClassScores, NumberScores
from fewlabel.evaluation.scoring import scorer
from fewlabel.evaluation.threshold import Threshold, find_threshold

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
