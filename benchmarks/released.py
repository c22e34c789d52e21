"""The blend's speed and error beside those of the first release, which needs faiss-cpu."""

import multiprocessing
import subprocess
import sys
import tarfile
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.protocol import (
    GOALS,
    MORE,
    NUMERIC,
    TABLES,
    TEXTS,
    TUNING,
    arguments,
    by_group,
    draw,
    means,
    read,
    show,
    with_mean,
)

RELEASE = "3cf38d6"
REPOSITORY = Path(__file__).parent.parent
N_ANSWERS = 20
WORKBOOK_ROWS, WORKBOOK_COLUMNS = 100_000, 20
LARGE = ["adult", "pendigits", "ag_news", "california_housing"]


def _import_from(source):
    """fewlabel is imported only inside the workers, each from its own version's source."""
    sys.path.insert(0, str(source))
    warnings.simplefilter("ignore")


@contextmanager
def released_source():
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.tar")
        subprocess.run(
            ["git", "archive", "-o", archive, RELEASE, "src"], cwd=REPOSITORY, check=True
        )
        with tarfile.open(archive) as files:
            files.extractall(folder, filter="data")
        yield Path(folder, "src")


@contextmanager
def versions():
    """A process that runs the release, and one that runs this checkout."""
    spawn = multiprocessing.get_context("spawn")
    with (
        released_source() as source,
        ProcessPoolExecutor(1, spawn, _import_from, [source]) as released,
        ProcessPoolExecutor(1, spawn, _import_from, [REPOSITORY / "src"]) as current,
    ):
        yield released, current


def _blend(name, n_jobs):
    import fewlabel

    return (fewlabel.AutoRegressor if name in NUMERIC else fewlabel.AutoClassifier)(n_jobs=n_jobs)


def grown_draw(folder, name, seed, n_labels, n_rows):
    """A draw. A table with too few rows is grown from copies that are each a little different."""
    case = draw(folder, name, seed, n_labels, n_rows=n_rows, numeric=name in NUMERIC)
    if n_rows <= max(4_000, len(read(folder, name))):
        return case
    rng = np.random.default_rng(seed)
    copied = rng.integers(len(case.X), size=n_rows - len(case.X))
    copies = case.X[copied]
    if name in TEXTS:
        texts = [text.split() for text in copies.to_series()]
        kept = [" ".join(word for word in words if rng.random() < 0.7) for words in texts]
        copies = pl.DataFrame({copies.columns[0]: kept})
    else:
        numbers = [column for column in copies if column.dtype.is_numeric()]
        noise = [c + 0.05 * c.std() * pl.Series(rng.normal(size=len(c))) for c in numbers]
        copies = copies.with_columns(noise)
    return replace(
        case,
        X=pl.concat([case.X, copies], how="vertical_relaxed"),
        truth=np.r_[case.truth, case.truth[copied]],
        known=np.r_[case.known, np.zeros(len(copied), dtype=bool)],
    )


def _seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def time_fit(name, case, threads):
    with threadpool_limits(threads):
        return _seconds(_blend(name, threads).fit, case.X, case.y)


def time_update(name, case, threads):
    """The update that takes in the last 20 of the case's labels."""
    from fewlabel import ActiveLearner

    rows, y = np.flatnonzero(case.known)[-N_ANSWERS:], case.y
    y[rows] = np.nan
    with threadpool_limits(threads):
        task = "regression" if name in NUMERIC else "classification"
        learner = ActiveLearner(case.X, y, task=task, n_jobs=threads)
        learner.update()
        learner.answer(rows, case.truth[rows], at_random=True)
        return _seconds(learner.update)


def error_of_fit(folder, name, seed, n_labels):
    case = draw(folder, name, seed, n_labels, numeric=name in NUMERIC)
    with threadpool_limits(1):
        model = _blend(name, 1).fit(case.X, case.y)
    if name in NUMERIC:
        return np.sqrt(np.mean((model.transduction_ - case.truth)[~case.known] ** 2)), 0.0
    confidence = model.label_distributions_[~case.known].max(axis=1)
    accepted = [np.mean(confidence >= (_threshold(model, goal) or np.inf)) for goal in GOALS]
    return case.error(model.transduction_), 100 * np.mean(accepted)


def _threshold(model, goal):
    """What `--min-accuracy` would accept, which each version finds through other calls."""
    if hasattr(model, "fit_"):
        from benchmarks.estimates import threshold_of

        return threshold_of(model, goal)
    from fewlabel.evaluation import find_threshold

    held = model.held_out_
    hits = held.predicted.argmax(axis=1) == held.truth
    return find_threshold(held.predicted.max(axis=1), hits, goal, held.weights).confidence


