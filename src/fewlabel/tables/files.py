"""Opening files, and writing them whole or not at all."""

import gzip
import io
import re
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import chardet

from fewlabel.errors import InputError
from fewlabel.messages import Message

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs", "cp932", "cp1252")


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a file, unzipped if its name ends in ``.gz``."""
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(Message("cannot_read", path=path, cause=_cause(error))) from error


def detect_encoding(path: Path) -> str:
    """The encoding of a text file, judged by its distinct cells that are not plain ASCII.

    Shown a whole table, chardet drowns in digits and repeats: it takes a degree sign for Big5,
    and a column of 是 and 否 for Windows-1252.
    """
    cells: dict[bytes, None] = {}
    with reading(path) as stream:
        while len(cells) < 2_000 and (chunk := stream.read(1 << 16) + stream.readline(1 << 16)):
            if not chunk.isascii():
                cells |= dict.fromkeys(
                    c for c in re.split(rb"[,;\t\r\n]", chunk) if not c.isascii()
                )
    encoding = chardet.detect(b" ".join(cells), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(Message("not_text", file=path.name))
    return encoding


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
    try:
        if path.exists():
            path.open("r+b").close()  # fails while Excel holds the file
        with tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
            probe.write(b"0")
    except OSError as error:
        raise _cannot_write(path, error) from error


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream that becomes ``path`` once it is complete, and otherwise leaves no trace."""
    draft = path.with_name(f".fewlabel-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)  # a private file stays private
            if is_gzipped(path):
                with gzip.GzipFile("", "wb", 6, stream, mtime=0) as zipped:
                    yield cast(IO[bytes], zipped)
            else:
                yield stream
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path, names: Sequence[Path]) -> Iterator[Path]:
    """A folder whose files ``names`` become ``path`` together, once all are written."""
    try:
        with tempfile.TemporaryDirectory(
            prefix=".fewlabel-", dir=path.parent, ignore_cleanup_errors=True
        ) as scratch:
            draft, whole = Path(scratch, "draft").resolve(), Path(scratch, "whole")
            for name in names:
                for folder in (draft, whole):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch).chmod(
                draft.stat().st_mode
            )  # as open to a cluster's workers as any folder
            yield draft
            for name in names:  # and not what a killed worker left behind
                (draft / name).rename(whole / name)
            if path.exists():
                path.rename(Path(scratch, "old"))
            whole.rename(path)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def _cannot_write(path: Path, error: OSError) -> InputError:
    if isinstance(error, PermissionError):
        return InputError(Message("cannot_write_locked", path=path, cause=_cause(error)))
    return InputError(Message("cannot_write", path=path, cause=_cause(error)))
