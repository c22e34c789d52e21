"""Labels that were given on the page, laid over the file that they are about."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.guesses import in_one_type


@dataclass(frozen=True)
class Answers:
    """The rows at some sorted ``positions``, and their cells. A null label is a withdrawn one.

    The file may lack the column ``label``, which is then added. ``skipped`` are the places of the
    random rows that were passed over, and ``cohorts`` has that of every place in the file.
    """

    label: str
    positions: Array
    labels: pl.Series
    origins: pl.Series
    guesses: pl.Series
    skipped: Array
    cohorts: Array | None

    @classmethod
    def none(cls, label: str) -> "Answers":
        nothing, nowhere = pl.Series(dtype=pl.String), np.empty(0, dtype=int)
        return cls(label, nowhere, nothing, nothing, nothing, nowhere, None)

    def over(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        """The batch, which begins at row ``start``, with these labels."""
        if self.label not in batch.columns:
            batch = batch.with_columns(pl.lit(None, pl.String).alias(self.label))
        if not self.positions.size:
            return batch
        places = np.arange(start, start + len(batch))
        cells, labels = in_one_type(batch[self.label], self.labels)
        changed = [self.instead_of(cells, labels, places)]
        # What was typed over an earlier guess on such a row is superseded.
        if filled := AddedColumns.find(batch, self.label).by_kind.get("filled"):
            changed.append(self.instead_of(batch[filled], batch[filled].clear(len(labels)), places))
        return batch.with_columns(changed)

    def instead_of(self, cells: pl.Series, ours: pl.Series, places: Array) -> pl.Series:
        """The cells of the rows at ``places``, with ``ours`` on those that were answered."""
        is_answered = np.isin(places, self.positions)
        if not is_answered.any():
            return cells
        which = np.searchsorted(self.positions, places).clip(max=len(ours) - 1)
        return ours.gather(which).zip_with(pl.Series(is_answered), cells).alias(cells.name)
