"""One short line for each prediction: what weighs most, and which labeled rows are like it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.explanation.parts import Parts
from fewlabel.explanation.surrogate import Surrogate
from fewlabel.features.frame import as_text
from fewlabel.features.text import is_unspaced
from fewlabel.graph.distances import pairwise_distances
from fewlabel.messages import _
from fewlabel.model.steps import Model, in_batches, needed_steps

if TYPE_CHECKING:
    from fewlabel.auto import AutoEstimator

_MOST_NAMED, _CANDIDATES = 3, 8
_LEAST_WEIGHT = 0.2  # beside the heaviest part
_LONGEST_CELL = 24
_MOST_EXAMPLES, _N_NEAREST = 2_000, 2
_COPIES_PER_ROW, _ENOUGH_COPIES, _MOST_COPIES = 50, 2_000, 10_000


@dataclass(frozen=True)
class Examples:
    """Labeled rows, with a ``model`` whose step ``view`` places any row among their ``points``."""

    model: Model
    view: str
    points: Array
    values: Array
    numbers: Array

    @classmethod
    def of(cls, model: "AutoEstimator", row_numbers: Array) -> Self:
        fit = model.fit_
        view = fit.prepared.coordinates(len(fit.labels.classes))
        placing = replace(fit.model, steps=needed_steps(fit.prepared.views.steps, [view]))
        rows = fit.prepared.shuffled[fit.labels.known[fit.prepared.shuffled]][:_MOST_EXAMPLES]
        numbers = row_numbers[fit.prepared.rows[rows]]
        return cls(placing, view, fit.coordinates[rows], fit.labels.values[rows], numbers)

    def nearest(self, rows: pl.DataFrame, codes: Array | None) -> list[list[int]]:
        """The numbers of those most like each row, among those of its class if it has one."""
        gaps = pairwise_distances(self.model.view(self.view, rows), self.points)
        if codes is not None:
            gaps[codes[:, None] != self.values] = np.inf
        found = np.zeros((len(rows), _N_NEAREST), dtype=int)
        is_found, every_row = np.zeros(found.shape, dtype=bool), np.arange(len(rows))
        for rank in range(_N_NEAREST if len(self.points) else 0):
            nearest = gaps.argmin(axis=1)
            found[:, rank] = self.numbers[nearest]
            is_found[:, rank] = np.isfinite(gaps[every_row, nearest])
            gaps[every_row, nearest] = np.inf
        return [numbers[kept].tolist() for numbers, kept in zip(found, is_found, strict=True)]


@dataclass(frozen=True)
class Wording:
    """In the reader's language, which a worker on another machine does not know."""

    comma: str
    semicolon: str
    like_one: str
    like_several: str

    @classmethod
    def current(cls) -> Self:
        return cls(_(", "), _("; "), _("like row {rows}"), _("like rows {rows}"))

    def line(self, named: list[str], numbers: list[int]) -> str:
        like = self.like_one if len(numbers) == 1 else self.like_several
        rows = like.format(rows=self.comma.join(map(str, numbers))) if numbers else ""
        return self.semicolon.join(filter(None, [self.comma.join(named), rows]))


@dataclass(frozen=True)
class Reasons:
    """Explains one model's predictions for the rows of one table."""

    model: Model
    surrogate: Surrogate
    parts: Parts
    examples: Examples | None
    wording: Wording

    @classmethod
    def of(
        cls, model: Model, sample: pl.DataFrame, examples: Examples | None, n_jobs: int | None
    ) -> Self:
        """``sample`` are rows like those that will be explained, or those very rows."""
        assert model.encoding is not None
        sample = model.in_sequences(sample, n_jobs).gather_every(len(sample) // _MOST_COPIES + 1)
        n_copies = max(len(sample), min(_COPIES_PER_ROW * len(sample), _ENOUGH_COPIES))
        surrogate = Surrogate.fit(model, sample, n_copies, n_jobs)
        return cls(model, surrogate, Parts.of(model.encoding), examples, Wording.current())

    def lines(self, rows: pl.DataFrame, predictions: Array, codes: Array | None) -> pl.Series:
        """``codes`` are the classes that were decided on; None for numbers."""

        def explain(batch: Array) -> Array:
            decided = None if codes is None else codes[batch]
            return self._lines(rows[batch], predictions[batch], decided)

        width = len(self.parts.columns) + (len(self.examples.points) if self.examples else 0)
        lines = in_batches(explain, np.arange(len(rows)), 1, width).tolist() if len(rows) else []
        return pl.Series(lines, dtype=pl.String).replace("", None)

    def heaviest(
        self, rows: pl.DataFrame, predictions: Array, codes: Array | None
    ) -> list[list[int]]:
        """For each row, the few `Parts` that weigh most for its prediction, from the heaviest."""
        assert self.model.encoding is not None
        parsed = self.model.encoding.parse(rows)
        weights = self.parts.weigh(self.surrogate.weights(parsed, predictions, codes), parsed)
        if codes is None:  # those that pull the way that the row lies from a typical one
            weights = weights.multiply(np.sign(weights.sum(axis=1))[:, None]).tocsr()
        row_of = np.repeat(np.arange(len(rows)), np.diff(weights.indptr))
        order = np.lexsort((-weights.data, row_of))
        ranked, sizes = weights.indices[order], weights.data[order]
        is_heavy = sizes > _LEAST_WEIGHT * np.maximum(sizes[weights.indptr[row_of]], 0)
        is_heavy &= np.arange(len(ranked)) - weights.indptr[row_of] < _CANDIDATES
        ends = np.cumsum(np.bincount(row_of[is_heavy], minlength=len(rows))).tolist()
        heavy = ranked[is_heavy].tolist()
        return [self._distinct(heavy[a:b]) for a, b in zip([0, *ends], ends, strict=False)]

    def _distinct(self, ranked: list[int]) -> list[int]:
        """The first few, without a word that shares a Chinese character with an earlier one."""
        kept: list[int] = []
        seen: set[object] = set()
        for part in ranked:
            word = self.parts.word(part)
            pieces = {part} if word is None else set(word) if is_unspaced(word) else {word}
            if not pieces & seen:
                kept.append(part)
                seen |= pieces
        return kept[:_MOST_NAMED]

    def _lines(self, rows: pl.DataFrame, predictions: Array, codes: Array | None) -> Array:
        assert self.model.encoding is not None
        cells, heaviest = self.model.encoding.select(rows), self.heaviest(rows, predictions, codes)
        named_columns = {p for parts in heaviest for p in parts if self.parts.word(p) is None}
        shown = {part: _shown(cells[self.parts.columns[part]]) for part in named_columns}
        nearest = self.examples.nearest(rows, codes) if self.examples else [[]] * len(rows)
        lines = [
            self.wording.line([self.parts.word(p) or shown[p][row] for p in parts], numbers)
            for row, (parts, numbers) in enumerate(zip(heaviest, nearest, strict=True))
        ]
        return np.array(lines, dtype=object)


def _shown(cells: pl.Series) -> list[str]:
    """Each cell as ``column = value``, short and on one line."""
    if cells.dtype.is_float():
        cells = cells.round_sig_figs(6)
    values = as_text(cells).fill_null("-").str.replace_all(r"\s+", " ").str.strip_chars()
    name = " ".join(cells.name.split())
    return (f"{name} = " + values.str.head(_LONGEST_CELL)).to_list()
