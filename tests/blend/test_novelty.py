import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_blobs

import fewlabel as fl
from fewlabel.blend.novelty import Novelty
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import LabelRecord
from fewlabel.labels.resolution import resolve
from fewlabel.preparation.prepared import Preparation, Prepared


@pytest.fixture(scope="module")
def clumps():
    X, truth = make_blobs(800, n_features=6, centers=4, random_state=0)
    return pl.DataFrame(X), truth


def without_the_last_class(truth):
    return np.where((np.arange(len(truth)) < 80) & (truth != 3), truth, -1)


def test_a_class_without_labels_is_marked_doubted_and_asked_about(clumps):
    X, truth = clumps
    model = fl.AutoClassifier(n_jobs=1).fit(X, y := without_the_last_class(truth))
    assert "novel" in [notice.code for notice in model.notices_]
    assert np.mean(model.is_novel(X) == (truth == 3)) > 0.97
    assert model.predict_proba(X).max(axis=1)[truth == 3].mean() < 0.45
    np.testing.assert_allclose(model.predict_proba(X), model.training_predictions_, atol=1e-6)
    assert model.accuracy_.low < np.mean((model.transduction_ == truth)[y < 0])
    assert truth[model.ask(20).rows[0]] == 3


def test_random_labels_seldom_raise_the_alarm(clumps):
    X, truth = clumps
    prepared, rng = Prepared.of(X, Preparation()), np.random.default_rng(0)
    n_alarms = 0
    for _ in range(100):
        values = np.where(rng.random(len(truth)) < 0.08, truth, np.nan)
        record = LabelRecord.of(np.where(np.isnan(values), None, values))
        labels = LabelSet.of(fl.AutoClassifier.task, np.arange(4), values, resolve(record))
        n_alarms += Novelty.of(prepared, labels).values.any()
    assert n_alarms <= 5


def test_the_column_comes_and_goes_with_the_missing_class(fill, cli, clumps):
    X, truth = clumps
    y = pl.Series(without_the_last_class(truth)).replace(-1, None)
    X.with_columns(y=y).write_csv("t.csv")
    out = pl.read_csv(fill("t.csv", "--save=m", label="y")["output"])
    assert np.mean(out["y_novel"].is_not_null().to_numpy() == (truth == 3)) > 0.97
    X.write_csv("new.csv")
    assert "novel" in [w["code"] for w in cli("predict", "m", "new.csv")["warnings"]]

    answers = pl.when(pl.col("y_ask").is_not_null()).then(pl.Series(truth)).otherwise("y")
    out.with_columns(y=answers).write_csv("next.csv")
    result = fill("next.csv", label="y")
    assert "y_novel" not in [*pl.read_csv(result["output"]).columns, *result["columns"]]


def test_predict_notices_a_class_that_the_table_never_had(fill, cli, clumps):
    X, truth = clumps
    y = pl.Series(without_the_last_class(truth)).replace(-1, None)
    X.with_columns(y=y).head(500).filter(truth[:500] != 3).write_csv("t.csv")
    fill("t.csv", "--save=m", label="y")
    X[500:].filter(truth[500:] != 3).write_csv("same.csv")
    X[500:].write_csv("new.csv")
    assert cli("predict", "m", "same.csv")["warnings"] == []
    out = pl.read_csv(cli("predict", "m", "new.csv")["output"])
    assert np.mean(out["y_novel"].is_not_null().to_numpy() == (truth[500:] == 3)) > 0.95
    assert out["y_confidence"].filter(truth[500:] == 3).max() < 0.5
