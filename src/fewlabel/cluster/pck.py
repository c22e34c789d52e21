"""k-means with soft constraints."""

import numpy as np
from scipy import sparse

from fewlabel.cluster.coloring import independent_sets
from fewlabel.cluster.constraints import Constraints
from fewlabel.cluster.lloyd import Assignment, GuidedKMeans
from fewlabel.core import Array, Seed
from fewlabel.errors import InputError
from fewlabel.messages import Message


class PCKMeans(GuidedKMeans):
    """k-means with a penalty for each broken constraint (Basu, Banerjee and Mooney, 2004).

    It minimizes ``Σ |x - μ|² + w · n_broken``, moving rows one at a time and must-linked groups
    as wholes. A label counts as one constraint, between a row and its class's cluster. Like
    k-means it assumes round clusters of like spread. A step costs
    ``n_rows * n_features * n_clusters``, plus ``n_pairs * n_clusters``.

    Parameters
    ----------
    weight : float, default=1.0
        The penalty ``w``, in units of the mean squared distance from a row to the mean of all.
    n_clusters, n_init, max_iter, tol, random_state, missing_label
        As for `COPKMeans`.

    Attributes
    ----------
    broken_must_link_, broken_cannot_link_ : arrays of shape (n_broken, 2)
        The pairs that it broke. Other attributes are as for `COPKMeans`.

    Examples
    --------
    >>> X = [[0.0], [1.0], [9.0], [10.0]]
    >>> PCKMeans(2).fit(X, must_link=[(0, 1), (0, 3)]).broken_must_link_.tolist()
    [[0, 3]]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        weight: float = 1.0,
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
        self.weight = weight

    def _assignment(self, X: Array, constraints: Constraints) -> Assignment:
        if self.weight < 0:
            raise InputError(Message("bad_weight", value=self.weight))
        return _Penalties(constraints, self.n_clusters, self.weight * X.var(axis=0).sum())


class _Penalties:
    """Iterated conditional modes (Besag, 1986) on the constrained rows."""

    def __init__(self, constraints: Constraints, n_clusters: int, weight: float) -> None:
        rows, self.constraints, self.weight = constraints.rows, constraints, weight
        self.must, self.cannot = (
            np.searchsorted(rows, p) for p in (constraints.must_link, constraints.cannot_link)
        )
        signs = np.repeat([-weight, weight], [len(self.must), len(self.cannot)])
        links = sparse.csr_array(
            (signs, tuple(np.vstack([self.must, self.cannot]).T)), (len(rows),) * 2
        )
        self.links = links + links.T - 2 * sparse.diags_array(links.diagonal())
        self.sets = (
            [(nodes, self.links[nodes]) for nodes in independent_sets(abs(self.links))]
            if len(rows)
            else []
        )
        # `initial_centers` gives the first clusters to the largest classes, in their order.
        sizes = constraints.members.sum(axis=1)[: constraints.n_classes]
        named = np.sort(np.argsort(-sizes, kind="stable")[:n_clusters])
        codes = constraints.labels.codes[rows]
        home = np.zeros((len(rows), n_clusters), dtype=bool)
        home[:, : len(named)] = codes[:, None] == named
        self.astray = weight * (home.any(axis=1, keepdims=True) & ~home)

    def __call__(self, distances: Array, last: Array | None) -> tuple[Array, float]:
        costs, members = distances + self.astray, self.constraints.members
        groups, nodes = self.constraints.groups[self.constraints.rows], np.arange(len(costs))
        clusters = costs.argmin(axis=1) if last is None else last.copy()
        # No single row of a group can leave the others, so the group is also offered as a whole.
        whole = (members @ costs).argmin(axis=1)[groups]
        gain = costs[nodes, clusters] - costs[nodes, whole]
        first, second = self.must.T
        np.add.at(gain, first, self.weight * (clusters[first] != clusters[second]))
        for own, other in (self.cannot.T, self.cannot.T[::-1]):
            clashes = (clusters[own] == clusters[other]) * 1.0 - (whole[own] == clusters[other])
            np.add.at(gain, own, self.weight * clashes)
        clusters = np.where((members @ gain)[groups] > 0, whole, clusters)
        for movers, links in self.sets:
            local = costs[movers]
            owners = np.repeat(np.arange(len(movers)), np.diff(links.indptr))
            np.add.at(local, (owners, clusters[links.indices]), links.data)
            clusters[movers] = local.argmin(axis=1)
        n_broken = (clusters[first] != clusters[second]).sum() + (
            np.diff(clusters[self.cannot]) == 0
        ).sum()
        return clusters, float(self.weight * n_broken + self.astray[nodes, clusters].sum())
