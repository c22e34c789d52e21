"""Nothing is lost, misplaced or exposed, whatever happens around a run."""

import datetime as dt
import json
import os
import signal
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from fewlabel import AutoClassifier, InputError, workflows
from fewlabel.preparation import views
from fewlabel.tables import open_table

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and signals")


def at_stage(stage, action):
    return lambda name, share: action() if name == stage else None


@pytest.mark.parametrize("stage", ["Relating the rows", "Writing the rows"])
def test_an_input_that_changes_during_the_run_stops_it(table, customers, stage):
    sort = at_stage(stage, lambda: customers.drop("truth").reverse().write_csv(table))
    with pytest.raises(InputError, match=r"t\.csv was saved during the run"):
        workflows.fill(table, "status", progress=sort)
    assert list(table.parent.iterdir()) == [table]


def test_an_output_that_is_saved_during_the_run_stays(table):
    out = table.with_name("t.filled.csv")
    save = at_stage("Writing the rows", lambda: out.write_text("my labels"))
    with pytest.raises(InputError, match=r"filled\.csv was saved during the run"):
        workflows.fill(table, "status", progress=save)
    assert (out.read_text(), len(list(table.parent.iterdir()))) == ("my labels", 2)


def _colored(path):
    book = openpyxl.load_workbook(path)
    book.active["B2"].font = openpyxl.styles.Font(color="FF0000")
    book.save(path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("o.csv", lambda path: path.write_bytes(path.read_bytes().replace(b"yearly", b"2y", 1))),
        ("o.parquet", lambda path: pl.read_parquet(path).with_columns(mine=1).write_parquet(path)),
        ("o.csv", lambda path: path.write_text("other,table\n1,2\n")),
        ("o.xlsx", _colored),
    ],
)
def test_an_output_is_replaced_only_while_it_is_as_written(fill, table, name, change):
    fill(table, "--out", name)
    fill(table, "--out", name, "--seed", "1")
    change(Path(name))
    before = Path(name).read_bytes()
    assert "not replaced" in fill(table, "--out", name, fails=True)
    assert Path(name).read_bytes() == before


@posix
@pytest.mark.parametrize(("mode", "expected"), [(0o600, 0o600), (0o440, 0o640)])
def test_results_are_as_private_as_the_input(cli, table, mode, expected):
    table.chmod(mode)
    umask = os.umask(0o022)
    try:
        cli("fill", table, "--label", "status", "--save", "m.fewlabel")
        cli("compare", table, "--label", "status", "--method", "logistic", "--out", "r.xlsx")
    finally:
        os.umask(umask)
    results = set(Path().iterdir()) - {Path(table.name)}
    assert [stat.S_IMODE(path.stat().st_mode) for path in results] == [expected] * 5


@posix
def test_a_private_folder_gives_a_private_folder(fill, customers):
    Path("parts").mkdir(0o700)
    customers.drop("truth").write_parquet("parts/0.parquet")
    assert stat.S_IMODE(Path(fill("parts")["output"]).stat().st_mode) == 0o700


def test_a_saved_model_holds_nothing_that_only_one_row_has(fill):
    notes = [f"parcel was {'late' if n % 2 else 'fine'} on day {n}" for n in range(60)]
    notes[7] += " ring Zebediah on 13800138000"
    owners = ["Quincy", *(["north", "south"] * 30)[1:]]
    labels = [["fine", "late"][n % 2] if n < 20 else None for n in range(60)]
    pl.DataFrame({"note": notes, "owner": owners, "status": labels}).write_csv("t.csv")
    assert "two rows or more" in fill("t.csv", "--save", "m.fewlabel", text=True)
    stored = zipfile.ZipFile("m.fewlabel").read("model.json").decode().lower()
    found = [word for word in ("parcel", "north", "zebed", "138001", "quincy") if word in stored]
    assert found == ["parcel", "north"]


