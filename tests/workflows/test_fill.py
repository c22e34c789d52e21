import gzip
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

from fewlabel.tables import open_table, source


def read(path):
    return open_table(Path(path)).read()


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def test_the_contract(cli, table, customers):
    before = table.read_bytes()
    result = cli("fill", table, "--label", "status", "--probabilities")
    out = pl.read_csv("t.filled.csv", schema_overrides={"id": pl.String})
    given, predicted = (out.filter(status_source=source) for source in ("given", "predicted"))

    assert table.read_bytes() == before
    assert out[:, :6].equals(customers.drop("truth"))
    assert (result["task"], result["rows"], result["labeled"], result["classes"]) == (
        "classification",
        240,
        60,
        ["leaves", "stays"],
    )
    assert result["columns"] == {
        "id": "ignored",
        "spend": "number",
        "share": "number",
        "plan": "category",
        "joined": "date",
    }
    assert result["warnings"] == []
    assert (given["status_filled"] == given["status"]).all()
    assert given["status_confidence"].count() == predicted["status"].count() == 0
    best = predicted.select(pl.max_horizontal("status_p_leaves", "status_p_stays")).to_series()
    np.testing.assert_allclose(predicted["status_confidence"], best, atol=1e-4)
    accuracy = (out["status_filled"] == customers["truth"]).filter(out["status"].is_null()).mean()
    assert max(0.8, result["accuracy"]["low"]) < accuracy < result["accuracy"]["high"]
    assert dict(predicted["status_ask"].drop_nulls().value_counts().rows()) == {
        "uncertain": 15,
        "random": 5,
    }
    assert Path("t.filled.html").exists()


def _text(frame, name="v.csv", encoding="utf-8", above="", **options):
    Path(name).write_bytes((above + frame.write_csv(**options)).encode(encoding))
    return name


def _respelled(column, spell):
    return lambda f: _text(f.with_columns(pl.Series(column, [spell(v) for v in f[column]])))


def _saved(name, write):
    def save(frame):
        write(frame, name)
        return name

    return save


