from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn import metrics


@pytest.fixture
def scored(cli):
    """An overconfident model's output, with the last 200 labels blank."""
    rng = np.random.default_rng(0)
    odds = rng.normal(size=800)
    truth, p = np.where(rng.random(800) < expit(odds), "yes", "no"), expit(4 * odds)
    frame = pl.DataFrame(
        {"y": [*truth[:600], *[None] * 200], "guess": np.where(p > 0.5, "YES", "no"), "score": p}
    )
    frame = frame.with_columns(p_no=1 - p, p_yes=p, sure=np.maximum(p, 1 - p), fair=expit(odds))
    frame.write_csv("s.csv")
    return frame[:600]


@pytest.mark.parametrize(
    "words",
    [
        "--predicted guess --probability score",
        "--predicted guess --probability p_no",
        "--predicted guess --probability sure",
        "--probability p_yes --probability p_no",
        "--probability score",
        "--probability p_no --positive no",
    ],
)
def test_any_form_of_probability_scores_as_in_scikit_learn(cli, scored, words):
    result = cli("evaluate", "s.csv", "--label", "y", "--no-report", *words.split())
    assert result["accuracy"]["estimate"] == pytest.approx(
        ((scored["score"] > 0.5) == (scored["y"] == "yes")).mean()
    )
    assert result["calibration"]["log_loss"] == pytest.approx(
        metrics.log_loss(scored["y"], scored["score"]), rel=1e-5
    )


@pytest.mark.usefixtures("scored")
def test_calibration_recovers_the_true_probabilities(cli):
    result = cli(
        "evaluate",
        "s.csv",
        "--label",
        "y",
        "--predicted",
        "guess",
        "--probability",
        "score",
        "--calibrate",
    )
    assert (
        result["calibrated"]["calibration_error"] < result["calibration"]["calibration_error"] / 2
    )
    out = pl.read_csv("s.calibrated.csv")
    assert (out["score_calibrated"] - out["fair"]).abs().max() < 0.06
    assert "Calibrated, by cross-validation" in Path("s.calibrated.html").read_text("utf-8")


@pytest.mark.usefixtures("scored")
def test_numbers_score_as_in_scikit_learn(cli):
    result, frame = (
        cli("evaluate", "s.csv", "--label", "fair", "--predicted", "score"),
        pl.read_csv("s.csv"),
    )
    assert result["rmse"]["estimate"] == pytest.approx(
        metrics.root_mean_squared_error(frame["fair"], frame["score"])
    )
    assert result["scores"]["r2"]["estimate"] == pytest.approx(
        metrics.r2_score(frame["fair"], frame["score"])
    )


def test_given_rows_of_our_own_output_are_skipped(cli, fill, customers):
    customers.write_csv("t.csv")
    out = pl.read_csv(fill("t.csv", "--ignore", "truth")["output"]).filter(
        status_source="predicted"
    )
    result = cli(
        "evaluate",
        "t.filled.csv",
        "--label",
        "truth",
        "--predicted",
        "status_filled",
        "--no-report",
    )
    assert result["scored"] == 180
    assert result["accuracy"]["estimate"] == pytest.approx(
        (out["truth"] == out["status_filled"]).mean()
    )
    assert "'predicted'" in cli(
        "evaluate", "t.filled.csv", "--label", "status", "--predicted", "status_filled", fails=True
    )


def test_compare_writes_a_ranking_and_a_page(cli, table):
    result = cli(
        "compare",
        table,
        "--label",
        "status",
        "--method",
        "lda",
        "--method",
        "logistic",
        "--out",
        "r.csv",
    )
    assert pl.read_csv("r.csv")["method"].to_list() == [row["method"] for row in result["ranking"]]
    assert "logistic" in Path(result["report"]).read_text("utf-8")


def test_fractional_predictions_of_ratings_are_numbers(cli):
    stars = np.arange(50) % 5 + 1
    pl.DataFrame({"stars": stars, "guess": stars + 0.25}).write_csv("r.csv")
    assert (
        cli("evaluate", "r.csv", "--label", "stars", "--predicted", "guess", "--no-report")["rmse"][
            "estimate"
        ]
        == 0.25
    )
