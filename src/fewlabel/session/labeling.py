"""One column of one file while it is being labeled. Every change is stored before it counts."""

import math
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.core.blanks import read_numbers
from fewlabel.errors import InputError, unknown
from fewlabel.features.frame import valid_text
from fewlabel.messages import N_, Message
from fewlabel.session.history import History, Kind, Step
from fewlabel.session.sheet import RowKeys, Sheet, as_labels
from fewlabel.session.trainer import Request, Standing, Trainer
from fewlabel.sheets.answer_file import AnswerFile
from fewlabel.sheets.label_column import class_key, interpret
from fewlabel.sheets.options import FillOptions

ASKED = ("start", "uncertain", "random")
_LONGEST_CLASS = 200


class Labeling:
    """Its methods may be called from any thread.

    Attributes
    ----------
    revision : counts the changes to what a model depends on
    version : counts the changes to anything that a page shows
    settings : what is stored about the column: the task, the goal, the curve and more
    """

    def __init__(self, sheet: Sheet, file: AnswerFile, settings: dict[str, Any]) -> None:
        self.sheet, self._file, self.lock = sheet, file, threading.RLock()
        self.settings: dict[str, Any] = {"curve": [], **settings}
        self.settings["task"] = sheet.table.target.task
        if sheet.options.min_accuracy:
            self.settings["goal"] = sheet.options.min_accuracy
        self.history = self.history_on(sheet)
        self._save_settings()
        self.revision = self.version = 0
        self.standing = Standing()
        self.shuffled = np.random.default_rng(sheet.options.seed).permutation(len(sheet))
        self._trainer = Trainer(sheet, self._take_standing)
        self._changed()

    @property
    def answer_path(self) -> Path:
        return self._file.path

    @property
    def options(self) -> FillOptions:
        """Those with which ``fill`` gives what the page shows."""
        task, goal = self.settings["task"], self.settings.get("goal")
        return replace(self.sheet.options, task=task, min_accuracy=goal)

    def history_on(self, sheet: Sheet) -> History:
        """The stored steps, on the file as it is in ``sheet``."""
        with self.lock:
            steps = self._file.steps(self.sheet.name, self.sheet.label)
        if not any(step.answers for step in steps):  # nothing depends on the columns yet
            self.settings["key_columns"] = sheet.cells.columns
        return History(sheet, RowKeys(sheet, self.settings["key_columns"]), steps)

    def close(self) -> None:
        with self.lock:
            self._trainer.stop()
            self._file.close()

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
            self._take(
                Step("skip", self.history.classes, self._checked([row]), nothing, origins, nothing)
            )

    def undo(self) -> Step | None:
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
            renamed = [new_name if known == name else known for known in self.history.classes]
            self._relabel(name, new_name, others if with_new == others else renamed)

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
        interpret(
            pl.concat([cells, cells]), "classification", exact=is_exact
        )  # which may refuse it
        return cells[-1], cells.to_list()

    def _label(self, kind: Kind, rows: Array, typed: object, asked_as: str | None) -> None:
        history, classes, label = self.history, self.history.classes, None
        if typed is not None and self.sheet.has_classes:
            label, classes = self._class_named(str(typed), classes)
        elif typed is not None:
            label = _number(typed)

        # A label keeps its origin when it is changed. One that was not asked may echo our guess.
        predictions, was_known = self.standing.predictions, history.known[rows]
        shown = predictions.guesses[rows] if predictions else np.full(len(rows), None)
        guesses = np.where(was_known, history.guesses[rows], shown)
        unasked = np.where(guesses == label, "accepted", "chosen").astype(object)
        origins = np.where(
            was_known, history.origins[rows], asked_as if asked_as in ASKED else unasked
        )
        origins = np.where(origins == "accepted", unasked, origins)
        self._take(
            Step(kind, classes, rows, np.full(len(rows), label, dtype=object), origins, guesses)
        )

    def _relabel(self, name: str | None, new_name: str | None, classes: list[str]) -> None:
        history = self.history
        rows = np.flatnonzero(history.known & (history.labels == name))
        labels = np.full(len(rows), new_name, dtype=object)
        guesses = np.where(history.guesses[rows] == name, labels, history.guesses[rows])
        self._take(Step("classes", classes, rows, labels, history.origins[rows], guesses))

    def _take(self, step: Step) -> None:
        sheet, answers = self.sheet, self.history.stored(step)
        id = self._file.add_step(sheet.name, sheet.label, step.kind, step.classes, answers)
        self.history.add(replace(step, id=id))
        self._changed()

    def _changed(self) -> None:
        self.revision += 1
        self.version += 1
        history, goal = self.history, self.settings.get("goal")
        request = Request(self.revision, history.labels, history.origins, history.skipped, goal)
        self._trainer.request(request)

    def _take_standing(self, standing: Standing) -> None:
        with self.lock:
            self.standing = standing
            result = standing.predictions.result if standing.predictions else None
            n_labels = result.labeled if result else 0
            curve = [point for point in self.settings["curve"] if point[0] < n_labels]
            if result and (score := result.accuracy or result.rmse) and math.isfinite(score.high):
                curve.append([n_labels, score.estimate, score.low, score.high])
            self.settings["curve"] = curve
            with suppress(InputError):  # a full disk shows at the next answer, and a curve can wait
                self._save_settings()
            self.version += 1

    def _save_settings(self, **changes: Any) -> None:
        self._file.save_settings(self.sheet.name, self.sheet.label, self.settings | changes)
        self.settings |= changes


def _number(typed: object) -> str:
    """A number as the text of a label."""
    (label,) = as_labels(read_numbers(np.array([typed], dtype=object)))
    if label is None:
        raise InputError(Message("no_values"))
    return str(label)
