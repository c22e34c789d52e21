"""Parquet files, read and written in batches. A copy keeps the schema and its metadata."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import polars as pl

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.tables.cells import cell_text
from fewlabel.tables.edits import Edits
from fewlabel.tables.source import Source


class ParquetFile(Source):
    """PyArrow reads it, and is imported only then."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self._opened() as file:
            self._name_columns(file.schema_arrow.names)

    def arrow_batches(self) -> Iterator[Any]:
        """The rows as they are stored. A file without any still gives its columns."""
        import pyarrow as pa

        with self._opened() as file:
            if not file.metadata.num_rows:
                yield file.schema_arrow.empty_table()
            for batch in file.iter_batches(self.batch_rows) if file.metadata.num_rows else ():
                batch.validate(full=True)
                yield pa.Table.from_batches([batch], file.schema_arrow)

    def _batches(self) -> Iterator[pl.DataFrame]:
        with self._errors():
            for batch in self.arrow_batches():
                yield pl.DataFrame(list(map(_from_arrow, self.headers, batch.columns)))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        import pyarrow.parquet as pq

        with self._errors(), self.path.open("rb") as stream:
            yield pq.ParquetFile(stream, pre_buffer=False)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except (Exception, pl.exceptions.PanicException) as error:  # damage shows in any layer
            raise InputError(Message("damaged_parquet", file=self.path.name)) from error


def _from_arrow(name: str, column: Any) -> pl.Series:
    import pyarrow as pa

    if isinstance(column.type, pa.BaseExtensionType):
        column = column.cast(column.type.storage_type)
    if pa.types.is_decimal256(column.type):
        column = column.cast(pa.string())
    return pl.Series(name, column)


def parquet_files(folder: Path) -> list[Path]:
    found = (file for pattern in ("*.parquet", "*.pq") for file in folder.rglob(pattern))
    shown = (f for f in found if not any(p[0] in "._" for p in f.relative_to(folder).parts))
    return sorted(file for file in shown if file.is_file())


class ParquetFolder(Source):
    """The Parquet files under a folder, in the order of their names, as one table."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.parts = parquet_files(path)
        if not self.parts:
            raise InputError(Message("no_parquet_files", path=path))
        self.files += self.parts
        self.headers = ParquetFile(self.parts[0]).headers
        for file in self.parts:
            if ParquetFile(file).headers.keys() != self.headers.keys():
                raise InputError(Message("parts_differ", file=file, first=self.parts[0]))

    def _batches(self) -> Iterator[pl.DataFrame]:
        for file in self.parts:
            yield from ParquetFile(file)._batches()


def write_parquet(
    stream: IO[bytes], batches: Iterable[pl.DataFrame], source: Source, edits: Edits
) -> None:
    import pyarrow.parquet as pq

    copied = source.headers.keys() - set(edits.replaced)
    originals = _StoredRows(source) if isinstance(source, ParquetFile) else None
    with ExitStack() as stack:
        writer = None
        for batch in batches:
            stored = originals.take(len(batch)) if originals else None
            table = _as_arrow(batch, stored, source, copied, edits)
            if writer is None:
                writer = stack.enter_context(
                    pq.ParquetWriter(stream, table.schema, compression="zstd")
                )
            writer.write_table(table.cast(writer.schema))


class _StoredRows:
    """A file's rows as they are stored, in portions of any size."""

    def __init__(self, source: ParquetFile) -> None:
        self._batches = source.arrow_batches()
        self._left = next(self._batches)

    def take(self, n_rows: int) -> Any:
        import pyarrow as pa

        while len(self._left) < n_rows:
            self._left = pa.concat_tables([self._left, next(self._batches)])
        taken, self._left = self._left.slice(0, n_rows), self._left.slice(n_rows)
        return taken


def _as_arrow(
    batch: pl.DataFrame, stored: Any, source: Source, copied: set[str], edits: Edits
) -> Any:
    import pyarrow as pa

    positions = {name: at for at, name in enumerate(source.headers) if name in copied}
    fields, columns = [], []
    for name, header in source.written_names(batch.columns).items():
        if stored is None or name not in positions:
            column = batch[name].to_arrow(compat_level=pl.CompatLevel.oldest())
            field = pa.field(cell_text(header), column.type)
        else:
            field, column = stored.field(positions[name]), stored.column(positions[name])
            if name == edits.label and edits.corrected:
                column = batch[name].to_arrow(compat_level=pl.CompatLevel.oldest())
                field = field.with_type(column.type)
        fields.append(field)
        columns.append(column)
    metadata = None if stored is None else _with_names_as_text(stored.schema)
    return pa.Table.from_arrays(columns, schema=pa.schema(fields, metadata))


def _with_names_as_text(schema: Any) -> dict[bytes, bytes] | None:
    """The metadata. pandas records there if all column names are numbers, which ours are not."""
    pandas = schema.pandas_metadata or {}
    kinds = [index.get("pandas_type") for index in pandas.get("column_indexes", [])]
    if kinds in ([], ["unicode"]):
        return schema.metadata  # type: ignore[no-any-return]
    return {**schema.metadata, b"pandas": json.dumps(pandas | {"column_indexes": []}).encode()}
