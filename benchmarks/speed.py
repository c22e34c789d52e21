"""Time and peak memory beside peers, each in a process held to the same cores (Linux)."""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from benchmarks import peers
from benchmarks.protocol import TABLES, Draw, draw, means, random_pairs, read, show
from fewlabel import AutoClassifier
from fewlabel.graph import NeighborIndex

FEWLABEL = [sys.executable, "-m", "fewlabel"]
THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"
# A child starts with its parent's peak memory, so a small process in between does the starting.
LAUNCHER = """
import os, resource, subprocess, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
subprocess.run(sys.argv[2:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass
class Bench:
    options: argparse.Namespace
    scratch: Path

    def process(self, *command):
        """The whole process's seconds and peak GB, and its last line of output."""
        threads = str(self.options.threads)
        environment = os.environ | dict.fromkeys(THREAD_LIMITS, threads)
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
        launch = [sys.executable, "-S", "-c", LAUNCHER, threads, *command]
        start = time.perf_counter()
        output = subprocess.check_output(launch, env=environment, text=True)
        seconds = time.perf_counter() - start
        *_, last_line, kibibytes = ["", *output.splitlines()]
        return {"seconds": seconds, "GB": int(kibibytes) * 1024 / 1e9}, last_line

    def timed(self, *arguments, python=sys.executable):
        whole, line = self.process(python, "-P", Path(__file__).with_name("timed.py"), *arguments)
        return whole | json.loads(line)

    def fill(self, path, truth):
        out = self.scratch / f"out{path.suffix}"
        flags = ["--label", "label", "--out", out, "--quiet", "--jobs", str(self.options.threads)]
        found, _ = self.process(*FEWLABEL, "fill", path, *flags)
        scan = (
            pl.scan_csv(out, infer_schema=False) if out.suffix == ".csv" else pl.scan_parquet(out)
        )
        filled = scan.filter(label_source="predicted").select("label_filled").collect().to_series()
        out.unlink()
        return found | {"error": 100 * (filled != truth).mean()}


def names(codes):
    return pl.Series([f"c{code}" for code in range(codes.max() + 1)]).gather(codes)


def mixture(n, n_classes=10, width=32, part=0):
    """Three overlapping normal clumps for each class."""
    centers = 0.8 * np.random.default_rng(0).standard_normal((3 * n_classes, width), np.float32)
    rng = np.random.default_rng([1, part])
    clumps = rng.integers(len(centers), size=n)
    return centers[clumps] + rng.standard_normal((n, width), np.float32), clumps % n_classes


def with_labels(X, truth, known):
    return pl.DataFrame(X).with_columns(label=names(truth).set(pl.Series(~known), None))


def fashion_images(folder):
    def contents(kind, header):
        files = (Path(folder, f"{part}-{kind}-ubyte.gz") for part in ("train", "t10k"))
        return np.concatenate(
            [np.frombuffer(gzip.decompress(f.read_bytes())[header:], np.uint8) for f in files]
        )

    pixels = contents("images-idx3", 16).reshape(-1, 784).astype(np.float32)
    return pixels, contents("labels-idx1", 8).astype(int)


def fashion_mnist(folder):
    pixels, truth = fashion_images(folder)
    return PCA(50, random_state=0).fit_transform(pixels), truth


def shifted_fashion(folder):
    """A million real images: each of Fashion-MNIST in 15 positions."""
    pixels, truth = fashion_images(folder)
    pca, images = PCA(50, random_state=0).fit(pixels), pixels.reshape(-1, 28, 28)
    shifts = [(down, right) for down in range(-1, 2) for right in range(-2, 3)]
    parts = [pca.transform(np.roll(images, by, (1, 2)).reshape(pixels.shape)) for by in shifts]
    order = np.random.default_rng(0).permutation(len(shifts) * len(pixels))
    return np.vstack(parts)[order], np.tile(truth, len(shifts))[order]


