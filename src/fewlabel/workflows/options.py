"""The options of the commands. A field ``min_accuracy`` is the flag ``--min-accuracy``."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self, TypeAlias

from fewlabel.auto import Progress
from fewlabel.errors import InputError
from fewlabel.features.numbers import check_decimal_mark
from fewlabel.tables import ReadOptions, Source, open_table

PathLike: TypeAlias = str | os.PathLike[str]
_NOT_IN_THE_RESULT = {"out", "report", "save", "jobs", "scheduler", "progress"}


def _silent(stage: str, share: float) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """For every command. ``report`` is a path, True for the usual one, or False for none."""

    out: PathLike | None = None
    report: PathLike | bool = True
    seed: int = 0
    jobs: int = -1
    sheet: str | None = None
    encoding: str | None = None
    header: bool = True
    blank: Sequence[str] = ()
    exact_labels: bool = False
    decimal: str | None = None
    progress: Progress = _silent

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed is {self.seed}; give a whole number from 0 to {2**32 - 1}.")
        if self.jobs == 0:
            raise InputError("--jobs cannot be 0; give a number of cores, or -1 for all.")
        check_decimal_mark(self.decimal)
        for option in fields(self):  # one name is a list of one, not of its letters
            if option.default == () and isinstance(value := getattr(self, option.name), str):
                object.__setattr__(self, option.name, (value,))

    def open(self, path: PathLike, *expect: str | None) -> Source:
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
            value, flag = getattr(self, option.name), "--" + option.name.replace("_", "-")
            if option.name in _NOT_IN_THE_RESULT or (value == option.default and flag != "--seed"):
                continue
            if isinstance(value, bool):
                line.append(
                    flag
                    if value
                    else "--month-first"
                    if flag == "--day-first"
                    else f"--no-{flag[2:]}"
                )
            elif isinstance(value, Mapping):
                line += [word for key, item in value.items() for word in (flag, f"{key}={item}")]
            else:
                for item in value if isinstance(value, list | tuple) else [value]:
                    text = item.name if isinstance(item, Path) else str(item)
                    line += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        return shlex.join(line)


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(FileOptions):
    """For the commands that learn from the columns."""

    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    category: Sequence[str] = ()
    number: Sequence[str] = ()
    day_first: bool | None = None

    def roles(self, source: Source) -> dict[str, str]:
        roles: dict[str, str] = {}
        given = {
            "ignored": self.ignore,
            "text": self.text,
            "category": self.category,
            "number": self.number,
        }
        for role, names in given.items():
            for name in map(source.find, names):
                if roles.setdefault(name, role) != role:
                    raise InputError(
                        f"{name!r} cannot be both {roles[name]} and {role}; choose one."
                    )
        return roles


@dataclass(frozen=True, kw_only=True)
class LearningOptions(ColumnOptions):
    """For ``fill`` and ``compare``."""

    task: str | None = None
    group: str | None = None
    time: str | None = None
    embed: str | None = None
    max_unlabeled: int = 50_000
    scheduler: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_unlabeled < 0:
            raise InputError("--max-unlabeled cannot be negative; give a number of rows.")
        if self.group and self.time:
            raise InputError("Folds follow either --group or --time; give only one of them.")


@dataclass(frozen=True, kw_only=True)
class FillOptions(LearningOptions):
    method: str = "auto"
    param: Mapping[str, object] = field(default_factory=dict)
    balanced: bool = False
    min_accuracy: float | None = None
    probabilities: bool = False
    ask: int = 20
    save: PathLike | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_accuracy is not None and not 0 < self.min_accuracy < 1:
            raise InputError(
                "--min-accuracy must be between 0 and 1; give a fraction such as 0.95."
            )
        if not 0 <= self.ask <= 2_000:
            raise InputError(f"--ask is {self.ask}; give a number of rows from 0 to 2,000.")


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(ColumnOptions):
    label: str | None = None
    must_link: PathLike | None = None
    cannot_link: PathLike | None = None
    id: str | None = None
    method: str = "auto"
