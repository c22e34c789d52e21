"""From no labels, 20 to start and six answered rounds, through files and through the learner."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.protocol import MORE, NUMERIC, TABLES, TEXTS, arguments, read, run, show
from fewlabel import ActiveLearner, workflows

EVERY_TABLE = [*TABLES, "mammography", "titanic", *MORE, *TEXTS, "banking77", *NUMERIC]
N_ROUNDS = 6


def through_files(X, truth, seed):
    """The last round's predictions, the rows still blank, and the task that `fill` detected."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        X.write_csv(path)
        result = workflows.start(path, "label", seed=seed, jobs=1)
        for _ in range(N_ROUNDS + 1):
            table = pl.read_csv(result.output, infer_schema=False)
            is_asked = pl.col("label_ask").is_in(["start", "uncertain", "random"])
            answers = pl.when(is_asked).then(truth.cast(pl.String)).otherwise("label")
            table.with_columns(label=answers).write_csv(result.output)
            result = workflows.fill(result.output, "label", seed=seed, jobs=1, report=False)
        table = pl.read_csv(result.output, infer_schema=False)
    filled = table["label_filled"].cast(float if result.task == "regression" else truth.dtype)
    return filled.to_numpy(), table["label"].is_null().to_numpy(), result.task


def through_the_learner(X, truth, task, seed):
    learner = ActiveLearner(X, task=task, random_state=seed, n_jobs=1)
    for _ in range(N_ROUNDS + 1):
        rows = learner.ask(20).rows
        learner.answer(rows, truth[rows])
    return learner.update().transduction_, ~learner.labels.known


def loop(folder, name, seed):
    table = read(folder, name).sample(fraction=1, shuffle=True, seed=seed)
    X, truth = table.drop("label"), table["label"]
    task = "regression" if name in NUMERIC else "classification"

    def error(predicted, blank):
        if task == "regression":
            return np.sqrt(np.mean((predicted - truth.to_numpy())[blank] ** 2))
        return 100 * np.mean((predicted != truth.to_numpy())[blank])

    start = time.perf_counter()
    *from_files, detected = through_files(X, truth, seed)
    middle = time.perf_counter()
    from_learner = through_the_learner(X, truth, task, seed)
    return {
        "table": name,
        "rows": len(table),
        "task found": "yes" if detected == task else "no",
        "error, files": error(*from_files),
        "error, learner": error(*from_learner),
        "seconds, files": middle - start,
        "seconds, learner": time.perf_counter() - middle,
    }


def main():
    options = arguments(__doc__, EVERY_TABLE, draws=1)
    cases = [(options.data, name, seed) for name in options.parts for seed in range(options.draws)]
    show("After 140 labels: the error in percent, or the RMSE", run(loop, cases, options.jobs))


if __name__ == "__main__":
    main()
