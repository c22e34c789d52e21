"""Reading the record of labels from the columns that we added to a file.

``COL_picked`` holds what earlier rounds have settled, and ``COL_ask`` the draws of the last one.
The labels that were typed since then are its annotations.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.labels.record import (
    BLANK,
    OTHER_GUESS,
    STRATEGIES,
    Annotation,
    Annotator,
    Draw,
    LabelRecord,
    Origin,
    are_sorted,
    has_value,
)
from fewlabel.labels.resolution import PICKED_WORDS
from fewlabel.sheets.added_columns import AddedColumns, as_cohorts, as_numbers
from fewlabel.sheets.guesses import are_equal, earlier_guesses

_FEWEST_SORTED = 30  # fewer labels may lie in order by chance


def read_record(
    frame: pl.DataFrame, added: AddedColumns, labels: pl.Series, values: Array, is_correction: Array
) -> LabelRecord:
    """Read the record of a table's rows, but for their `Cohorts`.

    ``labels`` are as they are spelled, and ``values`` what they mean, with None for a blank.
    ``is_correction`` marks those that were typed over a guess.
    """
    if not added.by_kind:
        return LabelRecord.of(values)
    guesses, picked = earlier_guesses(frame, added), _picked_words(frame, added)
    is_labeled, has_guess = labels.is_not_null().to_numpy(), guesses.is_not_null().to_numpy()
    was_labeled = _was_labeled(frame, added, picked, has_guess)

    is_open = is_labeled & (~was_labeled | (picked == "accepted")) & ~is_correction
    repeats_guess = are_equal(labels, guesses, added, pl.Series(is_open)).to_numpy()
    is_changed_guess = (picked == "accepted") & has_guess & ~repeats_guess
    is_new = is_labeled & (~was_labeled | is_changed_guess)
    is_own_draw = (picked == "random") & ~was_labeled  # the user has typed that word

    settled = np.where(is_own_draw | is_changed_guess, BLANK, picked)
    settled[(settled == "random") & ~is_labeled] = "skipped"  # its label was withdrawn
    record = LabelRecord.of(np.where(is_new, BLANK, values), settled, has_guess)

    asked = added.keywords(frame, "ask").to_numpy()
    draws = [Draw(Origin.RANDOM, np.flatnonzero(is_own_draw))]
    order = _working_order(values, is_labeled)
    for word, strategy in STRATEGIES.items():
        is_drawn = (asked == word) & ~was_labeled
        draws.append(Draw(strategy, order[is_drawn[order]]))

    compared = np.where(repeats_guess, values, np.where(has_guess, OTHER_GUESS, BLANK))

    def annotation(is_annotated: Array, source: Annotator, draw: Draw | None = None) -> Annotation:
        rows = np.flatnonzero(is_annotated)
        return Annotation(rows, values[rows], source, compared[rows], draw)

    record = record.append(
        *draws,
        annotation(is_new & is_own_draw, Annotator.PERSON, draws[0]),
        annotation(is_new & ~is_own_draw & ~is_correction, Annotator.PERSON),
        annotation(is_new & ~is_own_draw & is_correction, Annotator.BULK),  # which answers no draw
    )
    worth = np.nan_to_num(as_numbers(added.texts(frame, "worth")), nan=1)
    # A file of an earlier release has no such column, and its given labels were never assessed.
    is_assessed = was_labeled.copy()
    if "worth" not in added.by_kind:
        is_assessed &= has_value(picked)
    return replace(record, worth=np.where(is_assessed, worth, np.nan))


def _working_order(values: Array, is_labeled: Array) -> Array:
    """The order in which the user met the rows, which is from the top down.

    Sorting by the label column sinks the blanks, so then any of them may have been passed over.
    """
    labels, is_one_block = values[is_labeled].tolist(), np.diff(is_labeled).sum() <= 1
    can_tell = len(labels) >= _FEWEST_SORTED and len(set(labels)) > 1
    if is_one_block and can_tell and are_sorted(labels):
        return np.argsort(is_labeled, kind="stable")
    return np.arange(len(values))


def _picked_words(frame: pl.DataFrame, added: AddedColumns) -> Array:
    """The cells of ``COL_picked``. Any word that is not ours says that the user chose the row."""
    words = added.keywords(frame, "picked")
    return words.set((~words.is_in(PICKED_WORDS)).fill_null(False), "chosen").to_numpy()


def _was_labeled(
    frame: pl.DataFrame, added: AddedColumns, picked: Array, has_guess: Array
) -> Array:
    """The rows whose label the last run knew, or for which the user has said where it came from.

    The column of sources says which labels came with the table. If it was deleted, the other
    columns still tell.
    """
    is_picked = np.isin(picked, np.array([*PICKED_WORDS - {"skipped"}], dtype=object))
    if "source" in added.by_kind:
        is_given = added.keywords(frame, "source").eq_missing("given").to_numpy()
        return np.asarray(
            np.where(picked == "random", is_given, is_picked | (is_given & ~has_guess))
        )
    if not {"filled", "guess"} & added.by_kind.keys():  # a first round, with questions alone
        return is_picked
    return np.asarray(is_picked | (~has_guess & ~added.were_predicted(frame).to_numpy()))


@dataclass(frozen=True)
class Cohorts:
    """Numbers the rows by when they were added. Those without any cell of ours are the ``newest``.

    ``from_page`` has the cohort of every place in the file, where the page knows more than it.
    """

    added: AddedColumns
    newest: int
    from_page: Array | None = None

    @classmethod
    def of(cls, sample: pl.DataFrame, added: AddedColumns, from_page: Array | None = None) -> Self:
        recorded = np.nan_to_num(as_cohorts(added.texts(sample, "cohort")), nan=1)
        return cls(added, int(recorded.max(initial=1)) + 1, from_page)

    def __call__(self, frame: pl.DataFrame, places: Array) -> Array:
        """The cohorts of some rows, which are at these places in the file."""
        if self.from_page is not None:
            return np.asarray(self.from_page[places])
        if "cohort" in self.added.by_kind:
            recorded = as_cohorts(self.added.texts(frame, "cohort"))
            return np.nan_to_num(recorded, nan=self.newest).astype(int)
        kinds = self.added.by_kind.keys() & {"source", "filled"}
        is_new = np.full(len(frame), bool(kinds))
        for kind in kinds:
            is_new &= self.added.texts(frame, kind).is_null().to_numpy()
        return np.where(is_new, self.newest, 1)
