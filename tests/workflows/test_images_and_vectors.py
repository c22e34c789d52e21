import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fewlabel as fl


def colors(out, column="image"):
    return ["blue" if int(Path(path).stem) % 2 else "red" for path in out[column]]


def warning(result, code):
    return next(w["message"] for w in result["warnings"] if w["code"] == code)


def test_a_folder_is_filled_continued_predicted_compared_and_clustered(cli, photos, image_model):
    (photos / "98.png").write_text("no image")
    (photos / "red" / "notes.txt").touch()
    (photos / "._00.png").touch()
    embed = f"--embed={image_model}"
    result = cli("fill", photos, embed, "--save=m")
    out = pl.read_csv(result["output"])
    assert (Path(result["output"]).name, result["columns"]) == (
        "photos.filled.csv",
        {"image": "image"},
    )
    assert (result["labeled"], result["filled"]) == (12, 28)
    assert "'photos/98.png' is not a whole image" in warning(result, "unreadable_image")
    broken = pl.col("image") == "photos/98.png"
    assert out.filter(broken).drop("image").row(0) == (None,) * (out.width - 1)
    assert out.filter(~broken)["label_filled"].to_list() == colors(out.filter(~broken))

    assert "--image" in cli("fill", result["output"], "--label=label", fails=True)
    again = cli("fill", result["output"], "--label=label", "--image=image", embed, "--no-report")
    assert pl.read_csv(again["output"])["label_filled"].equals(out["label_filled"])

    shutil.move(photos, Path("elsewhere").mkdir() or "elsewhere")
    out.select(file="image").write_csv("elsewhere/new.csv")
    for arguments in (["elsewhere/photos"], ["elsewhere/new.csv", "--image=file"]):
        predicted = cli("predict", "m", *arguments)
        assert pl.read_csv(predicted["output"])["label_filled"].equals(out["label_filled"])
        assert "98.png" in warning(predicted, "unreadable_image")
    assert str(photos.parent / "photos").encode() not in Path("m").read_bytes()

    compared = cli("compare", "elsewhere/photos", "--label=y", embed, "--method=logistic")
    assert compared["ranking"][0]["score"]["estimate"] == 1
    clustered = cli("cluster", "elsewhere/photos", "--clusters=2", "--label=y", embed)
    groups = pl.read_csv(clustered["output"])
    assert groups["cluster"].equals(out["label_filled"], check_names=False)


def test_paths_that_lead_nowhere_stop_before_any_download(cli, monkeypatch):
    monkeypatch.delattr("fewlabel.features.encoders.hub._snapshot")
    paths = ["https://example.org/a.png", "b.png", "c.png"]
    pl.DataFrame({"photo": paths, "y": ["a", "b", None]}).write_csv("t.csv")
    error = cli("fill", "t.csv", "--label=y", "--image=photo", fails=True)
    assert "never fetched; 'b.png' is not found" in error


def test_in_python_a_row_without_an_image_rests_on_its_other_columns(photos, image_model):
    files = sorted(photos.rglob("*.png"), key=lambda file: file.name)
    X = pl.DataFrame({"photo": [str(file.relative_to(photos)) for file in files]})
    truth = np.array(colors(X, "photo"))
    X = X.with_columns(
        X["photo"].scatter([30, 31], None), size=np.arange(40) % 2 + np.arange(40) / 99
    )
    model = fl.AutoClassifier(roles={"photo": "image"}, embed=str(image_model), image_folder=photos)
    model.fit(X, np.where(np.arange(40) < 12, truth, None))
    assert (model.predict(X) == truth).all()
    assert "unreadable_image" not in [n.code for n in model.notices_]
    with pytest.warns(UserWarning, match="gone.png"):
        model.predict(X.with_columns(photo=pl.lit("gone.png")))


@pytest.fixture
def vectors(blobs):
    labels = pl.Series(np.array(["a", "b"])[blobs.truth]).set(pl.Series(~blobs.known), None)
    return pl.DataFrame({"v": blobs.X.round(4).tolist(), "y": labels}).head(200)


def test_vectors_give_one_result_in_every_format(fill, cli, vectors, blobs):
    vectors.write_parquet("t.parquet")
    vectors.with_columns(pl.col("v").list.to_array(10)).write_parquet("array.parquet")
    vectors.write_ndjson("t.jsonl")
    for name, spell in (("json", json.dumps), ("numpy", lambda row: str(np.array(row)))):
        vectors.with_columns(v=pl.Series(list(map(spell, vectors["v"].to_list())))).write_csv(
            f"{name}.csv"
        )
    filled = []
    for name in ("t.parquet", "array.parquet", "t.jsonl", "json.csv", "numpy.csv"):
        result = fill(name, f"--out={name}.out.csv", "--save=m", label="y")
        assert result["columns"] == {"v": "vector"}
        filled.append(pl.read_csv(result["output"])["y_confidence"].to_list())
    assert all(one == filled[0] for one in filled)
    guesses = pl.read_csv(result["output"])["y_filled"] == "b"
    assert (guesses.to_numpy() == blobs.truth[:200]).mean() > 0.85

    vectors.with_columns(pl.col("v").list.head(9)).write_parquet("short.parquet")
    assert "lists of 10 numbers" in cli("predict", "m", "short.parquet", fails=True)


def test_a_stray_cell_among_vectors_is_missing_and_said(vectors):
    cells = [np.array(row) for row in vectors["v"].to_list()]
    cells[50], cells[51], cells[52] = None, cells[51][:3], np.full(10, np.inf)
    model = fl.AutoClassifier(n_jobs=1).fit(pd.DataFrame({"v": cells}), vectors["y"])
    assert np.isfinite(model.label_distributions_).all()
    assert "its 2 other cells" in model.notices_[0].message
    assert fl.TableEncoder().fit_transform(vectors.select("v")).shape == (200, 10)
