"""What is known before the first label: class lists, encoders, images, and unlabeled classes.

It needs the extra `encoders`, and the part `setfit` that package. Beside the tables, the folder
holds banking77_splits.csv.gz and cifar10_2k.zip. The lists in `classes/` were written once.
"""

import os
import tempfile
import time
import zipfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.preprocessing import scale

from benchmarks.protocol import TEXTS, Draw, arguments, draw, means, read, run, show
from fewlabel import ActiveLearner, AutoClassifier
from fewlabel.core import logistic_regression
from fewlabel.features.encoders.choice import ENGLISH_MODEL
from fewlabel.preparation.pretrained import IMAGE_VECTORS, TEXT_VECTORS

DIGITS = ["pendigits", "optdigits", "mnist_5k"]
N_NOVELTY_DRAWS = 100


def named_draw(folder, name, seed, n_labels, **options):
    """A `Draw` whose truth is the names of the classes."""
    case = draw(folder, name, seed, n_labels, **options)
    names = np.unique(read(folder, name)["label"].to_numpy()).astype(str)
    return Draw(case.X, names[case.truth], case.known & (n_labels > 0))


def labels(case):
    return np.where(case.known, case.truth, None)


def class_list(name, *columns):
    listed = pl.read_csv(Path(__file__).with_name("classes") / f"{name}.csv", infer_schema=False)
    return listed.select("class", *(column for column in columns if column in listed.columns))


def logistic(vectors, case):
    """The better in hindsight of two usual settings."""
    errors = []
    for X, C in ((vectors, 100), (scale(vectors), 1)):
        peer = logistic_regression(C=C).fit(X[case.known], case.truth[case.known])
        errors.append(case.error(peer.predict(X)))
    return min(errors)


def errors_with(case, lists, **options):
    """The error with each list of classes, and the last model."""
    learner, errors = ActiveLearner(case.X, labels(case), n_jobs=1, **options), {}
    for title, classes in lists.items():
        learner.list_classes(classes)
        errors[title] = case.error(learner.update().transduction_)
    return errors, learner.update()


def hundred_labels(folder, name, seed):
    case, listed = named_draw(folder, name, seed, 100), class_list(name, "description", "keywords")
    rotated = listed.with_columns(pl.col("class").gather(np.roll(np.arange(len(listed)), 1)))
    plain, _ = errors_with(case, {"words": None, "words, misleading list": rotated})
    lists = {"misleading list": rotated, "descriptions": listed, "encoder": class_list(name)}
    embedded, model = errors_with(case, lists, embed="auto")
    vectors, is_right = model.fit_.prepared.views[TEXT_VECTORS], model.transduction_ == case.truth
    covered = model.accuracy_.low <= is_right[~case.known].mean() <= model.accuracy_.high
    peer = {"logistic": logistic(vectors, case), "covered": 100.0 * covered}
    return {"table": name} | plain | dict(reversed(embedded.items())) | peer


def no_labels(folder, name, seed):
    case, described = named_draw(folder, name, seed, 0), class_list(name, "description")
    lists = {"descriptions": described}
    if "keywords" in (keywords := class_list(name, "keywords")).columns:
        lists["keywords"] = keywords
    plain, _ = errors_with(case, lists)
    embedded, model = errors_with(case, {"descriptions, encoder": described}, embed="auto")
    confidence = 100 * model.label_distributions_.max(axis=1).mean()
    return {"table": name} | plain | embedded | {"its confidence": confidence}


def banking(folder, n_per_class):
    table = read(folder, "banking77_splits")
    train, test, shots = (table.filter(split=s) for s in ("train", "test", f"train_{n_per_class}"))
    rows = pl.concat([shots, train.filter(~pl.col("text").is_in(shots["text"].to_list()))])
    y = rows["label"].set(rows["split"] == "train", None)
    model = AutoClassifier(embed=ENGLISH_MODEL, n_jobs=1).fit(rows.select("text"), y)
    embed = model.fit_.prepared.pretrained.texts
    peer = logistic_regression(C=100).fit(embed(shots), shots["label"])
    return {
        "labels a class": n_per_class,
        "accuracy": 100 * model.score(test.select("text"), test["label"]),
        "logistic": 100 * peer.score(embed(test), test["label"]),
    }


