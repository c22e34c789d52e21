"""Where results go, and making sure that writing them destroys nothing."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from fewlabel.errors import InputError
from fewlabel.features.frame import as_key, as_text
from fewlabel.messages import Message
from fewlabel.sheets.added_columns import AddedColumns, filled_labels
from fewlabel.sheets.label_column import BlankRule, class_key
from fewlabel.sheets.options import FileOptions, PathLike
from fewlabel.sheets.sample import Sample, Scanner
from fewlabel.tables import (
    ReadOptions,
    Source,
    check_fits,
    check_writable,
    is_table_name,
    open_table,
    split_name,
)
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.tables.source import Frame, folded


def next_name(path: Path, word: str) -> Path:
    """The usual name of a result, beside its input.

    >>> [next_name(Path(name), "filled").name for name in ("a.csv.gz", "a.filled.xlsx")]
    ['a.filled.csv.gz', 'a.filled-2.xlsx']
    """
    path = path if path.name not in ("", "..") else path.resolve()
    stem, extension = split_name(path) if is_table_name(path) or path.is_file() else (path.name, "")
    if again := re.fullmatch(rf"(.*\.{word})(?:-(\d+))?", stem):
        return path.with_name(f"{again[1]}-{int(again[2] or 1) + 1}{extension}")
    return path.with_name(f"{stem}.{word}{extension}")


def table_destination(
    source: Source,
    options: FileOptions,
    word: str,
    labels: Iterable[str] = (),
    inputs: Iterable[PathLike] = (),
) -> Path:
    """Where a copy of the table goes, once it is known that it can and may."""
    path = next_name(source.path, word) if options.out is None else Path(options.out)
    for read in map(Path, (source.path, *inputs)):
        inside = (
            read.resolve() in path.resolve().parents or path.resolve() in read.resolve().parents
        )
        if (inside and source.path.is_dir()) or (
            path.exists() and read.exists() and path.samefile(read)
        ):
            raise InputError(Message("output_is_input", path=path, input=read))
    check_fits(path, source)
    if isinstance(source, ParquetFolder):
        _check_folder(path, source)
    else:
        check_writable(path)
    if path.is_dir() or (path.exists() and path.stat().st_size):
        _protect_labels(path, source, labels, BlankRule(options.blank))
    return path


def ranking_destination(source: Source, options: FileOptions, label: str) -> Path | None:
    """Where the table of ``compare`` goes, if one is wanted."""
    if options.out is None:
        return None
    if source.path.is_dir() and not is_table_name(Path(options.out)):
        raise InputError(Message("ranking_is_one_table"))
    return table_destination(
        Frame(source.path, pl.DataFrame(schema=["method"])), options, "", [label]
    )


def page_destination(beside: Path, options: FileOptions) -> Path | None:
    """Where the report goes, if there is one."""
    if options.report is False:
        return None
    stem = (
        split_name(beside)[0]
        if is_table_name(beside) or beside.suffix in (".html", ".data")
        else beside.name
    )
    path = beside.with_name(f"{stem}.html") if options.report is True else Path(options.report)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(Message("report_not_html", file=path.name))
    check_writable(path)
    return path


def check_model_path(save: PathLike | None, *others: Path | None) -> None:
    """Refuse to save a model over a table, or over another file of this run."""
    if save is None:
        return
    path = Path(save)
    is_taken = any(other and path.resolve() == other.resolve() for other in others)
    if is_taken or is_table_name(path):
        raise InputError(Message("bad_model_name", path=path))
    check_writable(path)


def _check_folder(path: Path, source: ParquetFolder) -> None:
    check_writable(path.with_name(".fewlabel-probe"))
    if path.exists() and not path.is_dir():
        raise InputError(Message("output_not_a_folder", path=path))
    ours = {path / file.relative_to(source.path) for file in source.files}
    if path.is_dir() and any(file.is_file() and file not in ours for file in path.rglob("*")):
        raise InputError(Message("folder_not_ours", path=path))


def _protect_labels(path: Path, source: Source, labels: Iterable[str], rule: BlankRule) -> None:
    """Refuse to replace a file in which somebody has typed labels that the input lacks."""
    if path.is_dir() and not any(path.iterdir()):
        return
    labels = list(labels)
    try:
        old = open_table(path, ReadOptions(), labels)
        columns = {folded(name): name for name in old.headers}
        marked = filled_labels(old.headers)
        wanted = dict.fromkeys(
            columns[folded(name)] for name in (*labels, *marked) if folded(name) in columns
        )
        n_lost = sum(_count_lost(old, source, name, rule) for name in wanted)
    except InputError as error:
        raise InputError(Message("output_unreadable", path=path)) from error
    if n_lost:
        raise InputError(Message("output_has_labels", path=path, n=n_lost, file=source.path.name))


def _count_lost(old: Source, new: Source, label: str, rule: BlankRule) -> int:
    theirs = Scanner(label, rule, most=0, seed=0, takes_corrections=True).scan(old)
    namesake = next((name for name in new.headers if folded(name) == folded(label)), None)
    if namesake is None or theirs.frame.is_empty():
        return len(theirs.frame) + len(theirs.edited)
    ours = Scanner(namesake, rule, most=0, seed=0, takes_corrections=True).scan(new)
    added = AddedColumns.find(theirs.frame, label)
    skipped = {
        label,
        *(n for found in AddedColumns.find_all(theirs.frame) for n in (found.label, *found.names)),
    }
    shared = [name for name in old.headers if name in new.headers and name not in skipped]
    kept, typed = _labels(ours, namesake, shared), _labels(theirs, label, shared)
    # A row is known by its cells or, if neither file was sorted, by its place.
    places, still_labeled = (
        {(place, cells) for place, cells, _ in kept},
        {cells for _, cells, _ in kept},
    )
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
    values = (class_key(text) for text in as_text(sample.frame[label]))
    return [
        (f"at {place}", f"with {key}", value)
        for place, key, value in zip(sample.positions, cells, values, strict=True)
    ]