VARIANTS = {
    "semicolons and decimal commas": lambda f: _text(f, separator=";", decimal_comma=True),
    "tabs in UTF-16": lambda f: _text(f, "v.tsv", "utf-16", separator="\t", line_terminator="\r\n"),
    "title rows": lambda f: _text(f, above="Customers,,,,,\nExported in May\n\n"),
    "upper-case header": lambda f: _text(f.rename(str.upper)),
    "question marks": lambda f: _text(f, null_value="?"),
    "empty rows": lambda f: _text(pl.concat([f[:9], f.clear(3), f[9:], f.clear(2)])),
    "padded": lambda f: _text(f.select(pl.format(" {} ", pl.col(c)).alias(c) for c in f.columns)),
    "currency": _respelled("spend", "${:,.2f}".format),
    "percent": _respelled("share", "{:.0%}".format),
    "American dates": _respelled("joined", lambda d: f"{d[5:7]}/{d[8:]}/{d[:4]}"),
    "gzip": _saved(
        "v.csv.gz", lambda f, name: Path(name).write_bytes(gzip.compress(f.write_csv().encode()))
    ),
    "Parquet": _saved(
        "v.parquet",
        lambda f, name: f.with_columns(pl.col("joined").str.to_date()).write_parquet(name),
    ),
    "JSON Lines": _saved("v.jsonl", pl.DataFrame.write_ndjson),
    "workbook": _saved(
        "v.xlsx", lambda f, name: f.with_columns(pl.col("joined").str.to_date()).write_excel(name)
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them_give_the_clean_result(fill, table, customers, variant):
    def predictions(path):
        out = read(fill(path)["output"]).rename(str.lower).drop_nulls("status_source")
        return out.select(
            "status_filled",
            pl.col("status_confidence").cast(pl.String).str.replace(",", ".").cast(float),
        )

    assert predictions(VARIANTS[variant](customers.drop("truth"))).equals(predictions(table))


def with_labels(customers, labels, blank=None):
    status = pl.Series([*labels, *[blank] * (240 - len(labels))], dtype=pl.String)
    return _text(customers.drop("truth").with_columns(status=status))


@pytest.mark.parametrize(
    ("labels", "blank", "flags", "classes", "code"),
    [
        (
            ["Spam", "spam ", "spam", "SPAM", "spam", "ham"],
            None,
            [],
            ["ham", "spam"],
            "merged_labels",
        ),
        (["Spam", "spam"], None, ["--exact-labels"], ["Spam", "spam"], None),
        (["1", "1.0", "1", "1.1", "1.10"] * 3, None, [], ["1", "1.1", "1.10"], "merged_labels"),
        (["a", "b"], "N/A", [], ["a", "b"], "blank_words"),
        (["NA", "EU"], None, ["--blank", ""], ["EU", "NA"], None),
        (["0", "2"], "-1", ["--blank=-1"], ["0", "2"], None),
        (["a", "b"], "-", [], ["a", "b"], "blank_words"),
        (["+", "-"], None, [], ["+", "-"], None),
        (["a", "b"], "#REF!", ["--blank", "x"], ["a", "b"], None),
        (['["a"]', "['b']"], "[]", [], ["a", "b"], None),
        (["-1", "1"], "？", [], ["-1", "1"], None),
    ],
)
def test_labels_as_people_type_them(fill, customers, labels, blank, flags, classes, code):
    result = fill(with_labels(customers, labels, blank), *flags)
    assert (result["classes"], result["labeled"]) == (classes, len(labels))
    assert codes(result) & {"merged_labels", "blank_words"} == ({code} if code else set())


@pytest.mark.parametrize(
    ("labels", "blank", "words"),
    [
        ([], None, "--start"),
        (["NA", "EU"], None, "--blank NA"),
        (["a", "b", "-"], None, "--blank -"),
        (["0", "2"], "-1", "--blank=-1"),
        ([f"ticket {n}" for n in range(60)], None, "differ"),
    ],
)
def test_unusable_labels_get_one_sentence(fill, customers, labels, blank, words):
    assert words in fill(with_labels(customers, labels, blank), fails=True)
    assert [path.name for path in Path().iterdir()] == ["v.csv"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--ignore", "spent"], "did you mean 'spend'"),
        ([f"--ignore={c}" for c in ("spend", "share", "plan", "joined")], "No column"),
        (["--out", "t.csv"], "would change the input"),
        (["--out", "nowhere/out.csv"], "Cannot write"),
        (["--out", "out.doc"], "picks no format"),
        (["--min-accuracy", "95"], "0.95"),
        (["--method", "logistic", "--param", "c=1"], "did you mean 'C'"),
        (["--method", "logistic", "--param", "C=-1"], "cannot be fitted"),
        (["--method", "s3vm", "--save", "m.fewlabel"], "cannot hold s3vm"),
        (["--save", "t.csv"], "no name for a model"),
        (["--task", "regression"], "'leaves'"),
        (["--time", "plan"], "no date or number"),
    ],
)
def test_mistakes_get_one_sentence_and_write_nothing(fill, table, words, message):
    assert message in fill(table, *words, fails=True)
    assert list(table.parent.iterdir()) == [table]


def test_one_label_a_class_fills_and_says_it_cannot_estimate(fill, customers):
    path = with_labels(customers, ["a", "b"])
    assert fill(path)["accuracy"] is None
    assert read("v.filled.csv")["status_filled"].count() == 240
    assert "cannot be estimated yet" in fill(path, text=True)


def test_a_table_without_blanks_is_evaluated(fill, customers):
    result = fill(with_labels(customers, customers["truth"]))
    assert (result["filled"], result["scored"]) == (0, 240)
    assert result["accuracy"]["estimate"] > 0.8


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl"])
def test_its_own_output_gives_the_same_result_again(fill, table, extension):
    first = fill(table, "--probabilities", "--out", f"t.filled.{extension}")
    second = fill(first["output"], "--probabilities")
    assert second["output"] == f"t.filled-2.{extension}"
    assert (second["columns"], second["warnings"]) == (first["columns"], [])
    assert read(second["output"]).equals(read(first["output"]))
    assert fill(table, "--out", first["output"])["output"] == first["output"]


def test_an_unrelated_namesake_is_kept(fill, customers):
    path = _text(customers.drop("truth").with_columns(status_source=pl.col("plan")))
    out = read(fill(fill(path)["output"])["output"])
    assert out["status_source"].to_list() == customers["plan"].to_list()
    assert set(out["status_source_2"]) == {"given", "predicted"}


def test_numbers_are_detected_and_get_intervals(cli, customers):
    spend = customers["spend"]
    path = _text(
        customers.drop("status").with_columns(spend.set(customers["status"].is_null(), None))
    )
    result = cli("fill", path, "--label", "spend", "--method", "ridge")
    assert (result["task"], "accuracy" in result) == ("regression", False)
    assert result["rmse"]["low"] < result["rmse"]["estimate"] < spend.std()
    out = pl.read_csv("v.filled.csv")
    assert 0.8 < spend.is_between(out["spend_low"], out["spend_high"]).mean() < 0.99
    assert "edited_filled" not in codes(
        cli("fill", "v.filled.csv", "--label", "spend", "--method", "ridge", "--no-report")
    )


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Boolean, pl.Float64])
def test_filled_cells_have_the_type_of_the_labels(fill, customers, dtype):
    customers.drop("truth").with_columns((pl.col("status") == "stays").cast(dtype)).write_parquet(
        "t.parquet"
    )
    filled = pl.read_parquet(fill("t.parquet")["output"])["status_filled"]
    assert (filled.dtype, filled.count()) == (dtype, 240)
    assert isinstance(
        openpyxl.load_workbook(fill("t.parquet", "--out", "o.xlsx")["output"]).active["G3"].value,
        int,
    )


