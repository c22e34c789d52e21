"""Tables that have no place of their own: those dropped on the page, and the demo.

They are kept in the user's data folder, with their answers beside them.
"""

import hashlib
import re
from pathlib import Path

import platformdirs

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.sheets.answer_file import answer_path
from fewlabel.tables import is_table_name, replacing, split_name
from fewlabel.tables.files import write_errors

_LONGEST_STEM = 60
_MOST_LISTED = 8


def keep(name: str, data: bytes) -> Path:
    """Where the table is now. The same one comes to the same place, and so finds its answers."""
    stem, extension = split_name(
        Path(re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).lstrip(".") or "_")
    )
    file = Path(stem[:_LONGEST_STEM] + extension)
    if not is_table_name(file):
        raise InputError(Message("unsupported_format", file=file.name))
    folder = _root() / hashlib.sha256(data).hexdigest()[:16]
    with write_errors(folder):
        _root().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    if not (folder / file).exists():
        with replacing(folder / file) as stream:
            stream.write(data)
    return folder / file


def unfinished() -> list[Path]:
    """The tables that have answers, from the latest."""
    tables = [file for file in _root().glob("*/*") if answer_path(file).is_file()]
    return sorted(tables, key=lambda file: -answer_path(file).stat().st_mtime)[:_MOST_LISTED]


def discard_if_unanswered(table: Path) -> None:
    """Our copy of somebody's data is kept only for the sake of its answers."""
    if table.parent.parent == _root() and not answer_path(table).exists():
        table.unlink(missing_ok=True)
        if not any(table.parent.iterdir()):
            table.parent.rmdir()


def _root() -> Path:
    return platformdirs.user_data_path("fewlabel") / "tables"
