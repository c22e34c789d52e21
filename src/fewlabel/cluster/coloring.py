"""Putting groups in clusters so that no two that must be apart share one: graph coloring."""

from itertools import count

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from fewlabel.core import Array, Matrix
from fewlabel.errors import InputError
from fewlabel.messages import Message

_MOST_STEPS = 200_000


class InfeasibleError(InputError):
    """No clustering that keeps every cannot-link was found."""


def independent_sets(graph: Matrix) -> list[Array]:
    """The nodes, in sets without an edge inside. The nodes of one set can all move at once."""
    rank = np.random.default_rng(0).permutation(graph.shape[0]) + 1.0
    sets = []
    while rank.any():
        highest_neighbor = graph.sign().multiply(rank).max(axis=1).toarray()
        peaks = np.flatnonzero(rank > highest_neighbor)
        sets.append(peaks)
        rank[peaks] = 0
    return sets


class Coloring:
    """Finds a valid coloring once, and then only makes changes that keep it valid."""

    def __init__(self, apart: Matrix, n_colors: int) -> None:
        self.n_colors = n_colors
        self.sets = [(nodes, apart[nodes]) for nodes in independent_sets(apart)]
        self.edges = sparse.triu(apart).nonzero()
        _, self.component = connected_components(apart, directed=False)
        self.valid = _two_colors(apart) if n_colors == 2 else _search(apart, n_colors)

    def cheapest(self, costs: Array, colors: Array | None) -> Array:
        """A cheap valid coloring under (n_nodes, n_colors) costs, no dearer than ``colors``."""
        nodes, best = np.arange(len(costs)), costs.argmin(axis=1)
        if not (best[self.edges[0]] == best[self.edges[1]]).any():
            return np.asarray(best)
        greedy = self._greedy(costs)
        stuck = np.isin(self.component, self.component[greedy < 0])
        if colors is None or self.n_colors == 2:
            colors = self._renamed(costs, self.valid)
        # Components are independent, so each takes the better of the two.
        gain = np.bincount(self.component, costs[nodes, colors] - costs[nodes, greedy])
        colors = np.where((gain[self.component] > 0) & ~stuck, greedy, colors)
        for members, neighbors in self.sets:
            colors[members] = self._best_free(costs[members], neighbors, colors)
        return colors

    def _best_free(self, costs: Array, neighbors: Matrix, colors: Array) -> Array:
        """Each node's cheapest color that no neighbor has, or -1 at a dead end."""
        costs = np.column_stack([costs, np.zeros(len(costs))])
        owners = np.repeat(np.arange(len(costs)), np.diff(neighbors.indptr))
        costs[owners, colors[neighbors.indices]] = np.inf  # -1, for no color yet, is the spare
        best = costs[:, :-1].argmin(axis=1)
        return np.where(np.isinf(costs[np.arange(len(costs)), best]), -1, best)

    def _greedy(self, costs: Array) -> Array:
        """Of two neighbors that want one color, the one that would lose more goes first."""
        first, second = self.edges
        colors, costs = np.full(len(costs), -1), costs.copy()
        waiting, nodes = np.ones(len(costs), dtype=bool), np.arange(len(costs))
        while waiting.any():
            best = costs.argmin(axis=1)
            waiting &= np.isfinite(costs[nodes, best])
            clash = waiting[first] & waiting[second] & (best[first] == best[second])
            one, other = first[clash], second[clash]
            regret = [
                np.diff(np.partition(costs[side], 1, axis=1)[:, :2])[:, 0] for side in (one, other)
            ]
            served = waiting.copy()
            served[np.where(regret[0] >= regret[1], other, one)] = False
            colors[served], waiting[served] = best[served], False
            for giver, taker in ((first, second), (second, first)):
                costs[taker[served[giver]], best[giver[served[giver]]]] = np.inf
        return colors

    def _renamed(self, costs: Array, colors: Array) -> Array:
        """The same coloring with the colors of each component permuted at the least cost."""
        if self.n_colors == 2:
            nodes = np.arange(len(costs))
            gain = np.bincount(self.component, costs[nodes, colors] - costs[nodes, 1 - colors])
            return np.where(gain[self.component] > 0, 1 - colors, colors)
        renamed = colors.copy()
        for component in np.flatnonzero(np.bincount(self.component) >= self.n_colors):
            members, totals = self.component == component, np.zeros((self.n_colors,) * 2)
            np.add.at(totals, colors[members], costs[members])
            renamed[members] = linear_sum_assignment(totals)[1][colors[members]]
        return renamed


def _two_colors(apart: Matrix) -> Array:
    """Each node has two copies, and an edge joins unlike ones. An odd cycle joins a node's own."""
    _, side = connected_components(
        sparse.block_array([[None, apart], [apart, None]]), directed=False
    )
    own, mirror = np.split(side, 2)
    if (own == mirror).any():
        raise _infeasible(2, proven=True)
    return np.asarray(own < mirror, dtype=int)


def _search(apart: Matrix, n_colors: int) -> Array:
    """Set aside the nodes that can always be colored last, and backtrack on the rest."""
    core, layers = np.ones(apart.shape[0], dtype=bool), []
    while (easy := core & (apart @ core < n_colors)).any():
        layers.append(np.flatnonzero(easy))
        core &= ~easy
    colors = np.full(len(core), -1)
    colors[core] = _backtrack(apart[core][:, core], n_colors)
    for node in np.concatenate([np.empty(0, dtype=int), *reversed(layers)]):
        taken = set(colors[apart.indices[apart.indptr[node] : apart.indptr[node + 1]]].tolist())
        colors[node] = next(color for color in count() if color not in taken)
    return colors


def _backtrack(apart: Matrix, n_colors: int) -> Array:
    """DSATUR (Brélaz, 1979): color next the node with the fewest colors left."""
    n, degrees = apart.shape[0], np.diff(apart.indptr)
    colors, blocked = np.full(n, -1), np.zeros((n, n_colors), dtype=int)
    urgency = degrees / (degrees.max(initial=0) + 1.0)
    trail: list[tuple[int, list[int]]] = []

    def paint(node: int, color: int, sign: int) -> None:
        neighbors = apart.indices[apart.indptr[node] : apart.indptr[node + 1]]
        blocked[neighbors, color] += sign
        urgency[neighbors] += sign * (blocked[neighbors, color] == (sign > 0))
        urgency[node] -= sign * (n_colors + 2)
        colors[node] = color if sign > 0 else -1

    for _ in range(n + _MOST_STEPS // (1 + n // 2_000)):
        if len(trail) == n:
            return colors
        node = int(urgency.argmax())
        # Colors that are not in use yet are all alike, so only the first is tried.
        n_in_use = colors.max() + 1
        is_free = blocked[node, : n_in_use + 1] == 0
        options = np.flatnonzero(is_free)[::-1].tolist()
        while not options:
            if not trail:
                raise _infeasible(n_colors, proven=True)
            node, options = trail.pop()
            paint(node, colors[node], -1)
        paint(node, options.pop(), 1)
        trail.append((node, options))
    raise _infeasible(n_colors, proven=False)


def _infeasible(n_colors: int, *, proven: bool) -> InfeasibleError:
    if proven:
        return InfeasibleError(Message("no_valid_clustering", n_clusters=n_colors))
    return InfeasibleError(Message("clustering_search_gave_up", n_clusters=n_colors))
