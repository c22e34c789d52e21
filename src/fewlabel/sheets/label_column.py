"""The label column of a file: its task and its classes."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.auto import estimator_for
from fewlabel.core import MAX_CLASSES, Array
from fewlabel.errors import InputError, Notice
from fewlabel.features.numbers import decimal_evidence, decimal_mark_of, parse_numbers
from fewlabel.labels.record import BLANK
from fewlabel.messages import Message
from fewlabel.sheets.blank_rule import listed_labels
from fewlabel.sheets.class_names import class_key
from fewlabel.sheets.task_evidence import Features, TaskName, task_of_numbers

_SEPARATOR = re.compile(r"\s*(?:[;,|/+&\n；，、／]|\sand\s)\s*")


@dataclass(frozen=True)
class Target:
    """How the spellings in a label column become classes or numbers.

    Attributes
    ----------
    meanings : dict
        Each spelling, to the name of its class or to its number.
    """

    task: str
    meanings: dict[str, str] | dict[str, float]
    notices: list[Notice]
    decimal: str = "."

    @classmethod
    def without_labels(cls, task: str | None, decimal: str | None) -> "Target":
        return cls(estimator_for(task or "classification").task.name, {}, [], decimal or ".")

    @property
    def classes(self) -> list[str]:
        return sorted({name for name in self.meanings.values() if isinstance(name, str)})

    def values(self, spellings: pl.Series) -> Array:
        """The same as a `LabelRecord` holds it, with None for every blank."""
        return np.where(spellings.is_null().to_numpy(), BLANK, self.read(spellings))

    @property
    def has_classes(self) -> bool:
        return estimator_for(self.task).task.has_classes

    def read(self, spellings: pl.Series) -> Array:
        """A target for an estimator, with None or NaN for its blanks."""
        dtype = pl.String if self.has_classes else pl.Float64
        return spellings.replace_strict(self.meanings, default=None, return_dtype=dtype).to_numpy()


def interpret(
    spellings: pl.Series,
    task: str | None = None,
    *,
    exact: bool = False,
    decimal: str | None = None,
    features: Features = lambda rows: None,
) -> Target:
    """Decide the task, unless it is given, and what each of the given labels means."""
    if task is not None:
        estimator_for(task)  # which refuses an unknown one
    name, given = spellings.name, spellings.drop_nulls()
    if given.is_empty():
        raise InputError(Message("no_labels_yet", column=name))
    mark = decimal or decimal_mark_of(given)
    numbers = parse_numbers(given, mark)
    if (task or _task_of(given, numbers, features)) == "regression":
        if numbers.has_nulls():
            raise InputError(
                Message(
                    "words_among_numbers",
                    column=name,
                    words=list(given.filter(numbers.is_null()).unique().sort()),
                )
            )
        if decimal is None and decimal_evidence(given) == "?" and given.str.contains(",").any():
            raise InputError(
                Message(
                    "ambiguous_comma", cell=given.filter(given.str.contains(","))[0], column=name
                )
            )
        return Target("regression", dict(zip(given, numbers, strict=True)), [], mark)
    return _classes(name, Counter(given), exact)


def _task_of(given: pl.Series, numbers: pl.Series, features: Features) -> TaskName:
    """Whether the labels name classes or measure something. It stops where that is not clear."""
    positions = numbers.is_not_null().arg_true().to_numpy()
    values = numbers.drop_nulls()
    is_numeric = len(values) >= 0.9 * len(given) or values.n_unique() >= 0.9 * given.n_unique()
    if not is_numeric or given.str.contains(r"^\s*0\d").any():
        return "classification"
    task = task_of_numbers(values.to_numpy(), given.name, lambda rows: features(positions[rows]))
    if task is None:
        examples = list(given.unique(maintain_order=True))
        raise InputError(Message("unclear_task", column=given.name, labels=examples))
    return task


def _classes(name: str, counts: Counter[str], exact: bool) -> Target:
    groups: dict[str, list[str]] = {}
    for spelling in sorted(counts, key=lambda s: (-counts[s], len(s), s)):
        groups.setdefault(spelling if exact else class_key(spelling), []).append(spelling)
    if counts.total() > 50 and len(groups) > 0.9 * counts.total():
        raise InputError(Message("labels_all_differ", n_labels=counts.total(), column=name))
    if len(groups) > MAX_CLASSES:
        raise InputError(
            Message("too_many_classes", column=name, n_classes=len(groups), most=MAX_CLASSES)
        )
    if not exact:
        _refuse_several_labels(name, groups)
    meanings: dict[str, str] = {}
    merges = []
    for spellings in groups.values():
        chosen = spellings[0] if exact else spellings[0].strip()
        meanings |= dict.fromkeys(spellings, chosen)
        if len(spellings) > 1:
            merges.append(Message("merge", spellings=spellings, name=chosen))
    if not merges:
        return Target("classification", meanings, [])
    notice = Notice("merged_labels", Message("merged_labels", merges=merges))
    return Target("classification", meanings, [notice])


def _refuse_several_labels(name: str, groups: dict[str, list[str]]) -> None:
    """Stop at a list of labels, and at ``a; b`` where ``a`` and ``b`` are classes."""
    for spelling, *_ in groups.values():
        parts = _SEPARATOR.split(spelling.strip().strip("[]"))
        are_classes = len(parts) > 1 and all(class_key(part) in groups for part in parts)
        if are_classes or listed_labels(spelling):
            raise InputError(Message("several_labels", column=name, cell=spelling))


def refuse_doubtful_minus_one(name: str, target: Target) -> None:
    """For a column with no blanks: -1 among several classes may be scikit-learn's blank."""
    keys = {class_key(str(meaning)) for meaning in target.meanings.values()}
    if target.has_classes and "-1" in keys and keys != {"-1", "1"}:
        raise InputError(Message("minus_one_without_blanks", column=name))
