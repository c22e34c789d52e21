"""The members that solve for all prepared rows at once, and start from the class list's hints."""

from dataclasses import dataclass

import numpy as np

from fewlabel.blend.members import FittedMember, Member
from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array, Matrix
from fewlabel.folds import Fold
from fewlabel.kernel.ridge import fit_log_odds
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.model.operations import Linear, LogProbability, Summed
from fewlabel.model.steps import Step, in_batches
from fewlabel.preparation.views import Views
from fewlabel.pseudo_label import CoEMClassifier, GraphSelfTrainingClassifier
from fewlabel.pseudo_label.graph_self_training import PROBABILITY_FLOOR
from fewlabel.pseudo_label.soft_labels import STARTING_DECAY

# Tuned with the members in `fewlabel.blend.roster`.
_HINT_WEIGHT = 0.5  # of their log odds, beside what is learned from the rows
_TRUST_STRENGTH = 8.0
_TRUSTED = 0.3  # from which a class's phrase counts as a labeled row
_LEAST_SLACK, _CLASSES_AT_UNIT_SLACK = 0.25, 4  # many classes are seldom as uneven as two can be


@dataclass(frozen=True, kw_only=True)
class TransductiveMember(Member):
    """It reads several ``views``, and has the scores of the prepared rows once it is fitted."""

    views: Views

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        train, test = fold
        return np.asarray(self.fit(X, labels.hide_all_but(train)).on_rows(X)[test])

    def sum_of(self, parts: dict[str, Linear]) -> FittedMember:
        """The fitted member whose scores add up a linear function of each of some views."""
        steps = [Step(f"{self.id}/{name}", part, (name,)) for name, part in parts.items()]
        total = Step(self.id, Summed(), tuple(step.name for step in steps))
        scores = total.operation(*(part(self.views[name]) for name, part in parts.items()))
        return FittedMember(steps=[*steps, total], scores=scores)


@dataclass(frozen=True, kw_only=True)
class CoEMMember(TransductiveMember):
    """`CoEMClassifier`, which a kernel on the member's ``view`` starts.

    Attributes
    ----------
    words, vectors : the names of its two views
    blanks : the rows that it may learn from while they are blank
    hints : the log odds from the class list, for the classes of this member
    """

    words: str
    vectors: str
    blanks: Array
    hints: Array | None

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        rows, shares = np.union1d(self.blanks, np.flatnonzero(labels.known)), ClassShares.of(labels)
        model = CoEMClassifier(class_prior=shares.values, slack=shares.slack).fit(
            self.views[self.words][rows],
            labels.values[rows],
            labels.weights[rows],
            vectors=self.views[self.vectors][rows],
            log_odds=_starting_log_odds(X, labels, rows, self.hints),
            classes=np.arange(len(labels.classes)),
        )
        on_words = Linear.through_origin(model.word_coef_)
        on_vectors = Linear(model.vector_coef_, model.intercept_)
        return self.sum_of({self.words: on_words, self.vectors: on_vectors})


@dataclass(frozen=True, kw_only=True)
class PropagationMember(TransductiveMember):
    """`GraphSelfTrainingClassifier` on the distinct rows.

    Attributes
    ----------
    graph : the name of that view
    hints : the log odds from the class list, for the classes of this member
    phrases : the descriptions of those classes, as rows of the view
    """

    graph: str
    hints: Array | None
    phrases: Array | None

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        duplicates, shares = self.views.duplicates, ClassShares.of(labels)
        rows = duplicates.first_rows.copy()
        rows[duplicates.ids[labels.known]] = np.flatnonzero(labels.known)
        most_slack = _LEAST_SLACK + (_CLASSES_AT_UNIT_SLACK / len(labels.classes)) ** 2
        model = GraphSelfTrainingClassifier(
            class_prior=shares.values, slack=min(shares.slack, most_slack)
        )
        model.fit(
            X[rows],
            labels.values[rows],
            labels.weights[rows],
            walk=self.views.walk(self.graph),
            log_odds=_starting_log_odds(X, labels, rows, self.hints, self.phrases),
            classes=np.arange(len(labels.classes)),
        )
        logarithm = LogProbability(PROBABILITY_FLOOR, logits=False)
        lookup = Step(f"{self.id}/1", Linear.through_origin(model.propagated_), (self.graph,))
        return FittedMember(
            steps=[lookup, Step(self.id, logarithm, (lookup.name,))],
            scores=logarithm(model.propagated_.astype(float))[duplicates.ids],
        )


def named_hints(hints: Array, labels: LabelSet) -> Array:
    """The hints, in which a class that only a hidden label names is never favored."""
    is_named = labels.is_named_class
    if is_named.all():
        return hints
    return np.where(is_named, hints, hints[:, is_named].min(axis=1, keepdims=True))


def trust_in(hints: Array, labels: LabelSet) -> float:
    """The factor on the hints' log odds that the labels bear out: one at first, zero if wrong."""
    rows = labels.can_weigh_members
    codes = labels.values[rows].astype(int)
    fitted = fit_sharpness(hints[rows], codes, prior=1.0, strength=_TRUST_STRENGTH)
    return min(float(fitted), 1.0)


def _starting_log_odds(
    X: Array, labels: LabelSet, rows: Array, hints: Array | None, phrases: Array | None = None
) -> Array:
    """Add the log odds of a kernel and of the hints, as far as the labels bear those out."""
    points, targets, weights = X[labels.known], labels.targets(), labels.weights[labels.known]
    hints = None if hints is None else named_hints(hints, labels)
    trust = 0.0 if hints is None else trust_in(hints, labels)
    if phrases is not None and trust >= _TRUSTED:
        is_named = labels.is_named_class
        points = np.vstack([points, phrases[is_named]])
        targets = np.vstack([targets, np.eye(len(phrases))[is_named]])
        weights = np.r_[weights, np.ones(is_named.sum())]
    kernel = fit_log_odds(points, targets, weights, STARTING_DECAY, n_real=labels.known.sum())
    log_odds = in_batches(kernel, X[rows], n_jobs=1)
    return log_odds if hints is None else log_odds + _HINT_WEIGHT * trust * hints[rows]
