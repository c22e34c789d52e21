"""The labels in an earlier output that the input of this run lacks."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from fewlabel.features.frame import as_key
from fewlabel.sheets.added_columns import AddedColumns, filled_labels
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.class_names import class_key
from fewlabel.sheets.sample import Sample, Scanner
from fewlabel.tables import ReadOptions, Source, folded, open_table


def count_lost_labels(path: Path, source: Source, labels: Iterable[str], rule: BlankRule) -> int:
    """How many labels replacing ``path`` by a copy of ``source`` would destroy."""
    labels = list(labels)
    old = open_table(path, ReadOptions(), labels)
    columns = {folded(name): name for name in old.headers}
    wanted = (folded(name) for name in (*labels, *filled_labels(old.headers)))
    found = dict.fromkeys(columns[name] for name in wanted if name in columns)
    return sum(_count_lost(old, source, name, rule) for name in found)


def _count_lost(old: Source, new: Source, label: str, rule: BlankRule) -> int:
    theirs = Scanner(label, rule, most=0, seed=0, takes_corrections=True).scan(old).labeled()
    namesake = next((name for name in new.headers if folded(name) == folded(label)), None)
    if namesake is None or theirs.frame.is_empty():
        return len(theirs.frame) + len(theirs.edited)
    ours = Scanner(namesake, rule, most=0, seed=0, takes_corrections=True).scan(new).labeled()
    added = AddedColumns.find(theirs.frame, label)
    skipped = {
        label,
        *(n for found in AddedColumns.find_all(theirs.frame) for n in (found.label, *found.names)),
    }
    shared = [name for name in old.headers if name in new.headers and name not in skipped]
    kept, typed = _labels(ours, namesake, shared), _labels(theirs, label, shared)
    # A row is known by its cells or, if neither file was sorted, by its place.
    places = {(place, cells) for place, cells, _ in kept}
    still_labeled = {cells for _, cells, _ in kept}
    in_order = all((place, cells) in places for place, cells, _ in typed if cells in still_labeled)
    here = {(cells, value) for _, cells, value in kept}
    here |= {(place, value) for place, _, value in kept if in_order}
    given = added.keywords(theirs.frame, "source").eq_missing("given").to_numpy()
    disputed = np.isin(theirs.positions, theirs.disputed)
    held = np.array(
        [bool({(place, value), (cells, value)} & here) for place, cells, value in typed]
    )
    # A label that we only copied there gives way to its correction in the input.
    corrected = (
        given
        & np.array([cells in still_labeled for _, cells, _ in typed])
        & ("filled" in added.by_kind)
    )
    return int((disputed | ~(held | corrected)).sum()) + len(theirs.edited)


def _labels(sample: Sample, label: str, columns: list[str]) -> list[tuple[str, str, str]]:
    """Each labeled row's place, cells and label, in a form that outlasts a change of format."""
    texts = [as_key(sample.frame[name]) for name in columns]
    cells = pl.DataFrame(texts).hash_rows() if texts else sample.positions
    values = (class_key(text) for text in sample.rule.spellings(sample.frame[label]))
    return [
        (f"at {place}", f"with {key}", value)
        for place, key, value in zip(sample.positions, cells, values, strict=True)
    ]
