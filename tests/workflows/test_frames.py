import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fewlabel as fl
from fewlabel import workflows


@pytest.fixture(autouse=True)
def _writes_nothing(tmp_path, monkeypatch):
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)
    yield
    assert not list(folder.iterdir())


@pytest.fixture
def frame(customers):
    own = customers.drop("truth").to_pandas().astype({"plan": "category"})
    own["joined"] = pd.to_datetime(own["joined"])
    return own.rename(columns={"share": 7}).set_axis([f"r{n // 2}" for n in range(240)][::-1])


def test_a_frame_comes_back_whole_with_the_files_result(frame, table, tmp_path):
    before = frame.copy()
    result = fl.fill(frame, "status", jobs=1)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.table.iloc[:, : frame.shape[1]], before)
    from_file = pl.read_csv(fl.fill(table, "status", jobs=1, report=False).output)
    assert result.table["status_confidence"].fillna(0).tolist() == list(
        from_file["status_confidence"].fill_null(0)
    )
    assert (result.output, result.report) == (None, None)
    assert "table" not in json.loads(json.dumps(result.to_json()))

    edited = result.table.copy()
    flipped = {"leaves": "stays", "stays": "leaves"}[edited["status_filled"].iloc[1]]
    edited.iloc[1, edited.columns.get_loc("status_filled")] = flipped
    again = fl.fill(edited, "status", jobs=1).table
    assert again.columns.tolist() == result.table.columns.tolist()
    assert again.iloc[1][["status", "status_picked"]].tolist() == [flipped, "chosen"]


def test_every_workflow_takes_a_frame_and_shows_itself(customers, frame_of, tmp_path):
    hostile = customers.with_columns(pl.col("status", "truth").replace("leaves", "<b>"))
    whole = frame_of(hostile.to_dict(as_series=False))
    X = frame_of(hostile.drop("truth").to_dict(as_series=False))
    filled = fl.fill(X, "status", save=tmp_path / "m", out=tmp_path / "o.csv", probabilities=True)
    assert pl.read_csv(filled.output)["status_filled"].to_list() == list(
        filled.table["status_filled"]
    )
    predicted = workflows.predict(tmp_path / "m", whole)
    results = [
        filled,
        predicted,
        workflows.start(X, "topic"),
        workflows.cluster(X, 2, label="status"),
        workflows.compare(X, "status", method="lda"),
        workflows.evaluate(
            predicted.table,
            "truth",
            predicted="status_filled",
            probability="status_confidence",
            calibrate=True,
        ),
    ]
    assert [len(result.table) for result in results] == [240, 240, 240, 240, 1, 240]
    assert all(type(result.table) is type(X) for result in results)
    assert all("<p>" in (html := r._repr_html_()) and "<b>" not in html for r in results)
    assert "&lt;b&gt;" in filled._repr_html_()


@pytest.mark.parametrize(
    ("dtype", "values"), [("boolean", [True, False]), ("Int64", [2**60 + 1, 2**60 + 2])]
)
def test_nullable_labels_keep_their_values(frame, dtype, values):
    codes = dict(zip(["leaves", "stays"], values, strict=True))
    frame["status"] = pd.array([codes.get(label) for label in frame["status"]], dtype=dtype)
    result = fl.fill(frame, "status", task="classification", jobs=1)
    assert set(result.table["status_filled"].tolist()) == set(values)


def test_a_loaded_model_predicts_from_dicts(customers, tmp_path):
    X = customers.select("spend", "plan", "joined")
    fl.save(fl.AutoClassifier(n_jobs=1).fit(X, customers["status"]), tmp_path / "m")
    model, rows = fl.load(tmp_path / "m"), X.head(3).to_dicts()
    expected = model.predict_proba(X.head(3))
    np.testing.assert_allclose(model.predict_proba(rows), expected)
    np.testing.assert_allclose(model.predict_proba(dict(reversed(rows[0].items()))), expected[:1])
    np.testing.assert_allclose(model.predict_proba(X.head(3).to_dict(as_series=False)), expected)
    assert model.predict([rows[0], {"spend": 9_000}]).shape == (2,)
    with pytest.raises(fl.InputError, match="lack 'plan'"):
        model.predict({"spend": 1, "joined": None})
    with pytest.raises(fl.InputError, match="not ndarray"):
        fl.fill(np.eye(2), "y")
