"""The members that learn from a row's neighbors in its sequence.

The weights and priors were tuned on the tokens of ud_english_pos after the first 9,000.
"""

from dataclasses import dataclass, replace

import numpy as np

from fewlabel.blend.freeze import linear_scores
from fewlabel.blend.members import FittedMember, KernelMember, Member, linear_member
from fewlabel.core import Array, Matrix
from fewlabel.folds import Fold
from fewlabel.generative import HMMClassifier, LinearDiscriminantAnalysis, MultinomialNB
from fewlabel.generative.base import GenerativeClassifier
from fewlabel.kernel import GaussianProcessRegressor
from fewlabel.labels.label_set import LabelSet
from fewlabel.model.operations import LogProbability
from fewlabel.model.sequence_operations import ChainPosterior, MovingMoments, Neighbors
from fewlabel.model.steps import Step
from fewlabel.preparation.prepared import Prepared
from fewlabel.preparation.sequence_views import SequenceViews

_DENSE_DIMENSIONS = 10
_RADII = (2, 8, 32)
_OWN_WEIGHT, _NEIGHBOR_WEIGHT = 0.5, 0.4  # of the dense view, beside terms of length one
_TERM_SMOOTHING = 0.03
_MOST_STEPS, _FEWEST_STEPS, _MOST_WORK = 10, 3, 5_000_000  # of EM; steps times rows times classes
_LOGARITHM = LogProbability(1e-4, logits=False)


def sequence_members(prepared: Prepared, labels: LabelSet) -> list[Member]:
    """Those that suit the columns; none for a table without sequences."""
    views, context, parsed = prepared.views, prepared.sequence_views, prepared.parsed
    if context is None:
        return []
    has_terms = prepared.has_words or prepared.has_spellings or parsed.indicators.shape[1]
    dense, emissions = [], {}
    if has_terms:
        dense.append(context.usage())
        emissions["chain_on_terms"] = context.terms(), MultinomialNB(alpha=_TERM_SMOOTHING)
    if readings := _readings(prepared):
        dense.append(readings)
        emissions["chain_on_columns"] = readings, LinearDiscriminantAnalysis()

    own = views.unit_variance(*dense)
    blocks = {own: _OWN_WEIGHT, context.along(own, "neighbors", Neighbors()): _NEIGHBOR_WEIGHT}
    if has_terms:
        blocks[context.terms()] = 1
    window = views.joined(*blocks, weights=np.array(list(blocks.values())))
    few = views.unit_variance(*(views.leading(view, _DENSE_DIMENSIONS) for view in dense))
    moments = views.balanced(few, context.along(few, "moments", MovingMoments(_RADII)))
    members = [
        linear_member("linear_on_neighbors", window, labels, prior=10, labels_only=not has_terms),
        KernelMember(
            id="kernel_on_windows",
            view=moments,
            labels_only=True,
            prior=6,
            estimator=GaussianProcessRegressor("correlation", decay=0.5, noise=0.2),
        ),
    ]
    if labels.task.has_classes:
        members += [
            ChainMember(id=id, view=view, prior=8, emissions=model, context=context)
            for id, (view, model) in emissions.items()
        ]
    return members


def _readings(prepared: Prepared) -> str | None:
    """A few components of the numbers and vectors, without the categories."""
    views, blocks = prepared.views, []
    if n_numbers := prepared.parsed.numbers.shape[1]:
        blocks.append(views.components(views.leading(views.scaled("arcsinh"), n_numbers)))
    if prepared.has_embedding:
        blocks.append(prepared.embedding_components())
    if not blocks:
        return None
    return views.balanced(*(views.leading(block, _DENSE_DIMENSIONS) for block in blocks))


@dataclass(frozen=True, kw_only=True)
class ChainMember(Member):
    """`HMMClassifier` on the whole table. A row gains from the labels around it, too."""

    emissions: GenerativeClassifier
    context: SequenceViews

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        model, states = self._fit_chain(labels)
        emissions = linear_scores(model.emissions_)
        without_priors = emissions.intercept - np.log(model.emissions_.class_prior_)
        chain = ChainPosterior(model.startprob_, model.transmat_)
        steps = [
            Step(
                f"{self.id}/emissions", replace(emissions, intercept=without_priors), (self.view,)
            ),
            Step(f"{self.id}/states", chain, (f"{self.id}/emissions",)),
            Step(self.id, _LOGARITHM, (f"{self.id}/states",)),
        ]
        scores = _LOGARITHM(states[self.context.rows])
        return FittedMember(steps=steps, scores=scores, on_table={steps[1].name: states})

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        train, test = fold
        shown = labels.hide_all_but(train)
        codes = np.unique(shown.values[shown.known]).astype(int)
        states = np.zeros((len(test), len(labels.classes)))
        states[:, codes] = self._fit_chain(shown)[1][self.context.rows[test]] if shown.varies else 1
        return _LOGARITHM(states)

    def _fit_chain(self, labels: LabelSet) -> tuple[HMMClassifier, Array]:
        """The model, and its probabilities for the rows of the table."""
        sequences = self.context.sequences
        y = np.full(len(sequences.order), np.nan)
        y[self.context.rows] = labels.values
        n_steps = np.clip(_MOST_WORK // (len(y) * len(labels.classes)), _FEWEST_STEPS, _MOST_STEPS)
        model = HMMClassifier(self.emissions, max_iter=int(n_steps), tol=None, missing_label=None)
        X = self.context.on_table(self.view)
        model.fit(X[sequences.order], y[sequences.order], sequences.lengths)
        return model, model.label_distributions_[sequences.places]
