"""JSON Lines: one object a line."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.files import reading_text
from fewlabel.tables.source import Amendments, ReadOptions, Source, typed_column, written_names


class JsonLinesFile(Source):
    """A file of JSON objects, held in memory. An empty line is an empty row."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        with reading_text(path, options.encoding or "utf-8") as text:
            self.records = [self._parse(line, number) for number, line in enumerate(text, 1)]
        self._name_columns(list(dict.fromkeys(key for record in self.records for key in record)))

    def _parse(self, line: str, number: int) -> dict[str, object]:
        try:
            record = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(Message("bad_json_line", line=number, file=self.path.name))
        return record

    def _batches(self) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(
            [
                typed_column(name, [r.get(key) for r in self.records])
                for name, key in self.headers.items()
            ]
        )


def write_json_lines(
    stream: IO[bytes],
    batches: Iterable[pl.DataFrame],
    source: Source,
    copied: set[str],
    amended: Amendments,
) -> None:
    originals = enumerate(source.records) if isinstance(source, JsonLinesFile) else None
    for batch in batches:
        names = written_names(source, batch.columns)
        kept = {key for name, key in names.items() if name in copied}
        for values in batch.iter_rows():
            record = {
                key: None if isinstance(value, float) and not math.isfinite(value) else value
                for key, value in zip(names.values(), values, strict=True)
            }
            if originals is not None:  # the parsed objects keep nesting and mixed types
                row, original = next(originals)
                added = {
                    key: record[key]
                    for name, key in names.items()
                    if key not in kept or amended.cover(name, row)
                }
                record = {key: value for key, value in original.items() if key in kept} | added
            stream.write(json.dumps(record, ensure_ascii=False, default=str).encode() + b"\n")
