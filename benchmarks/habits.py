"""Whether the figures of `fill` and `evaluate` hold when people work as they really do."""

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_predict

from benchmarks.protocol import MORE, TABLES, TEXTS, arguments, by_group, read, run, show
from fewlabel import TableEncoder, workflows

N_ROWS, N_MORE = 3_000, 40


class Sheet:
    """A table with a `label` column to fill in, and the truth that the workflows never see."""

    def __init__(self, rows, seed):
        self.truth = rows["label"].cast(pl.String).to_numpy()
        self.frame = rows.with_columns(label=pl.lit(None, pl.String))
        self.options = {"seed": seed, "jobs": 1, "task": "classification"}

    def label(self, rows, labels=None):
        labels = self.truth[rows] if labels is None else labels
        self.frame = self.frame.with_columns(self.frame["label"].clone().scatter(rows, labels))

    def append(self, other):
        self.frame = pl.concat([self.frame, other.frame], how="diagonal")
        self.truth = np.r_[self.truth, other.truth]

    def asked(self, kinds=("start", "uncertain", "random")):
        return self.frame["label_ask"].is_in(kinds).arg_true().to_numpy()

    def start(self, **options):
        self.frame = workflows.start(self.frame, "label", jobs=1, **options).table

    def fill(self, **options):
        result = workflows.fill(self.frame, "label", **self.options | options)
        self.frame = result.table
        return result

    def is_right(self):
        return (self.frame["label_filled"] == pl.Series(self.truth)).to_numpy()

    def judge(self):
        """Fill, and compare the figures with the truth. Without any, label 40 random rows first."""
        result = self.fill(ask=N_MORE, ask_random=True)
        found = {"figure at once": 100.0 * bool(result.accuracy)}
        if result.accuracy is None:
            self.label(self.asked())
            result = self.fill()
        found["figure in the end"] = 100.0 * bool(result.accuracy)
        accuracy = self.is_right()[self.frame["label"].is_null().to_numpy()].mean()
        totals = (result.totals or {}).items()
        shares = [covers(share, np.mean(self.truth == name)) for name, share in totals]
        return found | claim(result.accuracy, accuracy) | {"totals covered": mean(shares)}


def covers(interval, truth):
    return 100.0 * (interval.low - 1e-9 <= truth <= interval.high + 1e-9)


def claim(interval, truth):
    if interval is None:
        return {"covered": None, "width": None}
    return {"covered": covers(interval, truth), "width": 100 * (interval.high - interval.low)}


def mean(values):
    return float(np.mean(values)) if values else None


def shuffled(table, seed):
    return table.sample(min(len(table), N_ROWS), shuffle=True, seed=seed)


