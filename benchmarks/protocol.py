"""What the benchmarks share: the tables, how labels are hidden, and how results are printed."""

import argparse
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

TABLES = [
    *("pendigits", "optdigits", "segment", "phoneme", "waveform", "dry_bean", "mnist_5k", "mfeat"),
    *("adult", "bank_marketing", "mushroom", "german_credit", "telco_churn"),
]
TEXTS = ["sms_spam", "ag_news", "waimai_10k", "thucnews_titles"]
NUMERIC = ["abalone", "california_housing", "concrete"]
MORE = [
    f"more/{name}"
    for name in (
        *("airbags", "anneal", "australian", "banana", "batters", "car", "chess", "chile_vote"),
        *("computers", "contraceptive", "crackers", "elderly_insurance", "email", "fishing"),
        *("hawks", "health_cover", "hypothyroid", "job_class", "letter", "light_chain", "magic"),
        *("mammographic", "marketing", "monica", "mortgage_denial", "nursery", "occupation"),
        *("page_blocks", "pension_plan", "pima", "ring", "satimage", "sick", "soybean"),
        *("spambase", "splice", "texture", "tic_tac_toe", "twonorm", "vehicle"),
        *("wives_insurance", "youth_survey"),
    )
]
GOALS = (0.8, 0.9, 0.95)
"""The accuracies that `--min-accuracy` is asked for."""
TUNING = [*TABLES[::2], *MORE[::2], *TEXTS, *NUMERIC]
TUNING += ["german_credit", "more/pima", "more/soybean", "more/vehicle"]
"""The tables on which the blend's members and priors are chosen, with seeds from 100."""


@dataclass(frozen=True)
class Draw:
    """Shuffled rows of a table, of which the `known` ones keep their label."""

    X: pl.DataFrame
    truth: np.ndarray
    known: np.ndarray

    @property
    def y(self):
        """All that a method may see of the target."""
        return np.where(self.known, self.truth, np.nan)

    def error(self, predicted):
        """The percentage of blank rows that `predicted`, given for every row, gets wrong."""
        return 100 * np.mean((predicted != self.truth)[~self.known])


@cache
def read(folder, name):
    return pl.read_csv(Path(folder, f"{name}.csv.gz"), infer_schema_length=None)


def draw(folder, name, seed, n_labels=100, *, n_rows=4_000, per_class=None, numeric=False):
    """Keep `n_labels` random labels, two of each class at least, or `per_class` of each."""
    table = read(folder, name)
    table = table[np.random.default_rng(seed).permutation(len(table))[:n_rows]]
    truth, rank = table["label"].to_numpy(), np.arange(len(table))
    if numeric:
        return Draw(table.drop("label"), truth.astype(float), rank < n_labels)
    truth = np.unique(truth, return_inverse=True)[1]
    known = np.zeros(len(table), dtype=bool)
    for code in np.unique(truth):
        known[np.flatnonzero(truth == code)[: per_class or 2]] = True
    if per_class is None:
        known[np.flatnonzero(~known)[: max(n_labels - known.sum(), 0)]] = True
    return Draw(table.drop("label"), truth, known)


def random_pairs(truth, n, seed):
    """`n` random pairs of different rows, split into must-links and cannot-links."""
    rng = np.random.default_rng(seed)
    first = rng.integers(len(truth), size=n)
    pairs = np.column_stack([first, (first + rng.integers(1, len(truth), n)) % len(truth)])
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return pairs[same], pairs[~same]


def arguments(description, parts, draws=3):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", help="the folder of tables, each NAME.csv.gz with a label column")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--draws", type=int, default=draws)
    parser.add_argument("--jobs", type=int, default=-1, help="draws at a time, one thread each")
    return parser.parse_args()


def run(trial, cases, jobs):
    """One row of results for each case, a tuple of arguments for `trial`."""
    rows = Parallel(jobs)(delayed(_alone)(trial, case) for case in cases)
    return pl.DataFrame(rows, infer_schema_length=None)


def _alone(trial, case):
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return trial(*case)


def means(results, by="table"):
    return results.group_by(by, maintain_order=True).mean()


def with_mean(table):
    """The table with a last row that holds each column's mean."""
    mean = table.select(pl.selectors.numeric()).mean().with_columns(table=pl.lit("**mean**"))
    return pl.concat([table, mean], how="diagonal_relaxed")


def by_group(results):
    """The mean of every figure over each group of tables."""
    name = pl.col("table")
    groups = {
        "the 55": name.is_in(TABLES + MORE),
        "the 13": name.is_in(TABLES),
        "the 42": name.is_in(MORE),
        "not tuned on": ~name.is_in(TUNING),
        "text": name.is_in(TEXTS),
    }
    figures = pl.selectors.numeric().mean()
    return pl.concat(
        results.filter(rows).select(pl.lit(title).alias("tables"), figures)
        for title, rows in groups.items()
    )


def plot(name, curves, xlabel, ylabel):
    """Save curves, each a dict of x to y, as NAME.png in the working folder."""
    from matplotlib.figure import Figure

    ax = Figure((6, 3.6), layout="constrained").add_subplot(xlabel=xlabel, ylabel=ylabel)
    colors = {}
    for label, curve in curves.items():
        group, _, side = label.partition(": ")
        color = colors.setdefault(group, f"C{len(colors)}")
        style = "--" if side == "peer" else "o-"
        ax.plot(list(curve), list(curve.values()), style, color=color, markersize=3, label=label)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.figure.savefig(f"{name}.png")


def show(title, table, digits=1):
    """Print a Markdown table."""
    print(f"\n### {title}\n")
    print("| " + " | ".join(table.columns) + " |\n|" + "---|" * table.width)
    for row in table.iter_rows():
        cells = (f"{v:,.{digits}f}" if isinstance(v, float) else str(v or "") for v in row)
        print("| " + " | ".join(cells) + " |")
    print(flush=True)
