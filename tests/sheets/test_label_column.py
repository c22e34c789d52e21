import numpy as np
import polars as pl
import pytest

from fewlabel import InputError
from fewlabel.sheets.label_column import interpret


@pytest.mark.parametrize(
    ("draw", "task"),
    [
        (lambda rng: rng.integers(10, size=12), "classification"),
        (lambda rng: rng.integers(1, 78, 100), "classification"),
        (lambda rng: 1001 + 10 * rng.integers(12, size=100), "classification"),
        (lambda rng: rng.integers(1, 6, 50), "classification"),
        (lambda rng: rng.poisson(10, 20), "regression"),
        (lambda rng: rng.poisson(10, 200), "regression"),
        (lambda rng: rng.geometric(0.1, 200), "regression"),
        (lambda rng: rng.normal(170, 9, 40).round(), "regression"),
        (lambda rng: rng.normal(size=5).round(3), "regression"),
    ],
)
def test_codes_and_amounts_are_told_apart_in_most_draws(draw, task):
    columns = (
        pl.Series("y", draw(np.random.default_rng(seed))).cast(pl.String) for seed in range(20)
    )
    assert sum(interpret(column).task == task for column in columns) >= 18


def test_a_repeated_word_among_amounts_is_named():
    with pytest.raises(InputError, match="'tbd'"):
        interpret(pl.Series("y", [f"{n}.5" for n in range(35)] + ["tbd"] * 5))
