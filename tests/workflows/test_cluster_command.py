from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from fewlabel.evaluation.clusterers import CLUSTERERS

TRUTH = np.arange(90) % 3


@pytest.fixture(autouse=True)
def _points(cli):
    X = np.random.default_rng(0).normal(size=(90, 3)) + 9 * np.eye(3)[TRUTH]
    pl.DataFrame(X).with_columns(
        id=pl.format("P{}", pl.int_range(90)), kind=pl.Series(["a", "b", *[None] * 88])
    ).write_csv("p.csv")


@pytest.mark.parametrize("method", ["auto", *CLUSTERERS])
def test_clusters_keep_class_names_and_find_an_unnamed_group(cli, method):
    cli("cluster", "p.csv", "--clusters", "3", "--label", "kind", "--method", method, "--no-report")
    assert pl.read_csv("p.clustered.csv")["cluster"].to_list() == ["a", "b", "new 1"] * 30


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ("left,right\nP0,P3\n", ["--id", "id"]),
        ("P0;P3\n", ["--id", "id"]),
        ("row 1,row 2\n2,5\n", []),
    ],
)
def test_pairs_by_id_or_by_spreadsheet_row(cli, pairs, words):
    Path("apart.csv").write_text(pairs)
    result = cli(
        "cluster",
        "p.csv",
        "--clusters",
        "3",
        "--cannot-link",
        "apart.csv",
        "--method",
        "cop",
        "--no-report",
        *words,
    )
    clusters = pl.read_csv("p.clustered.csv")["cluster"]
    assert result["cannot_link"] == {"given": 1, "broken": []}
    assert clusters[0] != clusters[3]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("P998,P999\nP0,P1\n", "'P998'"),
        ("P0,P5\nP5,P1\n", "P0 - P5 - P1"),
        ("P0,P1,P2\n", "but has 3"),
    ],
)
def test_bad_pairs_are_named(cli, pairs, message):
    Path("same.csv").write_text(pairs)
    assert message in cli(
        "cluster",
        "p.csv",
        "--clusters",
        "3",
        "--label",
        "kind",
        "--id",
        "id",
        "--must-link",
        "same.csv",
        fails=True,
    )


def test_the_page_lists_what_broke(cli):
    Path("same.csv").write_text("P0,P1\n")
    result = cli(
        "cluster",
        "p.csv",
        "--clusters",
        "3",
        "--id",
        "id",
        "--must-link",
        "same.csv",
        "--method",
        "pck",
    )
    assert "<td>must-link</td><td>P0</td><td>P1</td>" in Path(result["report"]).read_text("utf-8")


def test_its_own_column_is_kept_and_never_learned_from(cli, fill):
    first = pl.read_csv(
        cli("cluster", "p.csv", "--clusters", "3", "--label", "kind", "--no-report")["output"]
    )
    first.write_csv("renamed.csv")
    assert "cluster" not in fill("renamed.csv", label="kind")["columns"]
    second = cli("cluster", "p.clustered.csv", "--clusters", "3", "--no-report")
    out = pl.read_csv(second["output"])
    assert "cluster" not in second["columns"]
    assert out.drop("cluster_2").equals(first)
    assert adjusted_rand_score(TRUTH, out["cluster_2"]) == 1


def test_classes_that_are_no_clusters_get_one_each_and_a_warning(cli):
    kinds = np.random.default_rng(0).choice(["a", "b"], 90, p=[0.75, 0.25])
    pl.read_csv("p.csv").with_columns(kind=pl.Series([*kinds[:45], *[None] * 45])).write_csv(
        "p.csv"
    )
    result = cli("cluster", "p.csv", "--clusters", "2", "--label", "kind", "--no-report")
    assert {group["name"] for group in result["clusters"]} == {"a", "b"}
    assert [warning["code"] for warning in result["warnings"]] == ["weak_clusters"]
