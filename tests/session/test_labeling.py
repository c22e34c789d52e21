"""Labeling without the web: what is stored, what is asked, and what comes out."""

import csv
import io
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

from fewlabel import InputError, load, workflows
from fewlabel.labels.resolution import resolve
from fewlabel.session.browsing import Browser, Query
from fewlabel.session.download import download
from fewlabel.session.workspace import Workspace
from fewlabel.sheets.options import FillOptions
from fewlabel.tables import open_table, source, write_table

FORMAT_1 = Path(__file__).parent / "format_1"


@contextmanager
def opened(path, label="status", **options):
    with closing(Workspace(FillOptions(jobs=1, **options))) as workspace:
        workspace.take_table(Path(path), label)
        yield workspace


def settled(workspace):
    for _ in range(6_000):
        if not (view := workspace.view()["labeling"])["is_updating"]:
            return view
        time.sleep(0.01)
    raise TimeoutError


def play(workspace, truth, n, each=5):
    """Answer what is asked, letting the model catch up now and then."""
    for number in range(n):
        view = settled(workspace) if number % each == 0 else workspace.view()["labeling"]
        asked = view["queue"][0]
        workspace.labeling.answer(asked["row"], truth[asked["row"]], asked["kind"])


def downloaded(workspace, folder, kind="table"):
    name, data = download(workspace.labeling, kind)
    (path := folder / name).write_bytes(data)
    return path


def labels_by_id(workspace):
    labels = workspace.labeling.history.labels
    return {
        id: label
        for id, label in zip(workspace.labeling.sheet.cells["id"], labels, strict=True)
        if label
    }


@pytest.fixture
def blank(customers, tmp_path):
    customers.drop("truth", "status").write_csv(path := tmp_path / "blank.csv")
    return path


def test_from_no_labels_to_a_file_on_which_fill_agrees(blank, customers, tmp_path):
    before = blank.read_bytes()
    with opened(blank) as workspace:
        play(workspace, customers["truth"], 65)
        view = settled(workspace)
        path, model = downloaded(workspace, tmp_path), downloaded(workspace, tmp_path, "model")
        assert b"status in blank.csv" in download(workspace.labeling, "report")[1]
    out = pl.read_csv(path)
    assert (blank.read_bytes(), path.name) == (before, "blank.filled.csv")
    assert (out["status"] == customers["truth"]).sum() == out["status"].count() == 65
    counts = dict(out["status_picked"].drop_nulls().value_counts().rows())
    assert (counts.keys(), counts["start"]) == ({"start", "uncertain", "random"}, 20)
    assert 9 <= counts["random"] <= 15  # a quarter of the others

    result = workflows.fill(path, "status", report=False, jobs=1)
    assert view["curve"][-1][:2] == [65, pytest.approx(result.accuracy.estimate)]
    assert pl.read_csv(result.output)["status_picked"].equals(out["status_picked"])
    assert (load(model).predict(customers) == customers["truth"].to_numpy()).mean() > 0.8
    with opened(path) as again:
        assert again.labeling.history.origins.tolist() == out["status_picked"].to_list()


def test_a_random_row_comes_without_a_guess(table):
    with opened(table) as workspace:
        queue = settled(workspace)["queue"]
    assert {(asked["kind"], "ranking" in asked) for asked in queue} == {
        ("uncertain", True),
        ("random", False),
    }


@pytest.mark.parametrize("seed", range(3))
def test_any_steps_are_resumed_as_they_were_and_undone_to_the_file(table, seed):
    rng, states = np.random.default_rng(seed), []

    def state(workspace):
        history = workspace.labeling.history
        origins = np.where(history.known, history.origins, None)
        return history.labels.tolist(), origins.tolist(), history.classes, history.skipped

    with opened(table) as workspace:
        for step in range(25):
            labeling, row = workspace.labeling, int(rng.integers(240))
            states.append(state(workspace))
            some_class = rng.choice([*labeling.history.classes, "new"])
            steps = [
                (labeling.answer, row, some_class, "random"),
                (labeling.answer, row, None),
                (labeling.skip, row, "uncertain"),
                (labeling.label_many, rng.permutation(240)[:9], some_class),
                (labeling.add_classes, [f"class {step}"]),
                (labeling.rename_class, labeling.history.classes[0], some_class),
            ]
            action, *arguments = steps[rng.integers(len(steps))]
            action(*arguments)
        last = state(workspace)
        assert settled(workspace)["n_labels"] == sum(map(bool, last[0]))
    with opened(table) as workspace:
        assert state(workspace) == last
        for earlier in reversed(states):
            workspace.labeling.undo()
            assert state(workspace) == earlier


