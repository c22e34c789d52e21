"""Totals, notes and headers take no part, and rows of data that resemble them do."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.sample import Scanner
from fewlabel.tables import open_table, source

HEADER = "shop,kind,price,days,label"
_rng = np.random.default_rng(0)
PRICES, DAYS = _rng.integers(10, 99, 60), _rng.integers(1, 9, 60)
ROWS = [
    f"shop {n},{'ab'[n % 2]},{price},{days},{'xy'[n % 2] if n % 3 == 0 else ''}"
    for n, (price, days) in enumerate(zip(PRICES, DAYS, strict=True))
]
SUMS = f"{PRICES.sum()},{DAYS.sum()}"


def non_data_rows(tmp_path, lines):
    (path := tmp_path / "t.csv").write_text("\n".join(lines) + "\n", "utf-8")
    sample = Scanner("label", BlankRule(), None, 0).scan(open_table(path, None, ["label"]))
    return [lines[1 + place] for place in sample.non_data_rows]


@pytest.mark.parametrize("batch_cells", [35, 10**6])
@pytest.mark.parametrize(
    ("place", "lines"),
    [
        (60, [f"Total,,{SUMS},"]),
        (60, [f",,{SUMS},"]),
        (60, ["Total,,,,"]),
        (60, ["====="]),
        (60, [f"All of our shops,n/a,{SUMS},20"]),
        (60, ["Grand total,-,1,1,", "Average,,50.2,4.5,"]),
        (60, [f"合 计,,{SUMS},", "", "注：数据来源于订单系统。", "制表人：张三,,审核人：李四,,"]),
        (60, ["", "Exported by the sales system"]),
        (60, ["Source: our books, less returns, 2026"]),
        (0, [f"总计,,{SUMS},"]),
        (30, ["North Total,,1500,140,"]),
        (30, ["Subtotal,North,1500,140,"]),
        (60, [f"Total,,{SUMS},", "VAT 20%,,7,1,", "SD,,20.1,2.2,", "Page 1 of 2"]),
        (0, [",,$000,1000 h,"]),
        (30, [HEADER]),
        (30, ["\ufeff" + HEADER.upper()]),
        (0, [",,EUR,d,"]),
        (0, ["店铺,种类,价格,天数,标签", ",,元,天,"]),
    ],
)
def test_a_row_that_is_not_data_is_found(tmp_path, monkeypatch, batch_cells, place, lines):
    monkeypatch.setattr(source, "_BATCH_CELLS", batch_cells)
    found = non_data_rows(tmp_path, [HEADER, *ROWS[:place], *lines, *ROWS[place:]])
    assert found == [line for line in lines if line]


@pytest.mark.parametrize(
    ("place", "line"),
    [
        (60, "Total,a,5000,3,"),  # an oil company
        (60, "shop 61,b,99999,3,"),
        (60, "shop 61,,,,"),
        (60, "shop 61,a,NA,NA,"),
        (30, "shop 61,Average,50,3,"),
        (30, "Max,,50,3,"),
        (30, "Colgate Total,,50,3,"),
        (0, "Ann,,unknown,unknown,"),
        (0, "shop 61,a,unknown,unknown,x"),
    ],
)
def test_an_odd_row_of_data_is_data(tmp_path, place, line):
    assert non_data_rows(tmp_path, [HEADER, *ROWS[:place], line, *ROWS[place:]]) == []


def test_short_reviews_are_data(tmp_path):
    reviews = [f"review number {'abc'[n % 3]},{n % 5 + 1}," for n in range(40)]
    odd = ["Average,3,", "total waste,1,", "* great *,5,", "Note: no stars,,"]
    assert non_data_rows(tmp_path, ["text,stars,label", *odd[:2], *reviews, *odd[::-1]]) == []


def test_new_rows_pasted_below_the_labeled_ones_are_data(tmp_path):
    labeled = [f"text {n},{['class', 'other'][n > 0]}" for n in range(60)]
    new = ["", "a new text,", "#hashtag,", "long " * 30 + ","]
    assert non_data_rows(tmp_path, ["text,label", *labeled, *new]) == []


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "parquet"])
def test_they_keep_their_place_and_change_no_prediction(fill, customers, extension):
    frame = customers.drop("truth", "status")
    frame = frame.with_columns(frame["spend"].set(customers["status"].is_null(), None))
    text = frame.write_csv()
    Path("clean.csv").write_text(text)
    Path("t.csv").write_text(f"{text}Total,{frame['spend'].sum()},,,\n\nNote: in euros\n")
    clean = fill("clean.csv", label="spend")
    first = fill("t.csv", "--out", f"a.{extension}", label="spend")
    second = fill(first["output"], label="spend")
    assert first["rmse"] == second["rmse"] == clean["rmse"]
    out = open_table(Path(second["output"])).read().tail(3)
    assert out["id"].to_list() == ["Total", None, "Note: in euros"]
    assert out.select(pl.col("^spend_.*$").count()).sum_horizontal().item() == 0
