"""Methods that label blank rows with their own confident guesses, and learn from those."""

from fewlabel.pseudo_label.co_em import CoEMClassifier
from fewlabel.pseudo_label.co_training import CoTrainingClassifier
from fewlabel.pseudo_label.coreg import CoTrainingRegressor
from fewlabel.pseudo_label.graph_self_training import GraphSelfTrainingClassifier
from fewlabel.pseudo_label.self_training import SelfTrainingClassifier
from fewlabel.pseudo_label.tri_training import TriTrainingClassifier

__all__ = [
    "CoEMClassifier",
    "CoTrainingClassifier",
    "CoTrainingRegressor",
    "GraphSelfTrainingClassifier",
    "SelfTrainingClassifier",
    "TriTrainingClassifier",
]
