"""From a model and a batch of rows to the added columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fewlabel.auto import AutoClassifier, AutoRegressor, Progress
from fewlabel.auto.model import Model
from fewlabel.core import Array
from fewlabel.evaluation.predictions import decide
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import parse_numbers
from fewlabel.model_file import Usage
from fewlabel.tables import Source
from fewlabel.workflows.added import AddedColumns, free_name, stamped
from fewlabel.workflows.scan import Sample, has_cells
from fewlabel.workflows.target import BlankRule, class_key
from fewlabel.workflows.workers import Workers
from fewlabel.workflows.writing import write_annotated

_LABEL_TYPES = {"integer": pl.Int64, "float": pl.Float64}


def label_type(cells: pl.Series) -> str:
    kinds = {
        "boolean": cells.dtype == pl.Boolean,
        "integer": cells.dtype.is_integer(),
        "float": cells.dtype.is_float(),
    }
    return next((name for name, fits in kinds.items() if fits), "text")


@dataclass(frozen=True)
class Settled:
    """Rows for which fitting has already found the outputs, and perhaps a question to ask."""

    positions: Array = field(default_factory=lambda: np.zeros(0, dtype=int))
    outputs: Array = field(default_factory=lambda: np.zeros(0))
    asks: Array = field(default_factory=lambda: np.zeros(0, dtype=object))


@dataclass(frozen=True)
class Filler:
    """Adds our columns to batches of one table. It is small enough to send to a worker.

    Attributes
    ----------
    classes : the class names; none for a numeric target
    shares : the class shares, if the decision is balanced
    label : the table's label column, if it has one
    earlier : the columns that an earlier run added, which are replaced
    names : each kind of added column, to its name in this table
    """

    model: Model
    classes: list[str]
    shares: Array | None
    margin: float
    usage: Usage
    label: str | None
    earlier: AddedColumns
    names: dict[str, str]
    settled: Settled
    n_jobs: int

    @classmethod
    def of(
        cls,
        fitted: AutoClassifier | AutoRegressor,
        usage: Usage,
        columns: Iterable[str],
        label: str | None,
        earlier: AddedColumns,
        *,
        probabilities: bool = False,
        settled: Settled | None = None,
        n_jobs: int = 1,
    ) -> Self:
        classes = as_text(pl.Series(getattr(fitted, "classes_", []))).to_list()
        kinds = [
            "filled",
            "source",
            *(["confidence"] if classes else ["low", "high"]),
            "ask",
            "picked",
        ]
        kinds += ["review"] * (usage.review_below is not None)
        kinds += [f"p_{name}" for name in classes] * probabilities
        taken = [name for name in columns if name not in earlier.names]
        names: dict[str, str] = {}
        for kind in kinds:
            names[kind] = free_name(f"{label or usage.label}_{kind}", [*taken, *names.values()])
        shares = fitted.class_prior_ if usage.balanced else None
        margin = getattr(fitted, "margin_", np.inf)
        return cls(
            fitted.model_,
            classes,
            shares,
            margin,
            usage,
            label,
            earlier,
            names,
            settled or Settled(),
            n_jobs,
        )

    def __call__(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        """The batch, which begins at row ``start`` of the table, with the added columns."""
        nothing = pl.repeat(None, len(batch), dtype=pl.String, eager=True)
        given = BlankRule(self.usage.blank).spellings(batch[self.label]) if self.label else nothing
        given = (
            self._class_names(given) if self.classes else parse_numbers(given, self.usage.decimal)
        )
        known = given.is_not_null().to_numpy()
        wanted = has_cells(batch) & ~known
        outputs, asks = self._outputs(batch, start, wanted)

        added = self._for_classes(outputs) if self.classes else self._for_numbers(outputs)
        rows = pl.Series(np.maximum(wanted.cumsum() - 1, 0)).set(pl.Series(~wanted), None)
        added = {kind: values.gather(rows) for kind, values in added.items()}
        added["filled"] = given.fill_null(added["filled"])
        if self.classes:
            added["filled"] = self._typed(added["filled"])
        added["source"] = (
            nothing.clone().set(pl.Series(known), "given").set(pl.Series(wanted), "predicted")
        )
        added["ask"] = pl.Series(asks.tolist(), dtype=pl.String)
        added["picked"] = self.earlier.picks(batch).set(pl.Series(~known), None)
        return batch.drop(self.earlier.names).with_columns(
            added[kind].alias(name) for kind, name in self.names.items()
        )

    def write(
        self,
        path: Path,
        source: Source,
        sample: Sample,
        decimal: str,
        workers: Workers,
        progress: Progress,
    ) -> Counter[str]:
        """Write the whole table, and count the words in its source and review columns."""
        return write_annotated(
            path,
            source,
            self,
            sample.lengths,
            decimal=decimal,
            replaced=self.earlier.names,
            counted=[self.names[kind] for kind in ("source", "review") if kind in self.names],
            workers=workers,
            progress=progress,
        )

    def _outputs(self, batch: pl.DataFrame, start: int, wanted: Array) -> tuple[Array, Array]:
        """The model's outputs for the wanted rows, and every row's question."""
        first, last = np.searchsorted(self.settled.positions, [start, start + len(batch)])
        rows, asks = self.settled.positions[first:last] - start, np.full(len(batch), None)
        outputs = np.zeros((len(batch), len(self.classes)) if self.classes else len(batch))
        unsettled = wanted.copy()
        if len(rows):
            outputs[rows], asks[rows] = (
                self.settled.outputs[first:last],
                self.settled.asks[first:last],
            )
            unsettled[rows] = False
        if unsettled.any():
            outputs[unsettled] = self.model.predict(batch.filter(unsettled), self.n_jobs)
        return outputs[wanted], asks

    def _for_classes(self, probabilities: Array) -> dict[str, pl.Series]:
        codes, confidence = decide(probabilities, self.shares)
        confidence = stamped(confidence, self.classes, codes)
        added = {
            "filled": pl.Series(self.classes).gather(codes),
            "confidence": pl.Series(confidence),
        }
        if self.usage.review_below is not None:
            added["review"] = pl.Series([None, "yes"]).gather(
                (confidence < self.usage.review_below).astype(int)
            )
        shown = (
            (f"p_{name}", values)
            for name, values in zip(self.classes, probabilities.T, strict=True)
        )
        return added | {
            kind: pl.Series(values.round(9)) for kind, values in shown if kind in self.names
        }

    def _for_numbers(self, predicted: Array) -> dict[str, pl.Series]:
        margin = self.margin if np.isfinite(self.margin) else np.nan
        offsets = {"filled": 0, "low": -margin, "high": margin}
        return {
            kind: pl.Series((predicted + by).round(self.usage.digits), nan_to_null=True)
            for kind, by in offsets.items()
        }

    def _class_names(self, spellings: pl.Series) -> pl.Series:
        if self.usage.exact_labels or not spellings.count():
            return spellings
        by_key = {class_key(name): name for name in self.classes}
        names = {s: by_key.get(class_key(s), s.strip()) for s in spellings.drop_nulls().unique()}
        return spellings.replace(names)

    def _typed(self, names: pl.Series) -> pl.Series:
        """Class names as the kind of cell that the labels were."""
        if self.usage.label_type == "boolean":
            return names.str.to_lowercase().replace_strict(
                {"true": True, "false": False}, default=None
            )
        return names.cast(_LABEL_TYPES.get(self.usage.label_type, pl.String), strict=False)
