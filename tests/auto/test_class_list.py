import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn.base import clone

import fewlabel as fl
from fewlabel.labels.class_list import split_keywords

KEYWORDS = {"billing": "refund; invoice", "delivery": "parcel", "login": "password"}
LISTED = {name: {"keywords": keywords} for name, keywords in KEYWORDS.items()}


def fitted(tickets, y, classes=LISTED):
    return fl.AutoClassifier(classes=classes, n_jobs=1).fit(tickets.select("text"), y)


def first(tickets, n, without=None):
    truth = tickets["truth"].to_numpy()
    return np.where((np.arange(len(truth)) < n) & (truth != without), truth, None)


def accuracy(model, tickets):
    return np.mean(model.predict(tickets) == tickets["truth"].to_numpy())


@pytest.mark.parametrize(
    "classes",
    [
        LISTED,
        LISTED | {"billing": None},
        {"billing": "A refund", "delivery": "A late parcel", "login": "A password"},
        pl.DataFrame({"class": list(KEYWORDS), "Key words": list(KEYWORDS.values())}),
    ],
    ids=["keywords", "one class for the rest", "descriptions", "frame"],
)
def test_the_list_alone_fills_claims_nothing_and_asks_at_random(tickets, classes):
    model = clone(fitted(tickets, first(tickets, 0), classes))
    model.fit(tickets.select("text"), first(tickets, 0))
    assert accuracy(model, tickets) > 0.95
    assert model.accuracy_ is None
    assert len(model.ask(20).random) == 20


def test_a_listed_class_without_a_label_is_predicted_asked_about_and_saved(tickets, tmp_path):
    model = fitted(tickets, first(tickets, 50, without="login"))
    assert accuracy(model, tickets) > 0.95
    assert tickets["truth"][model.ask(20).rows[:3]].to_list().count("login") >= 2
    np.testing.assert_allclose(model.predict_proba(tickets), model.training_predictions_, atol=1e-9)
    fl.save(model, tmp_path / "m")
    assert (fl.load(tmp_path / "m").predict(tickets) == model.predict(tickets)).all()


def test_the_labels_overrule_a_misleading_list(tickets):
    swapped = dict(zip(LISTED, np.roll(list(LISTED.values()), 1), strict=True))
    assert accuracy(fitted(tickets, first(tickets, 0), swapped), tickets) < 0.1
    assert accuracy(fitted(tickets, first(tickets, 40), swapped), tickets) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_any_rounds_with_a_changing_list_give_valid_probabilities(tickets, seed):
    rng, names = np.random.default_rng(seed), [*LISTED, "other", "spare"]
    X = tickets.select("text", size=rng.random(len(tickets))).head(120)
    learner = fl.ActiveLearner(X, n_jobs=1, cv=2)
    for _ in range(6):
        learner.list_classes({name: LISTED.get(name) for name in names if rng.random() < 0.7})
        rows = learner.ask(int(rng.integers(1, 6))).rows
        learner.answer(rows, [rng.choice([*names, None]) for _ in rows])
        if learner.can_update():
            probabilities = learner.update().predict_proba(X)
            assert probabilities.shape[1] == len(learner.update().classes_)
            np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_numbers_stay_numbers(tickets):
    codes = {name: code for code, name in enumerate(LISTED)}
    y = [codes.get(label, -1) for label in first(tickets, 20, without="login")]
    model = fitted(tickets, y, {str(codes[name]): about for name, about in LISTED.items()})
    assert model.classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize("typed", ["a b;c", "a  b； c；", "a b, c", "a b、c", "a b\nc;c"])
def test_keywords_split_as_people_type_them(typed):
    assert split_keywords(typed) == ("a b", "c")


def test_fill_adds_the_column_from_a_chinese_workbook_of_classes(cli, tickets):
    book = openpyxl.Workbook()
    for row in [("类别", "关键词"), *KEYWORDS.items(), (None, None), ("never", "zebra")]:
        book.active.append(row)
    book.save("classes.xlsx")
    tickets.drop("truth").write_csv("t.csv")
    result = cli("fill", "t.csv", "--label=topic", "--classes=classes.xlsx", "--out=o.xlsx")
    sheet = openpyxl.load_workbook("o.xlsx").active
    filled = [row[2] for row in sheet.iter_rows(min_row=2, values_only=True)]
    assert np.mean(filled == tickets["truth"].to_numpy()) > 0.95
    assert (result["labeled"], result["accuracy"], result["ask"]["random"]) == (0, None, 20)
    assert {"column_added", "unmatched_class"} <= {w["code"] for w in result["warnings"]}
    assert (
        "did you mean"
        in cli("fill", "o.xlsx", "--label=topics", "--classes=classes.xlsx", fails=True).lower()
    )
    assert "never" in sheet.data_validations.dataValidation[0].formula1


def test_a_label_outside_the_list_is_pointed_out_and_kept(fill, tickets, tmp_path):
    y = first(tickets, 30)
    y[:2] = "Billing ", "delivry"
    tickets.select("text", y=pl.Series(y.tolist())).write_csv("t.csv")
    (tmp_path / "c.csv").write_text("Class\nBILLING\ndelivery\nlogin\n")
    result = fill("t.csv", "--classes=c.csv", label="y")
    (message,) = (w["message"] for w in result["warnings"] if w["code"] == "unlisted_label")
    assert ": 'delivry' (perhaps 'delivery'); correct" in message
    assert result["classes"] == ["billing", "delivery", "delivry", "login"]


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("name\na\nb\n", [], "no column 'class'"),
        ("class\nSpam\nspam\n", [], "listed twice"),
        ("class,keywords\na,zebra\nb,yak\n", [], "a keyword or description that matches"),
        ("class\na\nb\n", ["--task=regression"], "Numbers have no classes"),
        ("class\na\nb\n", ["--out=c.csv"], "c.csv"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(fill, tickets, tmp_path, text, flags, words):
    tickets.select("text").write_csv("t.csv")
    (tmp_path / "c.csv").write_text(text)
    assert words in fill("t.csv", "--classes=c.csv", *flags, fails=True)
    assert (tmp_path / "c.csv").read_text() == text