def test_labels_follow_their_rows_or_it_says_why_not(blank, customers):
    with opened(blank) as workspace:
        for row in range(6):
            workspace.labeling.answer(row, "ab"[row % 2])
    frame = customers.drop("truth", "status").with_columns(note=pl.lit("new"), status=None)
    frame = frame.with_columns(
        frame["plan"].scatter(0, "edited"), frame["status"].cast(str).scatter(1, "c")
    )
    pl.concat([frame.reverse(), frame.tail(3).with_columns(id=pl.lit("9"))]).write_csv(
        blank, float_precision=4
    )
    with opened(blank) as workspace:
        assert labels_by_id(workspace) == {
            "000001": "c",
            "000002": "a",
            "000003": "b",
            "000004": "a",
            "000005": "b",
        }
        notes = " ".join(workspace.view()["labeling"]["notes"])
        assert "1 saved answer is not in use, as its row (then 2)" in notes
        assert "The label of 1 row (240) was changed" in notes
    frame.drop("share").write_csv(blank)
    with pytest.raises(InputError, match="no longer has 'share'"), opened(blank):
        pass


def test_an_input_that_is_sorted_while_the_page_is_open_downloads_rightly(
    table, customers, tmp_path
):
    with opened(table) as workspace:
        workspace.labeling.answer(1, "other")
        customers.drop("truth").reverse().write_csv(table)
        out = pl.read_csv(downloaded(workspace, tmp_path))
    assert out.filter(status="other").select("id", "status_picked").rows() == [(1, "chosen")]


def test_an_answer_that_a_download_cannot_place_is_named(table, customers, tmp_path):
    with opened(table) as workspace:
        workspace.labeling.answer(1, "stays")
        customers.drop("truth").with_columns(customers["plan"].scatter(1, "x")).write_csv(table)
        downloaded(workspace, tmp_path)
        assert "1 saved answer is not in use" in workspace.view()["labeling"]["notes"][0]


def test_an_answer_stays_on_the_blank_one_of_identical_rows_that_swap(tmp_path):
    frame = pl.DataFrame({"x": [1.5, 1.5, 2.5, 7.5], "status": ["a", None, "b", None]})
    frame.write_csv(path := tmp_path / "t.csv")
    with opened(path) as workspace:
        workspace.labeling.answer(1, "a")
    frame.reverse().write_csv(path)
    with opened(path) as workspace:
        assert workspace.labeling.history.labels.tolist() == [None, "b", "a", "a"]


def test_a_listed_class_stays_renamed_and_one_added_to_the_file_appears(blank, tmp_path):
    (listed := tmp_path / "c.csv").write_text("class,keywords\nleaves,monthly\nstays,yearly\n")
    with opened(blank, classes=listed) as workspace:
        workspace.labeling.rename_class("leaves", "goes")
    listed.write_text(listed.read_text() + "new,\n")
    with opened(blank, classes=listed) as workspace:
        found = {one.name: one.keywords for one in workspace.labeling.classes}
    assert found == {"goes": ("monthly",), "stays": ("yearly",), "new": ()}


def test_a_second_page_is_refused_and_fill_says_that_answers_wait(table, blank, fill):
    with opened(table) as workspace, opened(blank) as other:
        workspace.labeling.answer(1, "stays")
        other.labeling.answer(1, "stays")
        with pytest.raises(InputError, match="Another page"), opened(table):
            pass
        assert fill(table)["warnings"][0]["code"] == "answers_waiting"
    assert "t.csv.answers.sqlite" in fill(table)["warnings"][0]["message"]
    assert "holds answers" in fill(blank, fails=True)


def test_a_full_disk_changes_nothing_and_says_so(table):
    with opened(table) as workspace:
        settled(workspace)
        workspace.labeling._file._connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(InputError, match="free some space"):
            workspace.labeling.label_many(np.arange(240), "stays")
        assert workspace.view()["labeling"]["n_labels"] == 60


