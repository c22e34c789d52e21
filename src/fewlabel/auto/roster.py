"""Who takes part in the blend, on which views.

The members and their settings were tuned on the tables that `benchmarks.protocol.TUNING` lists.
No single one is safe: each is there because some kind of table needs it.
"""

from dataclasses import dataclass

from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from fewlabel.auto.class_shares import ClassShares
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.members import (
    EstimatorMember,
    ForestMember,
    KernelMember,
    Member,
    MixtureMember,
    RelevanceMember,
)
from fewlabel.auto.prepared import EMBEDDING, EMBEDDING_COMPONENTS, Prepared
from fewlabel.auto.relevance import relevance_by_correlation, relevance_by_evidence
from fewlabel.core import LabeledOnly, uses_blanks
from fewlabel.errors import InputError
from fewlabel.generative import (
    LinearDiscriminantAnalysis,
    MultinomialNB,
    QuadraticDiscriminantAnalysis,
)
from fewlabel.graph.base import GraphEstimator
from fewlabel.messages import Message

_NEARLY_LINEAR = 0.02  # a kernel this wide is almost a linear model
_WIDEST_MANHATTAN = 100  # columns; that distance gets no help from fast matrix products
_FEW_TEXTS = 5_000  # with more, EM settles in fewer steps
_GAUSSIAN_BLANKS = 4_000  # more would only make a Gaussian's few parameters slower to fit
_MOST_RESPONSIBILITIES = 400_000  # blank rows times classes, in one step of EM
_SINGLE_METHOD_FLOOR = 1e-3


def choose_members(
    prepared: Prepared, labels: LabelSet, estimator: BaseEstimator | None
) -> list[Member]:
    """The members that suit a table, or else one estimator and its labels-only baseline."""
    if not labels.varies:  # any member would predict the one label
        view = prepared.coordinates(0)
        return [KernelMember(id="constant", view=view, labels_only=True, decay=1)]
    if estimator is not None:
        return _single_method(prepared, len(labels.classes), estimator)
    members = _default_members(prepared, labels)
    if labels.known.all():
        return [member for member in members if member.labels_only]
    return members


def prepare_views(prepared: Prepared, labels: LabelSet, estimator: BaseEstimator | None) -> None:
    """Compute now the views that the members will need, and not in the first fit."""
    if estimator is None:
        _default_members(prepared, labels)
    prepared.views.graph(prepared.coordinates(len(labels.classes)))


def _default_members(prepared: Prepared, labels: LabelSet) -> list[Member]:
    """The members for each block of features. Their views are computed on the first call."""
    roster = _Roster(prepared, labels)
    members = []
    if prepared.has_columns:
        members += roster.for_columns()
    if prepared.has_words:
        members += roster.for_words()
    if prepared.has_embedding:
        members += roster.for_embedding()
    if prepared.has_columns and prepared.has_words:
        members += roster.for_columns_and_words()
    return members


def _single_method(prepared: Prepared, n_classes: int, estimator: BaseEstimator) -> list[Member]:
    accepts, name = get_tags(estimator).input_tags, type(estimator).__name__
    if accepts.positive_only and not prepared.has_words:
        raise InputError(Message("method_needs_text", method=name))
    if accepts.positive_only:
        view = prepared.views.words()
    elif isinstance(estimator, GraphEstimator) or not accepts.sparse:
        view = prepared.coordinates(n_classes)
    else:
        view = prepared.features()

    def member(id: str, method: BaseEstimator, *, labels_only: bool) -> Member:
        return EstimatorMember(
            id=id, view=view, labels_only=labels_only, estimator=method, floor=_SINGLE_METHOD_FLOOR
        )

    if not uses_blanks(estimator):
        return [member(name, estimator, labels_only=True)]
    baseline = member(f"{name}_labels_only", LabeledOnly(estimator), labels_only=True)
    return [baseline, member(name, estimator, labels_only=False)]


