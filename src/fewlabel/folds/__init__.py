"""Splits that test only labeled rows, and the one out-of-fold routine."""

from fewlabel.folds.out_of_fold import class_scores, fit_fold, out_of_fold
from fewlabel.folds.split import Fold, LabeledSplit, labeled_folds, teachable, tested_rows

__all__ = [
    "Fold",
    "LabeledSplit",
    "class_scores",
    "fit_fold",
    "labeled_folds",
    "out_of_fold",
    "teachable",
    "tested_rows",
]
