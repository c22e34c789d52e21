"""The one place that decides where each label came from, by replaying the record."""

from dataclasses import dataclass

import numpy as np

from fewlabel.core import Array
from fewlabel.labels.record import (
    STRATEGIES,
    Annotation,
    Annotator,
    Draw,
    LabelRecord,
    Origin,
    has_value,
)

_FEWEST_PASTED = 30
_ASKED = tuple(STRATEGIES.values())
_WORDS = {
    **{origin: word for word, origin in STRATEGIES.items()},
    Origin.CHOSEN: "chosen",
    Origin.CORRECTED: "chosen",  # beside a guess that differs
    Origin.ACCEPTED: "accepted",
    Origin.SKIPPED: "skipped",
}
PICKED_WORDS = frozenset(_WORDS.values())
"""Those that ``COL_picked`` may hold."""


@dataclass(frozen=True)
class Resolution:
    """The labels as they stand. Every array has one entry for each row.

    Attributes
    ----------
    values : the last label, or None
    origins : the `Origin`
    cohorts, worth : as in the `LabelRecord`
    """

    values: Array
    origins: Array
    cohorts: Array
    worth: Array

    @property
    def words(self) -> Array:
        """Each row's word for ``COL_picked``, or None."""
        return np.array([_WORDS.get(origin) for origin in Origin], dtype=object)[self.origins]


def resolve(record: LabelRecord) -> Resolution:
    """Replay the record to find each row's label and its origin.

    A label that answers a draw has that draw's strategy for its origin, also after it is edited.
    Any other label from a person was their own pick. A row of a draw was passed over if it was
    skipped, or if a later row of the same draw was answered.

    >>> draw = Draw(Origin.RANDOM, np.array([2, 0, 1]))
    >>> answer = Annotation(np.array([0]), np.array(["spam"], dtype=object))
    >>> record = LabelRecord.of(np.full(3, None)).append(draw, answer)
    >>> [Origin(origin).name for origin in resolve(record).origins]
    ['RANDOM', 'PENDING', 'SKIPPED']
    """
    values = np.full(len(record), None)
    origins = np.full(len(record), Origin.UNLABELED, dtype=np.int8)
    is_seen = np.zeros(len(record), dtype=bool)
    for event in record.events:
        rows = event.rows
        if isinstance(event, Draw):
            origins[rows] = _after_draw(event, origins[rows], is_seen[rows])
        else:
            origins[rows] = _after_annotation(event, origins[rows], values[rows])
            values[rows], is_seen[rows] = event.values, True

    is_reached = is_seen.copy()
    for draw in (event for event in record.events if isinstance(event, Draw)):
        rows = draw.rows[origins[draw.rows] == draw.strategy]
        is_reached[rows[: np.flatnonzero(is_seen[rows]).max(initial=0)]] = True

    is_blank = ~has_value(values)
    is_unanswered = is_blank & (origins == Origin.RANDOM)
    origins[is_blank] = np.where(is_reached[is_blank], Origin.PASSED, Origin.UNLABELED)
    origins[is_unanswered] = np.where(is_reached[is_unanswered], Origin.SKIPPED, Origin.PENDING)
    return Resolution(values, origins, record.cohorts, record.worth)


def _after_draw(draw: Draw, origins: Array, is_seen: Array) -> Array:
    """A row that was ever asked for its features is not random. A skipped row stays skipped."""
    is_settled = (origins == Origin.UNCERTAIN) | (origins == Origin.START)
    is_settled |= (origins == Origin.RANDOM) & is_seen
    return np.where(is_settled, origins, draw.strategy)


def _after_annotation(annotation: Annotation, origins: Array, earlier_values: Array) -> Array:
    """The origins of an annotation's rows, from their origins and their labels before it."""
    if annotation.source is Annotator.TABLE:
        return np.full_like(origins, Origin.GIVEN)
    if annotation.draw is not None:
        return np.full_like(origins, annotation.draw.strategy)

    guesses = np.full(len(origins), None) if annotation.guesses is None else annotation.guesses
    repeats_guess = has_value(guesses) & (guesses == annotation.values)
    was_own_label = (origins == Origin.CHOSEN) | (origins == Origin.CORRECTED)
    as_pick = np.where(has_value(guesses), Origin.CORRECTED, Origin.CHOSEN)
    as_pick[repeats_guess] = np.where(was_own_label[repeats_guess], Origin.CHOSEN, Origin.ACCEPTED)

    keeps_origin = ~has_value(annotation.values) | (annotation.values == earlier_values)
    is_asked = np.isin(origins, _ASKED)
    if annotation.source is Annotator.PERSON and not _looks_pasted(repeats_guess, is_asked):
        keeps_origin |= is_asked | (origins == Origin.GIVEN)
    return np.where(keeps_origin, origins, as_pick)


def _looks_pasted(repeats_guess: Array, is_asked: Array) -> bool:
    """Guesses that are pasted over a block of rows land on the asked rows in it too."""
    n_unasked = np.count_nonzero(repeats_guess & ~is_asked)
    return bool(n_unasked >= _FEWEST_PASTED and repeats_guess[is_asked].all())