def peer_errors(folder, name, seed, n_labels):
    case = draw(folder, name, seed, n_labels, numeric=name in NUMERIC)
    with threadpool_limits(1):
        if name in NUMERIC:
            return peers.regressor_errors(case)
        return peers.classifier_errors(case, name in TEXTS)


def time_workbook(path, out):
    """Read a sheet, and write it back with two columns added."""
    from fewlabel.tables import open_table, write_table

    start = time.perf_counter()
    table = open_table(path)
    added = {"guess": pl.lit("some class"), "confidence": pl.lit(0.5)}
    write_table(out, (batch.with_columns(**added) for batch in table.batches()), table)
    return time.perf_counter() - start


def workbook(options, released, current):
    rng, adult = np.random.default_rng(0), read(options.data, "adult")
    table = adult[rng.integers(len(adult), size=WORKBOOK_ROWS)]
    noise = rng.normal(size=(WORKBOOK_ROWS, WORKBOOK_COLUMNS - table.width))
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "in.xlsx"), Path(folder, "out.xlsx")
        table.hstack(pl.DataFrame(noise)).write_excel(path)
        before, now = (w.submit(time_workbook, path, out).result() for w in (released, current))
    row = {"released, s": before, "now, s": now, "ratio": now / before}
    show("A workbook, in and out", pl.DataFrame([row]), digits=2)


def speed(options, released, current, names, n_rows, sizes):
    """One process works at a time, so that each has the whole machine."""
    threads = multiprocessing.cpu_count() if options.jobs < 0 else options.jobs
    for worker in (released, current):  # the first fit pays for imports
        worker.submit(
            time_fit, "segment", grown_draw(options.data, "segment", 0, 30, 500), 1
        ).result()
    rows = []
    for name in names:
        for n_labels in sizes:
            job = name, grown_draw(options.data, name, 0, n_labels, n_rows), threads
            before = released.submit(time_fit, *job).result()
            fit = current.submit(time_fit, *job).result()
            update = current.submit(time_update, *job).result()
            rows.append(
                {
                    "table": name,
                    "labels": str(n_labels),
                    "released, s": before,
                    "fit, s": fit,
                    "update, s": update,
                    "fit ratio": fit / before,
                    "update ratio": update / before,
                }
            )
    show(f"Up to {n_rows:,} rows, {threads} threads", with_mean(pl.DataFrame(rows)), digits=2)


def errors(options, released, current, names, n_labels):
    """Each table's mean error, under both versions and under its best peer."""
    cases = [(options.data, n, seed, n_labels) for n in names for seed in range(options.draws)]
    before = [released.submit(error_of_fit, *case) for case in cases]
    now = [current.submit(error_of_fit, *case) for case in cases]
    rivals = [current.submit(peer_errors, *case) for case in cases]
    rows = [
        {"table": case[1]}
        | dict(zip(("error", "accepted"), ours.result(), strict=True))
        | dict(zip(("released", "accepted then"), old.result(), strict=True))
        | {f"peer {peer}": error for peer, error in others.result().items()}
        for case, old, ours, others in zip(cases, before, now, rivals, strict=True)
    ]
    table = means(pl.DataFrame(rows))
    shares = table["accepted"].mean(), table["accepted then"].mean()
    print(
        "Accepted by --min-accuracy: {:.1f}% of the blanks, and {:.1f}% as released".format(*shares)
    )
    return table.select(
        "table",
        "error",
        "released",
        pl.min_horizontal("^peer .*$").alias("best peer"),
        tuned=pl.when(pl.col("table").is_in(TUNING)).then(pl.lit("yes")).otherwise(pl.lit("no")),
    )


def summarize(table):
    groups = by_group(table).drop_nulls()
    show("Means", groups.with_columns(ratio=pl.col("error") / pl.col("best peer")), digits=2)
    worst = table.sort(pl.col("error") - pl.col("released")).row(-1, named=True)
    print(f"Worst against released: {worst['table']}, {worst['error'] - worst['released']:+.2f}")


def main():
    options = arguments(
        __doc__, ["speed", "large", "workbook", "100", "30", "300", "text", "numbers"]
    )
    with versions() as workers:
        for part in options.parts:
            if part == "speed":
                speed(options, *workers, [*TABLES, *TEXTS, *NUMERIC], 4_000, (100, 300))
            elif part == "large":
                speed(options, *workers, LARGE, 50_000, (100, 300))
            elif part == "workbook":
                workbook(options, *workers)
            elif part.isdigit():
                table = errors(options, *workers, [*TABLES, *MORE], int(part))
                show(f"{part} labels, {options.draws} draws", table)
                summarize(table)
            else:
                table = errors(options, *workers, TEXTS if part == "text" else NUMERIC, 100)
                show(f"{part.capitalize()}, 100 labels, {options.draws} draws", table, digits=2)


if __name__ == "__main__":
    main()
