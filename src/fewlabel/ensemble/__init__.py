"""Boosting, forests and stacking that never take a blank for a class."""

from fewlabel.ensemble.boosting import AdaBoostClassifier
from fewlabel.ensemble.co_forest import CoForestClassifier
from fewlabel.ensemble.stacking import StackingClassifier, StackingRegressor
from fewlabel.ensemble.supervised import (
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "BaggingClassifier",
    "BaggingRegressor",
    "CoForestClassifier",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "StackingClassifier",
    "StackingRegressor",
]
