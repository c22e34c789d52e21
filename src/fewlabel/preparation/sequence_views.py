"""Views of the prepared rows that depend on their neighbors in sequence."""

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from fewlabel.core import Array, Matrix
from fewlabel.core.rows import unit_rows
from fewlabel.features import Encoding
from fewlabel.features.sequences import Sequences
from fewlabel.model.operations import Linear, Terms
from fewlabel.model.sequence_operations import SequenceOperation
from fewlabel.model.steps import Step, batch_slices, inputs_of, run_steps
from fewlabel.preparation.views import Views

# Tuned on the tokens of ud_english_pos after the first 9,000.
_USAGE_DIMENSIONS = 60
_USAGE_PAIRS = 20_000_000  # of a term and a term beside it; more would not move the directions
_DAMPING = 0.25  # the power of a term's count by which it weighs in the directions


class SequenceViews:
    """The neighbors of a prepared row need not be prepared, so this reads the whole ``table``.

    Attributes
    ----------
    rows : the positions of the prepared rows in it
    """

    def __init__(self, views: Views, encoding: Encoding, table: pl.DataFrame, rows: Array) -> None:
        assert encoding.sequence is not None
        self._views, self._encoding, self._table = views, encoding, table
        self._on_table: dict[str, Matrix] = {}
        self.rows = rows
        self.sequences = Sequences.of(table[encoding.sequence.name])

    def on_table(self, name: str) -> Matrix:
        """A view of all rows of the table."""
        if len(self.rows) == len(self._table):
            return self._views[name]
        if name not in self._on_table:
            batches = batch_slices(len(self._table), self._encoding.n_levels)
            inputs = (inputs_of(self._encoding, self._table[rows]) for rows in batches)
            parts = [run_steps(self._views.steps, given, [name])[name] for given in inputs]
            is_sparse = sparse.issparse(parts[0])
            self._on_table[name] = sparse.vstack(parts, "csr") if is_sparse else np.vstack(parts)
        return self._on_table[name]

    def along(self, source: str, title: str, operation: SequenceOperation) -> str:
        """What an operation makes of a dense view."""
        name = f"{source}/{title}"
        if name not in self._views:
            values = operation(self.on_table(source), self.sequences)
            self._views.add(Step(name, operation, (source,)), values[self.rows])
        return name

    def terms(self) -> str:
        return self._views.derive("terms", Terms, "parsed")

    def usage(self) -> str:
        """Vectors that are alike for rows whose terms have like neighbors (Schütze, 1995)."""
        views, terms = self._views, self.terms()
        return views.unit_length(views.derive(f"{terms}/usage", self._fit_usage, terms))

    def _fit_usage(self) -> Linear:
        terms = self.on_table(self.terms())
        n_rows = int(_USAGE_PAIRS / max(terms.nnz / terms.shape[0], 1) ** 2)
        rows = self.sequences.order[:: terms.shape[0] // max(n_rows, 1) + 1]
        padded = sparse.block_diag([terms, sparse.eye_array(1)], format="csr")  # for no neighbor
        neighbors = [padded[self.sequences.beside(offset)[rows]] for offset in (-1, 1)]
        has_term = (terms[rows] > 0).astype(float)
        contexts = unit_rows(sparse.csr_array(has_term.T @ sparse.hstack(neighbors)).sqrt())
        weights = np.maximum(has_term.sum(axis=0), 1) ** _DAMPING
        weighted = sparse.diags_array(weights) @ contexts
        n_axes = min(_USAGE_DIMENSIONS + 1, *contexts.shape)
        _, _, axes = randomized_svd(weighted, n_axes, random_state=self._views.seed)
        if len(axes) > 2:
            axes = axes[1:]  # the first is only how common each neighbor is
        return Linear.through_origin(contexts @ axes.T / weights[:, None])
