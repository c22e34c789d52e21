"""The one way in which a blend is made: from prepared rows and labels, fit the members, assess."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from fewlabel.blend.assessment import Assessment, Candidates, with_predictions
from fewlabel.blend.guided import GuidedMember
from fewlabel.blend.hints import Hints
from fewlabel.blend.members import Member
from fewlabel.blend.novelty import Novelty, remoteness_step
from fewlabel.blend.roster import choose_members
from fewlabel.blend.validation import Splitting, Validation
from fewlabel.core import Array
from fewlabel.core.progress import Progress
from fewlabel.errors import Notice
from fewlabel.inference.evidence import Evidence
from fewlabel.labels.class_list import unlisted_notice
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.order import assess_order
from fewlabel.labels.sampling import audit_sample
from fewlabel.labels.training import with_corrections_weighed, without_copied_guesses
from fewlabel.messages import Message, _
from fewlabel.model.pooling import Blend
from fewlabel.model.steps import (
    NOVELTY,
    REMOTENESS,
    Model,
    Step,
    discount_novel,
    in_batches,
    needed_steps,
)
from fewlabel.preparation.prepared import Prepared
from fewlabel.tasks.held_out import MemberScores

_FEWEST_OF_A_CLASS = 3  # rows among which to ask, where none is predicted to be of it
_SAMPLED_BLANKS = 2_000  # on which the class shares and the confidence are measured


@dataclass(frozen=True)
class Fit:
    """A blend with all that it was made from. It is a function of ``prepared`` and ``labels``.

    Attributes
    ----------
    labels : those of the prepared rows that were learned from
    is_blank : the prepared rows that have no label at all
    members : those that were blended, in the order of the blend's weights
    model : the part that predicts, which a model file holds
    predictions : the class probabilities or numbers of the prepared rows
    novelty : each one's chance of being of no labeled class
    design : how they take part in an estimate; their `evidence`, but for the predictions
    on_table : the steps whose values for the whole table depend on its labels
    """

    prepared: Prepared
    labels: LabelSet
    is_blank: Array
    validation: Validation
    members: list[Member]
    assessment: Assessment
    model: Model
    predictions: Array
    novelty: Array
    design: Evidence
    on_table: dict[str, Array]

    @classmethod
    def of(
        cls,
        prepared: Prepared,
        labels: LabelSet,
        hints: Hints | None,
        splitting: Splitting,
        estimator: BaseEstimator | None,
        progress: Progress,
        n_blanks: int,
    ) -> Self:
        """Fit the members, blend them, and assess. ``n_blanks`` counts those of the whole table."""
        is_blank = ~labels.known
        labels = _labels_to_learn(prepared, labels, splitting, is_blend=estimator is None)
        members = choose_members(prepared, labels, hints, estimator)
        validation = Validation.of(prepared, labels, splitting)
        fitted = _FittedMembers.of(members, prepared, labels, validation, progress)

        steps = [*fitted.steps]
        is_one_pool = validation.clusters is None and splitting.times is None
        novelty = Novelty.none(prepared)
        if len(labels.classes) > 1 and is_one_pool and prepared.sequence_views is None:
            novelty = Novelty.of(prepared, labels)
            steps += [*novelty.steps, remoteness_step(prepared, len(labels.classes))]

        is_calibrated = estimator is None and is_one_pool and labels.task.has_classes
        design = _design(labels, validation, is_blank, n_blanks, novelty.values, is_calibrated)
        assessment = Assessment.of(
            fitted.candidates(members, prepared, labels, validation, design),
            prepared.rows,
            labels_only=np.array([member.labels_only for member in members]),
            is_single_method=estimator is not None,
        )

        kept, blend = _needed_members(assessment, labels)
        ids = tuple(members[position].id for position in kept)
        needed = needed_steps([*prepared.views.steps, *steps], [*ids, NOVELTY, REMOTENESS])
        predictions = discount_novel(
            fitted.blended(kept, blend, prepared.views.n_jobs), novelty.values
        )
        return cls(
            prepared=prepared,
            labels=labels,
            is_blank=is_blank,
            validation=validation,
            members=[members[position] for position in assessment.delivered.members],
            assessment=assessment,
            model=Model(prepared.encoding, needed, ids, blend),
            predictions=predictions,
            novelty=novelty.values,
            design=design,
            on_table=fitted.on_table,
        )

    def evidence(self) -> Evidence:
        """The evidence on all prepared rows, for estimates on any part of them."""
        fitted, tested = self.assessment.delivered.fitted, self.validation.tested
        predictions, every_row = self.predictions.copy(), np.arange(len(self.predictions))
        predictions[tested] = fitted.predicted
        return with_predictions(self.design, fitted, self.labels, tested, every_row, predictions)

    @property
    def weights(self) -> dict[str, float]:
        """Each member's weight, by its ID."""
        weights = self.assessment.delivered.fitted.blend.weights.tolist()
        return {member.id: weight for member, weight in zip(self.members, weights, strict=True)}

    @property
    def notices(self) -> list[Notice]:
        """What the labels and the class list leave out."""
        notices = self.design.sample.notices(self.is_blank)
        if unlisted := self.labels.unlisted_classes:
            notices.append(unlisted_notice(unlisted, self.labels.listed))
        if unmatched := self.labels.left_out_classes:
            notices.append(Notice("unmatched_class", Message("unmatched_classes", names=unmatched)))
        if self.novelty.any():
            percent = 100 * float(np.mean(self.model.is_novel(self.novelty[self.is_blank])))
            notices.append(Notice("novel", Message("novel", percent=percent)))
        return notices

    @property
    def coordinates(self) -> Array:
        """The prepared rows in a space where near rows are alike."""
        view = self.prepared.coordinates(len(self.labels.classes))
        return np.asarray(self.prepared.views[view])

    @property
    def follows_class_list(self) -> bool:
        return bool(self.labels.listed) and isinstance(self.members[0], GuidedMember)

    def unlabeled_groups(self) -> list[Array]:
        """Masks of the rows that seem to be of no labeled class, and of each one of the list."""
        groups = [self.model.is_novel(self.novelty)]
        for code in self.labels.unlabeled_classes:
            chances = np.where(self.is_blank, self.predictions[:, code], 0)
            likeliest = chances >= np.sort(chances)[-_FEWEST_OF_A_CLASS:][0]
            groups.append(likeliest | (self.predictions.argmax(axis=1) == code))
        return [rows for rows in groups if rows.any()]

    def learning_curve(self) -> tuple[str, dict[int, Array]]:
        """The weightiest member's ID, and its held-out scores by the number of labels used."""
        member = self.members[self.assessment.delivered.fitted.blend.weights.argmax()]
        X = self.prepared.views[member.view]
        return member.id, self.validation.learning_curve(member, X, self.labels)


