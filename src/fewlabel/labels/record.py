"""The record of a label column: which rows were asked, and every label that was given.

It holds facts and is only appended to. `resolve` derives the labels as they stand. Our columns in a
spreadsheet, the page's answer file and `ActiveLearner` are three ways to store it.
"""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from itertools import groupby
from typing import Any, Self

import numpy as np

from fewlabel.core import Array, Data, is_missing
from fewlabel.core.blanks import as_vector
from fewlabel.errors import InputError, unknown
from fewlabel.messages import N_, Message

BLANK = np.array(None)
"""The value of a row without a label."""

OTHER_GUESS = np.array(object())
"""Stands for a guess of which we know only that it was corrected."""


class Origin(IntEnum):
    """How a row came to be labeled, or why it is still blank.

    Attributes
    ----------
    GIVEN : the label came with the table, and is taken for a random draw
    RANDOM : the row was drawn at random, by us or by the user
    UNCERTAIN, START : we asked for the row because of its features
    CHOSEN : the user picked the row, and there was no guess for it
    ACCEPTED, CORRECTED : the user picked the row, and repeated or contradicted our guess
    SKIPPED : blank; it was drawn at random and passed over
    PENDING : blank; it was drawn at random, and the user has not reached it
    PASSED : blank; it was not drawn at random, and was passed over or lost its label
    UNLABELED : blank, for any other reason
    """

    GIVEN = 0
    RANDOM = 1
    UNCERTAIN = 2
    START = 3
    CHOSEN = 4
    ACCEPTED = 5
    CORRECTED = 6
    SKIPPED = 7
    PENDING = 8
    PASSED = 9
    UNLABELED = 10


STRATEGIES = {"start": Origin.START, "uncertain": Origin.UNCERTAIN, "random": Origin.RANDOM}
"""The ways in which we ask for a row, by the word that marks it."""


class Annotator(Enum):
    """Who gave a label: the table as it came, or a person, row by row or to many rows at once."""

    TABLE = auto()
    PERSON = auto()
    BULK = auto()


@dataclass(frozen=True)
class Draw:
    """Rows that were asked together by one ``strategy``, in the order in which they were shown.

    A random draw gives every blank row of a cohort the same chance.
    """

    strategy: Origin
    rows: Array


@dataclass(frozen=True)
class Annotation:
    """Labels that one source gave together. A value of None skips its row, or withdraws its label.

    Attributes
    ----------
    rows, values : arrays of shape (n_annotated,)
    guesses : what the model had said of each row, or None where it had said nothing
    draw : the draw that it answers; by default, whichever one has asked for each row
    """

    rows: Array
    values: Array
    source: Annotator = Annotator.PERSON
    guesses: Array | None = None
    draw: Draw | None = None


@dataclass(frozen=True)
class LabelRecord:
    """The draws and the annotations of one table, in their order.

    Attributes
    ----------
    cohorts : array of shape (n_rows,)
        1 for the first rows, and one more for each batch of rows that was appended later.
    worth : array of shape (n_rows,)
        How much of a random label each one is worth, from `assess_order`; NaN until it is assessed.
    """

    cohorts: Array
    worth: Array
    events: tuple[Draw | Annotation, ...] = ()

    @classmethod
    def of(cls, values: Array, picked: Data = None, had_guess: Array | None = None) -> Self:
        """Build the record that labels and their words in ``COL_picked`` stand for.

        ``values`` is None on the blank rows. ``had_guess`` marks the rows on which a ``chosen``
        label contradicts a guess.
        """
        origins, known = _read_origins(picked, len(values)), has_value(values)
        if had_guess is not None:
            origins[(origins == Origin.CHOSEN) & had_guess] = Origin.CORRECTED

        def rows_of(*kinds: Origin) -> Array:
            return np.flatnonzero(np.isin(origins, kinds))

        given = np.flatnonzero(known & (origins == Origin.GIVEN))
        events: list[Draw | Annotation] = [Annotation(given, values[given], Annotator.TABLE)]

        skipped = Draw(Origin.RANDOM, rows_of(Origin.SKIPPED))
        events.append(Annotation(skipped.rows, values[skipped.rows], draw=skipped))
        for strategy in STRATEGIES.values():
            draw = Draw(strategy, rows_of(strategy))
            answered = draw.rows[known[draw.rows]]
            events += [draw, Annotation(answered, values[answered])]

        picks = rows_of(Origin.CHOSEN, Origin.ACCEPTED, Origin.CORRECTED)
        guesses = np.where(origins[picks] == Origin.ACCEPTED, values[picks], BLANK)
        guesses = np.where(origins[picks] == Origin.CORRECTED, OTHER_GUESS, guesses)
        events.append(Annotation(picks, values[picks], guesses=guesses))
        return cls(np.ones(len(values), dtype=int), np.full(len(values), np.nan), tuple(events))

    def __len__(self) -> int:
        return len(self.cohorts)

    def append(self, *events: Draw | Annotation) -> Self:
        return replace(self, events=(*self.events, *events))


def has_value(values: Array) -> Array:
    """Mark the entries of an object array that are not None."""
    return np.asarray(np.not_equal(values, BLANK))


def are_sorted(values: list[Any]) -> bool:
    """Whether labels lie as a spreadsheet sorts them: numbers in order, or classes in one run each.

    >>> are_sorted(["b", "b", "a", "a"]), are_sorted([1.5, 2, 7]), are_sorted([2, 1.5, 7])
    (True, True, False)
    """
    runs = [value for value, _ in groupby(values)]
    if len(runs) > len(set(runs)):
        return False
    return 2 * len(runs) <= len(values) or sorted(runs) in (runs, runs[::-1])


def _read_origins(picked: Data, n_rows: int) -> Array:
    """Read each row's `Origin` from its name, or from a mask of the rows that were not random."""
    origins = np.full(n_rows, Origin.GIVEN, dtype=np.int8)
    if picked is None:
        return origins
    picked = as_vector(picked)
    if len(picked) != n_rows:
        raise InputError(Message("picked_miscounted", n_rows=n_rows, n_picked=len(picked)))
    rows = np.flatnonzero(~is_missing(picked))
    for word in set(picked[rows].tolist()):
        origins[rows[picked[rows] == word]] = _read_origin(word)
    return origins


def _read_origin(word: object) -> Origin:
    if not isinstance(word, str):
        return Origin.CHOSEN if word else Origin.GIVEN
    known = [origin.name.lower() for origin in Origin if origin <= Origin.SKIPPED]
    if word.lower() not in known:
        raise unknown(N_("origin"), word, known)
    return Origin[word.upper()]
