"""Boosting, forests and stacking that never take a blank for a class."""

from fewlabel.ensemble.boosting import AdaBoostClassifier
from fewlabel.ensemble.co_forest import CoForestClassifier
from fewlabel.ensemble.stacking import StackingClassifier, StackingRegressor

__all__ = ["AdaBoostClassifier", "CoForestClassifier", "StackingClassifier", "StackingRegressor"]
