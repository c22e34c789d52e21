import subprocess
import sys

import polars as pl
import pytest


@pytest.fixture
def filled(fill, table):
    return pl.read_csv(
        fill(table, "--save", "m.fewlabel", "--min-accuracy", "0.8", "--balanced")["output"]
    )


def test_it_repeats_fill_whatever_the_column_order(cli, filled, customers):
    customers.select("truth", "joined", "plan", "status", "share", SPEND="spend").write_csv(
        "new.csv"
    )
    result = cli("predict", "m.fewlabel", "new.csv")
    out = pl.read_csv(result["output"])
    assert (result["warnings"], out.columns[6:]) == ([], filled.columns[6:])
    assert out[:, 6:].drop("status_ask").equals(filled[:, 6:].drop("status_ask"))


@pytest.mark.usefixtures("filled")
def test_new_rows_that_differ_are_predicted_with_a_warning(cli, customers):
    customers.drop("status").with_columns(
        pl.col("spend") * 50, plan=pl.lit("weekly")
    ).write_parquet("new.parquet")
    result = cli("predict", "m.fewlabel", "new.parquet")
    assert result["filled"] == 240
    assert "'spend', 'plan'" in result["warnings"][0]["message"]


@pytest.mark.usefixtures("filled")
def test_a_missing_column_or_another_decimal_mark_is_named(cli, customers):
    customers.drop("plan").write_csv("lacking.csv")
    assert "'plan'" in cli("predict", "m.fewlabel", "lacking.csv", fails=True)
    customers.write_csv("commas.csv", separator=";", decimal_comma=True)
    assert "--decimal ','" in cli("predict", "m.fewlabel", "commas.csv", fails=True)
    assert cli("predict", "m.fewlabel", "commas.csv", "--decimal", ",")["warnings"] == []


@pytest.mark.usefixtures("filled")
def test_minus_one_labels_and_stray_words_are_not_passed_over(cli, customers):
    customers[:5].with_columns(status=-1, spend=pl.lit("abc")).write_csv("new.csv")
    assert "--blank=-1" in cli("predict", "m.fewlabel", "new.csv", fails=True)
    result = cli("predict", "m.fewlabel", "new.csv", "--blank=-1")
    assert (result["filled"], result["warnings"][0]["code"]) == (5, "stray_text")


def test_a_given_label_of_another_type_is_kept(cli, fill, customers):
    customers.drop("truth").with_columns(pl.col("status") == "stays").write_parquet("t.parquet")
    fill("t.parquet", "--save", "m.fewlabel")
    customers[:2].with_columns(status=pl.Series(["maybe", None])).write_csv("new.csv")
    assert (
        pl.read_csv(cli("predict", "m.fewlabel", "new.csv")["output"])["status_filled"][0]
        == "maybe"
    )


def test_predict_imports_no_scikit_learn(fill, table):
    fill(table, "--save", "m")
    pl.concat([pl.read_csv(table, infer_schema=False)] * 3).write_csv(table)
    words = ["-X", "importtime", "-m", "fewlabel", "predict", "m", table, "--out", "new.csv"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    assert "polars" in done.stderr
    assert "sklearn" not in done.stderr
