"""The examples, and the Python in the docs, run as they are written."""

import re
import runpy
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

import fewlabel

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def code_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_example_draws_its_picture(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    runpy.run_path(str(script))
    pyplot.close("all")
    assert (tmp_path / f"{script.stem}.png").stat().st_size > 10_000
    assert (ROOT / "docs" / "pictures" / f"{script.stem}.png").exists()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code_of(page)], ids=lambda path: path.stem
)
def test_code_in_the_docs_runs_and_prints(page, table, monkeypatch, capsys):
    monkeypatch.chdir(table.parent)
    table.rename("customers.csv")
    exec(compile(code_of(page), page, "exec"), {})
    assert capsys.readouterr().out


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"(\w+)$", (ROOT / "docs" / "api.md").read_text("utf-8"), re.MULTILINE)
    assert set(fewlabel.__all__) <= set(listed)
