"""Labeling in rounds, with the file as the only state."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fewlabel.tables import open_table, write_table


def read(path):
    return pl.read_csv(path, infer_schema=False)


def answer(path, customers):
    """Label the asked rows, and sort the file as a user might."""
    out = read(path)
    truth = out["id"].replace_strict(customers["id"], customers["truth"])
    asked = pl.col("status_ask").is_in(["uncertain", "random", "start"])
    out.with_columns(status=pl.when(asked).then(truth).otherwise("status")).sort(
        "status_ask", "spend"
    ).write_csv(path)
    return dict(out.filter(asked).select("id", "status_ask").rows())


def test_picks_are_remembered_through_rounds_and_sorting(fill, cli, customers):
    customers.drop("truth", "status").write_csv("t.csv")
    result, asked = cli("fill", "t.csv", "--start", "--label", "status", "--ask", "8"), {}
    assert read("t.filled.csv").columns[-2:] == ["status", "status_ask"]
    for _ in range(3):
        asked |= answer(result["output"], customers)
        result = fill(result["output"])
    assert result["output"] == "t.filled-4.csv"
    assert (
        dict(
            read(result["output"]).drop_nulls("status_picked").select("id", "status_picked").rows()
        )
        == asked
    )
    assert (result["labeled"], result["scored"], result["scored_at_random"]) == (48, 48, 5 + 5)
    assert list(result["columns"]) == ["id", "spend", "share", "plan", "joined"]


@pytest.mark.parametrize(
    "command",
    [["fill", "--label", "status"], ["fill", "--label", "plan"], ["cluster", "--clusters", "2"]],
)
def test_typed_labels_are_never_overwritten(fill, cli, table, customers, command):
    answer(fill(table)["output"], customers)
    typed = Path("t.filled.csv").read_bytes()
    assert "holds 20 labels that t.csv lacks" in cli(
        *command, table, "--out", "t.filled.csv", fails=True
    )
    assert Path("t.filled.csv").read_bytes() == typed


def test_a_label_corrected_in_the_output_is_protected_but_one_in_the_input_wins(fill, table):
    def correct(path):
        frame = read(path)
        frame[0, "status"] = "other"
        frame.write_csv(path)

    fill(table, "--out", "a.csv")
    fill(table, "--out", "b.csv")
    correct("a.csv")
    assert "holds 1 label" in fill(table, "--out", "a.csv", fails=True)
    correct(table)
    assert "other" in fill(table, "--out", "b.csv")["classes"]


@pytest.mark.parametrize("extension", ["xlsx", "jsonl", "parquet", "csv"])
def test_a_round_replaces_the_added_cells_in_every_format(fill, table, customers, extension):
    answer(fill(table)["output"], customers)
    expected = open_table(Path(fill("t.filled.csv")["output"])).read()
    answered = open_table(Path("t.filled.csv"))
    write_table(Path(f"answered.{extension}"), answered.batches(), answered)
    found = open_table(Path(fill(f"answered.{extension}")["output"])).read()
    columns = ["status_filled", "status_source", "status_ask", "status_picked"]
    assert found[columns].equals(expected[columns])


def test_a_class_that_looks_like_a_formula_stays_inert_and_one_class(fill, customers):
    customers.drop("truth").with_columns(y="=" + pl.col("status")).drop("status").write_parquet(
        "t.parquet"
    )
    out = read(fill("t.parquet", "--out", "a.csv", label="y")["output"])
    out[1, "y"] = "=stays"
    out.write_csv("a.csv")
    second = fill("a.csv", label="y")
    assert len(second["classes"]) == 2
    assert read(second["output"])["y_filled"].str.starts_with("'").all()


def test_start_refuses_a_column_with_labels(cli, table):
    assert "already has labels" in cli("fill", table, "--start", "--label", "status", fails=True)


@pytest.mark.parametrize("column", ["status_filled", "status_ask"])
def test_labels_typed_in_the_wrong_column_are_named_and_kept(fill, table, column):
    out = read(fill(table)["output"])
    out[0 if column == "status_filled" else 1, column] = "other"  # a given row, or a blank one
    out.write_csv("t.filled.csv")
    (warning,) = fill("t.filled.csv")["warnings"]
    assert column in warning["message"]
    assert "holds 1 label" in fill(table, fails=True)


@pytest.mark.parametrize(
    "edit",
    [
        lambda f: f.with_columns(pl.col("status_ask").replace("uncertain", "done")),
        lambda f: f.drop("status_filled"),
        lambda f: f.select(reversed(f.columns)),
        lambda f: f.rename({"status": "outcome"}),
        lambda f: f.with_columns(pl.col("status_confidence").cast(float).round(2)),
    ],
    ids=["typed over", "deleted", "moved", "renamed", "rounded"],
)
def test_ordinary_edits_lose_no_picks_and_add_no_features(fill, table, customers, edit):
    answer(fill(table)["output"], customers)
    edited = edit(read("t.filled.csv"))
    edited.write_csv("t.filled.csv")
    result = fill("t.filled.csv", label="status" if "status" in edited.columns else "outcome")
    assert (result["labeled"], result["scored_at_random"], len(result["columns"])) == (80, 65, 5)
    assert {warning["code"] for warning in result["warnings"]} <= {"accepted"}


def play(cli, X, truth, n_rounds):
    """`--start`, then answered rounds. It gives every round's result, and the last table."""
    pl.DataFrame(X, orient="row").write_csv("t.csv")
    results = [cli("fill", "t.csv", "--start", "--label", "y")]
    for _ in range(n_rounds):
        path = results[-1]["output"]
        asked = pl.col("y_ask").is_in(["uncertain", "random", "start"])
        answers = pl.when(asked).then(pl.Series(truth).cast(pl.String)).otherwise("y")
        read(path).with_columns(y=answers).write_csv(path)
        results.append(cli("fill", path, "--label", "y", "--no-report"))
    return results[1:], pl.read_csv(results[-1]["output"])


