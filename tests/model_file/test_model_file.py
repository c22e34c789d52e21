import io
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import fewlabel as fl
from fewlabel.model_file.records import KINDS

FORMATS = FORMAT_1, FORMAT_2, _ = [Path(__file__).parent / f"format_{n}" for n in (1, 2, 3)]


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", ["classes", "numbers"])
def test_every_format_still_opens_and_predicts_the_same(folder, name):
    """These files were written once. Never write them again: add a folder for a new format."""
    model, rows = fl.load(folder / f"{name}.fewlabel"), pl.read_csv(FORMAT_1 / "rows.csv")
    found = model.predict_proba(rows) if name == "classes" else model.predict_interval(rows)
    np.testing.assert_allclose(
        found, json.loads((folder / "expected.json").read_text())[name], atol=1e-6
    )


@pytest.mark.usefixtures("encoder_folder")
def test_format_1_with_an_encoder_still_predicts_the_same():
    expected = json.loads((FORMAT_1 / "embedding.json").read_text())
    found = fl.load(FORMAT_1 / "embedding.fewlabel").predict_proba(expected["texts"])
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-4)


@pytest.mark.parametrize("name", ["listed", "novel", "onnx", "torch", "images"])
def test_format_2_with_lists_vectors_and_encoders_still_predicts_the_same(name, monkeypatch):
    expected = json.loads((FORMAT_2 / "knowledge.json").read_text())[name]
    model = fl.load(FORMAT_2 / f"{name}.fewlabel")
    if is_on_torch := name in ("torch", "images"):  # whose precision depends on the processor
        pytest.importorskip("sentence_transformers")
    model.model_ = model.model_.with_encoder("auto")
    monkeypatch.chdir(FORMAT_2)
    found = model.predict_proba(pl.DataFrame(expected["rows"]))
    np.testing.assert_allclose(found, expected["probabilities"], atol=0.03 if is_on_torch else 1e-4)


def test_format_2_with_names_in_sequences_still_predicts_the_same():
    expected = json.loads((FORMAT_2 / "sequences.json").read_text())
    found = fl.load(FORMAT_2 / "sequences.fewlabel").predict_proba(expected["rows"])
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-6)


def test_the_stored_files_use_every_kind_of_record():
    files = FORMAT_1.parent.glob("format_*/*.fewlabel")
    text = "".join(zipfile.Path(path, "model.json").read_text() for path in files)
    assert [kind for kind in KINDS if f'"kind": "{kind}"' not in text] == []


@pytest.mark.parametrize("threshold", [None, 0.9, 2.0])
def test_format_1_marks_the_same_rows_for_review(cli, tmp_path, threshold):
    def with_threshold(name, data):
        if name != "model.json":
            return data
        manifest = json.loads(data)
        manifest["usage"] |= {"label": "y", "review_below": threshold}
        return json.dumps(manifest)

    cli("predict", rewritten(tmp_path, with_threshold), FORMAT_1 / "rows.csv", "--out", "o.csv")
    out = pl.read_csv("o.csv")
    if threshold is None:
        assert "y_review" not in out.columns
    else:
        assert out["y_review"].is_not_null().equals(out["y_confidence"] < threshold)


@pytest.mark.parametrize("kind", ["mixed", "sparse"])
def test_a_loaded_model_predicts_as_the_fitted_one(customers, tmp_path, kind):
    X = customers.select(
        "spend", "plan", "joined", note=pl.format("请 退款 {} paid {}", "plan", "share")
    )
    X = X if kind == "mixed" else sparse.csr_array(fl.TableEncoder().fit_transform(X))
    model = fl.AutoClassifier(cv=2, n_jobs=1).fit(X[:200], customers["status"][:200])
    fl.save(model, tmp_path / "m.fewlabel")
    loaded = fl.load(tmp_path / "m.fewlabel")
    np.testing.assert_allclose(loaded.predict_proba(X), model.predict_proba(X), atol=1e-9)
    assert (loaded.accuracy_, loaded.target_name_) == (model.accuracy_, "status")


def rewritten(tmp_path, change):
    with (
        zipfile.ZipFile(FORMAT_1 / "classes.fewlabel") as old,
        zipfile.ZipFile(tmp_path / "m", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return tmp_path / "m"


def pickled_array():
    np.save(stream := io.BytesIO(), np.array([{}]), allow_pickle=True)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda _, data: data.replace(b'"format_version": 1', b'"format_version": 99'), "upgrade"),
        (lambda _, data: data.replace(b'"kind": "linear"', b'"kind": "os.system"'), "not a whole"),
        (
            lambda _, data: data.replace(b'"format": "fewlabel"', b'"format": "other"'),
            "not a whole",
        ),
        (lambda name, data: pickled_array() if name == "arrays/3.npy" else data, "not a whole"),
    ],
)
def test_newer_and_foreign_files_are_refused(tmp_path, change, words):
    with pytest.raises(fl.InputError, match=words):
        fl.load(rewritten(tmp_path, change))


@pytest.mark.parametrize("share", [0, 0.3, 0.999])
def test_a_truncated_file_is_refused(tmp_path, share):
    data = (FORMAT_1 / "classes.fewlabel").read_bytes()
    (tmp_path / "m").write_bytes(data[: int(share * len(data))])
    with pytest.raises(fl.InputError, match="not a whole"):
        fl.load(tmp_path / "m")


def test_what_the_format_cannot_hold_writes_nothing(blobs, tmp_path):
    with pytest.raises(fl.InputError, match="pickle"):
        fl.save(fl.AutoClassifier(fl.TransductiveSVC(), cv=2).fit(blobs.X, blobs.y), tmp_path / "m")
    assert not list(tmp_path.iterdir())
