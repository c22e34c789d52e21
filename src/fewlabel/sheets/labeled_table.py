"""A file with a label column, read and ready to learn from."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator

from fewlabel.active import ActiveLearner
from fewlabel.analysis.analyze import Analysis, AnalysisOptions, PreparedTable, analyze
from fewlabel.blend.freeze import has_plain_form
from fewlabel.core import Array, Matrix
from fewlabel.errors import InputError, Notice, unknown
from fewlabel.evaluation.methods import is_all_text, make_method
from fewlabel.features import TableEncoder
from fewlabel.features.columns import group_codes
from fewlabel.features.dates import day_first_evidence, parse_days
from fewlabel.features.frame import clean_text
from fewlabel.features.numbers import decimal_mark_of, parse_numbers
from fewlabel.labels.class_list import ClassList
from fewlabel.labels.record import BLANK, LabelRecord
from fewlabel.labels.resolution import resolve
from fewlabel.messages import N_, Message, _
from fewlabel.model_file import Usage
from fewlabel.preparation.preparer import most_blanks
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.answers import Answers
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.class_file import read_classes, spelled_as_labels
from fewlabel.sheets.class_names import class_key, label_type
from fewlabel.sheets.features import features_of
from fewlabel.sheets.groups import group_masks, group_names
from fewlabel.sheets.guesses import can_see_corrections, earlier_guesses, refuse_mass_change
from fewlabel.sheets.label_column import Target, interpret, refuse_doubtful_minus_one
from fewlabel.sheets.options import FileOptions, FillOptions, LearningOptions
from fewlabel.sheets.sample import Sample, Scanner
from fewlabel.sheets.stored_record import Cohorts, read_record
from fewlabel.tables import Source
from fewlabel.tables.workers import Workers


def read_target(
    sample: Sample,
    label: str,
    task: str | None,
    options: FileOptions,
    clues: pl.DataFrame | None = None,
) -> tuple[Target, list[Notice]]:
    """What the labels mean, and what to tell the user. ``clues`` may settle the task."""
    notices = sample.rule.review(label, sample.blanks)
    target = interpret(
        sample.rule.spellings(sample.frame[label]),
        task,
        exact=options.exact_labels,
        decimal=options.decimal,
        features=lambda rows: (
            None if clues is None else _as_numbers(clues.filter(sample.known)[rows])
        ),
    )
    if not (sample.blanks or options.blank):
        refuse_doubtful_minus_one(label, target)
    return target, notices + target.notices


def _as_numbers(frame: pl.DataFrame) -> Matrix | None:
    try:
        return TableEncoder().set_output(transform="default").fit_transform(frame)
    except InputError:  # no column is of use
        return None


@dataclass(frozen=True)
class LabeledTable:
    """Every labeled row of a file, and a sample of the blank ones.

    Attributes
    ----------
    X, y : the columns to learn from, and the labels
    record : how those came about
    picked : each row's word for ``COL_picked``, which follows from it
    learning : the keywords that `ActiveLearner` and `compare` both take
    """

    source: Source
    label: str
    sample: Sample
    target: Target
    X: pl.DataFrame
    y: Array
    record: LabelRecord
    picked: Array
    cohorts: Cohorts
    added: AddedColumns
    listed: ClassList
    learning: dict[str, Any]
    notices: list[Notice]

    @classmethod
    def read(
        cls,
        source: Source,
        label: str,
        options: LearningOptions,
        workers: Workers,
        answers: Answers | None = None,
    ) -> Self:
        """Every labeled row, and a sample of the blank ones."""
        options.roles(source)  # a wrong name should not wait for the whole file
        _fold_columns(source, label, options)
        options.progress(_("Reading the file"), 0)
        # Each unreadable image must be named, and a row of a sequence needs its neighbors.
        is_sampled = options.image_column(source) is None and options.sequence is None
        rule, most = BlankRule(options.blank), options.max_unlabeled if is_sampled else None
        scanner = Scanner(label, rule, most, options.seed, takes_corrections=True, answers=answers)
        sample = scanner.scan(source, workers)
        return cls.of(source, label, sample, options, answers, thins=is_sampled)

    @classmethod
    def of(
        cls,
        source: Source,
        label: str,
        sample: Sample,
        options: LearningOptions,
        answers: Answers | None,
        *,
        thins: bool = False,
    ) -> Self:
        """With ``answers`` from the page, or a list of classes, it may have no label yet."""
        group, time = _fold_columns(source, label, options)
        added = AddedColumns.find_renamed(sample.frame, label, sample.known)
        refuse_mass_change(sample.frame, added, label, sample.is_corrected, sample.blanks.total())
        X, roles = features_of(sample.frame, source, options, label, group, *added.names)
        listed = read_classes(options.classes)
        task = "classification" if listed else options.task or added.task
        if (answers is not None or listed) and not sample.known.any():
            target = Target.without_labels(task, options.decimal)
            notices = sample.rule.review(label, sample.blanks)
        else:
            clues = X[[name for name in X.columns if roles.get(name) != "ignored"]]
            target, notices = read_target(sample, label, task, options, clues)
        listed = spelled_as_labels(listed, target.classes, exact=options.exact_labels)
        if thins:
            n_classes = max(len(target.classes), len(listed))
            sample = sample.thinned(most_blanks(options.max_unlabeled, n_classes))
        frame, known = sample.frame, sample.known
        spellings = sample.rule.spellings(frame[label])
        X, y = frame[X.columns], target.read(spellings)
        cohorts = Cohorts.of(frame, added, answers.cohorts if answers else None)
        record = _record(
            sample, added, spellings.str.strip_chars(), target.values(spellings), answers
        )
        record = replace(record, cohorts=cohorts(frame, sample.positions))
        picked = resolve(record).words
        learning: dict[str, Any] = {
            "task": target.task,
            "picked": picked,
            "groups": group_codes(frame[group]) if group else None,
            "times": _times(frame[time], known, options) if time else None,
            "roles": roles,
            "decimal": options.decimal,
            "day_first": options.day_first,
            "embed": options.embed,
            "image_folder": source.image_folder,
            "max_unlabeled": None if thins else options.max_unlabeled,
            "missing_label": None,
            "random_state": options.seed,
            "progress": options.progress,
        }
        if listed:
            learning["classes"] = listed
        notices += _notices(sample, source, label, added)
        if n_accepted := int((picked == "accepted").sum()):
            notices.append(Notice("accepted", Message("accepted", n=n_accepted)))
        return cls(
            source,
            label,
            sample,
            target,
            X,
            y,
            record,
            picked,
            cohorts,
            added,
            listed,
            learning,
            notices,
        )

    @property
    def row_numbers(self) -> Array:
        """What a spreadsheet calls each sampled row."""
        return self.sample.positions + self.source.first_row

    @property
    def class_names(self) -> list[str]:
        """Those of the user's list in its order, and then any others that have labels."""
        listed = [str(one.name) for one in self.listed]
        return list(dict.fromkeys([*listed, *self.target.classes]))

    def prepare(self, options: FillOptions, **changes: Any) -> PreparedTable:
        """Do the label-free work. ``changes`` override some of ``learning``."""
        keywords = self.learning | changes
        if options.cost:
            keywords["class_weight"] = self.costs(options)
        learner = ActiveLearner(
            self.X, self.y, estimator=self._method(options), n_jobs=options.jobs, **keywords
        )
        n_sampled = max(int((~self.sample.known).sum()), 1)
        groups = self.groups(options)
        return PreparedTable(
            learner,
            self.row_numbers,
            groups={} if groups is None else group_masks(groups),
            blanks_per_row=self.sample.blanks.total() / n_sampled,
        )

    def analyze(self, options: FillOptions) -> Analysis:
        """Analyze the file's own record, with the blend or the method that the options name."""
        self.check_suits(options)
        for name in self.costs(options).keys() - set(self.class_names):
            raise unknown(N_("class"), name, self.class_names)
        if len(self.target.classes) == 1 and not self.listed and options.save is not None:
            raise InputError(Message("cannot_save_one_class"))
        table = self.prepare(options)
        wanted = AnalysisOptions(
            options.balanced, options.min_accuracy, options.ask, options.ask_random
        )
        try:
            return analyze(table, self.record, wanted)
        except (ValueError, TypeError) as error:
            if isinstance(error, InputError) or options.method == "auto":
                raise
            raise InputError(
                Message("method_cannot_fit", method=options.method, cause=error)
            ) from error

    def usage(self, analysis: Analysis, options: FillOptions) -> Usage:
        """How predictions go into this table, and into others like it."""
        threshold = analysis.findings.threshold
        return Usage(
            label=self.label,
            label_type=label_type(
                self.sample.frame[self.label], [str(one.name) for one in self.listed]
            ),
            blank=tuple(options.blank),
            exact_labels=options.exact_labels,
            decimal=self.target.decimal,
            balanced=options.balanced,
            marks_review=threshold is not None,
            accept_from=threshold.confidence if threshold else None,
            digits=analysis.model.decimals(),
        )

    def costs(self, options: FillOptions) -> dict[str, float]:
        """Under the names that the classes have. The page may yet be given one that they lack."""
        key = str if options.exact_labels else class_key
        names = {key(name): name for name in self.class_names}
        return {names.get(key(str(name)), str(name)): cost for name, cost in options.cost.items()}

    def groups(self, options: FillOptions) -> pl.Series | None:
        """Each sampled row's group for the totals."""
        if options.by is None:
            return None
        if (column := self.source.find(options.by)) in (self.label, *self.added.names):
            raise InputError(Message("by_the_label", column=column))
        return group_names(self.sample.frame[column], options.day_first).alias(column)

    def check_suits(self, options: FillOptions) -> None:
        is_for_classes = (
            options.balanced or options.cost or options.min_accuracy or options.probabilities
        )
        if is_for_classes and not self.target.has_classes:
            raise InputError(Message("class_options_for_numbers", column=self.label))
        self.groups(options)

    def _method(self, options: FillOptions) -> BaseEstimator | None:
        is_text = options.method != "auto" and is_all_text(self.X, self.learning["roles"])
        estimator = make_method(
            options.method, self.target.task, text=is_text, params=options.param, seed=options.seed
        )
        if options.save is not None and estimator is not None and not has_plain_form(estimator):
            raise InputError(Message("cannot_save_method", method=options.method))
        return estimator


