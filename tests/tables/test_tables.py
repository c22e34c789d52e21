import csv
import datetime as dt
import gzip
import io

import numpy as np
import openpyxl
import polars as pl
import pytest

from fewlabel import InputError
from fewlabel.tables import ReadOptions, open_table, replacing, source, write_table

CHINESE = "名稱,顏色,價格\n西瓜,青綠,12\n蘋果,紅色,8\n香蕉很甜,黃色,5\n葡萄不好吃,紫色,20\n"


def copied(path, name, **added):
    table = open_table(path)
    write_table(path.with_name(name), [table.read().with_columns(**added)], table)
    return path.with_name(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030", "big5"])
def test_chinese_in_any_encoding(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(CHINESE.encode(encoding))
    assert open_table(tmp_path / "t.csv").read().write_csv() == CHINESE
    out = copied(tmp_path / "t.csv", "out.csv").read_bytes()
    assert out == CHINESE.encode("utf-16" if encoding == "utf-16" else "utf-8-sig")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Temperature (°C)", "cp1252"), ("Café à Zürich", "cp1252"), ("这个菜很好吃", "gbk")],
)
def test_a_few_late_characters_decide_the_encoding(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(("a,b\n" + "1,2\n" * 80_000 + f"{text},3\n").encode(encoding))
    assert open_table(tmp_path / "t.csv").read()["a"][-1] == text


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_survives_any_batch_size(tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(source, "_BATCH_CELLS", int(rng.integers(3, 30)))
    awkward = [
        "007",
        "123456789012345678",
        " padded ",
        "two\nlines",
        'a "quote"',
        "a;b,c\td",
        "",
        "=1+1",
        "中文",
    ]
    cells = rng.choice(["x", "1.50", *awkward], (40, 3), p=[0.41, 0.41, *[0.02] * 9])
    rows, delimiter, text = [["a", "b", "c"], *cells.tolist()], ",;\t"[seed % 3], io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=["\n", "\r\n"][seed % 2]).writerows(rows)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text.getvalue().encode()))
    with copied(tmp_path / "t.csv.gz", "out.csv").open(encoding="utf-8-sig", newline="") as out:
        assert list(csv.reader(out, delimiter=delimiter)) == rows


def test_titles_empty_rows_and_repeated_headers_keep_their_place(tmp_path):
    text = "Sales report\n\na,a,b\n1,2,3\n,,\n4,5,6\n"
    (tmp_path / "t.csv").write_text(text)
    assert open_table(tmp_path / "t.csv").first_row == 4
    assert copied(tmp_path / "t.csv", "out.csv").read_text("utf-8-sig") == text


def test_a_nul_in_a_cell_is_kept(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1;x\0\n2;y\n")
    assert open_table(tmp_path / "t.csv").read()["b"].to_list() == ["x\0", "y"]


@pytest.mark.parametrize(
    "texts",
    [["win cash now, call us", "see you at lunch"], ["a b; c", "d e f g", "h", "i j", "k | l"]],
)
def test_one_column_of_text_is_one_column(tmp_path, texts):
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "t.csv")
    assert open_table(tmp_path / "t.csv").read().to_dict(as_series=False) == {"text": texts}


def test_odd_cells_become_text_that_keeps_their_value(tmp_path):
    pl.DataFrame({"a": [{"k": [1]}], "d": [dt.date(1892, 1, 2)]}).write_parquet(
        tmp_path / "t.parquet"
    )
    for name in ("out.csv", "out.xlsx"):
        assert open_table(copied(tmp_path / "t.parquet", name)).read().rows() == [
            ('{"k": [1]}', "1892-01-02")
        ]


def test_no_header_names_columns_by_position(tmp_path):
    (tmp_path / "t.data").write_text("1 2 ?\n4 05 6")
    table = open_table(tmp_path / "t.data", ReadOptions(header=False)).read()
    assert table.to_dict(as_series=False) == {"1": ["1", "4"], "2": ["2", "05"], "3": ["?", "6"]}


