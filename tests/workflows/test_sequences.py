import numpy as np
import polars as pl
import pytest

import fewlabel as fl
from fewlabel.blend.sequence_folds import Stretches, steps_to_nearest
from fewlabel.features.sequences import Sequences
from fewlabel.model.sequence_operations import MovingMoments, Neighbors

N_DEVICES, LENGTH = 12, 100


@pytest.fixture(scope="module")
def log():
    """Interleaved devices in two lasting states. One reading alone is right 69% of the time."""
    rng, size = np.random.default_rng(0), (LENGTH, N_DEVICES)
    states = (np.cumsum(rng.random(size) < 0.03, axis=0) + np.arange(N_DEVICES)).ravel() % 2
    devices = np.tile(np.arange(N_DEVICES), LENGTH)
    truth = pl.Series(np.array(["idle", "busy"])[states])
    return pl.DataFrame({"device": devices, "load": rng.normal(states).round(2), "truth": truth})


def labeled(table, known):
    return table.select(pl.exclude("truth"), state=table["truth"].set(pl.Series(~known), None))


def accuracy(out, table):
    return (out["state_filled"] == table["truth"]).filter(out["state_source"] == "predicted").mean()


def test_neighbors_fill_a_log_and_the_saved_model_reads_new_sequences(log, cli, fill):
    labeled(log, log["device"].to_numpy() < 6).write_csv("log.csv")
    result = fill("log.csv", "--sequence", "device", "--save", "m", "--why", label="state")
    out = pl.read_csv("log.filled.csv")
    assert result["columns"] == {"device": "sequence", "load": "number"}
    assert result["accuracy"]["low"] < accuracy(out, log) < result["accuracy"]["high"]
    assert accuracy(out, log) > 0.85

    new = log.with_row_index().filter(pl.col("device") >= 6).sort("device", maintain_order=True)
    new.select("load", "device").write_csv("new.csv")
    cli("predict", "m", "new.csv", "--why")
    predicted = pl.read_csv("new.filled.csv")
    assert predicted["state_ask"].is_null().all()
    np.testing.assert_allclose(
        predicted["state_confidence"], out["state_confidence"][new["index"]], atol=2e-4
    )
    new.select("load").write_csv("bare.csv")
    assert "device" in cli("predict", "m", "bare.csv", fails=True)


def test_rows_outside_the_sample_still_have_their_neighbors_and_the_labels_near(log):
    known = np.random.default_rng(0).random(len(log)) < 0.1
    sampled, whole = (
        fl.fill(labeled(log, known), "state", sequence="device", max_unlabeled=most, jobs=1).table
        for most in (200, len(log))
    )
    assert (sampled["state_confidence"] - whole["state_confidence"]).abs().mean() < 0.02
    assert accuracy(sampled, log) > 0.8