def _fold_columns(source: Source, label: str, options: LearningOptions) -> list[str | None]:
    columns = [name and source.find(name) for name in (options.group, options.time)]
    if options.sequence and source.find(options.sequence) == label:
        raise InputError(Message("label_as_sequence", column=label))
    if label in columns:
        raise InputError(Message("label_as_folds", column=label))
    return columns


def _record(
    sample: Sample, added: AddedColumns, labels: pl.Series, values: Array, answers: Answers | None
) -> LabelRecord:
    """Read the file's record, and lay any answers from the page over it."""
    if answers is None:
        return read_record(sample.frame, added, labels, values, sample.is_corrected)
    places, is_answered = sample.positions, np.isin(sample.positions, answers.positions)
    labels_in_file = labels.set(pl.Series(is_answered), None)
    values_in_file = np.where(is_answered, BLANK, values)
    in_file = read_record(sample.frame, added, labels_in_file, values_in_file, sample.is_corrected)

    picked = pl.Series(resolve(in_file).words.tolist(), dtype=pl.String)
    picked = answers.instead_of(picked, answers.origins, places)
    picked = picked.set(pl.Series(np.isin(places, answers.skipped)), "skipped")
    guesses = answers.instead_of(earlier_guesses(sample.frame, added), answers.guesses, places)
    record = LabelRecord.of(values, picked, guesses.is_not_null().to_numpy())
    return replace(record, worth=in_file.worth)


