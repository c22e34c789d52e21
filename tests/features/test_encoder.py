import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fewlabel import InputError, TableEncoder
from fewlabel.features import as_frame
from fewlabel.features.dates import parse_days
from fewlabel.features.numbers import parse_numbers


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1 234,5 €", ",", 1234.5),
        ("-$3", ".", -3),
        ("¥１２", ".", 12),
        ("12.5%", ".", 0.125),
        ("(40)", ".", -40),
        ("1e3", ".", 1000),
        ("1.5万", ".", 15_000),
        ("14:30", ".", 14.5),
        ("1,2", ".", None),
        ("inf", ".", None),
        ("soon", ".", None),
    ],
)
def test_numbers_as_people_type_them(text, mark, number):
    assert parse_numbers(pl.Series([text]), mark).item() == number


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d/%m/%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%Y%m%d",
        "%Y-%m-%dT00:00:00",
    ],
)
def test_dates_survive_any_usual_spelling(spelling):
    days = np.random.default_rng(0).integers(11_000, 22_000, 50).tolist()
    texts = [(dt.date(1970, 1, 1) + dt.timedelta(day)).strftime(spelling) for day in days]
    assert parse_days(pl.Series(texts)).to_list() == days


def test_roles_are_detected(frame_of):
    rng, n = np.random.default_rng(0), 120
    table = {
        "row": np.arange(n),
        "shuffled id": rng.permutation(n) + 5_000,
        "key": [f"C-{number:x}" for number in rng.permutation(9_999)[:n]],
        "same": ["x"] * n,
        "income": rng.integers(20_000, 90_000, n),
        "postcode": rng.choice(["01234", "04109", "10115"], n),
        "day": [f"2024-03-{1 + number % 28:02}" for number in range(n)],
        "note": [
            " ".join(rng.choice(["late", "parcel", "refund", "broken", "thanks"], 5))
            for _ in range(n)
        ],
        "评论": ["".join(rng.choice(list("好吃难等快慢贵"), 8)) for _ in range(n)],
    }
    roles = [*["ignored"] * 4, "number", "category", "date", "text", "text"]
    assert list(TableEncoder().fit(frame_of(table)).columns_.values()) == roles


def test_new_rows_reuse_the_decisions():
    old = pl.DataFrame(
        {"day": ["03/25/2024", "01/02/2024", "04/03/2024"], "price": ["1,5", "1.234,0", "7,25"]}
    )
    encoder = TableEncoder().fit(old)
    new = pl.DataFrame(
        {"extra": [0], "PRICE": ["1.234"], "day": ["01/02/2024"]}
    )  # alone, both are ambiguous
    np.testing.assert_array_equal(encoder.transform(new), encoder.transform(old)[[1]])


def test_spellings_of_a_category_are_one_level_but_short_codes_keep_their_case():
    cells = ["Zürich", "Zürich", "ZÜRICH ", "Zu\u0308rich", "Ｚürich", "a", "a", "A"]
    encoder = TableEncoder().fit(table := pl.DataFrame({"c": cells}))
    assert encoder.get_feature_names_out().tolist() == ["c = Zürich", "c = a", "c = A"]
    assert encoder.transform(table).sum(axis=0).tolist() == [5, 2, 1]


def test_new_category_and_missing_number_are_no_crash():
    encoder = TableEncoder().fit(pl.DataFrame({"x": [1.0, 2.0, 3.0], "c": ["a", "b", "a"]}))
    assert encoder.transform(pl.DataFrame({"x": [None], "c": ["new"]})).tolist() == [[0, 0, 0]]
    with pytest.raises(InputError, match="'c'"):
        encoder.transform(pl.DataFrame({"x": [1.0]}))


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["01/02/2024", "03/04/2024"], "date_order"),
        (["1,234", "5,678"], "decimal_mark"),
        ([*"13579", "oops"], "stray_text"),
    ],
)
def test_doubtful_cells_get_a_notice(cells, code):
    assert [n.code for n in TableEncoder().fit(pl.DataFrame({"x": cells})).notices_] == [code]


AMOUNTS = np.random.default_rng(0).lognormal(11, 1, 200).round().astype(int)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", [str(a) if n % 3 else "-" for n, a in enumerate(AMOUNTS)]),
        ("Number of views", AMOUNTS),
        ("revenue", np.sort(AMOUNTS)),
        ("x", [f"{a / 10} kg" for a in AMOUNTS]),
        ("x", [f"{a / 10}万" for a in AMOUNTS]),
        ("x", [f"{a % 24}:{a % 59:02}" for a in AMOUNTS]),
    ],
)
def test_measurements_are_not_taken_for_ids_or_categories(name, cells):
    assert TableEncoder().fit(pl.DataFrame({name: cells})).columns_ == {name: "number"}


@pytest.mark.parametrize(
    "dtype",
    [pl.Duration("us"), pl.Time, pl.Decimal(12, 2), pl.Date, pl.Datetime("ms", "UTC"), pl.Int128],
)
def test_every_ordered_column_type_keeps_its_order(dtype):
    steps = pl.Series("x", [1, 5, 5, 9]) * (
        3_600_000_000_000 if dtype in (pl.Time, pl.Duration, pl.Datetime) else 1
    )
    first = TableEncoder().fit_transform(steps.cast(dtype).to_frame())[:, 0]
    assert first[0] < first[1] == first[2] < first[3]


def test_ascending_ids_with_gaps_are_ignored():
    serials = np.sort(np.random.default_rng(0).choice(10**6, 200, replace=False))
    assert TableEncoder().fit(pl.DataFrame({"a": serials, "b": AMOUNTS})).columns_["a"] == "ignored"


def test_a_whole_number_is_one_level_however_many_zeros_it_has():
    cells = pl.DataFrame({"size": ["1", "1.0", "1.00", "1,0", "1,000", "1.10", "1.1"]})
    encoded = TableEncoder({"size": "category"}).fit_transform(cells)
    assert np.unique(encoded, axis=0, return_counts=True)[1].tolist() == [1, 1, 1, 4]


def test_a_few_rows_of_pandas_are_read_as_many_are():
    cells = {"x": [0.5, np.nan], "n": [2**60 + 1, 3], "flag": [True, False], "word": ["a", None]}
    few = pd.DataFrame(cells)
    assert as_frame(few).equals(as_frame(pd.concat([few] * 60)).head(2))
    assert as_frame(few).rows()[0] == (0.5, 2**60 + 1, True, "a")


def test_a_pickle_holds_no_cell_that_was_only_transformed():
    encoder = TableEncoder().fit(pl.DataFrame({"shop": ["a", "b"] * 5}))
    encoder.transform(pl.DataFrame({"shop": ["a private name"]}))
    assert b"private" not in pickle.dumps(encoder)