def images(unzipped, seed, per_class):
    table = pl.read_csv(Path(unzipped, "cifar10.csv")).sample(fraction=1, shuffle=True, seed=seed)
    truth, rank = table["label"].to_numpy(), pl.int_range(pl.len()).over("label")
    known = table.select(rank < (per_class or 2)).to_series().to_numpy().copy()
    known[np.flatnonzero(~known)[: 40 - known.sum()]] = True
    case = Draw(table.select("image"), truth, known)
    errors, model = errors_with(
        case, {"error": None}, roles={"image": "image"}, image_folder=unzipped
    )
    peer = logistic(model.fit_.prepared.views[IMAGE_VECTORS], case)
    return {"labels": "4 a class" if per_class else "40 at random"} | errors | {"logistic": peer}


def unlabeled_classes(folder, name):
    case = draw(folder, name, 0)
    learner, runs = ActiveLearner(case.X, n_jobs=1), []
    for seed in range(N_NOVELTY_DRAWS):
        rng, found = np.random.default_rng(seed), {}
        for n_left_out in (0, 2):
            is_novel = np.isin(case.truth, rng.permutation(10)[:n_left_out])
            labeled = rng.permutation(np.flatnonzero(~is_novel))[:100]
            known = np.isin(np.arange(len(is_novel)), labeled)
            learner.restore(np.where(known, case.truth, None), None)
            model = learner.update()
            found[f"warned, {n_left_out} unlabeled"] = any(
                n.code == "novel" for n in model.notices_
            )
        accuracy, claim = (model.transduction_ == case.truth)[~known].mean(), model.accuracy_
        runs.append(
            found
            | {
                "their rows marked": (model.novelty_[is_novel] >= 0.5).mean(),
                "other rows marked": (model.novelty_[~is_novel] >= 0.5).mean(),
                "accuracy": accuracy,
                "estimate": claim.estimate,
                "covered": bool(claim.low <= accuracy <= claim.high),
            }
        )
    return {"table": name} | (100 * pl.DataFrame(runs).mean()).row(0, named=True)


def beside_setfit(folder, seed):
    """Both start from a downloaded model and no cached vector, and predict every row."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    case = named_draw(folder, "ag_news", seed, 32, per_class=8, n_rows=2_000)
    texts = case.X["text"]
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, FEWLABEL_CACHE=scratch):
        start = time.perf_counter()
        ours = AutoClassifier(embed=ENGLISH_MODEL).fit(case.X, labels(case)).transduction_
        middle = time.perf_counter()
        shots = {"text": texts.filter(case.known).to_list(), "label": case.truth[case.known]}
        peer = SetFitModel.from_pretrained(ENGLISH_MODEL)
        settings = TrainingArguments(output_dir=scratch, save_strategy="no", report_to="none")
        Trainer(peer, settings, train_dataset=Dataset.from_dict(shots)).train()
        theirs = np.asarray(peer.predict(texts.to_list()))
        end = time.perf_counter()
    return {
        "error": case.error(ours),
        "seconds": middle - start,
        "SetFit's error": case.error(theirs),
        "its seconds": end - middle,
    }


def main():
    options = arguments(__doc__, ["100", "0", "banking", "images", "novel", "setfit"], draws=5)
    data, seeds, jobs = options.data, range(options.draws), options.jobs
    for part, trial in (("100", hundred_labels), ("0", no_labels)):
        if part in options.parts:
            results = run(trial, [(data, name, seed) for name in TEXTS for seed in seeds], jobs)
            show(f"The error with {part} labels", means(results))
    if "banking" in options.parts:
        show("banking77, on its test part", run(banking, [(data, 5), (data, 10)], jobs))
    if "images" in options.parts:
        with tempfile.TemporaryDirectory() as unzipped:
            zipfile.ZipFile(Path(data, "cifar10_2k.zip")).extractall(unzipped)
            cases = [(unzipped, seed, n) for n in (None, 4) for seed in range(2 * options.draws)]
            table = means(run(images, cases, jobs), by="labels")
        show("cifar10_2k", table.with_columns(ratio=pl.col("error") / pl.col("logistic")), 2)
    if "novel" in options.parts:
        show("Unlabeled classes", run(unlabeled_classes, [(data, name) for name in DIGITS], jobs))
    if "setfit" in options.parts:
        show("ag_news, 32 labels", pl.DataFrame([beside_setfit(data, seed=0)]))


if __name__ == "__main__":
    main()
