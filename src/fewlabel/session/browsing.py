"""Searching, filtering and sorting the whole table."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.frame import as_text, valid_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.session.labeling import Labeling

PAGE_ROWS = 50
_LONGEST_CELL = 300
_MOSTLY_NUMBERS = 0.8


@dataclass(frozen=True, kw_only=True)
class Query:
    """Which rows, and in what order.

    Attributes
    ----------
    search : words that must all be in the row
    label : the given label, or else the guess
    source : "given", "predicted", "novel", or "recheck" for the labels that look wrong
    lowest, highest : bounds on the confidence of a predicted row
    sort : "label", "confidence", or the position of a column
    """

    search: str = ""
    label: str | None = None
    source: str | None = None
    lowest: float | None = None
    highest: float | None = None
    sort: str | int | None = None
    descending: bool = False


class Browser:
    """The table with the labels and the predictions of one moment."""

    def __init__(self, labeling: Labeling) -> None:
        self._sheet = labeling.sheet
        with labeling.lock:
            history, snapshot = labeling.history, labeling.snapshot
            self._known, labels = history.known, history.labels
            labeling.draw_random()
            drawn = list(labeling.drawn)
        predictions, n_rows = snapshot.predictions, len(self._sheet)
        guesses = predictions.guesses if predictions else np.full(n_rows, None)
        is_guessed = ~self._known
        is_guessed[drawn] = False  # a guess would sway those answers
        self._filled = np.where(is_guessed, guesses, labels)
        self._confidence = np.full(n_rows, np.nan)
        if predictions and predictions.confidence is not None:
            self._confidence[is_guessed] = predictions.confidence[is_guessed]
        self._is_novel = predictions.is_novel if predictions else np.zeros(n_rows, dtype=bool)
        self._expected = predictions.expected if predictions else {}

    def matches(self, query: Query) -> Array:
        """The rows, in the order of the file."""
        is_match = np.ones(len(self._sheet), dtype=bool)
        for word in query.search.split():
            word = unicodedata.normalize("NFKC", valid_text(word)).lower()
            is_match &= self._sheet.searchable.str.contains(word, literal=True).to_numpy()
        if query.label is not None:
            is_match &= self._filled == query.label
        if query.source == "recheck":
            is_match &= self._known & np.isin(np.arange(len(is_match)), list(self._expected))
        elif query.source == "novel":
            is_match &= ~self._known & self._is_novel
        elif query.source is not None:
            is_match &= self._known == (query.source == "given")
        if query.lowest is not None:
            is_match &= self._confidence >= query.lowest
        if query.highest is not None:
            is_match &= self._confidence <= query.highest
        return np.flatnonzero(is_match)

    def to_label(self, query: Query) -> Array:
        """The rows that a bulk step labels: the blank ones, unless labeled ones were asked for."""
        rows = self.matches(query)
        return rows if query.source in ("given", "recheck") else rows[~self._known[rows]]

    def page(self, query: Query, offset: int) -> dict[str, Any]:
        found = self._sorted(self.matches(query), query)
        last_page = max(len(found) - 1, 0) // PAGE_ROWS
        offset = min(max(offset, 0), last_page * PAGE_ROWS)
        rows = found[offset : offset + PAGE_ROWS].tolist()
        return {
            "total": len(found),
            "to_label": len(self.to_label(query)),
            "offset": offset,
            "page_rows": PAGE_ROWS,
            "rows": list(map(self._row, rows, self._sheet.texts(rows))),
        }

    def _row(self, row: int, cells: tuple[str | None, ...]) -> dict[str, Any]:
        confidence = float(self._confidence[row])
        return {
            "row": row,
            "number": int(self._sheet.table.row_numbers[row]),
            "cells": [cell and cell[:_LONGEST_CELL] for cell in cells],
            "label": self._filled[row],
            "is_given": bool(self._known[row]),
            "confidence": None if np.isnan(confidence) else confidence,
            "expected": self._expected.get(row),
        }

    def _sorted(self, rows: Array, query: Query) -> Array:
        if query.sort is None:
            return rows[::-1] if query.descending else rows
        if query.sort == "confidence":
            keys = pl.Series(self._confidence[rows], nan_to_null=True)
        elif query.sort == "label":
            keys = _sortable(pl.Series(self._filled[rows].tolist(), dtype=pl.String))
        else:
            keys = _sortable(self._sheet.cells.to_series(int(query.sort)).gather(rows))
        ordered = pl.DataFrame({"row": rows, "key": keys}).sort(
            "key", descending=query.descending, nulls_last=True, maintain_order=True
        )
        return ordered["row"].to_numpy()


def _sortable(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_numeric() or cells.dtype.is_temporal():
        return cells
    texts = as_text(cells)
    sample = texts.drop_nulls().head(PAGE_ROWS)
    are_numbers = parse_numbers(sample).count() >= _MOSTLY_NUMBERS * len(sample)
    return parse_numbers(texts) if are_numbers else texts.str.to_lowercase()
