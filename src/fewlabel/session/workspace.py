"""What one server works on: first a table whose label column is being chosen, then its labeling."""

import hashlib
import threading
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from fewlabel.errors import InputError
from fewlabel.features.frame import as_text, valid_text
from fewlabel.messages import Message
from fewlabel.session import library
from fewlabel.session.choices import OPTIONS, Choice, choice_for
from fewlabel.session.demo import demo_classes, demo_table
from fewlabel.session.labeling import Labeling
from fewlabel.session.overview import overview
from fewlabel.session.sheet import Sheet
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.answer_file import AnswerFile, Settings
from fewlabel.sheets.options import FillOptions
from fewlabel.tables import Source, folded
from fewlabel.tables.workbook import Workbook

_PREVIEW_ROWS, _PREVIEW_CELL = 6, 120


class Workspace:
    """The one table that a server has open, and the choices about it.

    Its methods may be called from any thread. A mistake raises `InputError`.
    """

    def __init__(self, options: FillOptions) -> None:
        self._options, self._lock = options, threading.RLock()
        self._labeling: Labeling | None = None
        self._source: Source | None = None
        self._path: Path | None = None
        self._file: AnswerFile | None = None
        self._chosen: dict[str, Any] = {}
        self._choice: Choice | None = None
        self._label: str | None = None
        self._new_classes: list[str] = []
        self._version = 0

    @property
    def version(self) -> int:
        """It grows whenever `view` changes."""
        return self._version + (self._labeling.version if self._labeling else 0)

    @property
    def labeling(self) -> Labeling:
        if self._labeling is None:
            raise InputError(Message("nothing_open"))
        return self._labeling

    def take_table(self, path: Path, label: str | None = None) -> None:
        """Open a table. With a ``label``, begin at once if nothing needs asking."""
        with self._lock:
            self._refuse_if_begun()
            if not path.is_file():
                folder = self._options.open(path)  # which says what is wrong, except with a folder
                if folder.image_column is None:
                    raise InputError(Message("page_needs_a_file", path=path))
                path = folder.path
            if path != self._path:
                self.close()
                self._file, self._path = AnswerFile(path), path
            assert self._file is not None
            stored = self._file.label_columns()
            earlier = [key for key in stored if label is None or folded(key[1]) == folded(label)]
            self._chosen = dict(stored[earlier[-1]].chosen) if earlier else {}
            self._label = label or (earlier[-1][1] if earlier else None)
            self._advance(begins=label is not None)

    def take_upload(self, name: str, data: bytes) -> None:
        with self._lock:
            self._refuse_if_begun()
            self.take_table(library.keep(valid_text(name), data))

    def take_demo(self) -> None:
        label, data = demo_table()
        with self._lock:
            self._new_classes = list(demo_classes())
            self.take_table(library.keep("demo.csv", data), label)

    def resume(self, key: str) -> None:
        """Go on with one of the tables that `view` lists."""
        with self._lock:
            for table in library.unfinished():
                if _key(table) == key:
                    self.take_table(table)
                    return self._advance(begins=self._label is not None)
            raise InputError(Message("nothing_open"))

    def choose(self, options: dict[str, Any]) -> None:
        """Answer the question that is open, or pick a sheet."""
        with self._lock:
            self._refuse_if_begun()
            self._chosen |= {name: options[name] for name in OPTIONS if name in options}
            self._advance(begins=self._choice is not None and self._source is not None)

    def begin(self, label: str, task: str | None, classes: list[str]) -> None:
        with self._lock:
            self._refuse_if_begun()
            if not label.strip():
                raise InputError(Message("label_unnamed"))
            self._label, self._new_classes = valid_text(label), classes
            self._chosen["task"] = task
            self._advance(begins=True)

    def leave(self) -> None:
        """Go back to choosing the table and its column. Any answers stay stored."""
        with self._lock:
            self._stop_labeling()
            self._chosen.pop("task", None)
            self._advance(begins=False)

    def switch_to_amounts(self) -> None:
        """A column without labels is taken to hold classes, until its first answer is an amount."""
        with self._lock:
            if not self.labeling.sheet.has_classes:
                return
            if self.labeling.history.classes or self._options.task:
                raise InputError(Message("task_is_settled", file=self.labeling.answer_path.name))
            self._stop_labeling()
            self._chosen["task"] = "regression"
            self._advance(begins=True)

    def view(self, shown_row: int | None = None) -> dict[str, Any]:
        with self._lock:
            version, labeling = self.version, self._labeling
        if labeling:
            return {"version": version, "labeling": overview(labeling, shown_row)}
        with self._lock:
            start = {
                "file": self._path and self._path.name,
                "label": self._label,
                "choice": self._choice and asdict(self._choice),
                "preview": self._source and _preview(self._source),
                "unfinished": [
                    {"key": _key(t), "file": t.name}
                    for t in library.unfinished()
                    if t != self._path
                ],
            }
            return {"version": version, "start": start}

    def close(self) -> None:
        with self._lock:
            self._stop_labeling()
            if self._file:
                self._file.close()
            if self._path:
                library.discard_if_unanswered(self._path)
            self._file = self._path = self._source = self._choice = None

    def _stop_labeling(self) -> None:
        if self._labeling:
            self._labeling.stop()
            self._labeling, self._version = None, self.version + 1

    def _refuse_if_begun(self) -> None:
        if self._labeling:
            raise InputError(Message("already_open", file=self._labeling.sheet.path.name))

    def _advance(self, *, begins: bool) -> None:
        """Read the table as far as the choices so far allow."""
        if self._path is None:
            raise InputError(Message("nothing_open"))
        given = {name for name in OPTIONS if getattr(self._options, name) not in (None, (), False)}
        chosen = {name: value for name, value in self._chosen.items() if name not in given}
        options, self._choice, self._source = replace(self._options, **chosen), None, None
        try:
            self._source = options.open(self._path, self._label)
            if begins:
                self._begin(self._source, options)
        except InputError as error:
            if (choice := choice_for(error)) is None:
                raise
            self._choice = choice
        finally:
            self._version += 1

    def _begin(self, source: Source, options: FillOptions) -> None:
        assert self._file is not None
        assert self._label is not None
        label = source.find(self._label) if source.has(self._label) else self._label.strip()
        sheet_name = source.sheet if isinstance(source, Workbook) else ""
        steps = self._file.steps(sheet_name, label)
        has_steps = bool(steps)
        settings = self._file.label_columns()[sheet_name, label] if has_steps else Settings()
        has_labels = any(answer.label for step in steps for answer in step.answers)
        if has_labels and options.task not in (None, settings.task):
            raise InputError(Message("task_is_settled", file=self._file.path.name))
        sheet = Sheet(source, label, replace(options, task=options.task or settings.task))
        listed = [str(one.name) for one in sheet.table.listed]
        now = replace(settings, chosen=self._chosen, listed=listed or settings.listed)
        self._labeling = Labeling(sheet, self._file, now)
        if self._new_classes and sheet.has_classes and not has_steps:
            self._labeling.add_classes(self._new_classes)
        self._labeling.add_classes([name for name in listed if name not in settings.listed])


def _key(table: Path) -> str:
    return hashlib.sha256(bytes(table)).hexdigest()[:16]


def _preview(source: Source) -> dict[str, Any]:
    first = next(source.batches(), pl.DataFrame(schema=list(source.headers)))
    ours = {name for added in AddedColumns.find_all(first) for name in added.names}
    columns = [name for name in first.columns if name not in ours]
    cells = [as_text(first[name].head(_PREVIEW_ROWS)).str.head(_PREVIEW_CELL) for name in columns]
    return {
        "columns": columns,
        "rows": pl.DataFrame(cells).rows(),
        "sheets": source.sheets if isinstance(source, Workbook) else [],
        "sheet": source.sheet if isinstance(source, Workbook) else None,
    }
