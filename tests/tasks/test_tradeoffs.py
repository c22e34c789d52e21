import numpy as np
import polars as pl
import pytest

import fewlabel as fl


@pytest.fixture
def rare(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.random(900) < 0.2
    labels = [
        ("Leaves" if leaves else "stays") if n < 250 else None for n, leaves in enumerate(truth)
    ]
    frame = pl.DataFrame(
        {"x": rng.normal(0.9 * truth), "z": rng.normal(size=900), "status": labels}
    )
    frame.write_csv(tmp_path / "t.csv")
    return truth[250:]


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def test_a_missed_class_is_said_and_a_cost_finds_it_as_foretold(fill, cli, rare):
    plain = fill("t.csv", "--probabilities", "--out=plain.csv")
    (trade,) = plain["trades"]
    assert "missed_class" in codes(plain)
    assert trade["recall"] < 0.3 < 0.55 < trade["other_recall"]

    costly = fill("t.csv", "--cost=leaves=4", "--save=m")
    found = (pl.read_csv(costly["output"])["status_filled"] == "Leaves").to_numpy()[250:]
    assert (found == (pl.read_csv("plain.csv")["status_p_Leaves"][250:] > 0.2).to_numpy()).all()
    assert "missed_class" not in codes(costly)
    assert costly["trades"][0]["recall"] == pytest.approx(found[rare].mean(), abs=0.15)
    assert costly["trades"][0]["false_alarms"] == pytest.approx((found & ~rare).mean(), abs=0.08)
    again = pl.read_csv(cli("predict", "m", "t.csv", "--out=again.csv")["output"])
    assert ((again["status_filled"] == "Leaves").to_numpy()[250:] == found).all()


@pytest.mark.parametrize(
    ("cost", "words"),
    [("leavs=2", "'Leaves'"), ("leaves", "is no cost"), ("leaves=0", "above zero")],
)
def test_a_wrong_cost_says_why(fill, rare, cost, words):
    assert words in fill("t.csv", f"--cost={cost}", fails=True)


@pytest.mark.parametrize(("n_spelled", "is_leak"), [(0, False), (40, True), (360, True)])
def test_a_label_that_a_text_spells_out_is_a_leak(tickets, n_spelled, is_leak):
    place = pl.int_range(pl.len())
    spelled = pl.when(place < n_spelled).then(pl.format("{} Closed as {}.", "text", "truth"))
    frame = tickets.select(text=spelled.otherwise("text"), y=pl.when(place < 40).then("truth"))
    assert fl.fill(frame, "y", jobs=1).warned("leak") == is_leak
