"""The labels as they stand: those of the file, and then each step that was taken on the page."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.labels.record import (
    BLANK,
    STRATEGIES,
    Annotation,
    Annotator,
    Draw,
    LabelRecord,
    has_value,
)
from fewlabel.labels.resolution import resolve
from fewlabel.messages import Message
from fewlabel.session.sheet import RowKeys, Sheet
from fewlabel.sheets.answer_file import StoredAnswer, StoredStep
from fewlabel.sheets.answers import Answers

Kind: TypeAlias = Literal["answer", "skip", "bulk", "classes"]


@dataclass(frozen=True)
class HistoryStep:
    """Some ``rows`` with their cells after it, and the classes after it. It is undone whole."""

    kind: Kind
    classes: list[str]
    rows: Array
    labels: Array
    origins: Array
    guesses: Array
    id: int = 0


class History:
    """Each step replaces ``steps``, ``labels``, ``origins`` and ``guesses``, so a copy stays as is.

    An origin is a word of ``COL_picked``. On a blank row, it is how that row was asked before it
    was skipped or lost its label. ``new_keys`` are those of the rows that no stored cohort has.
    """

    labels: Array
    origins: Array
    guesses: Array
    classes: list[str]

    def __init__(
        self, sheet: Sheet, keys: RowKeys, stored: list[StoredStep], cohorts: list[list[str]]
    ) -> None:
        self.sheet, self._keys = sheet, keys
        number_of = {key: number for number, cohort in enumerate(cohorts) for key in cohort}
        self.new_keys = [key for key in keys.rows_by_key if key not in number_of]
        added_since = [number_of.get(key, len(cohorts)) for key in keys.rows_by_key]
        self._cohorts = sheet.table.record.cohorts + added_since
        self._unplaced: dict[str, StoredAnswer] = {}
        self._overruled: set[int] = set()
        self._rows = _rows_of_answers(sheet, keys, stored)
        self.steps = [self._placed(step) for step in stored]
        self._replay()

    @property
    def known(self) -> Array:
        return has_value(self.labels)

    @property
    def skipped(self) -> set[int]:
        return {int(row) for step in self.steps if step.kind == "skip" for row in step.rows}

    def record(self) -> LabelRecord:
        """The record of all rows, with numbers where the labels are numbers."""
        values = self.labels.copy()
        if not self.sheet.has_classes:
            values[self.known] = values[self.known].astype(float)
        picked = self._picked()
        picked[[row for row in self.skipped if picked[row] is None and values[row] is None]] = (
            "passed"
        )
        record = LabelRecord.of(values, picked, has_value(self.guesses))
        return replace(record, cohorts=self._cohorts, worth=self.sheet.table.record.worth)

    def origins_after(
        self, rows: Array, labels: Array, guesses: Array, source: Annotator, asked_as: str | None
    ) -> Array:
        """The origins of some rows once they have these labels. ``asked_as`` is a strategy."""
        record = LabelRecord.of(
            self.labels[rows], self.origins[rows], has_value(self.guesses[rows])
        )
        places, was_blank = np.arange(len(rows)), ~has_value(self.labels[rows])
        draw = (
            Draw(STRATEGIES[asked_as], places)
            if asked_as in STRATEGIES and was_blank.all()
            else None
        )
        origins = resolve(record.append(Annotation(places, labels, source, guesses, draw))).words
        return np.where(has_value(labels), origins, self.origins[rows])

    def _picked(self) -> Array:
        """The words for ``COL_picked``, in which a blank row has none unless it was skipped."""
        was_random = (self.origins == "random") | (self.origins == "skipped")
        return np.where(self.known, self.origins, np.where(was_random, "skipped", BLANK))

    def add(self, step: HistoryStep) -> None:
        self.steps = [*self.steps, step]
        self.labels, self.origins, self.guesses = (
            cells.copy() for cells in (self.labels, self.origins, self.guesses)
        )
        self._apply(step)

    def undo(self) -> None:
        self.steps = self.steps[:-1]
        self._replay()

    def stored(self, step: HistoryStep) -> list[StoredAnswer]:
        numbers, in_file = self.sheet.table.row_numbers[step.rows], self.sheet.labels[step.rows]
        cells = numbers.tolist(), in_file, step.labels, step.origins, step.guesses
        return list(map(StoredAnswer, self._keys.of(step.rows), *cells))

    def answers(self) -> Answers:
        """What differs from the file."""
        sheet, picked = self.sheet, self._picked()
        differs = (self.labels != sheet.labels) | (self.known & (self.origins != sheet.origins))
        labels, origins, guesses = (
            pl.Series(cells[differs].tolist(), dtype=pl.String)
            for cells in (self.labels, picked, self.guesses)
        )
        if not sheet.has_classes:
            is_text = sheet.table.sample.frame[sheet.label].dtype == pl.String
            if is_text and sheet.table.sample.known.any():
                labels = labels.str.replace(".", sheet.table.target.decimal, literal=True)
            else:
                labels = labels.cast(pl.Float64)
        places = sheet.table.sample.positions
        cohorts = np.ones(sum(sheet.table.sample.lengths), dtype=int)
        cohorts[places] = self._cohorts
        skipped = places[picked == "skipped"]
        return Answers(sheet.label, places[differs], labels, origins, guesses, skipped, cohorts)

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

    def _placed(self, step: StoredStep) -> HistoryStep:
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
        return HistoryStep(
            cast(Kind, step.kind), step.classes, rows, labels, origins, guesses, step.id
        )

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

    def _apply(self, step: HistoryStep) -> None:
        self.classes = step.classes
        if step.kind != "skip":
            self.labels[step.rows], self.origins[step.rows] = step.labels, step.origins
            self.guesses[step.rows] = step.guesses
        else:
            is_first = ~has_value(self.labels[step.rows]) & has_value(step.origins)
            self.origins[step.rows[is_first]] = step.origins[is_first]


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
