"""The semi-supervised support vector machine."""

from fewlabel.svm.transductive import TransductiveSVC

__all__ = ["TransductiveSVC"]
