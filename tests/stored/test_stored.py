"""What commit c146a9f stored opens whole. It wrote these files, and `expected.json`, once."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from fewlabel.session.download import download
from fewlabel.session.workspace import Workspace
from fewlabel.sheets.options import FillOptions
from fewlabel.tables import open_table

RELEASED = Path(__file__).parent / "c146a9f"
EXPECTED = json.loads((RELEASED / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ["classes", "numbers"])
def test_a_model_writes_the_cells_that_it_did(cli, name):
    cli("predict", RELEASED / f"{name}.fewlabel", RELEASED / "new.csv", "--out", "o.csv")
    out, expected = pl.read_csv("o.csv", infer_schema=False), EXPECTED[name]["predicted"]
    assert out.select("^y_.*$").to_dict(as_series=False) == expected


@pytest.mark.parametrize(
    "file", ["classes.filled.csv", "classes.filled.xlsx", "numbers.filled.csv"]
)
def test_a_filled_file_goes_on_with_every_label_and_its_origin(fill, file):
    expected = EXPECTED[file.partition(".")[0]]
    result = fill(shutil.copy(RELEASED / file, "."), label="y")
    assert result["labeled"] == expected["labeled"]
    assert result["scored_at_random"] == expected["scored_at_random"]
    assert open_table(Path(result["output"])).read()["y_picked"].to_list() == expected["picked"]


def test_an_answer_file_opens_with_every_step(tmp_path):
    expected = EXPECTED["page"]
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    with closing(Workspace(FillOptions(jobs=1))) as workspace:
        workspace.take_table(tmp_path / "page.csv", "y")
        view, history = workspace.view()["labeling"], workspace.labeling.history
        out = pl.read_csv(download(workspace.labeling, "table")[1])
    assert out["y"].to_list() == expected["labels"]
    labeled = out["y"].is_not_null()
    assert out["y_picked"].filter(labeled).equals(pl.Series(expected["picked"]).filter(labeled))
    assert (sorted(history.skipped), len(history.steps)) == (expected["skipped"], expected["steps"])
    assert [one["name"] for one in view["classes"]] == expected["classes"]
    assert view["goal"] == 0.9
    assert "after the day" in [one["description"] for one in view["classes"]]
