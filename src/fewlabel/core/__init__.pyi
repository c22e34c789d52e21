from .adapters import (
    LabeledOnly,
    blank_aware,
    fit_weighted,
    logistic_regression,
    uses_blanks,
)
from .base import (
    BlankAwareClassifier,
    BlankAwareRegressor,
    SemiSupervisedClassifier,
)
from .blanks import MAX_CLASSES, Labels, is_missing, read_labels, read_targets
from .convergence import Monitor
from .rows import Array, Data, Matrix, Seed, n_rows, take_columns, take_rows
from .shares import chance_of_quotas, estimate_shares, share_offsets

__all__ = [
    "MAX_CLASSES",
    "Array",
    "BlankAwareClassifier",
    "BlankAwareRegressor",
    "Data",
    "LabeledOnly",
    "Labels",
    "Matrix",
    "Monitor",
    "Seed",
    "SemiSupervisedClassifier",
    "blank_aware",
    "chance_of_quotas",
    "estimate_shares",
    "fit_weighted",
    "is_missing",
    "logistic_regression",
    "n_rows",
    "read_labels",
    "read_targets",
    "share_offsets",
    "take_columns",
    "take_rows",
    "uses_blanks",
]