def _times(cells: pl.Series, known: Array, options: LearningOptions) -> Array:
    text = clean_text(cells)
    times = parse_numbers(text, options.decimal or decimal_mark_of(text))
    if times.count() < text.count() / 2:
        day_first = (
            day_first_evidence(text.drop_nulls().unique())
            if options.day_first is None
            else options.day_first
        )
        if day_first is None:
            raise InputError(Message("ambiguous_dates", column=cells.name))
        times = parse_days(text, day_first)
    if n_missing := int(times.is_null().to_numpy()[known].sum()):
        raise InputError(Message("missing_times", column=cells.name, n=n_missing))
    if times.filter(known).n_unique() == 1:
        raise InputError(Message("all_at_one_time", column=cells.name))
    return times.fill_null(np.inf).to_numpy()


def _notices(sample: Sample, source: Source, label: str, added: AddedColumns) -> list[Notice]:
    notices = sample.notices(source.first_row)
    if len(sample.corrected):
        corrected = Message(
            "corrections",
            n=len(sample.corrected),
            filled=added.by_kind["filled"],
            label=label,
            rows=(sample.corrected + source.first_row).tolist(),
        )
        notices.append(Notice("corrections", corrected))
    if not can_see_corrections(sample.frame, added):
        unchecked = Message("unchecked", filled=added.by_kind["filled"], label=label)
        notices.append(Notice("unchecked", unchecked))
    if len(sample.edited):
        edited = Message(
            "edited_questions",
            column=added.by_kind["ask"],
            n=len(sample.edited),
            rows=(sample.edited + source.first_row).tolist(),
            file=source.path.name,
            label=label,
        )
        notices.append(Notice("edited_filled", edited))
    if len(sample.disputed):
        disputed = Message(
            "filled_differs",
            label=label,
            filled=added.by_kind["filled"],
            n=len(sample.disputed),
            rows=(sample.disputed + source.first_row).tolist(),
        )
        notices.append(Notice("filled_differs", disputed))
    if len(sample.frame) < sample.n_rows:
        sampled = Message("sampled", n=int((~sample.known).sum()), total=sample.blanks.total())
        notices.append(Notice("sampled", sampled))
    return notices
