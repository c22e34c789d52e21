"""The options of the commands. A field ``min_accuracy`` is the flag ``--min-accuracy``."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from fewlabel.core.progress import Progress, no_progress
from fewlabel.errors import InputError
from fewlabel.features.frame import is_dataframe
from fewlabel.features.numbers import check_decimal_mark
from fewlabel.labels.class_list import read_class_list
from fewlabel.messages import N_, Message
from fewlabel.model.decision import is_cost
from fewlabel.tables import ReadOptions, Source, open_table
from fewlabel.tables.dataframe import DataFrameSource

PathLike: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = PathLike | Any
"""A file, a folder, or a pandas or Polars frame."""
_NOT_IN_THE_RESULT = {"out", "report", "save", "jobs", "scheduler", "progress"}
_OPPOSITE_FLAGS = {"header": "--no-header", "day_first": "--month-first"}
_MOST_QUESTIONS = 2_000
CLASS_FILE = "classes.csv"
"""What a list of classes is called that did not come from a file."""


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """For every command. ``report`` is a path, True for the usual one, or False for none."""

    out: PathLike | None = None
    report: PathLike | bool = True
    seed: int = 0
    jobs: int = -1
    lang: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    header: bool = True
    blank: Sequence[str] = ()
    exact_labels: bool = False
    decimal: str | None = None
    progress: Progress = no_progress

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise InputError(Message("bad_seed", seed=self.seed, most=2**32 - 1))
        if self.jobs == 0:
            raise InputError(Message("zero_jobs"))
        check_decimal_mark(self.decimal)
        for option in fields(self):  # one name is a list of one, not of its letters
            if option.default == () and isinstance(value := getattr(self, option.name), str):
                object.__setattr__(self, option.name, (value,))

    def open(self, path: Input, *expect: str | None) -> Source:
        if is_dataframe(path):
            return DataFrameSource(path)
        if not isinstance(path, str | os.PathLike):
            raise InputError(Message("not_a_table", kind=type(path).__name__))
        reading = ReadOptions(self.sheet, self.encoding, self.header)
        return open_table(Path(path), reading, [name for name in expect if name])

    def with_page_as_out(self) -> Self:
        """For commands whose main result is the report, so that ``out`` may name it."""
        is_page = self.out is not None and Path(self.out).suffix.lower() in (".html", ".htm")
        return replace(self, out=None, report=self.out or True) if is_page else self

    def command(self, *words: str) -> str:
        """The command line that gives the same result. It names no folder."""
        line = ["fewlabel", *words]
        for option in fields(self):
            value = getattr(self, option.name)
            is_worth_saying = value != option.default or option.name == "seed"
            if is_worth_saying and option.name not in _NOT_IN_THE_RESULT:
                line += _as_words(option.name, value)
        return shlex.join(line)


def _as_words(name: str, value: object) -> list[str]:
    """One option as it is typed."""
    flag = "--" + name.replace("_", "-")
    if name == "classes" and not isinstance(value, Path):
        value = CLASS_FILE
    if isinstance(value, bool):
        return [flag if value else _OPPOSITE_FLAGS[name]]
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    words = []
    for item in value if isinstance(value, list | tuple) else [value]:
        text = item.name if isinstance(item, Path) else str(item)
        words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(FileOptions):
    """For the commands that learn from the columns."""

    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    category: Sequence[str] = ()
    number: Sequence[str] = ()
    image: str | None = None
    embed: str | None = None
    day_first: bool | None = None

    def image_column(self, source: Source) -> str | None:
        return source.image_column or (self.image and source.find(self.image))

    def _named_roles(self, source: Source) -> dict[str, Sequence[str]]:
        return {
            N_("ignored"): self.ignore,
            N_("text"): self.text,
            N_("category"): self.category,
            N_("number"): self.number,
            N_("image"): [image] if (image := self.image_column(source)) else [],
        }

    def roles(self, source: Source) -> dict[str, str]:
        roles: dict[str, str] = {}
        for role, names in self._named_roles(source).items():
            for name in map(source.find, names):
                if roles.setdefault(name, role) != role:
                    raise InputError(
                        Message("two_roles", column=name, first=roles[name], second=role)
                    )
        return roles


@dataclass(frozen=True, kw_only=True)
class LearningOptions(ColumnOptions):
    """For ``fill`` and ``compare``. ``classes`` is a file, or is as for `AutoClassifier`."""

    classes: Any = None
    task: str | None = None
    group: str | None = None
    time: str | None = None
    sequence: str | None = None
    max_unlabeled: int = 50_000
    scheduler: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.classes, str | os.PathLike):
            object.__setattr__(self, "classes", Path(self.classes))
        elif self.classes is not None:
            object.__setattr__(self, "classes", read_class_list(self.classes))
        if self.classes and self.task == "regression":
            raise InputError(Message("classes_for_numbers"))
        if self.max_unlabeled < 0:
            raise InputError(Message("negative_max_unlabeled"))
        if self.group and self.time:
            raise InputError(Message("group_and_time"))

    def _named_roles(self, source: Source) -> dict[str, Sequence[str]]:
        sequence = [] if self.sequence is None else [self.sequence]
        return super()._named_roles(source) | {N_("sequence"): sequence}

    @property
    def other_inputs(self) -> list[Path]:
        """The files that are read beside the table."""
        return [self.classes] if isinstance(self.classes, Path) else []


@dataclass(frozen=True, kw_only=True)
class FillOptions(LearningOptions):
    method: str = "auto"
    param: Mapping[str, object] = field(default_factory=dict)
    balanced: bool = False
    cost: Mapping[Any, float] = field(default_factory=dict)
    by: str | None = None
    why: bool = False
    min_accuracy: float | None = None
    probabilities: bool = False
    ask: int = 20
    ask_random: bool = False
    save: PathLike | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_accuracy is not None and not 0 < self.min_accuracy < 1:
            raise InputError(Message("bad_min_accuracy"))
        if not isinstance(self.cost, Mapping) or not all(map(is_cost, self.cost.values())):
            raise InputError(Message("bad_class_weight"))
        if not 0 <= self.ask <= _MOST_QUESTIONS:
            raise InputError(Message("bad_ask", ask=self.ask, most=_MOST_QUESTIONS))


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(ColumnOptions):
    label: str | None = None
    must_link: PathLike | None = None
    cannot_link: PathLike | None = None
    id: str | None = None
    why: bool = False
    method: str = "auto"


@dataclass(frozen=True, kw_only=True)
class PredictOptions(FileOptions):
    """``embed`` fetches, or points to, the encoder that the model was fitted with."""

    probabilities: bool = False
    why: bool = False
    image: str | None = None
    embed: str | None = None
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class CompareOptions(LearningOptions):
    """``out`` takes the ranking as a table. Many methods run, so on fewer blank rows."""

    method: Sequence[str] = ()
    max_unlabeled: int = 5_000


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(FileOptions):
    predicted: str | None = None
    probability: Sequence[str] = ()
    positive: str | None = None
    task: str | None = None
    calibrate: bool = False

    def check_out(self) -> None:
        if self.out is not None and not self.calibrate:
            raise InputError(Message("out_needs_calibrate"))
