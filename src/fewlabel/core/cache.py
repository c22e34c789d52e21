"""The user's private cache folder."""

import os
import sqlite3
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.messages import Message


def open_cache(name: str, table: str) -> sqlite3.Connection:
    """The database ``name``, which has the table that ``table`` declares."""
    import platformdirs

    folder = Path(os.environ.get("FEWLABEL_CACHE") or platformdirs.user_cache_dir("fewlabel"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / name).touch(mode=0o600)
        store = sqlite3.connect(folder / name, timeout=60)
        store.execute("PRAGMA synchronous = OFF")
        store.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    except (OSError, sqlite3.Error) as error:
        raise InputError(Message("cache_unusable", folder=folder, cause=error)) from error
    return store
