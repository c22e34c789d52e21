import signal
import subprocess
import sys

import polars as pl
import pytest
from sklearn.datasets import load_digits

import fewlabel

PROGRAM = [sys.executable, "-m", "fewlabel"]


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert all(
        command in shown.stdout
        for command in ("fill", "demo", "compare", "evaluate", "cluster", "predict")
    )
    assert not any(heavy in shown.stderr for heavy in ("numpy", "polars", "sklearn", "matplotlib"))


def test_the_library_needs_no_extra_and_no_plotting():
    code = "import sys; from fewlabel import *; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"dask", "distributed", "onnxruntime", "huggingface_hub", "matplotlib"} & set(
        modules
    )
    assert "AutoClassifier" in dir(fewlabel)


def test_a_wrong_column_suggests_the_near_one(cli, table):
    assert (
        cli("fill", table, "--label", "statsu", fails=True)
        == "Error: There is no column 'statsu'; did you mean 'status'?\n"
    )


def test_demo_scores_itself_against_the_hidden_labels(cli):
    result, out = cli("demo", "--no-report"), pl.read_csv("digits.filled.csv")
    right = (out["digit_filled"] == load_digits().target).filter(out["digit"].is_null())
    assert result["true_accuracy"] == pytest.approx(right.mean())
    assert right.mean() > 0.9


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_being_stopped_leaves_nothing(table):
    with subprocess.Popen(
        [*PROGRAM, "fill", table, "--label", "status"], stderr=subprocess.PIPE, text=True
    ) as process:
        assert any(line.startswith("Relating") for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        said = process.stderr.read()
    assert (process.returncode, said.splitlines()[-1]) == (
        130,
        "Stopped; no partial file was left.",
    )
    assert list(table.parent.iterdir()) == [table]
