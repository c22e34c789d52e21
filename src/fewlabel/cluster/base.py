"""What every guided clusterer shares."""

import warnings
from abc import ABCMeta, abstractmethod
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.cluster.constraints import Constraints
from fewlabel.core import Array, Data
from fewlabel.errors import InputError
from fewlabel.graph import NeighborIndex
from fewlabel.messages import Message


class GuidedClusterer(ClusterMixin, BaseEstimator, metaclass=ABCMeta):  # type: ignore[misc]
    """A clusterer that takes partial labels, pairs, or both.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Each row's cluster, from 0.
    classes_ : array of shape (n_classes,)
        The given labels.
    cluster_names_ : array of shape (n_clusters,)
        The class that each cluster stands for, or None for a group that nobody named.
    broken_must_link_, broken_cannot_link_ : arrays of shape (n_broken, 2)
    """

    n_clusters: int
    missing_label: object
    _keeps_classes_apart = False

    @abstractmethod
    def _cluster(self, X: Array, constraints: Constraints) -> Array:
        """Each row's cluster."""

    def fit(
        self, X: Data, y: Data = None, must_link: Data = None, cannot_link: Data = None
    ) -> Self:
        """Cluster the rows.

        Parameters
        ----------
        X : array of shape (n_rows, n_features)
        y : array of shape (n_rows,), default=None
            Labels, with blanks. Rows of one label belong together, and those of two apart.
        must_link, cannot_link : arrays of shape (n_pairs, 2), default=None
            Pairs of row positions.
        """
        X = validate_data(self, X, dtype=[np.float64, np.float32])
        if not 1 <= self.n_clusters <= len(X):
            raise InputError(Message("bad_n_clusters", n_clusters=self.n_clusters, n_rows=len(X)))
        constraints = Constraints.of(len(X), y, must_link, cannot_link, self.missing_label)
        self.n_clusters_ = self.n_clusters
        if self._keeps_classes_apart and constraints.n_classes > self.n_clusters:
            self.n_clusters_ = constraints.n_classes
            warnings.warn(
                f"The labels name {self.n_clusters_} classes, so there are that many clusters.",
                stacklevel=2,
            )
        self.labels_ = self._cluster(X, constraints)
        self.classes_ = constraints.labels.classes
        self.broken_must_link_, self.broken_cannot_link_ = constraints.broken(self.labels_)
        self.cluster_names_ = name_clusters(self.labels_, constraints, self.n_clusters_)
        return self

    def fit_predict(
        self, X: Data, y: Data = None, must_link: Data = None, cannot_link: Data = None
    ) -> Array:
        """`fit`, and return ``labels_``. Unlike scikit-learn's, it passes ``y`` on."""
        return self.fit(X, y, must_link, cannot_link).labels_

    def _new_rows(self, X: Data) -> Array:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=[np.float64, np.float32], reset=False))


class NearestRowClusterer(GuidedClusterer):
    """A clusterer without centers, which puts a new row with the nearest row that it knows."""

    _index: NeighborIndex

    def _place(self, X: Array) -> Array:
        return X

    def predict(self, X: Data) -> Array:
        """The cluster of the nearest training row."""
        points = self._place(self._new_rows(X))
        return np.asarray(self.labels_[self._index.query(points, 1)[1][:, 0]])


def name_clusters(clusters: Array, constraints: Constraints, n_clusters: int) -> Array:
    """Give each class to a different cluster, so that the most labeled rows are in theirs."""
    labels, names = constraints.labels, np.full(n_clusters, None)
    overlap = np.zeros((n_clusters, constraints.n_classes))
    np.add.at(overlap, (clusters[labels.known], labels.codes[labels.known]), 1)
    for cluster, code in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        names[cluster] = labels.classes[code].item() if overlap[cluster, code] else None
    return names
