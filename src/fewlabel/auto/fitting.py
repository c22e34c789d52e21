"""The one way in which a blend is made: from prepared rows and labels, fit the members, assess."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from fewlabel.auto.assessment import Assessment
from fewlabel.auto.blend import Blend
from fewlabel.auto.class_list import unlisted_notice
from fewlabel.auto.guided import GuidedMember
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE, MemberScores
from fewlabel.auto.hints import Hints
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.members import Member
from fewlabel.auto.model import (
    NOVEL_FROM,
    NOVELTY,
    REMOTENESS,
    Model,
    Step,
    hedged,
    in_batches,
    needed_steps,
)
from fewlabel.auto.novelty import Novelty, remoteness_step
from fewlabel.auto.prepared import Prepared
from fewlabel.auto.progress import Progress
from fewlabel.auto.questions import Questions, choose_questions, shuffled_blanks
from fewlabel.auto.roster import choose_members
from fewlabel.auto.validation import Splitting, Validation
from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.messages import Message, _

_FEWEST_OF_A_CLASS = 3  # rows among which to ask, where none is predicted to be of it
_SAMPLED_BLANKS = 2_000  # on which the class shares of the predictions are measured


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
        """``n_blanks`` counts those of the whole table."""
        is_blank = ~labels.known
        labels = labels.without_copied_guesses()
        members = choose_members(prepared, labels, hints, estimator)
        validation = Validation.of(prepared, labels, splitting)
        fitted = _FittedMembers.of(members, prepared, labels, validation, progress)
        steps = [*fitted.steps]

        is_one_pool = validation.clusters is None and splitting.times is None
        novelty = Novelty.none(prepared)
        if len(labels.classes) > 1 and is_one_pool and prepared.sequence_views is None:
            novelty = Novelty.of(prepared, labels)
            steps += [*novelty.steps, remoteness_step(prepared, len(labels.classes))]

        sample = _sample_of_blanks(prepared, is_blank)
        member_scores = MemberScores(
            held_out=np.array(fitted.held_out),
            on_blanks=np.array([scores[sample] for scores in fitted.scores]),
            priors=np.array([member.prior for member in members], dtype=float),
            folds=validation.folds,
        )
        assessment = Assessment.of(
            member_scores,
            labels,
            prepared.rows,
            labels_only=np.array([member.labels_only for member in members]),
            is_single_method=estimator is not None,
            n_blanks=n_blanks,
            novelty=novelty.values[sample],
            clusters=validation.clusters,
            trusts_model=estimator is None and is_one_pool,
        )

        kept, blend = _needed_members(assessment, labels)
        ids = tuple(members[position].id for position in kept)
        needed = needed_steps([*prepared.views.steps, *steps], [*ids, NOVELTY, REMOTENESS])
        predictions = fitted.blended(kept, blend, prepared.views.n_jobs)
        return cls(
            prepared=prepared,
            labels=labels,
            is_blank=is_blank,
            validation=validation,
            members=[members[position] for position in assessment.delivered.members],
            assessment=assessment,
            model=Model(prepared.encoding, needed, ids, blend),
            predictions=hedged(predictions, novelty.values),
            novelty=novelty.values,
            on_table=fitted.on_table,
        )

    @property
    def weights(self) -> dict[str, float]:
        """Each member's weight, by its ID."""
        weights = self.assessment.delivered.fitted.blend.weights.tolist()
        return {member.id: weight for member, weight in zip(self.members, weights, strict=True)}

    @property
    def notices(self) -> list[Notice]:
        """What the labels and the class list leave out."""
        notices = []
        if unlisted := self.labels.unlisted_classes:
            notices.append(unlisted_notice(unlisted, self.labels.listed))
        if unmatched := self.labels.left_out_classes:
            notices.append(Notice("unmatched_class", Message("unmatched_classes", names=unmatched)))
        if self.novelty.any():
            percent = 100 * float(np.mean(self.novelty[self.is_blank] >= NOVEL_FROM))
            notices.append(Notice("novel", Message("novel", percent=percent)))
        return notices

    @property
    def coordinates(self) -> Array:
        """The prepared rows in a space where near rows are alike."""
        view = self.prepared.coordinates(len(self.labels.classes))
        return np.asarray(self.prepared.views[view])

    def ask(self, n: int, skipped: Collection[int] = (), *, random_only: bool = False) -> Questions:
        """The rows to label next. ``skipped`` ones come up only when no others are left."""
        task, held_out = self.labels.task, self.assessment.held_out
        blanks = shuffled_blanks(self.prepared, self.is_blank, n, skipped)
        # Where the class list already tells the classes apart, an estimate is wanted first.
        is_guided = bool(self.labels.listed) and isinstance(self.members[0], GuidedMember)
        if random_only or (is_guided and self.labels.is_random.sum() < FEWEST_TO_ESTIMATE):
            questions = Questions(random=self.prepared.rows[blanks[:n]])
        else:
            uncertainty = task.uncertainty(self.predictions, self.coordinates, self.labels)
            questions = choose_questions(
                self.prepared, self.labels, blanks, uncertainty, n, self._unlabeled_groups()
            )
        return replace(questions, recheck=np.unique(held_out.rows[task.contradicted(held_out)]))

    def _unlabeled_groups(self) -> list[Array]:
        """Masks of the rows that seem to be of no labeled class, and of each one of the list."""
        groups = [self.novelty >= NOVEL_FROM]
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


def _sample_of_blanks(prepared: Prepared, is_blank: Array) -> Array:
    """Or of all rows, where none is blank."""
    rows = prepared.shuffled
    if is_blank.any():
        rows = rows[is_blank[rows]]
    return rows[:_SAMPLED_BLANKS]
