"""Any table that is written and read back is the same, and any bytes give a table or an error."""

import io
import json
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fewlabel import InputError
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.sample import Scanner
from fewlabel.tables import open_table, write_table
from fewlabel.tables.source import Frame

fuzz = settings(max_examples=30, derandomize=True, database=None, deadline=None)

PIECES = [*",;|\t\"' \n\r<>&\\{}[]:a1é中\0\x1b", "_x000D_", "sep=", "]]>", "<row ", "^x$", "\u2028"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=5).map("".join)
cells = st.none() | texts.map("t{}".format)  # which no spreadsheet would run, so it is not guarded
tables = st.integers(2, 4).flatmap(
    lambda width: st.lists(st.tuples(st.just("id"), *[cells] * (width - 1)), min_size=1, max_size=8)
)


def written(folder, name, frame):
    write_table(path := Path(folder, name), [frame], Frame(path, frame))
    return path


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"])
@fuzz
@given(tables)
def test_a_table_is_read_back_as_it_was_written_and_copied(extension, rows):
    # A tiny text file that is full of zeros is taken for UTF-16, and says so.
    assume(
        extension not in ("csv", "tsv")
        or "".join(filter(None, sum(rows, ()))).count("\0") < len(rows) / 2
    )
    schema = dict.fromkeys("abcd"[: len(rows[0])], pl.String)
    frame = pl.DataFrame(rows, schema, orient="row")
    with tempfile.TemporaryDirectory() as folder:
        table = open_table(written(folder, f"t.{extension}", frame), None, ["a"])
        assert table.read().rows() == rows
        copy = Path(folder, f"copy.{extension}")
        write_table(copy, [table.read().with_columns(new=table.read()["b"])], table)
        assert open_table(copy, None, ["a"]).read().rows() == [(*row, row[1]) for row in rows]


def opens_or_is_refused(name, data):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        (path := Path(folder, name)).write_bytes(data)
        table = open_table(path)
        Scanner(next(iter(table.headers)), BlankRule(), 10, 0).scan(table)
        batches = (batch.with_columns(new=pl.lit("x")) for batch in table.batches())
        write_table(path.with_stem("copy"), batches, table)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.just("\ud83d"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
json_arrays = st.lists(st.dictionaries(texts, json_values, max_size=3), max_size=4).map(json.dumps)
punctuation = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@pytest.mark.parametrize("extension", ["csv", "json"])
@settings(fuzz, max_examples=150)
@given(st.binary(max_size=80) | (punctuation | json_arrays).map(str.encode))
def test_any_text_file_gives_a_table_or_an_error(extension, data):
    opens_or_is_refused(f"t.{extension}", data)


def damaged(data, splices):
    for place, n_cut, piece in splices:
        start = place % len(data)
        data = data[:start] + piece + data[start + n_cut :]
    return data


MARKUP = [b"", b"<", b">", b'"', b"9999999", b"<row>", b"</row>", b"<c/>", b"ZZZZ", b"\xff", b"-"]
splices = st.lists(
    st.tuples(st.integers(0, 10**6), st.integers(0, 4), st.sampled_from(MARKUP)), max_size=3
)
SMALL = pl.DataFrame({"a": [1.5, 2.0], "b": ["x", None]})


@settings(fuzz, max_examples=150)
@given(
    splices, st.sampled_from(["sheet1.xml", "sheet1.xml", "styles.xml", "workbook.xml", "Types"])
)
def test_any_damage_to_a_workbook_gives_a_table_or_an_error(splices, part):
    stream = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(written(folder, "t.xlsx", SMALL)) as whole,
        zipfile.ZipFile(stream, "w") as archive,
    ):
        for name in whole.namelist():
            archive.writestr(name, damaged(whole.read(name), splices if part in name else []))
    opens_or_is_refused("t.xlsx", stream.getvalue())


@settings(fuzz, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.just(1), st.binary(min_size=1, max_size=1))))
def test_any_damage_to_parquet_gives_a_table_or_an_error(splices):
    SMALL.write_parquet(stream := io.BytesIO(), compression="uncompressed")
    opens_or_is_refused("t.parquet", damaged(stream.getvalue(), splices))


def test_a_file_of_white_space_is_refused(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"\n\t")
    with pytest.raises(InputError, match=r"empty|no rows"):
        Scanner(None, BlankRule(), None, 0).scan(open_table(tmp_path / "t.csv"))