@dataclass(frozen=True)
class _Roster:
    prepared: Prepared
    labels: LabelSet

    @property
    def n_classes(self) -> int:
        return len(self.labels.classes)

    @property
    def has_classes(self) -> bool:
        return self.labels.task.name == "classification"

    def for_columns(self) -> list[Member]:
        views = self.prepared.views
        scaled = views.scaled("arcsinh")
        supervised: list[Member] = [
            KernelMember(id="linear_model", view=scaled, labels_only=True, decay=_NEARLY_LINEAR),
            ForestMember(
                id="random_forest",
                view=scaled,
                labels_only=True,
                prior=2 if self.has_classes else 0.7,
                seed=views.seed,
                logarithmic=self.has_classes,
            ),
            RelevanceMember(
                id="gaussian_process",
                view=views.half_ranked(scaled),
                labels_only=True,
                prior=2 if self.has_classes else 1.5,
                find_relevance=relevance_by_evidence,
            ),
            RelevanceMember(
                id="kernel_on_correlated_columns",
                view=scaled,
                labels_only=True,
                find_relevance=relevance_by_correlation,
            ),
        ]
        return supervised + (self._for_clusters() if self.has_classes else self._for_surfaces())

    def _for_clusters(self) -> list[Member]:
        """Members that count on classes being clumps of rows."""
        views = self.prepared.views
        scaled = views.components(views.scaled("arcsinh"))
        natural = views.components(self.prepared.natural_scale())
        directions = views.unit_length(views.half_whitened(natural))
        smoothed = views.smoothed(views.graph(natural), natural, n_steps=10)
        wide_regions = views.regions(views.graph(scaled), n_steps=90)
        narrow_regions = views.regions(views.graph(directions, n_neighbors=5), n_steps=40)
        curved = QuadraticDiscriminantAnalysis(max_iter=10, tol=None)
        flat = LinearDiscriminantAnalysis(max_iter=4, tol=None)
        return [
            KernelMember(
                id="kernel_on_3_components", view=views.leading(scaled, 3), decay=0.5, prior=1.5
            ),
            KernelMember(
                id="kernel_on_3_raw_components", view=views.leading(natural, 3), decay=0.5
            ),
            KernelMember(id="kernel_on_smoothed_columns", view=smoothed, decay=1, prior=0.6),
            KernelMember(id="kernel_on_wide_regions", view=wide_regions, decay=1, prior=1.5),
            KernelMember(id="kernel_on_narrow_regions", view=narrow_regions, decay=1),
            *self._mixture("gaussian_mixture", views.leading(natural, 20), curved, prior=1.3),
            *self._mixture("tied_gaussian_mixture", views.leading(scaled, 20), flat),
        ]

    def _for_surfaces(self) -> list[Member]:
        """Members that count on a number changing smoothly with the columns."""
        views = self.prepared.views
        whitened = views.half_whitened(views.components(self.prepared.natural_scale()))
        members: list[Member] = [
            KernelMember(id="kernel_on_components", view=whitened, decay=0.3, prior=0.7)
        ]
        ranked = views.half_ranked(views.scaled("arcsinh"))
        if views[ranked].shape[1] <= _WIDEST_MANHATTAN:
            members.append(
                KernelMember(
                    id="laplace_kernel", view=ranked, labels_only=True, decay=0.7, manhattan=True
                )
            )
        return members

    def for_words(self) -> list[Member]:
        words, topics = self.prepared.views.words(), self.prepared.topics(self.n_classes)
        members: list[Member] = [
            KernelMember(id="kernel_on_words", view=words, labels_only=True, decay=0.3),
            KernelMember(id="kernel_on_topics", view=topics, decay=0.5),
        ]
        if self.prepared.parsed.words.data.min(initial=0) < 0:  # not counts
            return members
        n_steps = 15 if len(self.prepared.rows) <= _FEW_TEXTS else 10
        bayes = MultinomialNB(alpha=0.03, max_iter=n_steps, tol=None)
        return [*members, *self._mixture("naive_bayes", words, bayes, prior=3)]

    def for_embedding(self) -> list[Member]:
        views = self.prepared.views
        components = views.components(EMBEDDING, EMBEDDING_COMPONENTS)
        graph = views.graph(views.unit_length(views.half_whitened(components)))
        smoothed = views.smoothed(graph, components, n_steps=2)
        gaussians = LinearDiscriminantAnalysis(max_iter=8, tol=None)
        return [
            KernelMember(
                id="kernel_on_embeddings", view=EMBEDDING, labels_only=True, decay=0.5, prior=2
            ),
            KernelMember(id="kernel_on_smoothed_embeddings", view=smoothed, decay=1, prior=2),
            *self._mixture("gaussian_mixture_on_embeddings", components, gaussians, prior=2),
        ]

    def for_columns_and_words(self) -> list[Member]:
        features = self.prepared.features()
        coordinates = self.prepared.coordinates(self.n_classes)
        return [
            KernelMember(
                id="linear_on_columns_and_words",
                view=features,
                labels_only=True,
                decay=_NEARLY_LINEAR,
            ),
            KernelMember(id="kernel_on_columns_and_topics", view=coordinates, decay=0.5, prior=2),
        ]

    def _mixture(
        self, id: str, view: str, estimator: BaseEstimator, prior: float = 1.0
    ) -> list[Member]:
        """A generative member, where there are classes to model."""
        if not self.has_classes:
            return []
        is_gaussian = "priors" in estimator.get_params()
        n_blanks = _MOST_RESPONSIBILITIES // max(self.n_classes, 1)
        if is_gaussian:
            n_blanks = min(n_blanks, _GAUSSIAN_BLANKS)
        member = MixtureMember(
            id=id,
            view=view,
            prior=prior,
            estimator=estimator,
            priors_parameter="priors" if is_gaussian else "class_prior",
            blanks=self.prepared.shuffled[:n_blanks],
            hold_shares=not ClassShares.of(self.labels).chosen_by_class,
        )
        return [member]
