"""JSON objects, one a line or all in an array. A copy keeps each one's text."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl

from fewlabel.errors import InputError
from fewlabel.features.frame import python_values
from fewlabel.messages import Message
from fewlabel.tables.cells import typed_column
from fewlabel.tables.edits import Edits
from fewlabel.tables.files import reading_text
from fewlabel.tables.source import ReadOptions, Source

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_PUNCTUATION = re.compile(r"[ \t\r\n]*([,:\]}])[ \t\r\n]*")
_LINE_BREAK = re.compile(r"[ \t]*[\r\n][ \t\r\n]*")


class JsonFile(Source):
    """A file of JSON objects, held in memory. An empty line is an empty row.

    Attributes
    ----------
    texts : each object as it was written
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        with reading_text(path, options.encoding or "utf-8") as text:
            lines = list(text)
        is_array = next((line.strip() for line in lines if line.strip()), "").startswith("[")
        found = list(self._in_array("".join(lines)) if is_array else self._on_lines(lines))
        self.texts = [text for text, _ in found]
        self._name_columns(list(dict.fromkeys(key for _, record in found for key in record)))
        self._frame = pl.DataFrame(
            [
                typed_column(name, [record.get(key) for _, record in found])
                for name, key in self.headers.items()
            ]
        )

    def _on_lines(self, lines: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        for number, line in enumerate(lines, 1):
            try:
                record = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict) and ".json" in self.path.suffixes:
                raise InputError(Message("bad_json_array", line=number, file=self.path.name))
            if not isinstance(record, dict):
                raise InputError(Message("bad_json_line", line=number, file=self.path.name))
            yield line.strip(), record

    def _in_array(self, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
        start = text.index("[")
        try:
            for start, end, record in _items(text, start):  # noqa: B020
                if not isinstance(record, dict):
                    raise ValueError("not an object")
                yield text[start:end], record
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", text.count("\n", 0, start) + 1)
            raise InputError(Message("bad_json_array", line=line, file=self.path.name)) from error

    def _batches(self) -> Iterator[pl.DataFrame]:
        yield self._frame


def _items(text: str, opening: int) -> Iterator[tuple[int, int, Any]]:
    """The start, end and value of each item in the bracket at ``opening``; keys are items too."""
    position = _SPACE.match(text, opening + 1).end()  # type: ignore[union-attr]
    while not text.startswith(("]", "}"), position):
        value, end = _DECODER.raw_decode(text, position)
        yield position, end, value
        if not (mark := _PUNCTUATION.match(text, end)):
            raise json.JSONDecodeError("no punctuation", text, end)
        position = mark.start(1) if mark[1] in "]}" else mark.end()
    if text[position + 1 :].strip():
        raise json.JSONDecodeError("more after the end", text, position)


def write_json(
    stream: IO[bytes], batches: Iterable[pl.DataFrame], source: Source, edits: Edits, as_array: bool
) -> None:
    texts = _objects(batches, source, edits)
    if as_array:
        stream.write(b"[")
        for number, text in enumerate(filter(None, texts)):
            stream.write((b",\n" if number else b"\n") + _encoded(text))
        stream.write(b"\n]\n")
    else:
        for text in texts:  # a line break in JSON is never inside a value
            stream.write(_encoded(_LINE_BREAK.sub(" ", text) if "\n" in text else text) + b"\n")


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # which is JSON's escape for half a character


def _objects(batches: Iterable[pl.DataFrame], source: Source, edits: Edits) -> Iterator[str]:
    originals = source.texts if isinstance(source, JsonFile) else None
    row = 0
    for batch in batches:
        keys = source.written_names(batch.columns)
        ours = [n for n in batch.columns if n not in source.headers or n in edits.replaced]
        gone = {source.headers[name] for name in edits.replaced}
        names = batch.columns if originals is None else ours
        columns = {keys[name]: _json_values(batch[name]) for name in names}
        for position in range(len(batch)):
            added = {key: values[position] for key, values in columns.items()}
            if originals is None:
                yield _dumped(added)
            elif not originals[row] or row in edits.non_data_rows:
                yield originals[row]
            elif edits.label is not None and row in edits.corrected:
                label = keys[edits.label]
                correction = {label: _json_values(batch[edits.label].slice(position, 1))[0]}
                yield _extended(originals[row], correction | added, gone | {label})
            else:
                yield _extended(originals[row], added, gone)
            row += 1


def _json_values(cells: pl.Series) -> list[Any]:
    values = python_values(cells)
    if cells.dtype.is_float():
        return [value if value is None or math.isfinite(value) else None for value in values]
    return values


def _dumped(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, default=str)


def _extended(text: str, added: dict[str, Any], gone: set[str]) -> str:
    """An object's text without the keys that are ``gone``, and with the ``added`` ones."""
    members = [text[1:-1].rstrip()]
    if gone:
        items = list(_items(text, 0))
        pairs = zip(items[::2], items[1::2], strict=True)
        members = [text[start:end] for (start, _, key), (_, end, _) in pairs if key not in gone]
    members.append(_dumped(added)[1:-1])
    return "{" + ", ".join(filter(None, members)) + "}"
