"""Opening files, noticing that they change, and writing them whole or not at all."""

import gzip
import io
import os
import secrets
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

from fewlabel.errors import InputError
from fewlabel.messages import Message

Stamp: TypeAlias = list[tuple[Path, int, int, int]]


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def split_name(path: Path) -> tuple[str, str]:
    """A file's name without its extension, and the extension.

    >>> split_name(Path("2026.sales.csv.gz"))
    ('2026.sales', '.csv.gz')
    """
    extension = "".join(path.suffixes[-2 if is_gzipped(path) else -1 :])
    return path.name.removesuffix(extension), extension


def files_under(path: Path) -> list[Path]:
    """The file itself, or a folder's files in the order of their names."""
    found = path.rglob("*") if path.is_dir() else [path]
    return sorted(file for file in found if file.is_file())


def shown_files(folder: Path) -> list[Path]:
    """A folder's files, less the hidden ones and those that programs leave there."""
    parts = ((file, file.relative_to(folder).parts) for file in files_under(folder))
    return [
        file for file, names in parts if not any(name.startswith((".", "__")) for name in names)
    ]


def stamp_of(path: Path) -> Stamp:
    """What changes whenever the file, or a file in the folder, is saved."""
    states = ((file, file.stat()) for file in files_under(path))
    return [(file, state.st_size, state.st_mtime_ns, state.st_ctime_ns) for file, state in states]


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a file, unzipped if its name ends in ``.gz``."""
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(Message("cannot_read", path=path, cause=error)) from error


@contextmanager
def reading_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """The text of a file, with its line ends as they are and no byte-order mark."""
    with reading(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
        except LookupError:
            raise InputError(Message("unknown_encoding", encoding=encoding)) from None
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError as error:
            raise InputError(
                Message("wrong_encoding", file=path.name, encoding=encoding)
            ) from error


def check_writable(path: Path) -> None:
    """Fail now if ``path`` could not be written later."""
    if path.exists() and not path.is_file():
        raise InputError(Message("output_not_a_file", path=path))
    with write_errors(path):
        if path.exists():
            path.open("r+b").close()  # fails while Excel holds the file
        with tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
            probe.write(b"0")


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Say what the system refused as one sentence about ``path``."""
    try:
        yield
    except PermissionError as error:
        raise InputError(Message("cannot_write_locked", path=path, cause=error)) from error
    except OSError as error:
        raise InputError(Message("cannot_write", path=path, cause=error)) from error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A name for a file or folder that becomes ``path`` in the end, or else leaves no trace."""
    draft, displaced = _beside(path), _beside(path)
    try:
        yield draft
        if path.exists():
            _restrict(draft, path)  # a private file stays private
        if path.is_dir():
            path.rename(displaced)
        draft.replace(path)
    finally:
        if displaced.exists() and not path.exists():
            displaced.rename(path)
        discard(draft)
        discard(displaced)


def discard(path: Path) -> None:
    """Remove a file or folder, if there is one, even while another process writes into it."""
    if path.is_dir():
        shutil.rmtree(path.rename(_beside(path)), ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def writing(path: Path, made_from: Sequence[Path] = ()) -> Iterator[IO[bytes]]:
    """A stream that becomes ``path``. Nobody may read it who may not read ``made_from``."""
    with drafting(path) as draft, create_like(draft, [*made_from, path]).open("wb") as stream:
        if is_gzipped(path):
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        else:
            yield stream


@contextmanager
def replacing(path: Path, made_from: Sequence[Path] = ()) -> Iterator[IO[bytes]]:
    """`writing`, with `write_errors`."""
    with write_errors(path), writing(path, made_from) as stream:
        yield stream


def create_like(path: Path, originals: Sequence[Path]) -> Path:
    """A new, empty file that is no more open than any of the ``originals`` that exist."""
    path.touch(exist_ok=False)
    for original in originals:
        if original.exists():
            _restrict(path, original)
    return path


def make_folder(path: Path, made_from: Path) -> None:
    """A new folder that is no more open than ``made_from``."""
    path.mkdir()
    _restrict(path, made_from)


def _beside(path: Path) -> Path:
    return path.with_name(f".fewlabel-{secrets.token_hex(4)}{split_name(path)[1]}")


def _restrict(path: Path, original: Path) -> None:
    """Take from the group and from others whatever ``original`` denies them."""
    ours, theirs = path.stat(), original.stat()
    allowed = theirs.st_mode | stat.S_IRWXU
    for_group, for_others = (allowed & stat.S_IRWXG) >> 3, allowed & stat.S_IRWXO
    if ours.st_gid != theirs.st_gid and for_group & ~for_others:
        try:
            os.chown(path, -1, theirs.st_gid)
        except OSError:  # our group is then just others
            allowed = stat.S_IRWXU | for_others << 3 | for_others
    mode = stat.S_IMODE(ours.st_mode)
    if denied := mode & ~allowed & (stat.S_IRWXG | stat.S_IRWXO):
        path.chmod(mode & ~denied)
