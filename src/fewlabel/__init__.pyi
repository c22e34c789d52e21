from .active import ActiveLearner
from .auto import AutoClassifier, AutoRegressor, first_questions
from .calibration import (
    CalibratedClassifierCV,
    FixedThresholdClassifier,
    TunedThresholdClassifierCV,
    calibration_curve,
)
from .cluster import (
    ConstrainedAgglomerative,
    ConstrainedSpectral,
    Constraints,
    COPKMeans,
    MetricLearner,
    MPCKMeans,
    PCKMeans,
    SeededKMeans,
)
from .core import LabeledOnly
from .ensemble import (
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
from .errors import InputError
from .evaluation import (
    compare,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
    scorer,
)
from .features import TableEncoder
from .folds import LabeledSplit
from .generative import (
    BernoulliNB,
    CategoricalNB,
    GaussianNB,
    HMMClassifier,
    LinearDiscriminantAnalysis,
    MultinomialNB,
    QuadraticDiscriminantAnalysis,
)
from .graph import (
    GraphRegressor,
    GraphSmoother,
    LabelPropagation,
    LabelSpreading,
    PoissonLearning,
    neighbor_graph,
)
from .kernel import GaussianProcessRegressor, KernelRidgeClassifier, KernelRidgeRegressor
from .metrics import reliability
from .model_file import load, save
from .pseudo_label import (
    CoEMClassifier,
    CoTrainingClassifier,
    CoTrainingRegressor,
    GraphSelfTrainingClassifier,
    SelfTrainingClassifier,
    TriTrainingClassifier,
)
from .svm import TransductiveSVC
from .workflows import fill

__version__: str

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
    "CoEMClassifier",
    "CoForestClassifier",
    "CoTrainingClassifier",
    "CoTrainingRegressor",
    "ConstrainedAgglomerative",
    "ConstrainedSpectral",
    "Constraints",
    "FixedThresholdClassifier",
    "GaussianNB",
    "GaussianProcessRegressor",
    "GraphRegressor",
    "GraphSelfTrainingClassifier",
    "GraphSmoother",
    "HMMClassifier",
    "InputError",
    "KernelRidgeClassifier",
    "KernelRidgeRegressor",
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
