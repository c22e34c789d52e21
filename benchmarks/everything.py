"""The time, peak memory and growth of all that users call, each beside a peer (Linux).

A command's peer is the first release, and an estimator's is scikit-learn.
"""

import argparse
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import fewlabel
from benchmarks import estimators, shapes
from benchmarks.protocol import TABLES, TUNING, draw, show, with_mean
from benchmarks.released import released_source
from benchmarks.speed import FEWLABEL, Bench, mixture, names, with_labels

SIZES = 2_000, 20_000
NOT_TUNED = [name for name in TABLES if name not in TUNING]
COMMANDS = {
    "fill": "fill {table} --label label --ignore truth --save {model} --out {out}",
    "predict": "predict {model} {table} --out {out}",
    "evaluate": "evaluate {filled} --label truth --predicted label_filled"
    " --probability label_confidence",
    "cluster": "cluster {table} --clusters {clusters} --label label --ignore truth --out {out}",
    "compare": "compare {table} --label label --ignore truth --method lda --method poisson",
}


class SideBySide:
    """Runs a command of this checkout and of the release, each with a folder of its own."""

    def __init__(self, bench, source):
        self.bench, self.scratch = bench, bench.scratch
        self.programs = {"now": FEWLABEL, "released": ["env", f"PYTHONPATH={source}", *FEWLABEL]}
        for version, program in self.programs.items():
            (self.scratch / version).mkdir()
            demo = self.scratch / version / "demo.csv"
            bench.process(*program, "demo", "--quiet", "--out", demo)  # which compiles its modules

    def run(self, version, template, table, **values):
        folder = self.scratch / version
        out, filled = (folder / f"{stem}{table.suffix}" for stem in ("out", "filled"))
        values |= {"table": table, "model": folder / "model", "out": out, "filled": filled}
        words = [word.format(**values) for word in template.split()]
        flags = ["--quiet", "--jobs", str(self.bench.options.threads)]
        found, _ = self.bench.process(*self.programs[version], *words, *flags)
        if words[0] == "fill":
            out.replace(filled)
        for path in (out, *self.scratch.glob("*.html")):
            path.unlink(missing_ok=True)
        return found

    def both(self, template, table, **values):
        now, released = (self.run(version, template, table, **values) for version in self.programs)
        return now | {
            "released, s": released["seconds"],
            "released, GB": released["GB"],
            "times as fast": released["seconds"] / now["seconds"],
        }

    def errors(self, suffix, truth):
        """Of each version's last `fill`."""
        scan = pl.scan_csv if suffix == ".csv" else pl.scan_parquet
        found = {}
        for version, title in zip(self.programs, ("error", "released error"), strict=True):
            filled = scan(self.scratch / version / f"filled{suffix}")
            guesses = filled.filter(label_source="predicted").select("label_filled").collect()
            found[title] = 100 * (guesses.to_series() != truth).mean()
        return found


def commands(side):
    rows = []
    for shape in shapes.TABLES:
        path = side.scratch / ("table.xlsx" if shape == "workbook" else "table.csv")
        small = {}
        for size in SIZES:
            table = shapes.table(shape, size)
            (table.write_excel if shape == "workbook" else table.write_csv)(path)
            values = {"clusters": table["truth"].n_unique()}
            for command, template in COMMANDS.items():
                if size == SIZES[0]:
                    small[command] = side.run("now", template, path, **values)["seconds"]
                    continue
                found = side.both(template, path, **values)
                growth = {"small, s": small[command], "growth": found["seconds"] / small[command]}
                rows.append({"command": command, "shape": shape} | growth | found)
    show("Commands", pl.DataFrame(rows).sort("command", maintain_order=True), digits=2)


def small_fills(side):
    path, new, rows = side.scratch / "table.csv", side.scratch / "new.csv", []
    for name in NOT_TUNED:
        case = draw(side.bench.options.data, name, 0)
        with_labels(case.X, case.truth, case.known).write_csv(path)
        case.X.tail(100).write_csv(new)
        row = side.both("fill {table} --label label --out {out}", path)
        row |= side.errors(".csv", names(case.truth).filter(~case.known))
        side.run("now", "fill {table} --label label --out {out} --save {model} --no-report", path)
        importing, _ = side.bench.process(sys.executable, "-c", "import sklearn.ensemble")
        row["predict, s"] = side.run("now", COMMANDS["predict"], new)["seconds"]
        row["import, s"] = importing["seconds"]
        rows.append({"table": name} | row | one_row(side.scratch / "now" / "model", case))
    show("Up to 4,000 rows", with_mean(pl.DataFrame(rows)), digits=2)


def one_row(path, case):
    """A loaded model, and an imputer, a scaler, an encoder and logistic regression."""
    frame = case.X.to_pandas()
    numbers = frame.select_dtypes("number").columns
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    peer = make_pipeline(columns, LogisticRegression()).fit(
        frame[case.known], case.truth[case.known]
    )
    ours, found = fewlabel.load(path), {}
    for title, model, rows in (
        ("a dict, ms", ours, case.X.tail(200).to_dicts()),
        ("a frame, ms", ours, [frame.iloc[[at]] for at in range(-200, 0)]),
        ("pipeline, ms", peer, [frame.iloc[[at]] for at in range(-200, 0)]),
    ):
        times = [timeit.timeit(partial(model.predict_proba, row), number=1) for row in rows]
        found[title] = 1e3 * np.median(times)
    return found


def million(side):
    (X, truth), path = mixture(1_000_000), side.scratch / "table.parquet"
    with_labels(X, truth, np.arange(len(X)) < 1_000).write_parquet(path)
    row = side.both("fill {table} --label label --out {out}", path)
    row |= side.errors(".parquet", names(truth)[1_000:])
    show("A million rows of 32 columns", pl.DataFrame([row]), digits=2)


def every_estimator(side):
    results = estimators.every_estimator()
    show("Estimators, by shape", results, digits=2)
    ratios = pl.selectors.contains("ratio")
    summary = results.group_by("estimator", "peer", maintain_order=True).agg(
        pl.max("fit, ms", "predict, ms", "MB", "growth"), ratios.log().mean().exp()
    )
    show("Estimators: the worst shape, and the geometric mean of the ratios", summary, digits=2)


def the_page(side):
    from benchmarks import page

    with page.chromium() as browser:
        rows = [page.speed(browser, side.bench.options.data, name) for name in page.TIMED]
    show("The page", pl.DataFrame(rows))


def main():
    parts = {f.__name__: f for f in (small_fills, million, commands, every_estimator, the_page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder of tables")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    with released_source() as source, tempfile.TemporaryDirectory() as scratch:
        side = SideBySide(Bench(options, Path(scratch)), source)
        for part in options.parts:
            parts[part](side)


if __name__ == "__main__":
    main()
