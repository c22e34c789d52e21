"""From a model and a batch of rows to the batch with our columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.explanation import Reasons
from fewlabel.labels.resolution import resolve
from fewlabel.model.steps import NOVELTY, Model
from fewlabel.model_file import SavedModel
from fewlabel.sheets.added_columns import ANYWHERE, AddedColumns, as_numbers, free_name
from fewlabel.sheets.answers import Answers
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.guesses import earlier_guesses, with_corrections
from fewlabel.sheets.new_rows import NewRows
from fewlabel.sheets.non_data_rows import has_cells
from fewlabel.sheets.prediction_cells import PredictionCells, cells_for
from fewlabel.sheets.sample import Sample
from fewlabel.sheets.stored_record import Cohorts, read_record
from fewlabel.sheets.writing import Output, decimal_mark
from fewlabel.tables import Edits

if TYPE_CHECKING:
    from fewlabel.analysis.analyze import Analysis
    from fewlabel.sheets.labeled_table import LabeledTable

_PROBABILITIES = ("confidence", "p_")


@dataclass(frozen=True)
class FittedRows:
    """The rows that are already predicted, by their place in the table.

    Attributes
    ----------
    asks, origins : the word for each in the columns of questions and of picks, or None
    worth : what a label is worth as a random one, or NaN where it is worth a whole one
    is_corrected : whether its label is a correction that has yet to be moved into place
    """

    positions: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    predictions: Array = field(default_factory=lambda: np.empty(0))
    novelty: Array = field(default_factory=lambda: np.empty(0))
    asks: Array = field(default_factory=lambda: np.empty(0, dtype=object))
    origins: Array = field(default_factory=lambda: np.empty(0, dtype=object))
    worth: Array = field(default_factory=lambda: np.empty(0))
    is_corrected: Array = field(default_factory=lambda: np.empty(0, dtype=bool))

    @classmethod
    def of(cls, table: "LabeledTable", analysis: "Analysis") -> Self:
        sample, model = table.sample, analysis.model
        asks = np.full(len(sample.positions), None)
        for kind, rows in analysis.questions.by_kind().items():
            asks[rows] = kind
        return cls(
            sample.positions,
            model.training_predictions_,
            model.novelty_,
            asks,
            table.picked,
            np.where(model.labels_.worth < 1, model.labels_.worth, np.nan),
            sample.is_corrected,
        )

    @classmethod
    def in_sequences(cls, table: NewRows, n_jobs: int) -> Self:
        """All new rows, if they must be predicted together, and else none."""
        model = table.saved.model
        if not (model.encoding and model.encoding.sequence):
            return cls()
        frame, positions = table.sample.frame, table.sample.positions
        nothing = np.full(len(frame), None)
        predictions = model.predict(frame, n_jobs)
        is_corrected = np.zeros(len(frame), dtype=bool)
        novelty, worth = np.zeros(len(frame)), np.full(len(frame), np.nan)
        return cls(positions, predictions, novelty, nothing, nothing, worth, is_corrected)

    @property
    def corrected(self) -> Array:
        return np.asarray(self.positions[self.is_corrected])

    def within(self, start: int, stop: int) -> "FittedRows":
        """Those from ``start`` up to ``stop``, with their places counted from ``start``."""
        part = slice(*np.searchsorted(self.positions, [start, stop]))
        rows = FittedRows(*(values[part] for values in vars(self).values()))
        return replace(rows, positions=rows.positions - start)

    def words(self, values: Array, n_rows: int) -> pl.Series:
        """``asks`` or ``origins`` as a column of the whole batch."""
        words = pl.Series(values.tolist(), dtype=pl.String)
        return words.clear(n_rows).scatter(self.positions, words)


@dataclass(frozen=True)
class Filler:
    """Adds our columns to batches of one table. It is small enough to send to a worker.

    Attributes
    ----------
    label : the table's label column, if it has one
    cohorts : numbers the rows by when they were added, and has the columns of an earlier run,
        which are replaced
    answers : the labels from the page, which go into the label column
    listed : the classes of the user's list, which a workbook offers too
    is_learning : whether the model was fitted on this table, and so asks about it
    names : each kind of added column, to its name in this table
    """

    model: Model
    cells: PredictionCells
    label: str | None
    rule: BlankRule
    cohorts: Cohorts
    names: dict[str, str]
    fitted_rows: FittedRows
    n_jobs: int
    reasons: Reasons | None = None
    answers: Answers | None = None
    listed: Sequence[str] = ()
    is_learning: bool = False

    @classmethod
    def of(
        cls,
        saved: SavedModel,
        sample: Sample,
        columns: Iterable[str],
        label: str | None,
        cohorts: Cohorts,
        *,
        probabilities: bool,
        n_jobs: int,
        n_random: float = 0,
        fitted_rows: FittedRows | None = None,
        reasons: Reasons | None = None,
    ) -> Self:
        cells, usage = cells_for(saved, probabilities, n_random), saved.usage
        earlier, fitted_rows = cohorts.added, fitted_rows or FittedRows()
        is_needed = {
            "why": reasons is not None,
            "cohort": np.ptp(cohorts(sample.frame, sample.positions)) > 0,
            "worth": "worth" in earlier.by_kind or not np.isnan(fitted_rows.worth).all(),
        }
        taken = [name for name in columns if name not in earlier.names]
        for kind in ANYWHERE:
            name = f"{label}_{kind}"
            has_namesake = free_name(name, taken) != name
            is_needed[kind] |= has_namesake
        names: dict[str, str] = {}
        for kind in [*cells.kinds, *filter(is_needed.get, is_needed)]:
            names[kind] = free_name(f"{label or usage.label}_{kind}", [*taken, *names.values()])
        rule = BlankRule(usage.blank).beside(cells.classes)
        return cls(saved.model, cells, label, rule, cohorts, names, fitted_rows, n_jobs, reasons)

    @property
    def earlier(self) -> AddedColumns:
        return self.cohorts.added

    def write(self, output: Output, *decimal_marks: str | None) -> Counter[str]:
        """Write the whole table, and count the words in its source and review columns."""
        answered = [] if self.answers is None else self.answers.positions.tolist()
        edits = Edits(
            decimal=decimal_mark(self.model.encoding, *decimal_marks),
            replaced=self.earlier.names,
            label=self.label,
            corrected=frozenset([*self.fitted_rows.corrected.tolist(), *answered]),
            replaces_formulas=bool(answered),
            choices=self.cells.choices(self.listed),
            questions=self.names["ask"] if self.is_learning else None,
            percentages=[n for kind, n in self.names.items() if kind.startswith(_PROBABILITIES)],
        )
        counted = [self.names[kind] for kind in ("source", "review") if kind in self.names]
        return output.write(self, edits, counted)

    def __call__(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        """The batch, which begins at row ``start`` of the table, with the added columns."""
        empty = pl.repeat(None, len(batch), dtype=pl.String, eager=True)
        fitted = self.fitted_rows.within(start, start + len(batch))
        is_corrected = np.isin(np.arange(len(batch)), fitted.corrected)
        guesses = earlier_guesses(batch, self.earlier)
        places = np.arange(start, start + len(batch))
        cohorts = pl.Series(self.cohorts(batch, places)) if "cohort" in self.names else empty
        if self.answers is not None:
            guesses = self.answers.instead_of(guesses, self.answers.guesses, places)
            batch = self.answers.over(batch, start)
        if "guess" not in self.earlier.by_kind:  # a correction has then replaced the guess
            guesses = guesses.set(pl.Series(is_corrected), None)
        spellings = empty
        if self.label is not None:
            batch = with_corrections(batch, self.earlier, self.label, is_corrected)
            spellings = self.rule.spellings(batch[self.label])
        given = self.cells.given(spellings)
        is_given = given.is_not_null().to_numpy()
        is_unreadable = self.model.unreadable(batch, self.n_jobs).rows
        has_data = has_cells(batch)
        blanks = np.flatnonzero(has_data & ~is_given & ~is_unreadable)

        predicted = self._predicted_cells(batch, blanks, fitted)
        added = {
            kind: cells.clear(len(batch)).scatter(blanks, cells)
            for kind, cells in predicted.items()
        }
        earlier_guess = self.cells.guessed(guesses.set(pl.Series(~is_given), None))
        new_guess = added["filled"]
        added["guess"] = new_guess.fill_null(earlier_guess)
        added["filled"] = given.fill_null(new_guess)
        added["source"] = empty.set(pl.Series(is_given), "given").scatter(blanks, "predicted")
        added["ask"] = fitted.words(fitted.asks, len(batch))
        added["cohort"] = cohorts.set(pl.Series(~has_data), None)
        if self.is_learning:
            picked, worth = fitted.words(fitted.origins, len(batch)), np.full(len(batch), np.nan)
            worth[fitted.positions] = fitted.worth
        else:
            record = read_record(batch, self.earlier, spellings, spellings.to_numpy(), is_corrected)
            picked = pl.Series(resolve(record).words.tolist(), dtype=pl.String)
            worth = as_numbers(self.earlier.texts(batch, "worth"))
        added["picked"], added["worth"] = picked, pl.Series(worth, nan_to_null=True)
        return batch.drop(self.earlier.names).with_columns(
            added[kind].alias(name) for kind, name in self.names.items()
        )

    def _predicted_cells(
        self, batch: pl.DataFrame, rows: Array, fitted: FittedRows
    ) -> dict[str, pl.Series]:
        new_rows = np.setdiff1d(rows, fitted.positions, assume_unique=True)

        def on_rows(known: Array, compute: Callable[..., Array], shape: tuple[int, ...]) -> Array:
            values = np.empty((len(batch), *shape))
            if fitted.positions.size:
                values[fitted.positions] = known
            if new_rows.size:
                values[new_rows] = compute(batch[new_rows], self.n_jobs)
            return np.asarray(values[rows])

        predictions = on_rows(fitted.predictions, self.model.predict, self.cells.shape)
        cells = self.cells.predicted(predictions)
        if self.reasons:
            codes = self.cells.codes(predictions)
            cells["why"] = self.reasons.lines(batch[rows], predictions, codes)
        if "novel" in self.names:
            novelty = on_rows(fitted.novelty, partial(self.model.measure, NOVELTY), ())
            cells["novel"] = pl.Series([None, "yes"]).gather(
                self.model.is_novel(novelty).astype(int)
            )
        return cells