def test_the_answers_are_private_and_a_look_leaves_none(table):
    table.chmod(0o600)
    with opened(table) as workspace:
        assert workspace.labeling.answer_path.stat().st_mode == table.stat().st_mode
    assert list(table.parent.iterdir()) == [table]


def test_format_1_still_opens(tmp_path):
    """These files were written once. Never write them again: add a folder for a new format."""
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    with opened(tmp_path / "rows.csv", "kind") as workspace:
        history = workspace.labeling.history
        assert history.labels.tolist() == [
            "甲",
            "small",
            "甲",
            "small",
            "small",
            None,
            None,
            "small",
        ]
        assert history.origins[:5].tolist() == [None, "start", "random", "chosen", "chosen"]
        assert (history.classes, history.skipped) == (["甲", "small", "unused"], {5})
        assert workspace.view()["labeling"]["goal"] == 0.9


@pytest.mark.parametrize(("damage", "words"), [(None, "not a whole"), (99, "upgrade")])
def test_damaged_and_newer_answers_are_refused_and_kept(tmp_path, damage, words):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "rows.csv.answers.sqlite"
    if damage is None:
        path.write_text("no database " * 50)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(f"PRAGMA user_version = {damage}")
    before = path.read_bytes()
    with pytest.raises(InputError, match=words), opened(tmp_path / "rows.csv", "kind"):
        pass
    assert path.read_bytes() == before


def test_classes_are_merged_deleted_and_kept_readable(table):
    with opened(table) as workspace:
        labeling = workspace.labeling
        labeling.answer(1, " STAYS")
        assert (labeling.history.labels[1], labeling.history.classes) == (
            "stays",
            ["leaves", "stays"],
        )
        for name in ("?", " ", "NA", "#REF!", "leaves; stays"):
            with pytest.raises(InputError):
                labeling.add_classes([name])
        labeling.rename_class("leaves", "stays")
        assert [(c["name"], c["n_labels"]) for c in settled(workspace)["classes"]] == [
            ("stays", 61)
        ]
        labeling.delete_class("stays")
        assert settled(workspace)["n_labels"] == 0


def test_search_filters_and_sorting_match_polars(table, customers):
    with opened(table) as workspace:
        settled(workspace)
        browser = Browser(workspace.labeling)
        frame = customers.with_row_index()
        query = Query(search="MONTHLY 2021-", source="predicted", sort=1, descending=True)
        wanted = frame.filter(
            pl.col("joined").str.starts_with("2021"), pl.col("status").is_null(), plan="monthly"
        )
        found = browser.page(query, 0)["rows"]
        assert [row["row"] for row in found] == wanted.sort("spend", descending=True)[
            "index"
        ].to_list()
        sure = browser.page(Query(label="stays", lowest=0.8, sort="confidence"), 0)["rows"]
        assert {row["label"] for row in sure} == {"stays"}
        assert 0.8 <= sure[0]["confidence"] <= sure[-1]["confidence"]

        workspace.labeling.label_many(browser.to_label(Query(search="monthly")), "leaves")
        history = workspace.labeling.history
        assert set(history.origins[history.steps[0].rows]) == {"accepted", "chosen"}
        assert history.labels[::4].tolist() == customers["status"].to_list()[::4]


def test_a_label_that_looks_wrong_is_listed_with_what_the_others_suggest(tmp_path):
    x = np.r_[np.arange(40), 100 + np.arange(40)] + 0.5
    labels = ["a"] * 40 + ["b"] * 40
    labels[20] = "b"
    pl.DataFrame({"x": x, "status": labels}).write_csv(tmp_path / "t.csv")
    with opened(tmp_path / "t.csv") as workspace:
        settled(workspace)
        rows = Browser(workspace.labeling).page(Query(source="recheck"), 0)["rows"]
    assert [(row["row"], row["expected"]) for row in rows] == [(20, "a")]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl"])
