"""Hashes of the tables that we wrote, by which we know one that nobody has changed since."""

import hashlib
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from fewlabel.core.cache import open_cache
from fewlabel.errors import InputError
from fewlabel.tables.files import files_under

_FILE, _TABLE = "outputs.sqlite", "outputs (digest BLOB PRIMARY KEY)"


def remember(path: Path) -> None:
    """Without a usable cache the table is only not known again, and so is never replaced."""
    with suppress(InputError, sqlite3.Error), closing(open_cache(_FILE, _TABLE)) as store, store:
        digests = [(_digest(file),) for file in files_under(path)]
        store.executemany("INSERT OR IGNORE INTO outputs VALUES (?)", digests)


def is_as_written(path: Path) -> bool:
    """Whether the file, or every file of the folder, is one that we wrote."""
    find = "SELECT 1 FROM outputs WHERE digest = ?"
    with closing(open_cache(_FILE, _TABLE)) as store:
        return all(store.execute(find, (_digest(file),)).fetchone() for file in files_under(path))


def _digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
