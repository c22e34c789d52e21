"""Where results go, and making sure that writing them destroys nothing."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fewlabel.errors import InputError, Notice
from fewlabel.messages import Message
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.options import FileOptions, LearningOptions, PathLike
from fewlabel.sheets.typed_labels import count_lost_labels
from fewlabel.tables import (
    Source,
    check_fits,
    check_writable,
    in_written_format,
    is_table_name,
    split_name,
    written_outputs,
)
from fewlabel.tables.dataframe import DataFrameSource
from fewlabel.tables.files import Stamp, drafting, stamp_of, write_errors
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.tables.source import Frame


@dataclass(frozen=True)
class Destination:
    """A place that a copy of ``source`` may be written to, as long as it has this ``stamp``.

    The copy of a dataframe stays in memory, unless a file was named.
    """

    path: Path
    source: Source
    stamp: Stamp
    is_file: bool = True

    @property
    def notices(self) -> list[Notice]:
        return self.source.left_behind(self.path)

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Where to write. It takes the place only if nobody has saved either file meanwhile."""
        with write_errors(self.path), drafting(self.path) as draft:
            try:
                yield draft
            finally:  # a changed input is the cause of whatever else went wrong
                self.source.check_unchanged()
            written_outputs.remember(draft)
            if stamp_of(self.path) != self.stamp:
                raise InputError(Message("output_changed", path=self.path))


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
) -> Destination:
    """Where a copy of the table goes, once it is known that it can and may."""
    path = in_written_format(next_name(source.table_path, word))
    if options.out is not None:
        path = Path(options.out)
    elif isinstance(source, DataFrameSource):
        return Destination(path, source, [], is_file=False)
    for read in map(Path, (*source.files[:1], *inputs)):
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
    stamp = stamp_of(path)
    if any(size for _, size, *_ in stamp):
        _protect(path, source, labels, BlankRule(options.blank))
    return Destination(path, source, stamp)


def ranking_destination(source: Source, options: LearningOptions, label: str) -> Destination | None:
    """Where the table of ``compare`` goes, if one is wanted."""
    if options.out is None:
        return None
    if source.path.is_dir() and not is_table_name(Path(options.out)):
        raise InputError(Message("ranking_is_one_table"))
    return table_destination(
        Frame(source.path, pl.DataFrame(schema=["method"]), source.files),
        options,
        "",
        [label],
        options.other_inputs,
    )


def page_destination(beside: Path, options: FileOptions, source: Source) -> Path | None:
    """Where the report goes, if there is one."""
    if options.report is False or (options.report is True and isinstance(source, DataFrameSource)):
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
    if path.exists() and path.stat().st_size and b"fewlabel" not in path.read_bytes():
        raise InputError(Message("report_not_ours", path=path))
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
    ours = {path / file.relative_to(source.path) for file in source.parts}
    if path.is_dir() and any(file.is_file() and file not in ours for file in path.rglob("*")):
        raise InputError(Message("folder_not_ours", path=path))


def _protect(path: Path, source: Source, labels: Iterable[str], rule: BlankRule) -> None:
    """Refuse to replace anything but an output as we wrote it, whose labels the input has too."""
    try:
        n_lost = count_lost_labels(path, source, labels, rule)
    except InputError as error:
        raise InputError(Message("output_not_ours", path=path)) from error
    if n_lost:
        raise InputError(Message("output_has_labels", path=path, n=n_lost, file=source.path.name))
    if not written_outputs.is_as_written(path):
        raise InputError(Message("output_not_ours", path=path))