@posix
def test_a_closed_terminal_leaves_no_temporary_file(table):
    program = (
        "import os, signal, sys; from fewlabel.cli import main; from fewlabel.sheets.filler import "
        "Filler; Filler.__call__ = lambda *_: os.kill(os.getpid(), signal.SIGHUP); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "fill", table, "--label", "status"],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    assert (done.returncode, list(table.parent.iterdir())) == (130, [table])


@pytest.mark.parametrize("extension", ["xlsx", "parquet"])
def test_no_temporary_folder_is_needed(fill, table, monkeypatch, extension):
    monkeypatch.setattr("tempfile.tempdir", str(table.with_name("full")))
    assert fill(fill(table, "--out", f"o.{extension}")["output"])["filled"] == 180


def test_a_filled_file_keeps_its_task(fill, customers):
    score = (10 * customers["spend"].log()).round().cast(int)
    frame = customers.with_columns(status=score.set(customers["status"].is_null(), None))
    frame.drop("truth").write_csv("t.csv")
    assert fill("t.csv")["task"] == "regression"
    assert fill(fill("t.csv", "--task", "classification")["output"])["task"] == "classification"
    frame.drop("truth").with_columns(pl.col("status") % 2).write_csv("t.csv")
    assert (
        fill(fill("t.csv", "--task", "regression", "--out=n.csv")["output"])["task"] == "regression"
    )


@pytest.mark.parametrize("out", ["csv", "xlsx", "jsonl", "parquet"])
def test_odd_names_and_values_work(cli, customers, out):
    far = pl.Series([dt.date(9999, 12, 31)] * 240).dt.offset_by("1d")
    frame = customers.drop("truth").with_columns(
        customers["spend"].clone().scatter([0, 1], [1e300, -1e300]),
        joined=customers["joined"].str.to_date().zip_with(customers["share"] > 0.1, far),
        nested=far.reshape((-1, 1)).arr.to_list(),
    )
    frame.columns = ["*", "^x$", "share", "plan", "joined", "^y$", "nested"]
    frame.write_parquet("t.parquet")
    result = cli("fill", "t.parquet", "--label", "^y$", "--number", "^x$", "--out", f"o.{out}")
    table = open_table(Path(result["output"]))
    assert list(table.headers.values())[:7] == frame.columns
    assert np.isfinite(table.read()[result["added"][2]].drop_nulls().cast(float).to_numpy()).all()
    assert cli("fill", result["output"], "--label", "^y$", "--no-report")["labeled"] == 60


def test_odd_names_and_half_characters_work_in_python(customers):
    notes = pd.Series(["half \ud83d", "whole"] * 120, dtype=object)
    X = pd.DataFrame({"^x$": customers["spend"].to_numpy(), "note": notes})
    model = AutoClassifier().fit(X, customers["status"].to_list())
    assert (model.predict(X) == customers["truth"].to_numpy()).mean() > 0.75


def test_a_half_character_in_a_label_is_shown_and_kept(cli, customers):
    rows = customers.drop("truth").to_dicts()
    text = "".join(json.dumps(row).replace("leaves", "le\\ud83d") + "\n" for row in rows)
    Path("t.jsonl").write_text(text.replace("plan", "pl\\udc00"))
    assert cli("fill", "t.jsonl", "--label", "status")["classes"] == ["le\ufffd", "stays"]
    assert Path("t.filled.jsonl").read_text("utf-8").count("\\ud83d") == text.count("\\ud83d")


def test_a_label_too_large_to_square_is_named(fill, customers):
    spend = customers["spend"].set(customers["status"].is_null(), None).scatter(0, 1e300)
    customers.drop("truth").with_columns(spend).write_csv("t.csv")
    assert "1e+300" in fill("t.csv", label="spend", fails=True)


@pytest.mark.parametrize("method", [None, "logistic"])
def test_many_categories_held_compactly_give_the_same_result(fill, table, monkeypatch, method):
    def confidences(out):
        flags = ["--method", method] if method else []
        return pl.read_csv(fill(table, "--out", out, *flags)["output"])["status_confidence"]

    dense = confidences("a.csv")
    monkeypatch.setattr(views, "_MOST_DENSE_INDICATORS", 0)
    np.testing.assert_allclose(confidences("b.csv"), dense, atol=0.02)


def test_a_page_of_the_users_is_not_replaced_by_the_report(cli, table):
    Path("t.filled.html").write_text("<p>mine")
    assert "--report" in cli("fill", table, "--label", "status", fails=True)


def test_a_copy_of_our_guesses_is_not_learned_from(fill, table):
    first = fill(table)
    pl.read_csv(first["output"], infer_schema=False).with_columns(mine="status_filled").write_csv(
        "m.csv"
    )
    assert fill("m.csv")["accuracy"] == first["accuracy"]


def test_pandas_opens_a_table_whose_columns_were_numbered(fill, customers):
    pd.DataFrame(customers.select("spend", "status").rows()).to_parquet("t.parquet")
    assert pd.read_parquet(fill("t.parquet", label="1")["output"])["1_filled"].count() == 240
