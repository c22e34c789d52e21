"""A file with a label column, read and ready to learn from."""

import re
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
from fewlabel.features.numbers import decimal_mark_of, parse_numbers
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
    frame: pl.DataFrame,
    source: Source,
    options: ColumnOptions,
    label: str | None,
    *not_features: str | None,
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The columns to learn from, which are never ones that we added, and their given roles."""
    roles = options.roles(source)
    ours = [name for added in AddedColumns.find_all(frame) for name in added.names]
    ours += [name for name in _cluster_columns(frame, source, label) if name not in roles]
    X = frame[[name for name in frame.columns if name not in (label, *not_features, *ours)]]
    if not X.width:
        raise InputError(
            f"{source.path.name} has no column to learn from; add columns that describe each row."
        )
    return X, {name: role for name, role in roles.items() if name in X.columns}


def _cluster_columns(frame: pl.DataFrame, source: Source, label: str | None) -> list[str]:
    """What ``cluster`` added. It was made from the labels, and would flatter any estimate."""
    classes = set(levels_of(frame[label])) - {""} if label and label in frame.columns else set()
    return [
        name
        for name in frame.columns
        if re.fullmatch(r"cluster(_\d+)?", name)
        and (
            ".clustered" in source.path.name or (classes | {"new 1"}) & set(levels_of(frame[name]))
        )
    ]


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
        frame, known = sample.frame, sample.known
        y = target.read(frame[label])
        added = AddedColumns.find_renamed(frame, label, known)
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
        notices += _notices(sample, source, label, added)
        return cls(source, label, sample, target, X, y, added, model_options, fit_options, notices)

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
    times = parse_numbers(text, options.decimal or decimal_mark_of(text))
    if times.count() < text.count() / 2:
        day_first = (
            day_first_evidence(text.drop_nulls().unique())
            if options.day_first is None
            else options.day_first
        )
        if day_first is None:
            raise InputError(
                f"The dates in {cells.name!r} could have the day or the month first; pass "
                "--day-first or --month-first."
            )
        times = parse_days(text, day_first)
    if n_missing := int(times.is_null().to_numpy()[known].sum()):
        raise InputError(
            f"{cells.name!r} has no date or number on {count(n_missing, 'labeled row')}; fill "
            "those in, or leave out --time."
        )
    if times.filter(known).n_unique() == 1:
        raise InputError(
            f"All labeled rows have the same {cells.name!r}; label later rows too, or leave out "
            "--time."
        )
    return times.fill_null(np.inf).to_numpy()


def _notices(sample: Sample, source: Source, label: str, added: AddedColumns) -> list[Notice]:
    def rows(positions: Array) -> str:
        numbers = ", ".join(map(str, positions[:10] + source.first_row))
        return f"{count(len(positions), 'row')} ({numbers}{', ...' * (len(positions) > 10)})"

    notices, filled = [], added.by_kind.get("filled")
    if len(sample.edited):
        columns = " or ".join(
            repr(added.by_kind[k]) for k in ("filled", "ask") if k in added.by_kind
        )
        message = (
            f"{columns} was changed by hand on {rows(sample.edited)}, and those changes stay only "
            f"in {source.path.name}; type labels into {label!r} for them to count."
        )
        notices.append(Notice("edited_filled", message))
    if len(sample.disputed):
        message = (
            f"{label!r} and {filled!r} differ on {rows(sample.disputed)}, and {label!r} was used; "
            f"a correction counts only if it is typed into {label!r}."
        )
        notices.append(Notice("filled_differs", message))
    if len(sample.frame) < sample.n_rows:
        message = (
            f"Learned from all labeled rows and a random sample of {(~sample.known).sum():,} "
            f"of the {sample.blanks.total():,} blank ones; --max-unlabeled sets the most."
        )
        notices.append(Notice("sampled", message))
    return notices
