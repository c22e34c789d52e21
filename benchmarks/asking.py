"""Whether asked labels beat random ones, and whether `recheck` finds flipped labels."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.protocol import TABLES, arguments, draw, means, plot, run, show, with_mean
from benchmarks.quality import honesty
from fewlabel import AutoClassifier

CLUSTERED = ["pendigits", "optdigits", "dry_bean", "segment", "mushroom"]


def rounds(folder, name, seed):
    """From 50 random labels, five rounds of 20 asked ones against as many more at random."""
    first = asked = draw(folder, name, seed, 50)
    picked, found = np.zeros(len(first.y), dtype=bool), {"table": name}
    for n_labels in range(50, 151, 20):
        model = AutoClassifier(n_jobs=1).fit(asked.X, asked.y, picked=picked)
        found[f"asked {n_labels}"] = asked.error(model.transduction_)
        if n_labels < 150:
            questions, known = model.ask(20), asked.known.copy()
            picked[questions.uncertain] = True
            known[np.r_[questions.uncertain, questions.random]] = True
            asked = replace(asked, known=known)
    found["random 50"] = found["asked 50"]
    for n_labels in (90, 150) if name in CLUSTERED else (150,):
        case = draw(folder, name, seed, n_labels)
        found[f"random {n_labels}"] = case.error(
            AutoClassifier(n_jobs=1).fit(case.X, case.y).transduction_
        )
    return found | honesty(model, asked)


def flips(folder, name, seed):
    case, rng = draw(folder, name, seed, 300), np.random.default_rng(seed)
    flipped, y, n_classes = (
        rng.choice(np.flatnonzero(case.known), 15, replace=False),
        case.y,
        case.truth.max() + 1,
    )
    y[flipped] = (y[flipped] + rng.integers(1, n_classes, 15)) % n_classes
    marked = AutoClassifier(n_jobs=1).fit(case.X, y).ask().recheck
    return {
        "table": name,
        "marked": float(len(marked)),
        "of them flipped": float(np.isin(marked, flipped).sum()),
    }


def main():
    options = arguments(__doc__, ["rounds", "recheck"])

    def each(trial, names):
        return means(
            run(
                trial,
                [(options.data, n, s) for n in names for s in range(options.draws)],
                options.jobs,
            )
        )

    if "recheck" in options.parts:
        table = each(flips, CLUSTERED)
        show("15 of 300 labels flipped", table)
        print(
            "Flipped among the marked: "
            f"{table['of them flipped'].sum() / table['marked'].sum():.0%}"
        )
    if "rounds" in options.parts:
        table = each(rounds, TABLES)
        final = table.select(
            "table", "asked 150", "random 150", "calibration", "covered", "width", "bias"
        )
        show(
            "Error at 150 labels",
            with_mean(final),
        )
        curve = (
            table.filter(pl.col("table").is_in(CLUSTERED))
            .select(pl.col("^(asked|random) .*$"))
            .mean()
        )
        show("Mean error on " + ", ".join(CLUSTERED), curve)
        points = [(*key.split(), value) for key, value in curve.row(0, named=True).items()]
        curves = {way: {int(n): e for w, n, e in points if w == way} for way in ("asked", "random")}
        plot("asking_curve", curves, "Labels", "Error, in percent")
        print(f"Ratio: {curve['asked 150'][0] / curve['random 150'][0]:.3f}")


if __name__ == "__main__":
    main()
