import csv
import datetime as dt
import gzip
import io
from decimal import Decimal

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fewlabel import InputError
from fewlabel.tables import Edits, ReadOptions, open_table, replacing, source, write_table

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
    [
        ("Temperature (°C)", "cp1252"),
        ("Café à Zürich", "cp1252"),
        ("这个菜很好吃", "gbk"),
        *(
            (text, "cp1252")
            for text in ("£12", "m³", "½ ¼", "Müller m³", "m³h", "España", "cœur très")
        ),
        *((text, "gbk") for text in ("男 女", "优 良 差", "好评 差评", "正常 异常")),
        ("정상 지연", "cp949"),
        ("Poznań Toruń", "cp1250"),
        ("Děčín Přerov", "cp1250"),
        ("вовремя опоздал", "cp1251"),
        ("przesyłka spóźniona", "cp1250"),
        ("とても良い商品です", "euc_jp"),
        ("plain", "utf-16-le"),
        ("西瓜", "utf-16-be"),
    ],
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
    [
        ["win cash now, call us", "see you at lunch"],
        ["a b; c", "d e f g", "h", "i j", "k | l"],
        ["red wine", "white wine", "rye bread"] * 9,
        ["very good food", "very slow service"] * 9,
    ],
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
        ("t.xls", b"", "workbook"),
        ("t.zip", b"", "format"),
        ("t.csv", b"a,b,label\n1,x,\n2,y,p\n3,late, wet,\n4,z,\n", "Row 4"),
        ("t.json", b"[{},\n3]", "Line 2"),
        ("t.parquet", b"PAR1", "Parquet"),
        ("t.jsonl", b"{}\n[1]\n", "Line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=words):
        open_table(tmp_path / name).read()


@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(28, "No space left")])
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.jsonl.gz"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(table, name, trouble):
    def batches():
        yield open_table(table).read()
        raise trouble

    table.with_name(name).write_text("old")
    with pytest.raises(type(trouble)):
        write_table(table.with_name(name), batches(), open_table(table))
    assert {path.name for path in table.parent.iterdir()} == {"t.csv", name}
    assert table.with_name(name).read_text() == "old"


def test_a_private_file_stays_private(table):
    table.chmod(0o600)
    before = table.stat().st_mode
    with replacing(table) as stream:
        stream.write(b"new")
    assert table.stat().st_mode == before


CLEAN = [("A1", "5", "fine"), ("A2", "6", None), ("A3", "7", "late"), ("A4", "8", None)]
SAVED = {
    "a tab after quotes": 'id,n,y\n"A1"\t,5,fine\n"A2"\t,6,\n"A3"\t,7,late\n"A4"\t,8,\n',
    "a space after quotes": 'id;n;y\n"A1" ;5;"fine" \n"A2" ;6;\n"A3" ;7;late\n"A4" ;8;\n',
    "row names": '"id" "n" "y"\n"1" A1 5 fine\n"2" A2 6 ""\n"3" A3 7 late\n"4" A4 8 ""\n',
    "a declared separator": "sep=^\nid^n^y\nA1^5^fine\nA2^6^\nA3^7^late\nA4^8^\n",
    "closing delimiters": "id,n,y\nA1,5,fine,\nA2,6,,\nA3,7,late,\nA4,8,,\n",
    "a group title": "id,size,,y\n,n,m,\nA1,5,0,fine\nA2,6,0,\nA3,7,0,late\nA4,8,0,\n",
}


@pytest.mark.parametrize("kind", SAVED)
def test_text_as_programs_export_it(tmp_path, kind):
    (tmp_path / "t.csv").write_text(SAVED[kind])
    for path in (tmp_path / "t.csv", copied(tmp_path / "t.csv", "out.csv")):
        frame = open_table(path).read().select(pl.col("id", "n", "y").str.strip_chars())
        assert frame.drop_nulls("id").rows() == CLEAN


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("n_before", [0, 100])
def test_stray_quotes_swallow_no_rows(tmp_path, delimiter, n_before):
    notes = ["plain"] * n_before + ['"so I said', "plain", 'a box of 12"', "plain"]
    lines = (f"1{delimiter}{note}{delimiter}2\n" for note in ["note", *notes])
    (tmp_path / "t.txt").write_text("".join(lines))
    assert open_table(tmp_path / "t.txt").read()["note"].to_list() == notes


@pytest.mark.parametrize("name", ["t.jsonl", "t.json"])
def test_json_keeps_its_text(tmp_path, name):
    record = '{"a":1.10, "b":1E3,"c":0.12345678901234567890, "d":"\\u00e9\\ud83d","old":1}'
    (tmp_path / name).write_text(record if name == "t.jsonl" else f"[\n  {record}\n]")
    table, out = open_table(tmp_path / name), tmp_path / f"o{name}"
    assert table.read()["d"][0] == "é\ufffd"
    write_table(out, [table.read().with_columns(new=2)], table)
    assert record[:-1] + ', "new": 2}' in out.read_text()
    write_table(out, [table.read().drop("old")], table, Edits(replaced=["old"]))
    assert (
        '{"a":1.10, "b":1E3, "c":0.12345678901234567890, "d":"\\u00e9\\ud83d"}' in out.read_text()
    )


def test_parquet_keeps_its_schema(tmp_path):
    fields = [
        pa.field("money", pa.decimal128(9, 2), nullable=False, metadata={"unit": "CNY"}),
        pa.field("huge", pa.decimal256(50, 3)),
        pa.field("kind", pa.dictionary(pa.int32(), pa.string())),
        pa.field("tags", pa.map_(pa.string(), pa.int8())),
    ]
    row = {"money": Decimal("1.50"), "huge": Decimal(10**40), "kind": "a", "tags": [("k", 1)]}
    schema = pa.schema(fields, {"owner": "sales"})
    pq.write_table(pa.Table.from_pylist([row], schema), tmp_path / "t.parquet")
    before = pq.read_table(tmp_path / "t.parquet")
    after = pq.read_table(copied(tmp_path / "t.parquet", "out.parquet", new=pl.lit(1)))
    assert after.drop_columns("new").equals(before, check_metadata=True)