@pytest.mark.parametrize("kind", ["numbers", "codes", "new"])
def test_answers_go_into_any_format_in_the_columns_own_type(
    customers, tmp_path, monkeypatch, extension, kind
):
    monkeypatch.setattr(source, "_BATCH_CELLS", 300)
    given = (customers["status"] == "stays").cast(int) * (1 if kind == "codes" else 7)
    frame = customers.drop("truth", "status")
    frame = frame if kind == "new" else frame.with_columns(status=given)
    write_table(path := tmp_path / f"t.{extension}", [frame], source.Frame(path, frame))
    answer = 2 if kind == "codes" else 2.5
    with opened(path, task="classification" if kind == "codes" else "regression") as workspace:
        workspace.labeling.answer(239, answer, "random")
        workspace.labeling.answer(0, None)
        out = open_table(downloaded(workspace, tmp_path)).read()
    expected = [None] * 239 if kind == "new" else [None, *given[1:-1]]
    assert out["status"].cast(float).to_list() == [*expected, answer]
    assert out["status"].dtype.is_numeric() == (extension != "csv")
    assert (out["status_picked"][239], out["status_source"][0]) == ("random", "predicted")


@pytest.mark.parametrize("out", ["o.csv", "o.xlsx"])
def test_a_class_typed_on_the_page_cannot_run_in_a_spreadsheet(table, out):
    with opened(table, out=out) as workspace:
        workspace.labeling.answer(1, "=1+1")
        name, data = download(workspace.labeling, "table")
    if name == "o.csv":
        assert list(csv.reader(io.StringIO(data.decode())))[2][5:7] == ["'=1+1"] * 2
    else:
        assert openpyxl.load_workbook(io.BytesIO(data)).active["F3"].data_type == "s"


@pytest.mark.parametrize(
    ("labels", "answer", "classes"),
    [
        (["a", "NA", None], "A class", ["NA", "a"]),
        (["12", "31", "25"], "Classes", ["12", "25", "31"]),
    ],
)
def test_what_would_stop_fill_is_a_choice_that_is_remembered(tmp_path, labels, answer, classes):
    pl.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "status": [*labels, None]}).write_csv(
        tmp_path / "t.csv"
    )
    with opened(tmp_path / "t.csv") as workspace:
        workspace.choose(dict(workspace.view()["start"]["choice"]["answers"])[answer])
        workspace.labeling.answer(3, classes[0])
    with opened(tmp_path / "t.csv") as workspace:
        assert workspace.labeling.history.classes == classes


def test_the_table_hides_the_guess_of_every_row_that_was_offered_at_random(table):
    with opened(table) as workspace:
        settled(workspace)
        offered = workspace.labeling.draw_random()
        workspace.labeling.answer(offered[0], "stays", "random")
        browser = Browser(workspace.labeling)
        rows = [row for start in range(0, 240, 10) for row in browser.page(Query(), start)["rows"]]
    guessed = {row["row"] for row in rows if row["confidence"] is not None}
    assert len(offered) > 5
    assert len(guessed) > 100
    assert guessed.isdisjoint(offered)


def test_a_skipped_random_row_goes_into_the_file(table, tmp_path):
    with opened(table) as workspace:
        settled(workspace)
        row = workspace.labeling.draw_random()[0]
        workspace.labeling.skip(row, "random")
        out = pl.read_csv(downloaded(workspace, tmp_path))
    assert (out["status_picked"] == "skipped").arg_true().to_list() == [row]


def test_rows_that_the_input_gains_get_no_figure_until_some_are_drawn(customers, tmp_path):
    customers.drop("truth")[:160].write_csv(path := tmp_path / "t.csv")
    with opened(path) as workspace:
        play(workspace, customers["truth"], 5)
        assert settled(workspace)["has_estimate"]
    is_new = pl.int_range(pl.len()) >= 160
    customers.drop("truth").with_columns(status=pl.when(~is_new).then("status")).write_csv(path)
    for _ in range(2):
        with opened(path) as workspace:
            assert settled(workspace)["has_estimate"] is False
    with opened(path) as workspace:
        play(workspace, customers["truth"], 40)
        assert settled(workspace)["has_estimate"]


def test_format_2_still_opens(tmp_path):
    shutil.copytree(FORMAT_1.with_name("format_2"), tmp_path, dirs_exist_ok=True)
    with opened(tmp_path / "rows.csv", "kind") as workspace:
        found = resolve(workspace.labeling.history.record())
    assert found.values.tolist() == ["big", "small", None, None, None, "big"]
    assert found.words.tolist() == [None, "random", "skipped", None, None, "chosen"]
    assert found.cohorts.tolist() == [1, 1, 1, 1, 2, 2]
