import re

import numpy as np
import polars as pl

import fewlabel as fl
from fewlabel.workflows import cluster, predict


def labeled(tickets, n=45):
    return tickets.with_columns(tickets["truth"].set(pl.Series(np.arange(len(tickets)) >= n), None))


def test_it_names_the_words_that_the_blend_needs_and_rows_of_that_class(tickets, tmp_path):
    out = fl.fill(labeled(tickets), "truth", why=True, save=tmp_path / "m", jobs=1).table
    assert out["truth_why"].is_null().equals(out["truth"].is_not_null(), check_names=False)
    rows, model = out.tail(-45), fl.load(tmp_path / "m")
    without_named, without_others = [], []
    for text, guess, why in rows.select("text", "truth_filled", "truth_why").rows():
        named, numbers = (part.split(", ") for part in why.split("; like rows "))
        assert set(named) <= set(text.split())
        assert set(out["truth"][list(map(int, numbers))]) == {guess}
        others = [word for word in text.split() if word not in named][: len(named)]
        for texts, gone in ((without_named, named), (without_others, others)):
            texts.append(" ".join(word for word in text.split() if word not in gone))
    is_guess = np.equal.outer(rows["truth_filled"].to_numpy(), model.classes_)
    whole, less_named, less_others = (
        model.predict_proba({"text": texts})[is_guess].mean()
        for texts in (rows["text"].to_list(), without_named, without_others)
    )
    assert whole - less_named > max(3 * (whole - less_others), 0.3)

    new = predict(tmp_path / "m", pl.DataFrame({"text": ["my parcel today"]}), why=True).table
    assert new["truth_why"].item() == "parcel"


def test_it_names_the_column_that_decides_and_not_its_idle_neighbors():
    rng = np.random.default_rng(0)
    X = pl.DataFrame(rng.normal(size=(300, 4)).round(2), ["a", "b", "c", "d"], orient="row")
    X = X.with_columns(kind=pl.Series(rng.choice(["p", "q"], 300)))
    is_blank = pl.Series(np.arange(300) >= 80)
    for y, column in ((X["c"] > 0, "c"), (X["kind"] + "!", "kind"), (9 * X["b"] + 0.001, "b")):
        out = fl.fill(X.with_columns(y=y.set(is_blank, None)), "y", why=True, jobs=1).table
        clear = out.filter(is_blank & (pl.col("b").abs() > 0.5) & (pl.col("c").abs() > 0.5))
        assert clear["y_why"].str.starts_with(f"{column} = ").mean() > 0.95


def test_chinese_words_are_named_whole_and_in_chinese():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=200)
    fillers = ["今天的", "这家店", "外卖", "我觉得", "朋友说", "真的"]
    texts = [
        "".join(rng.permutation([["难吃", "美味"][c], *rng.choice(fillers, 3)])) for c in truth
    ]
    frame = pl.DataFrame(
        {"评论": texts, "y": [int(c) if n < 40 else None for n, c in enumerate(truth)]}
    )
    why = fl.fill(frame, "y", why=True, lang="zh", jobs=1).table["y_why"].tail(-40)
    assert why.str.contains(r"^(难吃|美味).*；类似第 \d+、\d+ 行$").mean() > 0.95


def test_the_column_is_never_learned_from_and_a_users_notes_are_kept(tickets):
    out = fl.fill(labeled(tickets), "truth", why=True, jobs=1).table
    again = fl.fill(out, "truth", jobs=1)
    assert "truth_why" not in [*again.columns, *again.table.columns]
    notes = again.table.with_columns(truth_why=pl.Series(["mine"]).extend_constant(None, 359))
    assert fl.fill(notes, "truth", jobs=1).table["truth_why"][0] == "mine"


def test_clusters_are_named_by_what_sets_them_apart(tickets):
    result = cluster(labeled(tickets), 3, label="truth", why=True, jobs=1)
    for group in result.clusters:
        for word in re.findall("“(.*?)”", group.about) or [None]:
            having = tickets.filter(pl.col("text").str.contains(word))["truth"]
            assert having.unique().to_list() == [group.name]
    assert set(result.table["cluster_why"]) == {group.about for group in result.clusters}
