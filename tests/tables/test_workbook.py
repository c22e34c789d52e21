"""A workbook comes back as it was, with our columns. openpyxl is the independent reader."""

import datetime as dt
import re
import struct
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from fewlabel import InputError, workflows
from fewlabel.tables import Edits, ReadOptions, open_table, write_table

SHEET = "xl/worksheets/sheet1.xml"
ADDED = [f"status_{kind}" for kind in ("filled", "source", "confidence", "ask", "picked", "guess")]
FIXTURES = Path(__file__).parent


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, change):
    changed = {name: change(name, data) for name, data in parts(path).items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in changed.items():
            if data is not None:
                archive.writestr(name, data)


def saved(path, *rows, **sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for title, others in sheets.items():
        sheet = book.create_sheet(title)
        for row in others:
            sheet.append(row)
    book.save(path)
    return path


def with_column(path, name="out.xlsx", **options):
    table = open_table(path, ReadOptions(**options))
    write_table(path.with_name(name), [table.read().with_columns(new=pl.lit("x"))], table)
    return path.with_name(name)


@pytest.fixture(params=["filter", "table"])
def rich(request, tmp_path, customers):
    """A title, a header in row 3, and most of what people put into a workbook."""
    frame, path = customers.drop("truth"), tmp_path / "t.xlsx"
    header = [*frame.columns, "double"]
    with xlsxwriter.Workbook(path) as book:
        sheet, blue = book.add_worksheet("Bob's"), book.add_format({"bg_color": "#9BC2E6"})
        sheet.merge_range("A1:C1", "Customers", book.add_format({"bold": True}))
        for row, cells in enumerate(frame.rows(), 3):
            sheet.write_row(row, 0, cells)
            sheet.write_formula(row, 6, f"=2*B{row + 1}", None, 2 * cells[1])
        if request.param == "table":
            columns = [{"header": name, "header_format": blue} for name in header]
            sheet.add_table("A3:G243", {"columns": columns})
        else:
            sheet.write_row("A3", header, blue)
            sheet.autofilter("A3:G243")
        sheet.set_column("B:B", 31)
        sheet.set_column("C:C", options={"hidden": True})
        sheet.set_column("H:XFD", options={"hidden": True})
        sheet.set_row(9, options={"hidden": True})
        sheet.write_comment("B5", "check")
        sheet.write_url("E1", "https://example.org")
        sheet.data_validation("D4:D243", {"validate": "list", "source": ["monthly", "yearly"]})
        sheet.conditional_format("B4:B243", {"type": "data_bar", "data_bar_2010": True})
        sheet.add_sparkline("F1", {"range": "B4:B20"})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": ["Bob's", 3, 1, 20, 1]})
        book.add_worksheet("Notes").insert_chart("A1", chart)
    return path


def test_only_the_parts_that_our_columns_need_change(fill, rich):
    before, after = parts(rich), parts(fill(rich)["output"])
    assert list(after) == list(before)
    changed = {name for name in before if before[name] != after[name]}
    assert changed - {"xl/workbook.xml", "xl/tables/table1.xml"} == {SHEET, "xl/styles.xml"}
    cells = re.compile(rb'<c r="[A-G]\d+"(?:[^>]*/>|.*?</c>)')
    assert cells.findall(after[SHEET]) == cells.findall(before[SHEET])
    for tag in (b"extLst", b"mergeCells", b"hyperlinks"):
        element = re.compile(b"<%b.*</%b>" % (tag, tag))
        theirs = element.findall(before[SHEET].rpartition(b"</dataValidations>")[2])
        assert all(found in after[SHEET] for found in theirs)


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_the_result_is_pleasant_to_label_in(fill, rich):
    sheet = openpyxl.load_workbook(fill(rich)["output"])["Bob's"]
    assert [cell.value for cell in sheet[3][7:]] == ADDED
    assert {cell.fill.fgColor.rgb for cell in sheet[3]} == {"FF9BC2E6"}
    assert sheet["J5"].number_format == "0.00%"
    if sheet.tables:
        table = sheet.tables["Table1"]
        assert (table.ref, table.autoFilter.ref) == ("A3:M243", "A3:M243")
        assert table.column_names == [cell.value for cell in sheet[3]]
    else:
        assert sheet.auto_filter.ref == "A3:M243"
    lists = {str(v.sqref): v for v in sheet.data_validations.dataValidation}
    assert lists.keys() == {"D4:D243", "F4:F243"}
    assert (lists["F4:F243"].formula1, lists["F4:F243"].showErrorMessage) == (
        '"leaves,stays"',
        False,
    )
    assert "$K4" in sheet.conditional_formatting["A4:M243"][0].formula[0]
    widths = sheet.column_dimensions
    assert [widths[letter].hidden for letter in "CHMN"] == [True, False, False, True]
    assert (int(widths["B"].width), sheet.row_dimensions[10].hidden) == (31, True)
    assert sheet["B5"].comment.text == "check"


def test_a_round_without_changes_gives_the_same_bytes(fill, rich):
    first = fill(rich)["output"]
    assert parts(fill(first)["output"]) == parts(first)


def test_what_the_user_added_to_a_filled_file_stays_where_it_is(fill, table):
    first = fill(table, "--out", "a.xlsx", "--probabilities")["output"]
    book = openpyxl.load_workbook(first)
    book.active["O1"], book.active["O2"] = "mine", "=G2"
    book.active["G3"] = "stays" if book.active["G3"].value == "leaves" else "leaves"
    book.active["G3"].font = openpyxl.styles.Font(italic=True)
    book.calculation.fullCalcOnLoad = False
    book.create_sheet("More")["A1"] = "kept"
    book.save(first)

    result = fill(first)
    after = openpyxl.load_workbook(result["output"])
    sheet = after.active
    assert [cell.value for cell in sheet[1][6:]] == [*ADDED, None, None, "mine"]
    assert (sheet["O2"].value, after["More"]["A1"].value, sheet["M3"].value) == (
        "=G2",
        "kept",
        None,
    )
    assert (sheet["F3"].value, sheet["G3"].font.i) == (book.active["G3"].value, True)
    assert len(sheet.data_validations.dataValidation) == len(sheet.conditional_formatting) == 1
    assert {warning["code"] for warning in result["warnings"]} == {
        "formulas",
        "corrections",
        "sheet",
    }
    assert after.calculation.fullCalcOnLoad


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_columns_that_a_round_lacks_are_emptied_and_a_table_keeps_their_names(fill, rich):
    wide = fill(rich, "--probabilities")["output"]
    sheet = openpyxl.load_workbook(fill(wide)["output"])["Bob's"]
    kept = ["status_p_leaves", "status_p_stays"] if sheet.tables else []
    assert [cell.value for cell in sheet[3][7:] if cell.value] == ADDED + kept
    assert [table.ref for table in sheet.tables.values()] in ([], ["A3:O243"])
    assert not any(cell.value for cell in sheet["N"][3:])


def test_a_lookup_table_beside_the_data_takes_in_nothing(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.add_table("A1:B6", {"data": [[1, 2]] * 5})
        sheet.add_table("C1:C2", {"data": [[3]], "columns": [{"header": "rate"}]})
    tables = openpyxl.load_workbook(with_column(path)).active.tables
    assert [table.ref for table in tables.values()] == ["A1:B6", "C1:C2"]


def test_a_correction_never_replaces_a_formula(fill, table):
    book = openpyxl.load_workbook(first := fill(table, "--out", "a.xlsx")["output"])
    book.active["F3"], book.active["G3"] = '=""', "other"
    book.save(first)
    assert "F3" in fill(first, fails=True)


def test_awkward_or_many_classes_are_listed_on_one_hidden_sheet(tmp_path):
    path = saved(tmp_path / "0.xlsx", ["a", "label"], [1, None])
    for round, classes in enumerate([[f"class {n}" for n in range(70)], ["=1+1", "a,b"]], 1):
        table = open_table(path)
        path = path.with_stem(str(round))
        write_table(path, [table.read()], table, Edits(label="label", choices=classes))
        book = openpyxl.load_workbook(path)
        assert [sheet.sheet_state for sheet in book] == ["visible", "hidden"]
        listed = [cell for cell in book["fewlabel classes"]["B"] if cell.value]
        assert [(cell.value, cell.data_type) for cell in listed] == [(c, "s") for c in classes]
        (validation,) = book.active.data_validations.dataValidation
        assert validation.formula1 == f"'fewlabel classes'!$B$1:$B${len(classes)}"


@pytest.mark.parametrize("command", ["start", "predict", "cluster", "evaluate"])
def test_every_command_gives_the_workbook_back(cli, fill, table, customers, command):
    frame = customers.drop("truth").with_columns(p_stays=pl.col("share"))
    saved(Path("w.xlsx"), frame.columns, *frame.rows(), Notes=[["=1+1"]])
    if command == "predict":
        fill(table, "--save", "m.fewlabel")
    words = {
        "start": ["fill", "w.xlsx", "--start", "--label", "new"],
        "predict": ["predict", "m.fewlabel", "w.xlsx"],
        "cluster": ["cluster", "w.xlsx", "--clusters", "2"],
        "evaluate": [
            "evaluate",
            "w.xlsx",
            "--label=status",
            "--probability=p_stays",
            "--calibrate",
        ],
    }
    book = openpyxl.load_workbook(cli(*words[command])["output"])
    assert (book["Notes"]["A1"].value, book.active.max_column > 7) == ("=1+1", True)


def _in_sheet(change):
    return lambda name, data: change(data) if name == SHEET else data


DIALECTS = {
    "no references": _in_sheet(lambda xml: re.sub(rb' r="\w+"', b"", xml)),
    "references last": _in_sheet(lambda xml: re.sub(rb'<c (r="\w+")( t="\w+")', rb"<c\2 \1", xml)),
    "a prefix": _in_sheet(
        lambda xml: re.sub(rb"<(/?)(\w)", rb"<\1x:\2", xml).replace(b"xmlns=", b"xmlns:x=")
    ),
    "indented": _in_sheet(lambda xml: re.sub(rb"(</?row|<c )", rb"\n  \1", xml)),
    "comments": _in_sheet(lambda xml: xml.replace(b"<row", b"<!-- <row> --><row")),
    "a wrong size": _in_sheet(lambda xml: re.sub(rb'ref="[^"]+"', b'ref="A1"', xml)),
    "styled empty cells": _in_sheet(
        lambda xml: xml.replace(b"</row>", b'<c s="0"/><c s="0"></c></row>')
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_xml_as_other_programs_write_it(tmp_path, dialect):
    path = saved(tmp_path / "t.xlsx", ["a", "b"], [1, "p"], [2, "q"])
    rewrite(path, DIALECTS[dialect])
    rows = openpyxl.load_workbook(with_column(path)).active.values
    assert [row[:3] for row in rows] == [("a", "b", "new"), (1, "p", "x"), (2, "q", "x")]


def test_a_strict_workbook_without_styles_stays_strict(tmp_path):
    def strict(name, xml):
        xml = re.sub(rb"schemas.openxmlformats.org/(\w+)/2006/(main|relationships[/\"])",
                     rb"purl.oclc.org/ooxml/\1/\2", xml)  # fmt: skip
        xml = xml.replace(
            b"purl.oclc.org/ooxml/package/", b"schemas.openxmlformats.org/package/2006/"
        )
        return None if "styles" in name else xml

    rewrite(path := saved(tmp_path / "t.xlsx", ["a"], [1]), strict)
    table, out = open_table(path), tmp_path / "out.xlsx"
    write_table(out, [table.read().with_columns(p=0.5)], table, Edits(percentages=["p"]))
    assert open_table(out).read().rows() == [(1, 0.5)]
    assert b"purl.oclc.org" in parts(out)["xl/styles1.xml"]


def test_macros_stay_and_never_go_into_a_plain_workbook(fill, tmp_path, customers):
    (tmp_path / "vbaProject.bin").write_bytes(b"macros")
    with xlsxwriter.Workbook(tmp_path / "t.xlsm") as book:
        book.add_vba_project(str(tmp_path / "vbaProject.bin"))
        customers.drop("truth").write_excel(book)
    assert parts(fill("t.xlsm")["output"])["xl/vbaProject.bin"] == b"macros"
    assert "macros" in fill("t.xlsm", "--out", "t.xlsx", fails=True)


def test_cells_are_read_as_a_person_sees_them(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["code", "day", "text", "late", "error"])
        sheet.write(1, 0, 42, book.add_format({"num_format": "00000"}))
        sheet.write(1, 1, 46_023, book.add_format({"num_format": 31}))
        sheet.write(1, 2, "a\rb _x000D_")
        sheet.write(1, 3, 3e6, book.add_format({"num_format": 14}))
        sheet.write_formula(1, 4, "=1/0", None, "#DIV/0!")
    expected = ("00042", dt.date(2026, 1, 1), "a\rb _x000D_", 3_000_000, "#DIV/0!")
    assert open_table(path).read().row(0) == expected
    assert open_table(with_column(path)).read().row(0)[:-1] == expected


def test_merged_cells_speak_for_each_of_their_rows(tmp_path):
    rows = ["id", "size", None, "label"], [None, "wide", "high"], [1, 2, 3, "a"], [4, 5, 6]
    book = openpyxl.load_workbook(path := saved(tmp_path / "t.xlsx", *rows))
    for cells in ("A1:A2", "B1:C1", "D1:D2", "D3:D4"):
        book.active.merge_cells(cells)
    book.save(path)
    for file in (path, with_column(path), with_column(path, "out.csv")):
        frame = open_table(file, None, ["label"]).read()
        assert frame.columns[:4] == ["id", "wide", "high", "label"]
        assert frame["label"].to_list() == ["a", "a"]


@pytest.mark.parametrize("expect", [["status"], ["not there yet"]])
@pytest.mark.parametrize("other", ["cover", "dictionary", "codebook", "hidden"])
def test_the_data_sheet_is_found(tmp_path, customers, other, expect):
    data = [customers.columns, *customers.rows()]
    first = {
        "cover": [["Customer survey"], [], ["status", "draft"], ["owner", "sales"]],
        "dictionary": [["column", "meaning"], *([name, "..."] for name in [*data[0], *expect])],
        "codebook": [["status", "meaning"], *([f"class {n}", "..."] for n in range(35))],
        "hidden": data + data[1:],
    }
    book = openpyxl.load_workbook(path := saved(tmp_path / "t.xlsx", *first[other], Data=data))
    book.worksheets[0].sheet_state = "hidden" if other == "hidden" else "visible"
    book.active = 1
    book.save(path)
    assert open_table(path, None, expect).sheet == "Data"
    assert open_table(path, ReadOptions(sheet="1"), expect).sheet == "Sheet"


@pytest.mark.parametrize("far", ["XFD1048576", "XFD3", "A1048576"])
def test_a_far_cell_costs_nothing_and_stays(tmp_path, far):
    book = openpyxl.load_workbook(path := saved(tmp_path / "t.xlsx", ["a", "b"], [1, 2], [3, 4]))
    book.active[far] = "far"
    book.save(path)
    tracemalloc.start()
    out = with_column(path)
    peak, _ = tracemalloc.get_traced_memory()[1], tracemalloc.stop()
    assert open_table(out).read().rows() == [(1, 2, "x"), (3, 4, "x")]
    assert (openpyxl.load_workbook(out).active[far].value, peak < 50e6) == ("far", True)


def test_notes_beside_a_table_are_not_overwritten_and_the_table_is_named(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.add_table("A1:B3", {"data": [[1, 2], [3, 4]]})
        sheet.write_formula("D2", "=SUM(A2:A3)", None, "")
    sheet = openpyxl.load_workbook(with_column(path)).active
    assert (sheet["D2"].value, sheet["E1"].value) == ("=SUM(A2:A3)", "new")
    assert sheet.tables["Table1"].ref == "A1:B3"
    assert [notice.code for notice in open_table(path).left_behind(path)] == ["table_not_extended"]


def _xlsb(path):
    """The same sheet as the other fixtures, record by record."""

    def record(kind, body=b""):
        code = bytes([kind]) if kind < 128 else bytes([kind % 128 + 128, kind // 128])
        return code + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 2, 0, 1))
    sheet += (
        record(390) + record(60, struct.pack("<4IH", 1, 1, 0, 0, 1)) + record(391) + record(145)
    )
    for row, cells in enumerate([("name", "secret"), ("a", 1), ("b", 2)]):
        sheet += record(0, struct.pack("<IIHHBI", row, 0, 300, (row == 2) << 12, 0, 0))
        for column, value in enumerate(cells):
            place = struct.pack("<II", column, 0)
            is_text = isinstance(value, str)
            sheet += record(
                5 + is_text, place + (text(value) if is_text else struct.pack("<d", value))
            )
    entry = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Data"))
    link = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        '<Relationship Id="rId1" Target="{}" Type="http://schemas.openxmlformats.org/'
        'officeDocument/2006/relationships/{}"/></Relationships>'
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", link.format("xl/workbook.bin", "officeDocument"))
        archive.writestr(
            "xl/_rels/workbook.bin.rels", link.format("worksheets/sheet1.bin", "worksheet")
        )
        archive.writestr(
            "xl/workbook.bin", record(143) + entry + record(144) + record(157) + record(132)
        )
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))


@pytest.mark.parametrize("extension", ["xls", "ods", "xlsb"])
def test_other_formats_become_xlsx_and_what_was_hidden_still_is(tmp_path, extension):
    path = tmp_path / f"hidden.{extension}"
    if extension == "xlsb":
        _xlsb(path)
    else:  # saved by LibreOffice
        path.write_bytes((FIXTURES / path.name).read_bytes())
    sheet = openpyxl.load_workbook(with_column(path))["Data"]
    assert list(sheet.values) == [("name", "secret", "new"), ("a", 1, "x"), ("b", 2, "x")]
    assert [sheet.row_dimensions[row].hidden for row in (1, 2, 3)] == [False, False, True]
    assert [sheet.column_dimensions[letter].hidden for letter in "ABC"] == [False, True, False]
    notices = open_table(path).left_behind(tmp_path / "out.csv")
    assert [notice.code for notice in notices] == ["values_only", "hidden"]
    assert workflows.start(path, ask=1).output == str(tmp_path / "hidden.filled.xlsx")
    with pytest.raises(InputError, match="picks no format"):
        workflows.start(path, out=tmp_path / f"out.{extension}")


def test_a_sheet_without_a_header_gets_one_in_a_new_workbook(tmp_path):
    out = with_column(saved(tmp_path / "t.xlsx", [5, "a"], [6, "b"]), header=False)
    assert list(openpyxl.load_workbook(out).active.values)[:2] == [("1", "2", "new"), (5, "a", "x")]
