from .discrete import BernoulliNB, CategoricalNB, MultinomialNB
from .discriminant import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from .gaussian import GaussianNB
from .hmm import HMMClassifier

__all__ = [
    "BernoulliNB",
    "CategoricalNB",
    "GaussianNB",
    "HMMClassifier",
    "LinearDiscriminantAnalysis",
    "MultinomialNB",
    "QuadraticDiscriminantAnalysis",
]
