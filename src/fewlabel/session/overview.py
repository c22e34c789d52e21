"""Everything that the page shows of a `Labeling`, as plain data."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from fewlabel.errors import Notice
from fewlabel.labels.class_list import unlisted_notice
from fewlabel.labels.record import STRATEGIES
from fewlabel.messages import Message
from fewlabel.session.history import HistoryStep
from fewlabel.session.labeling import QUEUED, Labeling
from fewlabel.session.trainer import Predictions

_RECENT_STEPS = 10
_USUAL_COLUMNS = 24
_LONGEST_CELL, _LONGEST_EXCERPT = 20_000, 80
_MOST_RANKED = 100
_MOST_CURVE_POINTS = 200


def overview(labeling: Labeling, shown_row: int | None = None) -> dict[str, Any]:
    """``shown_row`` is the one that the page has in view, which another tab may have answered."""
    with labeling.lock:
        sheet, history, snapshot = labeling.sheet, labeling.history, labeling.snapshot
        known, result = history.known, snapshot.predictions and snapshot.predictions.result
        is_in_view = shown_row is not None and 0 <= shown_row < len(sheet)
        return {
            "file": sheet.path.name,
            "label": sheet.label,
            "answer_file": str(labeling.answer_path),
            "has_classes": sheet.has_classes,
            "columns": sheet.cells.columns,
            "image_column": sheet.image_column,
            "stage": labeling.stage,
            "shown": _shown_columns(labeling),
            "n_rows": len(sheet),
            "n_labels": int(known.sum()),
            "classes": _classes(labeling),
            "queue": _queue(labeling),
            "answered_row": shown_row if is_in_view and known[shown_row] else None,
            "recent": [_step(labeling, step) for step in history.steps[: -_RECENT_STEPS - 1 : -1]],
            "can_leave": not any(step.rows.size for step in history.steps),
            "is_updating": snapshot.revision < labeling.revision,
            "curve": _thinned(labeling.settings.curve),
            "goal": labeling.settings.goal,
            "n_recheck": len(snapshot.predictions.expected) if snapshot.predictions else 0,
            "has_estimate": bool(result and result.scores and not result.warned("shift")),
            "n_predicted": result.filled if result else 0,
            "n_accepted": result.filled - result.review if result and result.threshold else None,
            "standing": result.beside_estimate() if result else [],
            "toward_goal": result.toward_goal() if result else [],
            "totals": [asdict(table) for table in result.all_figures()] if result else [],
            "about_totals": result.about_totals() if result else [],
            "notes": _notes(labeling),
        }


def question(labeling: Labeling, row: int, kind: str) -> dict[str, Any]:
    return _questions(labeling, {row: kind})[0]


def _queue(labeling: Labeling) -> list[dict[str, Any]]:
    """The model's questions. Random rows follow, so that they never run out during an update."""
    history, asked = labeling.history, labeling.snapshot.questions
    is_open = ~history.known
    unskipped = is_open.copy()
    unskipped[list(history.skipped)] = False
    kinds = {row: kind for kind in STRATEGIES for row in asked.by_kind()[kind].tolist()}
    queue = {row: kinds[row] for row in asked.rows.tolist() if unskipped[row]}
    for row in labeling.draw_random():
        queue.setdefault(row, "random")
    if not queue:  # only skipped rows are left
        skips = (step.rows for step in history.steps if step.kind == "skip")
        for row in (int(row) for rows in skips for row in rows if is_open[row]):
            queue.pop(row, None)
            queue[row] = "skipped"
    return _questions(labeling, dict(list(queue.items())[:QUEUED]))


