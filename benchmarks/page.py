"""The labeling page in Chromium: how soon it answers, and how well its labels do beside `fill`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.loop import N_ROUNDS, through_files
from benchmarks.protocol import arguments, means, read, show, with_mean
from benchmarks.released import grown_draw

TIMED = ["adult", "pendigits", "ag_news", "waimai_10k"]
COMPARED = [
    "optdigits",
    "phoneme",
    "dry_bean",
    "bank_marketing",
    "more/car",
    "more/splice",
    "ag_news",
]
N_LABELS, N_KEYS, N_WAITS = 100, 60, 10
KEY_PAUSE = 0.15  # seconds, which is faster than anybody reads
ANSWERS_PER_UPDATE = 4
BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
CARD = ".card[data-row]:not([data-row=''])"

# From the key's own time stamp to the first frame after the next row was drawn.
STOPWATCH = """() => {
  window.latencies = [];
  let pressed = null;
  addEventListener("keydown", (event) => {
    const busy = document.querySelector("#updating").textContent !== "";
    pressed = { at: event.timeStamp, busy };
  }, true);
  new MutationObserver(() => {
    const key = pressed;
    if (!key || !document.querySelector(".card[data-row]").dataset.row) return;
    pressed = null;
    const note = () => latencies.push([performance.now() - key.at, key.busy]);
    requestAnimationFrame(() => setTimeout(note));
  }).observe(document.querySelector(".card[data-row]"), { attributeFilter: ["data-row"] });
}"""


@contextmanager
def labeling(browser, table, *flags):
    """The page on a table, once its first row shows, and the seconds that this took."""
    with tempfile.TemporaryDirectory() as folder:
        table.write_csv(path := Path(folder, "table.csv"))
        command = [sys.executable, "-m", "fewlabel", "label", path, "--label=label", "--no-browser"]
        page, start = browser.new_page(), time.perf_counter()
        page.set_default_timeout(300_000)
        server = subprocess.Popen(
            [*command, "--quiet", *flags],
            stdout=subprocess.PIPE,
            env=os.environ | {"LANGUAGE": "en"},
        )
        try:
            page.goto(server.stdout.readline().decode())
            page.wait_for_selector(CARD)
            yield page, time.perf_counter() - start
        finally:
            page.close()
            server.terminate()
            server.wait()


def until_updated(page):
    page.locator("#saved", has_text="Saved").wait_for()
    page.locator("#updating:empty").wait_for(state="attached")


def answer(page, truth):
    row = int(page.locator(CARD).get_attribute("data-row")) - 2
    page.locator("#answer").fill(str(truth[row]))
    page.keyboard.press("Enter")


def with_labels(case):
    return case.X.with_columns(label=pl.Series(case.truth).set(pl.Series(~case.known), None))


def press_the_right_key(page, truth):
    """The classes are digits, each of which is its own key."""
    page.keyboard.press(str(truth[int(page.locator(CARD).get_attribute("data-row")) - 2]))


def speed(browser, folder, name):
    small, large = (grown_draw(folder, name, 0, N_LABELS, n_rows) for n_rows in (4_000, 50_000))
    with labeling(browser, with_labels(small)) as (page, first_row):
        until_updated(page)
        lags = []
        for n_labels in range(N_LABELS + 1, N_LABELS + 1 + N_WAITS):
            start = time.perf_counter()
            press_the_right_key(page, small.truth)
            page.locator(f"#estimate[data-labels='{n_labels}']").wait_for()
            lags.append(time.perf_counter() - start)
    with labeling(browser, with_labels(large)) as (page, first_of_many):
        until_updated(page)
        page.evaluate(STOPWATCH)
        for _ in range(N_KEYS):
            press_the_right_key(page, large.truth)
            time.sleep(KEY_PAUSE)
        latencies = [ms for ms, is_busy in page.evaluate("latencies") if is_busy]
    return {
        "table": name,
        "first row, s": first_row,
        "estimate, slowest s": max(lags),
        "first of 50,000, s": first_of_many,
        "keys during an update": len(latencies),
        "key to row, 95th percentile ms": np.quantile(latencies, 0.95),
    }


def quality(browser, folder, name, seed):
    table = read(folder, name).sample(fraction=1, shuffle=True, seed=seed).head(4_000)
    X, truth = table.drop("label"), table["label"].cast(pl.String)
    with labeling(browser, X, f"--seed={seed}") as (page, _):
        for number in range(20 * (N_ROUNDS + 1)):
            if number % ANSWERS_PER_UPDATE == 0:
                until_updated(page)
            answer(page, truth)
        page.locator("nav [href='#finish']").click()
        with page.expect_download() as download:
            page.locator("#download-table").click()
        out = pl.read_csv(download.value.path(), infer_schema=False)
    filled, is_blank, _ = through_files(X, truth, seed)
    return {
        "table": name,
        "the page": 100 * (out["label_filled"] != truth).filter(out["label"].is_null()).mean(),
        "fill": 100 * np.mean((filled != truth.to_numpy())[is_blank]),
    }


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)


def main():
    options = arguments(__doc__, ["speed", "quality"], draws=2)
    with chromium() as browser:
        if "speed" in options.parts:
            rows = [speed(browser, options.data, name) for name in TIMED]
            show("4,000 rows, and keys on 50,000", pl.DataFrame(rows))
        if "quality" in options.parts:
            cases = [(name, seed) for name in COMPARED for seed in range(options.draws)]
            results = pl.DataFrame([quality(browser, options.data, *case) for case in cases])
            show("The error after 140 labels", with_mean(means(results)))


if __name__ == "__main__":
    main()
