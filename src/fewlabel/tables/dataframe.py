"""A user's dataframe as a table, and the results as frames of its own library."""

from pathlib import Path

import narwhals as nw
import polars as pl

from fewlabel.core import Data
from fewlabel.features.frame import as_frame
from fewlabel.tables.edits import Edits
from fewlabel.tables.source import Frame


class DataFrameSource(Frame):
    """Its rows are numbered by their position, from 0.

    Attributes
    ----------
    result : the frame that a workflow has made of it, which takes the place of a file
    """

    def __init__(self, native: Data) -> None:
        super().__init__(Path("table"), frame := as_frame(native))
        self.frame = frame.rename(dict(zip(frame.columns, self.headers, strict=True)))
        self.first_row = 0
        self.result: Data = None
        self._original = nw.from_native(native, eager_only=True)

    @property
    def table_path(self) -> Path:
        return self.path.with_suffix(".parquet")

    def keep(self, written: pl.DataFrame, edits: Edits) -> None:
        """As `result`: the user's own columns and index as they are, and then ours."""
        own_names = dict(zip(self.headers, self._original.columns, strict=True))
        result = self._original.drop([own_names[name] for name in edits.replaced])
        is_ours = [name not in own_names or name in edits.replaced for name in written.columns]
        ours = [name for name, is_new in zip(written.columns, is_ours, strict=True) if is_new]
        if edits.corrected and edits.label in own_names:
            ours.append(edits.label)
        added = self._converted(written[ours])
        columns = (added[name].alias(own_names.get(name, name)) for name in ours)
        self.result = result.with_columns(*columns).to_native()

    def keep_whole(self, frame: pl.DataFrame) -> None:
        """As `result`: a table that has other rows than this one."""
        self.result = self._converted(frame).to_native()

    def _converted(self, frame: pl.DataFrame) -> "nw.DataFrame[Data]":
        table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        return nw.from_arrow(table, backend=self._original.implementation)