def _questions(labeling: Labeling, kinds: dict[int, str]) -> list[dict[str, Any]]:
    sheet, predictions = labeling.sheet, labeling.snapshot.predictions

    def is_shown(row: int, kind: str) -> bool:
        """A guess would sway the answer to a random row, on which the estimate rests."""
        return "random" not in (kind, labeling.history.origins[row])

    return [
        {
            "row": row,
            "number": int(sheet.table.row_numbers[row]),
            "kind": kind,
            "cells": [cell and cell[:_LONGEST_CELL] for cell in cells],
            **(_guess(predictions, row) if predictions and is_shown(row, kind) else {}),
        }
        for (row, kind), cells in zip(kinds.items(), sheet.texts(list(kinds)), strict=True)
    ]


def _guess(predictions: Predictions, row: int) -> dict[str, Any]:
    if predictions.probabilities is None:
        return {"guess": predictions.guesses[row], "why": predictions.reasons.get(row)}
    chances, classes = predictions.probabilities[row], predictions.result.classes
    if len(classes) == 1:
        return {}
    likeliest = np.argsort(-chances, kind="stable")[:_MOST_RANKED]
    ranking = [[classes[code], float(chances[code])] for code in likeliest]
    return {
        "ranking": ranking,
        "guess": predictions.guesses[row],
        "why": predictions.reasons.get(row),
    }


def _classes(labeling: Labeling) -> list[dict[str, Any]]:
    history, predictions = labeling.history, labeling.snapshot.predictions
    if not labeling.sheet.has_classes:
        return []
    known = history.known
    n_labels = Counter(history.labels[known].tolist())
    n_predicted = Counter(predictions.guesses[~known].tolist() if predictions else [])
    return [
        asdict(one) | {"n_labels": n_labels[one.name], "n_predicted": n_predicted[one.name]}
        for one in labeling.classes
    ]


def _shown_columns(labeling: Labeling) -> list[str]:
    columns = labeling.sheet.cells.columns
    chosen = [name for name in labeling.settings.shown if name in columns]
    return chosen or columns[:_USUAL_COLUMNS]


def _step(labeling: Labeling, step: HistoryStep) -> dict[str, Any]:
    """An answer comes with its row and its present label, so that it can be edited."""
    if step.kind == "classes":
        return {"id": step.id, "text": str(Message("step_classes"))}
    if step.kind == "bulk" or not step.rows.size:
        return {"id": step.id, "text": str(Message("step_bulk", n=len(step.rows)))}
    row, sheet = int(step.rows[0]), labeling.sheet
    cells = dict(zip(sheet.cells.columns, sheet.texts([row])[0], strict=True))
    texts = [cells[name] or "" for name in _shown_columns(labeling)]
    return {
        "id": step.id,
        "row": row,
        "number": int(sheet.table.row_numbers[row]),
        "text": " · ".join(sorted(filter(None, texts), key=len, reverse=True))[:_LONGEST_EXCERPT],
        "label": labeling.history.labels[row],
    }


def _notes(labeling: Labeling) -> list[str]:
    sheet, snapshot = labeling.sheet, labeling.snapshot
    found = snapshot.predictions.result.warnings if snapshot.predictions else sheet.table.notices
    notices = [
        *labeling.download_notices,
        *labeling.history.notices(),
        *found,
        *sheet.source.notices,
    ]
    notices += _unlisted(labeling)
    texts = [notice.message for notice in notices if notice.code not in ("one_class", "one_value")]
    if snapshot.failure is not None:
        texts.insert(0, str(snapshot.failure))
    return list(dict.fromkeys(texts))


def _unlisted(labeling: Labeling) -> list[Notice]:
    """The classes that came with the table and not with the list, while they are still there."""
    table = labeling.sheet.table
    names = {one.name for one in table.listed} | labeling.settings.described.keys()
    unlisted = [c for c in table.target.classes if c in labeling.history.classes and c not in names]
    return [unlisted_notice(unlisted, table.listed)] if table.listed and unlisted else []


def _thinned(curve: list[list[float]]) -> list[list[float]]:
    """Evenly spaced points, of which the newest is one."""
    step = len(curve) // _MOST_CURVE_POINTS + 1
    return curve[(len(curve) - 1) % step :: step]
