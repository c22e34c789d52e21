"""The label-free work: scalings, projections and graphs, done once and shared by all folds."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.utils.extmath import randomized_svd

from fewlabel.auto.model import Step
from fewlabel.auto.predictors import Joined, Linear, UnitLength, Words
from fewlabel.core import Array, Matrix
from fewlabel.features import Parsed, Scaler
from fewlabel.graph import GraphSmoother
from fewlabel.graph.weights import Neighborhoods


class Views:
    """Named matrices for the training rows, with the steps that give them for new rows.

    Each method makes a view from others, unless it exists already, and returns its name.
    """

    def __init__(self, inputs: dict[str, Any], seed: int, n_jobs: int | None) -> None:
        self.values = dict(inputs)
        self.parsed: Parsed = inputs["parsed"]
        self.steps: list[Step] = []
        self.seed, self.n_jobs = seed, n_jobs

    def __getitem__(self, name: str) -> Matrix:
        return self.values[name]

    def add(
        self, name: str, operation: Callable[..., Matrix], *sources: str, value: Matrix = None
    ) -> str:
        """Record a step. ``value`` is for views that the training rows get in another way."""
        self.steps.append(Step(name, operation, sources))
        self.values[name] = operation(*(self[s] for s in sources)) if value is None else value
        return name

    def _once(self, name: str, make: Callable[[], Callable[..., Matrix]], *sources: str) -> str:
        return name if name in self.values else self.add(name, make(), *sources)

    def scaled(self, kind: Literal["tamed", "standard", "common"]) -> str:
        return self._once(kind, lambda: Scaler.fit(self.parsed, kind), "parsed")

    def words(self) -> str:
        return self._once("words", Words, "parsed")

    def unit(self, source: str) -> str:
        return self._once(f"{source}/unit", UnitLength, source)

    def joined(self, *sources: str, weights: Array) -> str:
        return self._once(f"({' + '.join(sources)})", lambda: Joined(weights), *sources)

    def components(self, source: str, most: int = 50) -> str:
        """Principal components, without those that hold only rounding error."""

        def make() -> Linear:
            X = self[source]
            if not np.ptp(X, axis=0).any():
                return Linear(np.zeros((X.shape[1], 1)), np.zeros(1))
            pca = PCA(min(most, *X.shape), random_state=self.seed).fit(X[:: len(X) // 20_000 + 1])
            coef = pca.components_[pca.explained_variance_ratio_ > 1e-9].T
            return Linear(coef, -pca.mean_ @ coef)

        return self._once(f"{source}/components", make, source)

    def leading(self, source: str, count: int) -> str:
        width = self[source].shape[1]
        if count >= width:
            return source
        return self._once(
            f"{source}/{count}", lambda: Linear(np.eye(width, count), np.zeros(count)), source
        )

    def evened(self, source: str) -> str:
        """Components half whitened, so that faint directions count for more."""
        variances = self[source].var(axis=0)
        scales = (variances + 0.01 * variances.mean() + 1e-12) ** -0.25
        return self._once(f"{source}/evened", lambda: Linear(np.diag(scales), 0 * scales), source)

    def topics(self, source: str, count: int = 50) -> str:
        """Correspondence analysis of a sparse matrix, smoothed against rare terms."""

        def make() -> Linear:
            X = self[source][:: self[source].shape[0] // 20_000 + 1]
            terms, texts = abs(X).sum(axis=0), abs(X).sum(axis=1) + 1e-9
            scales = (terms + 0.5 * terms.mean() + 1e-9) ** -0.5
            balanced = sparse.diags_array(texts**-0.5) @ X @ sparse.diags_array(scales)
            _, _, axes = randomized_svd(
                balanced, min(count + 1, *X.shape), n_iter=5, random_state=self.seed
            )
            coef = (axes[1:] if len(axes) > 2 else axes).T * scales[:, None]  # the first is length
            return Linear(np.ascontiguousarray(coef), np.zeros(coef.shape[1]))

        return self._once(f"{source}/topics", make, source)

    def graph(self, source: str, n_neighbors: int = 10) -> str:
        """The graph for training rows, and weights on their neighbors for new rows."""
        name = f"{source}/graph{n_neighbors}"
        if name in self.values:
            return name
        # Tables of categories are full of equal distances. A trace of noise settles those ties
        # for good, so that no search library's order decides a prediction.
        X = self[source]
        noise = np.random.default_rng(self.seed).standard_normal(X.shape)
        size = 1e-6 * np.median(np.abs(X - X.mean(axis=0)).mean(axis=1))
        rule = Neighborhoods.build(X + size * noise, n_neighbors)
        return self.add(name, rule, source, value=rule.graph(*rule.nearest_others(self.n_jobs)))

    def smoothed(self, graph: str, features: Array, n_steps: int, name: str) -> str:
        """Features averaged over a graph."""
        smoother = GraphSmoother(n_steps, metric="precomputed")
        values = smoother.fit_transform(self[graph], features=features).astype(float)
        return self.add(
            f"{graph}/{name}", Linear(values, np.zeros(values.shape[1])), graph, value=values
        )

    def regions(self, graph: str) -> str:
        """Noise smoothed for so long that rows agree just where the graph joins them well."""
        noise = np.random.default_rng(self.seed).standard_normal(
            (self[graph].shape[0], 64), np.float32
        )
        return self.unit(self.smoothed(graph, noise, 90, "regions"))