def repeats(table, seed):
    """Half of the rows are identical, and 100 are asked at random."""
    rows = shuffled(table, seed)[: N_ROWS // 2]
    sheet = Sheet(shuffled(pl.concat([rows, rows[[0] * len(rows)]]), seed), seed)
    sheet.start(ask=100, ask_random=True, seed=seed)
    sheet.label(sheet.asked())
    return sheet.judge()


def skips(table, seed):
    """Of 200 random rows, the quarter that a forest with every label finds hardest stays blank."""
    rows = shuffled(table, seed)
    sheet, X = Sheet(rows, seed), TableEncoder().fit_transform(rows.drop("label"))
    codes, forest = np.unique(sheet.truth, return_inverse=True)[1], ExtraTreesClassifier(30)
    chances = cross_val_predict(
        forest.set_params(random_state=seed), X, codes, cv=3, method="predict_proba"
    )
    sheet.start(ask=200, ask_random=True, seed=seed)
    asked = sheet.asked()
    sheet.label(asked[np.argsort(chances[asked, codes[asked]], kind="stable")[50:]])
    return sheet.judge()


def unreached(table, seed):
    """Of 200 random rows, the first 100 are labeled so far."""
    sheet = Sheet(shuffled(table, seed), seed)
    sheet.start(ask=200, ask_random=True, seed=seed)
    sheet.label(sheet.asked()[:100])
    return sheet.judge()


def first_rows(table, seed):
    """The first 150 rows are labeled, in a file in its own order that starts at any of its rows."""
    rng = np.random.default_rng(seed)
    order = np.roll(np.arange(len(table)), -rng.integers(len(table)) if seed else 0)
    is_kept = rng.random(len(table)) < N_ROWS / len(table)
    is_kept[:150] = True
    sheet = Sheet(table[order[is_kept]], seed)
    sheet.label(np.arange(150))
    return sheet.judge()


def first_of_shuffled(table, seed):
    """The same in a shuffled file, beside the width where those labels lie all over the file."""
    rows = shuffled(table, seed)
    first, order = Sheet(rows, seed), np.random.default_rng(seed).permutation(len(rows))
    first.label(np.arange(150))
    scattered = Sheet(rows[order], seed)
    scattered.label(np.flatnonzero(order < 150))
    return first.judge() | {"width, scattered": scattered.judge()["width"]}


def appended(table, seed):
    """After 100 random labels, a quarter as many rows are added, all of the rarest large class."""
    rows = shuffled(table, seed)
    sizes = rows["label"].value_counts().sort("count", "label")
    topic = sizes.filter(pl.col("count") >= pl.col("count").max() / 4)["label"][0]
    is_new = (pl.col("label") == topic) & (
        pl.col("label").cum_count().over("label") <= len(rows) / 5
    )
    sheet = Sheet(rows.filter(~is_new), seed)
    sheet.label(np.random.default_rng(seed).permutation(len(sheet.truth))[:100])
    sheet.fill(ask=0)
    sheet.append(Sheet(rows.filter(is_new), seed))
    return sheet.judge()


def picks(table, seed):
    """After 300 random labels, a third of one class's rows get its label, 95% of them rightly."""
    sheet, rng = Sheet(shuffled(table, seed), seed), np.random.default_rng(seed)
    order = rng.permutation(len(sheet.truth))
    sheet.label(order[:300])
    before, blanks = sheet.fill(ask=0).accuracy, order[300:]
    name = pl.Series(sheet.truth).mode().min()
    hits = blanks[sheet.truth[blanks] == name][::3]
    hits = np.r_[hits, blanks[sheet.truth[blanks] != name][: len(hits) // 19]]
    sheet.label(hits, [name] * len(hits))
    return sheet.judge() | {"width before": 100 * (before.high - before.low)}


def few_blanks(table, seed):
    """All but 25 of 1,000 rows are labeled."""
    sheet = Sheet(shuffled(table, seed)[:1_000], seed)
    sheet.label(np.random.default_rng(seed).permutation(len(sheet.truth))[25:])
    found, is_blank = sheet.judge(), sheet.frame["label"].is_null()
    gap = sheet.frame.filter(is_blank)["label_confidence"].cast(float).mean()
    return found | {"confidence - accuracy": 100 * (gap - sheet.is_right()[is_blank].mean())}


def evaluated(table, seed):
    """`evaluate` scores another model's guesses on the 140 labels of a file from our loop."""
    sheet = Sheet(shuffled(table, seed), seed)
    other = Sheet(shuffled(table, seed), seed)
    other.label(np.random.default_rng(seed).permutation(len(other.truth))[:60])
    other.fill(ask=0)
    sheet.start(seed=seed)
    for _ in range(7):
        sheet.label(sheet.asked())
        sheet.fill()
    frame = sheet.frame.with_columns(guess=other.frame["label_filled"])
    result = workflows.evaluate(frame, "label", predicted="guess", task="classification")
    accuracy = result.scores and result.scores.accuracy
    return {"figure at once": 100.0 * bool(accuracy)} | claim(accuracy, other.is_right().mean())


HABITS = {
    habit.__name__: habit
    for habit in (
        *(repeats, skips, unreached, first_rows, first_of_shuffled),
        *(appended, picks, few_blanks, evaluated),
    )
}


def trial(habit, folder, name, seed):
    return {"table": name} | HABITS[habit](read(folder, name), seed)


def main():
    options = arguments(__doc__, HABITS, draws=2)
    for habit in options.parts:
        draws = [(name, seed) for name in TABLES + MORE for seed in range(options.draws)]
        draws += [(name, seed) for name in TEXTS for seed in range(3 * options.draws)]
        results = run(trial, [(habit, options.data, *one) for one in draws], options.jobs)
        show(HABITS[habit].__doc__, by_group(results))


if __name__ == "__main__":
    main()
