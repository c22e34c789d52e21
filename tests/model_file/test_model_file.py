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

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.mark.parametrize("name", ["classes", "numbers"])
def test_format_1_still_opens_and_predicts_the_same(name):
    """These files were written once. Never write them again: add a folder for a new format."""
    model, rows = fl.load(FORMAT_1 / f"{name}.fewlabel"), pl.read_csv(FORMAT_1 / "rows.csv")
    found = model.predict_proba(rows) if name == "classes" else model.predict_interval(rows)
    np.testing.assert_allclose(
        found, json.loads((FORMAT_1 / "expected.json").read_text())[name], atol=1e-6
    )


def test_the_old_files_use_every_kind_of_record():
    text = "".join(
        zipfile.Path(path, "model.json").read_text() for path in FORMAT_1.glob("*.fewlabel")
    )
    assert [kind for kind in KINDS if f'"kind": "{kind}"' not in text] == ["embedding"]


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
        (lambda _, data: data.replace(b'"format_version": 1', b'"format_version": 2'), "upgrade"),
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
