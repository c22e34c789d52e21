"""The groups that ``--by`` names: the values of a column, or the months of a date."""

import re

import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features.columns import DateColumn, level_keys, levels_of
from fewlabel.features.dates import day_first_evidence, parse_days
from fewlabel.features.frame import clean_text
from fewlabel.features.roles import ColumnDetector
from fewlabel.messages import Message

MOST_GROUPS = 500
_FEWEST_ROWS_PER_GROUP = 3  # on average; finer values are IDs or texts, which no report may hold


def group_names(cells: pl.Series, day_first: bool | None) -> pl.Series:
    """Each row's group, which is ``""`` for an empty cell.

    >>> group_names(pl.Series("at", ["2026-01-31", "2026-01-02", None]), None).to_list()
    ['2026-01', '2026-01', '']
    >>> group_names(pl.Series("at", ["North", "north ", "North"]), None).to_list()
    ['North', 'North', 'North']
    """
    (column,) = ColumnDetector(None, day_first, keeps_unique=True).detect(cells.to_frame(), {})
    names = _months(cells, day_first) if isinstance(column, DateColumn) else _levels(cells)
    most = min(MOST_GROUPS, max(len(names) // _FEWEST_ROWS_PER_GROUP, 2))
    if (n_groups := names.n_unique()) > most:
        raise InputError(Message("too_many_groups", column=cells.name, n=n_groups, most=most))
    return names


def group_masks(names: pl.Series) -> dict[str, Array]:
    """A mask of the rows of each group, in the order in which people would list them."""
    return {name: (names == name).to_numpy() for name in sorted(names.unique(), key=_natural_order)}


def _natural_order(name: str) -> tuple[bool, list[object]]:
    """So that -2 comes before 0.5, "room 9" before "room 10", and the empty group last."""
    if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", name):
        return False, ["", float(name)]
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return not name, [int(part) if at % 2 else part for at, part in enumerate(parts)]


def _months(cells: pl.Series, day_first: bool | None) -> pl.Series:
    if day_first is None and cells.dtype == pl.String:
        day_first = day_first_evidence(clean_text(cells).drop_nulls().unique())
        if day_first is None:
            raise InputError(Message("ambiguous_dates", column=cells.name))
    days = parse_days(cells, day_first is not False).fill_nan(None).floor()
    return days.cast(pl.Int32).cast(pl.Date).dt.strftime("%Y-%m").fill_null("")


def _levels(cells: pl.Series) -> pl.Series:
    """Spellings of one level go under the commonest."""
    levels = levels_of(cells)
    frame = pl.DataFrame({"level": levels, "key": level_keys(levels)})
    return frame.select(pl.col("level").mode().min().over("key")).to_series()