def test_six_rounds_from_nothing_learn_the_digits(cli, digits):
    codes = np.array([2, 3, 4, 6, 7, 8, 10, 12, 13, 14])[digits.truth]
    results, out = play(cli, digits.X, codes, 7)
    assert [result["labeled"] for result in results] == list(range(20, 141, 20))
    accuracy = (out["y_filled"] == codes).filter(out["y"].is_null()).mean()
    assert max(0.95, results[-1]["accuracy"]["low"]) < accuracy


def test_rounds_go_on_when_most_classes_have_one_label(cli):
    rng = np.random.default_rng(0)
    truth = rng.integers(40, size=500)
    X = 4 * rng.normal(size=(40, 8))[truth] + rng.normal(size=(500, 8))
    names = np.array([f"class {code}" for code in truth])
    _, out = play(cli, X, names, 4)
    assert (out["y_filled"] == names).mean() > 0.9


def test_rounds_learn_numbers(cli):
    X = np.random.default_rng(0).normal(size=(400, 3))
    truth = X[:, 0] ** 2 + X[:, 1]
    results, out = play(cli, X, truth, 4)
    assert {result["task"] for result in results} == {"regression"}
    assert np.sqrt(((out["y_filled"] - truth) ** 2).mean()) < 0.25 * truth.std()


def test_with_one_class_it_claims_nothing_and_asks_for_other_rows(cli, customers):
    stays = (pl.col("truth") == "stays") & pl.col("status").is_not_null()
    customers.with_columns(status=pl.when(stays).then("status")).drop("truth").write_csv("t.csv")
    result = cli("fill", "t.csv", "--label", "status")
    out = pl.read_csv("t.filled.csv")
    assert (result["classes"], result["accuracy"]) == (["stays"], None)
    assert "one_class" in [warning["code"] for warning in result["warnings"]]
    n = result["labeled"]
    assert out["status_confidence"].mean() == pytest.approx((n + 1) / (n + 2), abs=1e-4)
    assert (customers["truth"].filter(out["status_ask"] == "uncertain") == "leaves").mean() > 0.6
    assert "second class" in cli("fill", "t.csv", "--label", "status", "--save", "m", fails=True)


def test_a_file_that_the_first_release_filled_goes_on(fill):
    """It was written once, with 8 start rows, and a round of 6 uncertain and 2 random ones."""
    out = read(Path(__file__).parent / "first_release.filled.csv")
    out.write_csv("kept.csv")
    result = fill("kept.csv")
    assert (result["labeled"], result["scored_at_random"], result["warnings"]) == (16, 2, [])
    assert read(result["output"])["status_picked"].equals(out["status_picked"])
    row = out["status"].is_null().arg_max()
    out[row, "status_filled"] = "1,000" if out[row, "status_filled"] == "low" else "low"
    out.write_csv("edited.csv")
    result = fill("edited.csv")
    (warning,) = result["warnings"]
    assert f"(row {row + 2})" in warning["message"]
    assert read(result["output"])[row, "status"] == out[row, "status_filled"]
