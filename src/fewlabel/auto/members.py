"""Who takes part in the blend.

The members and their settings were chosen on about thirty public tables and four sets of texts.
No single one is safe: each is there because some kind of table needs it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.utils import get_tags

from fewlabel.auto.kernel_ridge import KernelClassifier, KernelRegressor
from fewlabel.auto.views import Views
from fewlabel.core import Array, LabeledOnly, uses_blanks
from fewlabel.errors import InputError
from fewlabel.features.scaling import shares_a_scale
from fewlabel.generative import (
    LinearDiscriminantAnalysis,
    MultinomialNB,
    QuadraticDiscriminantAnalysis,
)
from fewlabel.graph import GraphRegressor, LabelPropagation, PoissonLearning
from fewlabel.graph.base import GraphEstimator

EMBEDDING = "embedding"


@dataclass(frozen=True)
class Member:
    """An estimator on a view.

    Attributes
    ----------
    labels_only : whether neither of them gains from blank rows, beyond the scale of the columns
    prior : its weight in the blend before any label is seen
    floor : what is added to its probabilities before their logarithm is taken
    """

    name: str
    view: str
    estimator: BaseEstimator
    labels_only: bool = False
    prior: float = 1.0
    floor: float = 0.01


@dataclass(frozen=True)
class Roster:
    """Builds the members that suit a table, and the views that they need.

    Attributes
    ----------
    n_classes : 0 for a numeric target
    shares : the class shares, where the labeled rows as a whole would misstate them
    hold_shares : False where the labels say nothing about the shares
    """

    views: Views
    n_classes: int = 0
    shares: Array | None = None
    hold_shares: bool = True

    @property
    def has_table(self) -> bool:
        return bool(self.views.parsed.numbers.shape[1] + self.views.parsed.indicators.shape[1])

    @property
    def has_words(self) -> bool:
        return bool(self.views.parsed.words.shape[1])

    def features(self) -> str:
        """All columns as numbers, sparse if there is text."""
        if not self.has_words:
            return self.views.scaled("tamed")
        if not self.has_table:
            return self.views.words()
        # A TF-IDF row has length one, and a penalty must not treat it like a single column.
        return self.views.joined(
            self.views.scaled("tamed"), self.views.words(), weights=np.array([1, 4.0])
        )

    def coordinates(self) -> str:
        """A few dense dimensions in which near rows are alike."""
        views, parts = self.views, []
        if self.has_table:
            parts.append(
                views.components(
                    views.scaled("common" if shares_a_scale(views.parsed) else "tamed")
                )
            )
        if EMBEDDING in views.values:
            parts.append(views.components(EMBEDDING, 100))
        elif self.has_words:
            parts.append(self._topics())
        if len(parts) == 1:
            return parts[0]
        spreads = np.array([views[part].var(axis=0).sum() for part in parts])
        return views.joined(*parts, weights=(spreads + 1e-12) ** -0.5)

    def members(self, semi_supervised: bool) -> list[Member]:
        groups = [
            (self.has_table, self._table_alone, self._table),
            (self.has_words, self._words_alone, self._words),
            (EMBEDDING in self.views.values, self._embedding_alone, self._embedding),
            (self.has_table and self.has_words, self._mixed_alone, self._mixed),
        ]
        members = [member for wanted, alone, _ in groups if wanted for member in alone()]
        if semi_supervised:
            members += [member for wanted, _, semi in groups if wanted for member in semi()]
        return members

    def single(self, estimator: BaseEstimator) -> list[Member]:
        """One estimator, and its twin that sees only the labeled rows."""
        takes, name = get_tags(estimator).input_tags, type(estimator).__name__
        if takes.positive_only and not self.has_words:
            raise InputError(f"{name} needs a text column; choose another method.")
        if takes.positive_only:
            view = self.views.words()
        elif isinstance(estimator, GraphEstimator) or not takes.sparse:
            view = self.coordinates()
        else:
            view = self.features()
        if not uses_blanks(estimator):
            return [Member(name, view, estimator, labels_only=True, floor=1e-3)]
        twin = Member(f"{name}, labels only", view, LabeledOnly(estimator), True, floor=1e-3)
        return [twin, Member(name, view, estimator, floor=1e-3)]

    def _table_alone(self) -> list[Member]:
        views = self.views
        tamed, standard = views.scaled("tamed"), views.scaled("standard")
        return [
            Member("linear model", tamed, self._linear(1), True, prior=1.5, floor=1e-6),
            *self._forests(tamed),
            Member("wide kernel", standard, self._kernel(0.2), True),
            Member("kernel", self._natural(), self._kernel(1), True, prior=0.5),
            Member("kernel on relevant columns", tamed, self._kernel(1, relevance=True), True),
        ]

    def _table(self) -> list[Member]:
        views = self.views
        tamed, natural = views.components(views.scaled("tamed")), views.components(self._natural())
        evened, graph = views.evened(natural), views.graph(natural)
        members = [
            Member("kernel on evened components", evened, self._kernel(0.3), prior=0.7),
            Member(
                "kernel on smoothed columns",
                views.smoothed(graph, views[natural], 10, "smooth"),
                self._kernel(1),
                prior=0.7,
            ),
        ]
        if not self.n_classes:
            return [*members, self._spreading("graph regression", graph)]
        mixture = QuadraticDiscriminantAnalysis(priors=self.shares, **self._em(12, 1e-2))
        close = views.graph(views.unit(evened), 5)
        return [
            *members,
            Member("kernel on 3 components", views.leading(tamed, 3), self._kernel(0.5), prior=1.5),
            Member("kernel on 3 raw components", views.leading(natural, 3), self._kernel(0.5)),
            Member(
                "kernel on graph regions",
                views.regions(views.graph(tamed)),
                self._kernel(1),
                prior=2,
            ),
            self._spreading("Poisson learning", graph),
            Member(
                "label propagation",
                close,
                LabelPropagation(metric="precomputed", priors=self.shares, tol=1e-3),
            ),
            Member("Gaussian mixture", views.leading(natural, 20), mixture, floor=1e-6),
        ]

    def _words_alone(self) -> list[Member]:
        words = self.views.words()
        return [
            Member("linear model on words", words, self._linear(100), True, floor=1e-6),
            Member("kernel on words", words, self._kernel(0.3), True),
        ]

    def _words(self) -> list[Member]:
        views = self.views
        members = [
            Member("kernel on topics", self._topics(), self._kernel(0.5)),
            self._spreading("graph of topics", views.graph(self._topics(), 20)),
        ]
        if self.n_classes and views.parsed.words.min() >= 0:
            bayes = MultinomialNB(alpha=0.03, class_prior=self.shares, **self._em(15, 3e-3))
            members.append(
                Member("naive Bayes on words", views.words(), bayes, prior=3, floor=1e-6)
            )
        return members

    def _embedding_alone(self) -> list[Member]:
        return [Member("kernel on embeddings", EMBEDDING, self._kernel(0.5), True, prior=2)]

    def _embedding(self) -> list[Member]:
        views = self.views
        components = views.components(EMBEDDING, 100)
        graph = views.graph(views.unit(views.evened(components)))
        smoothed = views.smoothed(graph, views[components], 2, "smooth")
        members = [
            Member("kernel on smoothed embeddings", smoothed, self._kernel(1), prior=2),
            self._spreading("graph of embeddings", graph),
        ]
        if self.n_classes:
            mixture = LinearDiscriminantAnalysis(priors=self.shares, **self._em(8, 1e-2))
            members.append(
                Member("Gaussian mixture on embeddings", components, mixture, prior=2, floor=1e-6)
            )
        return members

    def _mixed_alone(self) -> list[Member]:
        return [
            Member(
                "linear model on columns and words",
                self.features(),
                self._linear(1),
                True,
                floor=1e-6,
            )
        ]

    def _mixed(self) -> list[Member]:
        return [
            Member("kernel on columns and topics", self.coordinates(), self._kernel(0.5), prior=2)
        ]

    def _natural(self) -> str:
        return self.views.scaled("common" if shares_a_scale(self.views.parsed) else "standard")

    def _topics(self) -> str:
        topics = self.views.topics(self.views.words())
        return self.views.unit(self.views.leading(topics, max(15, 2 * self.n_classes)))

    def _linear(self, inverse_penalty: float) -> BaseEstimator:
        if self.n_classes:
            return LogisticRegression(C=inverse_penalty, tol=1e-3)
        return RidgeCV(alphas=np.logspace(-2, 3, 11))

    def _kernel(self, decay: float, relevance: bool = False) -> BaseEstimator:
        return (KernelClassifier if self.n_classes else KernelRegressor)(decay, relevance)

    def _forests(self, view: str) -> list[Member]:
        # A tree stores every class's share at every node, which must stay within memory.
        leaves = min(4_000, 50_000 // max(self.n_classes, 1))
        options = {"n_estimators": 160, "max_leaf_nodes": leaves, "random_state": self.views.seed}
        if self.n_classes:
            forest = RandomForestClassifier(**options)
            return [Member("random forest", view, forest, True, prior=2, floor=0.02)]
        wide = self.views[view].shape[1] > 100
        extra_trees = ExtraTreesRegressor(max_features=50 if wide else 1.0, **options)
        forest = RandomForestRegressor(max_features=30 if wide else 0.5, **options)
        return [
            Member("extra trees", view, extra_trees, True),
            Member("random forest", view, forest, True),
        ]

    def _spreading(self, name: str, graph: str) -> Member:
        if not self.n_classes:
            return Member(name, graph, GraphRegressor(1.0, metric="precomputed"))
        return Member(
            name,
            graph,
            PoissonLearning(metric="precomputed", priors=self.shares, tol=1e-3),
            floor=1e-3,
        )

    def _em(self, max_iter: int, tol: float) -> dict[str, Any]:
        return {"hold_shares": self.hold_shares, "max_iter": max_iter, "tol": tol}
