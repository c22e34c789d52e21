"""Classifiers that model how each class makes its rows, and learn from blank rows by EM."""

from fewlabel.generative.discrete import BernoulliNB, CategoricalNB, MultinomialNB
from fewlabel.generative.discriminant import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from fewlabel.generative.gaussian import GaussianNB
from fewlabel.generative.hmm import HMMClassifier

__all__ = [
    "BernoulliNB",
    "CategoricalNB",
    "GaussianNB",
    "HMMClassifier",
    "LinearDiscriminantAnalysis",
    "MultinomialNB",
    "QuadraticDiscriminantAnalysis",
]
