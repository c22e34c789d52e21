"""Which columns of a file are learned from."""

import re

import polars as pl

from fewlabel.errors import InputError
from fewlabel.features.columns import levels_of
from fewlabel.features.frame import as_key
from fewlabel.messages import Message
from fewlabel.preparation.prepared import Preparation, Prepared
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.options import ColumnOptions
from fewlabel.tables import Source


def features_of(
    frame: pl.DataFrame,
    source: Source,
    options: ColumnOptions,
    label: str | None,
    *not_features: str | None,
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The columns to learn from, which are never ones that we added, and their given roles."""
    roles = options.roles(source)
    ours = []
    for added in AddedColumns.find_all(frame):
        ours += [*added.names, *(name for name in _copies(frame, added) if name not in roles)]
    ours += [name for name in _cluster_columns(frame, source, label) if name not in roles]
    not_features = tuple(name for name in not_features if roles.get(name or "") != "sequence")
    X = frame[[name for name in frame.columns if name not in (label, *not_features, *ours)]]
    if not X.width:
        raise InputError(Message("no_features", file=source.path.name))
    return X, {name: role for name, role in roles.items() if name in X.columns}


def prepare_features(
    frame: pl.DataFrame,
    source: Source,
    options: ColumnOptions,
    label: str | None,
    *not_features: str | None,
) -> Prepared:
    """The label-free work on `features_of`, for the commands that fit no blend."""
    X, roles = features_of(frame, source, options, label, *not_features)
    preparation = Preparation(
        roles=roles,
        decimal=options.decimal,
        day_first=options.day_first,
        embed=options.embed,
        image_folder=source.image_folder,
        seed=options.seed,
        n_jobs=options.jobs,
    )
    return Prepared.of(X, preparation, progress=options.progress)


def _copies(frame: pl.DataFrame, added: AddedColumns) -> list[str]:
    """Columns that repeat our filled one, as a formula would. They hold every label."""
    if not {"filled", "guess"} <= added.by_kind.keys():
        return []
    filled, guesses = (as_key(frame[added.by_kind[kind]]) for kind in ("filled", "guess"))
    rows = ((filled == guesses) | (guesses == "")) & (filled != "")
    if not rows.any():
        return []
    later = frame.columns[frame.get_column_index(added.by_kind["filled"]) :]
    expected = filled.filter(rows)
    return [name for name in later if as_key(frame[name]).filter(rows).equals(expected)]


def _cluster_columns(frame: pl.DataFrame, source: Source, label: str | None) -> list[str]:
    """What ``cluster`` added. It was made from the labels, and would flatter any estimate."""
    classes = set(levels_of(frame[label])) - {""} if label and label in frame.columns else set()
    clusters = [name for name in frame.columns if re.fullmatch(r"cluster(_\d+)?", name)]
    if ".clustered" not in source.path.name:
        our_names = classes | {"new 1"}
        clusters = [name for name in clusters if our_names.intersection(levels_of(frame[name]))]
    return [*clusters, *(f"{name}_why" for name in clusters)]
