"""The list of classes that ``--classes`` names."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from fewlabel.errors import InputError
from fewlabel.features.frame import as_key, as_text
from fewlabel.labels.class_list import COLUMNS, ClassList, column_meant, read_class_list
from fewlabel.messages import Message
from fewlabel.sheets.class_names import class_key
from fewlabel.tables import open_table


def read_classes(classes: Path | ClassList | None) -> ClassList:
    """The list from a file, or as it was given. Every name is text, as in a label column."""
    if isinstance(classes, Path):
        classes = read_class_list(_read_file(classes))
    return tuple(replace(one, name=as_key(pl.Series([one.name]))[0]) for one in classes or ())


def spelled_as_labels(listed: ClassList, labeled: list[str], *, exact: bool) -> ClassList:
    """The list, with each class that has labels under the spelling that those have."""
    key = str if exact else class_key
    spellings = {key(name): name for name in labeled}
    return read_class_list(
        replace(one, name=spellings.setdefault(key(str(one.name)), str(one.name))) for one in listed
    )


def as_table(listed: ClassList) -> pl.DataFrame:
    """The list as a file holds it. The last semicolon keeps a comma from splitting one keyword."""
    rows = [
        (str(one.name), one.description, "".join(f"{word}; " for word in one.keywords).strip())
        for one in listed
    ]
    return pl.DataFrame(rows, schema=dict.fromkeys(COLUMNS, pl.String), orient="row")


def _read_file(path: Path) -> pl.DataFrame:
    source = open_table(path, expect=["class"])
    frame = source.read()
    header = next((name for name in frame.columns if column_meant(name) == "class"), None)
    if header is None:
        raise InputError(Message("no_class_column", file=path.name))
    names = as_text(frame[header]).str.strip_chars().replace("", None)
    if not names.count():
        raise InputError(Message("no_rows", file=path.name))
    return frame.with_columns(names)
