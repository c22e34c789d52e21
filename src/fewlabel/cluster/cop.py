"""k-means with hard constraints."""

from fewlabel.cluster.coloring import Coloring
from fewlabel.cluster.constraints import Constraints
from fewlabel.cluster.lloyd import Assignment, GuidedKMeans
from fewlabel.core import Array


class COPKMeans(GuidedKMeans):
    """k-means that never breaks a constraint (Wagstaff, Cardie, Rogers and Schrödl, 2001).

    Must-linked rows move as one. Keeping the cannot-links is graph coloring: a valid coloring is
    found first, by backtracking, and takes over wherever the greedy assignment meets a dead end.
    Two clusters are always solved exactly. With more, a bounded search may give up on a dense web
    of cannot-links. One wrong constraint can force a poor result; `PCKMeans` forgives it. A step
    costs ``n_rows * n_features * n_clusters``.

    Parameters
    ----------
    n_clusters : int, default=8
        Raised, with a warning, if the labels name more classes.
    n_init : int, default=4
        The starts, of which the best is kept. One is enough when every cluster has a label.
    max_iter : int, default=300
    tol : float, default=1e-4
        As for scikit-learn's ``KMeans``.
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    labels_, cluster_centers_, inertia_, n_iter_
        As for scikit-learn's ``KMeans``.
    cluster_names_ : array of shape (n_clusters,)
        The class that each cluster stands for, or None for a group that nobody named.
    broken_must_link_, broken_cannot_link_ : arrays of shape (n_broken, 2)
        Always empty here.

    Examples
    --------
    >>> X = [[0.0], [1.0], [9.0], [10.0]]
    >>> labels = COPKMeans(2).fit_predict(X, cannot_link=[(0, 1)], must_link=[(2, 3)])
    >>> bool(labels[0] != labels[1] and labels[2] == labels[3])
    True
    """

    _keeps_classes_apart = True

    def _assignment(self, X: Array, constraints: Constraints) -> Assignment:
        coloring = Coloring(constraints.apart, self.n_clusters_)
        groups = constraints.groups[constraints.rows]
        leaders = constraints.members.indices[constraints.members.indptr[:-1]]

        def assign(distances: Array, last: Array | None) -> tuple[Array, float]:
            colors = None if last is None else last[leaders]
            return coloring.cheapest(constraints.members @ distances, colors)[groups], 0.0

        return assign
