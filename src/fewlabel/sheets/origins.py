"""Where each label in a file came from."""

import polars as pl

from fewlabel.core import Array
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.guesses import are_equal, earlier_guesses

_ASKED = ["uncertain", "random", "start"]
_FEWEST_PASTED = 30


def find_origins(
    frame: pl.DataFrame, added: AddedColumns, labels: pl.Series, is_correction: Array
) -> pl.Series:
    """Each row's word for ``COL_picked``: null on a blank, or a label that came with the table."""
    if not added.by_kind:
        return pl.repeat(None, len(frame), dtype=pl.String, eager=True)
    recorded, asked = added.keywords(frame, "picked"), added.keywords(frame, "ask")
    guesses = earlier_guesses(frame, added)
    is_new = labels.is_not_null() & recorded.is_null() & ~_was_given(frame, added, guesses)
    was_asked = is_new & asked.is_in(_ASKED).fill_null(False) & ~pl.Series(is_correction)
    is_open = is_new | recorded.eq_missing("accepted")
    agrees = are_equal(labels, guesses, added, is_open & ~pl.Series(is_correction))

    # Guesses that are pasted over a block of rows land on the asked ones in it too.
    is_pasted = (is_new & ~was_asked & agrees).sum() >= _FEWEST_PASTED
    if is_pasted and agrees.filter(was_asked).all():
        was_asked = pl.repeat(False, len(frame), eager=True)

    origins = recorded.set((~recorded.is_in(_ASKED)).fill_null(False), "chosen")
    origins = origins.set(is_new, "chosen")
    origins = origins.set(
        agrees | (recorded.eq_missing("accepted") & guesses.is_null()), "accepted"
    )
    origins = asked.zip_with(was_asked, origins)
    return origins.set(labels.is_null(), None)


def _was_given(frame: pl.DataFrame, added: AddedColumns, guesses: pl.Series) -> pl.Series:
    """The rows that had their label before we showed any guess or asked any question.

    The column of sources says so. If it was deleted, the other columns still tell.
    """
    if "source" in added.by_kind:
        return added.keywords(frame, "source").eq_missing("given") & guesses.is_null()
    if not {"filled", "guess"} & added.by_kind.keys():  # a first round, with questions alone
        return pl.repeat(False, len(frame), eager=True)
    return guesses.is_null() & ~added.were_predicted(frame)
