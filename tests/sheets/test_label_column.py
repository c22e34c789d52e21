import numpy as np
import polars as pl
import pytest

from fewlabel import InputError
from fewlabel.sheets.label_column import interpret

N_DRAWS = 12


def task_of(values, X=None, name="y"):
    try:
        features = lambda rows: None if X is None else X[rows]  # noqa: E731
        return interpret(pl.Series(name, values).cast(pl.String), features=features).task
    except InputError as error:
        return "unclear" if 'task="regression"' in str(error) else error


def codes(rng, names, n=100):
    """Each code has a clump of rows of its own."""
    classes = rng.integers(len(names), size=n)
    return names[classes], 2 * rng.normal(size=(len(names), 8))[classes] + rng.normal(size=(n, 8))


def amounts(rng, values):
    """One column of several rises with the amount."""
    X = rng.normal(size=(len(values), 8))
    X[:, 0] += 2 * values / values.std()
    return values, X


KINDS = {
    "digits": ("classification", lambda rng: (rng.integers(10, size=12), None)),
    "stars": ("classification", lambda rng: amounts(rng, rng.integers(1, 6, 50))),
    "two codes": ("classification", lambda rng: (rng.choice([100, 200], 20), None)),
    "product codes": ("classification", lambda rng: codes(rng, rng.integers(10**4, 10**5, 30))),
    "codes alone": (
        "classification",
        lambda rng: (rng.choice(rng.integers(999, size=12), 100), None),
    ),
    "codes in tens": ("classification", lambda rng: codes(rng, 1001 + 10 * np.arange(12))),
    "accounts": (
        "classification",
        lambda rng: (rng.choice([4000, 4100, 5000, 6100, 6200, 8100], 40), None),
    ),
    "families of codes": (
        "unclear",
        lambda rng: amounts(rng, 100 * rng.integers(1, 4, 60) + rng.integers(1, 4, 60)),
    ),
    "codes by frequency": ("unclear", lambda rng: (100 + rng.geometric(0.2, 60), None)),
    "class numbers": ("classification", lambda rng: codes(rng, np.arange(77), 300)),
    "months": ("regression", lambda rng: amounts(rng, rng.integers(73, size=100))),
    "scores": ("regression", lambda rng: amounts(rng, rng.integers(1, 11, 100))),
    "scores in fives": ("regression", lambda rng: amounts(rng, 5 * rng.integers(21, size=100))),
    "counts": ("regression", lambda rng: (rng.poisson(10, 200), None)),
    "waits": ("regression", lambda rng: (rng.geometric(0.1, 200), None)),
    "prices": ("regression", lambda rng: (rng.integers(10**5, 10**6, 12), None)),
    "fractions": ("regression", lambda rng: (rng.normal(size=5).round(3), None)),
    "no clue": ("unclear", lambda rng: (rng.integers(1, 40, 60), rng.normal(size=(60, 8)))),
}


@pytest.mark.parametrize("kind", KINDS)
def test_codes_and_amounts_are_told_apart(kind):
    expected, draw = KINDS[kind]
    tasks = [task_of(*draw(np.random.default_rng(seed))) for seed in range(N_DRAWS)]
    assert tasks.count(expected) >= N_DRAWS - 1


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("tenure_months", "regression"),
        ("得分", "regression"),
        ("产品编号", "classification"),
        ("数据标签", "unclear"),
        ("sales_region", "classification"),
    ],
)
def test_the_name_of_the_column_counts_where_its_values_say_nothing(name, task):
    assert task_of(np.arange(10, 40), name=name) == task


def test_a_repeated_word_among_amounts_is_named():
    with pytest.raises(InputError, match="'tbd'"):
        interpret(pl.Series("y", [f"{n}.5" for n in range(35)] + ["tbd"] * 5))


@pytest.mark.parametrize(
    "both", ["a; b", "b,a", "A | B", "a、b", '["a", "c"]', "['a' 'c']", "[a, b]"]
)
def test_a_row_takes_one_label(both):
    labels = pl.Series("y", ["a", "b", both])
    with pytest.raises(InputError, match=r"one label.*exact_labels"):
        interpret(labels)
    assert len(interpret(labels, exact=True).classes) == 3


def test_a_class_may_have_punctuation():
    assert len(interpret(pl.Series("y", ["A", "A+", "R&D", "food, drink", "food"])).classes) == 5
