"""The labels as they stand: those of the file, and then each step that was taken on the page."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.messages import Message
from fewlabel.session.sheet import RowKeys, Sheet
from fewlabel.sheets.answer_file import StoredAnswer, StoredStep
from fewlabel.sheets.answers import Answers

Kind: TypeAlias = Literal["answer", "skip", "bulk", "classes"]


@dataclass(frozen=True)
class Step:
    """Some ``rows`` with their cells after it, and the classes after it. It is undone whole."""

    kind: Kind
    classes: list[str]
    rows: Array
    labels: Array
    origins: Array
    guesses: Array
    id: int = 0


class History:
    """``labels``, ``origins`` and ``guesses`` are replaced by each step, never changed in place."""

    labels: Array
    origins: Array
    guesses: Array
    classes: list[str]

    def __init__(self, sheet: Sheet, keys: RowKeys, stored: list[StoredStep]) -> None:
        self.sheet, self._keys = sheet, keys
        self._unplaced: dict[str, StoredAnswer] = {}
        self._overruled: set[int] = set()
        self._rows = _rows_of_answers(sheet, keys, stored)
        self.steps = [self._placed(step) for step in stored]
        self._replay()

    @property
    def known(self) -> Array:
        return np.asarray(self.labels != None)  # noqa: E711

    @property
    def skipped(self) -> set[int]:
        return {int(row) for step in self.steps if step.kind == "skip" for row in step.rows}

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self.labels, self.origins, self.guesses = (
            cells.copy() for cells in (self.labels, self.origins, self.guesses)
        )
        self._apply(step)

    def undo(self) -> None:
        self.steps.pop()
        self._replay()

    def stored(self, step: Step) -> list[StoredAnswer]:
        numbers, in_file = self.sheet.table.row_numbers[step.rows], self.sheet.labels[step.rows]
        cells = numbers.tolist(), in_file, step.labels, step.origins, step.guesses
        return list(map(StoredAnswer, self._keys.of(step.rows), *cells))

    def answers(self) -> Answers:
        """What differs from the file."""
        sheet = self.sheet
        differs = (self.labels != sheet.labels) | (self.known & (self.origins != sheet.origins))
        labels, origins, guesses = (
            pl.Series(cells[differs].tolist(), dtype=pl.String)
            for cells in (self.labels, self.origins, self.guesses)
        )
        if not sheet.has_classes:
            is_text = sheet.table.sample.frame[sheet.label].dtype == pl.String
            if is_text and sheet.table.sample.known.any():
                labels = labels.str.replace(".", sheet.table.target.decimal, literal=True)
            else:
                labels = labels.cast(pl.Float64)
        return Answers(sheet.label, sheet.table.sample.positions[differs], labels, origins, guesses)

    def notices(self) -> list[Notice]:
        """Why some stored answers are not in use."""
        notices, file = [], self.sheet.path.name
        if rows := sorted(a.row_number for a in self._unplaced.values() if a.label is not None):
            message = Message("answers_unplaced", n=len(rows), rows=rows, file=file)
            notices.append(Notice("answers_unplaced", message))
        if rows := self.sheet.table.row_numbers[sorted(self._overruled)].tolist():
            message = Message("answers_overruled", n=len(rows), rows=rows, file=file)
            notices.append(Notice("answers_overruled", message))
        return notices

    def _placed(self, step: StoredStep) -> Step:
        """A stored step on the rows as they are now. A label typed into the file later wins."""
        placed: dict[int, StoredAnswer] = {}
        for answer in step.answers:
            row = self._rows.get((answer.row_key, answer.in_file))
            if row is None:
                self._unplaced[answer.row_key] = answer
            elif self.sheet.labels[row] in (answer.in_file, answer.label):
                placed[row] = answer
                self._overruled.discard(row)
            elif step.kind != "skip":
                self._overruled.add(row)
        cells = [(answer.label, answer.origin, answer.guess) for answer in placed.values()]
        labels, origins, guesses = np.array(cells, dtype=object).reshape(-1, 3).T
        rows = np.array(list(placed), dtype=int)
        return Step(cast(Kind, step.kind), step.classes, rows, labels, origins, guesses, step.id)

    def _replay(self) -> None:
        sheet = self.sheet
        self.labels, self.origins = sheet.labels.copy(), sheet.origins.copy()
        self.guesses, self.classes = sheet.guesses.copy(), sheet.table.class_names
        for step in self.steps:
            self._apply(step)
        if sheet.has_classes:  # the file may have gained one
            self.classes = list(
                dict.fromkeys([*self.classes, *sorted(set(self.labels[self.known]))])
            )

    def _apply(self, step: Step) -> None:
        self.classes = step.classes
        if step.kind != "skip":
            self.labels[step.rows], self.origins[step.rows] = step.labels, step.origins
            self.guesses[step.rows] = step.guesses


def _rows_of_answers(
    sheet: Sheet, keys: RowKeys, stored: list[StoredStep]
) -> dict[tuple[str, str | None], int]:
    """The row for each stored key and label in the file.

    Sorting may swap identical rows, so an answer goes to one that still has the label it had then.
    """
    wanted = dict.fromkeys((a.row_key, a.in_file) for step in stored for a in step.answers)
    rows = {pair: keys.rows_by_key[pair[0]] for pair in wanted if pair[0] in keys.rows_by_key}
    taken = {row for (_, in_file), row in rows.items() if sheet.labels[row] == in_file}
    for (key, in_file), row in rows.items():
        if sheet.labels[row] == in_file:
            continue
        for twin in keys.twins(key):
            if sheet.labels[twin] == in_file and twin not in taken:
                rows[key, in_file] = twin
                taken.add(twin)
                break
    return rows
