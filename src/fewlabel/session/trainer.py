"""Keeping a model up to date on a thread of its own, so that nobody waits for it."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from fewlabel.analysis.analyze import Analysis, AnalysisOptions, PreparedTable, analyze
from fewlabel.auto import AutoEstimator, Questions
from fewlabel.core import Array
from fewlabel.core.progress import Progress
from fewlabel.errors import InputError
from fewlabel.explanation import Examples, Reasons
from fewlabel.labels.class_list import ClassList
from fewlabel.messages import Message, current_voice, speaking
from fewlabel.model_file import SavedModel
from fewlabel.report.fill_result import FillResult
from fewlabel.session.history import History
from fewlabel.session.sheet import Sheet, as_labels
from fewlabel.sheets.prediction_cells import PredictionCells, cells_for

_QUESTIONS = 20


@dataclass(frozen=True)
class Request:
    """The labels at one ``revision``, the accuracy that is wanted, and the list of classes."""

    revision: int
    history: History
    goal: float | None
    listed: ClassList


@dataclass(frozen=True)
class Predictions:
    """For every row: the guess as text, and for classes its confidence and all probabilities.

    ``expected`` has the labeled rows that look wrong, each with what the other labels suggest.
    ``reasons`` are for the rows that are asked with their guess.
    """

    guesses: Array
    confidence: Array | None
    probabilities: Array | None
    is_novel: Array
    reasons: dict[int, str]
    expected: dict[int, str]
    result: FillResult


@dataclass(frozen=True)
class Snapshot:
    """What was learned from the labels at one ``revision``, or the ``failure`` to.

    ``random_order`` has the blank rows in the order in which to draw them.
    """

    revision: int = -1
    questions: Questions = field(default_factory=Questions)
    random_order: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    predictions: Predictions | None = None
    failure: object = None


class Trainer:
    """Requests that arrive during an update are merged: only the last is worked on."""

    def __init__(
        self, sheet: Sheet, deliver: Callable[[Snapshot], None], progress: Progress
    ) -> None:
        self._progress = progress
        self._sheet, self._deliver, self._voice = sheet, deliver, current_voice()
        self._table: PreparedTable | None = None
        self._opening = np.empty(0, dtype=int)
        self._changed = threading.Condition()
        self._request: Request | None = None
        self.is_stopped = False
        threading.Thread(target=self._work, daemon=True).start()

    def request(self, request: Request) -> None:
        with self._changed:
            self._request = request
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self.is_stopped = True
            self._changed.notify()

    def _work(self) -> None:
        while request := self._next_request():
            with speaking(self._voice):
                try:
                    snapshot = self._learn(request)
                except InputError as error:
                    snapshot = Snapshot(request.revision, failure=error)
                except Exception as error:  # the answers are safe, and labeling can go on
                    snapshot = Snapshot(
                        request.revision, failure=Message("update_failed", cause=error)
                    )
                self._deliver(snapshot)

    def _next_request(self) -> Request | None:
        with self._changed:
            self._changed.wait_for(lambda: self._request or self.is_stopped)
            request, self._request = self._request, None
            return None if self.is_stopped else request

    def _learn(self, request: Request) -> Snapshot:
        options, history, table = self._sheet.options, request.history, self._table or self._start()
        learner, record, predictions = table.learner, history.record(), None
        learner.follow(record)
        if self._sheet.has_classes:
            learner.list_classes(request.listed)

        # As with ``fill --start``, the representative rows are all asked before any others.
        is_open = ~history.known[self._opening] & ~np.isin(self._opening, list(history.skipped))
        opening = None
        if is_open.any() and history.known.sum() < _QUESTIONS:
            opening = Questions(start=self._opening[is_open])

        if learner.can_update():
            n_questions = 0 if opening else _QUESTIONS
            wanted = AnalysisOptions(
                options.balanced, request.goal, n_questions, options.ask_random
            )
            analysis = analyze(table, record, wanted)
            questions = opening or analysis.questions
            predictions = self._predictions(replace(analysis, questions=questions), history.known)
        else:
            questions = opening or learner.ask(_QUESTIONS, random_only=options.ask_random)
        return Snapshot(request.revision, questions, learner.random_order(), predictions)

    def _start(self) -> PreparedTable:
        sheet = self._sheet
        self._table = sheet.table.prepare(sheet.options, progress=self._progress)
        if not (self._table.learner.can_update() or sheet.options.ask_random):
            self._opening = self._table.learner.ask(_QUESTIONS).rows
        return self._table

    def _predictions(self, analysis: Analysis, is_known: Array) -> Predictions:
        table, options = self._sheet.table, self._sheet.options
        model, questions, usage = analysis.model, analysis.questions, table.usage(analysis, options)
        saved = SavedModel.of(model, replace(usage, label_type="text"))
        as_named = cells_for(saved, False, analysis.n_random)
        cells = as_named.predicted(model.training_predictions_)
        is_readable = ~model.unreadable_
        is_predicted = ~is_known & is_readable
        counts = Counter(given=int(is_known.sum()), predicted=int(is_predicted.sum()))
        if usage.marks_review:
            counts["yes"] = cells["review"].filter(is_predicted).count()
        result = FillResult.of(table, analysis, options, {"ask": ""}, counts)
        guesses = as_labels(cells["filled"].set(pl.Series(~is_readable), None).to_numpy())
        asked = np.r_[questions.start, questions.uncertain]
        reasons = self._reasons(model, asked, as_named) if model.labels_.varies else {}
        is_novel = model.model_.is_novel(model.novelty_)

        held_out, expected = model.held_out_, {}
        if (is_suspect := model.task.contradicted(held_out)).any():
            suggested = as_named.predicted(held_out.predicted[is_suspect])["filled"].to_numpy()
            expected = dict(
                zip(held_out.rows[is_suspect].tolist(), as_labels(suggested), strict=True)
            )
        if "confidence" not in cells:
            return Predictions(guesses, None, None, is_novel, reasons, expected, result)
        confidence = np.where(is_readable, cells["confidence"].to_numpy(), np.nan)
        probabilities = model.training_predictions_
        return Predictions(guesses, confidence, probabilities, is_novel, reasons, expected, result)

    def _reasons(self, model: AutoEstimator, rows: Array, cells: PredictionCells) -> dict[int, str]:
        if not rows.size:
            return {}
        table, predictions = self._sheet.table, model.training_predictions_[rows]
        examples = Examples.of(model, table.row_numbers)
        in_sequences = model.model_.in_sequences(table.X, 1, model.fit_.on_table)
        reasons = Reasons.of(model.model_, in_sequences[rows], examples, n_jobs=1)
        lines = reasons.lines(table.X[rows], predictions, cells.codes(predictions))
        return dict(zip(rows.tolist(), lines, strict=True))
