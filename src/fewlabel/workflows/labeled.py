"""A file with a label column, read and ready to learn from."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from fewlabel.auto.design import most_blanks
from fewlabel.core import Array
from fewlabel.errors import InputError, Notice
from fewlabel.features.columns import levels_of
from fewlabel.features.dates import day_first_evidence, parse_days
from fewlabel.features.frame import clean_text
from fewlabel.features.numbers import decimal_evidence, parse_numbers
from fewlabel.tables import Source
from fewlabel.workflows.added import AddedColumns
from fewlabel.workflows.options import ColumnOptions, FileOptions, LearningOptions
from fewlabel.workflows.result import count
from fewlabel.workflows.scan import Sample, Scanner
from fewlabel.workflows.target import BlankRule, Target, interpret, refuse_doubtful_minus_one
from fewlabel.workflows.workers import Workers


def read_target(
    sample: Sample, label: str, task: str | None, options: FileOptions
) -> tuple[Target, list[Notice]]:
    """What the labels mean, and what to tell the user."""
    rule = BlankRule(options.blank)
    notices = rule.review(label, sample.blanks)
    spellings = rule.spellings(sample.frame[label])
    target = interpret(spellings, task, exact=options.exact_labels, decimal=options.decimal)
    if not (sample.blanks or options.blank):
        refuse_doubtful_minus_one(label, target)
    return target, notices + target.notices


def features_of(
    frame: pl.DataFrame, source: Source, options: ColumnOptions, *not_features: str | None
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The columns to learn from, which are never ones that we added, and their given roles."""
    ours = [name for added in AddedColumns.find_all(frame) for name in added.names]
    X = frame[[name for name in frame.columns if name not in (*not_features, *ours)]]
    if not X.width:
        raise InputError(
            f"{source.path.name} has no column to learn from; add columns that describe each row."
        )
    return X, {name: role for name, role in options.roles(source).items() if name in X.columns}


@dataclass(frozen=True)
class LabeledTable:
    """``model_options`` and ``fit_options`` are keywords for `AutoClassifier` and its ``fit``."""

    source: Source
    label: str
    sample: Sample
    target: Target
    X: pl.DataFrame
    y: Array
    added: AddedColumns
    model_options: dict[str, Any]
    fit_options: dict[str, Any]
    notices: list[Notice]

    @classmethod
    def read(cls, source: Source, label: str, options: LearningOptions, workers: Workers) -> Self:
        group, time = (name and source.find(name) for name in (options.group, options.time))
        if label in (group, time):
            raise InputError(
                f"{label!r} is the label, so it cannot choose the folds; name another column."
            )
        options.roles(source)  # a wrong name should not wait for the whole file
        options.progress("Reading the file", 0)
        scanner = Scanner(label, BlankRule(options.blank), options.max_unlabeled, options.seed)
        sample = scanner.scan(source, workers)
        target, notices = read_target(sample, label, options.task, options)
        sample = sample.thinned(most_blanks(options.max_unlabeled, len(target.classes)))
        frame, known = sample.frame, sample.draws < 0
        y = target.read(frame[label])
        added = AddedColumns.find(frame, label)
        X, roles = features_of(frame, source, options, label, group, *added.names)
        model_options = {
            name: getattr(options, name)
            for name in ("decimal", "day_first", "embed", "max_unlabeled")
        }
        model_options |= {"roles": roles, "missing_label": None}
        fit_options = {
            "picked": added.picks(frame).is_in(["uncertain", "start"]).fill_null(False).to_numpy()
            & known,
            "groups": _groups(frame[group]) if group else None,
            "times": _times(frame[time], known, options) if time else None,
        }
        notices += _notices(sample, source, added)
        return cls(source, label, sample, target, X, y, added, model_options, fit_options, notices)

    @property
    def known(self) -> Array:
        return self.sample.draws < 0

    @property
    def row_numbers(self) -> Array:
        """What a spreadsheet calls each sampled row."""
        return self.sample.positions + self.source.first_row


def _groups(cells: pl.Series) -> Array:
    """A number for each group. A row without one is a group of its own."""
    levels = levels_of(cells)
    codes = levels.rank("dense").to_numpy().astype(int)
    return np.where((levels == "").to_numpy(), -1 - np.arange(len(cells)), codes)


def _times(cells: pl.Series, known: Array, options: LearningOptions) -> Array:
    text = clean_text(cells)
    mark = options.decimal or ("," if decimal_evidence(text.drop_nulls()) == "," else ".")
    times = parse_numbers(text, mark)
    if times.count() < text.count() / 2:
        day_first = (
            day_first_evidence(text.drop_nulls().unique())
            if options.day_first is None
            else options.day_first
        )
        if day_first is None:
            raise InputError(
                f"The dates in {cells.name!r} could have the day or the month "
                "first; pass --day-first or --month-first."
            )
        times = parse_days(text, day_first)
    if n_missing := int(times.is_null().to_numpy()[known].sum()):
        raise InputError(
            f"{cells.name!r} has no date or number on "
            f"{count(n_missing, 'labeled row')}; fill those in, or leave out --time."
        )
    return times.fill_null(np.inf).to_numpy()


def _notices(sample: Sample, source: Source, added: AddedColumns) -> list[Notice]:
    notices = []
    if len(sample.edited):
        rows = ", ".join(map(str, sample.edited[:10] + source.first_row)) + ", ..." * (
            len(sample.edited) > 10
        )
        message = (
            f"{added.by_kind.get('filled')!r} was changed by hand on "
            f"{count(len(sample.edited), 'row')} ({rows}), "
            f"and those changes stay only in {source.path.name}; type labels "
            f"into {added.label!r} for them to count."
        )
        notices.append(Notice("edited_filled", message))
    if len(sample.frame) < sample.n_rows:
        message = (
            "Learned from all labeled rows and a random sample of "
            f"{(sample.draws >= 0).sum():,} of "
            f"the {sample.blanks.total():,} blank ones; --max-unlabeled sets the most."
        )
        notices.append(Notice("sampled", message))
    return notices