def test_a_category_that_says_nothing_costs_little(log):
    table = labeled(log, np.arange(len(log)) % 7 == 0)
    with_site = table.with_columns(site=pl.format("site {}", pl.col("device") // 2))
    plain, noisy = (fl.fill(t, "state", sequence="device", jobs=1) for t in (table, with_site))
    assert accuracy(noisy.table, log) > accuracy(plain.table, log) - 0.03
    assert not noisy.warned("duplicates")


def test_numbers_gain_from_their_neighbors(log):
    truth = (log["truth"] == "busy").cast(float).to_numpy()
    y = np.where(np.arange(len(log)) % 7 == 0, truth, np.nan)
    model = fl.AutoRegressor(roles={"device": "sequence"}, n_jobs=1).fit(log.drop("truth"), y)
    assert model.score(log, truth) > 0.45  # one reading explains a fifth of the variance


def test_one_labeled_sequence_gives_no_estimate(log):
    result = fl.fill(labeled(log, log["device"].to_numpy() == 1), "state", sequence="device")
    assert result.accuracy is None
    assert "one_group" in [notice.code for notice in result.warnings]


def test_labels_in_runs_do_not_vouch_for_each_other():
    """The states last long and the readings say nothing, so far from a label it is a coin flip."""
    rng, steps = np.random.default_rng(0), np.arange(1_200)
    X = pl.DataFrame({"run": steps // 60, "noise": rng.normal(size=len(steps))})
    y = np.where(steps % 60 < 8, rng.integers(2, size=60)[steps // 20], -1)
    model = fl.AutoClassifier(roles={"run": "sequence"}, n_jobs=1).fit(X, y)
    assert model.accuracy_.low < 0.6


@pytest.mark.parametrize("seed", range(5))
def test_windows_and_gaps_equal_a_loop_over_the_rows(seed):
    rng = np.random.default_rng(seed)
    ids, X, is_marked = rng.integers(5, size=40), rng.normal(size=(40, 1)), rng.random(40) < 0.15
    sequences = Sequences.of(pl.Series(ids))
    moments, neighbors = (step(X, sequences) for step in (MovingMoments((2,)), Neighbors()))
    for row, gap in enumerate(steps_to_nearest(sequences, is_marked)):
        own = np.flatnonzero(ids == ids[row])
        offsets = np.arange(len(own)) - np.searchsorted(own, row)
        near = X[own[abs(offsets) <= 2]]
        np.testing.assert_allclose(moments[row], [near.mean(), near.std()], atol=1e-5)
        expected = [X[own[offsets == side]].sum() for side in (-1, 1)]
        np.testing.assert_allclose(neighbors[row, ::2], expected, atol=1e-6)
        assert gap == min(abs(offsets[is_marked[own] & (offsets != 0)]), default=np.inf)


def test_labels_are_held_out_as_they_lie():
    rows = np.arange(2_000)
    sequences = Sequences.of(pl.Series(rows // 100))
    draws = (np.random.default_rng(seed).random(2_000) < 0.05 for seed in range(20))
    assert sum(Stretches.of(sequences, known) is None for known in draws) >= 18
    for known, n_stretches in [(rows < 300, 3), (rows % 100 < 5, 20)]:
        assert len(set(Stretches.of(sequences, known).ids[known])) == n_stretches
    one_run = Stretches.of(Sequences.of(pl.Series(0 * rows)), rows < 160)
    train, _ = one_run.with_margins((np.r_[:40, 60:160], np.r_[40:60]), rows, rows < 160)
    assert train.tolist() == [*range(30), *range(70, 160)]


def made_up_words(rng, endings):
    letters = rng.choice(list("bdfgklmnprstaeiou"), (len(endings), 5))
    return ["".join(stem) + ending for stem, ending in zip(letters, endings, strict=True)]


@pytest.mark.parametrize("n_distinct", [150, 600])
def test_many_names_count_by_their_spelling(n_distinct, tmp_path):
    rng = np.random.default_rng(0)
    kinds = rng.integers(3, size=n_distinct)
    words = np.array(made_up_words(rng, np.array(["ly", "ing", "ness"])[kinds]))
    rows = np.arange(600) % n_distinct
    table = pl.DataFrame({"word": words[rows], "truth": kinds[rows].astype(str)})
    known = np.arange(600) < 40
    result = fl.fill(labeled(table, known), "state", why=True, report=tmp_path / "r.html", jobs=1)
    assert accuracy(result.table, table) > 0.97
    assert result.table["state_why"][-1].startswith(f"word = {words[-1]}")
    encoder = fl.TableEncoder().fit(table.select("word"))
    assert encoder.transform(table).shape[1] == len(encoder.get_feature_names_out())


def test_ids_of_letters_and_digits_are_still_ignored():
    rng = np.random.default_rng(0)
    words = made_up_words(rng, [""] * 300)
    table = pl.DataFrame({"ref": [f"C-{n}" for n in range(300)], "user_id": words, "town": words})
    roles = fl.TableEncoder().fit(table).columns_
    assert roles == {"ref": "ignored", "user_id": "ignored", "town": "category"}
