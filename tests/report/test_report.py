import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

from fewlabel.report import plots

HOSTILE = ["<script>alert(1)</script>", "</text><img src=x>", "$x^$ & 价格", "\x1b[31m_red"]
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
MEASURE = """<script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument, all = (what) => [...page.querySelectorAll(what)];
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    active: all("script, img, iframe, object").length,
    requests: frame.contentWindow.performance.getEntriesByType("resource").length,
    charts: all("svg").map((chart) => chart.getBoundingClientRect().height),
    chartText: all("svg text").map((text) => text.textContent),
    cells: all("td").map((cell) => cell.textContent),
    verdict: all("#verdict p").length,
  });
};
frame.src = "t.filled.html";
</script>"""


def report_for(cli, classes):
    rng, codes = np.random.default_rng(0), np.arange(12 * len(classes) + 80) % len(classes)
    X = pl.DataFrame(
        rng.normal(size=(len(classes), 3))[codes] * 2 + rng.normal(size=(len(codes), 3)),
        ["<b>x", "长度", "z"],
    )
    labels = pl.Series(classes).gather(codes).set(pl.Series(rng.random(len(codes)) > 0.5), None)
    X.with_columns(类别=labels).write_csv("t.csv")
    return cli("fill", "t.csv", "--label", "类别", "--method", "lda", text=True)


def test_the_page_has_its_parts_and_names_no_address(cli):
    assert "\x1b" not in report_for(cli, HOSTILE)
    page = Path("t.filled.html").read_text("utf-8")
    assert len(re.findall("<h2>", page)) >= 10
    assert "fewlabel fill t.csv --label '类别' --seed 0 --method lda" in html.unescape(page)
    assert not re.search(r"https?:|<script|<img|<b>|\x1b", page)


def test_it_opens_with_the_answer_and_holds_no_row(cli, customers):
    secrets = [f"secret{row}x" for row in range(len(customers))]
    notes = pl.format("{} wrote in about the {} plan", pl.Series(secrets), "plan")
    table = customers.drop("truth").with_columns(note=notes, account=pl.Series(secrets))
    table.write_csv("t.csv")
    cli("fill", "t.csv", "--label", "status", "--why", "--by", "plan")
    page = Path("t.filled.html").read_text("utf-8")
    assert "How many of each" in re.findall("<h2>(.*?)</h2>", page)[:2]
    assert "secret" not in page


@pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")
@pytest.mark.parametrize(
    "classes",
    [HOSTILE, ["好评", "差评"], [f"card_payment_not_recognised_{n}" for n in range(77)]],
    ids=["hostile", "2", "77"],
)
def test_on_a_phone_in_a_browser(cli, tmp_path, classes):
    report_for(cli, classes)
    Path("phone.html").write_text(
        f'<meta charset="utf-8"><iframe width="360" height="700"></iframe>{MEASURE}'
    )
    flags = (
        "headless disable-gpu disable-quic no-first-run disable-background-networking "
        "disable-component-update disable-sync allow-file-access-from-files dump-dom"
    )
    command = [
        BROWSER,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        [*command, (tmp_path / "phone.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=True,
    ).stdout
    seen = json.loads(html.unescape(re.findall(r"<body>(.*)</body>", dom, re.DOTALL)[0]))

    assert (seen["overflow"], seen["active"], seen["requests"]) == (0, 0, 0)
    assert seen["verdict"] == 3
    assert len(seen["charts"]) == 9
    assert min(seen["charts"]) > 50  # two bars
    assert any(classes[0] in cell for cell in seen["cells"])
    if len(classes) < 10:
        assert any(text.startswith(classes[-2][:6]) for text in seen["chartText"])


def test_plots_draw_on_the_given_axes():
    ax = Figure().add_subplot()
    assert plots.plot_acceptance(np.array([0.6, 0.9, 0.7]), np.array([0, 1, 1]), ax=ax) is ax
    np.testing.assert_allclose(ax.lines[0].get_ydata(), [1, 1, 2 / 3])


def test_tied_scores_are_one_step_of_the_roc_curve():
    ax = plots.plot_roc(
        np.array([0, 0, 1]), np.full((3, 2), 0.5), ["a", "b"], ax=Figure().add_subplot()
    )
    assert ax.lines[1].get_label() == "b (area 0.50)"