def test_empty_cells_between_spaces_can_be_read_again(tmp_path):
    (tmp_path / "t.data").write_text("a b\n1 2\n3 4\n")
    out = copied(tmp_path / "t.data", "out.data", gap=pl.lit(None, pl.String), last=pl.lit("x"))
    assert open_table(out).read().row(0) == ("1", "2", None, "x")


def test_workbook_cells_keep_their_types_and_losses_are_named(tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ("id", "when", "mixed"),
        ("007", dt.datetime(2024, 3, 1), 1.5),
        (None,) * 3,
        ("1" * 18, None, "n/a"),
    ]
    for row in rows:
        book.active.append(row)
    book.active["B4"] = "=1+1"
    book.active["A2"].comment = openpyxl.comments.Comment("check", "")
    book.create_sheet("Notes").append(["keep me"])
    book.save(tmp_path / "t.xlsx")
    assert {notice.code for notice in open_table(tmp_path / "t.xlsx").notices} == {
        "formulas",
        "other_sheets",
        "comments",
    }
    assert (
        list(openpyxl.load_workbook(copied(tmp_path / "t.xlsx", "out.xlsx")).active.values) == rows
    )
    assert open_table(tmp_path / "t.xlsx", ReadOptions(sheet="notes")).headers == {
        "keep me": "keep me"
    }


@pytest.mark.parametrize(
    "text", ["=1+1", "+cmd|x", "@SUM(A1)", "-2+3", "{=1}", "<r>x</r>", "mailto:a@example.org"]
)
def test_added_text_cannot_run(tmp_path, text):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    sheet = openpyxl.load_workbook(copied(tmp_path / "t.csv", "out.xlsx", new=pl.lit(text))).active
    assert (sheet["C2"].value, sheet["C2"].data_type, sheet["C2"].hyperlink) == (text, "s", None)
    cell = pl.read_csv(copied(tmp_path / "t.csv", "out.csv", new=pl.lit(text)))["new"][0]
    assert cell == "'" * (text[0] in "=+-@") + text


def test_json_lines_and_parquet_come_back_the_same(tmp_path):
    lines = '{"id": 123456789012345678901, "tags": [1, {"a": null}], "名": 1}\n{"名": "one"}\n'
    (tmp_path / "t.jsonl").write_text(lines, "utf-8")
    assert copied(tmp_path / "t.jsonl", "out.jsonl").read_text("utf-8") == lines
    frame = pl.DataFrame(
        {"n": pl.Series([1, None], dtype=pl.Int8), "d": [dt.date(2024, 1, 1)] * 2, "l": [[1], []]}
    )
    frame.write_parquet(tmp_path / "t.parquet")
    assert pl.read_parquet(copied(tmp_path / "t.parquet", "out.parquet")).equals(frame)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"a,b\n", "no rows"),
        ("t.csv", b"a,b\n" + b"1,2\n" * 70 + b"1,2,3\n", "Row 72"),
        ("t.csv", b'a,b\n1,2\n"open,2\n3,4\n', "Line 3"),
        ("t.csv", b"c," * 17_000 + b"\n" + b"1," * 17_000, "16,384"),
        ("t.csv", b'a,b\n1,"' + b"x" * 1_000_001 + b'"\n', "1,000,000"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-9], "Cannot read"),
        ("t.xlsx", b"a,b", "workbook"),
        ("t.xls", b"", "format"),
        ("t.parquet", b"PAR1", "Parquet"),
        ("t.jsonl", b"{}\n[1]\n", "Line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=words):
        open_table(tmp_path / name).read()


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)],
)
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.jsonl.gz"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(table, name, trouble, raised):
    def batches():
        yield open_table(table).read()
        raise trouble

    table.with_name(name).write_text("old")
    with pytest.raises(raised):
        write_table(table.with_name(name), batches(), open_table(table))
    assert {path.name for path in table.parent.iterdir()} == {"t.csv", name}
    assert table.with_name(name).read_text() == "old"


def test_a_private_file_stays_private(table):
    table.chmod(0o600)
    before = table.stat().st_mode
    with replacing(table) as stream:
        stream.write(b"new")
    assert table.stat().st_mode == before