def recall(X):
    """The share of the true ten nearest neighbors that the search finds, for 2,000 rows."""
    queries = X[:: len(X) // 2_000]
    exact = NearestNeighbors().fit(X).kneighbors(queries, 11, return_distance=False)[:, 1:]
    found = NeighborIndex.build(X).query(queries, 11)[1]
    return (exact[:, :, None] == found[:, None]).any(axis=2).mean()


def fashion(bench):
    (X, truth), path, rows = fashion_mnist(bench.options.fashion), bench.scratch / "graph.npz", []
    for seed in range(3):
        known = np.random.default_rng(seed).permutation(len(X)) < 100
        np.savez(path, X=X, y=np.where(known, truth, -1), truth=truth)
        for method in (
            "PoissonLearning",
            "LabelSpreading",
            "scikit-learn",
            "graphlearning",
            "graphlearning, true priors",
        ):
            python = bench.options.peers if "graphlearning" in method else sys.executable
            rows.append({"method": method} | bench.timed("graph", method, path, python=python))
    show("Fashion-MNIST", means(pl.DataFrame(rows), "method"), digits=2)
    print(f"Neighbor recall: {recall(X):.3f}")


def large_graphs(bench):
    path, rows = bench.scratch / "graph.npz", []
    tables = {"noise": mixture(1_000_000), "images": shifted_fashion(bench.options.fashion)}
    for (title, (X, truth)), n in product(tables.items(), (100_000, 1_000_000)):
        np.savez(path, X=X[:n], y=np.where(np.arange(n) < 100, truth[:n], -1), truth=truth[:n])
        found = {"data": title, "rows": f"{n:,}", "neighbor recall": recall(X[:n])}
        rows.append(found | bench.timed("graph", "PoissonLearning", path))
    show("Poisson learning on large tables", pl.DataFrame(rows), digits=2)


def autogluon(bench):
    path, rows = bench.scratch / "table.csv", []
    for name in TABLES:
        case = draw(bench.options.data, name, 0)
        with_labels(case.X, case.truth, case.known).write_csv(path)
        hidden = names(case.truth).filter(~case.known)
        theirs = bench.timed(
            "autogluon", path, bench.scratch / name, python=bench.options.autogluon
        )
        theirs["error"] = 100 * (pl.Series(theirs.pop("predicted")) != hidden).mean()
        rows.append(
            {"table": name}
            | bench.fill(path, hidden)
            | {f"AutoGluon {k}": v for k, v in theirs.items()}
        )
    table = pl.DataFrame(rows)
    show(
        "The whole process", pl.concat([table, table.mean().with_columns(table=pl.lit("**mean**"))])
    )


def large_fills(bench):
    path, rows = bench.scratch / "table.parquet", []
    for n, n_labels, n_classes in [
        (100_000, 1_000, 10),
        (1_000_000, 1_000, 10),
        (100_000, 20_000, 10),
        (100_000, 2_000, 200),
    ]:
        X, truth = mixture(n, n_classes)
        with_labels(X, truth, np.arange(n) < n_labels).write_parquet(path)
        title = f"{n:,} x 32, {n_labels:,} labels, {n_classes} classes"
        rows.append({"table": title} | bench.fill(path, names(truth)[n_labels:]))
    # Each text is the start of one news item and the end of another of its topic.
    news, rng = read(bench.options.data, "ag_news").sort("label"), np.random.default_rng(0)
    truth, size = rng.integers(4, size=200_000), len(news) // 4
    first, second = (
        news[truth * size + rng.integers(size, size=len(truth))].to_series() for _ in range(2)
    )
    with_labels(
        first.str.head(60) + " " + second.str.tail(60), truth, np.arange(len(truth)) < 1_000
    ).write_parquet(path)
    rows.append(
        {"table": "200,000 short texts, 1,000 labels"} | bench.fill(path, names(truth)[1_000:])
    )
    show("fill on large tables", pl.DataFrame(rows), digits=2)


def ten_million(bench):
    truths, parts = [], []
    for part in range(10):
        X, truth = mixture(1_000_000, width=16, part=part)
        parts.append(bench.scratch / f"{part}.parquet")
        with_labels(X, truth, np.arange(len(X)) < 200 * (part == 0)).write_parquet(parts[-1])
        truths.append(truth)
    pl.scan_parquet(parts).sink_parquet(path := bench.scratch / "table.parquet")
    show(
        "10,000,000 x 16, 200 labels",
        pl.DataFrame([bench.fill(path, names(np.concatenate(truths))[200:])]),
        digits=2,
    )


def sample_cost(bench):
    (X, truth), rows = fashion_mnist(bench.options.fashion), []
    for seed in range(2):
        case = Draw(X, truth, np.random.default_rng(seed).permutation(len(X)) < 100)
        models = {
            n: AutoClassifier(max_unlabeled=n, n_jobs=bench.options.threads)
            for n in (1_000, 7_000, 50_000, 70_000)
        }
        rows.append(
            {
                f"{n:,}": case.error(model.fit(X, case.y).transduction_)
                for n, model in models.items()
            }
        )
    show("Error on Fashion-MNIST, by the blank rows learned from", pl.DataFrame(rows).mean())


def sparse_text(bench):
    reviews, path, rows = read(bench.options.data, "waimai_10k"), bench.scratch / "words.npz", []
    X, rng = peers.tfidf(reviews.to_series()), np.random.default_rng(0)
    by_class = [np.flatnonzero(reviews["label"] == code) for code in (0, 1)]
    for n in (20_000, 200_000):
        picked = X[np.column_stack([rng.choice(members, n // 2) for members in by_class]).ravel()]
        sparse.save_npz(path, picked, compressed=False)
        for method in ("MultinomialNB", "TransductiveSVC"):
            rows.append(
                {"method": method, "non-zeros": f"{picked.nnz:,}"}
                | bench.timed("sparse_text", method, path)
            )
    show("Sparse text", pl.DataFrame(rows).sort("method", maintain_order=True), digits=2)


def clustering(bench):
    path, small = bench.scratch / "points.npz", []

    def store(X, truth, n_pairs, y, seed=0):
        must, cannot = random_pairs(truth, n_pairs, seed)
        np.savez(path, X=X, y=y, truth=truth, must=must, cannot=cannot)

    for seed in range(3):
        case = draw(bench.options.data, "pendigits", seed, n_rows=2_000)
        store(peers.features(case.X), case.truth, 500, np.where(case.known, case.truth, -1), seed)
        for method in ("COPKMeans", "PCKMeans", "SeededKMeans", "MPCKMeans")[: 3 + (seed == 0)]:
            ours, theirs = (
                bench.timed("cluster", "fewlabel", method, path),
                bench.timed("cluster", "peer", method, path, python=bench.options.peers),
            )
            if "failed" in theirs:
                print(f"The peer's {method} raised {theirs['failed']} on draw {seed}.")
                continue
            row = {
                "ms": 1e3 * ours["seconds"],
                "peer ms": 1e3 * theirs["seconds"],
                "ARI": ours["ARI"],
                "peer ARI": theirs["ARI"],
            }
            small.append({"method": method} | row)
    show(
        "2,000 rows, 500 pairs or 100 seeds",
        means(pl.DataFrame(small), "method").with_columns(times=pl.col("peer ms") / pl.col("ms")),
        digits=2,
    )
    X, truth = mixture(100_000)
    store(
        X.astype(float),
        truth,
        5_000,
        np.where((np.arange(len(X)) < 5_000) & (truth < 8), truth, -1),
    )
    runs = [
        ("scikit-learn", "KMeans"),
        *(("fewlabel", m) for m in ("COPKMeans", "PCKMeans", "SeededKMeans")),
    ]
    show(
        "100,000 rows, 5,000 pairs, four starts",
        pl.DataFrame(
            [{"method": m} | bench.timed("cluster", library, m, path) for library, m in runs]
        ),
        digits=2,
    )


def startup(bench):
    commands = {
        "fewlabel --help": [*FEWLABEL, "--help"],
        "import sklearn.ensemble": [sys.executable, "-c", "import sklearn.ensemble"],
    }
    rows = [
        {"command": name} | bench.process(*words)[0]
        for _ in range(5)
        for name, words in commands.items()
    ]
    show("Starting", means(pl.DataFrame(rows), "command"), digits=2)


def main():
    parts = {
        f.__name__: f
        for f in (
            fashion,
            large_graphs,
            autogluon,
            large_fills,
            ten_million,
            sample_cost,
            sparse_text,
            clustering,
            startup,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder of tables")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--fashion", default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--autogluon", default=sys.executable, help="a Python that has AutoGluon")
    parser.add_argument("--peers", default=sys.executable, help="one that has the other peers")
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Bench(options, Path(scratch)))


if __name__ == "__main__":
    main()
