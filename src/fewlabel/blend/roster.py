"""Who takes part in the blend, on which views.

The members and their settings were tuned on the tables that `benchmarks.protocol.TUNING` lists.
No single one is safe: each is there because some kind of table needs it.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from fewlabel.blend.guided import GuidedMember
from fewlabel.blend.hints import Hints
from fewlabel.blend.members import (
    NEARLY_LINEAR,
    EstimatorMember,
    ForestMember,
    KernelMember,
    Member,
    MixtureMember,
    WidenedMember,
    linear_member,
    ridge_member,
)
from fewlabel.blend.novelty import diffusion_view
from fewlabel.blend.sequence_members import sequence_members
from fewlabel.blend.transductive import CoEMMember, PropagationMember
from fewlabel.core import Array, LabeledOnly, uses_blanks
from fewlabel.errors import InputError
from fewlabel.generative import (
    LinearDiscriminantAnalysis,
    MultinomialNB,
    QuadraticDiscriminantAnalysis,
)
from fewlabel.generative.gaussian import GaussianClassifier
from fewlabel.graph.base import GraphEstimator
from fewlabel.kernel import GaussianProcessRegressor, KernelRidgeRegressor
from fewlabel.labels.label_set import LabelSet
from fewlabel.messages import Message
from fewlabel.preparation.prepared import Prepared
from fewlabel.preparation.pretrained import TEXT_VECTORS

_WIDEST_MANHATTAN = 100  # columns; that distance gets no help from fast matrix products
_FEW_TEXTS = 5_000  # with more, EM settles in fewer steps
_N_TREES = 80
_GAUSSIAN_DIMENSIONS = 20
_GAUSSIAN_BLANKS = 4_000  # more would only make a Gaussian's few parameters slower to fit
_MOST_RESPONSIBILITIES = 400_000  # blank rows times classes, in one step of EM
_SINGLE_METHOD_FLOOR = 1e-3
_GUIDED_BLANKS = 10_000
_GUIDED_PRIOR = 5.0
_LABELS_TO_MATCH_HINTS = 25  # with fewer, the guided member outweighs all others together


def choose_members(
    prepared: Prepared, labels: LabelSet, hints: Hints | None, estimator: BaseEstimator | None
) -> list[Member]:
    """The members that suit a table, or else one estimator and its labels-only baseline.

    Where there are ``hints``, the member that follows them is the first.
    """
    builder = _MemberBuilder(prepared, labels, hints)
    if hints and not labels.varies:  # it is its own baseline
        return [replace(builder.guided(hints), labels_only=True)]
    if not labels.varies:  # any member would predict the one label
        view = prepared.coordinates(0)
        return [ridge_member("constant", view, labels_only=True, decay=1)]
    if estimator is not None:
        return _single_method(prepared, len(labels.classes), estimator)
    members = builder.for_all_blocks()
    if labels.known.all():
        return [member for member in members if member.labels_only]
    if hints:
        untested = (_LABELS_TO_MATCH_HINTS / labels.known.sum()) ** 2
        prior = _GUIDED_PRIOR + untested * sum(member.prior for member in members)
        members.insert(0, replace(builder.guided(hints), prior=prior))
    return [WidenedMember.of(member, labels) for member in members]


def prepare_views(prepared: Prepared, labels: LabelSet, estimator: BaseEstimator | None) -> None:
    """Compute now the views that the members will need, and not in the first fit."""
    if estimator is None:
        _MemberBuilder(prepared, labels, None).for_all_blocks()
    prepared.views.graph(prepared.coordinates(len(labels.classes)))
    if labels.task.has_classes:
        diffusion_view(prepared, len(labels.classes))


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
class _MemberBuilder:
    prepared: Prepared
    labels: LabelSet
    hints: Hints | None

    @property
    def n_classes(self) -> int:
        return len(self.labels.classes)

    def for_all_blocks(self) -> list[Member]:
        """The members for each block of features. Their views are computed on the first call."""
        prepared, members = self.prepared, []
        if prepared.has_columns and not prepared.has_only_names:
            members += self.for_columns()
        if prepared.has_spellings:
            members += self.for_names()
        if prepared.has_words:
            members += self.for_words()
        if prepared.has_embedding:
            members += self.for_embedding()
        n_blocks = prepared.has_columns + (prepared.has_words and not prepared.text_encoder)
        if n_blocks + prepared.has_embedding > 1:
            members += self.for_columns_and_words()
        return members + sequence_members(prepared, self.labels)

    def guided(self, hints: Hints) -> Member:
        prepared, views = self.prepared, self.prepared.views
        blocks = [views.words()] if prepared.has_words else []
        if prepared.has_embedding:
            blocks.append(views.unit_length(self._smoothed_embedding()))
        if not blocks:
            blocks.append(views.unit_length(prepared.coordinates(self.n_classes)))
        return GuidedMember(
            id="class_list",
            view=hints.view,
            views=views,
            blocks=blocks,
            blanks=self._blanks_for_em,
            is_rest=~hints.is_hinted & ~self.labels.is_labeled_class,
        )

    def for_columns(self) -> list[Member]:
        if not self.labels.task.has_classes:
            return self._for_numbers()
        if self.prepared.are_measurements:
            return self._for_measurements()
        return self._for_records()

    def _for_records(self) -> list[Member]:
        """Columns of many kinds, of which a few usually decide the class, by thresholds."""
        views = self.prepared.views
        scaled = views.scaled("arcsinh")
        return [
            self._linear_model(prior=1.5),
            self._forest(prior=2.5),
            self._gaussian_process(prior=2),
            self._correlated_columns(views.half_ranked(scaled), prior=2, decay=0.4, noise=0.2),
            *self._for_clumps(views.components(scaled), narrow_prior=0.8, mixture_prior=1),
        ]

    def _for_measurements(self) -> list[Member]:
        """Columns of one kind, such as pixels, in which a class is usually a clump of rows."""
        views = self.prepared.views
        components = views.components(self.prepared.natural_scale())
        smoothed = views.smoothed(views.graph(components), components, n_steps=10)
        return [
            self._linear_model(prior=0.7),
            self._forest(prior=1.5),
            self._gaussian_process(prior=2),
            self._correlated_columns(views.scaled("arcsinh"), prior=1, decay=1, noise=0.1),
            ridge_member("kernel_on_smoothed_columns", smoothed, decay=1, prior=0.6),
            *self._for_clumps(components, narrow_prior=1.3, mixture_prior=1.5),
        ]

    def _for_clumps(
        self, components: str, narrow_prior: float, mixture_prior: float
    ) -> list[Member]:
        """The members that learn from the blank rows where the classes clump together."""
        views = self.prepared.views
        compressed = views.components(views.scaled("arcsinh"))
        natural = views.components(self.prepared.natural_scale())
        directions = views.unit_length(views.half_whitened(natural))
        wide = views.regions(views.graph(compressed), n_steps=90)
        narrow = views.regions(views.graph(directions, n_neighbors=5), n_steps=40)
        leading = views.leading(components, 3)
        free = QuadraticDiscriminantAnalysis(max_iter=10, tol=None)
        tied = LinearDiscriminantAnalysis(max_iter=4, tol=None)
        free_view, tied_view = (
            views.leading(view, _GAUSSIAN_DIMENSIONS) for view in (components, compressed)
        )
        return [
            ridge_member("kernel_on_3_components", leading, decay=0.5, prior=1.5),
            ridge_member("kernel_on_wide_regions", wide, decay=1, prior=1.2),
            ridge_member("kernel_on_narrow_regions", narrow, decay=1, prior=narrow_prior),
            *self._mixture("gaussian_mixture", free_view, free, mixture_prior),
            *self._mixture("tied_gaussian_mixture", tied_view, tied, prior=1.1),
        ]

    def _for_numbers(self) -> list[Member]:
        views = self.prepared.views
        scaled = views.scaled("arcsinh")
        whitened = views.half_whitened(views.components(self.prepared.natural_scale()))
        members = [
            self._linear_model(prior=1),
            self._forest(prior=0.7),
            self._gaussian_process(prior=1.5),
            self._correlated_columns(scaled, prior=1, decay=1, noise=0.1),
            ridge_member("kernel_on_components", whitened, decay=0.3, prior=0.7),
        ]
        if views[scaled].shape[1] > _WIDEST_MANHATTAN:
            return members
        laplace = KernelMember(
            id="laplace_kernel",
            view=views.half_ranked(scaled),
            labels_only=True,
            estimator=KernelRidgeRegressor(0.7, manhattan=True),
        )
        return [*members, laplace]

    def for_names(self) -> list[Member]:
        spellings, features = self.prepared.views.spellings(), self.prepared.features()
        return [
            linear_member("linear_on_spellings", spellings, self.labels, prior=1.5),
            ridge_member("kernel_on_columns_and_spellings", features, labels_only=True, decay=0.3),
        ]

    def for_words(self) -> list[Member]:
        words, topics = self.prepared.views.words(), self.prepared.topics(self.n_classes)
        members: list[Member] = [
            ridge_member("kernel_on_words", words, labels_only=True, decay=0.3),
            ridge_member("kernel_on_topics", topics, decay=0.5),
        ]
        if self.prepared.parsed.words.data.min(initial=0) < 0:  # not counts
            return members
        n_steps = 15 if len(self.prepared.rows) <= _FEW_TEXTS else 10
        bayes = MultinomialNB(alpha=0.03, max_iter=n_steps, tol=None)
        return [*members, *self._mixture("naive_bayes", words, bayes, prior=3)]

    def for_embedding(self) -> list[Member]:
        embedding, components = self.prepared.embedding(), self.prepared.embedding_components()
        smoothed = self._smoothed_embedding()
        gaussians = LinearDiscriminantAnalysis(max_iter=8, tol=None)
        return [
            ridge_member("kernel_on_embeddings", embedding, labels_only=True, decay=0.5, prior=2),
            ridge_member("kernel_on_smoothed_embeddings", smoothed, decay=1, prior=2),
            *self._mixture("gaussian_mixture_on_embeddings", components, gaussians, prior=2),
            *self._propagation(prior=5),
            *self._co_training(prior=14),
        ]

    def _smoothed_embedding(self) -> str:
        views = self.prepared.views
        graph = views.graph(self.prepared.embedding_directions())
        return views.smoothed(graph, self.prepared.embedding_components(), n_steps=2)

    def _propagation(self, prior: float) -> list[Member]:
        if not self.labels.task.has_classes:
            return []
        views, directions = self.prepared.views, self.prepared.embedding_directions()
        member = PropagationMember(
            id="propagation_on_embeddings",
            view=directions,
            prior=prior,
            views=views,
            graph=views.graph(directions),
            phrases=self._phrases_in(directions),
            hints=self._hints_of_labeled_classes,
        )
        return [member]

    def _co_training(self, prior: float) -> list[Member]:
        prepared, views = self.prepared, self.prepared.views
        if not (self.labels.task.has_classes and prepared.has_words):
            return []
        vectors = views.unit_length(prepared.embedding_components())
        member = CoEMMember(
            id="co_training_on_words_and_embeddings",
            view=views.joined(vectors, prepared.topics(self.n_classes), weights=np.ones(2)),
            prior=prior,
            views=views,
            words=views.words(),
            vectors=vectors,
            blanks=self._blanks_for_em,
            hints=self._hints_of_labeled_classes,
        )
        return [member]

    def _phrases_in(self, view: str) -> Array | None:
        """The labeled classes' phrases as rows of a view, if it is made of the texts alone."""
        prepared = self.prepared
        if self.hints is None or self.hints.phrases is None or prepared.embedding() != TEXT_VECTORS:
            return None
        phrases = self.hints.phrases[self.labels.is_labeled_class]
        return prepared.views.of_new_rows(view, {TEXT_VECTORS: phrases})

    @property
    def _hints_of_labeled_classes(self) -> Array | None:
        if self.hints is None:
            return None
        return np.asarray(self.prepared.views[self.hints.view][:, self.labels.is_labeled_class])

    @property
    def _blanks_for_em(self) -> Array:
        n_blanks = min(_GUIDED_BLANKS, _MOST_RESPONSIBILITIES // max(self.n_classes, 1))
        return self.prepared.shuffled[:n_blanks]

    def for_columns_and_words(self) -> list[Member]:
        features = self.prepared.features()
        coordinates = self.prepared.coordinates(self.n_classes)
        return [
            ridge_member(
                "linear_on_columns_and_words", features, labels_only=True, decay=NEARLY_LINEAR
            ),
            ridge_member("kernel_on_columns_and_topics", coordinates, decay=0.5, prior=2),
        ]

    def _linear_model(self, prior: float) -> Member:
        view = self.prepared.views.scaled("arcsinh")
        return ridge_member(
            "linear_model", view, labels_only=True, prior=prior, decay=NEARLY_LINEAR
        )

    def _forest(self, prior: float) -> Member:
        return ForestMember(
            id="random_forest",
            view=self.prepared.views.scaled("arcsinh"),
            labels_only=True,
            prior=prior,
            n_trees=_N_TREES,
            seed=self.prepared.views.seed,
            logarithmic=self.labels.task.has_classes,
        )

    def _gaussian_process(self, prior: float) -> Member:
        views = self.prepared.views
        return KernelMember(
            id="gaussian_process",
            view=views.half_ranked(views.scaled("arcsinh")),
            labels_only=True,
            prior=prior,
            estimator=GaussianProcessRegressor("evidence"),
        )

    def _correlated_columns(self, view: str, prior: float, decay: float, noise: float) -> Member:
        return KernelMember(
            id="kernel_on_correlated_columns",
            view=view,
            labels_only=True,
            prior=prior,
            estimator=GaussianProcessRegressor("correlation", decay=decay, noise=noise),
        )

    def _mixture(
        self, id: str, view: str, estimator: BaseEstimator, prior: float = 1.0
    ) -> list[Member]:
        """A generative member, where there are classes to model."""
        if not self.labels.task.has_classes:
            return []
        is_gaussian = isinstance(estimator, GaussianClassifier)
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
        )
        return [member]
