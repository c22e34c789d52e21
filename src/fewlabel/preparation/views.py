"""Scalings, projections and graphs of the rows, each computed once and shared by all fits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.utils.extmath import randomized_svd

from fewlabel.core import Array, Matrix
from fewlabel.core.threads import n_threads
from fewlabel.features import Parsed, Scaler
from fewlabel.features.scaling import Scaling
from fewlabel.graph.neighborhoods import Neighborhoods
from fewlabel.graph.smoother import random_walk, smooth
from fewlabel.model.operations import (
    HalfRanks,
    Joined,
    Linear,
    Operation,
    Spellings,
    UnitLength,
    Vectors,
    Words,
)
from fewlabel.model.steps import Step, run_steps
from fewlabel.preparation.compact import CompactView, as_stored
from fewlabel.preparation.duplicates import Duplicates

_FITTING_ROWS = 20_000  # enough to find the directions of a projection
_MOST_DENSE_INDICATORS = 10_000_000  # rows times levels
_WIDEST_COVARIANCE = 1_000
_N_NEIGHBORS = 10
_N_TOPICS = 50
_POWER_ITERATIONS = 5
_ROUNDING_ERROR = 1e-9  # as a share of the variance
_TIE_BREAKING_NOISE = 1e-6
_REGION_DIMENSIONS = 64


class Views:
    """Named matrices for the prepared rows, with the steps that give them for new rows.

    Each method makes a view from others, unless it exists already, and returns its name.
    """

    def __init__(
        self,
        inputs: dict[str, Any],
        seed: int,
        n_jobs: int | None,
        embedded: Sequence[tuple[Step, Array]] = (),
    ) -> None:
        self._values = dict(inputs)
        self._searches: dict[str, tuple[Neighborhoods, Array, Array]] = {}
        self._walks: dict[str, Matrix] = {}
        self.parsed: Parsed = inputs["parsed"]
        self.duplicates = Duplicates.of(self.parsed, *(vectors for _, vectors in embedded))
        self.steps: list[Step] = []
        self.seed = seed
        self.n_jobs = n_jobs
        for step, vectors in embedded:
            self.add(step, vectors)

    def __getitem__(self, name: str) -> Matrix:
        return self._values[name]

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def add(self, step: Step, value: Matrix) -> None:
        """Record a view of the prepared rows, and the step that gives it for new rows."""
        self.steps.append(step)
        self._values[step.name] = value

    def of_new_rows(self, name: str, given: dict[str, Array]) -> Array:
        """A view of other rows, from the views of theirs that it is made of."""
        return np.asarray(run_steps(self.steps, given, [name])[name])

    def scaled(self, scaling: Scaling) -> str:
        n_rows, n_levels = self.parsed.indicators.shape
        if scaling not in self and n_rows * n_levels > _MOST_DENSE_INDICATORS:
            scaler = Scaler.fit(self.parsed, scaling)
            view = CompactView.from_batches(
                lambda rows: scaler(self.parsed.take(rows)), n_rows, n_levels
            )
            self.add(Step(scaling, scaler, ("parsed",)), view)
        return self.derive(scaling, lambda: Scaler.fit(self.parsed, scaling), "parsed")

    def words(self) -> str:
        return self.derive("words", Words, "parsed")

    def spellings(self) -> str:
        return self.derive("spellings", Spellings, "parsed")

    def vectors(self) -> str:
        return self.derive("vectors", Vectors, "parsed")

    def half_ranked(self, source: str) -> str:
        """A scaled view, with each number halfway to its rank."""
        n_numbers = self.parsed.numbers.shape[1]

        name, view = f"{source}/half_ranked", self[source]
        if not n_numbers:
            return source

        def fit() -> HalfRanks:
            numbers = self._fitting_rows(source)[:, :n_numbers]
            return HalfRanks.fit(numbers.toarray() if sparse.issparse(numbers) else numbers)

        if name not in self and isinstance(view, CompactView):
            operation = fit()
            ranked = CompactView.from_batches(lambda rows: operation(view[rows]), *view.shape)
            self.add(Step(name, operation, (source,)), ranked)
        return self.derive(name, fit, source)

    def unit_length(self, source: str) -> str:
        return self.derive(f"{source}/unit", UnitLength, source)

    def joined(self, *sources: str, weights: Array) -> str:
        return self.derive(f"({' + '.join(sources)})", lambda: Joined(weights), *sources)

    def components(self, source: str, most: int = 50) -> str:
        """Principal components, without those that hold only rounding error."""

        def fit() -> Linear:
            X = self._fitting_rows(source)
            if not (X.max(axis=0) - X.min(axis=0)).max():
                return Linear.through_origin(np.zeros((X.shape[1], 1)))
            solver = "covariance_eigh" if X.shape[1] <= _WIDEST_COVARIANCE else "auto"
            pca = PCA(min(most, *X.shape), svd_solver=solver, random_state=self.seed).fit(X)
            axes = pca.components_[pca.explained_variance_ratio_ > _ROUNDING_ERROR].T
            return Linear(axes, -pca.mean_ @ axes)

        return self.derive(f"{source}/components", fit, source)

    def leading(self, source: str, count: int) -> str:
        """The first columns of a view."""
        width = self[source].shape[1]
        if count >= width:
            return source
        selection = Linear.through_origin(np.eye(width, count))
        return self.derive(f"{source}/{count}", lambda: selection, source)

    def half_whitened(self, source: str) -> str:
        """Components divided by the root of their spread, so that faint ones count for more."""

        def fit() -> Linear:
            variances = self[source].var(axis=0)
            smoothed = variances + 0.01 * variances.mean() + 1e-12
            return Linear.through_origin(np.diag(smoothed**-0.25))

        return self.derive(f"{source}/half_whitened", fit, source)

    def topics(self, source: str) -> str:
        """Correspondence analysis of a sparse matrix, smoothed against rare terms."""

        def fit() -> Linear:
            X = self._fitting_rows(source)
            term_mass, text_mass = abs(X).sum(axis=0), abs(X).sum(axis=1)
            term_scales = (term_mass + 0.5 * term_mass.mean() + 1e-9) ** -0.5
            text_scales = (text_mass + 1e-9) ** -0.5
            balanced = sparse.diags_array(text_scales) @ X @ sparse.diags_array(term_scales)
            n_axes = min(_N_TOPICS + 1, *X.shape)
            _, _, axes = randomized_svd(
                balanced,
                n_axes,
                n_iter=_POWER_ITERATIONS,
                power_iteration_normalizer="none",
                random_state=self.seed,
            )
            if len(axes) > 2:
                axes = axes[1:]  # the first is only the length of the text
            return Linear.through_origin(np.ascontiguousarray((axes * term_scales).T))

        return self.derive(f"{source}/topics", fit, source)

    def graph(self, source: str, n_neighbors: int = _N_NEIGHBORS) -> str:
        """The graph whose nodes are the distinct rows. A new row gets weights on its neighbors."""
        name = f"{source}/graph{n_neighbors}"
        if name not in self:
            rule, distances, positions = self._search(source)
            k = min(n_neighbors, rule.n_neighbors)
            graph = rule.graph(distances[:, :k], positions[:, :k])
            self.add(Step(name, replace(rule, n_neighbors=k), (source,)), graph)
        return name

    def balanced(self, *sources: str) -> str:
        """Dense views side by side, each with the same total variance."""
        return sources[0] if len(sources) == 1 else self.unit_variance(*sources)

    def unit_variance(self, *sources: str) -> str:
        """Dense views side by side, each with a total variance of one."""

        def fit() -> Joined:
            variances = np.array([self[source].var(axis=0).sum() for source in sources])
            return Joined((variances + 1e-12) ** -0.5)

        return self.derive(f"({' = '.join(sources)})", fit, *sources)

    def walk(self, graph: str) -> Matrix:
        """The transition matrix of a graph."""
        if graph not in self._walks:
            self._walks[graph] = random_walk(self[graph]).astype(np.float32)
        return self._walks[graph]

    def smoothed(self, graph: str, source: str, n_steps: int) -> str:
        """A view averaged over a graph."""
        name = f"{graph}/smoothed"
        if name not in self:
            self._add_smoothed(name, graph, self[source][self.duplicates.first_rows], n_steps)
        return name

    def regions(self, graph: str, n_steps: int) -> str:
        """Noise smoothed for so long that rows agree just where the graph joins them well.

        These are random features of the graph's diffusion kernel (Kondor and Lafferty, 2002).
        """
        name = f"{graph}/regions"
        if name not in self:
            shape = (self[graph].shape[0], _REGION_DIMENSIONS)
            noise = np.random.default_rng(self.seed).standard_normal(shape, np.float32)
            self._add_smoothed(name, graph, noise, n_steps)
        return self.unit_length(name)

    def _search(self, source: str) -> tuple[Neighborhoods, Array, Array]:
        """The nearest neighbors of the distinct rows, which all graphs on a view share."""
        if source not in self._searches:
            # Tables of categories are full of equal distances. A trace of noise settles those
            # ties for good, so that no search library's order decides a prediction.
            points = self[source][self.duplicates.first_rows]
            spread = np.median(np.abs(points - points.mean(axis=0)).mean(axis=1))
            noise = np.random.default_rng(self.seed).standard_normal(points.shape)
            rule = Neighborhoods.build(points + _TIE_BREAKING_NOISE * spread * noise, _N_NEIGHBORS)
            self._searches[source] = rule, *rule.nearest_others(n_threads(self.n_jobs))
        return self._searches[source]

    def _add_smoothed(self, name: str, graph: str, features: Array, n_steps: int) -> None:
        by_node = smooth(self[graph], features.astype(np.float32), n_steps, self.n_jobs)
        by_node = by_node.astype(float)
        self.add(Step(name, Linear.through_origin(by_node), (graph,)), by_node[self.duplicates.ids])

    def derive(self, name: str, fit: Callable[[], Operation], *sources: str) -> str:
        """Any view, by the operation that ``fit`` gives."""
        if name not in self:
            operation = fit()
            value = operation(*(as_stored(self[source]) for source in sources))
            self.add(Step(name, operation, sources), value)
        return name

    def _fitting_rows(self, source: str) -> Matrix:
        X = as_stored(self[source])
        return X[:: X.shape[0] // _FITTING_ROWS + 1]
