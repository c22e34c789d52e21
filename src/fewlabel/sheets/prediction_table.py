"""A table with labels beside predictions that any program made."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fewlabel.auto import estimator_for
from fewlabel.core import MAX_CLASSES, Array
from fewlabel.errors import InputError, Notice
from fewlabel.evaluation import ClassPredictions
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import decimal_mark_of, parse_numbers
from fewlabel.inference.evidence import Evidence
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.labels.resolution import resolve
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.messages import Message
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.class_names import class_key
from fewlabel.sheets.labeled_table import read_target
from fewlabel.sheets.options import EvaluateOptions
from fewlabel.sheets.probability_columns import ProbabilityColumns, read_probabilities
from fewlabel.sheets.sample import Sample, Scanner
from fewlabel.sheets.scored_sample import scoring_design
from fewlabel.sheets.stored_record import Cohorts, read_record
from fewlabel.tables import Source

_NO_PREDICTION = BlankRule(["?"])
_MANY_HITS = 0.5
_SAMPLED_BLANKS = 2_000
_OWN_SAMPLE_SHARE = 0.5  # of the scored rows; a user who picked more has made a test set


@dataclass(frozen=True)
class PredictionTable:
    """The labeled rows that have a real prediction.

    Attributes
    ----------
    frame, truth : those rows, and their class names or numbers
    guesses : the predicted labels as they are spelled, if a column holds them
    probability_names : the columns of probabilities
    design : what those rows stand for, where they are not simply a sample; they come first in it
    is_sample : False where too few of them were drawn at random to score anything
    """

    task: str
    label: str
    sample: Sample
    frame: pl.DataFrame
    truth: Array
    guesses: pl.Series | None
    probability_names: list[str]
    options: EvaluateOptions
    notices: list[Notice]
    design: Evidence | None = None
    is_sample: bool = True

    @classmethod
    def read(cls, source: Source, label: str, options: EvaluateOptions) -> Self:
        guess = source.find(options.predicted) if options.predicted else None
        names = [source.find(name) for name in options.probability]
        if not (guess or names) or label in (guess, *names):
            raise InputError(Message("name_predictions"))
        scanner = Scanner(label, BlankRule(options.blank), _SAMPLED_BLANKS, options.seed)
        with_blanks = scanner.scan(source)
        sample = with_blanks.labeled()
        ours = _our_columns(sample.frame, {guess, *names}) or AddedColumns(label, {})
        task = options.task or ours.task or _implied_task(sample.frame, label, guess, names)
        clues = sample.frame[[guess]] if guess else None
        target, notices = read_target(sample, label, task, options, clues)
        notices += [*sample.notices(source.first_row), *source.notices]
        if not names and "confidence" in ours.by_kind and target.classes:
            names = [ours.by_kind["confidence"]]
        if options.calibrate and not names:
            raise InputError(Message("nothing_to_calibrate"))
        is_scored, skipped = _rows_to_score(sample.frame, guess, names, ours)
        frame = sample.frame.filter(is_scored)
        guesses = _NO_PREDICTION.spellings(frame[guess]) if guess else None
        truth = target.read(sample.rule.spellings(frame[label]))
        table = cls(
            target.task, label, sample, frame, truth, guesses, names, options, notices + skipped
        )
        return table._with_design(with_blanks, is_scored, guess)

    @property
    def weights(self) -> Array | None:
        """How many rows each one of ``frame`` stands for, if not the same."""
        return None if self.design is None else self.design.sample.weights[: len(self.truth)]

    def in_design(self, values: Array) -> Array:
        """Values of the rows of ``frame``, and then zeros for the blank rows of the ``design``."""
        assert self.design is not None
        return np.pad(values, (0, len(self.design.truth) - len(values)))

    def _with_design(self, sample: Sample, is_scored: Array, guess: str | None) -> Self:
        """Read the label column's record, and weigh the scored rows if any were asked."""
        frame, added = sample.frame, AddedColumns.find(sample.frame, self.label)
        spellings = sample.rule.spellings(frame[self.label]).str.strip_chars()
        record = read_record(frame, added, spellings, spellings.to_numpy(), sample.is_corrected)
        cohorts = Cohorts.of(frame, added)(frame, sample.positions)
        found = resolve(replace(record, cohorts=cohorts))
        values = np.where(sample.known, 0, np.nan)
        labels = LabelSet.of(estimator_for(self.task).task, np.empty(0), values, found)

        scored = np.flatnonzero(sample.known)[is_scored]
        blanks = np.flatnonzero(~sample.known & _has_prediction(frame, guess))
        labels = labels.take(np.r_[scored, blanks])
        is_plain = np.isin(labels.origins, [Origin.GIVEN, Origin.UNLABELED]).all()
        if not blanks.size or (is_plain and not (labels.worth < 1).any()):
            return self
        n_blanks = sample.blanks.total() * len(blanks) / np.count_nonzero(~sample.known)
        design = scoring_design(labels, n_blanks)
        if design is not None:
            return replace(self, design=design)
        if labels.is_picked[: len(scored)].mean() > _OWN_SAMPLE_SHARE:
            notice = Notice("own_sample", Message("scored_on_own_sample"))
            return replace(self, notices=[*self.notices, notice])
        notice = Notice("not_random", Message("scored_on_picked", fewest=FEWEST_TO_ESTIMATE))
        return replace(self, is_sample=False, notices=[*self.notices, notice])

    def numbers(self) -> Array:
        """The predictions, for a numeric target."""
        guesses = self.guesses
        if guesses is None:
            raise InputError(Message("probabilities_for_numbers"))
        numbers = parse_numbers(guesses, self.options.decimal or decimal_mark_of(guesses))
        if numbers.has_nulls():
            strays = guesses.filter(numbers.is_null()).unique(maintain_order=True)
            raise InputError(
                Message("predictions_not_numbers", column=guesses.name, cells=list(strays))
            )
        return numbers.to_numpy()

    def classes(self) -> tuple[ClassPredictions, ProbabilityColumns | None]:
        """The predictions for classes, and what the columns of probabilities mean."""
        classes = self._class_names()
        truth = self._codes(self.truth, classes)
        predicted = None if self.guesses is None else self._codes(self.guesses, classes)
        if not self.probability_names:
            return ClassPredictions(
                classes, truth, np.asarray(predicted), weights=self.weights
            ), None
        values = read_probabilities(self.frame, self.probability_names)
        columns = ProbabilityColumns.find(
            self.probability_names, values, classes, predicted, self.options.positive
        )
        matrix = columns.matrix(values)
        if predicted is None:
            predicted = matrix.argmax(axis=1)
        predictions = ClassPredictions(classes, truth, predicted, weights=self.weights)
        return columns.attach(predictions, matrix), columns

    def _key(self, spelling: str) -> str:
        return spelling if self.options.exact_labels else class_key(spelling)

    def _class_names(self) -> list[str]:
        """Every class that is given or predicted, spelled as the labels spell it."""
        spellings: Iterable[str] = [] if self.guesses is None else self.guesses.unique().sort()
        predicted = {self._key(spelling): spelling.strip() for spelling in spellings}
        given = {self._key(name): name for name in sorted(set(self.truth))}
        if predicted and not predicted.keys() & given.keys():
            raise InputError(
                Message(
                    "predictions_unlike_labels",
                    predictions=list(predicted.values()),
                    labels=list(given.values()),
                )
            )
        names = predicted | given
        if len(names) > MAX_CLASSES:
            raise InputError(Message("too_many_predicted_classes", most=MAX_CLASSES))
        return sorted(names.values())

    def _codes(self, spellings: Iterable[str], classes: list[str]) -> Array:
        by_key = {self._key(name): code for code, name in enumerate(classes)}
        by_spelling = {spelling: by_key[self._key(spelling)] for spelling in set(spellings)}
        return np.array([by_spelling[spelling] for spelling in spellings])


