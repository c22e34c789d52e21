"""The blend of many methods that `fewlabel fill` uses."""

from fewlabel.auto.ask import Questions
from fewlabel.auto.base import HeldOut, Progress
from fewlabel.auto.classifier import AutoClassifier
from fewlabel.auto.regressor import AutoRegressor
from fewlabel.auto.unlabeled import first_questions

__all__ = ["AutoClassifier", "AutoRegressor", "HeldOut", "Progress", "Questions", "first_questions"]
