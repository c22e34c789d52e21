"""Labels that were not asked for, and corrections in the column of guesses."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fewlabel.tables import open_table, write_table
from fewlabel.tables.source import Frame


def read(path):
    return open_table(Path(path)).read()


@pytest.fixture
def noisy(fill):
    """A filled table of 900 rows, about 75% right from 100 random labels, and its truth."""
    rng = np.random.default_rng(0)
    truth = pl.Series(rng.choice(["late", "fine"], 900, p=[0.4, 0.6]))
    X = rng.normal(size=(900, 4)) + 0.7 * (truth == "late").to_numpy()[:, None]
    table = pl.DataFrame(X.round(3), orient="row")
    table.with_columns(status=truth.set(pl.Series(np.arange(900) >= 100), None)).write_csv("t.csv")
    return read(fill("t.csv")["output"]), truth


def rerun(fill, frame, name="next.csv", *words, **options):
    source = Frame(Path(name), frame)
    write_table(Path(name), source.batches(), source)
    return fill(name, *words, **options)


def typed(frame, column, rows, values):
    return frame.with_columns(pl.when(rows).then(values).otherwise(column).alias(column))


def covers(result, truth):
    out = read(result["output"])
    accuracy = (out["status_filled"] == truth).filter(out["status"].is_null()).mean()
    return result["accuracy"]["low"] < accuracy < result["accuracy"]["high"]


def test_pasted_guesses_are_kept_but_back_nothing(fill, noisy):
    out, truth = noisy
    result = rerun(fill, typed(out, "status", pl.int_range(900) < 500, "status_filled"))
    assert (result["labeled"], result["scored"]) == (500, 100)
    assert read(result["output"])["status_picked"][100:500].unique().to_list() == ["accepted"]
    assert covers(result, truth)
    assert fill(result["output"])["accuracy"] == result["accuracy"]


@pytest.mark.parametrize("column", ["status", "status_filled"])
def test_corrections_are_learned_from_but_are_no_sample(fill, noisy, column):
    out, truth = noisy
    is_wrong = (out["status_filled"] != truth) & out["status_ask"].is_null()
    rows = is_wrong & (is_wrong.cum_sum() <= 50)
    result = rerun(fill, typed(out, column, rows, truth))
    corrected = read(result["output"]).filter(rows)
    assert (result["labeled"], result["scored"]) == (150, 100)
    assert corrected["status"].to_list() == truth.filter(rows).to_list()
    assert corrected["status_picked"].unique().to_list() == ["chosen"]
    assert corrected["status_guess"].equals(out.filter(rows)["status_guess"])
    assert covers(result, truth)


def test_answers_whose_questions_were_cleared_are_no_sample(fill, noisy):
    out, truth = noisy
    answered = typed(out, "status", pl.col("status_ask").is_not_null(), truth)
    result = rerun(fill, answered.with_columns(status_ask=pl.lit(None, pl.String)))
    assert (result["labeled"], result["scored"]) == (120, 100)


def test_start_rows_whose_marks_were_cleared_are_no_sample(cli, fill, customers):
    customers.drop("truth", "status").write_csv("t.csv")
    out = read(cli("fill", "t.csv", "--start", "--label", "status")["output"])
    answered = typed(out, "status", pl.col("status_ask").is_not_null(), customers["truth"])
    result = rerun(fill, answered.with_columns(status_ask=pl.lit(None, pl.String)))
    assert (result["labeled"], result["scored"], result["accuracy"]) == (20, 0, None)


def test_a_user_who_drew_at_random_can_say_so(fill, noisy):
    out, truth = noisy
    rows = pl.int_range(900).is_between(100, 149)
    out = typed(typed(out, "status", rows, truth), "status_picked", rows, pl.lit("random"))
    assert rerun(fill, out)["scored_at_random"] == 150


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl"])
@pytest.mark.parametrize("classes", [["leaves", "stays"], [0, 1]])
def test_a_correction_moves_into_the_label_column(fill, customers, extension, classes):
    labels = pl.col("status").replace_strict(["leaves", "stays"], classes, default=None)
    table = customers.drop("truth").with_columns(labels)
    out = read(rerun(fill, table, f"t.{extension}")["output"])
    other = next(name for name in out["status_filled"] if name != out[1, "status_filled"])
    out[1, "status_filled"], out[2, "status_filled"] = other, None
    out = out.with_columns(pl.col("status_confidence").cast(float).round(2))

    result = rerun(fill, out, f"edited.{extension}")
    (warning,) = result["warnings"]
    row_number = 2 if extension in ("parquet", "jsonl") else 3
    assert f"typed over 'status_filled' (row {row_number}) into 'status'" in warning["message"]
    out[1, "status"] = other
    assert read(result["output"])["status"].equals(out["status"])
    assert fill(f"edited.{extension}")["output"] == result["output"]
    assert "holds 1 label" in fill(f"t.{extension}", "--out", f"edited.{extension}", fails=True)


def test_a_rounded_number_is_no_correction_and_another_one_is(fill, customers):
    spend = customers["spend"].set(customers["status"].is_null(), None)
    out = read(
        rerun(fill, customers.drop("status").with_columns(status=spend).drop("spend"))["output"]
    )
    out = out.with_columns(pl.col("status_filled").cast(float).round(0))
    out[1, "status_filled"] = 12.5
    result = rerun(fill, out, "rounded.csv")
    assert (result["labeled"], read(result["output"])[1, "status"]) == (61, "12.5")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (pl.col("status_filled").replace("late", "delayed"), "a new name"),
        (pl.col("status_filled").reverse(), "too many to be corrections"),
    ],
)
def test_a_mass_change_stops(fill, noisy, change, words):
    assert words in rerun(fill, noisy[0].with_columns(change), fails=True)
    assert not Path("next.filled.csv").exists()


@pytest.mark.parametrize("also", [[], ["status_guess"]])
def test_a_class_renamed_in_the_labels_too_is_no_correction(fill, noisy, also):
    renamed = pl.col("status", "status_filled", *also).replace("late", "delayed")
    result = rerun(fill, noisy[0].with_columns(renamed))
    assert (result["classes"], result["labeled"], result["warnings"]) == (
        ["delayed", "fine"],
        100,
        [],
    )


@pytest.mark.parametrize("start", [[], ["--start"]])
def test_ask_random_asks_for_random_rows_only(cli, customers, start):
    customers.drop("truth", *(["status"] if start else [])).write_csv("t.csv")
    result = cli("fill", "t.csv", "--label", "status", "--ask-random", "--no-report", *start)
    assert (read(result["output"])["status_ask"] == "random").sum() == 20
    assert set(read(result["output"])["status_ask"]) <= {None, "random", "recheck"}


def test_the_outlook_tells_a_goal_within_reach_from_one_beyond(fill, noisy):
    def outlook(goal):
        return fill("t.csv", "--min-accuracy", goal, "--out", "o.csv")["outlook"]

    assert (outlook(0.55)["labels_needed"], outlook(0.95)["labels_needed"]) == (0, None)
    assert 0 < outlook(0.72)["labels_needed"] < 800
    assert 0.7 < outlook(0.72)["accuracy_with_100_more"] < 0.82  # the best possible is 77%
    summary = fill("t.csv", "--min-accuracy", 0.95, "--out", "o.csv", text=True)
    assert "rests on 100 labels" in summary
    assert "More labels are unlikely to bring all predictions to 95%" in summary


def test_a_withdrawn_label_does_not_come_back_as_a_correction(fill, noisy):
    out, truth = noisy
    is_asked = out["status_ask"].is_in(["uncertain", "random"]).fill_null(False)
    out = read(rerun(fill, typed(out, "status", is_asked, truth))["output"])
    assert (out["status"] != out["status_guess"]).any()
    result = rerun(fill, typed(out, "status", is_asked, None), "withdrawn.csv")
    assert (result["labeled"], result["warnings"]) == (100, [])


def test_a_pasted_guess_that_is_corrected_later_is_chosen(fill, noisy):
    out, truth = noisy
    rows = pl.int_range(900) < 300
    out = read(rerun(fill, typed(out, "status", rows, "status_filled"))["output"])
    picks = read(rerun(fill, typed(out, "status", rows, truth), "fixed.csv")["output"])[
        "status_picked"
    ]
    assert (picks == "chosen").fill_null(False).equals((out["status"] != truth).fill_null(False))


def test_a_whole_number_typed_over_a_fraction_is_a_correction(fill, customers):
    table = customers.with_columns(status=pl.when(pl.col("status").is_not_null()).then("share"))
    out = read(rerun(fill, table.drop("truth", "share"))["output"])
    out[1, "status_filled"] = str(round(float(out[1, "status_filled"])))
    assert rerun(fill, out, "typed.csv")["labeled"] == 61


def test_corrections_that_cannot_be_taken_are_named(cli, fill, noisy):
    out, _ = noisy
    out[500, "status_filled"] = "other"
    (warning,) = rerun(fill, out.drop("status_guess"), "next.csv", "--save", "m")["warnings"]
    assert "cannot be seen" in warning["message"]
    out.write_csv("typed.csv")
    assert [w["code"] for w in cli("predict", "m", "typed.csv")["warnings"]] == ["corrections_left"]


def test_the_guesses_are_known_wherever_they_are_moved(fill, noisy):
    out = noisy[0].drop("status_source").select("status_guess", pl.exclude("status_guess"))
    out[500, "status_filled"] = "other"
    result = rerun(fill, out)
    assert (len(result["columns"]), result["labeled"], result["scored"]) == (4, 101, 100)
