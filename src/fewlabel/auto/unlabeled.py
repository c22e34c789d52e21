"""What can be done with a table before it has any labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.auto.ask import spread_out
from fewlabel.auto.design import twin_numbers
from fewlabel.auto.members import Roster
from fewlabel.auto.model import inputs_of
from fewlabel.auto.views import Views
from fewlabel.core import Array, Data
from fewlabel.errors import Notice
from fewlabel.features import Encoding, Parsed, as_frame
from fewlabel.features.encoder import decide_encoding


@dataclass(frozen=True)
class Layout:
    """A raw table's columns, and its rows' coordinates in a space where near rows are alike."""

    encoding: Encoding
    notices: list[Notice]
    parsed: Parsed
    coordinates: Array

    @classmethod
    def of(
        cls,
        X: Data,
        roles: Mapping[str, str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        *,
        n_groups: int = 0,
        seed: int = 0,
    ) -> Self:
        frame = as_frame(X)
        encoding, notices = decide_encoding(frame, roles or {}, decimal, day_first)
        views = Views(inputs_of(encoding, frame), seed, None)
        return cls(encoding, notices, views.parsed, views[Roster(views, n_groups).coordinates()])

    def representatives(self, n: int, seed: int) -> Array:
        """The positions of ``n`` different rows that between them stand for all."""
        rows, copies = np.unique(twin_numbers(self.parsed), return_counts=True)
        return np.asarray(np.sort(rows[spread_out(self.coordinates[rows], n, seed, copies)]))


def first_questions(X: Data, n: int = 20, *, random_state: int = 0) -> Array:
    """The positions of ``n`` representative rows to label first, for a table with no labels.

    Pass them to `AutoClassifier.fit` as ``picked``: they are not a random sample.

    >>> first_questions([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2]], n=2).tolist()
    [1, 4]
    """
    return Layout.of(X, seed=random_state).representatives(n, random_state)