def test_min_accuracy_marks_what_is_below_the_threshold(fill, table):
    threshold = fill(table, "--min-accuracy", "0.8")["threshold"]["confidence"]
    out = pl.read_csv("t.filled.csv")
    assert (
        out["status_review"]
        .is_not_null()
        .equals((out["status_confidence"] < threshold).fill_null(False))
    )
    unreachable = fill(table, "--min-accuracy", "0.999")
    assert unreachable["review"] == 180
    assert unreachable["threshold"]["labels_needed"] > 2_000


def test_balanced_finds_more_of_a_rare_class_with_the_same_probabilities(fill):
    rng = np.random.default_rng(0)
    truth = (rng.random(2_000) < 0.05).astype(int)
    status = pl.Series(truth).set(pl.Series(np.arange(2_000) >= 300), None)
    path = _text(pl.DataFrame({"x": rng.normal(1.5 * truth), "status": status}))
    assert "imbalance" in codes(fill(path, "--probabilities", "--out", "plain.csv"))
    assert "has recall" in fill(
        path, "--probabilities", "--balanced", "--out", "even.csv", text=True
    )
    plain, even = (
        pl.read_csv(n, infer_schema_length=None)[300:] for n in ("plain.csv", "even.csv")
    )
    assert even["status_filled"].dot(truth[300:]) > 2 * plain["status_filled"].dot(truth[300:])
    assert even["status_p_1"].equals(plain["status_p_1"])
    assert even["status_confidence"].mean() == pytest.approx(
        (even["status_filled"] == truth[300:]).mean(), abs=0.05
    )


def test_audits_find_what_was_planted(fill, customers):
    leaky = fill(_text(customers.rename({"truth": "outcome"})))
    assert [w["code"] for w in leaky["warnings"] if "'outcome'" in w["message"]] == ["leak"]
    conflict = customers[:1].with_columns(
        status=pl.lit("leaves" if customers["truth"][0] == "stays" else "stays")
    )
    twice = fill(_text(pl.concat([customers, conflict]).drop("truth"), "twice.csv"))
    assert [w["code"] for w in twice["warnings"] if "rows 2, 242" in w["message"]] == ["duplicates"]
    top = customers.sort("share").with_columns(status=pl.when(pl.int_range(240) < 60).then("truth"))
    summary = fill(_text(top.drop("truth"), "top.csv"), text=True)
    assert "accuracy on the filled rows is unknown" in summary
    assert "most in 'share'" in summary


def test_a_streamed_table_does_not_depend_on_its_batches(fill, table, monkeypatch):
    result = fill(table, "--max-unlabeled", "50", "--out", "whole.csv")
    monkeypatch.setattr(source, "_BATCH_CELLS", 100)
    monkeypatch.setattr(source, "_KEPT_BYTES", 0)
    fill(table, "--max-unlabeled", "50", "--out", "streamed.csv")
    assert (result["filled"], codes(result)) == (180, {"sampled"})
    assert Path("streamed.csv").read_bytes() == Path("whole.csv").read_bytes()
