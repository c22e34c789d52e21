"""What is known about which rows belong together."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from fewlabel.core import Array, Data, Labels, Matrix, read_labels
from fewlabel.errors import InputError
from fewlabel.messages import Message


class ContradictionError(InputError):
    """The rows of ``chain`` are linked one to the next, but its two ends must be apart."""

    def __init__(self, chain: list[int], name: Callable[[int], str] = str) -> None:
        names = [name(row) for row in chain]
        shown = names if len(names) <= 20 else [*names[:10], "...", *names[-10:]]
        if len(chain) == 1:
            message = Message("row_apart_from_itself", row=names[0])
        else:
            joined = " - ".join(shown)
            message = Message("contradicting_pairs", first=names[0], last=names[-1], chain=joined)
        super().__init__(message)
        self.chain = chain

    def __reduce__(self) -> tuple[type[Self], tuple[list[int]]]:
        return type(self), (self.chain,)


@dataclass(frozen=True)
class Constraints:
    """Labels, must-links and cannot-links, closed under transitivity without listing pairs.

    Rows that must be together form a group, and a cannot-link holds between whole groups. The
    rows of one label are one group, and groups of different labels are apart.

    Attributes
    ----------
    labels : Labels
    must_link, cannot_link : arrays of shape (n_pairs, 2), as given
    groups : array of shape (n_rows,)
        Each row's group, or -1 if nothing is known of it. The first groups are the classes.

    Examples
    --------
    >>> Constraints.of(4, must_link=[(0, 1), (1, 2)], cannot_link=[(2, 0)])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    fewlabel.cluster.constraints.ContradictionError: Rows 2 and 0 ... join them (2 - 1 - 0); ...
    """

    labels: Labels
    must_link: Array
    cannot_link: Array
    groups: Array

    @classmethod
    def of(
        cls,
        n: int,
        y: Data = None,
        must_link: Data = None,
        cannot_link: Data = None,
        missing_label: object = "auto",
    ) -> Self:
        """Check and close the constraints on ``n`` rows."""
        labels = read_labels(np.full(n, np.nan) if y is None else y, missing_label)
        if len(labels.codes) != n:
            raise InputError(Message("y_length", n_labels=len(labels.codes), n_rows=n))
        must, cannot = _pairs(must_link, n, "must_link"), _pairs(cannot_link, n, "cannot_link")
        given = np.flatnonzero(labels.known)
        leaders = given[np.unique(labels.codes[given], return_index=True)[1]]
        links = np.vstack([must, np.column_stack([given, leaders[labels.codes[given]]])])
        graph = sparse.csr_array((np.ones(len(links)), tuple(links.T)), shape=(n, n))
        _, component = connected_components(graph, directed=False)

        by_component = leaders[np.argsort(component[leaders], kind="stable")]
        apart = np.vstack([cannot, np.column_stack([by_component[:-1], by_component[1:]])])
        for first, last in apart[component[apart[:, 0]] == component[apart[:, 1]]]:
            raise ContradictionError(_chain(graph, first, last))
        others = np.setdiff1d(component[np.r_[must.ravel(), cannot.ravel()]], component[leaders])
        numbers = np.full(n, -1)
        numbers[np.r_[component[leaders], others]] = np.arange(len(leaders) + len(others))
        return cls(labels, must, cannot, numbers[component])

    @property
    def n_groups(self) -> int:
        return int(self.groups.max(initial=-1)) + 1

    @property
    def n_classes(self) -> int:
        return len(self.labels.classes)

    @cached_property
    def rows(self) -> Array:
        """The rows of which something is known."""
        return np.flatnonzero(self.groups >= 0)

    @cached_property
    def members(self) -> Matrix:
        """A sparse (n_groups, len(rows)) indicator of each group's rows."""
        positions = (self.groups[self.rows], np.arange(len(self.rows)))
        return sparse.csr_array(
            (np.ones(len(self.rows)), positions), (self.n_groups, len(self.rows))
        )

    @cached_property
    def apart(self) -> Matrix:
        """A sparse, symmetric (n_groups, n_groups) indicator of the groups that must be apart."""
        pairs = np.vstack(
            [self.groups[self.cannot_link], np.column_stack(np.triu_indices(self.n_classes, 1))]
        )
        counts = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (self.n_groups,) * 2)
        return (counts + counts.T).sign()

    def broken(self, clusters: Array) -> tuple[Array, Array]:
        """The given must-links, and the given cannot-links, that a clustering breaks."""
        must, cannot = clusters[self.must_link], clusters[self.cannot_link]
        return self.must_link[must[:, 0] != must[:, 1]], self.cannot_link[
            cannot[:, 0] == cannot[:, 1]
        ]


def _pairs(pairs: Data, n: int, name: str) -> Array:
    array = np.asarray([] if pairs is None else list(pairs) if isinstance(pairs, set) else pairs)
    if array.size == 0:
        return np.empty((0, 2), dtype=int)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise InputError(Message("pairs_malformed", parameter=name))
    if (outside := (array < 0) | (array >= n)).any():
        raise InputError(Message("pair_outside", parameter=name, row=array[outside][0], last=n - 1))
    return array.astype(int)


def _chain(graph: Matrix, first: int, last: int) -> list[int]:
    _, previous = breadth_first_order(graph, last, directed=False)
    chain = [int(first)]
    while chain[-1] != last:
        chain.append(int(previous[chain[-1]]))
    return chain
