import numpy as np
import polars as pl
import pytest

import fewlabel as fl
from fewlabel.analysis.totals import TableSample


def test_a_sample_stands_for_its_table_and_pasted_guesses_are_not_counted(blobs):
    y, picked = np.where(np.arange(600) < 60, blobs.truth, -1), np.full(600, None)
    model = fl.AutoClassifier(n_jobs=1).fit(blobs.X, y)
    every_row = np.ones(600, dtype=bool)
    assert TableSample.of(model, blanks_per_row=10).n_rows(every_row) == 60 + 5_400
    y[60:], picked[60:] = model.transduction_[60:], "accepted"
    pasted = fl.AutoClassifier(n_jobs=1).fit(blobs.X, y, picked=picked)
    share = TableSample.of(pasted).totals(every_row)["1"]
    assert share.low < blobs.truth.mean() < share.high
    assert share.high - share.low > 0.05


def test_totals_by_group_and_by_month(fill, customers):
    rows = np.arange(240)
    region = np.where(rows % 60 == 0, None, np.where(rows % 8 < 4, "North", "south"))
    region[4] = "SOUTH "
    days = [f"{13 + row % 9}/0{1 + row // 120}/2026" for row in rows]
    extra = {"region": pl.Series(region.tolist()), "day": pl.Series(days)}
    customers.drop("truth").with_columns(**extra).write_csv("t.csv")
    leaves = (customers["truth"] == "leaves").to_numpy()

    result = fill("t.csv", "--by=Region")
    assert result["totals"]["leaves"]["estimate"] == pytest.approx(leaves.mean(), abs=0.1)
    assert result["total_counts"]["leaves"]["estimate"] == round(
        240 * result["totals"]["leaves"]["estimate"]
    )
    assert result["rows_by"] == {"North": 118, "south": 118, "": 4}
    north = result["totals_by"]["North"]["leaves"]
    assert north["estimate"] == pytest.approx(leaves[region == "North"].mean(), abs=0.12)
    assert result["totals_by"][""] is None  # four labeled rows, which it would give away
    assert "name a coarser column" in fill("t.csv", "--by=id", fails=True)
    assert fill("t.csv", "--by=day")["rows_by"] == {"2026-01": 120, "2026-02": 120}
    assert "Too thin to tell in 'joined': '2020-0" in fill("t.csv", "--by=joined", text=True)
    assert "another column" in fill("t.csv", "--by=status", fails=True)


def test_too_few_labels_give_no_totals(customers):
    few = customers["status"].set(pl.Series(np.arange(240) > 16), None)
    result = fl.fill(customers.drop("truth").with_columns(few), "status", by="plan", jobs=1)
    assert (result.totals, result.totals_by) == (None, {"monthly": None, "yearly": None})
