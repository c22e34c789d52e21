"""``fewlabel demo``: ``fill`` where the truth is known."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.datasets import load_digits

from fewlabel.features.frame import as_text
from fewlabel.report.demo_result import DemoResult
from fewlabel.sheets.options import FillOptions
from fewlabel.tables import open_table
from fewlabel.tables.source import Frame
from fewlabel.workflows.filling import fill_source
from fewlabel.workflows.language import in_language

_LABELS = 100


@in_language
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
    filled = open_table(Path(str(result.output))).read()["digit_filled"]
    is_right = as_text(filled).cast(int).to_numpy() == digits
    return DemoResult(**vars(result), true_accuracy=float(is_right[hidden].mean()))
