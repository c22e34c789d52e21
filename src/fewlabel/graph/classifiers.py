"""Classifiers that spread labels over the graph. Each is one linear system."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from fewlabel.core import (
    Array,
    Data,
    Matrix,
    SemiSupervisedClassifier,
    estimate_shares,
    share_offsets,
)
from fewlabel.core.base import class_weights, reweighted
from fewlabel.core.shares import checked_priors
from fewlabel.errors import InputError
from fewlabel.graph.base import GraphEstimator, LinearSystem, degrees, flag_unreached
from fewlabel.messages import Message

_FAINT = 0.01  # of the mean strength of a row's scores
_FEW_FAINT_ROWS = 0.002  # a share that is not worth a second solve


class GraphClassifier(SemiSupervisedClassifier, GraphEstimator):
    """Build the graph, solve the method's system, respect the priors, and flag unreached rows."""

    def __init__(
        self,
        kernel: str = "knn",
        *,
        n_neighbors: int = 10,
        gamma: float | None = None,
        metric: str = "euclidean",
        scale: bool | str = "auto",
        priors: Data = None,
        class_weight: dict[object, float] | str | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        missing_label: object = "auto",
    ) -> None:
        self.kernel = kernel
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.metric = metric
        self.scale = scale
        self.priors = priors
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.missing_label = missing_label

    @abstractmethod
    def _system(self, graph: Matrix, sources: Array) -> LinearSystem:
        """The linear system whose solution scores each row for each class.

        ``sources`` has each label's weight in the column of its class.
        """

    def _log_scores(self, solution: Array) -> Array:
        """Class mass normalization: each class's total score becomes its prior."""
        mass = np.maximum(solution, 0) + 1e-12 * (np.abs(solution).max() or 1)
        return np.asarray(np.log(mass * self.class_prior_ / mass.sum(axis=0)))

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Spread the labels of ``y`` over the graph of ``X``, each as strongly as it weighs."""
        X = self._validate(X, reset=True)
        labels, weights = self._read_weighted_labels(X, y, sample_weight)
        sources = labels.one_hot()
        sources *= weights[:, None]
        self.class_prior_ = (
            estimate_shares(sources.sum(axis=0))
            if self.priors is None
            else checked_priors(self.priors, len(self.classes_))
        )
        graph = self._build_graph(X)
        self.unreached_ = flag_unreached(graph, labels.known)
        inferred = ~self.unreached_ & ~labels.known
        self._set_transduction(labels, self._propagate(graph, sources, inferred))
        # New rows average these before the class weights apply, as the training rows do.
        self._distributions = self.label_distributions_
        self._class_weight = class_weights(self.class_weight, labels)
        self._set_transduction(labels, self._weighted(self._distributions))
        return self

    def _propagate(self, graph: Matrix, sources: Array, inferred: Array) -> Array:
        """The class probabilities of the ``inferred`` rows, and the priors for all others."""
        system = self._system(graph, sources)
        self.n_iter_ = 1
        if not inferred.any():
            return np.tile(self.class_prior_, (len(sources), 1))
        solution, self.n_iter_ = system.solve(self.tol, self.max_iter, self._builder.order)
        del system  # as large as the graph
        self._carry_to_faint_rows(graph, solution, inferred)
        distributions = np.tile(self.class_prior_, (len(sources), 1))
        distributions[inferred] = softmax(self._log_scores(solution[inferred]), axis=1)
        return distributions

    def _carry_to_faint_rows(self, graph: Matrix, solution: Array, inferred: Array) -> None:
        """Along a thin cluster, scores fade below the solver's error, which must not decide.

        Such rows take the harmonic extension of the scores around them, which does not fade.
        """
        strength = np.abs(solution).sum(axis=1)
        faint = inferred & (strength < _FAINT * strength[inferred].mean())
        if faint.mean() > _FEW_FAINT_ROWS:
            edges, solution[faint] = graph[faint], 0
            system = LinearSystem(degrees(edges), edges[:, faint], edges @ solution)
            solution[faint] = system.solve(self.tol, self.max_iter)[0]

    def predict_proba(self, X: Data) -> Array:
        """The mean class distribution of the nearest training rows."""
        return self._weighted(self._neighbor_weights(X) @ self._distributions)

    def _weighted(self, distributions: Array) -> Array:
        return reweighted(distributions + 1e-12 * self.class_prior_, self._class_weight)


class LabelPropagation(GraphClassifier):
    """The harmonic solution of Zhu, Ghahramani and Lafferty (2003).

    The given labels are fixed and each blank row is the weighted mean of its neighbors:
    ``(D - W)_uu F_u = W_ul Y_l``. A score is the chance that a random walk from the row meets
    that class first. With very few labels in many rows the scores flatten; `PoissonLearning`
    does better there. Each solver step costs ``n_rows * n_neighbors * n_classes``.

    Parameters and attributes are those of `LabelSpreading`, without ``alpha``.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]]
    >>> LabelPropagation(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 7]).transduction_.tolist()
    [0, 0, 0, 7, 7, 7]
    """

    def _system(self, graph: Matrix, sources: Array) -> LinearSystem:
        is_blank = ~sources.any(axis=1)
        blank = sparse.diags_array(is_blank.astype(float))
        pulls = graph @ np.where(is_blank, 1, sources.sum(axis=1))  # a label pulls by its weight
        diagonal = np.where(pulls > 0, pulls, 1.0)
        return LinearSystem(diagonal, blank @ graph @ blank, blank @ (graph @ sources))


class LabelSpreading(GraphClassifier):
    """Learning with local and global consistency (Zhou et al., 2004).

    Solves ``(I - alpha S) F = Y`` with ``S = D^-½ W D^-½``. A label is a source rather than a
    fixed value, so a wrong one misleads less than in `LabelPropagation`. Like every graph method
    it fails where near rows do not share a class, as when most columns are noise. Each solver
    step costs ``n_rows * n_neighbors * n_classes``.

    Parameters
    ----------
    kernel : {"knn", "rbf"}, default="knn"
        How edges are weighed; see `neighbor_graph`. Both are sparse. A function of two sets of
        rows may give the weights instead, as in scikit-learn.
    n_neighbors : int, default=10
    gamma : float, default=None
        The inverse squared width of ``"rbf"``. None takes it from the data.
    alpha : float, default=0.95
        The weight of the neighbors against the initial labels, between 0 and 1.
    metric : str, default="euclidean"
        See `neighbor_graph`. With ``"precomputed"``, ``X`` is the graph in ``fit``, and the
        similarities of new rows to the training rows in ``predict``.
    scale : bool or "auto", default="auto"
        Whether to standardize dense columns. ``"auto"`` does so when one spreads 50 times as
        widely as the median column, and would otherwise decide every distance.
    priors : array of shape (n_classes,), default=None
        The class shares. None estimates them from the labels.
    class_weight : dict or "balanced", default=None
        Multiplies the class probabilities.
    max_iter : int, default=1000
    tol : float, default=1e-4
        The solver's relative residual.
    n_jobs : int, default=None
        Threads for the neighbor search.
    missing_label : object, default="auto"
        The label that marks a blank, beside None, NaN and empty strings.

    Attributes
    ----------
    classes_, transduction_, label_distributions_
        As for every semi-supervised classifier.
    graph_ : sparse array of shape (n_rows, n_rows)
    class_prior_ : array of shape (n_classes,)
    unreached_ : boolean array of shape (n_rows,)
        The rows with no path to a label. They get ``class_prior_``.
    n_iter_ : int

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]]
    >>> model = LabelSpreading(n_neighbors=2).fit(X, ["a", None, None, None, None, "b"])
    >>> model.predict([[3.0], [9.0]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        kernel: str = "knn",
        *,
        n_neighbors: int = 10,
        gamma: float | None = None,
        alpha: float = 0.95,
        metric: str = "euclidean",
        scale: bool | str = "auto",
        priors: Data = None,
        class_weight: dict[object, float] | str | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        missing_label: object = "auto",
    ) -> None:
        super().__init__(
            kernel,
            n_neighbors=n_neighbors,
            gamma=gamma,
            metric=metric,
            scale=scale,
            priors=priors,
            class_weight=class_weight,
            max_iter=max_iter,
            tol=tol,
            n_jobs=n_jobs,
            missing_label=missing_label,
        )
        self.alpha = alpha

    def _system(self, graph: Matrix, sources: Array) -> LinearSystem:
        if not 0 < self.alpha < 1:
            raise InputError(Message("bad_alpha", value=self.alpha))
        scaling = sparse.diags_array(1 / np.sqrt(degrees(graph)))
        spread = self.alpha * (scaling @ graph @ scaling)
        return LinearSystem(np.ones(graph.shape[0]), spread, sources)


class PoissonLearning(GraphClassifier):
    """Labels as sources and sinks of heat (Calder, Cook, Thorpe and Slepčev, 2020).

    Solves ``(D - W + εD) U = Y - Ȳ``, with a source at each labeled row and every class given the
    same total. The scores do not flatten however few the labels are, down to one a class. The
    small ``ε`` keeps the system solvable on a graph in several pieces. Scores become
    probabilities by a softmax whose offsets lean toward the class priors. Each solver step costs
    ``n_rows * n_neighbors * n_classes``.

    Parameters and attributes are those of `LabelSpreading`, without ``alpha``.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]]
    >>> PoissonLearning(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 7]).transduction_.tolist()
    [0, 0, 0, 7, 7, 7]
    """

    _LEAK, _SHARPNESS, _SLACK = 0.003, 3.0, 0.1

    def _system(self, graph: Matrix, sources: Array) -> LinearSystem:
        sources = sources / sources.sum(axis=0)
        sources -= sources.mean(axis=1, keepdims=True)
        return LinearSystem(degrees(graph) * (1 + self._LEAK), graph, sources)

    def _log_scores(self, solution: Array) -> Array:
        lengths = np.linalg.norm(solution, axis=1)
        scores = self._SHARPNESS * solution / max(np.median(lengths), 1e-300)
        stride = len(scores) // 10_000 + 1
        return np.asarray(
            scores + share_offsets(scores[::stride], self.class_prior_, slack=self._SLACK)
        )
