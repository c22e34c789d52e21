"""The columns that a table with no labels gets: an empty label column, and the first questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.auto import Questions
from fewlabel.sheets.added_columns import AddedColumns, free_name
from fewlabel.sheets.non_data_rows import has_cells
from fewlabel.sheets.writing import Output, SparseColumns
from fewlabel.tables import Edits


@dataclass(frozen=True)
class _Marker:
    label: str
    earlier: list[str]
    asks: SparseColumns
    cohort_column: str | None

    def __call__(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        if self.label not in batch.columns:
            batch = batch.with_columns(pl.lit(None, pl.String).alias(self.label))
        batch = self.asks(batch.drop(self.earlier), start)
        if self.cohort_column is None:
            return batch
        cohorts = pl.when(pl.Series(has_cells(batch))).then(pl.lit(1, pl.Int64))
        return batch.with_columns(cohorts.alias(self.cohort_column))


def write_first_questions(
    output: Output, label: str, questions: Questions, classes: Sequence[object]
) -> str:
    """Mark the asked rows of the sample, and give the name of the column of marks."""
    earlier = AddedColumns.find(output.sample.frame, label).names
    taken = [name for name in output.source.headers if name not in earlier]
    rows = np.sort(questions.rows)
    words = np.where(np.isin(rows, questions.random), "random", "start")
    marks = pl.Series(free_name(f"{label}_ask", taken), words, dtype=pl.String)
    asks = SparseColumns(marks.to_frame(), output.sample.positions[rows])
    edits = Edits(replaced=earlier, label=label, choices=classes, questions=marks.name)
    # Nothing else in this file would tell which rows a random draw was made from.
    cohort_column = free_name(f"{label}_cohort", taken) if questions.random.size else None
    output.write(_Marker(label, earlier, asks, cohort_column), edits)
    return marks.name
