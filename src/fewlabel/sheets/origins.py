"""Where each label in a file came from."""

import polars as pl

from fewlabel.core import Array
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.guesses import are_equal, earlier_guesses

_ASKED = ["uncertain", "random", "start"]
_FEWEST_PASTED = 10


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
    agrees = are_equal(labels, guesses, added, is_new & ~pl.Series(is_correction))

    # Guesses that are pasted over a block of rows land on the asked ones in it too.
    is_pasted = (is_new & ~was_asked & agrees).sum() >= _FEWEST_PASTED
    if is_pasted and agrees.filter(was_asked).all():
        was_asked = pl.repeat(False, len(frame), eager=True)

    origin = (
        pl.when(labels.is_null())
        .then(None)
        .when(was_asked)
        .then(asked)
        .when(is_new & agrees)
        .then(pl.lit("accepted"))
        .when(is_new)
        .then(pl.lit("chosen"))
        .when(recorded.is_null() | recorded.is_in([*_ASKED, "accepted"]))
        .then(recorded)
        .otherwise(pl.lit("chosen"))
    )
    return pl.select(origin).to_series()


def _was_given(frame: pl.DataFrame, added: AddedColumns, guesses: pl.Series) -> pl.Series:
    """The rows that had their label before we showed any guess or asked any question."""
    if "source" in added.by_kind:
        return added.keywords(frame, "source").eq_missing("given") & guesses.is_null()
    was_filled = added.keywords(frame, "filled").is_not_null()
    has_no_figure = (
        added.keywords(frame, "confidence").is_null() & added.keywords(frame, "low").is_null()
    )
    if "filled" not in added.by_kind and "guess" in added.by_kind:
        return guesses.is_null()
    return was_filled & has_no_figure & guesses.is_null()
