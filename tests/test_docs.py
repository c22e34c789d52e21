"""The examples, and the Python in the docs, run as they are written."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib
import openpyxl
import pytest
from matplotlib import pyplot

import fewlabel

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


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


def answer_in(workbook):
    """Label the asked rows, as the page tells its reader to."""
    book = openpyxl.load_workbook(workbook)
    header, *rows = book.active.rows
    asks = [cell.value for cell in header].index("情感_ask")
    for row in rows:
        if row[asks].value in ("start", "uncertain", "random"):
            row[1].value = "好评" if re.search("很|还会|热的|好吃|早到", row[0].value) else "差评"
    book.save(workbook)


def test_the_chinese_walk_through_runs(cli):
    shutil.copy(ROOT / "docs" / "zh" / "reviews.csv", ".")
    shutil.copy("reviews.csv", "new.csv")
    page = (ROOT / "docs" / "zh" / "index.md").read_text("utf-8")
    commands = re.findall(r"^fewlabel (.*)$", page, re.MULTILINE)
    results = []
    for command in map(shlex.split, commands):
        if command[0] == "fill" and command[1].endswith(".xlsx"):
            answer_in(command[1])
        results.append(cli(*command))
    assert [result["labeled"] for result in results] == [0, 20, 40, 60, 0]
    assert results[3]["accuracy"]["estimate"] > 0.9
    assert results[4]["filled"] == 400
