"""Everything that can be imported from ``fewlabel`` itself."""

from fewlabel.active import ActiveLearner
from fewlabel.auto import AutoClassifier, AutoRegressor, first_questions
from fewlabel.calibration import (
    CalibratedClassifierCV,
    FixedThresholdClassifier,
    TunedThresholdClassifierCV,
    calibration_curve,
)
from fewlabel.cluster import (
    ConstrainedAgglomerative,
    ConstrainedSpectral,
    Constraints,
    COPKMeans,
    MetricLearner,
    MPCKMeans,
    PCKMeans,
    SeededKMeans,
)
from fewlabel.core import LabeledOnly
from fewlabel.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
    CoForestClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    StackingRegressor,
)
from fewlabel.errors import InputError
from fewlabel.evaluation import (
    compare,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
    scorer,
)
from fewlabel.features import TableEncoder
from fewlabel.folds import LabeledSplit
from fewlabel.generative import (
    BernoulliNB,
    CategoricalNB,
    GaussianNB,
    HMMClassifier,
    LinearDiscriminantAnalysis,
    MultinomialNB,
    QuadraticDiscriminantAnalysis,
)
from fewlabel.graph import (
    GraphRegressor,
    GraphSmoother,
    LabelPropagation,
    LabelSpreading,
    PoissonLearning,
    neighbor_graph,
)
from fewlabel.metrics import reliability
from fewlabel.model_file import load, save
from fewlabel.pseudo_label import (
    CoTrainingClassifier,
    CoTrainingRegressor,
    SelfTrainingClassifier,
    TriTrainingClassifier,
)
from fewlabel.svm import TransductiveSVC
from fewlabel.workflows import fill

__all__ = [
    "ActiveLearner",
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "AutoClassifier",
    "AutoRegressor",
    "BaggingClassifier",
    "BaggingRegressor",
    "BernoulliNB",
    "COPKMeans",
    "CalibratedClassifierCV",
    "CategoricalNB",
    "CoForestClassifier",
    "CoTrainingClassifier",
    "CoTrainingRegressor",
    "ConstrainedAgglomerative",
    "ConstrainedSpectral",
    "Constraints",
    "FixedThresholdClassifier",
    "GaussianNB",
    "GraphRegressor",
    "GraphSmoother",
    "HMMClassifier",
    "InputError",
    "LabelPropagation",
    "LabelSpreading",
    "LabeledOnly",
    "LabeledSplit",
    "LinearDiscriminantAnalysis",
    "MPCKMeans",
    "MetricLearner",
    "MultinomialNB",
    "PCKMeans",
    "PoissonLearning",
    "QuadraticDiscriminantAnalysis",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "SeededKMeans",
    "SelfTrainingClassifier",
    "StackingClassifier",
    "StackingRegressor",
    "TableEncoder",
    "TransductiveSVC",
    "TriTrainingClassifier",
    "TunedThresholdClassifierCV",
    "calibration_curve",
    "compare",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "fill",
    "first_questions",
    "learning_curve",
    "load",
    "neighbor_graph",
    "reliability",
    "save",
    "scorer",
]
