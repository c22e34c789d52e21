"""``fewlabel demo``: ``fill`` where the truth is known."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.datasets import load_digits

from fewlabel.features.frame import as_text
from fewlabel.tables import open_table
from fewlabel.tables.source import Frame
from fewlabel.workflows.fill_result import FillResult
from fewlabel.workflows.filling import fill_source
from fewlabel.workflows.options import FillOptions

_LABELS = 100


@dataclass(frozen=True, kw_only=True)
class DemoResult(FillResult):
    true_accuracy: float

    def verdict(self) -> list[str]:
        truth = f"The hidden labels show a true accuracy of {self.true_accuracy:.1%}."
        return [
            f"Hid all but {self.labeled} labels of {self.rows:,} handwritten digits.",
            *super().verdict(),
            truth,
        ]

    def details(self) -> list[str]:
        return ["Try it on your own table: fewlabel fill FILE --label COL"]


def demo(**options: Any) -> DemoResult:
    """Fill scikit-learn's digits with most labels hidden, and then score against those."""
    settings = FillOptions(**options)
    pixels, digits = load_digits(return_X_y=True)
    hidden = np.ones(len(digits), dtype=bool)
    hidden[np.random.default_rng(settings.seed).permutation(len(digits))[:_LABELS]] = False
    frame = pl.DataFrame(pixels.astype(int), [f"pixel_{n}" for n in range(64)], orient="row")
    frame = frame.with_columns(digit=pl.Series(digits).set(pl.Series(hidden), None))
    name = Path(f"digits-{settings.seed}.csv" if settings.seed else "digits.csv")
    result = fill_source(Frame(name, frame), "digit", settings, settings.command("demo"))
    filled = (
        as_text(open_table(Path(str(result.output))).read()["digit_filled"]).cast(int).to_numpy()
    )
    return DemoResult(**vars(result), true_accuracy=float(np.mean((filled == digits)[hidden])))
