"""The origin of a label that is given on the page."""

import numpy as np

from fewlabel.core import Array

ASKED = ("start", "uncertain", "random")


def origins_after(
    origins: Array,
    labels: Array,
    guesses: Array,
    new_label: str | None,
    *,
    asked_as: str | None,
    in_bulk: bool,
) -> Array:
    """The words for ``COL_picked`` of some rows, once they have all been given ``new_label``.

    A row that was asked, or came labeled, stays so when its own label is edited. Any other label
    was the user's pick, and may echo our guess.
    """
    unasked = np.where(guesses == new_label, "accepted", "chosen").astype(object)
    was_known = np.not_equal(labels, np.array(None))
    if in_bulk:
        return np.where(labels == new_label, origins, unasked)
    if asked_as in ASKED and not was_known.any():
        return np.full(len(origins), asked_as, dtype=object)
    stays = np.isin(origins, np.array(ASKED, dtype=object)) | (was_known & (origins != "accepted"))
    return np.where(stays, origins, unasked)