def _implied_task(
    frame: pl.DataFrame, label: str, guess: str | None, probability_names: list[str]
) -> str | None:
    """Probabilities imply classes. Fractions that no label has, as for ratings, imply numbers.

    Many exact hits imply classes too.
    """
    if probability_names or guess is None:
        return "classification"
    texts = as_text(frame[label]), as_text(frame[guess])
    truths, guesses = (parse_numbers(text, decimal_mark_of(text)) for text in texts)
    is_between = (guesses % 1 != 0) & ~guesses.is_in(truths.drop_nulls().to_list())
    if not truths.has_nulls() and is_between.sum() > guesses.count() / 4:
        return "regression"
    n_hits, n_values = (truths == guesses).sum(), truths.n_unique()
    if n_hits > _MANY_HITS * guesses.count() and n_values <= truths.count() / 2:
        return "classification"
    return None


def _our_columns(frame: pl.DataFrame, names: set[str | None]) -> AddedColumns | None:
    """The added columns of ``fill``, if the predictions are among them."""
    matches = (added for added in AddedColumns.find_all(frame) if names & set(added.names))
    return next(matches, None)


def _has_prediction(frame: pl.DataFrame, guess: str | None) -> Array:
    if guess is None:
        return np.ones(len(frame), dtype=bool)
    return _NO_PREDICTION.spellings(frame[guess]).is_not_null().to_numpy()


def _rows_to_score(
    frame: pl.DataFrame, guess: str | None, probability_names: list[str], ours: AddedColumns
) -> tuple[Array, list[Notice]]:
    """Which labeled rows have a real prediction, and what to say of the others."""
    is_given = ours.keywords(frame, "source").eq_missing("given").to_numpy()
    is_scored = ~is_given & _has_prediction(frame, guess)
    if probability_names:
        is_scored &= ~np.isnan(read_probabilities(frame, probability_names)).any(axis=1)
    if is_scored.sum() < 2 and is_given.any():
        raise InputError(Message("too_few_predicted_rows"))
    if is_scored.sum() < 2:
        raise InputError(Message("too_few_predictions"))

    notices = []
    if n_given := int(is_given.sum()):
        notices.append(Notice("given_rows", Message("given_rows", n=n_given)))
    if n_bare := int((~is_scored & ~is_given).sum()):
        notices.append(Notice("no_prediction", Message("no_prediction", n=n_bare)))
    return is_scored, notices
