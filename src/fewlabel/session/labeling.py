"""One column of one file while it is being labeled. Every change is stored before it counts."""

import math
import threading
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.core.blanks import read_numbers
from fewlabel.errors import InputError, Notice, unknown
from fewlabel.features.frame import valid_text
from fewlabel.labels.class_list import ClassList, ListedClass, read_class_list
from fewlabel.labels.record import Annotator
from fewlabel.messages import N_, Message
from fewlabel.querying.random_rows import shuffled_rows
from fewlabel.session.history import History, HistoryStep, Kind
from fewlabel.session.sheet import RowKeys, Sheet, as_labels
from fewlabel.session.trainer import Request, Snapshot, Trainer
from fewlabel.sheets.answer_file import AnswerFile, Settings
from fewlabel.sheets.class_names import class_key
from fewlabel.sheets.label_column import interpret
from fewlabel.sheets.options import FillOptions

QUEUED = 12
"""The questions that the page holds in advance."""

_LONGEST_CLASS = 200


class Labeling:
    """Its methods may be called from any thread.

    Attributes
    ----------
    revision : counts the changes to what a model depends on
    version : counts the changes to anything that a page shows
    stage : how far the work before the first model has come
    drawn : the rows that were offered as random ones, whose guesses stay out of sight
    download_notices : why some answers were not in the last download
    """

    def __init__(self, sheet: Sheet, file: AnswerFile, settings: Settings) -> None:
        self.sheet, self._file, self.lock = sheet, file, threading.RLock()
        steps = file.steps(sheet.name, sheet.label)
        has_answers = any(step.answers for step in steps)
        self.settings = replace(
            settings,
            task=sheet.table.target.task,
            goal=sheet.options.min_accuracy or settings.goal,
            key_columns=settings.key_columns if has_answers else sheet.cells.columns,
        )
        cohorts = file.cohorts(sheet.name, sheet.label) if has_answers else []
        self.history = History(sheet, RowKeys(sheet, self.settings.key_columns), steps, cohorts)
        self._save_settings()
        if self.history.new_keys:
            file.add_cohort(sheet.name, sheet.label, self.history.new_keys, is_first=not cohorts)
        self.download_notices: list[Notice] = []
        self.revision = self.version = 0
        self.snapshot, self.stage = Snapshot(), ""
        self.drawn: set[int] = set()
        n_labels = int(sheet.table.sample.known.sum())
        self._shuffled = shuffled_rows(len(sheet), sheet.options.seed, n_labels)
        self._trainer = Trainer(sheet, self._take_snapshot, self._take_stage)
        self._changed()

    @property
    def answer_path(self) -> Path:
        return self._file.path

    @property
    def options(self) -> FillOptions:
        """Those with which ``fill`` gives what the page shows."""
        task, goal, listed = self.settings.task, self.settings.goal, self.class_list or None
        return replace(self.sheet.options, task=task, min_accuracy=goal, classes=listed)

    @property
    def classes(self) -> ClassList:
        """Each class, with what the file of classes and the edits on the page say of it."""
        edited = read_class_list(self.settings.described)
        by_name = {one.name: one for one in (*self.sheet.table.listed, *edited)}
        return tuple(by_name.get(name, ListedClass(name)) for name in self.history.classes)

    @property
    def class_list(self) -> ClassList:
        """What the model is told of the classes. Bare names from the page are no list."""
        classes = self.classes
        is_list = self.sheet.table.listed or any(one.description or one.keywords for one in classes)
        return classes if is_list else ()

    def history_on(self, sheet: Sheet) -> History:
        """The stored steps, on the file as it is in ``sheet``."""
        with self.lock:
            steps = self._file.steps(self.sheet.name, self.sheet.label)
            cohorts = self._file.cohorts(self.sheet.name, self.sheet.label)
        return History(sheet, RowKeys(sheet, self.settings.key_columns), steps, cohorts)

    def draw_random(self) -> list[int]:
        """The next open rows in the model's random order, which are on hand while it is busy."""
        with self.lock:
            is_open = ~self.history.known
            is_open[list(self.history.skipped)] = False
            rows: list[int] = []
            for order in (self.snapshot.random_order, self._shuffled):
                rows += order[is_open[order]][: QUEUED - len(rows)].tolist()
                is_open[rows] = False
            self.drawn.update(rows, self.snapshot.questions.random.tolist())
            return rows

    def note_download(self, notices: list[Notice]) -> None:
        with self.lock:
            self.download_notices = notices
            self.version += 1

    def stop(self) -> None:
        """Stop learning, and leave the answer file open."""
        with self.lock:
            self._trainer.stop()

    def answer(self, row: int, label: object, asked_as: str | None = None) -> None:
        """Give, change or withdraw one label. ``asked_as`` is how the page had asked for it."""
        with self.lock:
            self._label("answer", self._checked([row]), label, asked_as)

    def label_many(self, rows: Array, label: object) -> None:
        with self.lock:
            self._label("bulk", rows, label, None)

    def skip(self, row: int, asked_as: str | None) -> None:
        with self.lock:
            nothing, origins = np.array([None]), np.array([asked_as], dtype=object)
            self._commit(
                HistoryStep(
                    "skip", self.history.classes, self._checked([row]), nothing, origins, nothing
                )
            )

    def undo(self) -> HistoryStep | None:
        """Take back the last step, and give it."""
        with self.lock:
            if not self.history.steps:
                return None
            step = self.history.steps[-1]
            self._file.undo(step.id)
            self.history.undo()
            self._changed()
            return step

    def add_classes(self, names: list[str]) -> None:
        with self.lock:
            classes = self.history.classes
            for name in names:
                _, classes = self._class_named(name, classes)
            if classes != self.history.classes:
                self._relabel(None, None, classes)

    def rename_class(self, name: str, new_name: str) -> None:
        """Under the name of another class, the two are merged."""
        with self.lock:
            others = self._other_classes(name)
            new_name, with_new = self._class_named(new_name, others)
            by_name = {one.name: one for one in self.classes}
            old = by_name[name]
            kept = by_name.get(new_name, old)  # a merged class keeps its description
            keywords = tuple(dict.fromkeys([*kept.keywords, *old.keywords]))
            if kept.description or keywords:
                self._describe(replace(kept, name=new_name, keywords=keywords))
            renamed = [new_name if known == name else known for known in self.history.classes]
            self._relabel(name, new_name, others if with_new == others else renamed)

    def describe_class(self, name: str, description: str, keywords: str) -> None:
        with self.lock:
            self._other_classes(name)  # which refuses an unknown one
            about = {"description": valid_text(description), "keywords": valid_text(keywords)}
            self._describe(*read_class_list({name: about}))
            self._changed()

    def delete_class(self, name: str) -> None:
        """Its rows become blank again."""
        with self.lock:
            self._relabel(name, None, self._other_classes(name))

    def set_goal(self, accuracy: float | None) -> None:
        with self.lock:
            self.sheet.table.check_suits(replace(self.sheet.options, min_accuracy=accuracy))
            self._save_settings(goal=accuracy)
            self._changed()

    def show_columns(self, names: list[str]) -> None:
        with self.lock:
            self._save_settings(shown=[name for name in self.sheet.cells.columns if name in names])
            self.version += 1

    def _checked(self, rows: list[int]) -> Array:
        for row in rows:
            if not 0 <= row < len(self.sheet):
                raise InputError(Message("no_such_row", row=row, last=len(self.sheet) - 1))
        return np.array(rows)

    def _describe(self, one: ListedClass) -> None:
        about = {"description": one.description, "keywords": list(one.keywords)}
        self._save_settings(described=self.settings.described | {one.name: about})

    def _other_classes(self, name: str) -> list[str]:
        if name not in self.history.classes:
            raise unknown(N_("class"), name, self.history.classes)
        return [other for other in self.history.classes if other != name]

    def _class_named(self, typed: str, classes: list[str]) -> tuple[str, list[str]]:
        """The class that a person means, and the classes with it. A file must read it back."""
        name, is_exact = typed.strip(), self.sheet.options.exact_labels
        for known in classes:
            if known in (typed, name) or (not is_exact and class_key(known) == class_key(name)):
                return known, classes
        cells = pl.Series(self.sheet.label, [*classes, valid_text(name)])
        is_blank = self.sheet.table.sample.rule.beside(cells).spellings(cells)[-1] is None
        if is_blank or len(name) > _LONGEST_CLASS or not self.sheet.has_classes:
            raise InputError(
                Message("bad_class_name", name=name[:_LONGEST_CLASS], most=_LONGEST_CLASS)
            )
        twice_each = pl.concat([cells, cells])
        interpret(twice_each, "classification", exact=is_exact)  # which may refuse it
        return cells[-1], cells.to_list()

    def _label(self, kind: Kind, rows: Array, typed: object, asked_as: str | None) -> None:
        history, classes, label = self.history, self.history.classes, None
        if typed is not None and self.sheet.has_classes:
            label, classes = self._class_named(str(typed), classes)
        elif typed is not None:
            label = _number(typed)

        predictions = self.snapshot.predictions
        shown = predictions.guesses[rows] if predictions else np.full(len(rows), None)
        guesses = np.where(history.known[rows], history.guesses[rows], shown)
        labels = np.full(len(rows), label, dtype=object)
        source = Annotator.BULK if kind == "bulk" else Annotator.PERSON
        origins = history.origins_after(rows, labels, guesses, source, asked_as)
        self._commit(HistoryStep(kind, classes, rows, labels, origins, guesses))

    def _relabel(self, name: str | None, new_name: str | None, classes: list[str]) -> None:
        history = self.history
        rows = np.flatnonzero(history.known & (history.labels == name))
        labels = np.full(len(rows), new_name, dtype=object)
        guesses = np.where(history.guesses[rows] == name, labels, history.guesses[rows])
        self._commit(HistoryStep("classes", classes, rows, labels, history.origins[rows], guesses))

    def _commit(self, step: HistoryStep) -> None:
        sheet, answers = self.sheet, self.history.stored(step)
        id = self._file.add_step(sheet.name, sheet.label, step.kind, step.classes, answers)
        self.history.add(replace(step, id=id))
        self._changed()

    def _changed(self) -> None:
        self.revision += 1
        self.version += 1
        self._trainer.request(
            Request(self.revision, copy(self.history), self.settings.goal, self.class_list)
        )

    def _take_stage(self, stage: str, share: float) -> None:
        text = f"{stage} {share:.0%}" if share else stage
        with self.lock:
            if self.snapshot.revision < 0 and text != self.stage:
                self.stage = text
                self.version += 1

    def _take_snapshot(self, snapshot: Snapshot) -> None:
        with self.lock:
            if self._trainer.is_stopped:
                return
            self.snapshot, self.stage = snapshot, ""
            result = snapshot.predictions.result if snapshot.predictions else None
            n_labels = result.labeled if result else 0
            curve = [point for point in self.settings.curve if point[0] < n_labels]
            if result and (score := result.accuracy or result.rmse) and math.isfinite(score.high):
                curve.append([n_labels, score.estimate, score.low, score.high])
            self.settings = replace(self.settings, curve=curve)
            with suppress(InputError):  # a full disk shows at the next answer, and a curve can wait
                self._save_settings()
            self.version += 1

    def _save_settings(self, **changes: Any) -> None:
        settings = replace(self.settings, **changes)
        self._file.save_settings(self.sheet.name, self.sheet.label, settings)
        self.settings = settings


def _number(typed: object) -> str:
    """A number as the text of a label."""
    (label,) = as_labels(read_numbers(np.array([typed], dtype=object)))
    if label is None:
        raise InputError(Message("no_values"))
    return str(label)