@dataclass(frozen=True)
class _FittedMembers:
    """The members' steps, and each one's scores: held out, and on all prepared rows."""

    steps: list[Step]
    held_out: list[Array]
    scores: list[Array]
    on_table: dict[str, Array]

    @classmethod
    def of(
        cls,
        members: list[Member],
        prepared: Prepared,
        labels: LabelSet,
        validation: Validation,
        progress: Progress,
    ) -> Self:
        n_levels = prepared.parsed.indicators.shape[1]
        result = cls(steps=[], held_out=[], scores=[], on_table={})
        for number, member in enumerate(members, start=1):
            X = prepared.views[member.view]
            fitted = member.fit(X, labels)
            result.steps.extend(member.steps(fitted))
            result.on_table.update(fitted.on_table)
            result.held_out.append(validation.held_out(member, fitted, X, labels))
            result.scores.append(fitted.on_rows(X, prepared.views.n_jobs, n_levels))
            progress(_("Trying the methods"), number / len(members))
        return result

    def candidates(
        self,
        members: list[Member],
        prepared: Prepared,
        labels: LabelSet,
        validation: Validation,
        design: Evidence,
    ) -> Candidates:
        """Gather the scores on the tested rows, and on samples of the others."""
        shuffled = prepared.shuffled
        unlearned = shuffled if labels.known.all() else shuffled[~labels.known[shuffled]]
        scores = MemberScores(
            held_out=np.array(self.held_out),
            on_blanks=self._on(unlearned[:_SAMPLED_BLANKS]),
            n_blanks=int((~labels.known).sum()),
            priors=np.array([member.prior for member in members], dtype=float),
            folds=validation.folds,
        )
        blanks = shuffled[design.population[shuffled] > 0][:_SAMPLED_BLANKS]
        others = np.union1d(blanks, np.flatnonzero(design.sample.is_skipped))
        return Candidates(scores, labels, design, others, self._on(others))

    def _on(self, rows: Array) -> Array:
        return np.array([scores[rows] for scores in self.scores])

    def blended(self, positions: Array, blend: Blend, n_jobs: int | None) -> Array:
        """The predictions for the prepared rows, from the members at these positions."""

        def predict(rows: Array) -> Array:
            return blend(np.array([self.scores[position][rows] for position in positions]))

        return in_batches(predict, np.arange(len(self.scores[0])), n_jobs, blend.n_scores)


def _needed_members(assessment: Assessment, labels: LabelSet) -> tuple[Array, Blend]:
    """The positions of the members that have any weight, and the blend of those alone."""
    blend = assessment.delivered.fitted.blend
    is_needed = blend.weights > 0
    is_needed[0] |= bool(labels.unlabeled_classes)  # which only the first member knows
    return assessment.delivered.members[is_needed], blend.of_members(np.flatnonzero(is_needed))


def _labels_to_learn(
    prepared: Prepared, labels: LabelSet, splitting: Splitting, *, is_blend: bool
) -> LabelSet:
    """Weigh the labels for training, and find what the given ones are worth as a sample.

    Groups, times and sequences have folds of their own, which allow for the order of the rows.
    """
    labels = without_copied_guesses(labels)
    if is_blend:  # a single method may take no weights
        labels = with_corrections_weighed(labels)
    if splitting.groups is None and splitting.times is None and prepared.sequence_views is None:
        coordinates = prepared.views[prepared.coordinates(len(labels.classes))]
        labels = replace(labels, worth=assess_order(labels, coordinates))
    return labels


def _design(
    labels: LabelSet,
    validation: Validation,
    is_blank: Array,
    n_blanks: int,
    novelty: Array,
    is_calibrated: bool,
) -> Evidence:
    """The evidence without any prediction. A label that no fold tests takes no part."""
    tested, sample = labels.hide_all_but(validation.tested), audit_sample(labels)
    sample = replace(
        sample,
        weights=sample.weights * labels.weights * (tested.known | sample.is_skipped),
        is_asked=tested.is_asked,
        is_picked=tested.is_picked,
    )
    return Evidence(
        predictions=np.empty((len(is_blank), 0)),
        truth=tested.values,
        sample=sample,
        population=is_blank.astype(float),
        n_population=n_blanks,
        novelty=novelty,
        is_calibrated=is_calibrated,
        quota_chance=ClassShares.of(labels).quota_chance,
        clusters=validation.clusters,
    )
