"""k-means that starts from labeled rows."""

import numpy as np

from fewlabel.cluster.constraints import Constraints
from fewlabel.cluster.lloyd import Assignment, GuidedKMeans
from fewlabel.core import Array, Seed


class SeededKMeans(GuidedKMeans):
    """k-means whose first centers are the means of the classes (Basu, Banerjee and Mooney, 2002).

    Cluster ``i`` starts from ``classes_[i]``. Further clusters start by k-means++ far from those,
    and find groups that nobody has named. Like k-means it assumes round clusters of like spread.
    A step costs ``n_rows * n_features * n_clusters``.

    Parameters
    ----------
    pin_seeds : bool, default=True
        True keeps labeled rows in their class's cluster, and must-linked rows together. False
        lets them move, which forgives wrong labels. Cannot-links are only reported.
    n_clusters, n_init, max_iter, tol, random_state, missing_label
        As for `COPKMeans`, and so are the attributes.

    Examples
    --------
    >>> X = [[0.0], [1.0], [10.0], [11.0], [30.0], [31.0]]
    >>> model = SeededKMeans(3).fit(X, ["low", None, "mid", None, None, None])
    >>> model.cluster_names_[model.labels_].tolist()
    ['low', 'low', 'mid', 'mid', None, None]
    """

    _keeps_classes_apart = True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        pin_seeds: bool = True,
        n_init: int = 4,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        super().__init__(
            n_clusters,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
            missing_label=missing_label,
        )
        self.pin_seeds = pin_seeds

    def _assignment(self, X: Array, constraints: Constraints) -> Assignment:
        n_classes = constraints.n_classes

        def assign(distances: Array, last: Array | None) -> tuple[Array, float]:
            if not self.pin_seeds:
                return distances.argmin(axis=1), 0.0
            clusters = (constraints.members @ distances).argmin(axis=1)
            clusters[:n_classes] = np.arange(n_classes)
            return clusters[constraints.groups[constraints.rows]], 0.0

        return assign
