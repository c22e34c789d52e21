"""Keeping a model up to date on a thread of its own, so that nobody waits for it."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from fewlabel.active import ActiveLearner
from fewlabel.auto import AutoEstimator, Progress, Questions
from fewlabel.auto.class_list import ClassList
from fewlabel.auto.model import NOVEL_FROM
from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.evaluation.findings import examine
from fewlabel.explanation import Examples, Reasons
from fewlabel.messages import Message, current_voice, speaking
from fewlabel.model_file import SavedModel
from fewlabel.report.fill_result import FillResult
from fewlabel.session.sheet import Sheet, as_labels
from fewlabel.sheets.prediction_cells import PredictionCells, cells_for

_QUESTIONS = 20


@dataclass(frozen=True)
class Request:
    """The labels at one ``revision``, the accuracy that is wanted, and the list of classes."""

    revision: int
    labels: Array
    origins: Array
    skipped: set[int]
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
class Standing:
    """What was learned from the labels at one ``revision``, or the ``failure`` to."""

    revision: int = -1
    questions: Questions = field(default_factory=Questions)
    predictions: Predictions | None = None
    failure: object = None


class Trainer:
    """Requests that arrive during an update are merged: only the last is worked on."""

    def __init__(
        self, sheet: Sheet, deliver: Callable[[Standing], None], progress: Progress
    ) -> None:
        self._progress, self._groups = progress, sheet.table.groups(sheet.options)
        self._sheet, self._deliver, self._voice = sheet, deliver, current_voice()
        self._learner: ActiveLearner | None = None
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
                    standing = self._learn(request)
                except InputError as error:
                    standing = Standing(request.revision, failure=error)
                except Exception as error:  # the answers are safe, and labeling can go on
                    standing = Standing(
                        request.revision, failure=Message("update_failed", cause=error)
                    )
                self._deliver(standing)

    def _next_request(self) -> Request | None:
        with self._changed:
            self._changed.wait_for(lambda: self._request or self.is_stopped)
            request, self._request = self._request, None
            return None if self.is_stopped else request

    def _learn(self, request: Request) -> Standing:
        options, learner = self._sheet.options, self._learner or self._start()
        is_known = request.labels != None  # noqa: E711
        y = request.labels if self._sheet.has_classes else request.labels.astype(float)
        learner.restore(y, request.origins, request.skipped)
        if self._sheet.has_classes:
            learner.list_classes(request.listed)

        # As with ``fill --start``, the representative rows are all asked before any others.
        is_open = ~is_known[self._opening] & ~np.isin(self._opening, list(request.skipped))
        if is_open.any() and is_known.sum() < _QUESTIONS:
            questions = Questions(start=self._opening[is_open])
        else:
            questions = learner.ask(_QUESTIONS, random_only=options.ask_random)
        if not learner.can_update():
            return Standing(request.revision, questions)
        predictions = self._predictions(learner.update(), is_known, questions, request.goal)
        return Standing(request.revision, questions, predictions)

    def _start(self) -> ActiveLearner:
        sheet = self._sheet
        self._learner = sheet.table.learner(sheet.options, progress=self._progress)
        if not (self._learner.can_update() or sheet.options.ask_random):
            self._opening = self._learner.ask(_QUESTIONS).rows
        return self._learner

    def _predictions(
        self, model: AutoEstimator, is_known: Array, questions: Questions, goal: float | None
    ) -> Predictions:
        table, options = self._sheet.table, self._sheet.options
        findings = examine(model, table.row_numbers, options.balanced, goal)
        usage = table.usage(findings, options)
        saved = SavedModel.of(model, replace(usage, label_type="text"))
        as_named = cells_for(saved, False, int(model.fit_.labels.is_random.sum()))
        cells = as_named.predicted(model.training_predictions_)
        is_readable = ~model.unreadable_
        is_predicted = ~is_known & is_readable
        counts = Counter(given=int(is_known.sum()), predicted=int(is_predicted.sum()))
        if usage.marks_review:
            counts["yes"] = cells["review"].filter(is_predicted).count()
        result = FillResult.of(table, model, findings, questions, {"ask": ""}, counts, self._groups)
        result = replace(result, method=options.method)
        guesses = as_labels(cells["filled"].set(pl.Series(~is_readable), None).to_numpy())
        asked = np.r_[questions.start, questions.uncertain]
        reasons = self._reasons(model, asked, as_named) if model.labels_.varies else {}
        is_novel = model.novelty_ >= NOVEL_FROM

        held_out, expected = model.held_out_, {}
        if (is_suspect := model.task.contradicted(held_out)).any():
            suggested = as_named.predicted(held_out.predicted[is_suspect])["filled"].to_numpy()
            expected = dict(
                zip(held_out.rows[is_suspect].tolist(), as_labels(suggested), strict=True)
            )
        if not self._sheet.has_classes:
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
